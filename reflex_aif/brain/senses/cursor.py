"""A person's sight of the hand, or of a cursor that stands for it.

Neither sense is exact: the felt hand h(q) is off by b, and the seen one by c, and both errors last
a while. So the hand is believed to be at h(q) + b, and is expected to be seen at h(q) + b + c.
That puts it between the two, where their precisions say (van Beers et al. 1999).
"""

import math

import numpy as np

from reflex_aif.arm.algebra import scale, subtract, vector
from reflex_aif.arm.model import Arm
from reflex_aif.brain.parameters import Lesions, Parameters
from reflex_aif.brain.senses.sight import add_sight, look_back
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term, set_prior
from reflex_aif.brain.visuomotor.learner import Learner, inform
from reflex_aif.brain.visuomotor.reach import Reach, mapped, observe, ownership
from reflex_aif.inference.errors import involve, linearise
from reflex_aif.inference.gaussian import declare

FLICKER = 0.025  # s: the seen hand also has a white noise, which averages to c's size in this time


class Cursor(Term):
    first: int  # b and then c, each in x and y
    precision: float  # m⁻², of c
    felt_spread: float  # m, of b
    lifetime: float  # s, of b and c
    planning_time: float  # s from seeing a target, as late as the hand is seen, to setting out
    heeded: bool  # the hand is steered by it
    learner: Learner
    reach: Reach  # the latest one out from the start, as are the rest
    reaches: int  # its number
    outward: bool  # it is still the goal
    follows: bool  # the cursor was taken to follow the hand as it set out
    direction: float  # of its target, in degrees
    target_size: float

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.first = declare(brain.belief, np.zeros(4), 0.0)
        self.reach.home[:], self.heeded = arm.hand_position(arm.start), True

    def tune(self, brain: Brain, keys: Parameters, lesions: Lesions) -> None:
        inform(self.learner, keys, keys.learning)
        self.planning_time = keys.planning_time
        felt, precision, lifetime = keys.felt_spread, keys.visual_precision, keys.offset_lifetime
        b = self.first + np.arange(2)
        if (felt, lifetime) != (self.felt_spread, self.lifetime):
            set_prior(brain, b, felt, lifetime)
        if precision and (precision, lifetime) != (self.precision, self.lifetime):
            set_prior(brain, b + 2, precision**-0.5, lifetime)
        self.felt_spread, self.precision, self.lifetime = felt, precision, lifetime

    def sense(self, brain: Brain) -> None:
        afferents, mean = brain.afferents, brain.belief.mean
        brain.reaction_time = brain.seen_age + self.planning_time
        look_back(brain, afferents.seen_time)
        felt, seen = vector(brain.body.pose.hand), vector(afferents.seen)
        observe(self.reach, felt, seen, afferents.seen_time, brain.seen_age, brain.step.seconds)
        if self.heeded and self.precision and not math.isnan(seen[0]):
            error = scale(ownership(self.reach), subtract(mapped(self.reach, seen, -1.0), felt))
            variance = FLICKER / brain.step.seconds / self.precision
            for k in range(2):
                b, c = self.first + k, self.first + 2 + k
                row = add_sight(
                    brain, afferents.seen_time, k, error[k] - mean[b] - mean[c], variance
                )
                involve(brain.errors, row, b, 1.0)
                involve(brain.errors, row, c, 1.0)
                linearise(brain.errors, row, mean)

    def learn(self, brain: Brain) -> None:
        for k in range(2):
            brain.expected.offset[k] = brain.belief.mean[self.first + k]
