"""The joints' sensed position and velocity, and the precision of every proprioceptive channel."""

import math

from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.inference.errors import add_row, involve
from reflex_aif.protocol import FORCE, POSITION, VELOCITY, Signals

MEMORY = 0.1  # s over which a channel's noise is judged
FIRST_DOUBT = (1.0, 100.0, 1e4)  # each sense's variance at first, times `sensory_precision`
DOUBT_KEPT = 0.6  # with each sample


class Joints(Term):
    """A channel's noise is inferred from its roughness, which smooth motion cannot explain.

    Second differences of white noise have six times its variance. Position's are taken after what
    the velocity accounts for, so a position that disagrees with its velocity counts as noisy.
    """

    least: Signals  # variance
    last: Signals
    last_time: float
    last_change: Signals
    roughness: Signals
    samples: int
    doubt: float

    def prepare(self, brain: Brain, arm: Arm) -> None:
        position, velocity, force = (2e-2, 5e-2, 0.03) if arm.muscles else (1e-6, 2e-4, 1e-3)
        self.least[:2, : arm.joints] = (position * arm.travel) ** 2, (velocity * arm.travel) ** 2
        self.least[FORCE], self.last[:], self.last_change[:] = force**2, math.nan, math.nan
        self.doubt = 1.0

    def notice(self, brain: Brain) -> None:
        afferents = brain.afferents
        if not afferents.fresh:
            return
        seconds, now = afferents.time - self.last_time, afferents.latest
        self.samples += 1
        self.doubt *= DOUBT_KEPT if self.samples < 100 else 0.0
        rate = max(1 / max(self.samples - 2, 1), brain.time_step / MEMORY)
        doubt = self.doubt / max(brain.sensory_precision, 1.0)
        for i in range(brain.schema.joints):
            speed = (now[VELOCITY, i] + self.last[VELOCITY, i]) / 2
            if math.isnan(speed):
                speed = brain.belief.mean[brain.schema.joints + i]
            for sense in range(3):
                change = now[sense, i] - self.last[sense, i]
                change -= seconds * speed if sense == POSITION else 0.0
                bend = change - self.last_change[sense, i]
                self.last[sense, i], self.last_change[sense, i] = now[sense, i], change
                if not math.isnan(bend):
                    self.roughness[sense, i] += rate * (bend * bend / 6 - self.roughness[sense, i])
                noise = self.roughness[sense, i] + doubt * FIRST_DOUBT[sense]
                afferents.variance[sense, i] = noise + self.least[sense, i]
        self.last_time = afferents.time

    def sense(self, brain: Brain) -> None:
        afferents, n = brain.afferents, brain.schema.joints
        for order in range(2):
            for i in range(n):
                reading = afferents.latest[order, i]
                if not math.isnan(reading):
                    row = add_row(brain.errors, reading, reading, afferents.variance[order, i])
                    involve(brain.errors, row, order * n + i, 1.0)
                    if order == POSITION and afferents.velocity_lag_belief:
                        lag = afferents.velocity_lag_belief
                        involve(brain.errors, row, lag, brain.belief.mean[n + i])
