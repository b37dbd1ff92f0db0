"""How late the motors' torque is, in s: it waits for a dead time, and then follows with a lag."""

from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.errors import involve

LONGEST = 0.1


class Lag(Cause):
    single = recorded = True

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.believe(brain, 0.0, 0.005, lifetime=1e5, least=0.0)
        brain.efference.lag_belief = self.first

    def attend(self, brain: Brain) -> None:
        brain.efference.lag = min(brain.belief.mean[self.first], LONGEST)

    def drive(self, brain: Brain) -> None:
        for i in range(brain.schema.joints):
            involve(brain.body.forces, i, self.first, -brain.efference.mean_by_lag[i])


class DeadTime(Cause):
    """It includes whatever the senses are older than they say."""

    single = recorded = True

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.believe(brain, 0.0, 0.003, lifetime=1e5, least=0.0)
        brain.efference.dead_time_belief = self.first

    def attend(self, brain: Brain) -> None:
        brain.efference.dead_time = min(brain.belief.mean[self.first], LONGEST)

    def drive(self, brain: Brain) -> None:
        for i in range(brain.schema.joints):
            involve(
                brain.body.forces, i, self.first, brain.efference.change[i] / brain.step.seconds
            )
