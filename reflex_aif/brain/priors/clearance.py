"""Each link is firmly expected to keep clear of the obstacles that are seen, and of the arm.

The links are covered by spheres. An obstacle is a box with rounded edges, so a ball is one too.
"""

import math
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
    vector,
)
from reflex_aif.arm.chain import Point
from reflex_aif.arm.dynamics import about_joint
from reflex_aif.brain.expectation import attainable
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.compiled import Array, Indices, inner
from reflex_aif.inference.errors import add_row, involve
from reflex_aif.limits import MAX_JOINTS, MAX_OBSTACLES, MAX_SPHERES

BRAKING_RATE = 17.0  # 1/s, at which a gap is expected to stop closing
MARGIN = 0.006  # of the arm's length: the gap that is kept, for what the reflexes let through
NEAR = 0.12  # of the arm's length: a gap that will stay wider than this needs no row
RETREAT = 0.1  # rad/s, at which joints are expected to open a gap that is too narrow
FIRMNESS = 0.005  # arm lengths a s², by which a row may be overstepped
LEAST_LEVER = 0.01  # arm lengths a rad: with less, the joints have no say in a gap
MOST_SEEN = MAX_OBSTACLES + 1  # a scene may have a table besides
ROWS = 32  # the most urgent gaps that are heeded at once


class Clearance(Term):
    """List it after the position. It costs nothing until it has been given the spheres."""

    watching: bool
    first: Annotated[Indices, (MAX_JOINTS + 2,)]  # these three are those of `arm.cover.Cover`
    spheres: Annotated[Array, (MAX_SPHERES, 4)]
    apart: Annotated[Indices, (MAX_JOINTS + 1,)]
    obstacles: int
    boxes: Annotated[Array, (MOST_SEEN, 7)]  # centre, half of each side, radius of the edges
    pressing: bool  # the goal is a force, so the last link may touch the obstacle nearest to it
    pressed: Point  # that goal's place
    narrowest: float  # m beyond the margin, of the gaps that have rows
    strayed: float  # the most that the hand has been astray, since this was set to zero
    stops_short: bool  # the goal stands in for one to which there is no way
    motion: Annotated[Array, (MAX_SPHERES, 3, 3)]  # each sphere's x, ẋ, and ẍ at a = 0
    first_row: int
    leeway: Annotated[Array, (ROWS,)]  # of each row

    def expect(self, brain: Brain) -> None:
        if not self.watching:
            return
        self.first_row, self.narrowest = brain.errors.rows, math.inf
        self.strayed = max(self.strayed, brain.expected.astray)
        _move_spheres(self, brain)
        for body in range(1, brain.schema.joints + 1):
            spared = _pressed(self, brain) if body == brain.schema.joints else -1
            for s in range(self.first[body], self.first[body + 1]):
                for k in range(self.obstacles):
                    if k != spared:
                        gap, normal = _from_box(self.boxes[k], vector(self.motion[s, 0]))
                        _brake(self, brain, gap - self.spheres[s, 3], normal, s, body, -1, 0)
                for other in range(body - 1):
                    if self.apart[body] >> other & 1:
                        _mind_body(self, brain, s, body, other)


@inner
def _move_spheres(prior: Clearance, brain: Brain) -> None:
    """ẋ = u + ω × x and ẍ = u̇ + ω̇ × x + ω × ẋ, on a link whose twist is (ω, u)."""
    pose, v = brain.body.pose, brain.body.v
    w, u, dw, du = ZERO, ZERO, ZERO, ZERO
    for i in range(brain.schema.joints):
        spin, sweep = vector(pose.spin[i]), vector(pose.sweep[i])
        dw = add(dw, scale(v[i], cross(w, spin)))
        du = add(du, scale(v[i], add(cross(w, sweep), cross(u, spin))))
        w, u = add(w, scale(v[i], spin)), add(u, scale(v[i], sweep))
        for s in range(prior.first[i + 1], prior.first[i + 2]):
            x = add(vector(pose.origin[i]), combine(vector(prior.spheres[s]), matrix(pose.axes[i])))
            velocity = add(u, cross(w, x))
            store(prior.motion[s, 0], x)
            store(prior.motion[s, 1], velocity)
            store(prior.motion[s, 2], add(add(du, cross(dw, x)), cross(w, velocity)))


@inner
def _from_box(box: Array, x: Vector) -> tuple[float, Vector]:
    """The signed distance of x from the box, and the direction in which it grows."""
    p = subtract(x, vector(box))
    a, b, c = abs(p[0]) - box[3], abs(p[1]) - box[4], abs(p[2]) - box[5]
    most = max(a, b, c)
    if most > 0:
        a, b, c = max(a, 0.0), max(b, 0.0), max(c, 0.0)
    else:  # within it, the way out is by the nearest face
        a, b, c = 1.0 * (a == most), 1.0 * (b == most), 1.0 * (c == most)
    out = math.copysign(a, p[0]), math.copysign(b, p[1]), math.copysign(c, p[2])
    size = math.sqrt(dot(out, out))
    return (size if most > 0 else most) - box[6], scale(1 / size, out)


@inner
def _pressed(prior: Clearance, brain: Brain) -> int:
    """The obstacle on which the hand is to exert a force, or −1."""
    least, found = NEAR * brain.length, -1
    if prior.pressing and not brain.expected.by_posture:
        for k in range(prior.obstacles):
            distance = _from_box(prior.boxes[k], vector(prior.pressed))[0]
            if distance < least:
                least, found = distance, k
    return found


@inner
def _mind_body(prior: Clearance, brain: Brain, s: int, body: int, other: int) -> None:
    """Brake sphere s's approach to the nearest sphere of another body."""
    x, nearest = vector(prior.motion[s, 0]), -1
    least = NEAR * brain.length + prior.spheres[s, 3]
    for t in range(prior.first[other], prior.first[other + 1]):
        away = subtract(x, vector(prior.motion[t, 0]))
        if dot(away, away) < (least + prior.spheres[t, 3]) ** 2:
            least, nearest = math.sqrt(dot(away, away)) - prior.spheres[t, 3], t
    if nearest >= 0:
        away = subtract(x, vector(prior.motion[nearest, 0]))
        normal = scale(1 / (math.sqrt(dot(away, away)) + 1e-12), away)
        _brake(prior, brain, least - prior.spheres[s, 3], normal, s, body, nearest, other)


@inner
def _brake(
    prior: Clearance,
    brain: Brain,
    gap: float,
    normal: Vector,
    s: int,
    body: int,
    t: int,
    other: int,
) -> None:
    """d̈ ≥ −2λ ḋ − λ² d, for the gap d beyond the margin from sphere s to sphere t or a box.

    This is an exponential control barrier function (Nguyen & Sreenath 2016), taken as a prior.
    With n the gap's normal and J the sphere's Jacobian, d̈ is at least nᵀ (J a + J̇ v).
    """
    errors, length, rate = brain.errors, brain.length, attainable(BRAKING_RATE, brain)
    gap -= MARGIN * length
    opening = dot(normal, vector(prior.motion[s, 1]))
    coasting = dot(normal, vector(prior.motion[s, 2]))
    if t >= 0:
        opening -= dot(normal, vector(prior.motion[t, 1]))
        coasting -= dot(normal, vector(prior.motion[t, 2]))
    leeway, place = gap + 2 * opening / rate, errors.rows - prior.first_row
    if leeway > NEAR * length:
        return
    if place == ROWS:
        place = 0
        for k in range(ROWS):
            place = k if prior.leeway[k] > prior.leeway[place] else place
        if leeway >= prior.leeway[place]:
            return
    pose, moment, lever = brain.body.pose, cross(vector(prior.motion[s, 0]), normal), 0.0
    for j in range(other, body):
        lever += abs(about_joint(pose, j, normal, moment)) * brain.travel[j]
    if lever < LEAST_LEVER * length:  # such as a shoulder that only spins above the table
        return
    row = prior.first_row + place
    if row == errors.rows:
        add_row(errors, 0.0, math.inf, (FIRMNESS * length) ** 2)
    prior.leeway[place], prior.narrowest = leeway, min(prior.narrowest, gap)
    errors.low[row] = 2 * rate * (min(-rate / 2 * gap, RETREAT * lever) - opening) - coasting
    errors.width[row] = 0
    for j in range(other, body):
        involve(errors, row, j, about_joint(pose, j, normal, moment))
