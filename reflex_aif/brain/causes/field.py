"""A force field in the plane: for each direction of motion, a force for each m/s."""

import math

import numpy as np

from reflex_aif.arm.chain import Chain
from reflex_aif.arm.model import Arm
from reflex_aif.brain.causes.directions import DIRECTIONS, tuning
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Cause
from reflex_aif.inference.errors import involve

# The spread in N s/m and the lifetime in s of a fast part, and of a slow one. The fast one takes
# the blame for a single odd reach, which would otherwise undo much of what the slow one has learnt.
PARTS = ((3.0, 1.0), (2.5, 1e5))
SILENT = 1e-4  # of a unit's tuning, under which it is left out


class Field(Cause):
    def prepare(self, brain: Brain, arm: Arm) -> None:
        for spread, lifetime in PARTS:
            self.believe(brain, np.zeros(2 * DIRECTIONS), spread, lifetime)

    def resist(self, schema: Chain, body: Imagined) -> None:
        """τ = −Jᵀ |v| Σ φ_k (fast_k + slow_k)"""
        vx, vy = body.motion.hand_velocity[0], body.motion.hand_velocity[1]
        speed, direction = math.hypot(vx, vy), math.atan2(vy, vx)
        for unit in range(DIRECTIONS):
            firing = tuning(unit, direction)
            if firing > SILENT:
                for k in range(4):  # x and y, fast and slow
                    for j in range(schema.joints):
                        torque = -speed * firing * body.pose.jacobian[j, k % 2]
                        involve(body.forces, j, self.first + k * DIRECTIONS + unit, torque)
