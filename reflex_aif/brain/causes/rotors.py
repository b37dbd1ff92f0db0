"""The inertia of each motor's rotor, as its joint feels it, in kg m²."""

import numpy as np

from reflex_aif.arm.chain import Chain, PerJoint
from reflex_aif.arm.dynamics import GRAVITY
from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.errors import involve
from reflex_aif.inference.gaussian import Gaussian, credible, spread
from reflex_aif.protocol import VELOCITY

PLAIN = 0.5  # rad/s²: senses that show this much acceleration in one step show a rotor directly


class Rotors(Cause):
    """A rotor may be nothing, or a thousand times its link, so doubt is taken both ways.

    Action takes a doubtful rotor as light, since a reflex that is too stiff shakes. The more a
    rotor would outweigh its links, the surer the brain has to be. With noisy senses perception
    takes it as heavy, since a light one would promise more motion to learn from than there is.
    """

    blur: PerJoint  # the variance of an acceleration as it is sensed
    heavy: PerJoint  # the rotor that perception takes
    negligible: PerJoint
    recorded = True

    def prepare(self, brain: Brain, arm: Arm) -> None:
        torque = np.minimum(2 * arm.effort, arm.mass.sum() * GRAVITY * arm.length / arm.travel)
        scale = 0.01 * arm.length * torque / arm.travel
        self.believe(brain, 0.0, scale, lifetime=2e5, least=0.0)
        self.negligible[: arm.joints] = 0.03 * scale

    def attend(self, brain: Brain) -> None:
        for i in range(self.count):
            self.blur[i] = 2 * brain.afferents.variance[VELOCITY, i] / brain.expected.step**2
            share = self.blur[i] / (self.blur[i] + (PLAIN * brain.travel[i]) ** 2)
            doubt = share * spread(brain.belief, self.first + i) / 2
            self.heavy[i] = max(brain.belief.mean[self.first + i], doubt)

    def weigh(self, belief: Gaussian, schema: Chain, body: Imagined) -> None:
        for i in range(self.count):
            rotor, links = belief.mean[self.first + i], body.inertia[i, i]
            sure = credible(
                belief, self.first + i, 2 + 1.5 * rotor / (rotor + 5 * links), self.negligible[i]
            )
            body.inertia[i, i] += sure if body.cautious else self.heavy[i]

    def resist(self, schema: Chain, body: Imagined) -> None:
        for i in range(self.count):
            involve(body.forces, i, self.first + i, body.a[i])

    def drive(self, brain: Brain) -> None:
        """τ = R a is a product, so doubt about R and about a together make a noise of torque.

        A joint that may be stuck says nothing of its rotor, so its slope is taken back.
        """
        for i in range(self.count):
            if not brain.sliding[i]:
                involve(brain.body.forces, i, self.first + i, -brain.body.a[i])
            doubt = spread(brain.belief, self.first + i)
            by_rotor = min(doubt / brain.body.inertia[i, i], 1.0) * brain.body.a[i]
            by_senses = max(doubt - self.heavy[i], 0.0) ** 2 * self.blur[i]
            brain.step.noise[i] += 9 * min(doubt, self.heavy[i]) ** 2 * by_rotor**2 + by_senses
