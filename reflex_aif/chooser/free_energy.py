"""The `efe` rule: expected free energy, with information about which target is best."""

import math
from collections.abc import Sequence

from reflex_aif.chooser.picking import by_value
from reflex_aif.chooser.ranking.information import assess, information_about_best
from reflex_aif.chooser.state import Policy, Target
from reflex_aif.compiled import compiled, inner

_CERTAIN = 1e-13  # an expected regret, in rewards, that is lost in rounding
_THRIFT, _HASTE = 0.13, 4.0  # the c and k of `_precision`


@inner
def expected_free_energy(box: Sequence[Policy], targets: Sequence[Target], draw: float) -> int:
    """Choose by G_i = λ Δ_i − I_i, in nats: the less, the better.

    Δ is the expected regret, I the information about which target is best, and λ the precision
    of the preference for reward, which is either set or follows from the beliefs.
    """
    policy = box[0]
    assess(policy.grid, targets)
    information_about_best(policy.grid, targets)
    precision = (
        _precision(policy, targets) if policy.tunes_precision else policy.preference_precision
    )
    for i in range(len(targets)):
        targets[i].pragmatic = 0.0 - precision * targets[i].expected_regret
    return by_value(policy, targets, draw, True)


@compiled
def _precision(policy: Policy, targets: Sequence[Target]) -> float:
    """λ = c (I/Δ) (Δ̄/Δ)^1.5 + k ρ, in nats a reward.

    I and Δ are those of the leader, which has the least Δ, so I/Δ is the rate at which staying
    with it buys information. Δ̄ is the mean over the targets, so Δ̄/Δ is how clearly it leads.
    The change rate ρ adds to λ because what will soon be out of date is worth less. Once the best
    target is certain, or the leader has nothing to teach, 1 stands in for the first term.
    """
    leader, mean = targets[0], 0.0
    for i in range(len(targets)):
        mean += targets[i].expected_regret / len(targets)
        cost = targets[i].expected_regret - leader.expected_regret
        if cost < 0.0 or (cost == 0.0 and targets[i].epistemic > leader.epistemic):
            leader = targets[i]
    settled = 1.0
    if leader.expected_regret > _CERTAIN and leader.epistemic > 0.0:
        lead = mean / leader.expected_regret
        settled = _THRIFT * leader.epistemic / leader.expected_regret * lead * math.sqrt(lead)
    return settled + _HASTE * policy.change_rate
