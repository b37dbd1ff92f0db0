"""The controller in a user's own loop, on a MuJoCo robot that it is told nothing about."""

import copy
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from plant import PANDA, Plant, plant, reaches, tour
from trials import practise

import reflex_aif as aif


@pytest.fixture(scope="module")
def practised():
    return practise()


def test_after_eight_reaches_the_path_is_close_and_the_torque_smooth(practised):
    done, _ = practised
    assert done[8].path_error <= 2e-4
    assert done[8].torque_change <= 0.5


def test_the_body_is_found_out(practised):
    beliefs = practised[1].beliefs
    assert beliefs["payload"].mean == pytest.approx(0.7, abs=0.15)
    for cause, truth in (("rotor_inertia", PANDA["rotors"]), ("friction", PANDA["friction"])):
        np.testing.assert_allclose(beliefs[cause].mean[:4], truth[:4], rtol=0.25)


@pytest.mark.parametrize(
    ("changes", "error", "roughness"),
    [
        ({"sensing": lambda body: body.senses(force=True)}, 2e-4, 0.5),
        ({"rate": 250}, 6e-4, np.inf),
        ({"model": "kuka"}, 3e-4, 1),
        ({"model": "xarm6"}, 3e-4, 1),
    ],
    ids=["a noisy, biased force sense", "250 Hz", "kuka", "xarm6"],
)
def test_so_it_is_with(changes, error, roughness):
    ninth = practise(**changes)[0][8]
    assert ninth.path_error <= error
    assert ninth.torque_change <= roughness


def late_force(body, random):
    return aif.Senses(*body.samples[-1][:2], body.samples[max(len(body.samples) - 3, 0)][2])


def lossy(body, random):
    tick = len(body.samples)
    lost = tick > 1 and (random.random() < 0.2 or tick % 500 >= 480)
    return aif.Senses(*np.full((2, 7), np.nan)) if lost else body.senses()


SENSING = {
    "a late force": late_force,
    "5 ms later than stated": lambda body, random: body.senses(5, force=True),
    "10 ms sooner than stated": lambda body, random: body.senses(age=0.01),
    "unstated jitter": lambda body, random: body.senses(random.integers(4), age=0.0015),
    "stated jitter": lambda body, random: body.senses(k := random.integers(6), age=k / 1000),
    "lost samples": lossy,
    "stale samples": lambda body, random: body.senses((len(body.samples) - 1) % 4),
}


def assert_calm(done, controller):
    assert max(reach.errors.max() for reach in done) < 0.02
    assert done[-1].errors[-1] < 2e-3
    assert done[-1].torque_change < 2
    assert not controller.faults


@pytest.mark.parametrize("name", SENSING)
def test_it_stays_calm_with_poor_timing(name):
    random = np.random.default_rng(0)
    assert_calm(*practise(sensing=lambda body: SENSING[name](body, random), count=3))


def test_a_late_force_does_no_harm_to_an_ideal_arm_with_a_light_wrist():
    ideal = {"rotors": [0] * 7, "friction": [0] * 7, "noise": 0, "lag": 0, "dead_ticks": 0}
    assert_calm(
        *practise("kuka", lambda body: late_force(body, None), count=2, viscosity=0.5, **ideal)
    )


@pytest.mark.parametrize("model", ["kuka", "panda"])
def test_it_stays_calm_with_elastic_joints(model):
    done, controller = practise(model, elasticity=1e4, count=4)
    assert max(reach.errors.max() for reach in done) < 0.02
    assert np.ptp(done[-1].errors[-100:]) < 1e-3  # the springs sag, unseen, but do not ring
    assert done[-1].torque_change < 1
    assert not controller.faults


@pytest.mark.parametrize(("stated", "true"), [(1000, 500), (250, 1000)])
def test_a_wrong_rate_is_noticed_and_named(stated, true):
    body = plant()
    controller = aif.ActiveInference(body.arm, rate=stated)
    controller.reach(tour(body.arm, 1, seed=1)[0], 1.0)

    def loop():
        for _ in range(true):
            drive = controller.act(body.senses())
            for _ in range(1000 // true):
                body.step(drive)

    with pytest.raises(aif.InputError, match=f"times a second, not {stated}"):
        loop()


@pytest.mark.parametrize("rate", [0, -250, 99, 1e5, np.nan, "250", None, True])
def test_an_impossible_rate_is_refused(kuka, rate):
    with pytest.raises(aif.InputError, match="from 100 to 10,000"):
        aif.ActiveInference(kuka, rate=rate)


@pytest.mark.parametrize("twin", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_keeps_what_was_learnt_and_shares_nothing(twin):
    body = plant()
    original = aif.ActiveInference(body.arm, rate=500)
    first, second = tour(body.arm, 2, seed=0)
    list(reaches(body, original, [first], Plant.senses, duration=0.5))
    pair = original, twin(original)
    for controller in pair:
        controller.reach(second, 0.5)
    for _ in range(100):
        drives = [controller.act(body.senses()) for controller in pair]
        np.testing.assert_array_equal(*drives)
        body.step(drives[0])
        body.step(drives[0])


UNCOMPILED = """
import sys, reflex_aif
with reflex_aif.Simulation(sys.argv[1]) as simulation:
    simulation.step(10)
    print(*simulation.world.drive)
"""


@pytest.mark.parametrize("scene", ["frozen-encoder", "centre-out"])
def test_plain_python_gives_the_same_drive_as_machine_code(scene):
    line, plain = [sys.executable, "-c", UNCOMPILED, scene], {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(line, env=os.environ | plain, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    with aif.Simulation(scene) as simulation:
        simulation.step(10)
        drive = simulation.world.drive
    np.testing.assert_allclose(np.array(done.stdout.split(), float), drive, atol=1e-6)
