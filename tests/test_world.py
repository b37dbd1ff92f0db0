"""The physics, against PyBullet's own reading of the URDF and against closed forms."""

from dataclasses import replace

import numpy as np
import pybullet
import pytest
from helpers import step
from plant import PANDA, plant

import reflex_aif as aif
from reflex_aif.arm.catalogue import ARMS
from reflex_aif.world.hardware import HardwareSection, hardware_of
from reflex_aif.world.world import World

DT = 1e-3
IDEAL = {"hardware.profile": "ideal"}


def test_recorded_torques_explain_all_recorded_motion(oracle):
    trace = aif.run("three-targets", IDEAL | {"task.trials": 3, "record.rate": 1000}).trace
    q, v, torque = (trace[k] for k in ("joint_position", "joint_velocity", "torque"))
    body, client = oracle(ARMS["kuka"].urdf)
    needed = [
        pybullet.calculateInverseDynamics(
            body, *(x.tolist() for x in state), physicsClientId=client
        )
        for state in zip(q, v, np.diff(v, axis=0) / DT, strict=False)
    ]
    np.testing.assert_allclose(torque[:-1], needed + 0.5 * v[1:], atol=1e-7)
    np.testing.assert_allclose(np.diff(q, axis=0), DT * v[1:], atol=1e-12)
    assert np.ptp(q, axis=0).max() > 0.5


@pytest.fixture
def rotor(kuka):
    """One link on a vertical axis, which gravity does not turn."""
    return aif.load_arm("kuka", hand="lbr_iiwa_link_1", start=[0.0])


def spin(arm, torque, ticks):
    world = World(arm)
    for _ in range(ticks):
        step(world, np.array([torque]))
    world.close()
    return world.joint_position[0], world.joint_velocity[0]


@pytest.mark.parametrize("damping", [5.0, 1e4])
def test_damping_gives_the_terminal_speed_even_when_stiff(rotor, damping):
    _, speed = spin(replace(rotor, damping=np.array([damping])), 2.0, 2000)
    assert speed == pytest.approx(2.0 / damping, rel=1e-6)


def test_friction_holds_below_its_limit_and_subtracts_above(rotor):
    arm = replace(rotor, damping=np.array([5.0]), friction=np.array([1.5]))
    assert spin(arm, 1.45, 200) == pytest.approx((0, 0), abs=1e-9)
    assert spin(arm, 2.5, 2000)[1] == pytest.approx(1.0 / 5, rel=1e-4)


def test_effort_and_joint_limits_hold(rotor):
    arm = replace(rotor, damping=np.array([5.0]), effort=np.array([1.0]))
    assert spin(arm, 50.0, 2000)[1] == pytest.approx(1.0 / 5, rel=1e-6)
    assert spin(replace(arm, upper=np.array([0.1])), 50.0, 2000)[0] == pytest.approx(0.1, abs=1e-3)


def test_senses_are_late_and_noisy_as_asked():
    changes = {"proprioception.delay": 0.017, "proprioception.noise": 1e-4}
    trace = aif.run("one-reach", IDEAL | changes).trace
    error = trace["sensed_joint_position"][18:] - trace["joint_position"][1:-17]
    np.testing.assert_allclose(error.std(axis=0), 1e-4, rtol=0.06)


def test_overlapping_pushes_add_up_and_end_on_time(kuka):
    pushes = [
        {"trial": 0, "time": 0.1, "duration": 0.1, "force": [0, 20, 0]},
        {"trial": 0, "time": 0.15, "duration": 0.1, "force": [5, 0, 0]},
    ]
    trace = aif.run("one-reach", IDEAL | {"pushes": pushes}).trace
    q, v = trace["joint_position"], trace["joint_velocity"]
    expected = {399: [0, 0, 0], 400: [0, 20, 0], 499: [5, 20, 0], 500: [5, 0, 0], 550: [0, 0, 0]}
    for k, force in expected.items():
        needed = kuka.inverse_dynamics(q[k], v[k], (v[k + 1] - v[k]) / DT) + 0.5 * v[k + 1]
        outside = kuka.jacobian(q[k]).T @ force
        np.testing.assert_allclose(needed - trace["torque"][k], outside, atol=1e-7)


def fitted(arm, **figures):
    return World(arm, hardware=hardware_of(arm, HardwareSection(**figures)))


def test_a_rotor_adds_to_the_inertia_and_friction_brings_it_to_a_dead_stop(rotor):
    world = fitted(rotor, rotor_inertia=2.0, friction=1.0, viscosity=0)
    inertia = rotor.mass_matrix([0.0]).item() + 2
    for _ in range(200):
        step(world, 3.0)
    speed = world.joint_velocity[0]
    assert speed == pytest.approx(0.2 * (3 - 1) / inertia)
    for _ in range(600):
        step(world, 0.0)
    world.close()
    assert world.joint_velocity[0] == pytest.approx(0, abs=1e-12)
    assert world.joint_position[0] == pytest.approx(speed * (0.2 + 0.4) / 2, rel=1e-3)


def test_a_stop_holds_a_joint_with_a_rotor_and_lets_it_go(rotor):
    world = fitted(replace(rotor, upper=np.array([0.1])), rotor_inertia=1.0, friction=1.0)
    for _ in range(300):
        step(world, 20.0)
        assert world.joint_position[0] <= 0.1 + 1e-9
    assert world.joint_position[0] == pytest.approx(0.1)
    for _ in range(100):
        step(world, -5.0)
    world.close()
    assert world.joint_position[0] < 0.09


def test_a_motor_follows_a_step_after_its_dead_time_and_with_its_lag(rotor):
    world, speeds = fitted(rotor, lag=0.01, dead_time=0.005, viscosity=0, rotor_inertia=1), []
    step(world, 0.0)
    for _ in range(50):
        step(world, 2.0)
        speeds.append(world.joint_velocity[0])
    world.close()
    t = np.maximum(DT * np.arange(1, 51) - 0.005, 0)
    impulse = 2 * (t - 0.01 * (1 - np.exp(-t / 0.01)))
    np.testing.assert_allclose(speeds, impulse / (rotor.mass_matrix([0.0]).item() + 1), atol=1e-9)


def test_senses_are_biased_and_quantised_as_asked(rotor):
    biases = {"position_bias": 0.003, "velocity_bias": -0.1, "force_bias": 0.5}
    world = fitted(rotor, encoder_step=0.01, rotor_inertia=1, **biases)
    for _ in range(300):
        step(world, 2.0)
        q, v = world.joint_position[0], world.joint_velocity[0]
        assert world.senses.signals[:, 0] == pytest.approx([round(q + 0.003, 2), v - 0.1, 2.5])
    world.close()
    assert q > 0.05


@pytest.mark.parametrize("noise", [0, 0.002])
def test_the_camera_shows_frames_at_its_rate_late_and_noisy(noise):
    hands, frames = [], {}

    class Watching(aif.ActiveInference):
        def act(self, senses):
            if np.isfinite(senses.seen[0]).all():
                frames[len(hands)] = senses.seen[0].copy()
                assert senses.seen_age == pytest.approx(0.025)
            hands.append(simulation.world.hand_position)
            return super().act(senses)

    scene = aif.load_scene("one-reach", {"camera": {"rate": 50, "delay": 0.025, "noise": noise}})
    with aif.Simulation(scene, Watching) as simulation:
        simulation.step(2000)
    assert list(frames) == list(range(25, 2000, 20))
    errors = [seen - hands[tick - 25] for tick, seen in frames.items()]
    assert np.sqrt(np.mean(np.square(errors))) == pytest.approx(noise, rel=0.15)


def test_mujoco_moves_the_same_under_the_same_torques():
    theirs = plant("panda", lag=0, dead_ticks=0)
    arm, still = theirs.arm.loaded(0.7), np.zeros(7)
    ours = fitted(arm, rotor_inertia=PANDA["rotors"], friction=PANDA["friction"], viscosity=0.21)
    for tick in range(600):
        sway = 3 * np.array(PANDA["friction"]) * np.cos(tick * DT * np.arange(6, 13))
        torque = arm.inverse_dynamics(ours.joint_position, still, still) + sway
        step(ours, torque)
        theirs.step(torque)
        np.testing.assert_allclose(ours.joint_position, theirs.data.qpos, atol=1e-3)
    ours.close()
    assert np.linalg.norm(ours.joint_position - arm.start) > 0.05
