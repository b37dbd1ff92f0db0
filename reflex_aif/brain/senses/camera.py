"""A camera that shows a robot's hand. Its precision is inferred from its errors."""

import math

from reflex_aif.arm.algebra import dot, store, subtract, vector
from reflex_aif.arm.chain import Point
from reflex_aif.arm.model import Arm
from reflex_aif.brain.senses.sight import add_sight, look_back
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.inference.errors import linearise

FIRST_NOISE = 0.003  # of the arm's length, as are the next two
LEAST_NOISE = 1e-4
USELESS = 0.02
MEMORY = 30  # frames


class Camera(Term):
    frame: Point
    time: float  # at which it was taken
    waiting: bool  # it is yet to be used
    frames: int
    variance: float
    distrusted: bool

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.variance, brain.afferents.sighted = (FIRST_NOISE * arm.length) ** 2, -math.inf

    def notice(self, brain: Brain) -> None:
        """A frame that repeats the last one exactly is no news."""
        seen = vector(brain.afferents.seen)
        if not math.isnan(dot(seen, seen)) and seen != vector(self.frame):
            store(self.frame, seen)
            self.time, self.waiting = brain.afferents.seen_time, True

    def sense(self, brain: Brain) -> None:
        if not self.waiting or self.time > brain.belief_time + brain.time_step / 2:
            return
        look_back(brain, self.time)
        error = subtract(vector(self.frame), vector(brain.body.pose.hand))
        own = 0.0  # the part of the error's square that doubt about the posture accounts for
        for i in range(brain.schema.joints):
            lever = vector(brain.body.pose.jacobian[i])
            own += brain.belief.covariance[i, i] * dot(lever, lever)
        self.waiting, self.frames = False, self.frames + 1
        noise = max((dot(error, error) - own) / 3, (LEAST_NOISE * brain.length) ** 2)
        self.variance += (noise - self.variance) / min(self.frames + 1, MEMORY)
        self.distrusted = self.variance > (USELESS * brain.length) ** 2
        if not self.distrusted:
            brain.afferents.sighted = brain.belief_time
        for k in range(3):
            row = add_sight(brain, self.time, k, error[k], self.variance)
            linearise(brain.errors, row, brain.belief.mean)
