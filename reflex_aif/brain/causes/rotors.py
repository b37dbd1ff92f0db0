"""The inertia of each motor's rotor, as its joint feels it, in kg m²."""

import numpy as np

from reflex_aif.arm.chain import Chain
from reflex_aif.arm.dynamics import GRAVITY
from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.errors import involve
from reflex_aif.inference.gaussian import Gaussian, credible, spread


class Rotors(Cause):
    """A rotor may be nothing, or a thousand times its link, so doubt is taken both ways.

    Action takes a doubtful rotor as light, since a reflex that is too stiff shakes. Perception
    takes it as heavy, since a light one would promise more motion to learn from than there is.
    """

    recorded = True

    def prepare(self, brain: Brain, arm: Arm) -> None:
        torque = np.minimum(2 * arm.effort, arm.mass.sum() * GRAVITY * arm.length / arm.travel)
        self.believe(brain, 0.0, 0.01 * arm.length * torque / arm.travel, lifetime=2e5, least=0.0)

    def weigh(self, belief: Gaussian, schema: Chain, body: Imagined) -> None:
        for i in range(self.count):
            own = self.first + i
            heavy = max(belief.mean[own], spread(belief, own))
            body.inertia[i, i] += credible(belief, own) if body.cautious else heavy

    def resist(self, schema: Chain, body: Imagined) -> None:
        for i in range(self.count):
            involve(body.forces, i, self.first + i, body.a[i])

    def drive(self, brain: Brain) -> None:
        """Acceleration goes as one over inertia, so a doubtful rotor makes Y itself doubtful."""
        for i in range(self.count):
            variance = brain.belief.covariance[self.first + i, self.first + i]
            brain.step.noise[i] += (3 * variance / brain.body.inertia[i, i] * brain.body.a[i]) ** 2
