"""An outside force on a robot's hand, in N: as a rule none, and now and then large."""

import math

import numpy as np

from reflex_aif.arm.algebra import dot, store, vector
from reflex_aif.arm.chain import Chain, Point
from reflex_aif.arm.dynamics import GRAVITY
from reflex_aif.arm.model import Arm
from reflex_aif.brain.causes.hand_force import resist_force
from reflex_aif.brain.parameters import Lesions, Parameters
from reflex_aif.brain.senses.tremor import STEADY
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.gaussian import rule_out

USUAL = 0.004  # of the arm's weight: its spread when nothing touches the hand
LIFETIME = 0.5  # s
JUMP = 0.3  # of the square of a surprising force, which its variance gains
RESTLESS = 0.3  # of a force that is there, which adds to that spread
PRESSING = 5.0  # times the usual spread, while the hand is pressing
PLAIN = 25.0  # times the usual spread: a force that keeps the body from being learnt
SETTLING = 0.3  # s for which it still does, once it has gone
SINKING = 0.005  # of the arm's length in a second, at which a load takes a yielding hand down
WEIGHING = 0.6  # s for which a force must act along gravity to be taken for a change of load


class Contact(Cause):
    """Its prior has heavy tails: a surprise lets it jump, and the larger it is the freer it moves.

    So it takes a push, and leaves the payload alone. Only a force that stays vertical, and does
    not keep the hand from its path, is handed over to the payload.
    """

    usual: float  # N
    precision: float  # a factor on that of so slight a force
    jolt: float  # N², the square of the force that would explain the last step's surprise
    settling: float  # s until the body is learnt again
    leaning: bool  # it has pressed or yielded, and that force is not yet forgotten
    vertical: float  # s for which it has looked like a weight
    last: Point  # the last force that was plainly there
    turns: float  # how often it has lately turned about
    recorded = True

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.usual = USUAL * arm.mass.sum() * GRAVITY
        self.believe(brain, np.zeros(3), self.usual, LIFETIME)
        brain.contact_belief = self.first

    def tune(self, brain: Brain, keys: Parameters, lesions: Lesions) -> None:
        self.precision = keys.contact_precision

    def resist(self, schema: Chain, body: Imagined) -> None:
        resist_force(self.first, schema, body)

    def sense(self, brain: Brain) -> None:
        """A contact is modelled too roughly to tell of the body, so what is known of that stays."""
        torque = lever = 0.0
        for i in range(brain.schema.joints):
            arm = vector(brain.body.pose.jacobian[i])
            torque += brain.startle[i] / brain.travel[i] ** 2
            lever += dot(arm, arm) / brain.travel[i] ** 4
        self.jolt = torque / lever
        felt = self.jolt + dot(vector(brain.contact), vector(brain.contact))
        plain = felt > (PLAIN * self.usual) ** 2 and brain.steadiness > STEADY
        touched = brain.expected.pressing or plain
        self.settling = SETTLING if touched else self.settling - brain.step.seconds
        brain.belief.sparing = self.settling > 0
        self.leaning |= brain.expected.pressing
        if self.leaning and self.settling < SETTLING / 2:
            self.leaning = False  # what is left of that force would be blamed on the body
            for k in range(self.first, self.first + 3):
                rule_out(brain.belief, k)

    def learn(self, brain: Brain) -> None:
        if not brain.learns:
            return
        belief, load, z = brain.belief, brain.payload_belief, self.first + 2
        force = vector(belief.mean[self.first : z + 1])
        store(brain.contact, force)
        size = math.sqrt(dot(force, force))
        self.turns = self.turns / (1 + brain.step.seconds / LIFETIME)
        if dot(force, vector(self.last)) < 0 and size > 5 * self.usual:
            self.turns += 1
        if size > 5 * self.usual:
            store(self.last, force)
        trust = brain.steadiness**8 / (1 + (self.turns / 1.5) ** 8)  # a tremor is no contact
        restless = self.usual**2 / self.precision + trust * (RESTLESS * size) ** 2
        if brain.expected.pressing:  # the contact is then expected to come, and to last
            restless += (PRESSING * self.usual) ** 2
        for k in range(self.first, z + 1):
            belief.fading[k] = 0.0 if brain.expected.pressing else 1 / LIFETIME
            belief.covariance[k, k] += JUMP * trust * self.jolt
            belief.drift[k] = 2 * restless / LIFETIME

        mass = -force[2] / GRAVITY
        sinking = brain.body.motion.hand_velocity[2] < -SINKING * brain.length
        like_weight = (
            abs(force[2]) > max(0.9 * size, 2 * self.usual) and belief.mean[load] + 0.7 * mass > 0
        )
        like_weight &= not brain.expected.pressing or (mass > 0 and sinking)
        self.vertical = self.vertical + brain.step.seconds if like_weight else 0.0
        if self.vertical > WEIGHING and belief.drift[load] > 0:
            belief.mean[load] += mass
            belief.mean[z], self.vertical = 0.0, 0.0
            belief.covariance[load, load] += (0.3 * mass) ** 2
