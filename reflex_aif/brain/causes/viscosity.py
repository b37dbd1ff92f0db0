"""Each joint's viscosity, in N m s/rad."""

from reflex_aif.arm.chain import Chain
from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.errors import involve
from reflex_aif.inference.gaussian import Gaussian


class Viscosity(Cause):
    def prepare(self, brain: Brain, arm: Arm) -> None:
        scale = 0.01 * arm.strength / arm.travel + 0.5 * arm.damping
        self.believe(brain, arm.damping, scale, lifetime=1e6, least=0.0)

    def weigh(self, belief: Gaussian, schema: Chain, body: Imagined) -> None:
        for i in range(self.count):
            body.viscosity[i] = belief.mean[self.first + i]

    def resist(self, schema: Chain, body: Imagined) -> None:
        for i in range(self.count):
            involve(body.forces, i, self.first + i, body.v[i])
