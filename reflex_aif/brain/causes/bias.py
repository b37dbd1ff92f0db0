"""A passing torque at each joint, in N m: whatever the other causes leave."""

import numpy as np

from reflex_aif.arm.algebra import cross, dot, vector
from reflex_aif.arm.chain import Chain
from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.errors import involve

LIFETIME = 0.5  # s
ACCELERATION = 0.03  # rad/s² that it gives a joint, as a rule
OF_FRICTION = 0.05
OFF_CENTRE = 0.05  # of the arm's length: how far from the hand's point it presses, as a rule


class Bias(Cause):
    def prepare(self, brain: Brain, arm: Arm) -> None:
        inertia = 1 / np.linalg.inv(arm.mass_matrix(arm.start)).diagonal()
        self.believe(brain, 0.0, ACCELERATION * arm.travel * inertia, LIFETIME)

    def attend(self, brain: Brain) -> None:
        """Its size follows the joint's friction, and its inertia while the others are free.

        Pressing with f at r from the hand's point adds the moment r × f, which the joints share.
        """
        for i in range(self.count if brain.learns and brain.ticks else 0):
            inertia = min(brain.expected.inertia[i], 1 / brain.step.mobility[i, i])
            size = ACCELERATION * brain.travel[i] * inertia
            size += OF_FRICTION * brain.body.friction[i]
            brain.belief.drift[self.first + i] = 2 * size * size / LIFETIME
        if brain.expected.pressing and brain.learns:
            force, spin = vector(brain.expected.press), brain.body.pose.spin
            gain = 2 * (OFF_CENTRE * brain.length) ** 2 * brain.step.seconds / LIFETIME
            for i in range(self.count):
                for j in range(self.count):
                    shared = dot(cross(vector(spin[i]), force), cross(vector(spin[j]), force))
                    brain.belief.covariance[self.first + i, self.first + j] += gain * shared

    def resist(self, schema: Chain, body: Imagined) -> None:
        for i in range(self.count):
            involve(body.forces, i, self.first + i, 1.0)
