"""A link and what it could touch: the points at which they may meet, and when to measure again.

Measuring is slow. So a pair is left alone until its motion could have closed the gap, and near
contact each measurement leaves a point of the link and a plane of the other, which move with them.
"""

import math
from collections.abc import Sequence
from typing import Annotated

from reflex_aif.arm.algebra import (
    ZERO,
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
from reflex_aif.arm.chain import Point, Pose
from reflex_aif.compiled import Array, Record, compiled, inner
from reflex_aif.limits import TIME_STEP
from reflex_aif.world.body import Body

POINTS = 4  # enough for a face to rest on a face
NEAR = 0.005  # m, within which points are kept
SLIDE, TURN = 0.001, 0.0002  # m by which a link in contact may do each between measurements
SAME = 0.003  # m, within which a new point replaces an old one
ON_SURFACE = 2e-5  # m

PerPoint = Annotated[Array, (POINTS,)]
PerPointVector = Annotated[Array, (POINTS, 3)]


class Pair(Record):
    link: int
    other: int  # an earlier link, or -1 for the base and for a thing
    outside: bool  # the other is no part of the arm
    stiffness: float  # N/m
    friction: float
    loose: bool  # the other is a cube, and moves with this twist
    spin: Point
    sweep: Point
    middle: Point  # of a ball around the link, in its frame
    reach: float  # and its radius
    centre: Point  # The thing is all within `radius` of a box, which is endless for a plane
    half: Point
    axes: Annotated[Array, (3, 3)]  # of that box, as rows
    radius: float
    slide: float  # m that the link may move, or its surface turn, before the next measurement
    turn: float
    unspent: float  # the share of that which is left
    touched: bool  # since the last tally
    count: int  # of points
    point: PerPointVector  # in the link's frame
    anchor: PerPointVector  # on the other's surface, in its frame
    normal: PerPointVector  # there, toward the link
    load: PerPoint  # N along the normal
    drag: PerPoint  # N s/m across it
    force: Point  # on the link, from all the points
    moment: Point  # about the world's origin


@inner
def direction(pose: Pose, link: int, local: Vector) -> Vector:
    """From a link's frame to the world's, which is that of link -1."""
    return local if link < 0 else combine(local, matrix(pose.axes[link]))


@inner
def location(pose: Pose, link: int, local: Vector) -> Vector:
    return local if link < 0 else add(vector(pose.origin[link]), direction(pose, link, local))


@inner
def _own_direction(pose: Pose, link: int, world: Vector) -> Vector:
    return world if link < 0 else times(matrix(pose.axes[link]), world)


@inner
def _own_location(pose: Pose, link: int, world: Vector) -> Vector:
    if link < 0:
        return world
    return _own_direction(pose, link, subtract(world, vector(pose.origin[link])))


@inner
def separation(pair: Pair, pose: Pose, k: int) -> tuple[Vector, Vector, float]:
    """Point k and its normal in the world frame, and its gap, which is negative inside."""
    point = location(pose, pair.link, vector(pair.point[k]))
    normal = direction(pose, pair.other, vector(pair.normal[k]))
    anchor = location(pose, pair.other, vector(pair.anchor[k]))
    return point, normal, dot(subtract(point, anchor), normal)


@inner
def _on_thing(pair: Pair, x: Vector) -> bool:
    squared, own = 0.0, times(matrix(pair.axes), subtract(x, vector(pair.centre)))
    for k in range(3):
        squared += max(abs(own[k]) - pair.half[k], 0.0) ** 2
    return pair.outside and math.sqrt(squared) < pair.radius + ON_SURFACE


@inner
def first_due(pairs: Sequence[Pair]) -> int:
    """The pair to measure next, or -1."""
    for i in range(len(pairs)):
        if pairs[i].unspent <= 0:
            return i
    return -1


@compiled
def take_in(pairs: Sequence[Pair], bodies: Sequence[Body], found: Array) -> int:
    """Keep the measurement of the first pair that is due, and return the next.

    The rows of `found` are the link's nearest point, the normal, and the gap.
    """
    pair, pose = pairs[first_due(pairs)], bodies[0].pose
    point, normal, gap = vector(found[0]), vector(found[1]), found[2, 0]
    pair.unspent = 1.0
    if gap > NEAR:
        pair.count, pair.slide, pair.turn = 0, gap - NEAR / 2, gap - NEAR / 2
        return first_due(pairs)
    pair.slide, pair.turn = max(gap, 0.0) + SLIDE, max(gap, 0.0) + TURN
    kept, loosest, widest, load, drag = 0, 0, -math.inf, 0.0, 0.0
    for k in range(pair.count):
        old, along, space = separation(pair, pose, k)
        apart = subtract(old, point)
        if dot(apart, apart) < SAME**2 or not _on_thing(pair, subtract(old, scale(space, along))):
            load, drag = load + pair.load[k], drag + pair.drag[k]
            continue
        store(pair.point[kept], vector(pair.point[k]))
        store(pair.anchor[kept], vector(pair.anchor[k]))
        store(pair.normal[kept], vector(pair.normal[k]))
        pair.load[kept], pair.drag[kept] = pair.load[k], pair.drag[k]
        if space > widest:
            loosest, widest = kept, space
        kept += 1
    k, pair.count = kept if kept < POINTS else loosest, min(kept + 1, POINTS)
    store(pair.point[k], _own_location(pose, pair.link, point))
    store(pair.anchor[k], _own_location(pose, pair.other, subtract(point, scale(gap, normal))))
    store(pair.normal[k], _own_direction(pose, pair.other, normal))
    pair.load[k], pair.drag[k] = load, drag
    return first_due(pairs)


@inner
def age(pair: Pair, body: Body) -> None:
    """Spend the most that any point of the link moves, relative to the other, in this step."""
    pose, spin, sweep = body.pose, ZERO, ZERO
    for i in range(pair.other + 1, pair.link + 1):
        step = TIME_STEP * (body.v[i] + TIME_STEP * body.joints.acceleration[i])
        spin = add(spin, scale(step, vector(pose.spin[i])))
        sweep = add(sweep, scale(step, vector(pose.sweep[i])))
    shift = add(sweep, cross(spin, location(pose, pair.link, vector(pair.middle))))
    pair.unspent -= math.sqrt(dot(shift, shift)) / pair.slide
    pair.unspent -= math.sqrt(dot(spin, spin)) * pair.reach / pair.turn
