"""The choice rules. Each is a `Rule`: it sets every target's values and chance, and picks.

Below, μ is a payoff's mean, h the chance of a hit, c the cost of effort, and v = h μ − c.
"""

import math
from collections.abc import Sequence

from reflex_aif.chooser.free_energy import expected_free_energy
from reflex_aif.chooser.picking import by_chance, by_value, most_valued, softmax
from reflex_aif.chooser.ranking.beta import (
    break_even,
    information_about_payoff,
    upper_quantile,
    variance,
)
from reflex_aif.chooser.ranking.grid import NEGLIGIBLE
from reflex_aif.chooser.ranking.information import assess
from reflex_aif.chooser.state import Policy, Rule, Target, net_value
from reflex_aif.compiled import inner

_USABLE = 0.75  # of the trials left, for `lookahead`


@inner
def one_step(box: Sequence[Policy], targets: Sequence[Target], draw: float) -> int:
    """The largest λ (v − ½) + h I, with I the information about the target's own payoff.

    This is the approximate active inference of Marković et al. (2021), whose λ is half of ours.
    """
    for i in range(len(targets)):
        t = targets[i]
        t.pragmatic = box[0].preference_precision * (net_value(t, t.payoff) - 0.5)
        t.epistemic = t.hit_chance * information_about_payoff(t.alpha, t.beta)
    return by_value(box[0], targets, draw, True)


@inner
def mean_and_variance(box: Sequence[Policy], targets: Sequence[Target], draw: float) -> int:
    """The classroom rule: the largest v + h w Var θ, with ties going to the lowest index."""
    for i in range(len(targets)):
        t = targets[i]
        t.pragmatic = net_value(t, t.payoff)
        t.epistemic = t.hit_chance * box[0].variance_weight * variance(t.alpha, t.beta)
    return by_value(box[0], targets, draw, False)


@inner
def lookahead(box: Sequence[Policy], targets: Sequence[Target], draw: float) -> int:
    """The largest h x − c, where x = μ + ¾ h H · E[(θ − x)⁺] and H trials follow this one.

    x is the sure payoff that is worth as much as trying the target, learning θ, and taking the
    better of the two from then on. The ¾ allows for θ taking more than one trial to learn. If
    payoffs change at rate ρ, H counts only the trials before the next change: Σ (1 − ρ)^k.
    """
    policy = box[0]
    left = max(min(policy.trials - policy.trial - 1.0, policy.horizon), 0.0)
    rate = policy.change_rate
    if rate > 1e-12:
        left = (1.0 - rate) * (1.0 - (1.0 - rate) ** left) / rate
    for i in range(len(targets)):
        t = targets[i]
        t.memory = break_even(t.alpha, t.beta, _USABLE * t.hit_chance * left, t.memory)
        t.pragmatic = net_value(t, t.payoff)
        t.epistemic = t.hit_chance * (t.memory - t.payoff)
    return by_value(box[0], targets, draw, True)


@inner
def thompson(box: Sequence[Policy], targets: Sequence[Target], draw: float) -> int:
    """Each target with the chance that it is best, as taking the best of one sample each does.

    The score is the log of that chance, so a choice precision raises the chance to its power.
    """
    assess(box[0].grid, targets)
    for i in range(len(targets)):
        t = targets[i]
        t.pragmatic, t.score = net_value(t, t.payoff), math.log(max(t.chance_best, NEGLIGIBLE))
    softmax(targets, 1.0, 0.0, -1)
    return by_chance(box[0], targets, draw)


@inner
def bayes_ucb(box: Sequence[Policy], targets: Sequence[Target], draw: float) -> int:
    """The largest h x − c, where θ exceeds x with chance 1/t on trial t (Kaufmann et al. 2012).

    t is at least 2. If payoffs change at rate ρ it stops at 1/ρ, as older trials are forgotten.
    """
    chance = min(max(1.0 / (box[0].trial + 1.0), box[0].change_rate), 0.5)
    for i in range(len(targets)):
        t = targets[i]
        t.memory = upper_quantile(t.alpha, t.beta, chance, t.memory)
        t.pragmatic = net_value(t, t.payoff)
        t.epistemic = t.hit_chance * (t.memory - t.payoff)
    return by_value(box[0], targets, draw, True)


@inner
def q_learning(box: Sequence[Policy], targets: Sequence[Target], draw: float) -> int:
    """Value each target at V = h Q − c, where Q follows the delta rule, and explore by chance.

    Softmax picks in proportion to exp(V / temperature). ε-greedy picks any target with chance ε,
    and otherwise one of those with the largest V. A choice precision takes the place of both.
    """
    policy = box[0]
    for i in range(len(targets)):
        targets[i].score = targets[i].pragmatic = net_value(targets[i], targets[i].learned_value)
    if policy.softmax:
        softmax(targets, 1.0 / policy.temperature, 0.0, -1)
    else:
        most, tied = targets[most_valued(targets)].score, 0
        for i in range(len(targets)):
            tied += targets[i].score == most
        for i in range(len(targets)):
            greedy = (1.0 - policy.epsilon) / tied if targets[i].score == most else 0.0
            targets[i].chance = policy.epsilon / len(targets) + greedy
    return by_chance(policy, targets, draw)


BUILT_IN: dict[str, Rule] = {
    "efe": expected_free_energy,
    "one-step": one_step,
    "variance": mean_and_variance,
    "lookahead": lookahead,
    "thompson": thompson,
    "bayes-ucb": bayes_ucb,
    "q-learning": q_learning,
}
RULES = tuple(BUILT_IN)
VALUE_UNITS = dict.fromkeys(RULES, "rewards") | {"efe": "nats", "one-step": "nats"}
