"""At rest a person expects what they feel, and attenuates that to move (Brown et al. 2013)."""

import math

from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.inference.errors import add_row, involve
from reflex_aif.protocol import FORCE, VELOCITY

AFTER_MOVEMENT = 0.5  # s for which attenuation outlasts a movement
RECOVERY_TIME = 0.1  # s in which it then fades
UNREST = 0.003  # of the arm's length: an error that calls for a movement
SPREAD = 0.7  # rad/s²: how closely the tendons fix the expected acceleration, at rest
PERSISTENCE = 0.5  # the share of a late tendon signal that is expected still to hold
COASTING_TIME = 0.4  # s in which motion that no force keeps up is expected to die away
FORCE_NOISE = 1.5  # N m that go unexplained in each 4 ms, during movement
FORCE_ATTENUATION = 0.17  # the power of the spindles' attenuation that this has


class Stillness(Term):
    """`attenuation` divides this prior's precision around a movement.

    Its square root divides the pull of the perceived posture on the expected one, and a smaller
    power the precision of the evidence for an outside force.
    """

    attenuation: float
    lost: bool
    attenuated: float  # from 0 at rest to 1 in movement

    def attend(self, brain: Brain) -> None:
        expected = brain.expected
        recent = expected.time < expected.rested + AFTER_MOVEMENT or expected.astray > UNREST
        if expected.moving or (recent and not expected.relaxed):
            self.attenuated = 1.0
        else:
            self.attenuated *= math.exp(-expected.step / RECOVERY_TIME)
        brain.alertness = math.sqrt(self.attenuation) ** (1.0 if self.lost else 1 - self.attenuated)
        variance = FORCE_NOISE * FORCE_NOISE / brain.alertness**FORCE_ATTENUATION
        brain.least_unexplained = variance * 0.004 / expected.step

    def expect(self, brain: Brain) -> None:
        """The acceleration is what the tendons say it is."""
        n, body = brain.schema.joints, brain.body
        variance = self.attenuation * (SPREAD / brain.alertness) ** 2
        for i in range(n):
            felt = -brain.expected.motion[VELOCITY, i] / COASTING_TIME
            for j in range(n):
                net = brain.afferents.latest[FORCE, j] - body.torque[j]
                felt += PERSISTENCE * brain.step.mobility[i, j] * net
            if not math.isnan(felt):
                involve(brain.errors, add_row(brain.errors, felt, felt, variance), i, 1.0)
