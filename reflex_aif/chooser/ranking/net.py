"""Which target is best when bodies differ: beliefs tabulated in net value, v = h θ − c.

Each belief then covers its own range, and its density may jump at the ends. So this grid works
with exact cdfs at the edges of cells, and not with densities.
"""

import math
from collections.abc import Sequence

from reflex_aif.chooser.ranking.beta import distribution, log_normaliser, variance
from reflex_aif.chooser.state import NODES, Grid, Target, net_value
from reflex_aif.compiled import compiled

_LEAST_HIT_CHANCE = 1e-6  # gives a hopeless target a range of values, however narrow


@compiled
def rank_net_values(grid: Grid, targets: Sequence[Target], leader: int) -> float:
    """Fill in `wins` and `hazard` for the cell above each node. Return the leader's regret.

    With P = Π F, the best value lies in a cell with chance ΔP. Since dP/P = Σ dF/F, the targets
    share that in proportion to their ΔF/F. The regret is ∫ (F − P) dv over the leader's F.
    """
    _place(grid, targets)
    best_cdf, regret = grid.best_cdf, 0.0
    for i in range(len(targets)):
        t = targets[i]
        log_norm, width = log_normaliser(t.alpha, t.beta), max(t.hit_chance, _LEAST_HIT_CHANCE)
        t.tabulated_alpha = 0.0  # the other grid's table is lost
        for k in range(NODES):
            payoff = (grid.value[k] + t.cost) / width
            below, _, q = distribution(payoff, t.alpha, t.beta, log_norm)
            t.cdf[k] = below
            t.hazard[k] = q / below if below > 0.0 else t.alpha * (1.0 - payoff)
            best_cdf[k] = below if i == 0 else below * best_cdf[k]
            if k == 0 and i == leader:  # the part below the grid, where P is zero
                regret = width * ((payoff - t.payoff) * below + q / (t.alpha + t.beta))
    lead = targets[leader].cdf
    for k in range(NODES - 1):
        total = 0.0
        for i in range(len(targets)):
            t = targets[i]
            rise = t.cdf[k + 1] - t.cdf[k]
            t.wins[k] = rise / (t.cdf[k + 1] + t.cdf[k]) if rise > 0.0 else 0.0
            t.hazard[k] = 0.5 * (t.hazard[k] + t.hazard[k + 1])
            total += t.wins[k]
        scale = max(best_cdf[k + 1] - best_cdf[k], 0.0) / total if total > 0.0 else 0.0
        for i in range(len(targets)):
            targets[i].wins[k] *= scale
        gap = (lead[k] - best_cdf[k]) + (lead[k + 1] - best_cdf[k + 1])
        regret += 0.5 * gap * (grid.value[k + 1] - grid.value[k])
    for i in range(len(targets)):
        targets[i].wins[NODES - 1] = 0.0
    grid.first = 0
    return max(regret, 0.0)


@compiled
def _place(grid: Grid, targets: Sequence[Target]) -> None:
    """Span the range that the best value can take, with nodes at centre + scale · sinh u.

    The centre is the belief whose lower tail ends highest: its rivals are wider.
    """
    low = high = floor = -math.inf
    centre = scale = 0.0
    for i in range(len(targets)):
        t = targets[i]
        spread, width = math.sqrt(variance(t.alpha, t.beta)), max(t.hit_chance, _LEAST_HIT_CHANCE)
        tail = 7.0 * spread + 20.0 / (t.alpha + t.beta)
        low = max(low, net_value(t, max(t.payoff - tail, 0.0)))
        high = max(high, width * min(t.payoff + tail, 1.0) - t.cost)
        lower = net_value(t, t.payoff - 2.0 * spread)
        if lower > floor:
            floor, centre, scale = lower, net_value(t, t.payoff), 2.0 * width * spread
    start, end = math.asinh((low - centre) / scale), math.asinh((high - centre) / scale)
    for k in range(NODES):
        grid.value[k] = centre + scale * math.sinh(start + (end - start) * k / (NODES - 1))
