"""Finding the heavy box: the planner alone, and with the brain's own evidence."""

import numpy as np
import pytest
from scipy.stats import norm

import reflex_aif as aif
from reflex_aif.chooser.heft import HeftPlanner


def play(agent, d, trials=400):
    """The mean earnings and lifts, when a lift feels the mass with a noise of 1/d."""
    planner, random = HeftPlanner(3, 0.0, 1.0, agent=agent), np.random.default_rng(0)
    won = lifts = 0
    for heavy in random.integers(3, size=trials):
        planner.start_trial()
        while (move := planner.choose()).lift:
            planner.feel(move.box, (move.box == heavy) + random.normal() / d, d * d)
        won, lifts = won + (move.box == heavy), lifts + planner.lifts
    return (won - 0.05 * lifts) / trials, lifts / trials


def test_the_exact_planner_values_one_lift_of_two_boxes_as_the_closed_form_does():
    planner = HeftPlanner(2, 0.0, 1.0, agent="exact", most_lifts=1)
    planner.choose()
    assert planner.pragmatic == pytest.approx(norm.cdf(3 / 2) - 0.05, abs=0.003)


def test_the_exact_planner_sees_that_two_sharp_lifts_settle_three_boxes():
    planner = HeftPlanner(3, 0.0, 1.0, agent="exact")
    planner.feel(0, 0.5, 1e4)
    planner.choose()
    assert planner.pragmatic == pytest.approx(1 - 0.05 * 5 / 3, abs=0.005)


def test_epistemic_value_is_the_mutual_information():
    planner = HeftPlanner(3, 0.0, 1.0)
    planner.choose()
    y = np.linspace(-3, 4, 7001)
    felt = norm.pdf(y, 1, 1 / 3) / 3 + 2 * norm.pdf(y, 0, 1 / 3) / 3
    information = -np.trapezoid(felt * np.log(felt), y) - norm.entropy(0, 1 / 3)
    assert planner.epistemic == pytest.approx(information, abs=0.003)


@pytest.mark.parametrize("d", [1.5, 3.0])
def test_expected_free_energy_earns_nearly_what_exact_planning_does(d):
    efe, exact, greedy = (play(agent, d)[0] for agent in ("efe", "exact", "greedy"))
    assert efe > 0.9 * exact
    assert greedy == pytest.approx(1 / 3, abs=0.06)
    assert efe > greedy + 0.25


def test_noisier_evidence_calls_for_more_lifts():
    assert play("efe", 8)[1] + 0.5 < play("efe", 3)[1] < play("efe", 1.5)[1] - 0.5


def heft(trials, changes=()):
    return aif.run("heft", {"task.trials": trials, "table.seen": False} | dict(changes)).trials


def test_the_brains_own_belief_finds_the_heavy_box_and_is_vaguer_with_noisier_senses():
    sharp, noisy = heft(4), heft(2, {"proprioception.noise": 0.001})
    assert sharp["hit"].all()
    assert sharp["cube_mass"] == pytest.approx(0.6)
    assert (sharp["lifts"] > 0).all()
    assert noisy["felt_mass_sd"].mean() > 1.05 * sharp["felt_mass_sd"][:2].mean()


def test_the_trace_tells_feeling_from_delivering_and_holds_the_evidence():
    results = aif.run("heft", {"task.trials": 1, "table.seen": False, "heft.most_lifts": 1})
    trials, trace = results.trials, results.trace
    held, delivering = trace["cube_held"].astype(int), trace["delivering"] == 1
    masses = np.append(np.where(trials["payoff"][0], 0.6, 0.5), 0)
    assert np.array_equal(trace["held_mass"], masses[held])
    assert set(held[~delivering]) == {-1, trials["first_target"][0]}
    assert set(held[delivering]) == {-1, trials["target"][0]}
    last = np.flatnonzero(held >= 0)[-1]
    assert trace["believed_load"][last] == pytest.approx(masses[held[last]], abs=0.03)
    assert 0 < trace["believed_load_sd"][last] <= 1.1 * trials["felt_mass_sd"][0]
    assert not trace["believed_load"][held < 0].any()


def test_a_trial_that_is_cut_short_does_not_give_one_box_the_felt_mass_of_another():
    trials = heft(1, {"task.window": 2.7, "seed": 1})  # the first box is being put back
    assert trials["target"] != trials["first_target"]
    assert np.isnan(trials["felt_mass"]).all()


def test_compare_says_why_it_cannot_take_the_scene():
    with pytest.raises(aif.InputError, match="this scene has cubes"):
        aif.compare("heft", generations=0)


def test_with_no_inference_of_load_a_lift_tells_nothing():
    trials = heft(2, {"lesions.load_inference_lost": True})
    assert trials["lifts"].sum() > 0
    assert trials["believed_payoff"] == pytest.approx(1 / 3)
    assert trials["endpoint_error"].max() < 0.005  # it still carries
