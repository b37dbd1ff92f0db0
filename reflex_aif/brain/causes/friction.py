"""Each joint's dry friction, in N m."""

import math

from reflex_aif.arm.chain import Chain, PerJoint
from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.errors import involve
from reflex_aif.inference.gaussian import Gaussian, credible, spread
from reflex_aif.protocol import POSITION, VELOCITY

STUCK = 3e-4  # rad by which a joint at rest must be off its expected position, beyond the noise
CREEP = 0.005  # rad/s beyond the noise, at which a joint is only turning about, and is not stuck
PRESSING = 0.5  # of its reflex's torque that is added in each delay of the loop
LOOSE = 5.0  # a joint's inertia with the others locked, over that with them free
EASING = 1.0  # s of sliding in which that is taken back


class Friction(Cause):
    """Only a joint that slides shows its friction, and a soft reflex may never make it slide.

    So while a joint is stuck, the torque that fails to move it is expected of its friction, until
    that is more than the belief allows.
    """

    withstood: PerJoint
    negligible: PerJoint
    recorded = True

    def prepare(self, brain: Brain, arm: Arm) -> None:
        scale = 0.02 * arm.strength + 0.5 * arm.friction
        self.believe(brain, arm.friction, scale, lifetime=1e5, least=0.0)
        self.negligible[: arm.joints] = 0.03 * scale

    def weigh(self, belief: Gaussian, schema: Chain, body: Imagined) -> None:
        for i in range(self.count):
            own = self.first + i
            body.friction[i], body.friction_doubt[i] = belief.mean[own], spread(belief, own)
            body.sure_friction[i] = max(
                credible(belief, own, 3.0, self.negligible[i]), self.withstood[i]
            )

    def resist(self, schema: Chain, body: Imagined) -> None:
        for i in range(self.count):
            involve(body.forces, i, self.first + i, body.slip[i])

    def learn(self, brain: Brain) -> None:
        seconds = brain.step.seconds
        for i in range(self.count):
            gap, noise = (
                abs(brain.gap[POSITION, i]),
                math.sqrt(brain.afferents.variance[POSITION, i]),
            )
            speed = abs(brain.belief.mean[brain.schema.joints + i])
            still = CREEP * brain.travel[i] + 4 * math.sqrt(brain.afferents.variance[VELOCITY, i])
            if brain.sliding[i]:
                self.withstood[i] /= 1 + seconds / EASING
            elif speed < still and gap > STUCK * brain.travel[i] + 5 * noise:
                # In a long chain a joint gives far more easily than its stiffness would suggest.
                looseness = brain.body.inertia[i, i] * brain.step.mobility[i, i] / LOOSE
                torque = brain.stiffness[i] * gap / max(looseness, 1.0)
                self.withstood[i] += PRESSING * torque * seconds / brain.loop_delay
            allowed = max(
                brain.belief.mean[self.first + i], 2 * spread(brain.belief, self.first + i)
            )
            self.withstood[i] = min(self.withstood[i], allowed)
