"""The serial chain as compiled code sees it, and where its links are (forward kinematics)."""

import math
from typing import Annotated

from reflex_aif.arm.algebra import (
    ZERO,
    Matrix,
    add,
    combine,
    cross,
    matrix,
    scale,
    store,
    subtract,
    vector,
)
from reflex_aif.compiled import Array, Record, inner
from reflex_aif.limits import MAX_JOINTS

Point = Annotated[Array, (3,)]
PerJoint = Annotated[Array, (MAX_JOINTS,)]
PerJointVector = Annotated[Array, (MAX_JOINTS, 3)]
PerJointMatrix = Annotated[Array, (MAX_JOINTS, 3, 3)]
JointByJoint = Annotated[Array, (MAX_JOINTS, MAX_JOINTS)]


class Chain(Record):
    """An `Arm` in one block of memory; the fields are described there."""

    joints: int
    sliding: PerJoint
    offset: PerJointVector
    axes: PerJointMatrix
    mass: PerJoint
    centre: PerJointVector
    inertia: PerJointMatrix
    damping: PerJoint
    friction: PerJoint
    effort: PerJoint
    speed: PerJoint
    lower: PerJoint
    upper: PerJoint
    hand: Point
    hand_axes: Annotated[Array, (3, 3)]


class Pose(Record):
    """The chain at one posture, in the world frame."""

    origin: PerJointVector  # of each link
    axes: PerJointMatrix  # each link's x, y and z axes, as rows
    centre: PerJointVector  # of mass
    # A joint at unit speed turns all beyond it at `spin`, and moves a point x at sweep + spin × x.
    spin: PerJointVector
    sweep: PerJointVector
    hand: Point  # h(q)
    jacobian: PerJointVector  # row i is ∂h/∂q_i


@inner
def place(chain: Chain, q: Array, pose: Pose) -> None:
    """Forward kinematics: fill `pose` for the posture q."""
    origin = ZERO
    axes = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    for i in range(chain.joints):
        origin = add(origin, combine(vector(chain.offset[i]), axes))
        x, y, z = matrix(chain.axes[i])
        x, y, z = combine(x, axes), combine(y, axes), combine(z, axes)
        if chain.sliding[i]:
            origin = add(origin, scale(q[i], z))
            spin, sweep = ZERO, z
        else:
            c, s = math.cos(q[i]), math.sin(q[i])
            x, y = add(scale(c, x), scale(s, y)), subtract(scale(c, y), scale(s, x))
            spin, sweep = z, cross(origin, z)
        axes = (x, y, z)
        for k in range(3):
            store(pose.axes[i, k], axes[k])
        store(pose.origin[i], origin)
        store(pose.spin[i], spin)
        store(pose.sweep[i], sweep)
        store(pose.centre[i], add(origin, combine(vector(chain.centre[i]), axes)))
    hand = add(origin, combine(vector(chain.hand), axes))
    store(pose.hand, hand)
    for i in range(chain.joints):
        store(pose.jacobian[i], add(vector(pose.sweep[i]), cross(vector(pose.spin[i]), hand)))


@inner
def hand_axes(chain: Chain, pose: Pose) -> Matrix:
    """The hand's x, y and z axes in the world frame, as rows."""
    own, last = matrix(chain.hand_axes), matrix(pose.axes[chain.joints - 1])
    return combine(own[0], last), combine(own[1], last), combine(own[2], last)
