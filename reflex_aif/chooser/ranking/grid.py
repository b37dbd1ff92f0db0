"""Beta beliefs tabulated on one grid, which follows them as they sharpen.

The grid is in y = logit θ, where a Beta(α, β) density is smooth and proportional to θ^α (1 − θ)^β,
with its mode at ln(α/β) and a width of about σ = √(1/α + 1/β).
"""

import math
from collections.abc import Sequence

from reflex_aif.chooser.state import NODES, Grid, Target
from reflex_aif.compiled import compiled

NEGLIGIBLE = 1e-20  # a probability
_SPAN = 36.0  # in y either side of the centre; a uniform belief has e⁻³⁶ beyond that
_TAIL = 5.0  # how many σ below its mode a belief is taken to end
_LOG_FLOOR = -80.0  # keeps every cdf positive, so that it can divide


@compiled
def rank_payoffs(grid: Grid, targets: Sequence[Target], leader: int) -> float:
    """Fill in each target's `wins` at every node, and return the leader's regret in payoff.

    With F the cdf of a payoff θ, q the density of y, μ the mean and P = Π F:

        chance that i is best   p_i = ∫ P q_i/F_i dy
        expected regret         Δ_i = E[max θ] − μ_i = ∫ (F_i − P) dθ
    """
    _refresh(grid, targets)
    best_cdf = grid.best_cdf
    for k in range(NODES):
        best_cdf[k] = 1.0
    for i in range(len(targets)):
        for k in range(NODES):
            best_cdf[k] *= targets[i].cdf[k]
    grid.first = 0
    while best_cdf[grid.first] < NEGLIGIBLE:
        grid.first += 1
    for i in range(len(targets)):
        for k in range(NODES):
            targets[i].wins[k] = best_cdf[k] * grid.width[k] * targets[i].hazard[k]
    regret = 0.0
    for k in range(NODES):
        regret += (targets[leader].cdf[k] - best_cdf[k]) * grid.payoff_width[k]
    return regret


@compiled
def _refresh(grid: Grid, targets: Sequence[Target]) -> None:
    """Tabulate the beliefs that have changed, or all of them if the grid has to move.

    The grid centres on the belief whose lower tail ends highest. Any other that could be best is
    then the wider the farther away it lies, just as the gaps between the nodes are.
    """
    highest, centre, scale = -math.inf, 0.0, 0.0
    for i in range(len(targets)):
        a, b = targets[i].alpha, targets[i].beta
        mode, sigma = math.log(a / b), math.sqrt(1.0 / a + 1.0 / b)
        # The last term allows for the long exponential tail that a small α leaves.
        lower = mode - _TAIL * sigma - _TAIL * _TAIL / (3.0 * a)
        if lower > highest:
            highest, centre, scale = lower, mode, 2.0 * sigma
    stays = abs(centre - grid.centre) < 0.5 * scale and 0.6 * scale < grid.scale < 1.4 * scale
    if not stays:
        _place(grid, centre, scale)
    for i in range(len(targets)):
        t = targets[i]
        if not stays or t.alpha != t.tabulated_alpha or t.beta != t.tabulated_beta:
            _tabulate(grid, t)


@compiled
def _place(grid: Grid, centre: float, scale: float) -> None:
    """Put nodes at y = centre + scale · sinh u, for evenly spaced u."""
    grid.centre, grid.scale = centre, scale
    step = 2.0 * math.asinh(_SPAN / scale) / (NODES - 1)
    for k in range(NODES):
        growth = math.exp(step * (k - 0.5 * (NODES - 1)))
        y = centre + 0.5 * scale * (growth - 1.0 / growth)
        width = 0.5 * scale * (growth + 1.0 / growth) * step
        odds = math.exp(y)
        grid.log_no_payoff[k] = -math.log1p(odds)
        grid.log_payoff[k] = y + grid.log_no_payoff[k]
        grid.width[k] = width
        grid.log_width[k] = math.log(width)
        grid.payoff_width[k] = width * odds / ((1.0 + odds) * (1.0 + odds))


@compiled
def _tabulate(grid: Grid, target: Target) -> None:
    """Fill in the cdf F and the hazard q/F, where q is the density of y.

    With m the mass at each node, F(k) = Σ_{j<k} m(j) + m(k)/2 − m′(k)/12, which is the
    Euler-Maclaurin formula, and is accurate to fourth order in the step.
    """
    a, b = target.alpha, target.beta
    target.tabulated_alpha, target.tabulated_beta = a, b
    cdf, hazard = target.cdf, target.hazard
    log_mass = hazard  # borrowed until the last loop
    peak = -math.inf
    for k in range(NODES):
        value = a * grid.log_payoff[k] + b * grid.log_no_payoff[k] + grid.log_width[k]
        log_mass[k] = value
        if value > peak:
            peak = value
    total, before = 0.0, log_mass[0]
    for k in range(NODES):
        here = log_mass[k]
        after = log_mass[k + 1] if k + 1 < NODES else here
        mass = math.exp(here - peak) if here - peak > _LOG_FLOOR else math.exp(_LOG_FLOOR)
        # m′/m, squashed so that F keeps rising where a far tail is steeper than the grid.
        slope = 0.5 * (after - before)
        cdf[k] = total + mass * (0.5 - slope / math.sqrt(144.0 + 4.8 * slope * slope))
        hazard[k] = mass
        total += mass
        before = here
    for k in range(NODES):
        hazard[k] /= cdf[k] * grid.width[k]
        cdf[k] /= total
