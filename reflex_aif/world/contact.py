"""The forces of contact, solved for together with the joints' rotors, friction and stops.

A point that is d deep, and that slips at the velocity u, bears

    N = k (d + τ ḋ) ≥ 0 along the normal, and −μ N u / max(|u|, ε) across it.

Both are taken at the end of the step (backward Euler), so they are stable however light the link.
"""

import math
from collections.abc import Sequence

from reflex_aif.arm.algebra import ZERO, Vector, add, cross, dot, scale, store, subtract, vector
from reflex_aif.arm.chain import JointByJoint, PerJoint, Pose
from reflex_aif.compiled import Array, Record, compiled, inner
from reflex_aif.limits import TIME_STEP
from reflex_aif.world.body import Body
from reflex_aif.world.joints import settle
from reflex_aif.world.pairs import Pair, age, first_due, separation

RELAXATION = 0.005  # s: τ
CREEP = 1e-4  # m/s: ε
PASSES = 30
SETTLED = 0.002  # of the friction, by which a pass may change it


class Contact(Record):
    pressed: bool  # some pair has a force in this step, and each one's `force` is of it
    peak: float  # N, on any link from any one thing or link, since the last tally
    inertia: JointByJoint  # those of the joints' equation with no contact, from here on
    net: PerJoint
    acceleration: PerJoint


@compiled
def press(
    box: Sequence[Contact], pairs: Sequence[Pair], bodies: Sequence[Body], applied: Array
) -> int:
    """Change the engine's torque by what contact does. Returns the pair to measure next, or -1."""
    contact, body, near = box[0], bodies[0], False
    contact.pressed = False
    store(body.contact, ZERO)
    store(body.blocking, ZERO)
    for p in range(len(pairs)):
        near |= pairs[p].count > 0
    if near:
        _solve(contact, pairs, body, applied)
    for p in range(len(pairs)):
        age(pairs[p], body)
    return first_due(pairs)


@inner
def _solve(contact: Contact, pairs: Sequence[Pair], body: Body, applied: Array) -> None:
    """Each point is assumed to press and drag as it last did, until that agrees with the motion."""
    joints, n = body.joints, body.chain.joints
    for i in range(n):
        contact.net[i], contact.acceleration[i] = joints.net[i], joints.acceleration[i]
        for j in range(n):
            contact.inertia[i, j] = joints.inertia[i, j]
    for _ in range(PASSES):
        for i in range(n):
            joints.net[i] = contact.net[i]
            for j in range(n):
                joints.inertia[i, j] = contact.inertia[i, j]
        for p in range(len(pairs)):
            for k in range(pairs[p].count):
                if pairs[p].load[k] > 0:
                    _assume(pairs[p], k, body)
        settle(joints, body.chain, body.q, body.v)
        agreed, largest = _revise(pairs, body)
        if agreed:
            break
    contact.peak, contact.pressed = max(contact.peak, largest), largest > 0
    for p in range(len(pairs)):
        for k in range(pairs[p].count):
            pairs[p].touched |= pairs[p].load[k] > 0
    for i in range(n):  # the links alone need M Δa more
        own = joints.rotor_inertia[i] + TIME_STEP * body.chain.damping[i]
        for j in range(n):
            change = joints.acceleration[j] - contact.acceleration[j]
            applied[i] += (contact.inertia[i, j] - own * (i == j)) * change


@inner
def _lever(pose: Pose, joint: int, point: Vector) -> Vector:
    return add(vector(pose.sweep[joint]), cross(vector(pose.spin[joint]), point))


@inner
def _surface_velocity(pair: Pair, point: Vector) -> Vector:
    return add(vector(pair.sweep), cross(vector(pair.spin), point))


@inner
def _spring(pair: Pair, gap: float) -> tuple[float, float]:
    """N = a − b s, where s is the speed of parting. The damper acts only on the way inside."""
    damping = pair.stiffness * RELAXATION
    at_rest = -pair.stiffness * gap - damping * max(gap, 0.0) / TIME_STEP
    return at_rest, pair.stiffness * TIME_STEP + damping


@inner
def _assume(pair: Pair, k: int, body: Body) -> None:
    """Add a point's force, f = a n − B (J (v + dt v̇) − u), to the joints' equation."""
    point, normal, gap = separation(pair, body.pose, k)
    at_rest, slope = _spring(pair, gap)
    for i in range(pair.other + 1, pair.link + 1):
        lever = _lever(body.pose, i, point)
        along = dot(lever, normal)
        resisted = add(scale(pair.drag[k], lever), scale((slope - pair.drag[k]) * along, normal))
        body.joints.net[i] += at_rest * along + dot(resisted, _surface_velocity(pair, point))
        for j in range(pair.other + 1, pair.link + 1):
            coupling = dot(resisted, _lever(body.pose, j, point))
            body.joints.net[i] -= coupling * body.v[j]
            body.joints.inertia[i, j] += TIME_STEP * coupling


@inner
def _revise(pairs: Sequence[Pair], body: Body) -> tuple[bool, float]:
    """Find the forces that this motion gives: whether they were assumed, and the largest."""
    agreed, largest, on_hand, outside = True, 0.0, ZERO, ZERO
    for p in range(len(pairs)):
        pair, force, moment = pairs[p], ZERO, ZERO
        for k in range(pair.count):
            point, normal, gap = separation(pair, body.pose, k)
            velocity = scale(-1.0, _surface_velocity(pair, point))
            for i in range(pair.other + 1, pair.link + 1):
                speed = body.v[i] + TIME_STEP * body.joints.acceleration[i]
                velocity = add(velocity, scale(speed, _lever(body.pose, i, point)))
            at_rest, slope = _spring(pair, gap)
            load = max(at_rest - slope * dot(velocity, normal), 0.0)
            slip = subtract(velocity, scale(dot(velocity, normal), normal))
            drag = pair.friction * load / max(math.sqrt(dot(slip, slip)), CREEP)
            if pair.loose:  # any more would overshoot, as the cube is moved only afterwards
                drag = min(drag, slope)
            if pair.load[k] > 0:
                own = subtract(scale(load, normal), scale(pair.drag[k], slip))
                force, moment = add(force, own), add(moment, cross(point, own))
            agreed &= (load > 0) == (pair.load[k] > 0)
            agreed &= abs(drag - pair.drag[k]) <= SETTLED * drag
            pair.load[k], pair.drag[k] = load, drag
        store(pair.force, force)
        store(pair.moment, moment)
        largest = max(largest, math.sqrt(dot(force, force)))
        if pair.link == body.chain.joints - 1:
            on_hand = add(on_hand, force)
        if pair.outside:
            outside = add(outside, force)
    store(body.contact, on_hand)
    store(body.blocking, outside)
    return agreed, largest
