"""The joints are loosely expected to drift back to a resting posture, or firmly to go to one."""

import math

from reflex_aif.arm.chain import PerJoint
from reflex_aif.arm.model import Arm
from reflex_aif.arm.path import Path, aim_one, follow_one
from reflex_aif.brain.expectation import attainable
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.compiled import inner

REST_RATE = 8.0  # 1/s, at which the spare joints come to rest
TOLERANCE = 1e-4  # of the arm's length: the hand's error at which the pull to rest gives way
POSTURE_SPREAD = 0.5  # rad
ENDING = 0.3  # the share of a reach over which it does


class Posture(Term):
    """The other priors' rows correct this one, so it settles whatever they leave free."""

    rest: PerJoint
    path: Path  # to it, when it is the goal
    new_duration: float  # of such a path that is yet to start; otherwise 0

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.rest[: arm.joints], brain.intention.size = arm.start, arm.joints
        brain.intention.least[:] = -math.inf

    def expect(self, brain: Brain) -> None:
        prior = brain.intention
        for i in range(prior.size):
            for j in range(prior.size):
                prior.covariance[i, j] = 0.0
            prior.covariance[i, i] = (REST_RATE * REST_RATE * POSTURE_SPREAD * brain.travel[i]) ** 2
        if brain.expected.by_posture and not brain.expected.relaxed:
            _follow_path(self, brain)
        else:
            _drift(self, brain)


@inner
def _drift(posture: Posture, brain: Brain) -> None:
    """As a reach ends, the pull to rest gives way to a goal that the hand is short of.

    As one begins it does not, so a straight elbow bends back the way that it came.
    """
    body, expected, rate = brain.body, brain.expected, attainable(REST_RATE, brain)
    ending = max(expected.progress - 1 + ENDING, 0.0) / ENDING
    spring = rate * rate / 4 / (1 + (ending * expected.astray / TOLERANCE) ** 2)
    for i in range(brain.schema.joints):
        away = 0.0 if expected.relaxed else posture.rest[i] - body.q[i]
        brain.intention.mean[i] = spring * away - 2 * rate * body.v[i]


@inner
def _follow_path(posture: Posture, brain: Brain) -> None:
    """The hand's law of `Position`, for each joint."""
    body, expected, path = brain.body, brain.expected, posture.path
    time, rate = expected.time + expected.step / 2, attainable(brain.goal_rate, brain)
    if posture.new_duration:
        path.onset, path.duration, posture.new_duration = time, posture.new_duration, 0.0
        for i in range(brain.schema.joints):
            start = body.q[i], body.v[i], expected.acceleration[i]
            aim_one(path, i, start, (posture.rest[i], 0.0, 0.0))
    expected.rested = path.onset + path.duration
    expected.moving = time < expected.rested
    for i in range(brain.schema.joints):
        q, v, a = follow_one(path, i, time)
        brain.intention.mean[i] = a + rate * (2 * (v - body.v[i]) + rate * (q - body.q[i]))
