"""Telling a brain that its hand has taken hold of something, and reading the weight it feels."""

import math
from typing import Any, NamedTuple

from reflex_aif.brain.causes.payload import TAKING
from reflex_aif.checks import check_number
from reflex_aif.controller.goals import Goals
from reflex_aif.errors import InputError
from reflex_aif.inference.gaussian import copy, declare


class Belief(NamedTuple):
    """About a cause: numbers, or arrays if it has a value for each joint or direction."""

    mean: Any
    sd: Any


class Grasp(Goals):
    """The part of `ActiveInference` that keeps a load apart from the empty hand's payload."""

    _empty = 0  # the index of the belief about that payload, once there is one
    _spread: float | None = None  # of the prior about the load, while one is held

    def grasp(self, spread: float = 1.0) -> None:
        """The hand has just taken hold of something that may weigh about `spread` kg."""
        check_number("spread", spread, 1e4)
        if self._spread is not None:
            raise InputError("the hand already holds something. Call release() first")
        belief, payload = self._brain.belief, self._anatomies[0].payload
        self._empty = self._empty or declare(belief, 0.0, 0.0)
        copy(belief, payload.first, self._empty)
        payload.taking, payload.doubt, self._spread = TAKING, spread**2 / TAKING, spread

    def release(self) -> None:
        """The hand has let go, so its payload is what it was before `grasp`."""
        if self._spread is not None:
            payload, self._spread = self._anatomies[0].payload, None
            payload.taking = 0.0
            copy(self._brain.belief, self._empty, payload.first)

    @property
    def load(self) -> Belief:
        """About the mass in kg of what the hand holds. Without learning, it is the prior."""
        if self._spread is None or not self._brain.learns:
            return Belief(0.0, self._spread or 0.0)
        belief, both = self._brain.belief, [self._anatomies[0].payload.first, self._empty]
        variance = (1, -1) @ belief.covariance[both][:, both] @ (1, -1)
        return Belief(float(belief.mean[both] @ (1, -1)), math.sqrt(max(variance, 1e-12)))
