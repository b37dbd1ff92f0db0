"""Playing tables with and without the body, and the curves of any schedule."""

import csv
import subprocess
import sys

import numpy as np
import pytest
from helpers import command
from matplotlib.figure import Figure

import reflex_aif as aif
from reflex_aif.analysis.curves import Curves
from reflex_aif.analysis.phases import Kind
from reflex_aif.analysis.roles import own_scene
from reflex_aif.errors import TableWarning
from reflex_aif.scene.schedule import CONDITIONS, schedule_of
from reflex_aif.tables.reaching import read_reaching
from reflex_aif.tables.reading import read_table
from reflex_aif.tables.scenes import scene_of, table_settings
from reflex_aif.view.learning import learning_panels

MIXED = {
    "group": ["b", "a", "b"] * 4,
    "participant": ["=x, y", "1", "2"] * 4,
    "trial": np.repeat([1, 2, 3, 4], 3),
    "target_deg": [90, -45, 135] * 4,
    "rotation_deg": [30, -30, 0] * 4,
    "vision": [1] * 9 + [0] * 3,
    "hand_angle_deg": np.arange(12.0),
}


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def mixed(tmp_path):
    with (tmp_path / "lab.csv").open("w", newline="") as file:
        csv.writer(file).writerows([MIXED, *zip(*MIXED.values(), strict=True)])
    return tmp_path / "lab.csv"


def played(table, participants=None):
    return aif.run_group(table, participants, body=False)


def test_the_command_gives_back_the_tables_rows_in_order(mixed, tmp_path):
    mixed.write_text(mixed.read_text().replace("participant", "Subject"))
    words = "run", mixed, "--no-body", "--column", "participant=subject", "--out", "out"
    done = command(*words, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    trials = rows(tmp_path / "out/trials.csv")
    assert [row["participant"] for row in trials] == ["'=x, y", "1", "2"] * 4
    for name in ("trial", "target_deg", "rotation_deg", "vision"):
        assert [float(row[name]) for row in trials] == list(MIXED[name])
    assert [float(row["observed_hand_angle_deg"]) for row in trials] == list(range(12))
    simulated = [float(row["hand_angle_deg"]) for row in trials]
    assert simulated == played(MIXED).trials["hand_angle_deg"].tolist()
    assert [row["group"] for row in rows(tmp_path / "out/participants.csv")] == ["b", "b", "a"]
    assert (tmp_path / "out/report.png").exists()


def test_no_body_loads_no_engine_and_starts_no_workers():
    code = (
        "import sys, reflex_aif as a; a.run_group('rotation', 2, body=False); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pybullet", "joblib", "reflex_aif.simulation"} & set(loaded)


def test_people_share_out_the_schedules_and_the_data_count_once():
    group = played(MIXED, 6)
    assert [p.labels["schedule"] for p in group.participants] == ["=x, y"] * 2 + list("2211")
    assert group.trials["participant"].tolist() == np.repeat(range(6), 4).tolist()
    assert np.isfinite(group.curves["b"].curve("observed_hand_angle_deg")[:, 0]).sum() == 2


def test_a_table_and_its_blocks_are_one_protocol():
    blocks = [
        {"trials": 12, "rotation_deg": 40, "ramp": True, "shuffle": True, "probe_every": 4},
        {"trials": 3, "clamp_deg": 0, "pause": 60, "target_radius": 0.02},
        {"trials": 3, "mirror_deg": 90, "gain": 1.5, "feedback_delay": 1, "report_aim": True},
    ]
    from_blocks = aif.run_group("rotation", changes={"blocks": blocks}, body=False).trials
    table = {name: from_blocks[name] for name in CONDITIONS}
    for name in ("hand_angle_deg", "reported_aim_deg", "hit"):
        np.testing.assert_equal(played(table).trials[name], from_blocks[name])
    again = schedule_of(scene_of(table_settings(), read_reaching(table)[0].rows)).rows
    for name in CONDITIONS.keys() - {"target_deg", "target_distance"}:
        np.testing.assert_equal(again[name], table[name], name)


def test_the_body_agrees_and_one_person_can_be_picked_out(mixed, tmp_path):
    body, bare = aif.run_group(MIXED, jobs=1).trials, played(MIXED).trials
    np.testing.assert_equal({k: body[k] for k in CONDITIONS}, {k: bare[k] for k in CONDITIONS})
    assert np.sqrt(np.mean((body["hand_angle_deg"] - bare["hand_angle_deg"]) ** 2)) < 6
    done = command("run", mixed, "--participant", "a/1", "--no-figure", "--out", "o", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    alone = aif.load_results(tmp_path / "o").trials
    assert alone["hand_angle_deg"].tolist() == body["hand_angle_deg"][1::3].tolist()
    assert alone["target_deg"] == pytest.approx(315)


@pytest.mark.parametrize(
    ("source", "changes", "body", "message"),
    [
        ("force-field", {}, False, "blocks.1.curl needs the body"),
        ("rotation", {"lesions.deafferented": True}, False, "lesions.deafferented needs"),
        ("rotation", {"world.payload": 1}, False, "world.payload needs"),
        ({"target_deg": [0], "channel": [1]}, {}, False, "channel needs the body"),
        ({"target_deg": [90]}, {"task.trials": 3}, False, "follows from the table"),
        ({"target_deg": [90], "target_distance": 0.9}, {}, True, "out of the arm's reach"),
        ({"target_deg": [90], "gain": 0.25}, {}, True, "must go 0.32 m .* Raise gain"),
        ("rotation", {"blocks": [{"trials": 4, "gain": 0.25}]}, True, "Raise gain"),
        ({"target_deg": np.linspace(0, 90, 1001)}, {}, True, "limit is 1,000"),
    ],
)
def test_what_cannot_be_played_is_refused(source, changes, body, message):
    with pytest.raises(aif.InputError, match=message):
        aif.run_group(source, changes=changes, body=body)


def test_a_channel_reads_the_same_if_the_field_is_listed_for_it():
    table = {"target_deg": 90, "target_distance": 0.1, "channel": [0] * 12 + [1]}
    listed, left_out = (
        aif.run_group(table | {"curl": [15] * 12 + [last]}, jobs=1).trials for last in (15, 0)
    )
    assert listed["channel_force"][-1] == left_out["channel_force"][-1]
    assert 0.5 < -listed["channel_force"][-1] / (15 * listed["peak_speed"][-1]) < 1
    assert np.isnan(Curves([listed]).curve("channel_force")).all()  # no line of zeros
    assert Curves([listed]).curve("channel_force", Kind.PROBE)[0, -1] == listed["channel_force"][-1]


@pytest.mark.parametrize("cursor", [{"rotation_deg": 135}, {"rotation_deg": 180}, {"gain": 4}])
def test_no_one_chases_a_cursor_that_steering_cannot_bring_in(cursor):
    table = {"target_deg": [90] * 12, **cursor}
    trials = aif.run_group(table, changes={"task.corrections": True}, jobs=1).trials
    assert trials["start_error"].max() < 0.015
    assert trials["hand_angle_deg"] == pytest.approx(played(table).trials["hand_angle_deg"], abs=8)


def test_no_one_drifts_past_a_right_angle_under_a_long_clamp():
    trials = played({"target_deg": 90, "clamp_deg": [15] * 600}, 200).trials
    assert abs(trials["implicit_deg"]).max() < 90


@pytest.mark.parametrize("key", ["trials", "ramp", "shuffle", "probe_every"])
def test_a_key_that_only_a_block_has_is_not_dropped_silently(key):
    with pytest.warns(TableWarning, match=f"'{key}' is passed over, as a row is one trial"):
        read_reaching({"target_deg": [90], key: 1})


def test_someone_with_no_name_is_picked_by_their_number():
    scene = own_scene(table_settings(), read_table({"target_deg": [90, 0]}), "0")
    assert scene.task.trials == 2


def test_a_field_is_not_learnt_twice_by_one_who_does_not_correct():
    table = {"target_deg": 90, "target_distance": 0.1, "curl": 15, "channel": [0, 0, 0, 1] * 20}
    trials = aif.run_group(table, changes={"controller.planning_noise_deg": 0}, jobs=1).trials
    assert abs(trials["implicit_deg"]).max() < 1
    assert 0.6 < (-trials["channel_force"] / (15 * trials["peak_speed"]))[43::4].mean() < 0.85


def test_a_table_is_not_taken_for_a_broken_scene(mixed):
    with pytest.raises(aif.InputError, match="is a table, and this needs a scene"):
        aif.run(mixed)


def curves_of(*tables):
    people = [played({"target_deg": np.resize([0, 90], len(t["x"])), **t}).trials for t in tables]
    return Curves(
        [p | {"aim_deg": np.array(t["x"], float)} for p, t in zip(people, tables, strict=True)]
    )


def test_bins_stay_within_phases_and_keep_catch_trials_apart():
    curves = curves_of({"x": range(11), "rotation_deg": [0] * 5 + [30, 30, 30, 0, 30, 30]})
    assert curves.phases == [(0, 5, ""), (5, 6, "rotation 30°")]
    assert curves.curve("aim_deg").tolist() == [[0.5, 2.5, 4, 5.5, 7, 9.5]]
    assert np.nansum(curves.curve("aim_deg", Kind.CATCH)) == 8


def test_alternating_probes_leave_a_ramp_whole():
    curves = curves_of({"x": range(8), "rotation_deg": np.arange(1, 9), "vision": [1, 0] * 4})
    assert curves.phases == [(0, 8, "rotation 1 to 7°")]
    assert curves.curve("aim_deg", Kind.PROBE).tolist() == [[1, 3, 5, 7]]


def test_opposite_and_shorter_schedules_do_not_cancel():
    curves = curves_of({"x": [-4] * 6, "clamp_deg": [5] * 6}, {"x": [2] * 4, "clamp_deg": [-5] * 4})
    np.testing.assert_equal(curves.curve("aim_deg"), [[-4, -4, -4], [-2, -2, np.nan]])


@pytest.mark.parametrize("released", [False, True])
def test_one_trial_blocks_still_draw_lines(released):
    blocks = [{"trials": 1, "rotation_deg": 30 + i % 2 * 20} for i in range(224)]
    group = aif.run_group("rotation", changes={"blocks": blocks}, body=False)
    trials = {k: v for k, v in group.trials.items() if not (released and k in CONDITIONS)}
    (panel,) = learning_panels(group.scene, [trials])
    panel(axes := Figure().add_subplot())
    for line in (line for line in axes.lines if line.get_label() in ("Hand", "Aim", "Implicit")):
        assert np.isfinite(np.diff(line.get_ydata())).sum() == 55
    assert {"Hand", "Aim", "Implicit"} <= set(axes.get_legend_handles_labels()[1])
