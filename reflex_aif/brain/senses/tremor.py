"""Reflexes that make the arm shake lose precision until it stops."""

import math

from reflex_aif.arm.chain import PerJoint
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.protocol import VELOCITY

SWING = 0.02  # rad/s of velocity error, beyond the noise, that counts as a swing
QUICK = 8.0  # delays of the loop, within which a swing back continues a tremor
TREMOR = 4  # swings in a row
CALMING = 0.8  # factor on the reflexes' bandwidth for each further swing
LEAST = 0.1
RECOVERY = 0.5  # s in which the bandwidth comes back, after the first tremor
RELAPSE = 3.0  # factor on that time for each further one
STEADY = 0.95  # the steadiness below which a force on the hand may be only the arm's own shaking


class Tremor(Term):
    """The model has no elastic joints, for one. While the arm shakes, little is learnt.

    Chatter against a surface says nothing of the arm, so it softens the reflexes only until
    the hand leaves.
    """

    side: PerJoint  # of the last swing
    when: PerJoint
    swings: PerJoint  # in a row
    calmed: float  # when the bandwidth was last lowered
    tremors: int
    in_contact: bool
    leant: bool  # the hand has pressed on that contact, or yielded to it
    free_steadiness: float  # as they were before it
    free_tremors: int

    def learn(self, brain: Brain) -> None:
        n, time, shaking = brain.schema.joints, brain.belief_time, False
        for i in range(n):
            error = brain.gap[VELOCITY, i]
            noise = 3 * math.sqrt(brain.afferents.variance[VELOCITY, i])
            if abs(error) > SWING * brain.travel[i] + noise and error * self.side[i] <= 0:
                self.swings[i] = (
                    self.swings[i] + 1 if time - self.when[i] < QUICK * brain.loop_delay else 1
                )
                self.side[i], self.when[i] = math.copysign(1.0, error), time
                shaking |= self.swings[i] >= TREMOR
            if self.swings[i] >= TREMOR - 1 and time - self.when[i] < QUICK * brain.loop_delay:
                torque = brain.expected.inertia[i] * error / brain.loop_delay
                brain.unexplained[i] = max(brain.unexplained[i], 10 * torque * torque)
        if brain.belief.sparing and not self.in_contact:
            self.free_steadiness, self.free_tremors = brain.steadiness, self.tremors
        elif self.in_contact and not brain.belief.sparing and self.leant:
            brain.steadiness, self.tremors = self.free_steadiness, self.free_tremors
        self.in_contact = brain.belief.sparing
        self.leant = self.in_contact and (self.leant or brain.expected.pressing)
        recovery = RECOVERY * RELAPSE ** min(self.tremors - 1, 10)
        if not self.leant:
            brain.steadiness += min(brain.step.seconds / recovery, 1.0) * (1 - brain.steadiness)
        if shaking and time - self.calmed > 2 * brain.loop_delay:
            self.tremors += time - self.calmed > 30 * brain.loop_delay or not self.tremors
            brain.steadiness, self.calmed = max(CALMING * brain.steadiness, LEAST), time
