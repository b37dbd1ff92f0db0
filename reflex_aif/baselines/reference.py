"""The joint motion r(t) that carries the hand along the minimum-jerk path x*(t), or to a posture.

It is integrated as the engine is, v += h a and then q += h v, so an arm given the torques of
(r, ṙ, r̈) follows it exactly. In that scheme the velocity is half a step behind the position.
"""

from typing import Annotated

import numpy as np

from reflex_aif.arm.algebra import (
    ZERO,
    add,
    clip,
    combine,
    dot,
    factorise,
    matrix,
    scale,
    solve,
    subtract,
    vector,
)
from reflex_aif.arm.chain import Chain, PerJoint, Point, Pose, hand_axes, place
from reflex_aif.arm.dynamics import Motion, move
from reflex_aif.arm.model import Arm
from reflex_aif.arm.path import Path, State, aim, aim_through, follow, follow_one
from reflex_aif.arm.rotation import between, turn
from reflex_aif.compiled import Array, Record, inner
from reflex_aif.limits import MAX_JOINTS, MAX_VIA_POINTS, TIME_STEP

PATH_RATE = 30.0  # Ω in 1/s, at which drift from the path is taken back
REST_RATE = 4.0  # 1/s: spare joints are drawn to the starting posture, damped twice critically
LIMIT_RATE = 20.0  # 1/s, at which a joint brakes before its limit
LIMIT_MARGIN = 0.002  # rad
LEVER = 0.2  # of the arm's length: what a radian of the hand's orientation counts as
TOP_SPEED = 12.0  # rad/s, for a joint that is not rated lower


class Reference(Record):
    path: Path  # of the hand, less the drift; or of the joints
    by_posture: bool
    ends: Annotated[Array, (MAX_VIA_POINTS + 1, 3, 3)]  # the hand's state where each leg ends
    times: Annotated[Array, (MAX_VIA_POINTS + 1,)]  # at which it does
    legs: int  # of a reach: one more than its via-points
    leg: int  # that `path` holds
    drift: Annotated[Array, (3, 3)]  # the position, velocity and acceleration of a moving goal
    drift_time: float  # at which those hold
    horizon: float  # s beyond that for which it keeps moving, and turning
    turning: bool  # the goal has an orientation
    axes: Annotated[Array, (3, 3)]  # of that
    spin: Point
    turn_time: float  # at which it has those axes
    turn: Path  # the rotation from them to the hand
    length: float  # m, of the arm
    rest: PerJoint
    position: PerJoint
    velocity: PerJoint
    acceleration: PerJoint
    midway: PerJoint  # room to work in, from here on
    preferred: PerJoint
    free: PerJoint  # 1, or 0 for a joint that a limit has taken over
    zeros: PerJoint
    pose: Pose
    motion: Motion
    rows: int  # of the task: none for a posture, 3 for a point and 6 for a pose
    jacobian: Annotated[Array, (6, MAX_JOINTS)]
    wanted: Annotated[Array, (6,)]
    damping: Annotated[Array, (6,)]
    pull: Annotated[Array, (6,)]
    gram: Annotated[Array, (6, 6)]


def rest_at_start(reference: Reference, arm: Arm) -> None:
    hand = vector(arm.hand_position(arm.start))
    reference.length = arm.length
    reference.rest[: arm.joints] = reference.position[: arm.joints] = arm.start
    aim(reference.path, (hand, ZERO, ZERO), hand, 0.0, 1.0)


@inner
def planned(r: Reference, time: float) -> State:
    """x*, ẋ* and ẍ*."""
    x, v, a = follow(r.path, time)
    drift, since = matrix(r.drift), min(time - r.drift_time, r.horizon)
    x = add(x, combine((1.0, since, since * since / 2), drift))
    if since == r.horizon:
        return x, v, a
    return x, add(v, combine((0.0, 1.0, since), drift)), add(a, drift[2])


@inner
def advance(reference: Reference, chain: Chain, time: float) -> None:
    """Step to `time`, and solve J r̈ + J̇ ṙ = ẍ* + 2Ω (ẋ* − J ṙ) + Ω² (x* − h(r)) there.

    A joint that would pass a limit is held to it and the others make up for it, one joint at a
    time (saturation in the null space; Flacco, De Luca & Khatib 2012).
    """
    r, n = reference, chain.joints
    for i in range(n):
        r.velocity[i] += TIME_STEP * r.acceleration[i]
        r.position[i] += TIME_STEP * r.velocity[i]
        r.midway[i] = r.velocity[i] + TIME_STEP / 2 * r.acceleration[i]
        r.preferred[i] = REST_RATE * (REST_RATE * (r.rest[i] - r.position[i]) - 4 * r.velocity[i])
        r.free[i] = 1.0
    place(chain, r.position, r.pose)
    move(chain, r.pose, r.midway, r.zeros, r.motion)
    r.rows = 0
    if r.by_posture:
        _ask_posture(r, n, time)
    else:
        while r.leg + 1 < r.legs and time > r.times[r.leg]:
            start, onset = matrix(r.ends[r.leg]), r.times[r.leg]
            r.leg += 1
            aim_through(r.path, start, matrix(r.ends[r.leg]), onset, r.times[r.leg] - onset)
        x, v, a = planned(r, time)
        error, lag = subtract(x, vector(r.pose.hand)), subtract(v, vector(r.motion.hand_velocity))
        _ask(r, n, r.pose.jacobian, 1.0, (error, lag, a), r.motion.hand_acceleration)
    if r.turning:
        lever = LEVER * r.length
        _ask(r, n, r.pose.spin, lever, _turning(r, chain, time), r.motion.hand_spin_rate)
    for _ in range(n + 1):
        _resolve(r, n)
        if not _saturate(r, chain):
            return


@inner
def _ask_posture(r: Reference, n: int, time: float) -> None:
    for i in range(n):
        q, v, a = follow_one(r.path, i, time)
        r.preferred[i] = a + PATH_RATE * (2 * (v - r.midway[i]) + PATH_RATE * (q - r.position[i]))


@inner
def _turning(r: Reference, chain: Chain, time: float) -> State:
    """The errors of the hand's orientation and spin, and its planned angular acceleration."""
    since = min(time - r.turn_time, r.horizon)
    goal, spin = turn(matrix(r.axes), scale(since, vector(r.spin))), vector(r.spin)
    rest, speed, pull = follow(r.turn, time)
    lag = subtract(add(speed, spin if since < r.horizon else ZERO), vector(r.motion.hand_spin))
    return between(hand_axes(chain, r.pose), turn(goal, rest)), lag, pull


@inner
def _ask(r: Reference, n: int, jacobian: Array, lever: float, errors: State, bias: Array) -> None:
    """Add three rows to the task. Their damping grows with the error, so that a miss is calm."""
    error, lag, pull = errors
    wanted = add(pull, add(scale(2 * PATH_RATE, lag), scale(PATH_RATE * PATH_RATE, error)))
    damping = r.length * (1e-7 * r.length + lever * np.sqrt(dot(error, error)) / 2)
    for k in range(3):
        r.wanted[r.rows], r.damping[r.rows] = lever * (wanted[k] - bias[k]), damping
        for i in range(n):
            r.jacobian[r.rows, i] = lever * jacobian[i, k]
        r.rows += 1


@inner
def _resolve(r: Reference, n: int) -> None:
    """r̈ = a₀ + Jᵀ (J Jᵀ + δ I)⁻¹ (wanted − J a₀), over the free joints; a₀ is `preferred`."""
    for k in range(r.rows):
        r.pull[k] = r.wanted[k]
        for m in range(k + 1):
            r.gram[k, m] = r.damping[k] if k == m else 0.0
        for i in range(n):
            r.pull[k] -= r.jacobian[k, i] * r.preferred[i]
            for m in range(k + 1):
                r.gram[k, m] += r.free[i] * r.jacobian[k, i] * r.jacobian[m, i]
    factorise(r.gram, r.rows)
    solve(r.gram, r.pull, r.rows)
    for i in range(n):
        correction = 0.0
        for k in range(r.rows):
            correction += r.jacobian[k, i] * r.pull[k]
        r.acceleration[i] = r.preferred[i] + r.free[i] * correction


@inner
def _saturate(r: Reference, chain: Chain) -> bool:
    """Hold the joint that most oversteps its range or speed. False if none does."""
    worst, joint, held = 0.0, -1, 0.0
    for i in range(chain.joints):
        margin = min(LIMIT_MARGIN, (chain.upper[i] - chain.lower[i]) / 20)
        top = min(chain.speed[i], TOP_SPEED)
        slowest = max(LIMIT_RATE * (chain.lower[i] + margin - r.position[i]), -top)
        fastest = min(LIMIT_RATE * (chain.upper[i] - margin - r.position[i]), top)
        brake, v = 4 * LIMIT_RATE, r.velocity[i]
        allowed = clip(r.acceleration[i], brake * (slowest - v), brake * (fastest - v))
        if abs(allowed - r.acceleration[i]) > worst:
            worst, joint, held = abs(allowed - r.acceleration[i]), i, allowed
    if joint >= 0:
        r.free[joint], r.preferred[joint] = 0.0, held
    return joint >= 0
