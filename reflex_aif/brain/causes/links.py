"""The links, each heavier than the body schema says by some factor."""

import numpy as np

from reflex_aif.arm.algebra import vector
from reflex_aif.arm.chain import Chain
from reflex_aif.arm.dynamics import about_joint, mass_matrix
from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.errors import involve
from reflex_aif.inference.gaussian import Gaussian


class Links(Cause):
    """List it before the other causes: it sets the inertia to which they add."""

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.believe(brain, np.ones(arm.joints), 0.05, lifetime=1e5, least=0.3)
        own = slice(self.first, self.first + self.count)
        if not arm.muscles:  # a robot's file may also be off throughout
            brain.belief.covariance[own, own] += 0.3**2

    def weigh(self, belief: Gaussian, schema: Chain, body: Imagined) -> None:
        for i in range(self.count):
            body.link_factors[i] = belief.mean[self.first + i]
        mass_matrix(schema, body.pose, body.link_factors, body.inertia)

    def resist(self, schema: Chain, body: Imagined) -> None:
        for i in range(self.count):
            force, moment = vector(body.motion.force[i]), vector(body.motion.moment[i])
            for j in range(i + 1):
                involve(body.forces, j, self.first + i, about_joint(body.pose, j, force, moment))
