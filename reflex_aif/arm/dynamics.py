"""Rigid-body dynamics of the chain: τ = M(q) a + c(q, v) + g(q).

These are the recursive Newton-Euler and composite-rigid-body algorithms (Featherstone 2008),
with all moments taken about the world's origin.
"""

from reflex_aif.arm.algebra import (
    ZERO,
    Matrix,
    Vector,
    add,
    combine,
    cross,
    dot,
    matrix,
    scale,
    store,
    subtract,
    times,
    vector,
)
from reflex_aif.arm.chain import Chain, PerJointVector, Point, Pose
from reflex_aif.compiled import Array, Record, inner

GRAVITY = 9.81  # m/s², along -z
SUPPORT = (0.0, 0.0, GRAVITY)  # N/kg that holds a mass up


class Motion(Record):
    """What it takes to move each link at one q, v and a, under gravity."""

    force: PerJointVector
    moment: PerJointVector
    hand_velocity: Point  # J v
    hand_acceleration: Point  # J a + J̇ v
    hand_spin: Point  # its angular velocity
    hand_spin_rate: Point


@inner
def _angular_momentum(chain: Chain, pose: Pose, i: int, spin: Vector) -> Vector:
    """Link i's, about its centre of mass."""
    axes = matrix(pose.axes[i])
    return combine(times(matrix(chain.inertia[i]), times(axes, spin)), axes)


@inner
def _follow(x: Vector, w: Vector, u: Vector, dw: Vector, du: Vector) -> tuple[Vector, Vector]:
    """Velocity and acceleration of the point x of a body with twist (w, u) and its rate."""
    velocity = add(u, cross(w, x))
    return velocity, add(add(du, cross(dw, x)), cross(w, velocity))


@inner
def move(chain: Chain, pose: Pose, v: Array, a: Array, motion: Motion) -> None:
    """Fill `motion` by Newton's and Euler's laws: f = m (ẍ − g), n = I ω̇ + ω × I ω + x × f."""
    w, u, dw, du = ZERO, ZERO, ZERO, ZERO
    for i in range(chain.joints):
        spin, sweep = vector(pose.spin[i]), vector(pose.sweep[i])
        dw = add(dw, add(scale(a[i], spin), scale(v[i], cross(w, spin))))
        du = add(du, add(scale(a[i], sweep), scale(v[i], add(cross(w, sweep), cross(u, spin)))))
        w, u = add(w, scale(v[i], spin)), add(u, scale(v[i], sweep))
        centre = vector(pose.centre[i])
        force = scale(chain.mass[i], add(_follow(centre, w, u, dw, du)[1], SUPPORT))
        gyroscopic = cross(w, _angular_momentum(chain, pose, i, w))
        turning = add(_angular_momentum(chain, pose, i, dw), gyroscopic)
        store(motion.force[i], force)
        store(motion.moment[i], add(turning, cross(centre, force)))
    velocity, acceleration = _follow(vector(pose.hand), w, u, dw, du)
    store(motion.hand_velocity, velocity)
    store(motion.hand_acceleration, acceleration)
    store(motion.hand_spin, w)
    store(motion.hand_spin_rate, dw)


@inner
def about_joint(pose: Pose, joint: int, force: Vector, moment: Vector) -> float:
    """The part of a force and moment that a joint bears: N m, or N if it slides."""
    return dot(vector(pose.spin[joint]), moment) + dot(vector(pose.sweep[joint]), force)


@inner
def joint_torques(chain: Chain, pose: Pose, motion: Motion, out: Array) -> None:
    """Inverse dynamics: each joint bears all the links beyond it."""
    force, moment = ZERO, ZERO
    for i in range(chain.joints - 1, -1, -1):
        force, moment = add(force, vector(motion.force[i])), add(moment, vector(motion.moment[i]))
        out[i] = about_joint(pose, i, force, moment)


@inner
def mass_matrix(chain: Chain, pose: Pose, factors: Array, out: Array) -> None:
    """M(q), with each link's mass and inertia multiplied by its factor.

    Entry i, j is the momentum about joint j when joint i alone moves at unit speed.
    """
    # Of the links from i on: their mass, first moment, and inertia about the world's origin.
    mass, first = 0.0, ZERO
    inertia = (ZERO, ZERO, ZERO)
    for i in range(chain.joints - 1, -1, -1):
        k = factors[i]
        mass += k * chain.mass[i]
        first = add(first, scale(k * chain.mass[i], vector(pose.centre[i])))
        x, y, z = _about_origin(chain, pose, i)
        inertia = (
            add(inertia[0], scale(k, x)),
            add(inertia[1], scale(k, y)),
            add(inertia[2], scale(k, z)),
        )
        spin, sweep = vector(pose.spin[i]), vector(pose.sweep[i])
        linear = subtract(scale(mass, sweep), cross(first, spin))
        angular = add(times(inertia, spin), cross(first, sweep))
        for j in range(i + 1):
            out[i, j] = out[j, i] = about_joint(pose, j, linear, angular)


@inner
def _about_origin(chain: Chain, pose: Pose, i: int) -> Matrix:
    """Link i's inertia about the world's origin: R I Rᵀ + m (|c|² 1 − c cᵀ)."""
    axes, own = matrix(pose.axes[i]), matrix(chain.inertia[i])
    half = combine(own[0], axes), combine(own[1], axes), combine(own[2], axes)
    c, m = vector(pose.centre[i]), chain.mass[i]
    mc, far = scale(m, c), m * dot(c, c)
    x = combine((axes[0][0], axes[1][0], axes[2][0]), half)
    y = combine((axes[0][1], axes[1][1], axes[2][1]), half)
    z = combine((axes[0][2], axes[1][2], axes[2][2]), half)
    return (
        add(x, subtract((far, 0.0, 0.0), scale(c[0], mc))),
        add(y, subtract((0.0, far, 0.0), scale(c[1], mc))),
        add(z, subtract((0.0, 0.0, far), scale(c[2], mc))),
    )
