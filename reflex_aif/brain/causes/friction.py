"""Each joint's dry friction, in N m."""

from reflex_aif.arm.chain import Chain
from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.errors import involve
from reflex_aif.inference.gaussian import Gaussian, credible, spread


class Friction(Cause):
    recorded = True

    def prepare(self, brain: Brain, arm: Arm) -> None:
        scale = 0.02 * arm.strength + 0.5 * arm.friction
        self.believe(brain, arm.friction, scale, lifetime=1e5, least=0.0)

    def weigh(self, belief: Gaussian, schema: Chain, body: Imagined) -> None:
        for i in range(self.count):
            own = self.first + i
            body.friction[i], body.friction_doubt[i] = belief.mean[own], spread(belief, own)
            body.sure_friction[i] = credible(belief, own)

    def resist(self, schema: Chain, body: Imagined) -> None:
        for i in range(self.count):
            involve(body.forces, i, self.first + i, body.slip[i])
