"""Cubes, the suction tool, and the weight that the brain feels."""

import numpy as np
import pytest

import reflex_aif as aif
from reflex_aif.baselines import AdaptiveComputedTorque
from reflex_aif.misses import Miss

ONE = {"task.trials": 1, "cubes.scatter": 0.0, "table.seen": False}


def simulation(changes=(), controller=None):
    return aif.Simulation(aif.load_scene("pick-and-place", ONE | dict(changes)), controller)


@pytest.mark.parametrize("model", ["kuka", "panda", "xarm6"])
def test_cubes_of_unknown_mass_are_placed_and_their_weight_is_felt(model):
    results = aif.run("pick-and-place", {"arm.model": model, "task.trials": 3, "seed": 7})
    trials, trace = results.trials, results.trace
    assert trials["hit"].all()
    assert (abs(trials["felt_mass"] - trials["cube_mass"]) < 2 * trials["felt_mass_sd"]).all()
    assert trials["felt_mass_sd"].max() < 0.1
    for trial in range(3):
        reach = results.reach(trial)
        cube, there = reach["cube_position"][:, 0], reach["destination"][0]
        assert np.linalg.norm(cube[-1] - there) < 0.001 < np.linalg.norm(cube[0] - there)
        aloft = reach["believed_payload"][cube[:, 2] > 0.19] - reach["believed_payload"][-1]
        assert aloft == pytest.approx(trials["cube_mass"][trial], abs=0.2)
    assert len(np.unique(trace["destination"], axis=0)) == 3


def test_the_arm_bears_the_weight_of_a_cube_that_it_holds():
    with simulation({"cubes.mass": [1.5, 1.5], "hardware.profile": "ideal"}) as run:
        results, empty = run.run(), aif.load_arm("kuka")
    trace = results.trace
    i = np.flatnonzero(trace["cube_position"][:, 0, 2] > 0.1999)[5]  # at rest, aloft
    q, still = trace["joint_position"][i], np.zeros(7)
    extra = trace["torque"][i] - empty.inverse_dynamics(q, still, still)
    assert extra == pytest.approx(empty.jacobian(q).T @ (0, 0, 1.5 * 9.81), abs=0.15)


def test_the_cup_seals_only_when_it_touches():
    with simulation() as run:
        cubes = run.world.surroundings
        while cubes.held < 0:
            run.step()
        lip = run.world.hand_position[2] - cubes.tool.length
        assert lip == pytest.approx(0.14, abs=5e-5)


@pytest.mark.parametrize("shift", [0.015, 0.05], ids=["over the edge", "beside it"])
def test_a_cube_that_is_not_where_it_was_seen_is_not_held(shift):
    with simulation() as run:
        run.world.surroundings.set_down(0, np.array([0.53 + shift, 0.12, 0.12]), 1.0)
        results = run.run()
    assert results.trials["miss_cause"] == [Miss.GRIP]
    assert (results.trace["cube_held"] == -1).all()


def test_a_cube_that_is_let_go_falls_freely_and_comes_to_rest():
    with simulation({"record.rate": 1000}) as run:
        cubes = run.world.surroundings
        while cubes.frame(0)[2, 3] < 0.19999:
            run.step()
        cubes.let_go()
        run.step(1000)
        heights = run.results().trace["cube_position"][-1000:, 0, 2]
    assert np.diff(heights[[20, 70, 120]], 2) / 0.05**2 == pytest.approx(-9.81, rel=0.01)
    assert heights[-1] == pytest.approx(0.12, abs=2e-4)


@pytest.mark.parametrize("mass", [0.1, 2.0])
def test_the_tool_can_push_a_loose_cube_along_the_table(mass):
    idle = {"task.hold_time": 10, "cubes.mass": [mass, mass], "table.friction": 0.2}
    with simulation(idle | {"record.rate": 1000}) as run:  # the push comes in brief knocks
        cubes, down = run.world.surroundings, [np.pi, 0, np.pi]
        for y in (0.06, 0.12):
            run.controller.reach([0.53, y, 0.125 + cubes.tool.length], 1.5, down)
            run.step(1700)
        trace = run.results().trace
    assert cubes.frame(0)[:3, 3] == pytest.approx([0.53, 0.15, 0.12], abs=0.004)
    sliding = (trace["cube_position"][:, 0, 1] - 0.135) ** 2 < 0.012**2
    assert -trace["contact_force"][sliding, 1].mean() == pytest.approx(0.2 * mass * 9.81, rel=0.15)


def test_a_cube_that_cannot_be_delivered_is_taken_back():
    with simulation({"cubes.to": [0.31, 0.0], "task.window": 20}) as run:
        results = run.run()
    assert results.trials["miss_cause"] == [Miss.JOINT_LIMIT]
    assert results.trace["cube_position"][-1, 0] == pytest.approx([0.53, 0.12, 0.12], abs=0.001)


def test_a_cube_that_is_too_heavy_to_lift_is_reported_as_that():
    with simulation({"cubes.mass": [100, 100]}) as run:
        assert run.run().trials["miss_cause"] == [Miss.STRENGTH]


def test_a_trial_ends_when_its_job_is_done_or_its_window_closes():
    with simulation({"task.window": 1.5}) as hurried, simulation({"task.window": 60}) as easy:
        assert hurried.run().trials["miss_cause"] == [Miss.TIME]
        assert easy.run().status == "finished"
        assert hurried.time == pytest.approx(0.3 + 1.5 + 0.8)
        assert easy.time < 7


def test_a_push_is_timed_from_its_own_trials_onset():
    push = {"trial": 1, "time": 2.6, "duration": 0.1, "force": [20, 0, 0]}
    with simulation({"task.trials": 2, "pushes": [push]}) as run:
        while not run.world.outside_force[0] > 19:
            run.step()
        pushed, results = run.time, run.run()
    assert pushed == pytest.approx(results.trials["onset_time"][1] + 2.6)
    assert results.trials["hit"].all()


def test_a_baseline_can_carry_too():
    with simulation({"hardware.profile": "ideal"}, AdaptiveComputedTorque) as run:
        trials = run.run().trials
    assert trials["hit"].all()
    assert np.isnan(trials["felt_mass"]).all()


def test_results_with_cubes_are_saved_whole(tmp_path):
    results = aif.run("heft", {"task.trials": 1, "table.seen": False})
    again = aif.load_results(results.save(tmp_path))
    assert again.summary == results.summary
    assert again.trials["lifts"].dtype == int
    assert np.array_equal(again.trace["cube_quaternion"], results.trace["cube_quaternion"])


@pytest.mark.parametrize(
    ("scene", "changes", "words"),
    [
        ("pick-and-place", {"cubes.mass": [2, 1]}, "the least and the most"),
        ("pick-and-place", {"cubes.to": [0.5, 0, 0]}, "to has 3 numbers"),
        ("pick-and-place", {"cubes.scatter": 0.3}, "off the table"),
        ("pick-and-place", {"targets.0.position": [0.53, 0.12, 0.12]}, "at least 0.15"),
        ("pick-and-place", {"targets.0.rpy": [0, 0, 0]}, "cannot go with"),
        ("pick-and-place", {"heft.agent": "efe"}, "2 to 6 targets"),
        ("one-reach", {"cubes.to": [0.5, 0]}, r"Add \[table\]"),
        ("three-targets", {"heft.agent": "efe"}, r"needs \[cubes\]"),
        ("heft", {"cubes.to": [0.55, 0.0]}, "could overlap"),
        ("heft", {"cubes.mass": [0.5, 0.5]}, "cubes.mass"),
        ("heft", {"chooser.rule": "thompson"}, "heft.agent"),
        ("centre-out", {"lesions.load_inference_lost": True}, "needs a robot"),
    ],
)
def test_a_job_that_makes_no_sense_is_refused(scene, changes, words):
    with pytest.raises(aif.InputError, match=words):
        aif.run(scene, changes)
