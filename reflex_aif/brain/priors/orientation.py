"""The hand is expected to turn smoothly to an orientation, if the goal has one."""

import math
from typing import Annotated

from reflex_aif.arm.algebra import ZERO, add, dot, matrix, scale, subtract, vector
from reflex_aif.arm.chain import Point, hand_axes
from reflex_aif.arm.path import Path, aim, follow
from reflex_aif.arm.rotation import between, turn
from reflex_aif.brain.expectation import attainable
from reflex_aif.brain.priors.position import goal_variance
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.compiled import Array
from reflex_aif.inference.errors import add_row, involve

LOOSENESS = 5.0  # a radian is expected as tightly as one over this of the arm's length
TOLERANCE = 2e-4  # of the arm's length: the hand's error at which the orientation gives way


class Orientation(Term):
    """List it after the position, to which it gives way if the arm cannot meet both."""

    held: bool
    axes: Annotated[Array, (3, 3)]  # of the goal
    spin: Point  # rad/s, at which a streamed one turns
    time: float  # at which it has those axes
    horizon: float  # s beyond that for which it keeps turning
    path: Path  # the rotation from the goal to the hand
    new_duration: float  # of a turn that is yet to start; otherwise 0
    long_way: bool  # it goes round by more than half a turn
    error: float  # rad, from the goal

    def expect(self, brain: Brain) -> None:
        """The position's law, for the hand's angular acceleration.

        Once the reach is over, its spring slackens while the hand is off its place.
        """
        if not self.held or brain.expected.relaxed or brain.expected.by_posture:
            return
        body, expected, rate = brain.body, brain.expected, attainable(brain.goal_rate, brain)
        time = expected.time + expected.step / 2
        since = min(time - self.time, self.horizon)
        goal = turn(matrix(self.axes), scale(since, vector(self.spin)))
        spin = subtract(
            vector(body.motion.hand_spin), vector(self.spin) if since < self.horizon else ZERO
        )
        hand = hand_axes(brain.schema, body.pose)
        away = between(goal, hand)
        self.error = math.sqrt(dot(away, away))
        if self.new_duration:
            start = scale(1 - 2 * math.pi / self.error, away) if self.long_way else away
            aim(self.path, (start, spin, ZERO), ZERO, time, self.new_duration)
            self.new_duration = 0.0
        rest, speed, pull = follow(self.path, time)
        error = between(hand, turn(goal, rest))
        displaced = expected.astray if expected.progress == 1.0 else 0.0
        spring = rate * rate / (1 + (displaced / TOLERANCE) ** 2)
        wanted = add(pull, add(scale(2 * rate, subtract(speed, spin)), scale(spring, error)))
        astray = math.sqrt(dot(error, error)) / LOOSENESS
        expected.astray = max(expected.astray, astray)
        for k in range(3):
            needed = wanted[k] - body.motion.hand_spin_rate[k]
            row = add_row(brain.errors, needed, needed, LOOSENESS**2 * goal_variance(astray, rate))
            for i in range(brain.schema.joints):
                involve(brain.errors, row, i, body.pose.spin[i, k])
