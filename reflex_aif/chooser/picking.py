"""From values to each target's chance of being chosen, and from those chances to a choice."""

import math
from collections.abc import Sequence

from reflex_aif.chooser.state import Policy, Target
from reflex_aif.compiled import compiled, inner


@inner
def softmax(targets: Sequence[Target], precision: float, repeat: float, last: int) -> None:
    """Set each `chance` in proportion to exp(γ s + κ [it is the last target]), for its `score` s.

    γ is the choice precision, and κ the tendency to repeat.
    """
    most, total = -math.inf, 0.0
    for i in range(len(targets)):
        targets[i].chance = precision * targets[i].score + repeat * (i == last)
        most = max(most, targets[i].chance)
    for i in range(len(targets)):
        below = targets[i].chance - most
        targets[i].chance = math.exp(below) if below else 1.0
        total += targets[i].chance
    for i in range(len(targets)):
        targets[i].chance /= total


@compiled
def by_value(policy: Policy, targets: Sequence[Target], draw: float, shares_ties: bool) -> int:
    """Score each target by the sum of its two values. With no choice precision, take the best.

    If `shares_ties`, targets with the same beliefs are as likely, so that order favours none.
    """
    for i in range(len(targets)):
        targets[i].score = targets[i].pragmatic + targets[i].epistemic
    if policy.choice_precision:
        return by_chance(policy, targets, draw)
    best, tied = most_valued(targets), 0.0
    for i in range(len(targets)):
        targets[i].chance = i == best or (shares_ties and _alike(targets[i], targets[best]))
        tied += targets[i].chance
    for i in range(len(targets)):
        targets[i].chance /= tied
    return by_chance(policy, targets, draw)


@compiled
def by_chance(policy: Policy, targets: Sequence[Target], draw: float) -> int:
    """Draw by the softmax if there is a choice precision, or else by the rule's own chances."""
    if policy.choice_precision:
        softmax(targets, policy.choice_precision, policy.repeat, policy.last)
    choice = 0
    for i in range(len(targets)):
        if targets[i].chance > 0.0:
            choice, draw = i, draw - targets[i].chance
            if draw < 0.0:
                break
    return choice


@compiled
def most_valued(targets: Sequence[Target]) -> int:
    """The first target with the largest score."""
    choice, most = 0, -math.inf
    for i in range(len(targets)):
        if targets[i].score > most:
            choice, most = i, targets[i].score
    return choice


@inner
def _alike(one: Target, other: Target) -> bool:
    same_body = (one.hit_chance == other.hit_chance) & (one.cost == other.cost)
    return (one.alpha == other.alpha) & (one.beta == other.beta) & same_body
