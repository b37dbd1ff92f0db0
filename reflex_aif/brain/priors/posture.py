"""The joints are loosely expected to drift back to their resting posture."""

from reflex_aif.arm.chain import PerJoint
from reflex_aif.arm.model import Arm
from reflex_aif.brain.expectation import attainable
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term

REST_RATE = 8.0  # 1/s, at which the spare joints come to rest
POSTURE_SPREAD = 0.5  # rad


class Posture(Term):
    """It is the prior that the other priors' rows correct, so it settles whatever they leave free."""

    rest: PerJoint

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.rest[: arm.joints], brain.intention.size = arm.start, arm.joints
        brain.intention.least[:] = -float("inf")

    def expect(self, brain: Brain) -> None:
        body, prior, rate = brain.body, brain.intention, attainable(REST_RATE, brain)
        spring = 0.0 if brain.expected.relaxed else rate * rate / 4
        for i in range(prior.size):
            prior.mean[i] = spring * (self.rest[i] - body.q[i]) - 2 * rate * body.v[i]
            for j in range(prior.size):
                prior.covariance[i, j] = 0.0
            prior.covariance[i, i] = (REST_RATE * REST_RATE * POSTURE_SPREAD * brain.travel[i]) ** 2
