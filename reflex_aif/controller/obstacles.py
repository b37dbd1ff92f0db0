"""Showing a brain its obstacles, and its choice among a few imagined ways round them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.solid import frame_along
from reflex_aif.brain.priors.clearance import MARGIN, MOST_SEEN, Clearance
from reflex_aif.checks import finite
from reflex_aif.compiled import Array
from reflex_aif.controller.goals import Goals
from reflex_aif.controller.imagination import COARSEST, SETTLING, SLOWEST, run_on
from reflex_aif.errors import InputError
from reflex_aif.protocol import checked_triple, checked_via

BERTHS = (0.1, 0.18, 0.26, 0.36, 0.48)  # of the arm's length, from the straight path to a detour
SIDES = 8  # on which each is tried
ARRIVED = 0.001  # of the arm's length, within which an imagined hand has got there
SMOOTH = 0.01  # and the most by which it leaves its path, on a way that needs no bettering
SLOWINGS = 5  # by a fifth each, of a way that is less smooth at speed than at leisure
LEISURE = 1.5  # s, the least in which ways are compared, so that rated speeds hardly matter

SetOut = Callable[[float], tuple[float, float]]


@dataclass(frozen=True)
class Detour:
    set_out: SetOut
    stretch: float  # a factor on the duration that was asked for

    def __call__(self, seconds: float) -> tuple[float, float]:
        return self.set_out(seconds)


class Outcome(NamedTuple):
    """Of an imagined reach, in arm lengths."""

    short: float  # of the goal, at the end
    strayed: float  # from the path, at worst


class Obstacles(Goals):
    """The part of `ActiveInference` that keeps the arm clear of what it sees."""

    _pressed: Array | None = None  # the target of a reach with a force, while that is being given

    def see_obstacles(self, balls: ArrayLike = (), boxes: ArrayLike = ()) -> None:
        """From now on, keep every link clear of these and of the arm itself.

        A ball is x, y, z and its radius. A box is its centre's x, y, z and its whole size along
        each of those axes. They replace those seen before.
        """
        prior = self._robot("an obstacle").clearance
        round_ = _checked(balls, "balls", 4, "x, y, z and a radius")
        square = _checked(boxes, "boxes", 6, "x, y, z and three sizes")
        if (count := len(round_) + len(square)) > MOST_SEEN:
            raise InputError(
                f"there are {count} obstacles, and the limit is {MOST_SEEN}. "
                "Put one box around those that are close together"
            )
        if not prior.first.any():
            from reflex_aif.arm.cover import cover  # trimesh is slow to import

            first, spheres, apart = cover(self.schema)
            prior.first[: len(first)], prior.apart[: len(apart)] = first, apart
            prior.spheres[: len(spheres)], prior.motion[: first[1], 0] = (
                spheres,
                spheres[: first[1], :3],
            )
        prior.boxes[: len(round_)] = np.insert(round_, [3, 3, 3], 0.0, axis=1)
        prior.boxes[len(round_) : count] = np.pad(square / (1, 1, 1, 2, 2, 2), ((0, 0), (0, 1)))
        prior.obstacles, prior.watching = count, True

    def reach(
        self,
        target: ArrayLike,
        duration: float = 0.6,
        rpy: ArrayLike | None = None,
        force: ArrayLike | None = None,
        via: ArrayLike = (),
    ) -> None:
        """As `Goals.reach`. With a force, the last link may touch the obstacle at the target."""
        if self._watching and force is not None and checked_triple(force, "force").any():
            self._pressed = checked_triple(target, "target")
        try:
            super().reach(target, duration, rpy, force, via)
        finally:
            self._pressed = None

    @property
    def blocked(self) -> bool:
        """Whether the hand stops short of its goal, to keep the arm clear."""
        expected = self._brain.expected
        if not self._watching or expected.relaxed:
            return False
        prior, robot = self._clearance, self._robot("")
        held = prior.narrowest < MARGIN * self.schema.length and not expected.moving
        if expected.by_posture:
            off = robot.posture.rest[: self.schema.joints] - self._expected_position
            return bool(held and (abs(off) > SMOOTH * self.schema.travel).any())
        gave_up = prior.stops_short and np.array_equal(prior.stop, robot.goal.new_state[0])
        return bool(gave_up or (held and expected.astray > ARRIVED))

    @property
    def _clearance(self) -> Clearance:
        return self._robot("").clearance

    @property
    def _watching(self) -> bool:
        return not self.muscular and bool(self._clearance.watching)

    def _reaching(
        self, target: Array, rpy: ArrayLike | None, via: ArrayLike, duration: float
    ) -> SetOut:
        """The straight way if it is clear, or else the best detour, or else as far as is clear."""
        through = super()._reaching
        straight = through(target, rpy, via, duration)
        if not self._watching or len(checked_via(via)):
            return straight
        slowly = max(duration, LEISURE)
        free = self._imagine(straight, slowly, watching=False)  # the goal may be out of reach

        def cost(way: SetOut, seconds: float) -> float:
            outcome = self._imagine(way, seconds)
            arrives = outcome.short < free.short + ARRIVED + 0.1 * free.short
            return outcome.strayed - free.strayed if arrives else math.inf

        ways = [(cost(straight, slowly), Detour(straight, 1.0))]
        if ways[0][0] < ARRIVED:
            return straight
        start = self.schema.hand_position(self._expected_position)
        for ring in _rings(start, target, self.schema.length):
            if min(way[0] for way in ways) < SMOOTH:
                break
            for points in ring:
                steps = np.linalg.norm(np.diff([start, *points, target], axis=0), axis=1)
                stretch = min(steps.sum() / math.dist(start, target), 2.0)
                detour = Detour(through(target, rpy, points, duration), float(stretch))
                ways.append((cost(detour, slowly), detour))
        for first_look, way in sorted(ways, key=lambda way: way[0]):
            if first_look < math.inf:
                seconds = self._unhurried(way.stretch * duration, way.set_out)
                for _ in range(SLOWINGS):
                    if (at_pace := cost(way, seconds)) < first_look + SMOOTH / 2:
                        break
                    seconds *= 1.2
                if at_pace < math.inf:
                    return Detour(way.set_out, seconds / duration)
        stop = self._last_clear(straight, free.strayed + ARRIVED)
        shorter = through(stop, rpy, (), duration)

        def stop_short(seconds: float) -> tuple[float, float]:
            angles, prior = shorter(seconds), self._clearance
            prior.stop[:], prior.stops_short = self._anatomies[0].goal.new_state[0], True
            return angles

        return stop_short

    def _turn(self, axes: Array | None, duration: float, long_way: bool = False) -> None:
        """Each new goal for the hand comes by here, and says anew what may be touched."""
        super()._turn(axes, duration, long_way)
        self._clearance.pressing = self._pressed is not None
        if self._pressed is not None:
            self._clearance.pressed[:] = self._pressed

    def _unhurried(self, duration: float, set_out: Callable[[float], object]) -> float:
        stretch = set_out.stretch if isinstance(set_out, Detour) else 1.0
        return super()._unhurried(stretch * duration, set_out)

    def _imagine(self, set_out: SetOut, seconds: float, watching: bool = True) -> Outcome:
        with self._imagining() as expected:
            prior = self._clearance
            set_out(seconds)
            prior.strayed = 0.0
            if not watching:
                prior.obstacles, prior.apart[:] = 0, 0
            steps = min(math.ceil((seconds + SETTLING) / COARSEST), 400)
            run_on(self._box, self._anatomies, seconds + SETTLING, steps)
            return Outcome(float(expected.astray), float(prior.strayed))

    def _last_clear(self, set_out: SetOut, astray: float) -> Array:
        """Where a hand that creeps along in imagination is first held that far off its path."""
        with self._imagining() as expected:
            set_out(SLOWEST)
            for _ in range(round(SLOWEST / COARSEST)):
                hand = self.schema.hand_position(self._expected_position)
                run_on(self._box, self._anatomies, COARSEST, 1)
                if expected.astray > astray:
                    break
            return hand


def _rings(start: Array, end: Array, length: float) -> Iterator[list[Array]]:
    """The via-points of detours on every side of the straight path, ever further from it."""
    distance = math.dist(start, end)
    if distance > ARRIVED * length:
        x, y, _ = frame_along((end - start) / distance)[:3, :3].T
        angles = np.arange(SIDES) * 2 * math.pi / SIDES
        sides = np.outer(np.cos(angles), x) + np.outer(np.sin(angles), y)
        for berth in BERTHS:
            yield [np.array([(start + end) / 2 + berth * length * side]) for side in sides]


def _checked(values: ArrayLike, name: str, width: int, each: str) -> Array:
    rows = finite(values, name)
    if rows.size and (rows.shape[1:] != (width,) or (rows[:, 3:] <= 0).any()):
        raise InputError(
            f"{name} is {values!r:.80}. Give a list in which each is {each} of more than zero, in m"
        )
    return rows.reshape(-1, width)
