"""The compiled side of the world: from drive to torque, and from the engine's state to senses."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from reflex_aif.arm.algebra import add, dot, vector
from reflex_aif.arm.chain import Chain, PerJoint, Point, Pose, place
from reflex_aif.compiled import Array, Record, compiled
from reflex_aif.limits import MAX_JOINTS, TIME_STEP
from reflex_aif.protocol import POSITION, VELOCITY
from reflex_aif.world.joints import Joints, resist
from reflex_aif.world.motors import Motors, respond
from reflex_aif.world.sensors import Sensors, measure

FASTEST = 99.0  # rad/s: just under PyBullet's clamp, which keeps a blow-up finite
FLAILING = 10.0  # rad/s: a driven joint that averages this much is out of control
FLAILING_TIME = 0.5  # s, over which it is averaged
SATURATED = 0.9  # of an actuator's limit


class Body(Record):
    chain: Chain  # with the true masses, friction and viscosity
    ticks: int
    state: Annotated[Array, (MAX_JOINTS, 2)]  # q and v, as the engine last gave them
    q: PerJoint
    v: PerJoint
    work: float  # J that the actuators have done so far, braking included
    agitation: PerJoint  # the recent mean of each joint's speed while it is driven
    saturation: PerJoint  # s for which each actuator has been at its limit
    push: Point  # N, on the hand
    field: Point  # N, on the hand, from the apparatus
    contact: Point  # N, on the hand's link, from what it touches
    blocking: Point  # N, on all the links, from things
    pulse: PerJoint  # N m, on the joints
    pose: Pose
    joints: Joints
    motors: Motors
    sensors: Sensors


@compiled
def sense(box: Sequence[Body], signals: Array) -> bool:
    """Take in the engine's new state, and put out the afferents. False if it blew up."""
    body, sound = box[0], True
    torque = body.motors.torque
    for i in range(body.chain.joints):
        body.q[i], body.v[i] = body.state[i, POSITION], body.state[i, VELOCITY]
        body.work += abs(torque[i] * body.v[i]) * TIME_STEP
        driven = abs(body.v[i]) if torque[i] else 0.0
        body.agitation[i] += TIME_STEP / FLAILING_TIME * (driven - body.agitation[i])
        body.saturation[i] += TIME_STEP * (abs(torque[i]) >= SATURATED * body.chain.effort[i])
        sound &= abs(body.v[i]) < FASTEST and body.agitation[i] < FLAILING
    measure(body.sensors, body.q, body.v, torque, body.ticks, signals)
    place(body.chain, body.q, body.pose)
    body.ticks += 1
    return sound


@compiled
def actuate(box: Sequence[Body], drive: Array, applied: Array) -> bool:
    """The torque for the engine: the motors' and any push, less the joints' own part.

    False if the drive is not finite.
    """
    body, n = box[0], box[0].chain.joints
    for i in range(n):
        if not np.isfinite(drive[i]):
            return False
    respond(body.motors, drive, body.chain.effort, body.ticks - 1)
    outside = add(vector(body.push), vector(body.field))
    for i in range(n):
        pushed = body.pulse[i] + dot(vector(body.pose.jacobian[i]), outside)
        applied[i] = body.motors.torque[i] + pushed
    if body.joints.resists:
        resist(body.joints, body.chain, body.pose, body.q, body.v, applied)
    return True


@compiled
def read(box: Sequence[Body], row: Array) -> None:
    body, n = box[0], box[0].chain.joints
    row[0] = (body.ticks - 1) * TIME_STEP
    for i in range(n):
        row[1 + i], row[1 + n + i] = body.q[i], body.v[i]
        row[1 + 2 * n + i] = body.motors.torque[i]
    for k in range(3):
        row[1 + 3 * n + k], row[4 + 3 * n + k] = body.pose.hand[k], body.contact[k]
