"""The hand is expected to keep to its path, and to return to it if it is off."""

import math

from reflex_aif.arm.algebra import add, dot, scale, vector
from reflex_aif.brain.expectation import attainable
from reflex_aif.brain.priors.posture import POSTURE_SPREAD, REST_RATE
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.compiled import inner
from reflex_aif.inference.errors import add_row, involve

GOAL_SPREAD = 0.0005  # of the arm's length: how tightly the path is expected
STRAIN_RATE = 25.0  # rad/s: the fastest that a lost goal may swing a straight arm about


class Position(Term):
    def expect(self, brain: Brain) -> None:
        """J a + J̇ v = ẍ* + 2Ω (ẋ* − J v) + Ω² (x* − h(q)), give or take a spread."""
        body, expected = brain.body, brain.expected
        if expected.relaxed or expected.by_posture:
            expected.astray = 0.0
            return
        rate, error = attainable(brain.goal_rate, brain), vector(expected.error)
        returning = add(scale(2 * rate, vector(expected.lag)), scale(rate * rate, error))
        wanted = add(vector(expected.pull), returning)
        expected.astray = math.sqrt(dot(error, error)) / brain.length
        variance = brain.length**2 * goal_variance(expected.astray, rate)
        for k in range(3):
            needed = wanted[k] - body.motion.hand_acceleration[k]
            row = add_row(brain.errors, needed, needed, variance)
            for i in range(brain.schema.joints):
                involve(brain.errors, row, i, body.pose.jacobian[i, k])


@inner
def goal_variance(astray: float, rate: float) -> float:
    """It grows with the error, which bounds how hard a goal pulls on an arm that cannot meet it."""
    return REST_RATE**4 * (GOAL_SPREAD**2 + (POSTURE_SPREAD * rate / STRAIN_RATE) ** 2 * astray)
