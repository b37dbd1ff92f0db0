"""Choices that depend on the body, on changing payoffs, and on evidence during a reach."""

import numpy as np
import pytest

import reflex_aif as aif
from reflex_aif.chooser import RULES, run_cue

QUIET = {"record.rate": 1}
IDEAL = {"hardware.profile": "ideal"}
BRISK = {
    "task.hold_time": 0,
    "task.movement_time": 0.4,
    "task.window": 0.4,
    "task.return_time": 0.4,
}


def runs(scene, seeds=10, **changes):
    return [aif.run(scene, QUIET | changes | {"seed": seed}).trials for seed in range(seeds)]


def test_a_rich_target_out_of_reach_is_given_up_for_a_poorer_one_within_it():
    assert np.mean([trials["target"][20:] == 1 for trials in runs("out-of-reach")]) >= 0.9


def test_misses_teach_about_the_body_and_nothing_about_the_payoff():
    trials = aif.run("three-targets", {"controller.reflex_precision": 0, "task.trials": 9}).trials
    assert not trials["hit"].any()
    assert (trials["believed_payoff"] == 0.5).all()
    assert trials["hit_chance"][0].max() == 0.98
    assert trials["hit_chance"][-1].max() < 0.6


def test_effort_tips_the_choice_between_equal_payoffs():
    assert np.mean([trials["target"] == 1 for trials in runs("effort", **BRISK)]) >= 0.8
    free = runs("effort", 5, **BRISK, **{"chooser.effort_cost": 0})
    assert np.mean([trials["target"] == 1 for trials in free]) < 0.75


def test_the_brain_foresees_the_effort_of_a_reach_with_the_load_that_it_has_inferred():
    efforts = []
    for payload in (0, 5):
        changes = IDEAL | {"task.order": "cycle", "task.trials": 3, "world.payload": payload}
        changes["task.hold_time"] = 0.6  # in which it weighs the load
        trials = aif.run("three-targets", changes).trials
        np.testing.assert_allclose(
            trials["expected_effort"][0, 1:], trials["effort"][1:], rtol=0.05
        )
        efforts.append(trials["effort"])
    assert (efforts[1] > 1.2 * efforts[0]).all()


def test_imagining_a_reach_leaves_the_brain_as_it_was(kuka):
    hand, work = aif.ActiveInference(kuka).foresee([0.5, 0.3, 0.5], 0.6, 1.0)
    np.testing.assert_allclose(hand, [0.5, 0.3, 0.5], atol=1e-4)
    assert work > 1
    with aif.Simulation("one-reach") as simulation:
        while not simulation.done:
            simulation.controller.foresee([0.5, -0.3, 0.5], 0.6, 1.0)
            simulation.step(97)
        np.testing.assert_equal(simulation.results().trace, aif.run("one-reach").trace)


@pytest.mark.parametrize("trial", [0, 1], ids=["hint", "jump"])
def test_a_change_of_mind_bends_the_path_smoothly(trial):
    results = aif.run("change-of-mind", IDEAL | {"record.rate": 1000})
    assert results.trials["first_target"].tolist() == [0, 1, 1]
    assert results.trials["target"].tolist() == results.trials["hit"].tolist() == [1, 1, 1]
    hand = results.reach(trial)["hand_position"]
    end = [[0.5, -0.2, 0.8], [0.5, -0.3, 0.7]][trial]
    np.testing.assert_allclose(hand[-1], end, atol=1e-3)
    assert (hand[:, 1].max() > 0.05) == (trial == 0)
    velocity = np.diff(hand[::4], axis=0) / 0.004
    assert np.linalg.norm(velocity[25:140], axis=1).min() > 0.15  # it never stops to turn
    assert abs(np.diff(velocity, 2, axis=0) / 0.004).max() < 1.0  # m/s² in 4 ms: no step


def test_the_agent_follows_a_reversal_sooner_if_it_can_forget():
    def best_share(rate):
        played = runs("reversal", 4, **BRISK, **{"chooser.change_rate": rate, "task.trials": 100})
        return np.mean([trials["target"][75:] == 0 for trials in played])

    forgetting = best_share("infer")
    assert forgetting > 0.7
    assert best_share(0) < forgetting - 0.15


def test_a_schedule_sets_the_payoffs_from_its_trial_on():
    change = [{"trial": 2, "probabilities": [1, 0, 0]}]
    trials = aif.run(changes={"payoffs.changes": change, "task.trials": 3}).trials
    assert trials["payoff"].tolist() == [[0.2, 0.5, 0.8]] * 2 + [[1, 0, 0]]


@pytest.mark.parametrize(("agent", "visits"), [("efe", True), ("greedy", False)])
def test_only_the_curious_agent_visits_the_cue(agent, visits):
    trials = aif.run("cue", QUIET | {"cue.agent": agent}).trials
    first, second = trials["target"].reshape(-1, 2).T
    assert ((first == 3) == visits).all()
    if visits:
        assert (second == trials["payoff"][::2].argmax(axis=1)).all()
        np.testing.assert_array_equal(trials["reward"].reshape(-1, 2), run_cue(20)[1])


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_drives_the_arm(rule):
    trials = aif.run(changes=QUIET | {"chooser.rule": rule, "task.trials": 12}).trials
    assert trials["hit"].all()
    assert (trials["alpha"][-1] + trials["beta"][-1] - 2).sum() == pytest.approx(12)


def test_a_rule_of_the_users_own_drives_the_arm():
    def always_left(policy, targets, draw):
        return 0

    results = aif.run(changes={"task.trials": 3}, rule=always_left)
    assert (results.summary["rule"], results.summary["pulls"]) == ("always_left", [3, 0, 0])


def test_the_brain_anticipates_its_posture():
    with aif.Simulation(aif.load_scene("one-reach", IDEAL)) as simulation:
        simulation.step(500)
        now, expected = simulation.world.joint_position, simulation.controller.anticipate(0.15)
        simulation.step(150)
        assert abs(expected - now).max() > 0.1
        np.testing.assert_allclose(expected, simulation.world.joint_position, atol=1e-3)
