"""Telling a brain that its hand has taken hold of something, and reading the weight it feels."""

import math
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from reflex_aif.brain.causes.load import TAKING
from reflex_aif.checks import check_number
from reflex_aif.controller.goals import Goals
from reflex_aif.errors import InputError
from reflex_aif.inference.gaussian import copy, declare
from reflex_aif.protocol import checked_triple


class Belief(NamedTuple):
    """About a cause: numbers, or arrays if it has a value for each joint or direction."""

    mean: Any
    sd: Any


class Grasp(Goals):
    """The part of `ActiveInference` that keeps a load apart from the empty hand's payload."""

    def grasp(self, spread: float = 1.0, offset: ArrayLike = (0, 0, 0)) -> None:
        """The hand has just taken hold of something that may weigh about `spread` kg.

        `offset` is where its centre is, in the hand's frame.
        """
        check_number("spread", spread, 1e4)
        load, belief = self._robot("a grasp").load, self._brain.belief
        if load.held:
            raise InputError("the hand already holds something. Call release() first")
        load.offset[:] = checked_triple(offset, "offset") @ self.schema.hand_axes
        load.empty = load.empty or declare(belief, 0.0, 0.0)  # no other run pays for this belief
        copy(belief, load.payload, load.empty)
        load.held, load.taking, load.spread = True, TAKING, spread

    def release(self) -> None:
        """The hand has let go, so its payload is what it was before `grasp`."""
        if (load := self._robot("a grasp").load).held:
            load.held, load.taking = False, 0.0
            copy(self._brain.belief, load.empty, load.payload)

    @property
    def load(self) -> Belief:
        """About the mass in kg of what the hand holds. If none is inferred, this is the prior."""
        load, belief = self._robot("a load").load, self._brain.belief
        if not load.held or load.lost or not self._brain.learns:
            return Belief(0.0, float(load.spread * load.held))
        both = [load.payload, load.empty]
        variance = float((1, -1) @ belief.covariance[both][:, both] @ (1, -1))
        variance += load.spread**2 * max(load.taking, 0.0) / TAKING
        return Belief(float(belief.mean[both] @ (1, -1)), math.sqrt(max(variance, 1e-12)))
