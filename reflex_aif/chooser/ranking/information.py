"""What each target's next outcome would tell about which target is best, and what it would cost."""

import math
from collections.abc import Sequence

from reflex_aif.chooser.ranking.grid import NEGLIGIBLE, rank_payoffs
from reflex_aif.chooser.ranking.net import rank_net_values
from reflex_aif.chooser.state import NODES, Grid, Target, net_value
from reflex_aif.compiled import compiled


@compiled
def assess(grid: Grid, targets: Sequence[Target]) -> None:
    """Set each target's `chance_best` and `expected_regret`, both in terms of net value.

    If all share one hit chance and cost, the best payoff is the best target, which is quicker to
    find. Only the leader's regret is integrated. The others' exceed it by the gap in the means.
    """
    leader, most, same_body = 0, -math.inf, True
    for i in range(len(targets)):
        t = targets[i]
        if net_value(t, t.payoff) > most:
            leader, most = i, net_value(t, t.payoff)
        if t.hit_chance != targets[0].hit_chance or t.cost != targets[0].cost:
            same_body = False
    if same_body:
        regret = targets[0].hit_chance * rank_payoffs(grid, targets, leader)
    else:
        regret = rank_net_values(grid, targets, leader)
    for i in range(len(targets)):
        t, chance = targets[i], 0.0
        for k in range(grid.first, NODES):
            chance += t.wins[k]
        t.chance_best = chance
        t.expected_regret = regret + (most - net_value(t, t.payoff))


@compiled
def information_about_best(grid: Grid, targets: Sequence[Target]) -> None:
    """After `assess`, set `epistemic` to what each outcome would tell about which target is best:

        I_i = h_i Σ_j p_j KL[Bernoulli(E[θ_i | j is best]) ‖ Bernoulli(μ_i)]

    in nats (Russo and Van Roy), where h is the chance of a hit. For a Beta belief with cdf F,
    n = α + β and q the density of logit θ, ∫₀^θ (t − μ) dF(t) = −q/n. So one integral gives each
    conditional mean, with no difference of near-equal numbers:

        C_ij = ∫ (q_i/F_i) dp_j
        p_j (E[θ_i | j is best] − μ_i) = −C_ij / n_i,  or Σ_{k≠i} C_ik / n_i when j = i
    """
    for i in range(len(targets)):
        targets[i].epistemic = 0.0
        targets[i].covariance_best = 0.0
    for i in range(len(targets)):
        one = targets[i]
        for j in range(i + 1, len(targets)):
            other = targets[j]
            forth = back = 0.0
            for k in range(grid.first, NODES):
                forth += one.hazard[k] * other.wins[k]
                back += other.hazard[k] * one.wins[k]
            for target, rival, overlap in ((one, other, forth), (other, one, back)):
                covariance = overlap / (target.alpha + target.beta)
                target.covariance_best += covariance
                target.epistemic += _divergence(target.payoff, -covariance, rival.chance_best)
        one.epistemic += _divergence(one.payoff, one.covariance_best, one.chance_best)
        one.epistemic *= one.hit_chance


@compiled
def _divergence(mean: float, covariance: float, chance: float) -> float:
    """p · KL[Bernoulli(μ + d) ‖ Bernoulli(μ)], where d = covariance / p.

    The divergence is μ φ(d/μ) + (1 − μ) φ(−d/(1 − μ)), with φ(t) = (1 + t) ln(1 + t) − t.
    """
    if chance < NEGLIGIBLE:
        return 0.0
    shift = covariance / chance
    total = 0.0
    for weight, t in ((mean, shift / mean), (1.0 - mean, -shift / (1.0 - mean))):
        if abs(t) < 0.05:  # the series is quicker, and keeps its digits as t vanishes
            total += weight * t * t * (1 / 2 - t * (1 / 6 - t * (1 / 12 - t / 20)))
        elif t > -1.0:
            total += weight * ((1.0 + t) * math.log1p(t) - t)
        else:
            total += weight
    return chance * total
