"""A term of the generative model: one sense, prior or cause, and the moments at which it acts."""

import math
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.chain import Chain
from reflex_aif.arm.model import Arm
from reflex_aif.brain.parameters import Lesions, Parameters
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.compiled import Array, Indices
from reflex_aif.descending import Prediction
from reflex_aif.inference.gaussian import Gaussian, declare
from reflex_aif.parts import Part, each


class Term(Part):
    """A term defines those of these methods that it needs. All but the first two are compiled."""

    def prepare(self, brain: Brain, arm: Arm) -> None:
        """Once: set its own fields, and declare its beliefs."""

    def tune(self, brain: Brain, keys: Parameters, lesions: Lesions) -> None:
        """Then, and whenever a key of the scene changes: take the values that it needs."""

    def notice(self, brain: Brain) -> None:
        """At each tick: look at the afferents as they arrive."""

    def attend(self, brain: Brain) -> None:
        """Before perception: set precisions."""

    def weigh(self, belief: Gaussian, schema: Chain, body: Imagined) -> None:
        """Add to the imagined body's inertia, viscosity or friction."""

    def resist(self, schema: Chain, body: Imagined) -> None:
        """Add to `body.forces` the torque that the imagined motion takes for each unit of it."""

    def drive(self, brain: Brain) -> None:
        """Add to `brain.body.forces` how the effectors fall short of the efference copy."""

    def sense(self, brain: Brain) -> None:
        """Add rows about `brain.belief` to `brain.errors`."""

    def learn(self, brain: Brain) -> None:
        """After perception: update what it keeps outside `brain.belief`."""

    def heed(self, brain: Brain) -> None:
        """Before expectation: draw the expected motion to the perceived, closing `brain.gap`."""

    def expect(self, brain: Brain) -> None:
        """Add rows about the expected acceleration to `brain.errors`."""

    def correct(self, brain: Brain) -> None:
        """Add to `brain.long_loop`, the torque that is predicted on account of `brain.gap`."""


class Cause(Term):
    """A term with beliefs of its own, which are `count` of the brain's from `first` on."""

    first: int
    count: int
    single: ClassVar[bool] = False  # it is one number, whatever the arm
    learnt: ClassVar[bool] = True  # `learning = false` holds it where it is
    recorded: ClassVar[bool] = False  # in the trace

    def believe(
        self,
        brain: Brain,
        usual: ArrayLike,
        spread: ArrayLike,
        lifetime: float,
        least: float = -math.inf,
    ) -> None:
        """Declare beliefs, as `inference.gaussian.declare` does."""
        first = declare(brain.belief, usual, spread, lifetime, least)
        self.first = self.first or first
        self.count += np.broadcast(usual, spread).size


class Channels(Term):
    """The term that translates between the brain's joints and the spine's channels."""

    def ascend(self, brain: Brain, afferents: Array, out: Array) -> None:
        """The joints' position, velocity and torque that the afferents tell of."""

    def exert(self, brain: Brain, force: Array, out: Array) -> None:
        """The joints' torques, when the channels make these forces."""

    def recruit(self, brain: Brain, out: Prediction) -> None:
        """At each update: translate the predicted torque and the precisions."""

    def predict(self, brain: Brain, out: Prediction) -> None:
        """At each tick: translate the predicted motion."""


def set_prior(
    brain: Brain, own: Indices, spread: float, lifetime: float, learnt: bool = False
) -> None:
    """Doubt these beliefs afresh, by a new prior. If they are `learnt`, that waits for learning."""
    belief, variance = brain.belief, spread * spread
    belief.fading[own] = 1 / lifetime
    if learnt and not brain.learns:
        brain.put_by[0, own], brain.put_by[1, own] = variance, 2 * variance / lifetime
    else:
        belief.covariance[own] = belief.covariance[:, own] = 0.0
        belief.covariance[own, own], belief.drift[own] = variance, 2 * variance / lifetime


notice, attend, learn = each(Term.notice), each(Term.attend), each(Term.learn)
weigh, resist, drive = each(Term.weigh), each(Term.resist), each(Term.drive)
sense, heed = each(Term.sense), each(Term.heed)
expect, correct = each(Term.expect), each(Term.correct)
ascend, exert = each(Channels.ascend), each(Channels.exert)
recruit, predict = each(Channels.recruit), each(Channels.predict)
