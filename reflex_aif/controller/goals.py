"""Giving a brain its goals. Each sets priors, and none says how the joints are to move."""

import math
import pickle

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.checks import check_number
from reflex_aif.compiled import Array
from reflex_aif.controller.imagination import FURTHEST
from reflex_aif.controller.streams import Streams
from reflex_aif.controller.ways import HandWay, JointWay, Way, axes_of
from reflex_aif.errors import InputError
from reflex_aif.protocol import checked_duration, checked_goal, checked_triple, checked_via

SHORT_LEVER = 0.1  # arm lengths


class Goals(Streams):
    """The part of `ActiveInference` that takes goals, and tells what they will lead to."""

    planned_angles = (0.0, 0.0)  # of a person's hand from the last target: aimed, and implicit
    _timed: tuple[tuple[bytes, ...], Way] | None = None  # what `time_needed` found, and for what

    def reach(
        self,
        target: ArrayLike,
        duration: float = 0.6,
        rpy: ArrayLike | None = None,
        force: ArrayLike | None = None,
        via: ArrayLike = (),
    ) -> None:
        """Expect the hand at `target`, or as near as the arm is long, in `time_needed` seconds.

        `rpy` is its orientation there, and `force` what it is then to exert. It passes the points
        of `via` on the way, without stopping.
        """
        asked, timed, self._timed = (
            self._asked(target, duration, rpy, force, via),
            self._timed,
            None,
        )
        way = timed[1] if timed and timed[0] == self._situation(asked) else self._best_way(asked)
        self.planned_angles = self._set_out(way)
        self._stop_tracking()

    def time_needed(
        self,
        target: ArrayLike,
        duration: float = 0.6,
        rpy: ArrayLike | None = None,
        via: ArrayLike = (),
    ) -> float:
        """`duration`, or longer if a robot's rated speeds or its strength call for that."""
        asked = self._asked(target, duration, rpy, None, via)
        way = self._best_way(asked)
        self._timed = self._situation(asked), way
        return way.seconds

    def reach_posture(self, q: ArrayLike, duration: float = 0.6) -> None:
        """Expect the joints at `q`, as slowly as they need. Spare joints then rest there."""
        self._set_out(self._posing(q, duration))
        self._stop_tracking()

    def time_to_posture(self, q: ArrayLike, duration: float = 0.6) -> float:
        """As `time_needed`, for `reach_posture`."""
        return self._posing(q, duration).seconds

    def relax(self) -> None:
        """Give up the goal until the next one: the arm is expected to go where it is moved."""
        self._brain.expected.relaxed, self._anatomies[0].goal.pending = True, False
        self._stop_tracking()

    def foresee(
        self, target: ArrayLike, duration: float, window: float, rpy: ArrayLike | None = None
    ) -> tuple[Array, float]:
        """Imagine a reach: where the hand would be after `window` seconds, and the work in J."""
        check_number("window", window, FURTHEST)
        way = self._best_way(self._asked(target, duration, rpy, None, ()))
        with self._imagining() as expected:
            self._set_out(way)
            self._run_on(window)
            return self._expected_hand, float(expected.work)

    def checked_force(self, force: ArrayLike, name: str = "force") -> Array:
        """Refuse one that all the joints together could not exert, even on a short lever."""
        push, arm = checked_triple(force, name), self.schema
        most = arm.strength @ arm.travel / (SHORT_LEVER * arm.length)
        if (size := math.hypot(*push)) > most:
            raise InputError(
                f"{name} is {size:g} N, far beyond this arm's motors. "
                f"Ask for much less than {most:.0f} N"
            )
        return push

    def _asked(
        self,
        target: ArrayLike,
        duration: float,
        rpy: ArrayLike | None,
        force: ArrayLike | None,
        via: ArrayLike,
    ) -> HandWay:
        push = np.zeros(3) if force is None else self.checked_force(force)
        place = checked_goal(target, duration)
        way = HandWay(float(duration), place, axes_of(rpy), push)
        if self.muscular and (rpy is not None or push.any()):
            self._robot("a force" if rpy is None else "an orientation")
        return self._through(way, checked_via(via))

    def _posing(self, q: ArrayLike, duration: float) -> JointWay:
        seconds = float(checked_duration(duration))
        return self._paced(JointWay(seconds, self.schema.within_limits(q, "q")))

    def _situation(self, asked: HandWay) -> tuple[bytes, ...]:
        """All on which the best way depends."""
        return (
            pickle.dumps(asked),
            np.asarray(self._box).tobytes(),
            np.asarray(self._anatomies).tobytes(),
        )
