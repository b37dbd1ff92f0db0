"""Reading tables of trials, as laboratories save them."""

import csv
import io
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reflex_aif.errors import InputError, TableWarning
from reflex_aif.limits import MAX_TABLE_ROWS
from reflex_aif.tables.reaching import read_reaching
from reflex_aif.tables.reading import read_table

pytestmark = pytest.mark.filterwarnings("error::reflex_aif.errors.TableWarning")


@pytest.fixture
def read(tmp_path):
    def from_text(text, **columns):
        (tmp_path / "lab.csv").write_text(text, "utf-8")
        return read_reaching(tmp_path / "lab.csv", columns)

    return from_text


TRIALS = st.tuples(
    st.sampled_from(["1", "01", "Zoë", 'a "b"; c, d', "NA"]),
    st.floats(10, 360),
    st.none() | st.floats(-180, 180),
    st.booleans(),
)


@settings(max_examples=60, deadline=None)
@given(
    trials=st.lists(TRIALS, min_size=1, max_size=12),
    delimiter=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    missing=st.sampled_from(["", "NA", "NaN"]),
    truth=st.sampled_from([("0", "1"), ("FALSE", "TRUE"), ("no", "Yes")]),
    title=st.sampled_from(["", "Study 2, day 1; lab B\n\n"]),
)
def test_any_way_of_saving_gives_the_same_trials(
    tmp_path_factory, trials, delimiter, mark, encoding, newline, missing, truth, title
):
    text = io.StringIO()
    table = csv.writer(text, delimiter=delimiter, lineterminator=newline)
    table.writerow(["Subject", "Target (deg)", "notes", "CLAMP_DEG", " Vision"])
    for name, target, clamp, vision in trials:
        a, b = (missing if x is None else repr(x).replace(".", mark) for x in (target, clamp))
        table.writerow([name, a, "so, so", b, truth[vision]])
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes((title + text.getvalue()).encode(encoding))
    people = read_reaching(path, {"participant": "subject"})
    assert [p.name for p in people] == list(dict.fromkeys(trial[0] for trial in trials))
    for person in people:
        own = [i for i, trial in enumerate(trials) if trial[0] == person.name]
        assert person.indices.tolist() == own
        found = [person.rows[key] for key in ("target_deg", "clamp_deg", "vision")]
        np.testing.assert_equal(np.transpose(found), np.array([trials[i][1:] for i in own], float))


@settings(max_examples=100, deadline=None)
@given(st.text('019.,;"-e \n\r\t\0naif', max_size=40) | st.binary(max_size=20))
def test_damaged_rows_are_read_or_refused(tmp_path_factory, tail):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_bytes(b"target_deg,gain\n" + (tail.encode() if isinstance(tail, str) else tail))
    try:
        with warnings.catch_warnings(action="ignore", category=TableWarning):
            (person,) = read_reaching(path)
    except InputError as error:
        assert "damaged.csv" in str(error)
    else:
        assert (abs(person.rows["target_deg"]) <= 360).all()
        assert ((person.rows["gain"] >= 0.25) & (person.rows["gain"] <= 4)).all()


def test_blanks_take_defaults_that_follow_the_row(read):
    (person,) = read(
        "target_deg,rotation_deg,clamp_deg,vision,feedback_delay,reported_aim_deg,aim_straight\n"
        "90,30,,,,-5,\n90,30,0,,,,\n90,30,,0,,,\n90,,,,1.5,,\n90,,4,,,350,no\n"
    )
    assert person.rows["aim_straight"].tolist() == [0, 1, 1, 0, 0]
    assert person.rows["report_aim"].tolist() == [1, 0, 0, 0, 1]
    assert person.rows["endpoint_only"].tolist() == [0, 0, 0, 1, 0]
    assert person.rows[["target_distance", "target_radius"]][0].item() == (0.08, 0.003)
    np.testing.assert_equal(person.reported_aim_deg, [-5, np.nan, np.nan, np.nan, -10])


def test_a_participant_is_a_group_and_a_name():
    table = {"group": ["b", "a", "b"], "participant": np.ones(3), "target_deg": 90}
    people = read_reaching(table | {"clamp_deg": [None, np.nan, 2]})
    assert [(p.group, p.name, list(p.indices)) for p in people] == [
        ("b", "1", [0, 2]),
        ("a", "1", [1]),
    ]
    np.testing.assert_equal(people[0].rows["clamp_deg"], [np.nan, 2])


def test_our_name_may_mean_something_else_in_the_table(read):
    (person,) = read("target,target_deg\n45,1\n", target_deg="target")
    assert person.rows["target_deg"] == 45


def test_choices_are_read_too():
    sheet = read_table({"Arm": [0, 1], "reward": [True, False]}, {"target": "arm"})
    assert (list(sheet.numbers("target")), list(sheet.flags("reward"))) == ([0, 1], [1, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\ntarget_deg,Clamp_deg\n9,1\n\n9,181\n", "lab.csv, row 5: Clamp_deg is '181'.*180"),
        ("target_deg,target_radius\n90,3\n", "target_radius is '3'.*0.5"),
        ("target_deg,target_radius\n90,0\n", "more than 0"),
        ("target_deg,vision\n90,2\n", "1 or 0"),
        ("target_deg,vision\n,1\n", "target_deg is blank"),
        ("target_deg\ninf\n", "Give a number"),
        ("target_deg,gain\n90,1,5\n", "row 2: it has 3 cells"),
        ('target_deg,pause\n90,"1,200"\n', "thousands"),
        ("participant,target_deg\n1,90\n,90\n", "row 3: participant is blank"),
        ("target_deg,Target_Deg\n1,2\n", "two columns"),
        ("angle,trial\n1,2\n", "--column target_deg=THEIRS.*angle"),
        ("target_deg\n", "no trials"),
        pytest.param("target_deg\n" + "1\n" * (MAX_TABLE_ROWS + 1), "the limit is", id="long"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"subject": "participant"}, "Ours comes first"), ({"gain": "g"}, "'g'")],
)
def test_a_wrong_mapping_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        read_reaching({"target_deg": [90]}, columns)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Rotaton": 1}, "rotation_deg=Rotaton"),
        ({"target_deg": np.pi / 2}, "target_deg .* radians"),
        ({"hand_angle_deg": np.radians(np.linspace(0, -25, 30))}, "hand_angle_deg .* radians"),
        ({"hand_angle_deg": np.linspace(0, 25, 30)}, "the other way"),
        ({"hand_angle_deg": np.linspace(90, 65, 30)}, "from the target"),
        ({"group": ["left"] * 29 + ["Left"]}, "count as two"),
        ({"trial": np.arange(30) % 15}, "participant=THEIRS"),
    ],
)
def test_likely_slips_get_a_note(change, message):
    table = {"target_deg": 90, "clamp_deg": 30, "hand_angle_deg": np.linspace(0, -25, 30), "rt": 1}
    read_reaching(table)
    with pytest.warns(TableWarning, match=message):
        read_reaching(table | change)
