"""The joints are loosely expected to drift back to their resting posture."""

from reflex_aif.arm.chain import PerJoint
from reflex_aif.arm.model import Arm
from reflex_aif.brain.expectation import attainable
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term

REST_RATE = 8.0  # 1/s, at which the spare joints come to rest
TOLERANCE = 1e-4  # of the arm's length: the hand's error at which the pull to rest gives way
POSTURE_SPREAD = 0.5  # rad


class Posture(Term):
    """The other priors' rows correct this one, so it settles whatever they leave free."""

    rest: PerJoint

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.rest[: arm.joints], brain.intention.size = arm.start, arm.joints
        brain.intention.least[:] = -float("inf")

    def expect(self, brain: Brain) -> None:
        """As a reach ends, the pull to rest gives way to a goal that the hand is short of.

        As one begins it does not, so a straight elbow bends back the way that it came.
        """
        body, prior, rate = brain.body, brain.intention, attainable(REST_RATE, brain)
        expected = brain.expected
        yielding = (
            max(expected.progress - 0.7, 0.0) ** 2 / 0.09 * (expected.astray / TOLERANCE) ** 2
        )
        spring = 0.0 if expected.relaxed else rate * rate / 4 / (1 + yielding)
        for i in range(prior.size):
            prior.mean[i] = spring * (self.rest[i] - body.q[i]) - 2 * rate * body.v[i]
            for j in range(prior.size):
                prior.covariance[i, j] = 0.0
            prior.covariance[i, i] = (REST_RATE * REST_RATE * POSTURE_SPREAD * brain.travel[i]) ** 2
