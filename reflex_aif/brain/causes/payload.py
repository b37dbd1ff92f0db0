"""A point mass at the hand, in kg. Below zero, the hand is lighter than the body schema says."""

from reflex_aif.arm.algebra import add, dot, vector
from reflex_aif.arm.chain import Chain
from reflex_aif.arm.dynamics import SUPPORT
from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.errors import involve
from reflex_aif.inference.gaussian import Gaussian


class Payload(Cause):
    single = recorded = True

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.believe(brain, 0.0, 0.2 * arm.mass.sum(), lifetime=2e4, least=-arm.mass[-1])
        brain.payload_belief = self.first

    def weigh(self, belief: Gaussian, schema: Chain, body: Imagined) -> None:
        body.payload, jacobian = max(belief.mean[self.first], 0.0), body.pose.jacobian
        for i in range(schema.joints):
            for j in range(schema.joints):
                body.inertia[i, j] += body.payload * dot(vector(jacobian[i]), vector(jacobian[j]))

    def resist(self, schema: Chain, body: Imagined) -> None:
        """τ = m Jᵀ (ẍ − g)"""
        carrying = add(vector(body.motion.hand_acceleration), SUPPORT)
        for j in range(schema.joints):
            involve(body.forces, j, self.first, dot(vector(body.pose.jacobian[j]), carrying))
