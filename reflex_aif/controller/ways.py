"""The ways in which a brain may set out for a goal, and its choice among those it imagines."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.solid import frame
from reflex_aif.arm.via import via_states
from reflex_aif.compiled import Array
from reflex_aif.controller.imagination import SETTLING, Imagination, run_on, unhurried
from reflex_aif.controller.participant import Participant
from reflex_aif.protocol import POSITION, checked_triple

PLACED = 0.0006  # of the arm's length, within which an imagined hand is in its place
TURNED = 0.0005  # rad, within which it has its orientation
WORTH_IT = 0.1  # rad nearer to an impossible orientation, for which another posture is taken
AT_LEISURE = 4.0  # s of an imagined reach in which rated speeds hardly matter
GIVING_WAY = 3.0  # s after that, in which an impossible orientation gives way to the position
TEDIOUS = 2.0  # times as long as the joints would take: the most that a straight way may
GUESSES = 60  # postures from which a pose is imagined, if the direct way does not lead to it
CANDIDATES = 4  # postures with that pose, of which the nearest is taken


@dataclass(frozen=True)
class Way:
    seconds: float

    def lasting(self, seconds: float) -> Self:
        return replace(self, seconds=seconds)


@dataclass(frozen=True)
class JointWay(Way):
    posture: Array


@dataclass(frozen=True)
class HandWay(Way):
    target: Array
    axes: Array | None = None
    force: Array = field(default_factory=lambda: np.zeros(3))
    via: tuple[Array, Array] | None = None  # as `via_states` gives them
    long_way: bool = False  # the hand goes round by more than half a turn
    stops_short: bool = False  # the target stands in for one to which there is no way


class Ending(NamedTuple):
    """Of an imagined reach for a pose."""

    error: float  # rad from its orientation; infinite if the hand is not in its place
    posture: Array


Kind = TypeVar("Kind", bound=Way)


def axes_of(rpy: ArrayLike | None) -> Array | None:
    return None if rpy is None else frame(rpy=checked_triple(rpy, "rpy"))[:3, :3].T.copy()


class Ways(Imagination):
    """The part of `ActiveInference` that sets the priors for a movement."""

    participant: Participant | None = None  # if the arm has muscles

    def _best_way(self, asked: HandWay) -> Way:
        """The direct way to a pose may be barred by a joint's limit, or slow past a singularity.

        The joints then go straight to a posture that has the pose.
        """
        direct = self._either_way_round(asked)
        way = self._paced(self._cleared(direct))
        if asked.axes is None or asked.via or asked.force.any():
            return way
        centre, radius = self.schema.workspace
        if math.dist(asked.target, centre) > radius:
            return way
        error, posture = self._ending(way)
        error = math.inf if way.stops_short else error
        for other in () if error < TURNED else self._postures(direct, error):
            if posing := self._passable(self._paced(JointWay(asked.seconds, other))):
                return posing
        if error < math.inf and not way.via and way.seconds > TEDIOUS * asked.seconds:
            posing = self._passable(self._paced(JointWay(asked.seconds, posture)))
            if posing and way.seconds > TEDIOUS * posing.seconds:
                return posing
        return way

    def _cleared(self, way: HandWay) -> HandWay:
        """The way round whatever is seen."""
        return way

    def _passable(self, way: JointWay) -> JointWay | None:
        """The way, if it leads past whatever is seen."""
        return way

    def _paced(self, way: Kind) -> Kind:
        """Slowed, if a robot's rated speeds or its strength call for that."""

        def hindrance(seconds: float, steps: int) -> float:
            with self._imagining():
                self._set_out(way.lasting(seconds))
                return run_on(self._box, self._anatomies, seconds, steps)

        return way if self.muscular else way.lasting(unhurried(way.seconds, hindrance))

    def _through(self, way: HandWay, points: Array) -> HandWay:
        if not len(points):
            return way
        return replace(way, via=via_states(self._expected_hand, points, way.target))

    def _either_way_round(self, way: HandWay) -> HandWay:
        if way.axes is None or (error := self._ending(way.lasting(AT_LEISURE)).error) < TURNED:
            return way
        other = replace(way, long_way=True)
        return other if self._ending(other.lasting(AT_LEISURE)).error < error / 2 else way

    def _postures(self, pose: HandWay, to_beat: float) -> Iterator[Array]:
        """Those in which the reach ends well from random postures, the nearer ones first.

        If none has the pose, they are those with its position and the least turn from it.
        """
        arm, here, slowly = self.schema, self._expected_position, pose.lasting(AT_LEISURE)
        span = np.maximum(arm.lower, here - 2 * np.pi), np.minimum(arm.upper, here + 2 * np.pi)

        def nearest_first(endings: list[Ending]) -> list[Array]:
            postures = (ending.posture for ending in endings)
            return sorted(postures, key=lambda q: float(np.linalg.norm((q - here) / arm.travel)))

        met, others = [], []
        for guess in (here, *np.random.default_rng(0).uniform(*span, (GUESSES, arm.joints))):
            ending = self._ending(slowly, guess, GIVING_WAY)
            if ending.error < TURNED:
                met.append(ending)
            elif ending.error < to_beat - WORTH_IT:
                others.append(ending)
            if len(met) == CANDIDATES:
                yield from nearest_first(met)
                met = []
        yield from nearest_first(met)
        least = min((ending.error for ending in others), default=0.0)
        yield from nearest_first([ending for ending in others if ending.error < least + WORTH_IT])

    def _ending(self, way: Way, start: Array | None = None, settling: float = SETTLING) -> Ending:
        arm = self.schema
        with self._imagining() as expected:
            if start is not None:
                expected.motion[:], expected.acceleration[:], n = 0.0, 0.0, len(start)
                expected.motion[POSITION, :n] = self._anatomies[0].posture.rest[:n] = start
            self._set_out(way)
            run_on(self._box, self._anatomies, way.seconds + settling, 200)
            placed = np.linalg.norm(expected.remaining) < PLACED * arm.length
            error = self._robot("").orientation.error if placed else math.inf
            return Ending(float(error), self._expected_position.clip(arm.lower, arm.upper))

    def _set_out(self, way: Way) -> tuple[float, float]:
        """Set the priors. Returns the aimed and implicit angles of a person's hand."""
        if isinstance(way, HandWay):
            return self._set_hand_out(way)
        anatomy, expected, q = self._anatomies[0], self._brain.expected, cast(JointWay, way).posture
        anatomy.posture.rest[: len(q)], anatomy.posture.new_duration = q, way.seconds
        expected.by_posture, expected.relaxed, anatomy.goal.pending = True, False, False
        expected.unhurried, anatomy.goal.too_far = anatomy.goal.too_far, False
        if not self.muscular:
            self._turn(None, way.seconds)
        return 0.0, 0.0

    def _set_hand_out(self, way: HandWay) -> tuple[float, float]:
        brain, goal = self._brain, self._anatomies[0].goal
        place, angles = way.target, (0.0, 0.0)
        if self.participant:
            place, angles = self.participant.plan(way.target, way.seconds)
        state = np.zeros((3, 3))
        state[0] = goal.within_reach(brain, self.schema, place)
        goal.plan(state, self._now + brain.reaction_time, way.seconds)
        if way.via:
            shares, states = way.via
            goal.via_points = count = len(shares)
            goal.via[:count] = states / way.seconds ** np.arange(3)[:, None]
            goal.via[:count, 0] -= state[0]
            goal.via_share[:count] = shares
        if not self.muscular:
            self._turn(way.axes, way.seconds, way.long_way)
            robot = self._robot("")
            robot.clearance.stops_short = way.stops_short
            if way.force.any():
                robot.force.goal[:], robot.clearance.pressed[:] = way.force, way.target
                robot.clearance.pressing = True
        return angles

    def _turn(self, axes: Array | None, duration: float, long_way: bool = False) -> None:
        """Every new goal of a robot's comes by here, which ends what was asked of the last."""
        robot = self._robot("")
        robot.force.goal[:], robot.force.blocked = 0.0, False
        robot.clearance.pressing = robot.clearance.stops_short = False
        prior = robot.orientation
        prior.held, prior.new_duration, prior.long_way = axes is not None, duration, long_way
        prior.spin[:], prior.time = 0.0, self._now
        if axes is not None:
            prior.axes[:] = axes
