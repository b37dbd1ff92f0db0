"""The goal: the hand is expected to follow a smooth path x*(t) to it."""

import math

import numpy as np

from reflex_aif.arm.algebra import ZERO, add, dot, scale, subtract, vector
from reflex_aif.arm.chain import Point
from reflex_aif.arm.model import Arm
from reflex_aif.arm.path import Path, aim, follow
from reflex_aif.brain.expectation import attainable
from reflex_aif.brain.priors.limits import PATIENCE
from reflex_aif.brain.priors.posture import POSTURE_SPREAD, REST_RATE
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.compiled import Array, inner
from reflex_aif.inference.errors import add_row, involve

GOAL_SPREAD = 0.0005  # of the arm's length: how tightly the path is expected
STRAIN_RATE = 25.0  # rad/s: the fastest that a lost goal may swing a straight arm about


class Position(Term):
    rate: float  # Ω
    path: Path
    goal: Point
    too_far: bool
    new_duration: float  # of a reach that is yet to start; otherwise 0
    new_onset: float

    def set_goal(
        self, brain: Brain, arm: Arm, target: Array, onset: float, duration: float
    ) -> None:
        """A goal beyond the arm's length is brought in, short of a locked elbow.

        There is no hurry toward such a goal, nor back from one that the hand could not get to.
        """
        centre, radius = arm.workspace
        distance, expected = float(np.linalg.norm(target - centre)), brain.expected
        if distance > radius:
            within = max(2 * radius - distance, 0.97 * radius)
            target = centre + (target - centre) * within / distance
        expected.unhurried = distance > radius or self.too_far or expected.astray > PATIENCE / 2
        self.goal[:], self.too_far = target, distance > radius
        self.new_onset = self.new_onset if self.new_duration else onset
        self.new_duration = duration

    def expect(self, brain: Brain) -> None:
        """J a + J̇ v = ẍ* + 2Ω (ẋ* − J v) + Ω² (x* − h(q)), give or take a spread.

        The spread's square grows with the error, which bounds how hard the goal pulls on an arm
        that can stretch no further.
        """
        body, expected, rate = brain.body, brain.expected, attainable(self.rate, brain)
        time = expected.time + expected.step / 2
        if self.new_duration and time > self.new_onset:
            _set_out(self, brain, time)
        elif self.path.duration == 0.0:
            aim(self.path, (vector(body.pose.hand), ZERO, ZERO), vector(body.pose.hand), 0.0, 1e-3)
        expected.rested = self.path.onset + self.path.duration
        expected.progress = min((time - self.path.onset) / self.path.duration, 1.0)
        expected.moving = self.new_duration > 0 or (time < expected.rested and not expected.relaxed)
        x, v, a = follow(self.path, time)
        error = subtract(x, add(vector(body.pose.hand), vector(expected.offset)))
        lag = subtract(v, vector(body.motion.hand_velocity))
        wanted = add(a, add(scale(2 * rate, lag), scale(rate * rate, error)))
        expected.astray = math.sqrt(dot(error, error)) / brain.length
        tail = (POSTURE_SPREAD * rate / STRAIN_RATE) ** 2 * expected.astray
        variance = (REST_RATE * REST_RATE * brain.length) ** 2 * (GOAL_SPREAD**2 + tail)
        for k in range(0 if expected.relaxed else 3):
            needed = wanted[k] - body.motion.hand_acceleration[k]
            row = add_row(brain.errors, needed, needed, variance)
            for i in range(brain.schema.joints):
                involve(brain.errors, row, i, body.pose.jacobian[i, k])


@inner
def _set_out(prior: Position, brain: Brain, time: float) -> None:
    """Start a path from the hand's expected motion."""
    body, expected = brain.body, brain.expected
    a = vector(body.motion.hand_acceleration)
    for i in range(brain.schema.joints):
        a = add(a, scale(expected.acceleration[i], vector(body.pose.jacobian[i])))
    since = time - prior.new_onset
    v = subtract(vector(body.motion.hand_velocity), scale(since, a))
    x = subtract(add(vector(body.pose.hand), vector(expected.offset)), scale(since, v))
    aim(prior.path, (x, v, a), vector(prior.goal), prior.new_onset, prior.new_duration)
    prior.new_duration, expected.relaxed = 0.0, False
