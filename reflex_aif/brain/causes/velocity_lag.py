"""How much older the sensed velocity is than the sensed position, in s.

A robot's velocity is usually filtered from its positions, which makes it late, and a simulator's
is half a step behind. Beliefs keep the velocity's time, so the sensed position is ahead of them.
"""

from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Cause

LONGEST = 0.02


class VelocityLag(Cause):
    single = True

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.believe(brain, 0.0, 0.002, lifetime=1e5, least=0.0)
        brain.afferents.velocity_lag_belief = self.first

    def learn(self, brain: Brain) -> None:
        lag = min(brain.belief.mean[self.first], LONGEST)
        brain.expected.time -= lag - brain.afferents.velocity_lag
        brain.afferents.velocity_lag = lag
