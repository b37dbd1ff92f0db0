"""Giving a brain its goals. Each sets priors, and none says how the joints are to move."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.algebra import matrix, vector
from reflex_aif.arm.model import Arm
from reflex_aif.arm.rotation import between
from reflex_aif.arm.solid import frame
from reflex_aif.arm.via import via_states
from reflex_aif.brain.causes.rotation import plan_reach, turned
from reflex_aif.brain.state import Brain, Expectation
from reflex_aif.checks import check_number
from reflex_aif.compiled import Array
from reflex_aif.controller.anatomy import Person, Robot
from reflex_aif.controller.imagination import SETTLING, run_on, unhurried
from reflex_aif.controller.nervous_system import NervousSystem
from reflex_aif.errors import InputError
from reflex_aif.inference.tracking import Tracker
from reflex_aif.limits import MAX_DELAY
from reflex_aif.protocol import (
    POSITION,
    checked_duration,
    checked_goal,
    checked_triple,
    checked_via,
)

JUMP = 0.02  # of the arm's length: a streamed goal that is this far from foreseen has jumped
CATCHING_UP = 0.3  # s, the least in which the hand joins a goal that is moving or has jumped
SILENCE = 0.1  # s for which a goal keeps moving without news, beyond two of its usual intervals
MEMORY = 1.0  # s without news, after which a point's motion is inferred afresh
TURNED = 0.0005  # rad and arm lengths, within which an imagined hand has its pose
AT_LEISURE = 4.0  # s of an imagined reach in which rated speeds hardly matter
GUESSES = 60  # postures from which a pose is imagined, if the direct way does not lead to it


class Goals:
    """The part of `ActiveInference` that takes goals, and imagines what they will lead to."""

    schema: Arm
    muscular: bool
    _box: Sequence[NervousSystem]
    _anatomies: Sequence[Robot | Person]
    planned_angles = (0.0, 0.0)  # of a person's hand from the last target: aimed, and implicit
    _stream: Tracker | None = None  # the goal, while it is streamed
    _quarry: Tracker | None = None  # a target that has been seen
    _pursuit_ends: float | None = None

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
        push = np.zeros(3) if force is None else checked_triple(force, "force")
        if push.any():
            self._robot("a force")
        way = self._reaching if push.any() else self._best_way
        set_out = way(checked_goal(target, duration), rpy, via, duration)
        self.planned_angles = set_out(self._unhurried(duration, set_out))
        self._stop_tracking()
        if not self.muscular:
            self._robot("").force.goal[:] = push

    def time_needed(
        self,
        target: ArrayLike,
        duration: float = 0.6,
        rpy: ArrayLike | None = None,
        via: ArrayLike = (),
    ) -> float:
        """`duration`, or longer if a robot's rated speeds or its strength call for that."""
        set_out = self._best_way(checked_goal(target, duration), rpy, via, duration)
        return self._unhurried(duration, set_out)

    def reach_posture(self, q: ArrayLike, duration: float = 0.6) -> None:
        """Expect the joints at `q`, as slowly as they need. Spare joints then rest there."""
        set_out = self._posing(q)
        set_out(self._unhurried(checked_duration(duration), set_out))
        self._stop_tracking()

    def time_to_posture(self, q: ArrayLike, duration: float = 0.6) -> float:
        """As `time_needed`, for `reach_posture`."""
        return self._unhurried(checked_duration(duration), self._posing(q))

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
        axes = None if rpy is None else _axes(rpy)
        stream, duration = self._stream, 0.0
        if stream is None or _broken(stream, now, sample, length, robot.goal.horizon):
            far = math.dist(place, self.schema.hand_position(self._expected_position)) / length
            duration = self.time_needed(place, max(CATCHING_UP, far ** (1 / 3)), rpy)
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
        self._turn(None if rpy is None else _axes(rpy), checked_duration(duration))
        self._stream, self._pursuit_ends = None, self._now + duration
        if self._quarry and self._quarry.time > self._now - MEMORY:
            self._move_goal(self._quarry, duration, self._now - self._quarry.time)

    def relax(self) -> None:
        """Give up the goal until the next one: the arm is expected to go where it is moved."""
        self._brain.expected.relaxed, self._anatomies[0].goal.pending = True, False
        self._stop_tracking()

    def foresee(
        self, target: ArrayLike, duration: float, window: float, rpy: ArrayLike | None = None
    ) -> tuple[Array, float]:
        """Imagine a reach: where the hand would be after `window` seconds, and the work in J."""
        set_out = self._reaching(checked_goal(target, duration), rpy, (), duration)
        duration = self._unhurried(duration, set_out)
        with self._imagining() as expected:
            set_out(duration)
            self._run_on(window)
            return self.schema.hand_position(self._expected_position), float(expected.work)

    def anticipate(self, seconds: float) -> Array:
        """The posture that the brain expects to be in, this long from now."""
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

    def _robot(self, what: str) -> Robot:
        if self.muscular:
            raise InputError(f"{what} needs a robot, and this arm has muscles")
        return cast(Robot, self._anatomies[0])

    def _stop_tracking(self) -> None:
        """A target whose pursuit is given up is forgotten: the next may be another."""
        if self._pursuit_ends is not None:
            self._quarry = None
        self._stream = self._pursuit_ends = None

    def _posing(self, q: ArrayLike) -> Callable[[float], None]:
        """What sets the priors for a movement to this posture, given its duration."""
        posture = self.schema.within_limits(q, "q")

        def set_out(seconds: float) -> None:
            anatomy, expected = self._anatomies[0], self._brain.expected
            anatomy.posture.rest[: len(posture)], anatomy.posture.new_duration = posture, seconds
            expected.by_posture, expected.relaxed, anatomy.goal.pending = True, False, False

        return set_out

    def _reaching(
        self, target: Array, rpy: ArrayLike | None, via: ArrayLike, duration: float
    ) -> Callable[[float], tuple[float, float]]:
        """What sets the priors for this reach, given its duration. It returns `planned_angles`."""
        axes, points = None if rpy is None else _axes(rpy), checked_via(via)
        if axes is not None:
            self._robot("an orientation")
        if len(points):
            start = self.schema.hand_position(self._expected_position)
            shares, states = via_states(start, points, target)
        long_way = False

        def set_out(seconds: float) -> tuple[float, float]:
            brain, goal = self._brain, self._anatomies[0].goal
            place, angles = self._as_felt(target) if self.muscular else (target, (0.0, 0.0))
            state = np.zeros((3, 3))
            state[0] = goal.within_reach(brain, self.schema, place)
            goal.plan(state, self._now + brain.reaction_time, seconds)
            if count := len(points):
                goal.via[:count] = states / seconds ** np.arange(3)[:, None]
                goal.via[:count, 0] -= state[0]
                goal.via_share[:count], goal.via_points = shares, count
            if not self.muscular:
                self._turn(axes, seconds, long_way)
            return angles

        if axes is not None and (error := self._ending(set_out, AT_LEISURE)[0]) > TURNED:
            long_way = True
            long_way = self._ending(set_out, AT_LEISURE)[0] < error / 2
        return set_out

    def _best_way(
        self, target: Array, rpy: ArrayLike | None, via: ArrayLike, duration: float
    ) -> Callable[[float], tuple[float, float]]:
        """A joint's limit may bar the direct way to a pose that another posture has.

        In empty space the arm then goes to the nearest such posture that it can imagine.
        """
        direct, arm = self._reaching(target, rpy, via, duration), self.schema
        if rpy is None or len(checked_via(via)) or self._robot("").clearance.watching:
            return direct
        if self._ending(direct, self._unhurried(duration, direct))[0] < TURNED:
            return direct
        here = self._expected_position
        span = np.maximum(arm.lower, here - 2 * np.pi), np.minimum(arm.upper, here + 2 * np.pi)
        guesses = np.random.default_rng(0).uniform(*span, (GUESSES, arm.joints))
        endings = (self._ending(direct, AT_LEISURE, guess) for guess in (here, *guesses))
        found = list(itertools.islice((q for error, q in endings if error < TURNED), 4))
        if not found:
            return direct
        nearest = min(found, key=lambda q: float(np.linalg.norm((q - here) / arm.travel)))
        posing = self._posing(np.clip(nearest, arm.lower, arm.upper))

        def set_out(seconds: float) -> tuple[float, float]:
            self._turn(None, seconds)
            posing(seconds)
            return 0.0, 0.0

        return set_out

    def _ending(
        self, set_out: Callable[[float], object], seconds: float, start: Array | None = None
    ) -> tuple[float, Array]:
        """How far off its pose an imagined hand ends, in rad plus arm lengths, and the posture."""
        with self._imagining() as expected:
            if start is not None:
                expected.motion[:], expected.acceleration[:], n = 0.0, 0.0, len(start)
                expected.motion[POSITION, :n] = self._anatomies[0].posture.rest[:n] = start
            set_out(seconds)
            run_on(self._box, self._anatomies, seconds + SETTLING, 200)
            error = self._robot("").orientation.error + expected.astray
            return float(error), self._expected_position

    def _as_felt(self, target: Array) -> tuple[Array, tuple[float, float]]:
        """Where a person's hand will be felt when it is seen at `target`, and the two angles."""
        brain, cursor = self._brain, cast(Person, self._anatomies[0]).cursor
        hand = brain.expected.hand if brain.ticks else cursor.mapping.home
        angles = plan_reach(cursor.mapping, hand, target, cursor.heeded)
        return np.array(turned(cursor.mapping, vector(target), -cursor.mapping.turn)), angles

    def _turn(self, axes: Array | None, duration: float, long_way: bool = False) -> None:
        robot = self._robot("")
        prior, robot.force.goal[:] = robot.orientation, 0.0
        prior.held, prior.new_duration, prior.long_way = axes is not None, duration, long_way
        prior.spin[:], prior.time, robot.force.blocked = 0.0, self._now, False
        if axes is not None:
            prior.axes[:] = axes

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

    def _unhurried(self, duration: float, set_out: Callable[[float], object]) -> float:
        def hindrance(seconds: float, steps: int) -> float:
            with self._imagining():
                set_out(seconds)
                return run_on(self._box, self._anatomies, seconds, steps)

        return duration if self.muscular else unhurried(duration, hindrance)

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


def _axes(rpy: ArrayLike) -> Array:
    return frame(rpy=checked_triple(rpy, "rpy"))[:3, :3].T.copy()


def _strayed(point: Tracker, time: float, place: Array, far: float, wait: float = MEMORY) -> bool:
    """Whether news of a point comes too late, or too far from foreseen, to be the same motion."""
    return time > point.time + wait or math.dist(point.foreseen(time), place) > far


def _broken(stream: Tracker, now: float, sample: Array, length: float, horizon: float) -> bool:
    """Whether a stream has jumped or stalled. Until its velocity is known, 1 m/s is allowed for."""
    known = stream.interval > 0 or not math.isnan(sample[1, 0])
    unforeseen = 0.0 if known else now - stream.time
    return _strayed(stream, now, sample[0], JUMP * length + unforeseen, horizon + MEMORY)
