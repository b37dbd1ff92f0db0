"""The human arm's circuit: reflexes, vision, learning, and the other commands."""

import numpy as np
import pytest
from helpers import step, straying

import reflex_aif as aif
from reflex_aif.arm.muscles import HUMAN
from reflex_aif.brain.parameters import Parameters
from reflex_aif.experiments import stretch
from reflex_aif.experiments.base import home, reach, ring
from reflex_aif.world.muscular import MuscularWorld

BICEPS, TRICEPS = 4, 5
EXACT = {"controller.planning_noise_deg": 0}  # or else the map learns from the plans' scatter


def test_reaches_in_all_directions_are_accurate_straight_and_bell_shaped():
    targets = np.vstack([ring(0.10, range(0, 360, 45)), ring(0.15, range(20, 380, 45))])
    results, strays, peaks = reach(targets, seed=3), [], []
    for trial, target in enumerate(targets):
        hand = results.reach(trial)["hand_position"]
        speed = np.linalg.norm(np.diff(hand, axis=0), axis=1)
        moving = np.flatnonzero(speed > 0.05 * speed.max())
        strays.append(straying(hand, target))
        peaks.append(speed.max() / speed[moving[0] : moving[-1] + 1].mean())
    assert np.median(results.trials["endpoint_error"]) < 5e-3
    assert np.median(strays) <= 0.057
    assert 1.45 <= np.median(peaks) <= 1.95


def test_the_choice_task_runs_on_muscles():
    summary = aif.run("human-targets", {"task.trials": 40}).summary
    assert summary["hits"] == 40
    assert np.argmax(summary["pulls"]) == 2


def test_recorded_muscle_forces_explain_the_motion():
    trace = reach(ring(0.12, [30]), 0, {"record.rate": 1000}).trace
    arm, q, v = aif.load_arm("human"), trace["joint_position"], trace["joint_velocity"]
    for k in (450, 600, 900):
        nudged = [arm.muscles.lengths(q[k] + d) for d in 1e-7 * np.eye(2)]
        torque = -(nudged - trace["muscle_length"][k]) / 1e-7 @ trace["muscle_force"][k]
        needed = arm.inverse_dynamics(q[k], v[k], (v[k + 1] - v[k]) * 1000)
        np.testing.assert_allclose(torque, needed, atol=1e-5)
    np.testing.assert_array_equal(trace["tendon_force"][26:], trace["muscle_force"][:-26])


def test_a_stretch_excites_its_muscle_and_inhibits_the_antagonist_after_the_loop_delay():
    tap = [{"time": 0.2, "muscle": "biceps", "stretch": 2e-4}]
    tapped, quiet = (reach([home()], 0, {"record.rate": 1000, "taps": t}) for t in (tap, []))
    change = (tapped.reach(0)["muscle_excitation"] - quiet.reach(0)["muscle_excitation"])[200:]
    assert not change[:25].any()
    assert change[26:30, BICEPS].min() > 0 > change[26:30, TRICEPS].max()


def test_co_contraction_follows_precision_and_without_any_the_arm_is_limp():
    def least(precision):
        results = reach([home()], 0, {"controller.reflex_precision": precision})
        return results.reach(0)["muscle_excitation"].mean(axis=0)

    assert least(2).min() / least(1).min() == pytest.approx(2, rel=0.1)
    assert not least(0).any()


@pytest.mark.parametrize("precision", [1e4, 1e5])
def test_the_believed_hand_lies_between_the_felt_and_the_seen_by_their_precisions(precision):
    changes = {"vision.offset": [0.01, 0, 0], "controller.visual_precision": precision}
    end = reach([home()], 0, changes | {"task.window": 6, "muscles.noise": 0}).reach(0)
    share = (end["believed_hand_position"] - end["hand_position"])[-1, 0] / 0.01
    assert share == pytest.approx(
        precision / (precision + Parameters().felt_spread ** -2), abs=0.04
    )


def test_yielding_lowers_the_long_latency_response_only_if_perception_moves_the_prediction():
    def effect(changes):
        resisting, yielding = stretch._responses(0, changes)[:, stretch.BEFORE :]
        return (resisting - yielding)[50:100].mean()

    intact = effect({})
    assert intact > 0.002
    assert effect({"controller.sensory_precision": 0}) < intact / 5
    assert abs(effect({"lesions.attenuation_lost": True})) < intact / 5


@pytest.mark.parametrize("rate", [100, 500])
def test_it_reaches_in_a_loop_of_ones_own_at_a_lower_rate(rate):
    arm, [target] = aif.load_arm("human"), ring(0.12, [30])
    world = MuscularWorld(arm, HUMAN, 0.025, 0.0, np.random.SeedSequence(0), 0.38, 0.08)
    agent, path = aif.ActiveInference(arm, rate=rate), []
    agent.reach(target, 0.6)
    for _ in range(rate):
        excitation = agent.act(world.afferents)
        for _ in range(1000 // rate):
            step(world, excitation)
        path.append(world.hand_position.copy())
    assert np.linalg.norm(path[-1] - target) < 3e-3
    assert 0.1 < np.linalg.norm(path[rate // 3] - home()) / 0.12 < 0.7
    assert straying(np.array(path), target) < 0.057


def test_a_controller_in_joint_torques_drives_the_muscles():
    from reflex_aif.baselines import OperationalSpace

    results = aif.run("centre-out", {"task.trials": 4}, lambda arm: OperationalSpace(arm, 0.04))
    assert results.trials["endpoint_error"].max() < 0.03
    assert results.trace["muscle_excitation"].max() > 0.03


def test_a_controller_of_muscles_gets_their_afferents():
    class Flex:
        muscular = True

        def __init__(self, arm):
            pass

        def reach(self, target, duration):
            pass

        def act(self, senses):
            return 0.3 * (senses.position > 0.24) * np.eye(6)[2]

    trace = aif.run("centre-out", {"task.trials": 1, "task.window": 0.1}, Flex).trace
    assert trace["joint_position"][:, 1].max() > 2


@pytest.mark.parametrize(
    ("scene", "changes", "cause"),
    [
        ("one-reach", {"lesions.deafferented": True}, "lesions.deafferented needs arm.model"),
        ("one-reach", {"controller.attenuation": 2}, "controller.attenuation needs"),
        ("centre-out", {"taps": [{"time": 0, "muscle": "bicep"}]}, "Did you mean 'biceps'"),
        ("centre-out", {"pulses": [{"time": 0, "duration": 1, "torque": [1]}]}, "2 joints"),
        ("centre-out", {"blocks": [{"trials": 3}]}, "the blocks have 3"),
        ("centre-out", {"blocks": [{"trials": 16, "rotation_deg": 5, "clamp_deg": 5}]}, "only one"),
        ("centre-out", {"arm.base_rpy": [1, 0, 0]}, "plane z = 0"),
        ("centre-out", {"world.mass_scale": [1, 1, 1]}, "world.mass_scale has 3"),
    ],
)
def test_a_protocol_that_cannot_run_says_why(scene, changes, cause):
    with pytest.raises(aif.InputError, match=cause):
        aif.run(scene, changes)


@pytest.mark.parametrize("curl", [-30, 25, 40])
def test_a_strong_field_is_learnt_and_not_taken_for_a_payload(curl):
    results = reach(ring(0.1, [90]), 0, EXACT | {"blocks": [{"trials": 14, "curl": curl}]})
    assert results.trials["endpoint_error"].max() < 0.05
    assert results.trials["endpoint_error"][-4:].max() < 0.006
    assert abs(results.trace["believed_payload"][-1]) < 0.3
    assert abs(results.trials["implicit_deg"]).max() < 3


def test_a_new_field_widens_the_doubt_about_it_and_plain_reaching_does_not():
    def doubt(curl, trials, **parameters):
        changes = {f"controller.{key}": value for key, value in parameters.items()}
        scene = aif.load_scene("force-field", {"blocks": [{"trials": trials, "curl": curl}]})
        with aif.Simulation(aif.load_scene(scene, changes)) as simulation:
            simulation.run()
            return simulation.controller.state.brain.unfamiliarity

    assert doubt(0, 16) < 1.05
    assert doubt(15, 8, learning=False) == 1
    assert doubt(15, 8) > 1.5 > doubt(15, 64)


def test_plain_reaching_is_the_same_whether_or_not_doubt_sets_the_tone():
    braced, fixed = (reach(ring(0.1, [0, 90, 200]), 0, {"controller.bracing": b}) for b in (1, 0))
    np.testing.assert_array_equal(braced.trace["hand_position"], fixed.trace["hand_position"])


@pytest.mark.parametrize("key", Parameters.__annotations__)
def test_each_of_a_persons_priors_changes_the_reach(key):
    def hand(changes):
        protocol = {"blocks": [{"trials": 2, "curl": 20}], "task.window": 2}
        push = {"pushes": [{"time": 1.6, "duration": 0.2, "force": [3, 0, 0]}]}
        return reach(ring(0.1, [90]), 0, protocol | push | changes).trace["hand_position"]

    halved = {f"controller.{key}": getattr(Parameters(), key) / 2}
    assert abs(hand(halved) - hand({})).max() > 1e-6


def test_a_prior_that_is_set_while_learning_is_off_holds_once_it_is_on():
    arm = aif.load_arm("human")
    late = aif.ActiveInference(arm, learning=False, field_slow_spread=4)
    assert not late.beliefs["field"].sd.any()
    late.tune(learning=True)
    at_once = aif.ActiveInference(arm, field_slow_spread=4)
    np.testing.assert_array_equal(late.beliefs["field"].sd, at_once.beliefs["field"].sd)


def test_a_comparison_spares_ours_the_planning_noise_that_the_others_lack():
    scene = aif.load_scene("centre-out", {"task.trials": 2})
    assert aif.compare(scene, only="reflex-aif").scene.controller.planning_noise_deg == 0


def test_noisy_spindles_teach_no_map_and_no_load():
    changes = EXACT | {"task.trials": 30, "proprioception.noise": 0.002}
    results = reach(ring(0.1, [90]), 0, changes)
    trials = results.trials
    assert abs(results.trace["believed_payload"][-1]) < 0.3
    assert abs(trials["implicit_deg"]).max() < 2
    assert np.median(trials["endpoint_error"]) < 5e-3


def test_a_relaxed_arm_ignores_a_jump():
    jump = [{"time": 0.2, "shift": [0.001, 0, 0]}]
    results = reach(ring(0.12, [0]), 0, {"task.instruction": "relax", "jumps": jump})
    assert results.trials["endpoint_error"][0] > 0.1


@pytest.mark.parametrize("scene", ["rotation", "cue", "change-of-mind"])
def test_compare_refuses_what_it_cannot_score(scene):
    with pytest.raises(aif.InputError, match="plain reaches"):
        aif.compare(scene, generations=0)
