"""What sets the controller apart from a servo under new names."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import reachable_targets, reaching, scaled, step, straying

import reflex_aif as aif
from reflex_aif.brain.expectation import PRIOR_TIME, recall
from reflex_aif.descending import DRIVE_PRECISION, Prediction
from reflex_aif.spine.reflex import Spine, reflex
from reflex_aif.world.world import World

TARGET = np.array([0.45, 0.33, 0.73])
LATE = {"proprioception__delay": 0.03, "controller__learning": False}  # the schema is exact


class Idle:
    def __init__(self, arm):
        self.joints = arm.joints

    def reach(self, target, duration):
        pass

    def act(self, senses):
        return np.zeros(self.joints)


def close_loop(world, controller, ticks, senses=lambda s: s):
    hands = []
    for _ in range(ticks):
        step(world, controller.act(senses(world.senses)))
        hands.append(world.hand_position)
    world.close()
    return np.array(hands)


def test_at_zero_reflex_precision_the_arm_is_limp_whatever_the_brain_predicts():
    scene = reaching([TARGET], controller__reflex_precision=0)
    limp, unpowered = aif.run(scene).trace, aif.run(scene, controller=Idle).trace
    assert not limp["torque"].any()
    np.testing.assert_array_equal(limp["joint_position"], unpowered["joint_position"])
    assert abs(limp["predicted_joint_position"] - limp["joint_position"]).max() > 0.3


@pytest.mark.parametrize("force_predictions", [True, False])
def test_taking_reflex_precision_away_mid_run_ends_the_drive(force_predictions):
    scene = reaching([TARGET], controller__force_predictions=force_predictions)
    with aif.Simulation(scene) as simulation:
        simulation.step(500)
        simulation.controller.tune(reflex_precision=0)
        simulation.step(100)
        torque = simulation.results().trace["torque"]
    assert abs(torque[49]).max() > 10
    assert abs(torque[-1]).max() < 1e-6


@pytest.mark.parametrize("afferent", range(3))
def test_drive_changes_only_to_oppose_a_prediction_error(afferent):
    spine, prediction = Spine.new()[0], Prediction.new()[0]
    spine.channels, spine.time_step, spine.direction, spine.tendon_weight = 1, 1e-3, 1.0, 0.3
    spine.least[0], spine.most[0] = -100, 100
    prediction.position[0], prediction.velocity[0], prediction.force[0] = 0.3, -0.2, 7.0
    prediction.position_precision[0, 0] = prediction.velocity_precision[0, 0] = 50
    prediction.force_precision = DRIVE_PRECISION
    spine.drive[0] = spine.sent[0, 0] = 7.0
    sensed = np.array([[0.3], [-0.2], [7.0]])
    reflex(spine, prediction, sensed, 0)
    assert spine.drive[0] == 7
    sensed[afferent] += 0.1
    reflex(spine, prediction, sensed, 0)
    assert spine.drive[0] < 7


@pytest.mark.parametrize(
    "parameters",
    [
        {"goal_rate": 45.0},
        {},
        {"sensory_precision": 5e4},
        {"prior_precision": 2e5},
        {"goal_rate": 3.0},
    ],
    ids=str,
)
def test_a_held_arm_is_expected_to_be_where_the_precisions_put_it(kuka, parameters):
    controller = aif.ActiveInference(kuka, **{"goal_rate": 8.0, "learning": False} | parameters)
    home, gap = kuka.hand_position(kuka.start), np.array([0.0, 0.002, 0.002])
    controller.reach(home + gap, 0.3)
    held = aif.Senses(kuka.start, np.zeros(7), kuka.inverse_dynamics(kuka.start, [0] * 7, [0] * 7))
    for _ in range(3000):
        controller.act(held)
    p = controller.parameters
    kappa = p.sensory_precision / (p.sensory_precision + p.prior_precision) / PRIOR_TIME
    share = (kuka.hand_position(controller.anticipate(0)) - home) @ gap / (gap @ gap)
    assert share == pytest.approx((p.goal_rate / (p.goal_rate + kappa)) ** 2, rel=0.04)


def test_a_push_deflects_the_hand_in_inverse_proportion_to_reflex_precision(kuka):
    def deflection(precision):
        push = [{"trial": 0, "time": 0.1, "duration": 0.15, "force": [0, 40, 0]}]
        home = kuka.hand_position(kuka.start)
        scene = reaching(
            [home], pushes=push, controller__reflex_precision=precision, controller__learning=False
        )
        return aif.run(scene).trace["hand_position"][:, 1].max()

    assert deflection(0.25) / deflection(0.5) == pytest.approx(2, rel=0.15)
    assert deflection(0.5) > deflection(1) > deflection(2)  # the long loop's part stops rising at 1


def test_beliefs_carry_velocity_and_acceleration_and_run_ahead_of_late_senses():
    with aif.Simulation(reaching([TARGET], **LATE)) as simulation:
        simulation.step(502)
        controller, world = simulation.controller, simulation.world
        q, v, late = world.joint_position, world.joint_velocity, world.senses.position
        simulation.step()
        acceleration = (world.joint_velocity - v) * 1000
    assert abs(late - q).max() > 0.01
    brain, believed = controller.state.brain, np.empty(7)
    recall(brain, 1, 0.0, believed)
    np.testing.assert_allclose(controller.believed_position, q, atol=2e-4)
    np.testing.assert_allclose(believed, v, atol=5e-3)
    assert abs(acceleration).max() > 3
    np.testing.assert_allclose(brain.expected.acceleration[:6], acceleration[:6], atol=0.3)


def test_late_sensations_are_compared_with_the_prediction_for_their_time():
    trace = aif.run(reaching([TARGET], **LATE)).trace
    predicted, true = trace["predicted_joint_position"], trace["joint_position"]
    assert abs(predicted[3:] - true[:-3]).max() < 5e-4
    assert abs(predicted - true).max() > 0.03


def test_the_goal_fixes_the_hand_and_leaves_the_posture_to_inference(kuka):
    ends = []
    for start in (kuka.start, [0.6, 0.5, -0.8, -1.3, 0.5, 0.9, 0]):
        results = aif.run(reaching([TARGET], arm__start=list(start)))
        assert results.trials["endpoint_error"][0] < 1e-4
        ends.append(results.reach(0)["joint_position"][-1])
    assert abs(ends[0] - ends[1]).max() > 0.3


def test_other_joints_take_over_from_one_that_nears_its_limit(kuka):
    upper = kuka.upper.copy()
    upper[0] = 0.1  # unhindered, this joint goes to about 0.4
    arm = replace(kuka, upper=upper)
    controller = aif.ActiveInference(arm)
    controller.reach(TARGET, 0.6)
    world = World(kuka)  # whose joint is free, so only the prior can stop it
    hands = close_loop(world, controller, 1000)
    assert 0.05 < world.joint_position[0] <= 0.1
    assert np.linalg.norm(hands[-1] - TARGET) < 1e-3


def test_the_brain_is_told_nothing_about_the_world(kuka):
    push = [{"trial": 0, "time": 0.1, "duration": 0.1, "force": [0, 30, 0]}]
    scene = reaching([TARGET], world__payload=2, world__mass_scale=1.2, pushes=push)
    twin = aif.ActiveInference(kuka)
    with aif.Simulation(scene) as simulation:
        for tick in range(1000):
            if tick == 300:
                twin.reach(TARGET, 0.6)
            drive = twin.act(simulation.world.senses)
            simulation.step()
            np.testing.assert_array_equal(drive, simulation.controller.state.spine.drive[:7])
    assert twin.believed_payload == pytest.approx(2, rel=0.05)


@pytest.mark.parametrize(
    ("size", "weight"),
    [(0.1, 0.001), (1, 100), (5, 125)],
)
def test_the_defaults_serve_an_arm_of_any_scale(kuka, size, weight):
    arm = scaled(kuka, size, weight)
    controller = aif.ActiveInference(arm)
    controller.reach(TARGET * size, 0.6)
    hands = close_loop(World(arm.loaded(weight), delay=0.005), controller, 1500)
    assert np.linalg.norm(hands[-1] / size - TARGET) < 1e-3


def test_it_works_without_a_force_sensor(kuka):
    controller = aif.ActiveInference(kuka)
    controller.reach(TARGET, 0.6)
    world = World(kuka.loaded(2), delay=0.01)
    hands = close_loop(
        world, controller, 1200, lambda s: aif.Senses(s.position, s.velocity, age=s.age)
    )
    assert np.linalg.norm(hands[-1] - TARGET) < 1e-3
    assert controller.believed_payload == pytest.approx(2, rel=0.05)


def test_reaches_are_accurate_prompt_and_straight(kuka):
    targets = reachable_targets(kuka, 50, seed=0)
    results = aif.run(reaching(targets))
    assert results.trials["endpoint_error"].max() < 1e-3
    for trial, target in enumerate(targets):
        hand = results.reach(trial)["hand_position"]
        assert np.linalg.norm(hand[70:] - target, axis=1).max() < 5e-3
        assert straying(hand, target) < 0.02


def test_without_force_predictions_the_arm_sags_and_still_gets_there(kuka):
    targets = reachable_targets(kuka, 20, seed=0)
    scene = reaching(targets, controller__force_predictions=False, task__window=3)
    with aif.Simulation(scene) as simulation:
        results = simulation.run()
        state = simulation.controller.state
        np.testing.assert_array_equal(state.prediction.force, state.brain.long_loop)
    assert np.ptp(results.trace["hand_position"][:30, 2]) > 5e-4
    assert results.trials["endpoint_error"].max() < 2e-3


@pytest.mark.parametrize(
    "misuse",
    [
        lambda c: c.act(aif.Senses(np.zeros(3), np.zeros(3))),
        lambda c: c.act(aif.Senses(np.full(7, np.nan), np.zeros(7))),
        lambda c: c.act(aif.Senses(np.zeros(7), np.zeros(6))),
        lambda c: c.act(aif.Senses(np.zeros(7), np.zeros(7), age=5)),
        lambda c: c.act(aif.Senses(np.zeros(7), np.zeros(7), np.full(7, np.inf))),
        lambda c: c.act((np.zeros(7), np.zeros(7))),
        lambda c: c.reach("abc"),
        lambda c: c.reach([0, 1]),
        lambda c: c.schema.loaded(-5),
        lambda c: aif.ActiveInference("kuka"),
        lambda c: aif.run(controller=c),
        lambda c: aif.run(None),
        lambda c: aif.Simulation().step(0.5),
        lambda c: c.reach([0, 1, 0], 0),
        lambda c: c.tune(reflex_precison=1),
        lambda c: c.tune(reflex_precision=-1),
    ],
)
def test_misuse_is_refused(kuka, misuse):
    with pytest.raises(aif.InputError):
        misuse(aif.ActiveInference(kuka))
