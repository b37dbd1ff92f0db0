"""A person as a participant: their instructions, and their learning from one reach to the next."""

import math
from typing import NamedTuple

import numpy as np

from reflex_aif.arm.algebra import vector
from reflex_aif.brain.senses.cursor import Cursor
from reflex_aif.brain.state import Brain
from reflex_aif.brain.visuomotor.learner import learn, pause, plan
from reflex_aif.brain.visuomotor.reach import SHOWING, mapped
from reflex_aif.compiled import Array
from reflex_aif.inference.gaussian import rest

AT_HOME = 0.002  # m from the start, within which a goal has no direction


class Briefing(NamedTuple):
    """What a person is told or can see of the coming reach."""

    aims: bool = True  # or else goes straight for the target
    corrects: bool = True  # steers by the cursor on the way
    reports: bool = False  # is asked for the aim
    target_radius: float = 0.0  # m


def planning_draws(seed: int) -> np.random.Generator:
    """A standard normal for each reach. They are the same with and without the body."""
    return np.random.default_rng([seed, int.from_bytes(b"planning")])


class Participant:
    def __init__(self, brain: Brain, cursor: Cursor) -> None:
        self._brain, self._cursor, self._briefing = brain, cursor, Briefing()
        self.seed(0)

    def seed(self, seed: int) -> None:
        self._random = planning_draws(seed)
        self._draws: list[float] = []

    def brief(self, briefing: Briefing) -> None:
        self._briefing, self._cursor.heeded = briefing, briefing.corrects

    def pause(self, seconds: float) -> None:
        """Let the beliefs fade as they would in this long a rest."""
        self._conclude()
        pause(self._cursor.learner, seconds)
        rest(self._brain.belief, seconds)

    def plan(self, target: Array, seconds: float) -> tuple[Array, tuple[float, float]]:
        """Where the hand will be felt when it is seen at `target`; the aim and the implicit part.

        A goal that changes on the way out is still the same reach.
        """
        brain, cursor, briefing = self._brain, self._cursor, self._briefing
        reach, learner, (x, y, _) = cursor.reach, cursor.learner, target - cursor.reach.home
        outward, cursor.outward = cursor.outward, math.hypot(x, y) > AT_HOME
        if not cursor.outward:
            return np.array(mapped(reach, vector(target), -1.0)), (0.0, 0.0)
        if not (outward and (brain.expected.moving or reach.ends > brain.expected.time)):
            self._conclude()
            cursor.reaches += 1
        while len(self._draws) < cursor.reaches:
            self._draws.append(self._random.standard_normal())
        cursor.direction, cursor.follows = math.degrees(math.atan2(y, x)), briefing.aims
        cursor.target_size = math.degrees(math.atan2(briefing.target_radius, math.hypot(x, y)))
        angle = plan(learner, cursor.direction, briefing.aims, briefing.reports)
        angle += learner.priors.planning_noise_deg * self._draws[cursor.reaches - 1]
        reach.turn, reach.log_gain = -math.radians(angle), learner.log_gain
        reach.distance = math.hypot(x, y) * math.exp(-reach.log_gain)
        reach.ends = brain.ticks * brain.time_step + brain.reaction_time + seconds
        reach.farthest = SHOWING * reach.distance
        angles = math.radians(learner.aim), math.radians(learner.implicit)
        return np.array(mapped(reach, vector(target), -1.0)), angles

    def _conclude(self) -> None:
        """Learn from the last reach, as it would have gone with no correction and no outside force.

        A cursor that is to be ignored may not follow the hand, so then both are taken as they were.
        """
        cursor, reach = self._cursor, self._cursor.reach
        if reach.felt[2]:
            hand, seen, gain = _angle(reach.felt) - cursor.direction, math.nan, 1.0
            if cursor.follows:
                hand = -math.degrees(reach.turn)
            if reach.seen[2]:
                seen = _angle(reach.seen) - cursor.direction
                seen = hand + _angle(reach.ratio) if cursor.follows else seen
                gain = max(math.hypot(*reach.ratio[:2]) / reach.ratio[2], 1e-3)
            learn(cursor.learner, hand, seen, gain, cursor.target_size, reach.delay)
        reach.felt[:] = reach.seen[:] = reach.ratio[:] = reach.distance = 0.0


def _angle(total: Array) -> float:
    return math.degrees(math.atan2(total[1], total[0]))
