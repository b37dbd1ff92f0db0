"""A hand that is to press is expected to circle a little, across its force.

A joint that sticks hides any torque up to its friction, and with it a few N of the contact. One
that slides to and fro hides none: its friction is known, and what is wrong in that cancels.
"""

import math

from reflex_aif.arm.algebra import ZERO, add, clip, cross, dot, scale, store, vector
from reflex_aif.arm.chain import Point
from reflex_aif.brain.expectation import attainable
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term

RADIUS = 3e-4  # of the arm's length
RATE = 20 * math.pi  # rad/s, at which the joints slide plainly faster than their sensors' noise
ONSET = 0.1  # s in which it starts or stops


class Sway(Term):
    """List it before the goal."""

    axis: Point
    share: float  # of the full radius

    def expect(self, brain: Brain) -> None:
        expected, press = brain.expected, vector(brain.expected.press)
        if not expected.swaying and not dot(press, press):
            return
        size = math.sqrt(dot(press, press))
        if size and not self.share:
            store(self.axis, scale(1 / size, press))
        axis, rate = vector(self.axis), attainable(RATE, brain)
        change = (1 if dot(axis, press) > 0.9 * size else -1) * expected.step / ONSET
        self.share = clip(self.share + change, 0.0, 1.0)
        expected.swaying, out = self.share > 0, ZERO
        if expected.swaying:
            across = cross(axis, (0.0, 0.0, 1.0) if abs(axis[2]) < 0.7 else (0.0, 1.0, 0.0))
            radius = self.share * RADIUS * brain.length / math.sqrt(dot(across, across))
            angle = rate * expected.time
            out = add(scale(math.cos(angle), across), scale(math.sin(angle), cross(axis, across)))
            out = scale(radius, out)
        store(expected.sway[0], out)
        store(expected.sway[1], scale(rate, cross(axis, out)))
        store(expected.sway[2], scale(-rate * rate, out))
