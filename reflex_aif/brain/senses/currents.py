"""A motor's measured torque, which tells how late the motor is. Its sensor's bias is inferred."""

import math

from reflex_aif.arm.chain import PerJoint
from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.errors import add_row, involve, linearise
from reflex_aif.protocol import FORCE

MEMORY = 0.1  # s over which a sensor's disagreement with the efference copy is judged
TURNS = 3  # the motors share one lag, so each update listens to only one in this many


class Currents(Cause):
    total: PerJoint  # of the samples since the last update
    samples: int
    turn: int
    mismatch: PerJoint  # its mean square

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.believe(brain, 0.0, 0.02 * arm.strength, lifetime=1e4)

    def notice(self, brain: Brain) -> None:
        if brain.afferents.fresh and brain.ticks:
            self.samples += 1
            for i in range(self.count):
                self.total[i] += brain.afferents.latest[FORCE, i]

    def sense(self, brain: Brain) -> None:
        """The mean of a step's samples is the mean of the delayed drive, plus the bias."""
        copy, belief, seconds = brain.efference, brain.belief, brain.step.seconds
        whole = abs(self.samples * brain.time_step - seconds) < brain.time_step / 10
        self.turn = (self.turn + 1) % TURNS
        for i in range(self.turn, self.count if whole else 0, TURNS):
            error = self.total[i] / self.samples - copy.mean[i] - belief.mean[self.first + i]
            if not math.isnan(error):
                excess = error * error - belief.covariance[self.first + i, self.first + i]
                self.mismatch[i] += (
                    seconds / (seconds + MEMORY / TURNS) * (max(excess, 0.0) - self.mismatch[i])
                )
                noise = brain.afferents.variance[FORCE, i] / self.samples
                row = add_row(brain.errors, error, error, max(noise, self.mismatch[i]))
                involve(brain.errors, row, self.first + i, 1.0)
                involve(brain.errors, row, copy.lag_belief, copy.mean_by_lag[i])
                involve(brain.errors, row, copy.dead_time_belief, -copy.change[i] / seconds)
                linearise(brain.errors, row, belief.mean)
        self.samples = 0
        for i in range(self.count):
            self.total[i] = 0.0
