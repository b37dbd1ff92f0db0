"""The commands, each in a process of its own."""

import json
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest
from helpers import command

import reflex_aif as aif


def test_a_saved_scene_repeats_its_run(tmp_path):
    settings = ["--set", "task.trials=6", "--set", "proprioception.noise=0.0005", "--seed", 7]
    assert command("run", *settings, cwd=tmp_path).returncode == 0
    first = tmp_path / "results/three-targets"
    assert (first / "report.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads((first / "summary.json").read_text())["version"] == aif.__version__
    assert (
        command(
            "run", first / "scene.toml", "--out", "again", "--no-figure", cwd=tmp_path
        ).returncode
        == 0
    )
    assert (tmp_path / "again/trials.csv").read_bytes() == (first / "trials.csv").read_bytes()


def test_results_are_overwritten_only_when_asked(tmp_path):
    aif.run("one-reach", {"seed": 5}).save(tmp_path)
    (tmp_path / "report.png").write_text("mine")
    (tmp_path / "notes.txt").write_text("mine")
    words = ["run", "one-reach", "--no-figure", "--out", tmp_path]
    refused = command(*words, cwd=tmp_path)
    assert refused.returncode == 2
    assert "--overwrite" in refused.stderr
    assert aif.load_results(tmp_path).scene.seed == 5
    assert command(*words, "--overwrite", cwd=tmp_path).returncode == 0
    assert aif.load_results(tmp_path).scene.seed == 0
    assert (tmp_path / "report.png").read_text() == "mine"
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--set", "task.trails=3"], "Did you mean 'trials'"),
        (["--set", "targets.0.reward_probability=2"], "targets.0.reward_probability is 2"),
        (["--set", "task.trials"], "KEY=VALUE"),
        (["--set", "task.trials=1000000"], "Lower record.rate"),
        (["absent.toml"], "cannot read absent.toml"),
    ],
)
def test_bad_input_exits_with_2_and_leaves_nothing_behind(tmp_path, words, cause):
    outcome = command("run", *words, cwd=tmp_path)
    assert outcome.returncode == 2
    assert cause in outcome.stderr
    assert "Traceback" not in outcome.stderr
    assert not list(tmp_path.iterdir())


def test_a_printed_scene_is_that_scene(tmp_path):
    assert "three-targets" in command("scenes", cwd=tmp_path).stdout
    (tmp_path / "mine.toml").write_text(command("scenes", "three-targets", cwd=tmp_path).stdout)
    assert aif.load_scene(tmp_path / "mine.toml") == aif.load_scene("three-targets")


def test_ctrl_c_keeps_the_finished_trials(tmp_path):
    expected = aif.run("three-targets", {"task.trials": 2}).trials["endpoint_error"]
    words = ["run", "--set", "task.trials=20000", "--set", "record.rate=1", "--out", "out"]
    process = subprocess.Popen([sys.executable, "-m", "reflex_aif", *words], cwd=tmp_path)
    while not (tmp_path / "out").exists() and process.poll() is None:
        time.sleep(0.05)
    time.sleep(4)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    results = aif.load_results(tmp_path / "out")
    assert results.status == "interrupted"
    np.testing.assert_array_equal(results.trials["endpoint_error"][:2], expected)


def test_a_diverged_run_says_so_and_exits_with_1(tmp_path):
    outcome = command(
        "run",
        "--set",
        "hardware.profile=ideal",
        "--set",
        "controller.reflex_precision=500",
        "--out",
        "o",
        cwd=tmp_path,
    )
    assert outcome.returncode == 1
    assert "diverged" in outcome.stderr
    assert aif.load_results(tmp_path / "o").status == "diverged"


@pytest.mark.parametrize(
    ("program", "absent"),
    [
        ("import reflex_aif.cli.main", "numpy"),
        ("import reflex_aif as a; a.ActiveInference(a.load_arm()); a.Chooser(3)", "pybullet"),
    ],
)
def test_nothing_is_imported_before_it_is_needed(program, absent):
    check = f"{program}; import sys; sys.exit({absent!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_every_package_is_listed_for_the_wheel():
    root = Path(__file__).parent.parent
    listed = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(f.parent.relative_to(root).parts) for f in root.glob("reflex_aif/**/*.py")}
    assert set(listed) == found | {"reflex_aif.scenes"}


def test_the_version_is_that_of_the_citation(tmp_path):
    version = command("--version", cwd=tmp_path).stdout.strip()
    assert f"version: {version}\n" in (Path(__file__).parent.parent / "CITATION.cff").read_text()
