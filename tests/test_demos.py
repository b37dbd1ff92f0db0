"""Every demo runs from another folder, without a display, and saves a real picture."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib.image import imread

FOLDER = Path(__file__).parents[1] / "demos"
DEMOS = sorted(FOLDER.glob("[!_]*.py"))
HEADLESS = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}


def run(demo, folder, *options):
    command = [sys.executable, demo, *options]
    return subprocess.run(command, cwd=folder, env=HEADLESS, capture_output=True, text=True)


def test_the_demos_are_found():
    names = {demo.stem for demo in DEMOS}
    assert names >= {"classroom_bandit", "frozen_encoder", "limp_arm", "main_job", "one_reach"}


@pytest.mark.parametrize("demo", DEMOS, ids=lambda demo: demo.stem)
def test_demo_saves_a_picture(demo, tmp_path):
    options = ["--out", "new folder"]
    if demo.stem == "reinforcement_learning":
        pytest.importorskip("stable_baselines3")
        options += ["--training", "0.01", "--episodes", "1"]
    if demo.stem == "heft":
        options += ["--trials", "2"]
    done = run(demo, tmp_path, *options)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["new folder"]
    pixels = imread(tmp_path / "new folder" / f"{demo.stem}.png")[..., :3]
    assert min(pixels.shape[:2]) >= 400
    # Empty axes and their labels are grey, so colour means that data were drawn.
    coloured = pixels.max(axis=2) - pixels.min(axis=2) > 0.2
    assert 0.002 < coloured.mean() < 0.5


def test_a_folder_that_cannot_be_made_is_refused_in_a_line(tmp_path):
    (tmp_path / "file").touch()
    done = run(FOLDER / "main_job.py", tmp_path, "--out", "file")
    assert done.returncode == 2
    assert done.stderr.startswith("Error: cannot write") and done.stderr.count("\n") == 1
