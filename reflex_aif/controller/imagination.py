"""Imagining what is to come: the expected motion runs on, with no senses and no body."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.brain.expectation import intend, move_on
from reflex_aif.brain.priors.limits import hindered
from reflex_aif.brain.state import Brain, Expectation
from reflex_aif.checks import check_number
from reflex_aif.compiled import Array, compiled
from reflex_aif.controller.anatomy import Person, Robot
from reflex_aif.controller.nervous_system import NervousSystem
from reflex_aif.errors import InputError
from reflex_aif.protocol import POSITION

COARSEST = 0.02  # s, of a step when only the pace of a reach is in question
SLOWEST = 6.0  # s: a reach that needs longer than this is hindered by more than its pace
SETTLING = 0.25  # s after an imagined reach, at which it is judged
FURTHEST = 3600.0  # s ahead that a user may ask to imagine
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


class Imagination:
    """The part of `ActiveInference` that runs its expectation ahead, and then forgets that."""

    schema: Arm
    muscular: bool
    _box: Sequence[NervousSystem]
    _anatomies: Sequence[Robot | Person]

    def anticipate(self, seconds: float) -> Array:
        """The posture that the brain expects to be in, this long from now."""
        check_number("seconds", seconds, FURTHEST)
        with self._imagining():
            self._run_on(seconds)
            return self._expected_position

    @property
    def _brain(self) -> Brain:
        return self._box[0].brain

    @property
    def _now(self) -> float:
        brain = self._brain
        return float(brain.ticks * brain.time_step)

    @property
    def _expected_position(self) -> Array:
        return self._brain.expected.motion[POSITION, : self.schema.joints].copy()

    @property
    def _expected_hand(self) -> Array:
        return self.schema.hand_position(self._expected_position)

    def _robot(self, what: str) -> Robot:
        if self.muscular:
            raise InputError(f"{what} needs a robot, and this arm has muscles")
        return cast(Robot, self._anatomies[0])

    @contextlib.contextmanager
    def _imagining(self) -> Iterator[Expectation]:
        """Whatever is expected within the block is forgotten at its end."""
        changing = cast(Any, self._box)["brain"]["expected"], cast(Any, self._anatomies)
        kept = [part.tobytes() for part in changing]
        try:
            expected = self._brain.expected
            expected.imagined = True
            yield expected
        finally:
            for part, content in zip(changing, kept, strict=True):
                part.view(np.uint8)[:] = np.frombuffer(content, np.uint8)

    def _run_on(self, seconds: float) -> None:
        """To this long after the present, which the expected motion is already ahead of."""
        expected = self._brain.expected
        if (left := self._now + seconds - expected.time) > 0:
            run_on(self._box, self._anatomies, left, math.ceil(left / expected.step))
