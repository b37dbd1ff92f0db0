"""The models of adaptation, a trial at a time: ours, and its two rivals.

A rival keeps one state for all directions, as its authors' does.
"""

import math

from reflex_aif.brain.visuomotor.learner import Learner, learn, pause, plan
from reflex_aif.compiled import Record
from reflex_aif.parts import Anatomy, Part, each
from reflex_aif.world.conditions import Conditions, target_size

# Of PEA, in degrees (Zhang et al. 2024)
CURSOR_SPREAD, TARGET_SPREAD = 1.853, 5.05


class Angles(Record):
    """Of one trial, in degrees from the target."""

    hand: float
    aim: float
    cursor: float  # NaN if it is not seen


class Adapter(Part):
    def foresee(self, trial: Conditions, angles: Angles) -> None:
        """Set the hand's angle and the aim."""

    def update(self, trial: Conditions, angles: Angles) -> None:
        """Learn from where the hand and the cursor went."""


foresee, update = each(Adapter.foresee), each(Adapter.update)


class Inference(Adapter):
    """The simulated person."""

    learner: Learner

    def foresee(self, trial: Conditions, angles: Angles) -> None:
        if trial.pause:
            pause(self.learner, trial.pause)
        angles.hand = plan(self.learner, trial.target_deg, not trial.aim_straight, trial.report_aim)
        angles.aim = self.learner.aim

    def update(self, trial: Conditions, angles: Angles) -> None:
        size, delay = target_size(trial), trial.feedback_delay
        learn(self.learner, angles.hand, angles.cursor, trial.gain, size, delay)


class TwoRates(Adapter):
    """x ← A x − B e, for a slow part and a fast one, which is the aim (Smith et al. 2006)."""

    fast_retention: float
    fast_rate: float
    slow_retention: float
    slow_rate: float
    fast: float
    slow: float

    def foresee(self, trial: Conditions, angles: Angles) -> None:
        angles.hand, angles.aim = self.fast + self.slow, self.fast

    def update(self, trial: Conditions, angles: Angles) -> None:
        error = 0.0 if math.isnan(angles.cursor) else angles.cursor
        self.fast = self.fast_retention * self.fast - self.fast_rate * error
        self.slow = self.slow_retention * self.slow - self.slow_rate * error


class PerceptualError(Adapter):
    """x ← A x − B x̂, where x̂ is the precision-weighted mean of cursor, felt hand and target."""

    retention: float
    rate: float
    felt_spread_deg: float
    cursor_spread_growth: float
    state: float

    def foresee(self, trial: Conditions, angles: Angles) -> None:
        angles.hand, angles.aim = self.state, 0.0

    def update(self, trial: Conditions, angles: Angles) -> None:
        felt = 1 / self.felt_spread_deg**2
        total, precision = felt * angles.hand, felt + 1 / TARGET_SPREAD**2
        if not math.isnan(angles.cursor):
            seen = 1 / (CURSOR_SPREAD + self.cursor_spread_growth * abs(angles.cursor)) ** 2
            total, precision = total + seen * angles.cursor, precision + seen
        self.state = self.retention * self.state - self.rate * total / precision


class Ours(Anatomy):
    inference: Inference


class TwoRate(Anatomy):
    two_rates: TwoRates


class Pea(Anatomy):
    perceptual_error: PerceptualError
