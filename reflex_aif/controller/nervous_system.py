"""Brain and spine together, and their one tick."""

import math
from collections.abc import Sequence

from reflex_aif.brain.cycle import think
from reflex_aif.brain.state import LOST, Brain
from reflex_aif.brain.terms import exert
from reflex_aif.compiled import Array, Record, compiled, inner
from reflex_aif.controller.anatomy import Person, Robot
from reflex_aif.descending import Prediction
from reflex_aif.inference.delay import slot
from reflex_aif.limits import HISTORY
from reflex_aif.parts import each
from reflex_aif.protocol import FORCE, POSITION, VELOCITY, Signals
from reflex_aif.spine.effectors import Motors
from reflex_aif.spine.reflex import Spine, reflex

UNUSABLE = -1  # what a tick returns for such a sample; otherwise it returns the brain's alarm
_STILL = 1e-6  # rad/s

excite = each(Motors.excite)


class NervousSystem(Record):
    deafferented: bool
    last: Signals  # the sample that came before
    afferents: Signals  # NaN where there is none
    brain: Brain
    prediction: Prediction
    spine: Spine


@compiled
def tick(
    box: Sequence[NervousSystem],
    anatomies: Sequence[Robot | Person],
    signals: Array,
    age: float,
    seen: Array,
    seen_age: float,
    out: Array,
) -> int:
    """Sense, infer, predict, reflex."""
    system, anatomy = box[0], anatomies[0]
    brain, spine = system.brain, system.spine
    too_old = max(age, seen_age) > 0.75 * HISTORY * brain.time_step
    if too_old or not _receive(system, signals, age):
        return UNUSABLE
    think(brain, anatomy, system.afferents, age, seen[POSITION], seen_age, system.prediction)
    reflex(spine, system.prediction, system.afferents, age)
    excite(anatomy, spine, system.prediction, out)
    exert(anatomy, brain, spine.sent[slot(spine.ticks)], brain.efference.sent[slot(brain.ticks)])
    brain.ticks = spine.ticks = spine.ticks + 1
    for i in range(len(out)):
        if math.isnan(out[i]) and not brain.alarm:
            brain.alarm = LOST
    if brain.alarm:
        for i in range(len(out)):
            out[i] = math.nan
    return brain.alarm


@inner
def _receive(system: NervousSystem, signals: Array, age: float) -> bool:
    """Take in the afferents. Returns False, and does nothing, if they make no sense.

    A sample of a moving arm that repeats the last one exactly is stale, and counts as lost.
    """
    n, first = system.spine.channels, system.spine.ticks == 0
    if signals.shape[1] != n:
        return False
    repeats, moving = not first, False
    for i in range(n):
        position, velocity = signals[POSITION, i], signals[VELOCITY, i]
        if math.isinf(position) or math.isinf(velocity) or math.isinf(signals[FORCE, i]):
            return False
        if first and math.isnan(position + velocity):
            return False
        repeats &= position == system.last[POSITION, i] and velocity == system.last[VELOCITY, i]
        moving |= abs(velocity) > _STILL
    lost = (repeats and moving and age < system.spine.ticks * system.spine.time_step) or (
        system.deafferented and not first
    )
    for sense in range(3):
        for i in range(n):
            system.last[sense, i] = signals[sense, i]
            system.afferents[sense, i] = math.nan if lost else signals[sense, i]
    return True
