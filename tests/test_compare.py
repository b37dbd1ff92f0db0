"""Measures against closed forms, the fairness of tuning, and the compare command."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
import tomllib
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from helpers import command

import reflex_aif as aif
from reflex_aif.analysis.comparison import Contest
from reflex_aif.analysis.measures import measure, settling_time, torque_change_bound
from reflex_aif.analysis.rehearsal import rehearsals
from reflex_aif.analysis.tuning import Search
from reflex_aif.baselines import AdaptiveComputedTorque, OperationalSpace, UnbiasedAIC
from reflex_aif.view.comparison import save_comparison

SHORT = {"task.trials": 2}
OSC = "operational-space"


class Wild:
    def __init__(self, arm):
        self.joints = arm.joints

    def reach(self, target, duration):
        pass

    def act(self, senses):
        return np.full(self.joints, np.nan)


class Buzzing(OperationalSpace):
    """Adds ±1 N m in turn to every joint, which the motors' lag all but hides."""

    def act(self, senses):
        return super().act(senses) + (-1) ** self.state.tracking.ticks


def test_torque_change_is_of_the_command_and_a_row_over_the_bound_is_marked(tmp_path):
    scene = aif.load_scene("payload", SHORT)
    comparison = aif.compare(scene, {"buzzing": Buzzing}, "reflex-aif")
    assert comparison.rows["buzzing"].measures.torque_change == pytest.approx(2, rel=0.02)
    marked = [line.split()[0] for line in str(comparison).splitlines() if line.endswith("*")]
    assert marked == ["buzzing"]
    comparison.save(tmp_path)
    rows = csv.DictReader((tmp_path / "comparison.csv").read_text().splitlines())
    assert [row["over_bound"] for row in rows] == ["0", "1"]
    assert torque_change_bound(aif.load_arm("panda")) == 0.5


def test_all_get_the_time_that_rated_speeds_call_for():
    scene = aif.load_scene("delay", {"arm.model": "panda", "proprioception.delay": 0, **SHORT})
    scene = aif.load_scene(scene, {"hardware.profile": "ideal", "world.payload": 0})
    scene = aif.load_scene(scene, {"task.movement_time": 0.2})
    comparison = aif.compare(scene, only=["reflex-aif", "adaptive-torque"], generations=0)
    assert comparison.scene.task.movement_time > 0.4
    assert all(row.measures.rms_path_error < 1e-3 for row in comparison.rows.values())


def test_the_measures_of_a_hand_that_never_moves():
    results = aif.run("one-reach", {"task.window": 0.6})
    home, trace = results.trace["hand_position"][0], results.trace
    frozen = {"hand_position": 0 * trace["hand_position"] + home, "torque": 0 * trace["torque"] + 2}
    measures = measure(replace(results, trace=trace | frozen))
    distance = np.linalg.norm(home - results.scene.targets[0].position)
    # The integral of (10s³ − 15s⁴ + 6s⁵)² from 0 to 1 is 181/462.
    assert measures.rms_path_error == pytest.approx(distance * np.sqrt(181 / 462), rel=1e-3)
    assert (measures.settled, measures.settling_time) == (0, 0.6)
    assert (measures.first_path_error, measures.later_path_error) == (measures.rms_path_error, None)
    assert measures.effort == pytest.approx(2 * np.sqrt(7))


def test_settling_is_the_last_entry_into_the_band():
    moments = np.arange(5.0)
    assert settling_time(moments, np.array([9, 1, 3, 1, 1]) / 1e3) == 3
    assert settling_time(moments, np.zeros(5)) == 0
    assert np.isnan(settling_time(moments, np.array([1, 1, 1, 1, 3]) / 1e3))


def test_rehearsals_keep_the_conditions_but_not_the_targets(kuka):
    scene = aif.load_scene("push", {"world.payload": 1, "proprioception.delay": 0.01})
    scored = np.array([target.position for target in scene.targets])
    for rehearsal in rehearsals(scene, kuka):
        assert sum(leg.weight for leg in rehearsal.legs) == pytest.approx(1)
        assert min(np.linalg.norm(scored - leg.goal, axis=1).min() for leg in rehearsal.legs) > 0.01
        own = rehearsal.scene
        assert (own.world, own.proprioception) == (scene.world, scene.proprioception)
        assert own.pushes and own.seed != scene.seed


def test_a_rehearsal_costs_what_the_same_reaches_score(kuka):
    scene = aif.load_scene("push", {"task.trials": 10, "record.rate": 1000})
    full, gains = rehearsals(scene, kuka)[1], OperationalSpace.guess(kuka, 0.0)
    targets = [{"position": leg.goal.tolist()} for leg in full.legs if leg.weight]
    scored = measure(aif.run(scene, {"targets": targets}, OperationalSpace)).rms_path_error
    cost = full.cost(OperationalSpace, gains, np.inf)
    assert cost == pytest.approx(scored, rel=0.01)
    assert full.cost(OperationalSpace, gains, 1.001 * cost) == cost
    assert full.cost(OperationalSpace, gains, 0.9 * cost) > 0.9 * cost


def test_a_rehearsal_charges_for_torque_change_over_the_bound(kuka):
    tour = rehearsals(aif.load_scene("payload", SHORT), kuka)[0]
    smooth = AdaptiveComputedTorque.guess(kuka, 0.0, 1.0)
    costs = [
        tour.cost(AdaptiveComputedTorque, smooth | {"velocity_smoothing": seconds}, np.inf)
        for seconds in (0.002, 0.0)
    ]
    assert costs[1] > 10 * costs[0]


def test_tuning_helps_and_its_saved_gains_repeat_the_row(tmp_path):
    words = ["compare", "--only", f"reflex-aif,{OSC}", "--generations", 2, "--set", "task.trials=2"]
    done = command(*words, "--jobs", 2, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    folder = tmp_path / "results/compare-delay"
    assert (folder / "report.png").read_bytes().startswith(b"\x89PNG")
    ours, tuned = csv.DictReader((folder / "comparison.csv").read_text().splitlines())
    error = float(tuned["rms_path_error"])
    gains = tomllib.loads((folder / "gains.toml").read_text())[OSC]
    again = aif.run(folder / "scene.toml", controller=partial(OperationalSpace, **gains))
    assert measure(again).rms_path_error == error
    assert ours["over_bound"] == tuned["over_bound"] == "0"

    def alone(generations):
        rows = aif.compare(folder / "scene.toml", only=OSC, generations=generations, jobs=1).rows
        return rows[OSC].measures.rms_path_error

    assert alone(2) == error < 0.9 * alone(0)
    assert command(*words, "--out", folder, cwd=tmp_path).returncode == 2
    assert command("run", "one-reach", "--out", folder, "--overwrite", cwd=tmp_path).returncode == 0
    assert not {"comparison.csv", "gains.toml"} & {path.name for path in folder.iterdir()}


def test_gains_that_diverge_on_the_scored_reaches_are_made_milder(monkeypatch):
    scene = aif.load_scene("delay", {"task.trials": 2, "hardware.profile": "ideal"})
    rash = UnbiasedAIC.guess(aif.load_arm(), 0.0)
    with pytest.raises(aif.DivergenceError):
        aif.run(scene, controller=UnbiasedAIC.with_gains(rash))
    monkeypatch.setattr(Search, "run", lambda *_: rash)
    row = aif.compare(scene, only="u-aic", generations=1, jobs=1).rows["u-aic"]
    assert not row.failure
    assert (row.gains["damping"] < rash["damping"]).all()


@pytest.mark.parametrize("only", [[], ["reflex-aif"]])
def test_a_users_controller_that_diverges_is_a_row_that_says_so(tmp_path, only):
    comparison = aif.compare(aif.load_scene("payload", SHORT), {"=$x^$": Wild}, only)
    comparison.save(tmp_path)
    save_comparison(comparison, tmp_path / "report.png")
    *_, row = csv.DictReader((tmp_path / "comparison.csv").read_text().splitlines())
    assert (row["controller"], row["status"], row["rms_path_error"]) == ("'=$x^$", "diverged", "")
    assert "diverged at" in str(comparison)


def test_the_progress_count_ends_at_its_total():
    contest, counts = Contest(aif.load_scene("delay", {"task.trials": 1}), {}, OSC, 1, 1), []
    assert contest.run(counts.append).status == "finished"
    assert counts == sorted(counts) and counts[-1] == contest.steps


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C to a process group")
def test_ctrl_c_keeps_the_finished_rows(tmp_path):
    line = [sys.executable, "-m", "reflex_aif", "compare", "--generations=10000", "--jobs=2"]
    shown = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "100"}
    options = {"stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL, "start_new_session": True}
    with subprocess.Popen([*line, "--out=o"], cwd=tmp_path, env=shown, **options) as process:
        seen = b""
        while not any(b" %d/" % count in seen for count in range(3, 30)):  # tuning is under way
            seen += (more := process.stderr.read1())
            assert more, seen
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    summary = json.loads((tmp_path / "o/summary.json").read_text())
    assert summary["status"] == "interrupted"
    assert [row["controller"] for row in summary["rows"]] == ["reflex-aif"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"only": "uaic"}, "Did you mean 'u-aic'"),
        ({"only": []}, "no controller"),
        ({"generations": -1}, "generations is -1"),
        ({"jobs": 0}, "jobs is 0"),
        ({"controllers": [Wild]}, "dictionary"),
        ({"controllers": {"aic": Wild}}, "built-in"),
        ({"controllers": {"mine": 3}}, "cannot be called"),
        ({"controllers": {"mine": lambda arm: arm}}, "needs the methods"),
        ({"scene": aif.load_scene("delay", {"task.trials": 1000})}, "Lower task.trials"),
        ({"scene": aif.load_scene("delay", {"task.window": 60})}, "task.window"),
    ],
)
def test_bad_input_is_refused_before_any_work(options, cause):
    with pytest.raises(aif.InputError, match=cause):
        aif.compare(**options)
