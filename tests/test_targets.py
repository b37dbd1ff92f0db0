"""Targets that ask for more than a point: how scenes give them, and how they are judged."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import reflex_aif as aif

KUKA = aif.load_arm("kuka")
HOME, PLACE = KUKA.hand_position(KUKA.start), [0.5, 0.3, 0.4]
DOWN = {"position": PLACE, "rpy": [np.pi, 0, np.pi]}
POSTURE = {"posture": (KUKA.start + 0.3).tolist()}
MOVING = {"position": PLACE, "velocity": [0, -0.2, 0]}
OVER = {"position": PLACE, "via": [[0.5, 0.15, 0.7]]}


def scene(*targets, model="kuka", **changes):
    table = {
        "arm": {"model": model},
        "task": {"order": "cycle", "trials": len(targets)},
        "targets": targets,
    }
    return aif.load_scene(table, {key.replace("__", "."): value for key, value in changes.items()})


class Plain:
    """Our controller, with only what every controller must have."""

    def __init__(self, arm):
        self.ours = aif.ActiveInference(arm)
        self.act = self.ours.act

    def reach(self, target, duration):
        self.ours.reach(target, duration)


class Heedless(Plain):
    """It takes every goal, and goes straight to its point."""

    def reach(self, target, duration, **more):
        self.ours.reach(target, duration)

    def reach_posture(self, q, duration):
        self.ours.reach(KUKA.hand_position(q), duration)

    def pursue(self, duration):
        self.frames = []

    def see_target(self, position, age, noise):
        self.frames.append((position, age, noise))


@pytest.mark.parametrize("name", ["pose", "moving-target", "via-points", "press"])
def test_the_built_in_scenes_hit(name):
    assert aif.run(name, {"task.trials": 3}).summary["hits"] == 3


def test_each_goal_is_met_and_saved_and_the_arm_starts_each_trial_alike(tmp_path):
    run = aif.run(scene(DOWN, POSTURE, MOVING | DOWN, OVER))
    results = aif.load_results(run.save(tmp_path))
    assert results.trials["hit"].all()
    assert np.isnan(results.trials["orientation_error"]).tolist() == [False, False, False, True]
    assert abs(results.reach(1)["joint_position"][-1] - POSTURE["posture"]).max() < 1e-3
    for trial in (1, 2, 3):
        assert abs(results.reach(trial)["joint_position"][0] - KUKA.start).max() < 1e-3
    assert results.scene.targets[1].position == tuple(KUKA.hand_position(POSTURE["posture"]))
    again = aif.run(results.scene, {"targets.1.posture": KUKA.start.tolist(), "task.trials": 1})
    assert np.allclose(again.scene.targets[1].position, HOME)


def test_a_hand_that_is_only_in_its_place_misses():
    results = aif.run(scene(DOWN, POSTURE, OVER), controller=Heedless)
    trials = results.trials
    assert (trials["endpoint_error"] < 1e-3).all() and results.summary["hits"] == 0
    hand = Rotation.from_matrix(KUKA.hand_rotation(results.reach(0)["joint_position"][-1]))
    angle = (hand * Rotation.from_euler("xyz", DOWN["rpy"]).inv()).magnitude()
    assert trials["orientation_error"][0] == pytest.approx(angle, abs=1e-3)
    assert "orientation" not in results.summary["misses"]
    nearest = np.linalg.norm(results.reach(2)["hand_position"] - OVER["via"], axis=1).min()
    assert trials["via_error"][2] == pytest.approx(nearest, abs=1e-3)
    lenient = scene(DOWN | {"tolerance_deg": np.degrees(angle) + 1})
    assert aif.run(lenient, controller=Heedless).summary["hits"] == 1


def test_via_points_count_only_in_their_order():
    via = [(HOME + share * (PLACE - HOME)).tolist() for share in (0.3, 0.7)]
    both = scene(OVER | {"via": via}, OVER | {"via": via[::-1]})
    assert aif.run(both, controller=Heedless).trials["hit"].tolist() == [1, 0]


def test_a_miss_is_laid_to_the_via_point_that_is_out_of_reach():
    results = aif.run(scene(OVER | {"via": [[2, 0, 0.4]]}), controller=Heedless)
    assert results.summary["misses"] == {"via": 1}


def test_a_force_far_beyond_the_motors_is_refused_before_the_run():
    with pytest.raises(aif.InputError, match=r"targets\.0\.force is 100000 N"):
        aif.Simulation(aif.load_scene("press", {"targets.0.force": [0, 0, -1e5]}))


def test_a_force_is_judged_on_the_contact_and_the_place_only_across_it():
    deep = {"task.trials": 1, "targets.0.position": [0.55, 0.25, 0.36], "task.window": 2.5}
    results = aif.run("press", deep)
    reach = results.reach(0)
    assert results.summary["hits"] == 1 and reach["hand_position"][-1, 2] < 0.35
    off = abs(reach["contact_force"][-11:-1, 2].mean() - 10)
    assert results.trials["force_error"][0] == pytest.approx(off, abs=0.2)
    in_the_air = aif.run(scene({"position": PLACE, "force": [0, 0, -10]}), controller=Heedless)
    assert in_the_air.summary["misses"] == {"force": 1}
    assert in_the_air.trials["force_error"][0] == 10


def test_an_orientation_that_the_arm_cannot_have_is_reported():
    inward = {"position": [0.8, 0, 0.4], "rpy": [0, -np.pi / 2, 0]}
    results = aif.run(scene(inward, DOWN | {"position": [2, 0, 0.4]}))
    assert results.trials["miss_cause"].tolist() == [8, 1]
    assert results.summary["misses"] == {"reach": 1, "orientation": 1}
    assert results.trials["endpoint_error"][0] < 1e-3


@pytest.mark.parametrize(
    ("changes", "rate", "delay", "noise"),
    [
        ({}, 30, 0.08, 0.001),
        ({"camera": {"rate": 100, "delay": 0.2, "noise": 0.004}}, 100, 0.2, 0.004),
    ],
)
def test_a_moving_target_is_only_seen_and_is_judged_where_it_is(changes, rate, delay, noise):
    with aif.Simulation(scene(MOVING, task__window=2, **changes), Heedless) as simulation:
        simulation.step(1300)
        assert np.allclose(simulation.target_positions, [[0.5, 0.1, 0.4]])
        error = simulation.run().trials["endpoint_error"][0]
        places, ages, noises = map(np.array, zip(*simulation.controller.frames, strict=True))
    assert error == pytest.approx(np.linalg.norm(HOME - [0.5, -0.1, 0.4]), abs=1e-3)
    assert abs(len(places) - (2 - delay) * rate) < 1
    assert set(ages) == {delay} and set(noises) == {noise}
    truth = PLACE + np.outer(np.arange(len(places)) / rate, MOVING["velocity"])
    assert np.sqrt(np.mean((places - truth) ** 2)) == pytest.approx(noise, rel=0.2)


def test_a_moving_target_is_not_taken_for_the_last_one():
    other = {"position": [0.5, -0.2, 0.6], "velocity": [0, 0, 0.1]}
    results = aif.run(scene(MOVING, other, task__return_time=0.7, task__hold_time=0))
    assert np.linalg.norm(results.reach(1)["hand_position"][:9] - HOME, axis=1).max() < 2e-4


@pytest.mark.parametrize("target", [DOWN, POSTURE, MOVING, OVER])
def test_a_target_that_jumps_is_still_hit(target):
    jumps = [{"time": 0.7, "shift": [0, 0, 0.15]}]
    results = aif.run(scene(target, jumps=jumps, task__movement_time=1, task__window=2.5))
    assert results.summary["hits"] == 1
    height = results.scene.targets[0].position[2]
    assert results.reach(0)["hand_position"][-1, 2] == pytest.approx(height + 0.15, abs=0.005)


def test_the_window_allows_for_a_slow_turn():
    rpy = KUKA.hand_rpy(KUKA.start + 2.5 * np.eye(7)[6]).tolist()
    turn = {"position": HOME.tolist(), "rpy": rpy}
    results = aif.run(scene(turn, turn, task__movement_time=0.2))
    assert results.scene.task.window > 0.7 and results.summary["hits"] == 2
    assert abs(results.reach(1)["joint_position"][0] - KUKA.start).max() < 1e-3


@pytest.mark.parametrize("stiffness", [500, 3000])
@pytest.mark.parametrize("force", [[0, 20, 0], [-12, 0, -16]])
def test_a_steady_push_meets_the_stiffness_that_was_asked_for(stiffness, force):
    pushes = [{"time": 1, "duration": 3, "force": force}]
    soft = scene({"position": PLACE}, pushes=pushes, controller__hand_stiffness=stiffness)
    given = aif.run(soft, {"task.window": 3}).reach(0)["hand_position"][-1] - PLACE
    assert np.linalg.norm(stiffness * given - force) < 0.1 * np.linalg.norm(force)


def test_the_human_arm_takes_a_posture_and_via_points():
    arm = aif.load_arm("human")
    home = arm.hand_position(arm.start)
    curve = {"position": home + np.array([0, 0.12, 0]), "via": [home + np.array([0.05, 0.06, 0])]}
    bent = {"posture": arm.start + 0.3, "tolerance_deg": 3, "radius": 0.02}
    assert aif.run(scene(curve, bent, model="human", task__movement_time=1)).summary["hits"] == 2


@pytest.mark.parametrize(
    ("target", "words"),
    [(DOWN, "rpy="), (OVER, "via="), (POSTURE, "reach_posture"), (MOVING, "pursue")],
)
def test_a_plain_controller_is_told_what_it_lacks(target, words):
    with pytest.raises(aif.InputError, match=rf"targets\.1\..*Plain.*{words}"):
        aif.Simulation(scene({"position": PLACE}, target), Plain)


@pytest.mark.parametrize(
    ("target", "changes", "words"),
    [
        ({}, {}, "targets.0: position is missing"),
        (POSTURE | {"position": PLACE}, {}, "posture and position"),
        (MOVING | OVER, {}, "velocity and via"),
        ({"posture": [0, 0]}, {}, "targets.0.posture has 2 values"),
        ({"posture": [9] * 7}, {}, "targets.0.posture puts joint"),
        (OVER | {"via": [[0, 0]]}, {}, "targets.0.via.0"),
        (OVER | {"via": PLACE}, {}, "targets.0.via.0"),
        (DOWN | {"tolerance_deg": 0}, {}, "targets.0.tolerance_deg"),
        (DOWN, {"model": "human"}, "targets.0.rpy is for robots"),
        (MOVING, {"model": "human"}, "targets.0.velocity is for robots"),
        (OVER, {"model": "human", "controller__hand_stiffness": 9}, "controller.hand_stiffness"),
    ],
)
def test_a_bad_target_is_refused(target, changes, words):
    with pytest.raises(aif.InputError, match=words):
        aif.Simulation(scene(target, **changes))
