"""Saved scenes that are changed and run again, and saved results that a user's tools rewrote."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import reflex_aif as aif

FORMAT_1 = Path(__file__).parent / "released" / "format-1"
PLAIN = {"arm": {"model": "human"}, "blocks": [{"trials": 100}], "targets": [{"position": [0] * 3}]}


def begun(scene, changes=None):
    with aif.Simulation(aif.load_scene(scene, changes)) as simulation:
        return simulation.results()


@pytest.mark.parametrize(
    "changes",
    [
        {"task.movement_time": 2},
        {"blocks.0.trials": 7},
        {"blocks": []},
        {"arm.model": "xarm6"},
    ],
)
def test_what_was_derived_stays_derived(tmp_path, changes):
    results = begun(PLAIN)
    loaded = aif.load_results(results.save(tmp_path))
    assert loaded.scene == results.scene
    for scene in (results.scene, tmp_path / "scene.toml", loaded.scene):
        assert begun(scene, changes).scene == begun(PLAIN, changes).scene


def test_what_was_given_stays_given_and_the_rest_is_shown(tmp_path):
    given = {"task.window": 1.0, "task.order": "choose", "targets.0.name": 'a"\n[b]'}
    path = begun(PLAIN, given).save(tmp_path) / "scene.toml"
    scene = begun(path, {"task.movement_time": 0.5}).scene
    assert (scene.task.window, scene.task.return_time, scene.task.order) == (1.0, 0.7, "choose")
    assert scene.targets[0].name == 'a"\n[b]'
    assert {"# return_time = 0.8", "hold_time = 0.3"} <= set(path.read_text().splitlines())


def test_the_first_releases_frozen_values_are_derived_again():
    folder = FORMAT_1 / "robot"
    results = aif.load_results(folder)
    assert results.scene.task.window == 1.0 and len(results.scene.arm.start) == 7
    for source in (folder / "scene.toml", results.scene):
        scene = begun(source, {"task.movement_time": 2, "arm.model": "xarm6"}).scene
        assert (scene.task.window, scene.task.return_time, len(scene.arm.start)) == (2.4, 2.2, 6)


@pytest.mark.parametrize(
    ("content", "cure"),
    [
        (rb'arm.model = "C:\Users\a.urdf"', "write / for each backslash"),
        (rb'arm.model = "arms\robot.urdf"', "write / for each backslash"),
        (rb"arm.model = 'arms\robot.urdf'", "write / for each backslash"),
        ("seed = 1".encode("utf-16"), "PowerShell's >.*--out FILE"),
    ],
)
def test_slips_made_on_windows_are_told_their_cure(tmp_path, content, cure):
    (tmp_path / "a.toml").write_bytes(content + b"\n[[targets]]\nposition = [0, 0, 1]")
    with pytest.raises(aif.InputError, match=cure):
        aif.run(tmp_path / "a.toml")


def rewrite(path, change, **style):
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, **style).writerows(change(header, rows))


def test_a_table_that_a_spreadsheet_saved_reads_the_same(tmp_path):
    def spreadsheet(header, rows):
        cells = ([c.replace(".", ",").replace("nan", "") for c in row] for row in rows[::-1])
        return [["", *header, "note"], *([0, *row, "a; b"] for row in cells), [""] * 3, [" "]]

    folder = shutil.copytree(FORMAT_1 / "human", tmp_path / "copy")
    rewrite(folder / "trials.csv", spreadsheet, delimiter=";", quoting=csv.QUOTE_ALL)
    expected = aif.load_results(FORMAT_1 / "human").trials
    np.testing.assert_equal(aif.load_results(folder).trials, expected)


@pytest.mark.parametrize("name", ["robot", "human"])
def test_a_lost_column_or_a_misshapen_array_is_named(tmp_path, name):
    folder = shutil.copytree(FORMAT_1 / name, tmp_path / name)
    table, trace = folder / "trials.csv", aif.load_results(folder).trace
    whole = table.read_text()

    def refused(key):
        with pytest.raises(aif.InputError, match=f"cannot be read \\(.*{key}"):
            aif.load_results(folder)

    for column in whole.partition("\n")[0].split(","):
        table.write_text(whole)
        rewrite(table, lambda h, rows, c=column: [["x" if n == c else n for n in h], *rows])
        refused(column)
    rewrite(table, lambda *_: csv.reader(whole.replace("\n0,", "\n0.5,").splitlines()))
    refused("trial")
    table.write_text(whole)
    for key in trace:
        np.savez(folder / "trace.npz", **trace | {key: trace[key][:, None]})
        refused(key)
    for key in ("time", "torque", "free_energy", "sensed_joint_position"):
        np.savez(folder / "trace.npz", **{k: v for k, v in trace.items() if k != key})
        refused(key)
