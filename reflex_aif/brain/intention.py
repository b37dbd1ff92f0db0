"""The belief about joint acceleration, inferred from a prior on where the hand is going.

The hand is expected to follow a smooth path x*(t) to the goal. Joint motion follows through the
forward kinematics h(q) and its Jacobian J. Nothing here inverts them.
"""

from typing import Annotated

import numpy as np

from reflex_aif.arm.algebra import (
    add,
    clip,
    dot,
    factorise,
    scale,
    solve,
    subtract,
    vector,
)
from reflex_aif.arm.chain import Chain, JointByJoint, PerJoint, Point, Pose
from reflex_aif.arm.dynamics import Motion
from reflex_aif.arm.model import Arm
from reflex_aif.arm.path import Path, follow
from reflex_aif.brain.clock import PERIOD
from reflex_aif.compiled import Array, Record, inner
from reflex_aif.limits import MAX_JOINTS

REST_RATE = 8.0  # 1/s, at which the spare joints come to rest
REST_TOLERANCE = 1e-4  # of the arm's length: the error at which the pull to rest gives way
POSTURE_SPREAD = 0.5  # rad: how loosely the resting posture is expected
GOAL_SPREAD = 0.0005  # of the arm's length: how tightly the path is expected
STRAIN_RATE = 25.0  # rad/s: the fastest that a lost goal may swing a straight arm about
LIMIT_RATE = 20.0  # 1/s, at which a joint is expected to brake before its limit
LIMIT_MARGIN = 0.002  # rad
TOP_SPEED = 12.0  # rad/s
CALM_SPEED = 3.0  # rad/s: the top speed once the hand has lost its path
CALM_MARGIN = 0.03  # rad: the margin then
PATIENCE = 0.02  # of the arm's length: the error at which it is half-way to those
TOP_EFFORT = 0.95  # share of an actuator's limit; the rest is left to the reflexes
LIMIT_PRECISION = 1e5  # times that of the resting posture

_PRIORS = 3 + 4 * MAX_JOINTS
PerPrior = Annotated[Array, (_PRIORS,)]


class Intention(Record):
    """Each prior says that row · a lies between `low` and `high`, with some precision.

    The first three are the hand's x, y and z. Each joint then has three: its resting posture, its
    range and speed, and its actuator's effort. With muscles it has a fourth, from the tendons.
    """

    joints: int
    priors: int
    relaxed: bool  # no goal is held
    goal_rate: float  # Ω
    length: float  # m, of the arm
    unit: PerJoint  # of a joint's travel: 1 rad, or the arm's length if it slides
    rest: PerJoint
    too_far: bool
    unhurried: bool
    astray: float  # how far the believed hand is from its path, in arm lengths
    path: Path
    goal: Point
    offset: Point  # from the felt hand to the seen one, which is the one that the goal is about
    belief: PerJoint  # a
    rows: Annotated[Array, (_PRIORS, MAX_JOINTS)]
    low: PerPrior
    high: PerPrior
    precision: PerPrior
    excess: PerPrior  # ε: by how much row · a lies outside its range
    step: PerJoint  # room to work in
    curvature: JointByJoint


def expect_rest(intention: Intention, arm: Arm) -> None:
    n = intention.joints = arm.joints
    intention.length = arm.length
    intention.unit[:n] = np.where(arm.sliding, arm.length, 1.0)
    intention.rest[:n] = arm.start
    intention.priors = 3 + (4 if arm.muscles else 3) * n
    intention.rows[3 : 3 + 4 * n, :n] = np.tile(np.eye(n), (4, 1))


def expect_reach(intention: Intention, arm: Arm, target: Array) -> None:
    """Set the goal. One beyond the arm's length is brought in, short of a locked elbow.

    There is no hurry toward such a goal, nor back from one that the hand could not get to.
    """
    centre, radius = arm.workspace
    distance = float(np.linalg.norm(target - centre))
    if distance > radius:
        target = centre + (target - centre) * max(2 * radius - distance, 0.97 * radius) / distance
    intention.goal[:] = target
    intention.unhurried = distance > radius or intention.too_far or intention.astray > PATIENCE / 2
    intention.too_far = distance > radius


@inner
def _expect(intention: Intention, row: int, low: float, high: float, spread: float) -> None:
    intention.low[row], intention.high[row] = low, high
    intention.precision[row] = 1 / (spread * spread)


@inner
def expect_goal(intention: Intention, pose: Pose, coasting: Motion, time: float) -> None:
    """J a + J̇ v = ẍ* + 2Ω (ẋ* − J v) + Ω² (x* − h(q)), give or take a spread.

    The spread's square grows with the error, which bounds how hard the goal pulls on an arm that
    can stretch no further.
    """
    rate = intention.goal_rate
    x, v, a = follow(intention.path, time)
    error = subtract(x, add(vector(pose.hand), vector(intention.offset)))
    lag = subtract(v, vector(coasting.hand_velocity))
    wanted = add(a, add(scale(2 * rate, lag), scale(rate * rate, error)))
    intention.astray = np.sqrt(dot(error, error)) / intention.length
    tail = (POSTURE_SPREAD * rate / STRAIN_RATE) ** 2 * intention.astray
    spread = REST_RATE * REST_RATE * intention.length * np.sqrt(GOAL_SPREAD * GOAL_SPREAD + tail)
    for k in range(3):
        needed = wanted[k] - coasting.hand_acceleration[k]
        _expect(intention, k, needed, needed, np.inf if intention.relaxed else spread)
        for i in range(intention.joints):
            intention.rows[k, i] = pose.jacobian[i, k]


@inner
def expect_comfort(
    intention: Intention, chain: Chain, q: Array, v: Array, inertia: Array, holding: Array
) -> None:
    """Each joint drifts toward rest, and stays within its range, speed and effort.

    `holding` is the torque at zero acceleration, so the effort is holding + inertia · a.
    """
    n, rate = intention.joints, REST_RATE
    lost = 1 - 1 / (1 + (intention.astray / PATIENCE) ** 2)
    speed = CALM_SPEED if intention.unhurried else TOP_SPEED + lost * (CALM_SPEED - TOP_SPEED)
    berth = LIMIT_MARGIN + lost * (CALM_MARGIN - LIMIT_MARGIN)
    spring = rate * rate / 4 / (1 + (intention.astray / REST_TOLERANCE) ** 2)
    for i in range(n):
        unit = intention.unit[i]
        spread = rate * rate * POSTURE_SPREAD * unit
        settle = spring * (intention.rest[i] - q[i]) - 2 * rate * v[i]
        _expect(intention, 3 + i, settle, settle, spread)

        firm, top = spread / np.sqrt(LIMIT_PRECISION), speed * unit
        margin = min(berth * unit, (chain.upper[i] - chain.lower[i]) / 20)
        slowest = clip(LIMIT_RATE / 2 * (chain.lower[i] + margin - q[i]), -top, top)
        fastest = clip(LIMIT_RATE / 2 * (chain.upper[i] - margin - q[i]), -top, top)
        brake = 2 * LIMIT_RATE
        _expect(intention, 3 + n + i, brake * (slowest - v[i]), brake * (fastest - v[i]), firm)

        effort, row = TOP_EFFORT * chain.effort[i], 3 + 2 * n + i
        sluggish = inertia[i, i] + PERIOD * chain.damping[i]  # explicit damping would blow up
        _expect(intention, row, -effort - holding[i], effort - holding[i], firm * sluggish)
        for j in range(n):
            intention.rows[row, j] = sluggish if j == i else inertia[i, j]


@inner
def expect_stillness(intention: Intention, felt: Array, precision: float) -> None:
    """The acceleration is what the tendons say it is."""
    for i in range(intention.joints):
        row = 3 + 3 * intention.joints + i
        intention.low[row] = intention.high[row] = felt[i]
        intention.precision[row] = precision


@inner
def intention_energy(intention: Intention) -> float:
    """½ Σ π ε², over the priors."""
    total = 0.0
    for row in range(intention.priors):
        value = 0.0
        for i in range(intention.joints):
            value += intention.rows[row, i] * intention.belief[i]
        excess = value - clip(value, intention.low[row], intention.high[row])
        intention.excess[row] = excess
        total += intention.precision[row] * excess * excess
    return total / 2


@inner
def _newton_step(intention: Intention) -> float:
    """step = H⁻¹ ∇F, from the priors that bind. Returns the fall in F that it promises."""
    n, step, curvature = intention.joints, intention.step, intention.curvature
    for i in range(n):
        step[i] = 0.0
        for j in range(i + 1):
            curvature[i, j] = 0.0
    for row in range(intention.priors):
        if intention.low[row] == intention.high[row] or intention.excess[row] != 0.0:
            for i in range(n):
                weight = intention.precision[row] * intention.rows[row, i]
                if weight != 0.0:
                    step[i] += weight * intention.excess[row]
                    for j in range(i + 1):
                        curvature[i, j] += weight * intention.rows[row, j]
    factorise(curvature, n)
    solve(curvature, step, n)
    promise = 0.0
    for row in range(intention.priors):
        for i in range(n):
            promise += (
                intention.precision[row] * intention.excess[row] * intention.rows[row, i] * step[i]
            )
    return promise / 2


@inner
def update_intention(intention: Intention) -> None:
    """Minimise `intention_energy` by Newton's method. One step does it unless a limit binds."""
    energy = intention_energy(intention)
    for _ in range(20):
        expected = energy - _newton_step(intention)
        before, taken, share = energy, 0.0, 1.0
        while share > 1e-7:
            for i in range(intention.joints):
                intention.belief[i] -= (share - taken) * intention.step[i]
            energy, taken, share = intention_energy(intention), share, share / 2
            if energy <= before:
                break
        if abs(energy - expected) <= 1e-9 * (1 + before):
            return
