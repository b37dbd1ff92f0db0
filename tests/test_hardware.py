"""Scenes on realistic hardware: failing sensors, limits, changing loads, and bad input."""

import numpy as np
import pytest
from helpers import reachable_targets, reaching
from test_misses import START, two_links
from trials import frozen_encoder, pushed, stretched, top_speed, typical

import reflex_aif as aif

ROBOTS = ["kuka", "panda", "xarm6"]
TARGET = [0.45, 0.33, 0.73]


@pytest.mark.parametrize("joint", range(7))
def test_with_a_frozen_encoder_and_a_camera_the_reach_goes_on(joint):
    off, error, faults = frozen_encoder("panda", joint, camera=True)
    assert off < 0.02
    assert error < 0.005
    assert {fault.joint for fault in faults} == {joint}
    assert ("position", joint, "frozen") in faults


@pytest.mark.parametrize("joint", range(7))
def test_with_a_frozen_encoder_and_no_camera_the_arm_stops(joint):
    off, _, fault = frozen_encoder("panda", joint, camera=False)
    assert isinstance(fault, aif.SensorFault)
    assert isinstance(fault, aif.DivergenceError)
    assert f"'panda_joint{joint + 1}' is frozen" in str(fault)
    assert off < 0.05


@pytest.mark.parametrize("kind", ["offset", "lost"])
def test_other_failures_of_an_encoder_are_named(kind):
    fault = {"time": 0.6, "sense": "position", "joint": 1, "kind": kind}
    with pytest.raises(aif.SensorFault, match=f"joint_2' is {kind}"):
        aif.run("one-reach", {"faults": [fault]})


@pytest.mark.parametrize("kind", ["frozen", "offset", "noisy", "lost"])
@pytest.mark.parametrize("sense", ["velocity", "force", "camera"])
def test_the_arm_does_without_any_other_sense(sense, kind):
    fault = {"time": 0.6, "sense": sense, "kind": kind, "joint": None if sense == "camera" else 1}
    results = aif.run(typical([TARGET] * 2, camera={}, faults=[fault]))
    assert results.trials["endpoint_error"].max() < 0.005


@pytest.mark.parametrize("model", ROBOTS)
def test_pushes_raise_no_false_alarm(model):
    results, faults = pushed(model, 12, seed=0)
    assert (results.summary["hits"], faults) == (12, [])


@pytest.mark.parametrize("model", ROBOTS)
def test_after_a_full_stretch_an_easy_target_is_hit_and_no_joint_is_too_fast(model):
    results = stretched(model, 5, seed=0)
    assert results.trials["hit"][1::2].all()
    assert results.summary["false_starts"] == 0
    assert top_speed(results) <= 1.05


@pytest.mark.parametrize(("far", "hit"), [([0.9, 0.3, 0.6], 0), ([0.63, -0.13, 1.03], 1)])
def test_the_panda_does_not_lock_up(far, hit):
    results = aif.run(reaching([far, [0.4856, -0.1, 0.4894]] * 2, "panda"))
    assert results.trials["hit"].tolist() == [hit, 1] * 2
    assert top_speed(results) <= 1.05


def test_a_reach_takes_the_time_that_the_rated_speeds_need():
    targets = reachable_targets(aif.load_arm("panda"), 4, seed=0, near=0.4)
    results = aif.run(typical(targets, "panda", task__movement_time=0.1))
    assert results.trials["hit"].all()
    assert 0.5 < top_speed(results) <= 1.05


@pytest.mark.parametrize("length", [0.05, 0.1])
def test_a_small_arm_with_much_friction_hits(tmp_path, length):
    drag = '<dynamics damping="0.1" friction="0.1"/>'
    path = two_links(tmp_path, length, mass=length, effort=0.3, more=drag)
    path.write_text(path.read_text().replace('velocity="10"', 'velocity="5"'))
    results = aif.run(reaching([[1.54 * length, 0, 0.842 * length]], path, arm__start=START))
    assert results.trials["endpoint_error"][0] < 0.02 * length


def test_a_trial_that_starts_away_from_the_start_is_counted(kuka):
    assert aif.run(typical([TARGET] * 2)).summary["false_starts"] == 0
    results = aif.run(typical([TARGET] * 2, task__return_time=0.1, task__hold_time=0))
    away = results.reach(1)["hand_position"][0] - kuka.hand_position(kuka.start)
    assert results.trials["start_error"] == pytest.approx([0, np.linalg.norm(away)], abs=1e-6)
    assert results.summary["false_starts"] == 1


@pytest.mark.parametrize(("before", "after"), [(0, 2), (2, 0.5)])
def test_a_load_that_changes_is_learnt_again(kuka, before, after):
    scene = typical(reachable_targets(kuka, 8, seed=0), world__payload=before)
    with aif.Simulation(scene) as simulation:
        simulation.step(4 * simulation.scene.task.trial_ticks)
        assert simulation.controller.believed_payload == pytest.approx(before, abs=0.2)
        simulation.intervene("world.payload", after)
        assert simulation.run().trials["hit"].all()
        assert simulation.controller.believed_payload == pytest.approx(after, abs=0.2)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("model", ["kuka", "xarm6"])
def test_noise_is_not_taken_for_a_rotor_on_a_light_wrist(model, seed):
    targets = reachable_targets(aif.load_arm(model), 4, seed)
    light = {"hardware__rotor_inertia": 0, "hardware__friction": 0}
    assert aif.run(typical(targets, model, seed=seed, **light)).trials["hit"].all()


def test_a_scene_with_hardware_a_camera_and_faults_repeats_from_its_saved_copy(tmp_path):
    changes = {"task.trials": 3, "hardware.lag": 0.003, "hardware.friction": [1, 2, 1, 2, 1, 1, 1]}
    results = aif.run("frozen-encoder", changes)
    again = aif.run(results.save(tmp_path) / "scene.toml")
    assert again.scene == results.scene
    np.testing.assert_equal(again.trace, results.trace)
    other = aif.run(results.scene, {"seed": 1})
    assert (other.trace["torque"][:100] != results.trace["torque"][:100]).any()


FAULT = {"time": 0.5, "sense": "position", "joint": 0}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"hardware.profile": "real"}, "hardware.profile.*typical"),
        ({"hardware.fricton": 1}, "friction"),
        ({"hardware.friction": -1}, "hardware.friction"),
        ({"hardware.friction": [1, 2]}, "hardware.friction.*7"),
        ({"hardware.friction": []}, "hardware.friction.*7"),
        ({"hardware.rotor_inertia": "big"}, "hardware.rotor_inertia"),
        ({"hardware.lag": 4}, r"hardware.lag.*0\.2"),
        ({"hardware.dead_time": np.nan}, "hardware.dead_time"),
        ({"camera.rate": 0}, "camera.rate"),
        ({"camera.delay": 32}, r"camera.delay.*0\.5"),
        ({"camera.noise": -1}, "camera.noise"),
        ({"faults": [FAULT | {"joint": 7}]}, r"faults\.0\.joint.*6"),
        ({"faults": [FAULT | {"joint": None}]}, "give the joint"),
        ({"faults": [FAULT | {"kind": "stuck"}]}, "frozen"),
        ({"faults": [FAULT | {"sense": "encoder"}]}, "position"),
        ({"faults": [FAULT | {"time": -1}]}, r"faults\.0\.time"),
        ({"faults": [{"time": 0, "sense": "camera"}]}, r"Add \[camera\]"),
        ({"arm.model": "human"}, "hardware is for robots"),
    ],
    ids=str,
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(aif.InputError, match=message):
        aif.run("one-reach", changes)
