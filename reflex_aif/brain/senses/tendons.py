"""Muscles are noisy, and their tendon organs tell by how much they missed the efference copy."""

import math

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.errors import add_row, involve
from reflex_aif.protocol import FORCE

LIFETIME = 0.03  # s, of an error in the muscles' torque
AT_REST = 0.1  # N m, its spread
OF_DRIVE = 0.1  # and the share of the torque that adds to that


class Tendons(Cause):
    learnt = False

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.believe(brain, np.zeros(arm.joints), AT_REST, LIFETIME)

    def attend(self, brain: Brain) -> None:
        for i in range(self.count):
            size = AT_REST + OF_DRIVE * abs(brain.efference.torque[i])
            brain.belief.drift[self.first + i] = 2 * size * size / LIFETIME

    def drive(self, brain: Brain) -> None:
        for i in range(self.count):
            brain.body.torque[i] -= brain.belief.mean[self.first + i]
            involve(brain.body.forces, i, self.first + i, -1.0)

    def sense(self, brain: Brain) -> None:
        for i in range(self.count):
            excess = brain.afferents.latest[FORCE, i] - brain.efference.torque[i]
            if not math.isnan(excess):
                row = add_row(brain.errors, excess, excess, brain.afferents.variance[FORCE, i])
                involve(brain.errors, row, self.first + i, 1.0)
