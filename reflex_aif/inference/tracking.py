"""A belief about a point that moves by itself, from samples of its position and velocity."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from reflex_aif.compiled import Array, Record, compiled
from reflex_aif.inference.errors import Errors, add_row, involve
from reflex_aif.inference.gaussian import Gaussian, age, declare, descend
from reflex_aif.inference.motion import Step, advance, doubt_forces


class _Point(Record):
    belief: Gaussian  # its position, velocity and acceleration
    errors: Errors
    step: Step


@compiled
def _update(box: Sequence[_Point], seconds: float, sample: Array, variance: Array) -> None:
    belief, errors, step = box[0].belief, box[0].errors, box[0].step
    age(belief, seconds)
    errors.rows, step.seconds = 0, seconds
    for k in range(3):
        involve(errors, add_row(errors, 0.0, 0.0, 0.0), 6 + k, -1.0)
        step.acceleration[k], step.mobility[k, k], step.promptness[k] = belief.mean[6 + k], 1.0, 0.5
    doubt_forces(belief, errors, step)
    advance(belief, 3, step)
    errors.rows = 0
    for order in range(2):
        for k in range(3):
            if not math.isnan(sample[order, k]):
                row = add_row(errors, sample[order, k], sample[order, k], variance[order])
                involve(errors, row, 3 * order + k, 1.0)
    descend(belief, errors)


class Tracker:
    """The point's acceleration wanders, with this spread and lifetime (Singer 1970)."""

    def __init__(self, speed: float, acceleration: float, lifetime: float, reach: float) -> None:
        self._box, self.time, self.interval = _Point.new(), math.nan, math.nan
        declare(self._box[0].belief, np.zeros(6), np.repeat([100 * reach, speed], 3))
        declare(self._box[0].belief, np.zeros(3), acceleration, lifetime)

    @classmethod
    def streamed(cls, length: float) -> Self:
        """For a goal that may turn sharply, on an arm of this length."""
        return cls(length, 10 * length, 1.0, length)

    @classmethod
    def seen(cls, length: float) -> Self:
        """For a target that moves steadily, since its frames are too noisy to show more."""
        return cls(length, 0.03 * length, 5.0, length)

    def update(self, time: float, sample: Array, variance: Array) -> None:
        """`sample` has a row of position and one of velocity, which may be NaN."""
        seconds = 0.0 if math.isnan(self.time) else max(time - self.time, 0.0)
        _update(self._box, seconds, sample, variance)
        self.time, self.interval = max(time, self.time), seconds or self.interval

    @property
    def state(self) -> Array:
        """Rows of position, velocity and acceleration, at `time`."""
        return self._box[0].belief.mean[:9].reshape(3, 3).copy()

    def foreseen(self, time: float) -> Array:
        since = time - self.time
        return np.array(np.array([1.0, since, since * since / 2]) @ self.state)
