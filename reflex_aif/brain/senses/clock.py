"""Noticing that `act` is not called at the rate that the controller was given."""

import math

from reflex_aif.arm.chain import PerJoint
from reflex_aif.brain.state import MISTIMED, Brain
from reflex_aif.brain.terms import Term
from reflex_aif.protocol import POSITION, VELOCITY

FEWEST, ENOUGH = 20, 200  # samples in motion, between which the pace is judged
BRISK = 0.05  # rad/s
TOLERANCE = 1.2
SLIP = 15  # samples that jitter may gain or lose besides


class Clock(Term):
    """The joints travel farther between samples than their velocities allow for, or less far."""

    last: PerJoint
    last_time: float
    samples: int
    travelled: float
    allowed: float
    pace: float  # the true time that passes for each second that is assumed to

    def notice(self, brain: Brain) -> None:
        afferents, n = brain.afferents, brain.schema.joints
        if not afferents.fresh or self.samples >= ENOUGH:
            return
        seconds, counted = afferents.time - self.last_time, False
        for i in range(n):
            v = afferents.latest[VELOCITY, i] / brain.travel[i]
            step = (afferents.latest[POSITION, i] - self.last[i]) / brain.travel[i]
            self.last[i] = afferents.latest[POSITION, i]
            noise = math.sqrt(
                afferents.variance[VELOCITY, i] + afferents.variance[POSITION, i] / (0.02 * 0.02)
            )
            if (
                brain.ticks
                and abs(v) > BRISK + 10 * noise / brain.travel[i]
                and not math.isnan(step)
            ):
                self.travelled += step * v
                self.allowed += seconds * v * v
                counted = True
        self.samples, self.last_time = self.samples + counted, afferents.time
        if self.samples >= FEWEST:
            self.pace, tolerance = self.travelled / self.allowed, TOLERANCE + SLIP / self.samples
            if not 1 / tolerance < self.pace < tolerance:
                brain.alarm = MISTIMED
