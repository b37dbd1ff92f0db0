"""The lasting map from the felt hand to the seen one, and the aim on top of it.

Both are rotations about the start position, anticlockwise. The map θ differs between directions,
and has a fast and a slow part. The aim α is one angle for all directions.
"""

import math
from typing import Annotated

from reflex_aif.arm.algebra import Vector
from reflex_aif.arm.chain import Point
from reflex_aif.brain.causes.directions import DIRECTIONS, tuning
from reflex_aif.compiled import Array, Record, inner

DEGREE = math.pi / 180
# Priors on how the world changes. A variance is in radians, over the evidence of one reach.
LIFETIMES = (60.0, 2e4)  # s
VARIANCES = (1.25 * DEGREE, 0.87 * DEGREE)
SMALL_ERROR = 2 * DEGREE  # beyond which an error is more and more put down to something else
LARGE_ERROR = 22 * DEGREE  # that calls for an aim
AIM_RATE = 0.3  # share of the error that the aim takes up in one reach
AIM_HELD = 2 * DEGREE  # an aim this large stays in use, even when errors are small
AT_HOME = 0.002  # m from the start, within which a goal has no direction
AIM_LIFETIME = 5.0  # s, in which a smaller one is given up


class Visuomotor(Record):
    rate: float  # a factor on VARIANCES
    limit: float  # rad: the θ at which proprioception pulls as hard as vision can
    may_aim: bool
    home: Point
    direction: float  # of the target
    distance: float  # to it; 0 on the way back
    farthest: float  # from the start, of the hand on this reach; at least a quarter of the way
    turn: float  # θ + α, as this reach was planned
    weights: Annotated[Array, (2, DIRECTIONS)]  # fast and slow
    aim: float
    evidence: float  # w: the share of the reach that the hand travelled in this period
    visible: bool
    seen_turn: float  # from the felt hand to the seen one


@inner
def implicit(state: Visuomotor, direction: float) -> float:
    """θ = Σ φ_k(direction) (fast_k + slow_k)"""
    total = 0.0
    for k in range(DIRECTIONS):
        total += tuning(k, direction) * (state.weights[0, k] + state.weights[1, k])
    return total


@inner
def turned(state: Visuomotor, x: Vector, angle: float) -> Vector:
    """About the start position."""
    c, s, dx, dy = math.cos(angle), math.sin(angle), x[0] - state.home[0], x[1] - state.home[1]
    return state.home[0] + c * dx - s * dy, state.home[1] + s * dx + c * dy, x[2]


def plan_reach(state: Visuomotor, hand: Array, target: Array, heeded: bool) -> tuple[float, float]:
    """Settle the turn for a reach. Returns the aimed and the implicit angle of the hand."""
    x, y, _ = target - state.home
    state.distance = math.hypot(x, y) if math.hypot(x, y) > AT_HOME else 0.0
    if not state.distance:
        return 0.0, 0.0
    state.direction = math.atan2(y, x)
    state.farthest = max(state.distance / 4, math.dist(hand, state.home))
    aim, theta = state.aim if heeded else 0.0, implicit(state, state.direction)
    state.turn = theta + aim
    return 0.0 - aim, 0.0 - theta


@inner
def observe_turn(state: Visuomotor, felt: Vector, seen: Vector) -> None:
    """Evidence comes with new ground covered, once the hand is far enough out to show an angle."""
    fx, fy = felt[0] - state.home[0], felt[1] - state.home[1]
    sx, sy = seen[0] - state.home[0], seen[1] - state.home[1]
    radius = math.hypot(fx, fy)
    state.evidence, state.visible = 0.0, not math.isnan(sx)
    state.seen_turn = math.atan2(fx * sy - fy * sx, fx * sx + fy * sy) if state.visible else 0.0
    if state.distance and radius > state.farthest:
        state.evidence = (radius - state.farthest) / (0.75 * state.distance)
        state.farthest = radius


@inner
def update_visuomotor(state: Visuomotor, heeded: bool, seconds: float) -> None:
    """One step down the gradient of w [√(e² + e₀²) + θ² / 2θ₀ + ½ π_α (e − α)²].

    e is the seen turn less θ. The first term is vision's pull on the map, which saturates, and the
    second is proprioception's pull against it. Each prior's variance scales its step.
    """
    for part in range(2):
        retention = math.exp(-seconds / LIFETIMES[part])
        for k in range(DIRECTIONS):
            state.weights[part, k] *= retention
    if abs(state.aim) <= AIM_HELD:
        state.aim *= math.exp(-seconds / AIM_LIFETIME)
    if state.evidence == 0.0:
        return
    theta = implicit(state, state.direction)
    error, slope = state.seen_turn - theta, theta / state.limit
    if state.visible:
        slope -= error / math.hypot(error, SMALL_ERROR)
        if heeded and state.may_aim and (abs(error) > LARGE_ERROR or abs(state.aim) > AIM_HELD):
            state.aim += AIM_RATE * state.evidence * (error - state.aim)
    for k in range(DIRECTIONS):
        gradient = state.evidence * slope * tuning(k, state.direction)
        for part in range(2):
            state.weights[part, k] -= state.rate * VARIANCES[part] * gradient
