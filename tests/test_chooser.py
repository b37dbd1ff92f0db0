import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from reflex_aif.chooser import RULES, Chooser
from reflex_aif.errors import InputError


def believing(counts, rule="efe", **settings):
    """A chooser with these Beta counts, set directly because some take a million outcomes."""
    chooser = Chooser(len(counts), rule, trials=101, **settings)
    a, b = np.array(counts, float).T
    chooser._targets["alpha"], chooser._targets["beta"] = a, b
    chooser._targets["payoff"] = a / (a + b)
    return chooser


def by_quadrature(counts):
    """Expected regret and information from their definitions, with SciPy's Beta functions."""
    a, b = np.array(counts, float).T
    mean = a / (a + b)
    levels = special.expit(np.linspace(-30, 30, 41))[:, None]
    edges = np.unique(np.r_[0, 1, stats.beta.ppf(levels, a, b).ravel()])
    nodes, weights = np.polynomial.legendre.leggauss(8)
    half = np.diff(edges)[:, None] / 2
    x = np.clip((edges[:-1, None] + half * (1 + nodes)).reshape(-1, 1), 1e-300, 1 - 1e-16)
    cdf = np.maximum(special.betainc(a, b, x), 1e-300)
    mean_below = mean * special.betainc(a + 1, b, x) / cdf
    best_at = stats.beta.pdf(x, a, b) / cdf * cdf.prod(axis=1, keepdims=True)
    best_at *= (half * weights).reshape(-1, 1)
    chance = best_at.sum(axis=0)
    joint = best_at.T @ mean_below
    np.fill_diagonal(joint, (best_at * x).sum(axis=0))
    possible = chance > 1e-15
    given_best = joint[possible] / chance[possible, None]
    divergence = special.kl_div(given_best, mean) + special.kl_div(1 - given_best, 1 - mean)
    return np.trace(joint) - mean, chance[possible] @ divergence


def test_variance_gives_the_classroom_test_vector():
    chooser, luck, picks = Chooser(3, "variance"), np.random.default_rng(0), []
    for _ in range(100):
        picks.append(chooser.choose())
        chooser.update(picks[-1], luck.random() < (0.2, 0.5, 0.8)[picks[-1]])
    assert picks == [0, 1, 1, 1, 1, 2, 1, 1, 1, 0, 2] + [1] * 89
    assert chooser.alpha.tolist() == [1, 45, 1]
    assert chooser.beta.tolist() == [3, 53, 3]


def test_variance_values_are_the_moments_of_the_beliefs():
    chooser = believing([(2, 7), (30, 4)], "variance")
    chooser.choose()
    belief = stats.beta([2, 30], [7, 4])
    assert chooser.pragmatic == pytest.approx(belief.mean())
    assert chooser.epistemic == pytest.approx(5 * belief.var())


def test_two_uniform_beliefs_give_the_closed_form():
    # The larger of two uniform payoffs averages 2/3, and the smaller 1/3.
    information = np.log(2) - stats.entropy([1 / 3, 2 / 3])
    chooser = Chooser(2)
    chooser.choose()
    assert chooser.epistemic == pytest.approx([information] * 2, rel=1e-3)
    assert chooser.pragmatic == pytest.approx([-0.13 * information] * 2, rel=1e-3)


@pytest.mark.parametrize(
    "counts",
    [
        [(1, 1), (1, 1), (1, 1)],
        [(1, 3), (45, 53), (1, 3)],
        [(2, 9), (14, 15), (8000, 2000)],
        [(3, 14), (30, 31), (800_000, 200_000)],
        [(5000, 5000), (5050, 4950), (1, 1)],
        [(500_000, 500_000), (501_000, 499_000), (40, 60)],
        [(5_000_000, 5_000_000), (5200, 5400)],
        [(10_000, 1), (1, 2)],
        [(10_000, 1), (3000, 1), (50, 1)],
        [(1, 10_000), (1, 9000), (1, 20_000)],
        [(1000, 1_000_000), (1, 1)],
        [(1, 1)] * 100,
        [(1 + i % 7, 1 + i % 5) for i in range(99)] + [(950, 50)],
    ],
    ids=lambda counts: str(counts[-3:]),
)
def test_regret_and_information_agree_with_quadrature(counts):
    chooser = believing(counts)
    chooser.choose()
    regret, information = by_quadrature(counts)
    assert chooser.epistemic == pytest.approx(information, rel=2e-3, abs=1e-15)
    assert chooser._targets["expected_regret"] == pytest.approx(regret, rel=2e-3, abs=1e-11)


def test_the_grid_keeps_up_as_beliefs_sharpen():
    chooser, luck = Chooser(3), np.random.default_rng(3)
    for trial in range(20_001):
        target = chooser.choose()
        if trial in (3, 30, 300, 3000, 20_000):
            _, information = by_quadrature(np.c_[chooser.alpha, chooser.beta])
            assert chooser.epistemic == pytest.approx(information, rel=2e-3)
        chooser.update(target, luck.random() < (0.3, 0.58, 0.6)[target])


counts = st.one_of(st.integers(1, 30), st.integers(1, 5_000_000))


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(counts, counts), min_size=1, max_size=8))
def test_efe_picks_the_least_expected_free_energy(beliefs):
    chooser = believing(beliefs)
    choice = chooser.choose()
    value = chooser.pragmatic + chooser.epistemic
    assert value[choice] == pytest.approx(value.max(), rel=1e-6, abs=1e-11)
    assert (chooser.pragmatic <= 0).all()
    # An outcome says no more about which target is best than about its own target's payoff.
    a, b, mean = chooser.alpha, chooser.beta, chooser.mean
    about_payoff = special.entr(mean) + special.entr(1 - mean) - special.psi(a + b + 1)
    about_payoff += mean * special.psi(a + 1) + (1 - mean) * special.psi(b + 1)
    assert (chooser.epistemic >= 0).all()
    assert (chooser.epistemic <= about_payoff + 1e-12).all()


@pytest.mark.parametrize("rate", [0, 0.2])
@pytest.mark.parametrize(
    "beliefs", [[(2, 3), (20, 10), (1, 1)], [(5, 5), (3, 1)], [(2, 9), (12, 3)]]
)
def test_efe_takes_its_precision_from_the_beliefs_and_its_pick_from_g(beliefs, rate):
    regret, information = by_quadrature(beliefs)
    price, lead = (information / regret)[regret.argmin()], regret.mean() / regret.min()
    precision = 0.13 * price * lead**1.5 + 4 * rate
    chooser = believing(beliefs, change_rate=rate)
    assert chooser.choose() == np.argmin(precision * regret - information)
    assert chooser.pragmatic == pytest.approx(-precision * regret, rel=5e-3)


@pytest.mark.parametrize(("precision", "pick"), [(0.01, 1), (100, 0)])
def test_a_set_preference_trades_reward_against_information(precision, pick):
    beliefs = [(60, 40), (1, 1)]
    chooser = believing(beliefs, preference_precision=precision)
    assert chooser.choose() == pick
    assert chooser.pragmatic == pytest.approx(-precision * by_quadrature(beliefs)[0], rel=2e-3)


def test_efe_favours_none_of_several_equal_targets():
    picks = [Chooser(4, seed=seed).choose() for seed in range(400)]
    assert stats.chisquare(np.bincount(picks, minlength=4)).pvalue > 0.01


def test_a_lone_target_has_nothing_to_teach():
    chooser = Chooser(1)
    assert chooser.choose() == 0
    assert chooser.epistemic[0] == chooser.pragmatic[0] == 0


@pytest.mark.parametrize("rule", RULES)
def test_arrays_are_copies_and_values_date_from_the_choice(rule):
    chooser = Chooser(2, rule, trials=9)
    chooser.choose()
    before = chooser.epistemic
    chooser.alpha[:] = 99
    chooser.update(np.int64(1), np.True_)
    assert chooser.alpha.tolist() == [1, 2]
    assert chooser.mean == pytest.approx([1 / 2, 2 / 3])
    assert chooser.epistemic.tolist() == before.tolist()


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Chooser(0), "targets is 0"),
        (lambda: Chooser(1001), "1,000"),
        (lambda: Chooser(2.5), "whole number"),
        (lambda: Chooser(2, "varience"), "Did you mean 'variance'"),
        (lambda: Chooser(2, seed=-1), "seed"),
        (lambda: Chooser(2, "lookahead"), "Give trials, or horizon"),
        (lambda: Chooser(2, change_rate="guess"), 'change_rate: .*or "infer", not guess'),
        (lambda: Chooser(2, efort_cost=1), "Did you mean 'effort_cost'"),
        (lambda: Chooser(2, prior_alpha=0), "prior_alpha: .*from 0.5"),
        (lambda: Chooser(2, prior_beta=[1, 2, 3]), "prior_beta must be a flat list of 2"),
        (lambda: Chooser(2, lambda *_: 2).choose(), "pick of the rule.* is 2"),
        (lambda: Chooser(2).expect([0.5, 1.5], 1), "hit_chance.*target 1 has 1.5"),
        (lambda: Chooser(2).update(0, 1, hit=False), "a miss cannot pay"),
        (lambda: Chooser(2).update(0, 1, effort=float("nan")), "effort is nan"),
        (lambda: Chooser(2).update(2, 1), "target is 2.*from 0 to 1"),
        (lambda: Chooser(2).update(-1, 1), "target is -1"),
        (lambda: Chooser(2).update(0, 0.5), "reward must be 0 or 1"),
        (lambda: Chooser(2).update(0, float("nan")), "reward must be 0 or 1"),
    ],
)
def test_bad_input_is_refused(action, message):
    with pytest.raises(InputError, match=message):
        action()


def test_importing_the_chooser_loads_no_engine_or_plotting():
    # Numba itself imports the bare `scipy` package, to check its version.
    heavy = "{'pybullet', 'matplotlib', 'scipy.special', 'scipy.stats'}"
    code = f"import sys, reflex_aif.chooser; sys.exit(bool({heavy} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
