"""The aim, from a belief about contexts: is the cursor true, or turned one way or the other?

As in COIN (Heald, Lengyel & Wolpert 2021), each context has its own Kalman filter, and is weighed
by its evidence. How long a turn lasts is learnt too, so one that has lasted before is met sooner.
"""

import math
from typing import Annotated

from reflex_aif.brain.visuomotor.priors import Priors
from reflex_aif.compiled import Array, Record, inner

TURNS = 2  # anticlockwise and clockwise. What chance is left is that of a true cursor
PerTurn = Annotated[Array, (TURNS,)]


class Contexts(Record):
    chance: PerTurn  # that it held on the last reach
    learnt: PerTurn  # its mean, less the prior's
    settled: PerTurn  # the prior's variance, less its own
    stayed: PerTurn  # the expected count of reaches on which it went on,
    visits: PerTurn  # and of those on which it could have
    stays: PerTurn  # the chance that it goes on, and
    expected: PerTurn  # that it holds, on the coming reach


@inner
def wrapped(angle: float) -> float:
    return (angle + 180) % 360 - 180


@inner
def _mean(state: Contexts, priors: Priors, c: int) -> float:
    return float(state.learnt[c] + (1 - 2 * c) * priors.rotation_size_deg)


@inner
def expected_turn(state: Contexts, priors: Priors, reported: bool) -> float:
    """Σ P(c) m_c. A turn goes on with the mean of a Beta belief; otherwise any context may come."""
    reluctance, lasting = priors.reluctance / (priors.report_factor if reported else 1.0), 0.0
    for c in range(TURNS):
        state.stays[c] = state.stayed[c] / (state.visits[c] + reluctance)
        lasting += state.chance[c] * state.stays[c]
    turn = 0.0
    for c in range(TURNS):
        state.expected[c] = state.chance[c] * state.stays[c]
        state.expected[c] += (1 - lasting) * priors.rotation_hazard
        turn += state.expected[c] * _mean(state, priors, c)
    return turn


@inner
def _density(error: float, variance: float) -> float:
    """Student's t with three degrees of freedom, unscaled. One wild reach proves little."""
    return 1 / (math.sqrt(variance) * (1 + error * error / (3 * variance)) ** 2)


@inner
def _variance(state: Contexts, priors: Priors, c: int) -> float:
    return float(priors.rotation_size_deg**2 / 4 - state.settled[c])


@inner
def weigh_contexts(state: Contexts, priors: Priors, turn: float) -> None:
    """Bayes' rule, on seeing the cursor this far from the aim."""
    noise = priors.own_error_deg**2
    evidence = (1 - state.expected[0] - state.expected[1]) * _density(turn, noise)
    for c in range(TURNS):
        error = wrapped(turn - _mean(state, priors, c))
        state.expected[c] *= _density(error, noise + _variance(state, priors, c))
        evidence += state.expected[c]
    for c in range(TURNS):
        chance, variance = state.expected[c] / evidence, _variance(state, priors, c)
        gain = chance * variance / (variance + noise)
        state.learnt[c] += gain * wrapped(turn - _mean(state, priors, c))
        state.settled[c] += gain * variance - chance * priors.rotation_drift_deg**2
        kept = 1 / (1 + state.chance[c] / priors.patience)
        state.stayed[c] = kept * state.stayed[c] + state.chance[c] * chance
        state.visits[c] = kept * state.visits[c] + state.chance[c]
        state.chance[c] = chance


@inner
def doubt_contexts(state: Contexts, retention: float) -> None:
    """With no evidence, the belief returns toward a true cursor."""
    for c in range(TURNS):
        state.chance[c] *= retention
