"""Goals that move: one that is streamed, and a target that is only seen."""

import math

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.algebra import matrix
from reflex_aif.arm.rotation import between
from reflex_aif.checks import check_number
from reflex_aif.compiled import Array
from reflex_aif.controller.ways import HandWay, Ways, axes_of
from reflex_aif.inference.tracking import Tracker
from reflex_aif.limits import MAX_DELAY
from reflex_aif.protocol import checked_duration, checked_triple

JUMP = 0.02  # of the arm's length: a streamed goal that is this far from foreseen has jumped
CATCHING_UP = 0.3  # s, the least in which the hand joins a goal that is moving or has jumped
SILENCE = 0.1  # s for which a goal keeps moving without news, beyond two of its usual intervals
MEMORY = 1.0  # s without news, after which a point's motion is inferred afresh


class Streams(Ways):
    """The part of `ActiveInference` that infers how its goal moves, and keeps with it."""

    _stream: Tracker | None = None  # the goal, while it is streamed
    _quarry: Tracker | None = None  # a target that has been seen
    _pursuit_ends: float | None = None

    def follow(
        self, position: ArrayLike, velocity: ArrayLike | None = None, rpy: ArrayLike | None = None
    ) -> None:
        """The goal is here now. Call it again as the goal moves, at any rate.

        The goal's velocity, if it is left out, and its acceleration are inferred. The hand joins a
        first or far sample by a smooth path.
        """
        robot, length, now = self._robot("a streamed goal"), self.schema.length, self._now
        sample = np.full((2, 3), np.nan)
        sample[0] = place = checked_triple(position, "position")
        sample[1] = sample[1] if velocity is None else checked_triple(velocity, "velocity")
        axes = axes_of(rpy)
        stream, duration = self._stream, 0.0
        if stream is None or _broken(stream, now, sample, length, robot.goal.horizon):
            far = math.dist(place, self._expected_hand) / length
            duration = self._paced(HandWay(max(CATCHING_UP, far ** (1 / 3)), place, axes)).seconds
            stream = Tracker.streamed(length)
        stream.update(now, sample, np.square([1e-5 * length, 1e-4 * length]))
        self._stream, self._pursuit_ends = stream, None
        self._move_goal(stream, duration)
        turning = robot.orientation
        if axes is not None and turning.held and not duration and now > turning.time:
            turned_by = between(matrix(turning.axes), matrix(axes))
            turning.spin[:] = np.divide(turned_by, now - turning.time)
            turning.axes[:], turning.time, turning.horizon = axes, now, robot.goal.horizon
        else:
            self._turn(axes, duration or CATCHING_UP)

    def see_target(self, position: ArrayLike, age: float = 0.0, noise: float = 0.002) -> None:
        """A moving target was seen here `age` seconds ago, give or take `noise` in m."""
        check_number("age", age, MAX_DELAY)
        check_number("noise", noise, 1e3)
        self._robot("a moving target")
        length, time = self.schema.length, self._now - age
        sample = np.array([checked_triple(position, "position"), [np.nan] * 3])
        quarry = self._quarry
        if quarry is None or _strayed(quarry, time, sample[0], 5 * JUMP * length + 10 * noise):
            quarry = self._quarry = Tracker.seen(length)
        quarry.update(time, sample, np.array([max(noise, 1e-5 * length) ** 2, np.nan]))
        if self._pursuit_ends is not None:
            self._move_goal(quarry, max(self._pursuit_ends - self._now, CATCHING_UP), age)

    def pursue(self, duration: float = 0.6, rpy: ArrayLike | None = None) -> None:
        """Expect to meet the target of `see_target` in `duration` seconds, and to keep with it."""
        self._robot("a moving target")
        self._turn(axes_of(rpy), checked_duration(duration))
        self._stream, self._pursuit_ends = None, self._now + duration
        if self._quarry and self._quarry.time > self._now - MEMORY:
            self._move_goal(self._quarry, duration, self._now - self._quarry.time)

    def _stop_tracking(self) -> None:
        """A target whose pursuit is given up is forgotten: the next may be another."""
        if self._pursuit_ends is not None:
            self._quarry = None
        self._stream = self._pursuit_ends = None

    def _move_goal(self, point: Tracker, duration: float, age: float = 0.0) -> None:
        """The goal moves as the point is believed to. With a duration, the hand sets out anew."""
        goal, state = self._anatomies[0].goal, point.state
        place = state[0]
        state[0] = goal.within_reach(self._brain, self.schema, place.copy())
        state[1:] *= not goal.too_far
        usual = point.interval if point.interval > 0 else 0.0
        goal.time, goal.horizon = point.time, age + 2 * usual + SILENCE
        if duration:
            goal.plan(state, self._brain.expected.time, duration)
        else:
            goal.state[:] = goal.new_state[:] = state


def _strayed(point: Tracker, time: float, place: Array, far: float, wait: float = MEMORY) -> bool:
    """Whether news of a point comes too late, or too far from foreseen, to be the same motion."""
    return time > point.time + wait or math.dist(point.foreseen(time), place) > far


def _broken(stream: Tracker, now: float, sample: Array, length: float, horizon: float) -> bool:
    """Whether a stream has jumped or stalled. Until its velocity is known, 1 m/s is allowed for."""
    known = stream.interval > 0 or not math.isnan(sample[1, 0])
    unforeseen = 0.0 if known else now - stream.time
    return _strayed(stream, now, sample[0], JUMP * length + unforeseen, horizon + MEMORY)
