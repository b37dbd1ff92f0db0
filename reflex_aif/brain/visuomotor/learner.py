"""One reach, as learning sees it: a plan, and then what was felt and seen of it."""

import math

from reflex_aif.brain.visuomotor.contexts import (
    Contexts,
    doubt_contexts,
    expected_turn,
    weigh_contexts,
    wrapped,
)
from reflex_aif.brain.visuomotor.implicit import (
    FAST,
    HARMONICS,
    ImplicitMap,
    adapt,
    credence,
    cursor_precision,
    perceived_error,
    recall,
)
from reflex_aif.brain.visuomotor.priors import Adaptation, Priors
from reflex_aif.compiled import Record, inner


class Learner(Record):
    """Its angles are from the target. All zeros is a person who has learnt nothing."""

    priors: Priors
    learns: bool
    contexts: Contexts
    map: ImplicitMap
    log_gain: float  # of the cursor's distance over the hand's
    aiming: bool  # on the latest reach, as are the rest
    aim: float
    implicit: float


def inform(learner: Learner, keys: Adaptation, learns: bool) -> None:
    """Give it its priors."""
    learner.learns = learns
    for name in Adaptation.model_fields:
        setattr(learner.priors, name, getattr(keys, name))


@inner
def plan(learner: Learner, direction: float, aims: bool, reported: bool) -> float:
    """The hand's angle, before any noise. A person who is told to go straight does not aim."""
    priors = learner.priors
    learner.aiming = aims and priors.aim != 0 and learner.learns
    learner.aim = -expected_turn(learner.contexts, priors, reported) if learner.aiming else 0.0
    learner.implicit = recall(learner.map, direction + learner.aim)
    return learner.aim + learner.implicit


@inner
def learn(
    learner: Learner, hand: float, cursor: float, gain: float, target_size: float, delay: float
) -> None:
    """`cursor` is NaN if none was seen. `target_size` is the angle of the target's radius."""
    if not learner.learns:
        return
    priors, seen = learner.priors, not math.isnan(cursor)
    cursor = wrapped(cursor) if seen else 0.0
    precision = cursor_precision(priors, cursor, target_size, delay) if seen else 0.0
    precision *= credence(learner.implicit)
    unexpected = cursor - priors.aim_expectancy * learner.aim
    adapt(learner.map, priors, perceived_error(priors, hand - learner.aim, unexpected, precision))
    if seen and learner.aiming:
        weigh_contexts(learner.contexts, priors, wrapped(cursor - learner.aim))
    else:
        doubt_contexts(learner.contexts, priors.context_retention)
    if seen:
        learner.log_gain += priors.gain_rate * (math.log(gain) - learner.log_gain)


@inner
def pause(learner: Learner, seconds: float) -> None:
    kept = math.exp(-seconds / learner.priors.fast_lifetime)
    for phase in range(2):
        for k in range(HARMONICS):
            learner.map.weights[FAST, phase, k] *= kept
