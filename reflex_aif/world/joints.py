"""What the joints take of a torque: their rotors, viscosity, friction that sticks, and stops.

PyBullet has no rotor inertia, and its damping blows up on a light wrist. So the acceleration a is
found here, from

    (M + R + dt D) a = τ − c − g − D v − friction − stops,

and the engine is given τ less what the joints take, which gives its links that same a.
"""

import math

from reflex_aif.arm.algebra import clip, factorise, solve
from reflex_aif.arm.chain import Chain, JointByJoint, PerJoint, Pose
from reflex_aif.arm.dynamics import Motion, joint_torques, mass_matrix, move
from reflex_aif.compiled import Array, Record, inner
from reflex_aif.limits import TIME_STEP

STUCK, AT_STOP = 0.0, 2.0  # a joint that slides has the state ±1, and one at a stop ±2
_RIGID = 1e100


class Joints(Record):
    resists: bool  # if not, the engine needs no help
    rotor_inertia: PerJoint
    state: PerJoint
    acceleration: PerJoint
    net: PerJoint  # room to work in, from here on
    inertia: JointByJoint
    factors: JointByJoint
    motion: Motion
    zeros: PerJoint
    ones: PerJoint


@inner
def resist(joints: Joints, chain: Chain, pose: Pose, q: Array, v: Array, torque: Array) -> None:
    """Take the joints' part out of `torque`."""
    n, net, a = chain.joints, joints.net, joints.acceleration
    move(chain, pose, v, joints.zeros, joints.motion)
    joint_torques(chain, pose, joints.motion, net)
    mass_matrix(chain, pose, joints.ones, joints.inertia)
    for i in range(n):
        joints.inertia[i, i] += joints.rotor_inertia[i] + TIME_STEP * chain.damping[i]
        net[i] = torque[i] - net[i] - chain.damping[i] * v[i]
    settle(joints, chain, q, v)
    for i in range(n):
        viscous = chain.damping[i] * (v[i] + TIME_STEP * a[i])
        torque[i] -= joints.rotor_inertia[i] * a[i] + viscous + _held(joints, n, i)


@inner
def settle(joints: Joints, chain: Chain, q: Array, v: Array) -> None:
    """Find the acceleration from `inertia` and `net`.

    Each joint is assumed to go on sliding or sticking, and one that could not is changed.
    """
    for _ in range(4 * chain.joints):
        _accelerate(joints, chain, q, v)
        if not _reconsider(joints, chain, q, v):
            break


@inner
def _accelerate(joints: Joints, chain: Chain, q: Array, v: Array) -> None:
    """A joint that is held has its acceleration imposed, by making it immensely heavy."""
    n, a = chain.joints, joints.acceleration
    for i in range(n):
        for j in range(i + 1):
            joints.factors[i, j] = joints.inertia[i, j]
        state = joints.state[i]
        if abs(state) == 1.0:
            a[i] = joints.net[i] - state * chain.friction[i]
        else:
            goal = q[i] if state == STUCK else chain.upper[i] if state > 0 else chain.lower[i]
            joints.factors[i, i] = _RIGID
            a[i] = _RIGID * ((goal - q[i]) / TIME_STEP - v[i]) / TIME_STEP
    factorise(joints.factors, n)
    solve(joints.factors, a, n)


@inner
def _held(joints: Joints, n: int, i: int) -> float:
    """The torque that friction and the stop bear."""
    torque: float = joints.net[i]
    for j in range(n):
        torque -= joints.inertia[i, j] * joints.acceleration[j]
    return torque


@inner
def _reconsider(joints: Joints, chain: Chain, q: Array, v: Array) -> bool:
    """Change the state of the first joint that is at odds with it. False if none is."""
    for i in range(chain.joints):
        state = new = joints.state[i]
        speed = v[i] + TIME_STEP * joints.acceleration[i]
        if abs(state) == 1.0:
            beyond = q[i] + TIME_STEP * speed
            beyond -= clip(beyond, chain.lower[i], chain.upper[i])
            if speed * state < 0 and chain.friction[i]:
                new = STUCK
            elif beyond * speed > 0:
                new = math.copysign(AT_STOP, speed)
        else:
            held = _held(joints, chain.joints, i)
            if state == STUCK and abs(held) > chain.friction[i]:
                new = math.copysign(1.0, held)
            elif state != STUCK and held * state / AT_STOP < chain.friction[i]:
                new = state / AT_STOP
                if abs(speed) < 1e-9:
                    new = STUCK
        if new != state:
            joints.state[i] = new
            return True
    return False
