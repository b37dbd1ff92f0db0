"""The chooser's memory: a record for each target, and one that they share."""

from collections.abc import Callable, Sequence
from typing import Annotated

from reflex_aif.compiled import Array, Record, inner

NODES = 96
INFERRED_RATES = (0.0, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1)  # changes a trial
AGES = 32  # how many times of the last change are kept in mind, to infer that rate


class Target(Record):
    """A Beta(alpha, beta) belief about one target's payoff θ, and what follows from it."""

    alpha: float
    beta: float
    payoff: float  # the belief's mean
    hit_chance: float
    cost: float  # effort_cost times effort, in rewards
    hits: float
    learned_value: float  # q-learning's estimate of the payoff

    # A rule writes these. `memory` starts at zero, and is its own between trials.
    pragmatic: float
    epistemic: float
    memory: float
    score: float  # what the choice precision multiplies
    chance: float  # of being chosen

    # The prior, and the belief if the last change was at each of the policy's ages.
    prior_alpha: float
    prior_beta: float
    alpha_since: Annotated[Array, AGES]
    beta_since: Annotated[Array, AGES]

    # The belief on the grid, and the counts that it was tabulated from.
    tabulated_alpha: float
    tabulated_beta: float
    cdf: Annotated[Array, NODES]
    hazard: Annotated[Array, NODES]  # the density of logit θ, over the cdf
    wins: Annotated[Array, NODES]  # the chance of being the best target, with a value at this node

    chance_best: float
    expected_regret: float  # the best net value's expectation less this one's, in rewards
    covariance_best: float  # between θ and the event that this target is best


class Grid(Record):
    """Quadrature nodes, dense within `scale` of `centre` in y = logit θ."""

    centre: float
    scale: float
    log_payoff: Annotated[Array, NODES]  # ln θ
    log_no_payoff: Annotated[Array, NODES]  # ln(1 − θ)
    width: Annotated[Array, NODES]  # dy
    log_width: Annotated[Array, NODES]
    payoff_width: Annotated[Array, NODES]  # dθ
    best_cdf: Annotated[Array, NODES]  # P(every target's value is below the node)
    value: Annotated[Array, NODES]  # the nodes in net value, when bodies differ
    first: int  # the first node that matters


class Policy(Record):
    """The settings, as compiled code reads them, and what the rules keep between trials."""

    trial: int  # how many outcomes there have been
    trials: float  # how many there will be; infinite if unknown
    horizon: float
    tunes_precision: bool
    preference_precision: float  # nats a reward
    variance_weight: float
    learning_rate: float  # zero for a running average
    softmax: bool
    epsilon: float
    temperature: float
    choice_precision: float  # zero for none
    repeat: float
    last: int  # the target of the last outcome; −1 before the first

    change_rate: float  # as told, or its posterior mean
    infers_rate: bool
    age: Annotated[Array, AGES]  # trials since the last change, rising
    rate_and_age: Annotated[Array, (len(INFERRED_RATES), AGES)]  # their joint chance
    grid: Grid


Rule = Callable[[Sequence[Policy], Sequence[Target], float], int]
"""`rule(policy, targets, draw)` returns the index of its pick. `draw` is uniform on [0, 1)."""


@inner
def net_value(target: Target, payoff: float) -> float:
    """v = h θ − c, in rewards: the chance of a hit times the payoff, less the cost of effort."""
    return target.hit_chance * payoff - target.cost
