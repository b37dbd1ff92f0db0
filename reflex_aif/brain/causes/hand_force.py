"""A passing force on a person's hand, in N along x, y and z."""

import numpy as np

from reflex_aif.arm.chain import Chain
from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Cause
from reflex_aif.compiled import inner
from reflex_aif.inference.errors import involve

SPREAD = 0.5  # N
LIFETIME = 0.1  # s


class HandForce(Cause):
    recorded = True

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.believe(brain, np.zeros(3), SPREAD, LIFETIME)

    def resist(self, schema: Chain, body: Imagined) -> None:
        resist_force(self.first, schema, body)


@inner
def resist_force(first: int, schema: Chain, body: Imagined) -> None:
    """τ = −Jᵀ f, where f is the three beliefs from `first` on."""
    for j in range(schema.joints):
        for k in range(3):
            involve(body.forces, j, first + k, -body.pose.jacobian[j, k])
