"""Where learning meets the body: the plan of the present reach, and what is gathered along it."""

import math

from reflex_aif.arm.algebra import Vector
from reflex_aif.arm.chain import Point
from reflex_aif.compiled import Record, inner

USUAL_DELAY = 0.08  # s, of vision. Only what is later than this costs precision
SHOWING = 0.25  # of the way, from which the hand is far enough out to show a direction
LINGERING = 0.01  # 1/s: the weight of a look at a hand that covers no new ground
ESTRANGED = 1.1  # radians of turn, or log of gain, off the plan at which the cursor is half heeded


class Reach(Record):
    """Angles are radians about `home`. A pair of sums is x and y, in the third place its weight."""

    home: Point
    turn: float  # from the felt hand to the seen one, as the reach was planned
    log_gain: float
    distance: float  # to the target
    farthest: float  # that the hand has been
    ends: float  # the time at which it was to arrive
    felt: Point  # Σ of the hand's directions
    seen: Point  # Σ of the cursor's
    ratio: Point  # Σ of the cursor over the hand, as complex numbers
    delay: float  # s by which the cursor came late


@inner
def mapped(reach: Reach, x: Vector, way: float) -> Vector:
    """From where the hand is felt to where it is seen if `way` is 1, and back if it is −1."""
    gain, angle = math.exp(way * reach.log_gain), way * reach.turn
    c, s = gain * math.cos(angle), gain * math.sin(angle)
    dx, dy = x[0] - reach.home[0], x[1] - reach.home[1]
    return reach.home[0] + c * dx - s * dy, reach.home[1] + s * dx + c * dy, x[2]


@inner
def ownership(reach: Reach) -> float:
    """How far the cursor is taken for the hand, which falls as it strays from the plan.

    Steering by one that is turned a right angle or more would drive the hand away from the target.
    """
    x, y, weight = reach.ratio[0], reach.ratio[1], reach.ratio[2]
    if weight == 0.0:
        return 1.0
    turn = (math.atan2(y, x) - reach.turn + math.pi) % math.tau - math.pi
    stretch = math.log(max(math.hypot(x, y) / weight, 1e-3)) - reach.log_gain
    return float(1 / (1 + (math.hypot(turn, stretch) / ESTRANGED) ** 6))


@inner
def _gather(total: Point, x: float, y: float, weight: float) -> None:
    total[0] += weight * x
    total[1] += weight * y
    total[2] += weight


@inner
def observe(reach: Reach, felt: Vector, seen: Vector, time: float, age: float, dt: float) -> None:
    """Take in the hand and the cursor of this time. They count by the new ground covered."""
    fx, fy = felt[0] - reach.home[0], felt[1] - reach.home[1]
    sx, sy = seen[0] - reach.home[0], seen[1] - reach.home[1]
    radius = math.hypot(fx, fy)
    if reach.distance == 0.0 or radius < SHOWING * reach.distance:
        return
    ground = max(radius - reach.farthest, 0.0) / reach.distance
    reach.farthest = max(reach.farthest, radius)
    _gather(reach.felt, fx / radius, fy / radius, ground)
    if not math.isnan(sx):
        if reach.seen[2] == 0.0:
            reach.delay = max(age - USUAL_DELAY, 0.0) + max(time - reach.ends, 0.0)
        weight, square = ground + LINGERING * dt, radius * radius
        _gather(reach.seen, sx / radius, sy / radius, weight)
        _gather(reach.ratio, (fx * sx + fy * sy) / square, (fx * sy - fy * sx) / square, weight)
