"""The goal: the hand is expected to follow a smooth path x*(t) to it.

The path is laid out from the goal, which may itself be moving, and may lead through via-points.
"""

import math
from typing import Annotated

import numpy as np

from reflex_aif.arm.algebra import ZERO, add, combine, dot, matrix, scale, store, subtract, vector
from reflex_aif.arm.model import Arm
from reflex_aif.arm.path import Path, State, aim, aim_through, follow
from reflex_aif.brain.priors.limits import PATIENCE
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.compiled import Array, inner
from reflex_aif.limits import MAX_VIA_POINTS

RESUMING = 1.5  # s in which a hand that is freed would go the arm's length


class Goal(Term):
    state: Annotated[Array, (3, 3)]  # its position, velocity and acceleration
    time: float  # at which that holds
    horizon: float  # s beyond that for which it is expected to keep moving
    too_far: bool
    path: Path  # of the hand from the goal, as far as the next via-point
    via: Annotated[Array, (MAX_VIA_POINTS, 3, 3)]  # the hand's state from the goal, at each
    via_share: Annotated[Array, (MAX_VIA_POINTS,)]  # of the reach's duration, by then
    via_points: int
    passed: int
    onset: float  # of the whole reach
    duration: float
    pending: bool  # it is yet to start
    new_state: Annotated[Array, (3, 3)]
    new_onset: float
    new_duration: float

    def within_reach(self, brain: Brain, arm: Arm, target: Array) -> Array:
        """A goal beyond the arm's length is brought in, short of a locked elbow.

        There is no hurry toward such a goal, nor back from one that the hand could not get to.
        """
        centre, radius = arm.workspace
        distance, expected = math.dist(target, centre), brain.expected
        expected.unhurried = distance > radius or self.too_far or expected.astray > PATIENCE / 2
        self.too_far = distance > radius
        if not self.too_far:
            return target
        return np.array(
            centre + (target - centre) * max(2 * radius - distance, 0.97 * radius) / distance
        )

    def plan(self, state: Array, onset: float, duration: float) -> None:
        """At the onset, set out for a goal with this state."""
        self.new_state[:], self.new_duration, self.via_points = state, duration, 0
        self.new_onset, self.pending = self.new_onset if self.pending else onset, True

    def expect(self, brain: Brain) -> None:
        """Find where the hand is expected, and how far the imagined one is from there."""
        body, expected = brain.body, brain.expected
        time = expected.time + expected.step / 2
        if self.pending and time > self.new_onset:
            for order in range(3):
                store(self.state[order], vector(self.new_state[order]))
            self.pending, expected.relaxed, expected.by_posture, self.passed = (
                False,
                False,
                False,
                0,
            )
            set_out(self, brain, self.new_onset, self.new_duration)
        elif expected.released:
            far = math.sqrt(dot(vector(expected.remaining), vector(expected.remaining)))
            self.passed = self.via_points
            set_out(self, brain, time, max((far / brain.length) ** (1 / 3), 0.1) * RESUMING)
        elif self.duration == 0.0:
            store(self.state[0], vector(body.pose.hand))
            self.duration = 1e-3
            aim(self.path, (ZERO, ZERO, ZERO), ZERO, 0.0, self.duration)
        while (
            self.passed < self.via_points
            and not self.pending
            and time > self.path.onset + self.path.duration
        ):
            self.passed += 1
            _aim_at_next(
                self, matrix(self.via[self.passed - 1]), self.path.onset + self.path.duration
            )
        expected.released = False
        expected.rested = self.onset + self.duration
        expected.progress = min((time - self.onset) / self.duration, 1.0)
        expected.moving = self.pending or (time < expected.rested and not expected.relaxed)
        goal, rest = _goal_at(self, brain, time), follow(self.path, time)
        hand = add(vector(body.pose.hand), vector(expected.offset))
        store(expected.remaining, subtract(goal[0], hand))
        store(expected.error, subtract(add(goal[0], rest[0]), hand))
        store(expected.lag, subtract(add(goal[1], rest[1]), vector(body.motion.hand_velocity)))
        store(expected.pull, add(goal[2], rest[2]))


@inner
def _goal_at(goal: Goal, brain: Brain, time: float) -> State:
    state, since = matrix(goal.state), min(time - goal.time, goal.horizon)
    position = combine((1.0, since, since * since / 2), state)
    v, a = (ZERO, ZERO) if since == goal.horizon else (combine((0.0, 1.0, since), state), state[2])
    if not brain.expected.swaying:
        return position, v, a
    sway = matrix(brain.expected.sway)
    return add(position, sway[0]), add(v, sway[1]), add(a, sway[2])


@inner
def set_out(goal: Goal, brain: Brain, onset: float, duration: float) -> None:
    """Start a path from the hand's expected motion."""
    body, expected = brain.body, brain.expected
    a = vector(body.motion.hand_acceleration)
    for i in range(brain.schema.joints):
        a = add(a, scale(expected.acceleration[i], vector(body.pose.jacobian[i])))
    time = expected.time + expected.step / 2
    there, since = _goal_at(goal, brain, time), time - onset
    a = ZERO if expected.swaying else subtract(a, there[2])  # or a path would set out in a curve
    v = subtract(subtract(vector(body.motion.hand_velocity), there[1]), scale(since, a))
    hand = add(vector(body.pose.hand), vector(expected.offset))
    goal.onset, goal.duration = onset, duration
    _aim_at_next(goal, (subtract(subtract(hand, there[0]), scale(since, v)), v, a), onset)


@inner
def _aim_at_next(goal: Goal, start: State, onset: float) -> None:
    end, share = (ZERO, ZERO, ZERO), 1.0
    if goal.passed < goal.via_points:
        end, share = matrix(goal.via[goal.passed]), goal.via_share[goal.passed]
    aim_through(goal.path, start, end, onset, max(goal.onset + share * goal.duration - onset, 1e-3))
