"""Imagining what is to come: the expected motion runs on, with no senses and no body."""

import math
from collections.abc import Callable, Sequence

from reflex_aif.brain.expectation import intend, move_on
from reflex_aif.brain.priors.limits import hindered
from reflex_aif.compiled import compiled
from reflex_aif.controller.anatomy import Person, Robot
from reflex_aif.controller.nervous_system import NervousSystem

COARSEST = 0.02  # s, of a step when only the pace of a reach is in question
SLOWEST = 6.0  # s: a reach that needs longer than this is hindered by more than its pace
SETTLING = 0.25  # s after an imagined reach, at which it is judged
NOW_AND_THEN = 0.1  # the share of a reach that may then be hindered


@compiled
def run_on(
    box: Sequence[NervousSystem], anatomies: Sequence[Robot | Person], seconds: float, steps: int
) -> float:
    """Returns the share of the time for which a joint's speed or effort held the motion back."""
    brain, anatomy, held = box[0].brain, anatomies[0], 0
    brain.expected.step, brain.expected.work = seconds / steps, 0.0
    for _ in range(steps):
        intend(brain, anatomy)
        held += hindered(anatomy.limits, brain)
        move_on(brain, brain.expected.step)
    return held / steps


def unhurried(duration: float, hindrance: Callable[[float, int], float]) -> float:
    """The least duration, from this one up, in which no joint's speed or effort holds a reach back.

    `hindrance` imagines the reach in some duration and number of steps, as `run_on` does.
    """

    def share(seconds: float) -> float:
        return hindrance(seconds, min(max(math.ceil(seconds / COARSEST), 30), 300))

    short, long, fallback = duration, duration, None
    while held := share(long):
        fallback = fallback or (long if held < NOW_AND_THEN else None)
        if long > SLOWEST:
            return fallback or duration
        short, long = long, 1.5 * long
    while long > 1.06 * short:
        middle = math.sqrt(short * long)
        short, long = (middle, long) if share(middle) else (short, middle)
    return long
