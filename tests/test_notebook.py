"""Results in real pandas and IPython, and DataFrames as tables of trials."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image

import reflex_aif as aif
from reflex_aif.chooser.bodiless.tables import write_runs

SCHEDULE = {
    "target_deg": np.resize([45, 135], 40),
    "rotation_deg": np.repeat([0, -30, 0], [10, 20, 10]),
    "clamp_deg": np.repeat([np.nan, 0], [30, 10]),
    "vision": np.arange(40) % 7 > 0,
}


class Rubbish:
    def __init__(self, arm):
        self.joints = arm.joints

    def reach(self, target, duration):
        pass

    def act(self, senses):
        return np.full(self.joints, np.nan)


def people():
    return aif.run_group(SCHEDULE, 2, body=False)


def saved(outcome, folder, name):
    return outcome, outcome.save(folder) / name


def results(folder):
    return saved(aif.run("three-targets", {"task.trials": 2}), folder, "trials.csv")


def group(folder):
    return saved(people(), folder, "trials.csv")


def fit(folder):
    columns = pd.DataFrame(people().table)[["participant", *SCHEDULE, "hand_angle_deg"]]
    return saved(aif.fit(columns, "two-rate", jobs=1), folder, "fits.csv")


def comparison(folder):
    made = aif.compare("one-reach", {"rubbish": Rubbish}, only="reflex-aif")
    return saved(made, folder, "comparison.csv")


def sweep(folder):
    made = aif.sweep("one-reach", {"world.payload": [0, 1.5]}, jobs=1, out=folder)
    return made, folder / "sweep.csv"


def bandit(folder):
    folder.mkdir()
    write_runs([made := aif.run_bandit([0.2, 0.8], 50, 3)], folder / "runs.csv")
    return made, folder / "runs.csv"


@pytest.mark.parametrize("make", [results, group, fit, comparison, sweep, bandit])
def test_a_result_shows_its_report_and_its_table_is_its_csv(make, tmp_path):
    outcome, path = make(tmp_path / "out")
    shown, _ = DisplayFormatter().format(outcome)
    assert shown["text/plain"] == repr(outcome) and len(repr(outcome)) < 80
    assert np.asarray(Image.open(io.BytesIO(shown["image/png"]))).std() > 10
    table = pd.DataFrame(outcome.table)
    again = pd.read_csv(io.StringIO(table.to_csv(index=False)))
    pd.testing.assert_frame_equal(again, pd.read_csv(path), check_dtype=False)
    assert set(pd.read_csv(path).dropna(axis=1, how="all").select_dtypes(float)) <= set(
        table.select_dtypes(float)
    )


def test_a_group_that_nobody_finished_shows_only_its_text(capsys):
    shown, _ = DisplayFormatter().format(replace(people(), participants=[]))
    assert shown == {"text/plain": "<Group: 0 of 2 participants finished>"}
    assert capsys.readouterr() == ("", "")


def test_nullable_and_categorical_columns_mean_what_plain_ones_do():
    plain = {key: people().table[key] for key in ("participant", *SCHEDULE, "hand_angle_deg")}
    plain["hand_angle_deg"][[3, 50]] = np.nan
    kinds = {"participant": "category", "target_deg": "category", "rotation_deg": "Int64"}
    kinds |= {"clamp_deg": "Int64", "vision": "boolean", "hand_angle_deg": "Float64"}
    frame = pd.DataFrame(plain, index=np.arange(80)[::-1]).astype(kinds)
    assert frame["clamp_deg"].iloc[0] is pd.NA
    for job in (lambda t: aif.run_group(t, body=False), lambda t: aif.fit(t, "two-rate", jobs=1)):
        pd.testing.assert_frame_equal(*(pd.DataFrame(job(t).table) for t in (frame, plain)))
