"""The joint motion r(t) that carries the hand along the minimum-jerk path x*(t).

It is integrated as the engine is, v += h a and then q += h v, so an arm given the torques of
(r, ṙ, r̈) follows it exactly. In that scheme the velocity is half a step behind the position.
"""

from typing import Annotated

import numpy as np

from reflex_aif.arm.algebra import (
    ZERO,
    add,
    clip,
    dot,
    factorise,
    scale,
    solve,
    store,
    subtract,
    vector,
)
from reflex_aif.arm.chain import Chain, PerJoint, Point, Pose, place
from reflex_aif.arm.dynamics import Motion, move
from reflex_aif.arm.model import Arm
from reflex_aif.arm.path import Path, aim, follow
from reflex_aif.compiled import Array, Record, inner
from reflex_aif.limits import TIME_STEP

PATH_RATE = 30.0  # Ω in 1/s, at which drift from the path is taken back
REST_RATE = 4.0  # 1/s: spare joints are drawn to the starting posture, damped twice critically
LIMIT_RATE = 20.0  # 1/s, at which a joint brakes before its limit
LIMIT_MARGIN = 0.002  # rad
TOP_SPEED = 12.0  # rad/s, for a joint that is not rated lower


class Reference(Record):
    path: Path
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
    wanted: Point
    pull: Point
    gram: Annotated[Array, (3, 3)]


def rest_at_start(reference: Reference, arm: Arm) -> None:
    hand = vector(arm.hand_position(arm.start))
    reference.length = arm.length
    reference.rest[: arm.joints] = reference.position[: arm.joints] = arm.start
    aim(reference.path, (hand, ZERO, ZERO), hand, 0.0, 1.0)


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
    x, v, a = follow(r.path, time)
    error, lag = subtract(x, vector(r.pose.hand)), subtract(v, vector(r.motion.hand_velocity))
    wanted = add(a, add(scale(2 * PATH_RATE, lag), scale(PATH_RATE * PATH_RATE, error)))
    store(r.wanted, subtract(wanted, vector(r.motion.hand_acceleration)))
    # The damping grows with the error, so that a goal out of reach is missed calmly.
    damping = r.length * (1e-7 * r.length + np.sqrt(dot(error, error)) / 2)
    for _ in range(n + 1):
        _resolve(r, n, damping)
        if not _saturate(r, chain):
            return


@inner
def _resolve(r: Reference, n: int, damping: float) -> None:
    """r̈ = a₀ + Jᵀ (J Jᵀ + δ I)⁻¹ (wanted − J a₀), over the free joints; a₀ is `preferred`."""
    jacobian = r.pose.jacobian
    for k in range(3):
        r.pull[k] = r.wanted[k]
        for m in range(k + 1):
            r.gram[k, m] = damping if k == m else 0.0
        for i in range(n):
            r.pull[k] -= jacobian[i, k] * r.preferred[i]
            for m in range(k + 1):
                r.gram[k, m] += r.free[i] * jacobian[i, k] * jacobian[i, m]
    factorise(r.gram, len(r.pull))
    solve(r.gram, r.pull, len(r.pull))
    for i in range(n):
        r.acceleration[i] = r.preferred[i] + r.free[i] * dot(vector(jacobian[i]), vector(r.pull))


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
