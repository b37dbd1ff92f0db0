"""At rest a person expects what they feel, and attenuates that to move (Brown et al. 2013)."""

import math

from reflex_aif.brain.parameters import Lesions, Parameters
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.inference.errors import add_row, involve
from reflex_aif.protocol import FORCE, VELOCITY


class Stillness(Term):
    """`attenuation` divides this prior's precision around a movement.

    Its square root divides the pull of the perceived posture on the expected one, and a smaller
    power the precision of the evidence for an outside force.
    """

    attenuation: float  # this and the next eight are keys, which `Parameters` explains
    after_movement: float
    recovery_time: float
    unrest: float
    spread: float
    persistence: float
    coasting_time: float
    force_noise: float
    force_attenuation: float
    lost: bool
    attenuated: float  # from 0 at rest to 1 in movement

    def tune(self, brain: Brain, keys: Parameters, lesions: Lesions) -> None:
        self.attenuation, self.lost = keys.attenuation, lesions.attenuation_lost
        self.after_movement, self.recovery_time = keys.attenuation_hold, keys.attenuation_recovery
        self.unrest, self.spread = keys.attenuation_threshold, keys.stillness_spread
        self.persistence, self.coasting_time = keys.tendon_persistence, keys.coasting_time
        self.force_noise, self.force_attenuation = keys.torque_noise, keys.force_attenuation

    def attend(self, brain: Brain) -> None:
        expected = brain.expected
        recent = expected.time < expected.rested + self.after_movement
        recent = recent or expected.astray > self.unrest
        if expected.moving or (recent and not expected.relaxed):
            self.attenuated = 1.0
        else:
            self.attenuated *= math.exp(-expected.step / self.recovery_time)
        brain.alertness = math.sqrt(self.attenuation) ** (1.0 if self.lost else 1 - self.attenuated)
        variance = self.force_noise**2 / brain.alertness ** (2 * self.force_attenuation)
        brain.least_unexplained = variance * 0.004 / expected.step

    def expect(self, brain: Brain) -> None:
        """The acceleration is what the tendons say it is."""
        n, body = brain.schema.joints, brain.body
        variance = self.attenuation * (self.spread / brain.alertness) ** 2
        for i in range(n):
            felt = -brain.expected.motion[VELOCITY, i] / self.coasting_time
            for j in range(n):
                net = brain.afferents.latest[FORCE, j] - body.torque[j]
                felt += self.persistence * brain.step.mobility[i, j] * net
            if not math.isnan(felt):
                involve(brain.errors, add_row(brain.errors, felt, felt, variance), i, 1.0)
