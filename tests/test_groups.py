"""Simulated groups: who is in them, their curves, and their folder."""

import csv
import json
from operator import attrgetter

import numpy as np
import pytest
from helpers import command
from matplotlib.image import imread
from scipy import stats

import reflex_aif as aif
from reflex_aif.analysis.curves import mean_and_margin
from reflex_aif.analysis.groups import Study
from reflex_aif.analysis.participants import TRAITS, participant

BRIEF = {"blocks": [{"trials": 2}, {"trials": 6, "rotation_deg": 30}]}


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("key", TRAITS)
def test_traits_are_log_normal_about_the_scenes_value(key):
    scene = aif.load_scene("rotation")
    values = [participant(scene, number)[key] for number in range(500)]
    logs = np.log(np.divide(values, attrgetter(key)(scene)))
    sd = np.linalg.norm(list(TRAITS[key].values()))
    quartiles = np.quantile(logs, [0.25, 0.5, 0.75]) / sd
    assert quartiles == pytest.approx(stats.norm.ppf([0.25, 0.5, 0.75]), abs=0.07)


@pytest.mark.parametrize("value", [1, 180])
def test_people_stay_within_the_allowed_range(value):
    extremes = {"controller.adaptation_rate": 20, "controller.visual_precision": 1e7}
    changes = {"controller.adaptation_limit_deg": value, "muscles.noise": 5, **extremes}
    scene = aif.load_scene("rotation", changes)
    for number in range(20):
        aif.load_scene(scene, participant(scene, number))


def test_the_seed_changes_the_people():
    first, second = (participant(aif.load_scene("rotation", {"seed": s}), 0) for s in (0, 1))
    assert all(first[key] != second[key] for key in first)


def test_the_interval_is_students():
    values = np.random.default_rng(0).normal(size=(6, 3))
    values[1:, 2] = values[0, 1] = np.nan
    mean, margin = mean_and_margin(values)
    for i, column in enumerate([values[:, 0], values[1:, 1]]):
        interval = stats.ttest_1samp(column, 0).confidence_interval()
        assert (mean[i] - margin[i], mean[i] + margin[i]) == pytest.approx(interval)
    assert mean[2] == values[0, 2]
    assert np.isnan(margin[2])


def test_the_command_writes_a_tidy_folder_from_which_one_person_can_be_repeated(tmp_path):
    blocks = "blocks=[{trials=2},{trials=6,rotation_deg=30}]"
    words = "run", "rotation", "--set", blocks, "--participants", 3, "--jobs", 2, "--out", "out"
    done = command(*words, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    folder = tmp_path / "out"
    assert {path.name for path in folder.iterdir()} == {
        "trials.csv",
        "participants.csv",
        "scene.toml",
        "summary.json",
        "report.png",
    }
    assert np.ptp(imread(folder / "report.png")[..., :3], axis=2).max() > 0.5
    trials, person = rows(folder / "trials.csv"), rows(folder / "participants.csv")[2]
    assert [(int(r["participant"]), int(r["trial"])) for r in trials] == list(np.ndindex(3, 8))
    changes = {key: json.loads(person[key]) for key in ("seed", *TRAITS)}
    alone = aif.run(folder / "scene.toml", changes).trials["hand_angle_deg"]
    angles = np.array([float(r["hand_angle_deg"]) for r in trials]).reshape(3, 8)
    assert alone.tolist() == angles[2].tolist()
    end = json.loads((folder / "summary.json").read_text())["blocks"][1]["hand_angle_deg"]
    assert end["sd"] == pytest.approx(angles[:, -4:].mean(axis=1).std(ddof=1))

    aif.run("rotation", BRIEF).save(folder, overwrite=True)
    assert not (folder / "participants.csv").exists()


def test_an_interrupted_group_keeps_those_who_finished(tmp_path):
    def interrupt(done):
        if done == 2:
            raise KeyboardInterrupt

    group = Study(aif.load_scene("rotation", BRIEF), 5, jobs=1).run(interrupt)
    assert group.status == "interrupted"
    assert len(rows(group.save(tmp_path) / "trials.csv")) == 16
    whole = aif.run_group("rotation", 2, BRIEF, jobs=1)
    np.testing.assert_equal(group.trials, whole.trials)


def test_a_diverged_participant_is_reported(tmp_path):
    push = {"trial": 3, "time": 0.1, "duration": 0.3, "force": [1e5, 1e5, 0]}
    group = aif.run_group("rotation", 1, BRIEF | {"pushes": [push]}, jobs=1)
    assert (group.status, group.summary["diverged"]) == ("diverged", [0])
    (person,) = rows(group.save(tmp_path) / "participants.csv")
    assert person["trials"] == "3"
    assert person["failure"]


@pytest.mark.parametrize(
    ("scene", "participants", "jobs", "message"),
    [
        ("rotation", 0, None, "participants is 0"),
        ("rotation", 2.5, None, "whole number"),
        ("rotation", 10**9, None, "1 to 10,000"),
        ("rotation", 2, -1, "jobs is -1"),
        ("three-targets", 2, None, "need the human arm"),
        (aif.load_scene("rotation", {"blocks.0.trials": 10**5}), 1000, None, "limit is 10,000,000"),
    ],
)
def test_bad_groups_are_refused(scene, participants, jobs, message):
    with pytest.raises(aif.InputError, match=message):
        aif.run_group(scene, participants, jobs=jobs)


@pytest.mark.parametrize("words", [("--jobs", 2), ("--participants", 2, "--gui")])
def test_options_that_do_not_go_together_are_refused(tmp_path, words):
    done = command("run", "rotation", *words, cwd=tmp_path)
    assert done.returncode == 2
    assert "--participants" in done.stderr
    assert not list(tmp_path.iterdir())
