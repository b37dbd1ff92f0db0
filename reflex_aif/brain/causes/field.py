"""A force field in the plane: for each direction of motion, a force for each m/s.

It has a fast part and a slow one. The fast one takes the blame for a single odd reach. The slow one
is expected to fade, so a lasting field is never quite made up for. Both spreads have one unknown
factor, which is inferred too.
"""

import math
from typing import Annotated

import numpy as np

from reflex_aif.arm.chain import Chain
from reflex_aif.arm.model import Arm
from reflex_aif.brain.parameters import Lesions, Parameters
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Cause, set_prior
from reflex_aif.compiled import Array, inner
from reflex_aif.inference.errors import involve
from reflex_aif.inference.gaussian import Gaussian

DIRECTIONS = 10  # units, each tuned to one
PART = 2 * DIRECTIONS  # beliefs: each unit's force along x, and then along y
SILENT = 0.01  # of a unit's tuning, under which it is left out
NOTICEABLE = 0.02  # the least change in the factor that is worth a pass over the covariance


class Field(Cause):
    priors: Annotated[Array, (2, 2)]  # the spread in N s/m and the lifetime in s, of each part
    width: float  # rad, of a unit's tuning; learning spreads √2 times as wide
    memory: float  # m of the hand's travel, over which the factor is judged
    excess: float  # s² − 1, where s is the factor
    firing: Annotated[Array, (DIRECTIONS,)]  # φ, in the motion that was last imagined
    speed: float

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.believe(brain, np.zeros(2 * PART), 0.0, math.inf)

    def tune(self, brain: Brain, keys: Parameters, lesions: Lesions) -> None:
        self.width, self.memory = math.radians(keys.field_tuning_deg), keys.field_memory
        fast = keys.field_fast_spread, keys.field_fast_lifetime
        slow = keys.field_slow_spread, keys.field_slow_lifetime
        for k, (spread, lifetime) in enumerate((fast, slow)):
            if (spread, lifetime) != tuple(self.priors[k]):
                self.priors[k] = spread, lifetime
                own = self.first + k * PART + np.arange(PART)
                set_prior(brain, own, spread * brain.unfamiliarity, lifetime, learnt=True)

    def resist(self, schema: Chain, body: Imagined) -> None:
        """τ = −Jᵀ |v| Σ φ_k (fast_k + slow_k), where φ is a von Mises curve and Σ φ² is near 1."""
        vx, vy = body.motion.hand_velocity[0], body.motion.hand_velocity[1]
        self.speed, direction = math.hypot(vx, vy), math.atan2(vy, vx)
        peak = math.sqrt(2 * math.sqrt(math.pi) / (DIRECTIONS * self.width))
        for unit in range(DIRECTIONS):
            away = direction - 2 * math.pi * unit / DIRECTIONS
            firing = peak * math.exp((math.cos(away) - 1) / (self.width * self.width))
            self.firing[unit] = firing
            if firing > SILENT:
                for k in range(4):  # x and y, fast and slow
                    for j in range(schema.joints):
                        torque = -self.speed * firing * body.pose.jacobian[j, k % 2]
                        involve(body.forces, j, self.first + k * DIRECTIONS + unit, torque)

    def learn(self, brain: Brain) -> None:
        """F is least in the factor s where (s × the fast spread)² = E (Σ φ_k fast_k)².

        That is the mean square of the field that could not be foreseen. s² moves toward it with
        the ground that the hand covers, since a still hand tells nothing, and is at least 1.
        """
        if not brain.learns:
            return
        belief, square = brain.belief, 0.0
        for first in (self.first, self.first + DIRECTIONS):
            mean = 0.0
            for i in range(DIRECTIONS):
                if self.firing[i] > SILENT:
                    mean += self.firing[i] * belief.mean[first + i]
                    for j in range(DIRECTIONS):
                        shared = belief.covariance[first + i, first + j]
                        square += self.firing[i] * self.firing[j] * shared
            square += mean * mean
        usual = 0.0
        for i in range(DIRECTIONS):
            usual += 2 * (self.firing[i] * self.priors[0, 0]) ** 2
        share = min(self.speed * brain.step.seconds / self.memory, 1.0)
        self.excess = max(self.excess + share * (square / usual - 1 - self.excess), 0.0)
        factor = math.sqrt(1 + self.excess)
        if abs(factor / brain.unfamiliarity - 1) > NOTICEABLE:
            _widen(belief, self.first, self.count, factor / brain.unfamiliarity)
            brain.unfamiliarity = factor


@inner
def _widen(belief: Gaussian, first: int, count: int, factor: float) -> None:
    """Multiply the spread of these beliefs, now and to come."""
    for i in range(first, first + count):
        belief.drift[i] *= factor * factor
        for j in range(belief.size):
            belief.covariance[i, j] *= factor
            belief.covariance[j, i] *= factor
