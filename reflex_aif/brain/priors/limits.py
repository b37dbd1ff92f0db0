"""Each joint is firmly expected to stay within its range, its rated speed and its effort."""

from reflex_aif.arm.algebra import clip
from reflex_aif.brain.expectation import attainable
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.compiled import inner
from reflex_aif.inference.errors import add_row, involve

LIMIT_RATE = 20.0  # 1/s, at which a joint is expected to brake before its limit
LIMIT_MARGIN = 0.002  # rad
TOP_SPEED = 12.0  # rad/s, for a joint that is rated for more
CALM_SPEED = 3.0  # rad/s: the top speed once the hand has lost its path
CALM_MARGIN = 0.03  # rad: the margin then
PATIENCE = 0.02  # of the arm's length: the error at which it is half-way to those
TOP_EFFORT = 0.95  # share of an actuator's limit; the rest is left to the reflexes
FIRMNESS = 0.1  # rad/s², by which a limit may be overstepped


class Limits(Term):
    first_row: int

    def expect(self, brain: Brain) -> None:
        chain, body, errors = brain.schema, brain.body, brain.errors
        rate = attainable(LIMIT_RATE, brain)
        lost = 1 - 1 / (1 + (brain.expected.astray / PATIENCE) ** 2)
        speed = TOP_SPEED + (1.0 if brain.expected.unhurried else lost) * (CALM_SPEED - TOP_SPEED)
        berth = LIMIT_MARGIN + lost * (CALM_MARGIN - LIMIT_MARGIN)
        self.first_row = errors.rows
        for i in range(chain.joints):
            travel, q, v = brain.travel[i], body.q[i], body.v[i]
            top, firm = min(speed * travel, chain.speed[i]), (FIRMNESS * travel) ** 2
            margin = min(berth * travel, (chain.upper[i] - chain.lower[i]) / 20)
            slowest = clip(rate / 2 * (chain.lower[i] + margin - q), -top, top)
            fastest = clip(rate / 2 * (chain.upper[i] - margin - q), -top, top)
            row = add_row(errors, 2 * rate * (slowest - v), 2 * rate * (fastest - v), firm)
            involve(errors, row, i, 1.0)

            effort, holding = TOP_EFFORT * chain.effort[i], body.torque[i]
            row = add_row(
                errors, -effort - holding, effort - holding, firm * body.inertia[i, i] ** 2
            )
            for j in range(chain.joints):
                involve(errors, row, j, body.inertia[i, j])


@inner
def hindered(limits: Limits, brain: Brain) -> bool:
    """Whether a joint's rated speed or its effort held the last expected acceleration back.

    A joint's first row also brakes it near the end of its range, but toward a lower speed.
    """
    side, rate = brain.intention.side, attainable(LIMIT_RATE, brain)
    for i in range(brain.schema.joints):
        row, top = limits.first_row + 2 * i, min(TOP_SPEED * brain.travel[i], brain.schema.speed[i])
        held_to = brain.body.v[i] + brain.intention.mean[i] / (2 * rate)
        if side[row] * held_to > 0.8 * top or side[row + 1]:
            return True
    return False
