"""Folders that a release saved. They are never regenerated: each must open whole, and run."""

import csv
import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
import tomli_w

import reflex_aif as aif
from reflex_aif.view.motion.stage_setup import set_stage

FORMAT_1 = Path(__file__).parent / "released" / "format-1"
RUNS = ("robot", "own-urdf", "human", "chosen-blocks")


def leaves(node, path=()):
    if isinstance(node, dict | list):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(value, (*path, key))
    else:
        yield path, node


@pytest.mark.parametrize("name", RUNS)
def test_a_saved_run_opens_whole(name, tmp_path):
    folder = FORMAT_1 / name
    results = aif.load_results(folder)
    with np.load(folder / "trace.npz") as saved:
        assert set(saved) == set(results.trace)
        for key in saved:
            np.testing.assert_array_equal(results.trace[key], saved[key])
    with (folder / "trials.csv").open() as file:
        for i, row in enumerate(csv.DictReader(file)):
            for key, cell in row.items():
                stem, _, target = key.rpartition("_")
                read = results.trials[stem][i, int(target)] if target.isdigit() else None
                np.testing.assert_equal(
                    results.trials[key][i] if read is None else read, float(cell)
                )
    summary = json.loads((folder / "summary.json").read_text())
    for key in summary.keys() - {"format_version", "version"}:
        assert results.summary[key] == summary[key]
    aif.save_report(results, tmp_path / "report.png")
    assert aif.load_results(results.save(tmp_path / "again")).summary == results.summary


@pytest.mark.parametrize("name", [*RUNS, "group", "sweep"])
def test_a_saved_scene_keeps_every_value_and_runs(name):
    path = FORMAT_1 / name / "scene.toml"
    results = aif.run(path)
    assert results.status == "finished"
    kept = dict(leaves(results.scene.model_dump(mode="json")))
    for key, value in leaves(tomllib.loads(path.read_text())):
        if key not in [("arm", "model"), ("format_version",)]:
            assert kept[key] == value, key
    if name in ("robot", "own-urdf", "sweep"):
        assert results.trials["hit"].all()


def test_a_run_that_was_saved_with_degrees_opens_and_draws(tmp_path):
    path = shutil.copytree(FORMAT_1 / "own-urdf", tmp_path / "run") / "scene.toml"
    urdf = path.parent / "arm/robot.urdf"
    urdf.write_text(urdf.read_text().replace("revolute", "continuous"))
    scene = tomllib.loads(path.read_text())
    scene["arm"]["base_rpy"][1], scene["arm"]["start"][0] = 90, 45
    path.write_text(tomli_w.dumps(scene))
    results = aif.load_results(path.parent)
    aif.save_report(results, tmp_path / "report.png")
    set_stage(results)
    with pytest.raises(aif.InputError, match="degrees"):
        aif.run(path)
