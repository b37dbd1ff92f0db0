"""The compiled side of the world: actuators, joint damping, pushes and sense organs."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from reflex_aif.arm.algebra import add, clip, dot, factorise, solve, vector
from reflex_aif.arm.chain import Chain, JointByJoint, PerJoint, Point, Pose, place
from reflex_aif.arm.dynamics import Motion, joint_torques, mass_matrix, move
from reflex_aif.compiled import Array, Record, compiled, inner
from reflex_aif.limits import HISTORY, MAX_JOINTS, TIME_STEP
from reflex_aif.protocol import FORCE, POSITION, VELOCITY

NOISE_BLOCK = 256  # ticks of noise drawn at a time
FASTEST = 99.0  # rad/s: just under PyBullet's clamp, which keeps a blow-up finite
FLAILING = 10.0  # rad/s: a driven joint that averages this much is out of control
FLAILING_TIME = 0.5  # s, over which it is averaged
SATURATED = 0.9  # of an actuator's limit


class Body(Record):
    chain: Chain
    ticks: int
    lag: int  # ticks by which the afferents are late
    damped: bool
    state: Annotated[Array, (MAX_JOINTS, 2)]  # q and v, as the engine last gave them
    q: PerJoint
    v: PerJoint
    torque: PerJoint  # the actuators'
    work: float  # J that they have done so far, braking included
    agitation: PerJoint  # the recent mean of each joint's speed while it is driven
    saturation: PerJoint  # s for which each actuator has been at its limit
    push: Point  # N, on the hand
    field: Point  # N, on the hand, from the apparatus
    pulse: PerJoint  # N m, on the joints
    pose: Pose
    motion: Motion
    zeros: PerJoint
    ones: PerJoint
    inertia: JointByJoint
    net: PerJoint
    noise: Annotated[Array, (NOISE_BLOCK, 2, MAX_JOINTS)]
    nerve: Annotated[Array, (HISTORY, 3, MAX_JOINTS)]  # afferents on their way


@compiled
def sense(box: Sequence[Body], signals: Array) -> bool:
    """Take in the engine's new state, and put out late, noisy afferents. False if it blew up."""
    body = box[0]
    entering = body.nerve[body.ticks % HISTORY]
    arriving = body.nerve[max(body.ticks - body.lag, 0) % HISTORY]
    noise, sound = body.noise[body.ticks % NOISE_BLOCK], True
    for i in range(body.chain.joints):
        body.q[i], body.v[i] = body.state[i, POSITION], body.state[i, VELOCITY]
        body.work += abs(body.torque[i] * body.v[i]) * TIME_STEP
        driven = abs(body.v[i]) if body.torque[i] else 0.0
        body.agitation[i] += TIME_STEP / FLAILING_TIME * (driven - body.agitation[i])
        body.saturation[i] += TIME_STEP * (abs(body.torque[i]) >= SATURATED * body.chain.effort[i])
        sound &= abs(body.v[i]) < FASTEST and body.agitation[i] < FLAILING
        entering[POSITION, i] = body.q[i] + noise[POSITION, i]
        entering[VELOCITY, i] = body.v[i] + noise[VELOCITY, i]
        entering[FORCE, i] = body.torque[i]
        for row in range(3):
            signals[row, i] = arriving[row, i]
    place(body.chain, body.q, body.pose)
    body.ticks += 1
    return sound


@compiled
def actuate(box: Sequence[Body], drive: Array, applied: Array) -> bool:
    """The torque for the engine: the actuators', any push, and damping. False if drive is bad."""
    body, n = box[0], box[0].chain.joints
    if len(drive) != n:
        return False
    outside = add(vector(body.push), vector(body.field))
    for i in range(n):
        if not np.isfinite(drive[i]):
            return False
        body.torque[i] = clip(drive[i], -body.chain.effort[i], body.chain.effort[i])
        applied[i] = body.torque[i] + body.pulse[i] + dot(vector(body.pose.jacobian[i]), outside)
    if body.damped:
        _damp(body, applied)
    return True


@inner
def _damp(body: Body, applied: Array) -> None:
    """Add −D v⁺, at the velocity after the step: v⁺ = v + dt (M + dt D)⁻¹ (τ − c − g − D v).

    PyBullet's own damping is explicit, and blows up once D dt / M passes 2 on a light wrist.
    """
    chain, net, n = body.chain, body.net, body.chain.joints
    move(chain, body.pose, body.v, body.zeros, body.motion)
    joint_torques(chain, body.pose, body.motion, net)
    mass_matrix(chain, body.pose, body.ones, body.inertia)
    for i in range(n):
        body.inertia[i, i] += TIME_STEP * chain.damping[i]
        net[i] = applied[i] - net[i] - chain.damping[i] * body.v[i]
        to_stop = net[i] + body.inertia[i, i] * body.v[i] / TIME_STEP
        net[i] -= clip(to_stop, -chain.friction[i], chain.friction[i])
    factorise(body.inertia, n)
    solve(body.inertia, net, n)
    for i in range(n):
        applied[i] -= chain.damping[i] * (body.v[i] + TIME_STEP * net[i])


@compiled
def read(box: Sequence[Body], row: Array) -> None:
    body, n = box[0], box[0].chain.joints
    row[0] = (body.ticks - 1) * TIME_STEP
    for i in range(n):
        row[1 + i], row[1 + n + i], row[1 + 2 * n + i] = body.q[i], body.v[i], body.torque[i]
    for k in range(3):
        row[1 + 3 * n + k] = body.pose.hand[k]
