"""A passing force on the hand, in N along x, y and z."""

import numpy as np

from reflex_aif.arm.chain import Chain
from reflex_aif.arm.dynamics import GRAVITY
from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.errors import involve


class HandForce(Cause):
    recorded = True

    def prepare(self, brain: Brain, arm: Arm) -> None:
        spread, lifetime = (0.5, 0.1) if arm.muscles else (0.004 * arm.mass.sum() * GRAVITY, 0.5)
        self.believe(brain, np.zeros(3), spread, lifetime)

    def resist(self, schema: Chain, body: Imagined) -> None:
        """τ = −Jᵀ f"""
        for j in range(schema.joints):
            for k in range(3):
                involve(body.forces, j, self.first + k, -body.pose.jacobian[j, k])
