"""Giving the baselines' shared reference its goals."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.algebra import ZERO, matrix, vector
from reflex_aif.arm.model import Arm
from reflex_aif.arm.path import aim, aim_one, aim_through
from reflex_aif.arm.rotation import between
from reflex_aif.arm.solid import frame
from reflex_aif.arm.via import via_states
from reflex_aif.baselines.reference import Reference, planned
from reflex_aif.baselines.tracking import Tracking
from reflex_aif.checks import check_number
from reflex_aif.compiled import Array
from reflex_aif.inference.tracking import Tracker
from reflex_aif.limits import MAX_DELAY, TIME_STEP
from reflex_aif.protocol import checked_duration, checked_goal, checked_triple, checked_via

JUMP = 0.02  # of the arm's length: a streamed goal that is this far from foreseen has jumped
CATCHING_UP = 0.3  # s, the least in which the hand joins a goal that is moving or has jumped
SILENCE = 0.1  # s for which a goal keeps moving without news, beyond two of its usual intervals


class Goals(ABC):
    """The calls are those of `ActiveInference`. A moving goal is smoothed by a Kalman filter."""

    schema: Arm
    _point: Tracker | None = None  # the goal, while it moves
    _pursuit_ends: float | None = None

    def reach(
        self,
        target: ArrayLike,
        duration: float = 0.6,
        rpy: ArrayLike | None = None,
        *,
        via: ArrayLike = (),
    ) -> None:
        goal, points = self._within_reach(checked_goal(target, duration)), checked_via(via)
        self._turn(rpy, duration)
        self._set_out(np.zeros((3, 3)), np.vstack([points, goal]), duration)
        self._point = self._pursuit_ends = None

    def reach_posture(self, q: ArrayLike, duration: float = 0.6) -> None:
        r, posture = self._reference, self.schema.within_limits(q, "q")
        self._turn(None, checked_duration(duration))
        r.path.onset, r.path.duration = self._now, duration
        for i, start in enumerate(self._joints.T):
            aim_one(r.path, i, vector(start), (posture[i], 0.0, 0.0))
        r.rest[: len(posture)], r.by_posture = posture, True
        self._point = self._pursuit_ends = None

    def follow(
        self, position: ArrayLike, velocity: ArrayLike | None = None, rpy: ArrayLike | None = None
    ) -> None:
        r, length, now, duration = self._reference, self.schema.length, self._now, 0.0
        place = checked_triple(position, "position")
        speed = np.full(3, np.nan) if velocity is None else checked_triple(velocity, "velocity")
        point = self._point if self._pursuit_ends is None else None
        if point is None or _jumped(point, now, place, JUMP * length):
            far = math.dist(place, self._hand[0]) / length
            duration = max(CATCHING_UP, far ** (1 / 3))
            point = Tracker.streamed(length)
        if rpy is not None and r.turning and not duration and now > r.turn_time:
            axes = _axes(rpy)
            r.spin[:] = np.divide(between(matrix(r.axes), matrix(axes)), now - r.turn_time)
            r.axes[:], r.turn_time = axes, now
        else:
            self._turn(rpy, duration or CATCHING_UP)
        point.update(now, np.array([place, speed]), np.square([1e-5 * length, 1e-4 * length]))
        self._pursuit_ends = None
        self._move_goal(point, duration)

    def pursue(self, duration: float = 0.6, rpy: ArrayLike | None = None) -> None:
        self._turn(rpy, checked_duration(duration))
        self._point, self._pursuit_ends = None, self._now + duration

    def see_target(self, position: ArrayLike, age: float = 0.0, noise: float = 0.002) -> None:
        """It is heeded only after `pursue`."""
        check_number("age", age, MAX_DELAY)
        check_number("noise", noise, 1e3)
        place, length, point = checked_triple(position, "position"), self.schema.length, self._point
        if self._pursuit_ends is None:
            return
        if point is None or _jumped(point, self._now - age, place, 5 * JUMP * length + 10 * noise):
            point = Tracker.seen(length)
        variance = np.array([max(noise, 1e-5 * length) ** 2, np.nan])
        point.update(self._now - age, np.array([place, [np.nan] * 3]), variance)
        self._move_goal(point, max(self._pursuit_ends - self._now, CATCHING_UP))

    @property
    @abstractmethod
    def _tracking(self) -> Tracking:
        """The record that holds the reference and the time."""

    @property
    def _reference(self) -> Reference:
        return self._tracking.reference

    @property
    def _now(self) -> float:
        return self._tracking.ticks * TIME_STEP

    @property
    def _joints(self) -> Array:
        """Rows of r, ṙ and r̈, at the coming tick."""
        r, n = self._reference, self.schema.joints
        v = r.velocity[:n] + TIME_STEP * r.acceleration[:n]
        return np.array([r.position[:n] + TIME_STEP * v, v, r.acceleration[:n]])

    @property
    def _hand(self) -> Array:
        """Rows of x*, ẋ* and ẍ*, at the coming tick."""
        if not self._reference.by_posture:
            return np.array(planned(self._reference, self._now))
        q, v, a = self._joints
        jacobian = self.schema.jacobian(q)
        return np.array([self.schema.hand_position(q), jacobian @ v, jacobian @ a])

    def _within_reach(self, goal: Array) -> Array:
        centre, radius = self.schema.workspace
        distance = np.linalg.norm(goal - centre)
        return goal if distance <= radius else centre + (goal - centre) * radius / distance

    def _set_out(self, drift: Array, points: Array, duration: float) -> None:
        """From the hand's planned motion through the points, in a frame that moves by `drift`."""
        r, now, start = self._reference, self._now, self._hand - drift
        r.drift[:], r.drift_time, r.by_posture = drift, now, False
        via, r.leg, r.legs = len(points) - 1, 0, len(points)
        r.ends[via], r.times[via] = [points[-1], ZERO, ZERO], now + duration
        if via:
            shares, states = via_states(start[0], points[:-1], points[-1])
            r.ends[:via] = states / duration ** np.arange(3)[:, None]
            r.times[:via] = now + shares * duration
        aim_through(r.path, matrix(start), matrix(r.ends[0]), now, r.times[0] - now)

    def _move_goal(self, point: Tracker, duration: float) -> None:
        """The goal moves as the point is believed to. With a duration, the hand sets out anew."""
        r, self._point = self._reference, point
        _, v, a = point.state
        place = point.foreseen(self._now)
        drift = np.array([self._within_reach(place), v + (self._now - point.time) * a, a])
        drift[1:] *= (drift[0] == place).all()
        if duration:
            self._set_out(drift, np.zeros((1, 3)), duration)
        r.drift[:], r.drift_time = drift, self._now
        r.horizon = SILENCE + (2 * point.interval if point.interval > 0 else 0.0)

    def _turn(self, rpy: ArrayLike | None, duration: float) -> None:
        """Every new goal comes by here."""
        r = self._reference
        if rpy is not None:
            r.axes[:], r.spin[:], r.turn_time = _axes(rpy), 0.0, self._now
            away = between(matrix(r.axes), matrix(self.schema.hand_rotation(self._joints[0]).T))
            aim(r.turn, (away, vector(r.motion.hand_spin), ZERO), ZERO, self._now, duration)
        r.turning = rpy is not None


def _axes(rpy: ArrayLike) -> Array:
    return frame(rpy=checked_triple(rpy, "rpy"))[:3, :3].T.copy()


def _jumped(point: Tracker, time: float, place: Array, far: float) -> bool:
    """Until the point's velocity is known, 1 m/s is allowed for."""
    unforeseen = 0.0 if point.interval > 0 else time - point.time
    return math.dist(point.foreseen(time), place) > far + unforeseen
