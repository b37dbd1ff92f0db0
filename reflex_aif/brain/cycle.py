"""The brain's cycle: take in the afferents, update the beliefs, and send predictions down."""

import math

from reflex_aif.arm.algebra import store, vector
from reflex_aif.brain.expectation import advance, intend, recall, reconcile
from reflex_aif.brain.perception import perceive
from reflex_aif.brain.precision import predict_force
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import ascend, notice, predict, recruit
from reflex_aif.compiled import Array, inner
from reflex_aif.descending import Prediction
from reflex_aif.inference.delay import slot
from reflex_aif.parts import Anatomy
from reflex_aif.protocol import POSITION, VELOCITY

PATIENCE = 0.02  # s for which the last sample stands in for lost ones


@inner
def think(
    brain: Brain,
    anatomy: Anatomy,
    afferents: Array,
    age: float,
    seen: Array,
    seen_age: float,
    out: Prediction,
) -> None:
    """It predicts at every tick, and updates its beliefs once a period."""
    ascend(anatomy, brain, afferents, brain.afferents.tract[slot(brain.ticks)])
    _take_in(brain, age, seen, seen_age)
    notice(anatomy, brain)
    if brain.ticks:
        advance(brain)
    else:
        _wake(brain)
    if brain.ticks % brain.period == 0:
        perceive(brain, anatomy)
        reconcile(brain, anatomy)
        intend(brain, anatomy)
        predict_force(brain, anatomy)
        recruit(anatomy, brain, out)
        out.force_precision = brain.prediction.force_precision
        out.tonic_precision = brain.prediction.tonic_precision
    late = age if brain.allows_for_delay else 0.0
    recall(
        brain,
        POSITION,
        late - min(brain.afferents.velocity_lag, brain.lead),
        brain.prediction.position,
    )
    recall(brain, VELOCITY, late, brain.prediction.velocity)
    predict(anatomy, brain, out)


@inner
def _take_in(brain: Brain, age: float, seen: Array, seen_age: float) -> None:
    """Stamp what has come up the tract with the time at which it was sensed."""
    afferents, n, now = brain.afferents, brain.schema.joints, brain.ticks * brain.time_step
    arrived = afferents.tract[slot(brain.ticks - brain.tract_ticks)]
    allowance = 1.0 if brain.allows_for_delay else 0.0
    time = max(now - allowance * (age + brain.tract_ticks * brain.time_step), 0.0)
    afferents.fresh = time > afferents.time + PATIENCE
    for i in range(n):
        afferents.fresh |= not (
            math.isnan(arrived[POSITION, i]) and math.isnan(arrived[VELOCITY, i])
        )
    afferents.fresh &= time > afferents.time or brain.ticks == 0
    if afferents.fresh:
        afferents.time = time
        for sense in range(3):
            for i in range(n):
                afferents.latest[sense, i] = arrived[sense, i]
    brain.age, brain.seen_age, afferents.seen_time = age, seen_age, now - allowance * seen_age
    store(afferents.seen, vector(seen))


@inner
def _wake(brain: Brain) -> None:
    """The first sample is all that there is to go by."""
    n = brain.schema.joints
    for order in range(2):
        for i in range(n):
            reading, own = brain.afferents.latest[order, i], order * n + i
            brain.belief.mean[own] = brain.expected.motion[order, i] = reading
            brain.belief.covariance[own, own] = brain.afferents.variance[order, i]
