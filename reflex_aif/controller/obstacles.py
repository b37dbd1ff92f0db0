"""Showing a brain its obstacles, and its choice among a few imagined ways round them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.solid import frame_along
from reflex_aif.brain.priors.clearance import MARGIN, MOST_SEEN, Clearance
from reflex_aif.checks import finite
from reflex_aif.compiled import Array
from reflex_aif.controller.goals import Goals
from reflex_aif.controller.imagination import COARSEST, SETTLING, SLOWEST, run_on
from reflex_aif.controller.ways import TURNED, HandWay, JointWay
from reflex_aif.errors import InputError

BERTHS = (0.1, 0.18, 0.26, 0.36, 0.48)  # of the arm's length, from the straight path to a detour
SIDES = 8  # on which each is tried
ARRIVED = 0.001  # of the arm's length, within which an imagined hand has got there
SMOOTH = 0.01  # and the most by which it leaves its path, on a way that needs no bettering
SLOWINGS = 5  # by a fifth each, of a way that is less smooth at speed than at leisure
LEISURE = 1.5  # s, the least in which ways are compared, so that rated speeds hardly matter


class Outcome(NamedTuple):
    """Of an imagined reach, in arm lengths."""

    short: float  # of the goal, at the end
    strayed: float  # from the path, at worst


class Obstacles(Goals):
    """The part of `ActiveInference` that keeps the arm clear of what it sees."""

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
        return bool(prior.stops_short or (held and expected.astray > ARRIVED))

    @property
    def _clearance(self) -> Clearance:
        return self._robot("").clearance

    @property
    def _watching(self) -> bool:
        return not self.muscular and bool(self._clearance.watching)

    def _cleared(self, way: HandWay) -> HandWay:
        """The straight way if it is clear, or else the best detour, or else as far as is clear."""
        if not self._watching or way.via:
            return way
        slowly = max(way.seconds, LEISURE)
        free = self._imagine(way.lasting(slowly), watching=False)  # the goal may be out of reach

        def cost(tried: HandWay) -> float:
            outcome = self._imagine(tried)
            arrives = outcome.short < free.short + ARRIVED + 0.1 * free.short
            return outcome.strayed - free.strayed if arrives else math.inf

        looks = [(cost(way.lasting(slowly)), way)]
        if looks[0][0] < ARRIVED:
            return way
        start, target = self._expected_hand, way.target
        for ring in _rings(start, target, self.schema.length):
            if min(look[0] for look in looks) < SMOOTH:
                break
            for points in ring:
                steps = np.linalg.norm(np.diff([start, *points, target], axis=0), axis=1)
                stretch = min(float(steps.sum()) / math.dist(start, target), 2.0)
                detour = self._through(way, points).lasting(stretch * way.seconds)
                looks.append((cost(detour.lasting(slowly)), detour))
        for first_look, detour in sorted(looks, key=lambda look: look[0]):
            if first_look < math.inf:
                paced = self._paced(detour)
                for _ in range(SLOWINGS):
                    if (at_pace := cost(paced)) < first_look + SMOOTH / 2:
                        break
                    paced = paced.lasting(1.2 * paced.seconds)
                if at_pace < math.inf:
                    return paced
        stop = self._last_clear(way, free.strayed + ARRIVED)
        return replace(way, target=stop, force=np.zeros(3), stops_short=True)

    def _passable(self, way: JointWay) -> JointWay | None:
        """The joints may be held off their path for a while, if they end in their posture."""
        if not self._watching:
            return way
        off = (self._ending(way).posture - way.posture) / self.schema.travel
        return way if abs(off).max() < TURNED else None

    def _imagine(self, way: HandWay, watching: bool = True) -> Outcome:
        with self._imagining() as expected:
            prior, seconds = self._clearance, way.seconds
            self._set_out(way)
            prior.strayed = 0.0
            if not watching:
                prior.obstacles, prior.apart[:] = 0, 0
            steps = min(math.ceil((seconds + SETTLING) / COARSEST), 400)
            run_on(self._box, self._anatomies, seconds + SETTLING, steps)
            return Outcome(float(expected.astray), float(prior.strayed))

    def _last_clear(self, way: HandWay, astray: float) -> Array:
        """Where a hand that creeps along in imagination is first held that far off its path."""
        with self._imagining() as expected:
            self._set_out(way.lasting(SLOWEST))
            for _ in range(round(SLOWEST / COARSEST)):
                hand = self._expected_hand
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
