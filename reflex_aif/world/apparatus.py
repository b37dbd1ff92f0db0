"""A laboratory's apparatus: forces on the hand, the cursor, and measures of each reach.

It works in the horizontal plane. Sideways is to the left of the line from the start to the target.
"""

import math
from collections.abc import Sequence
from typing import Annotated

from reflex_aif.arm.algebra import ZERO, Vector, add, dot, scale, store, subtract, vector
from reflex_aif.arm.chain import Point
from reflex_aif.compiled import Array, Record, compiled, inner
from reflex_aif.inference.delay import slot
from reflex_aif.limits import HISTORY, TIME_STEP
from reflex_aif.world.body import Body
from reflex_aif.world.conditions import Conditions, cursor_angle

WALL_STIFFNESS = 2500.0  # N/m, of a channel's sides too
WALL_DAMPING = 20.0  # N s/m


class Apparatus(Record):
    home: Point
    ahead: Point  # a unit vector toward the target
    curl: float  # N s/m; positive pushes to the left of the velocity
    channel: bool
    wall_normal: Point  # of the human arm's wall, toward the free side; zero for none
    wall_position: Point
    hidden: bool
    altered: bool  # the cursor is as `trial` says, and not on the hand
    trial: Conditions
    offset: Point
    lag: int
    cursor: Point
    retina: Annotated[Array, (HISTORY, 2, 3)]  # its position and velocity, on their way
    peak_speed: float  # since the target's onset
    angle: float  # of the hand from the target, at that peak
    channel_force: float  # sideways, of the hand on the channel, at that peak
    sideways: float  # the largest error, with its sign


@inner
def _hand_velocity(body: Body) -> Vector:
    velocity = ZERO
    for i in range(body.chain.joints):
        velocity = add(velocity, scale(body.v[i], vector(body.pose.jacobian[i])))
    return velocity


@compiled
def act_on_hand(box: Sequence[Apparatus], bodies: Sequence[Body]) -> None:
    lab, body = box[0], bodies[0]
    hand, v = vector(body.pose.hand), _hand_velocity(body)
    out, left = subtract(hand, vector(lab.home)), (-lab.ahead[1], lab.ahead[0], 0.0)
    sideways = dot(out, left)
    pressing = WALL_STIFFNESS * sideways + WALL_DAMPING * dot(v, left) if lab.channel else 0.0
    force = subtract(scale(lab.curl, (-v[1], v[0], 0.0)), scale(pressing, left))
    normal = vector(lab.wall_normal)
    depth = dot(subtract(vector(lab.wall_position), hand), normal)
    reaction = WALL_STIFFNESS * depth - WALL_DAMPING * dot(v, normal) if depth > 0 else 0.0
    store(body.contact, scale(max(reaction, 0.0), normal))
    store(body.field, add(force, vector(body.contact)))

    if abs(sideways) > abs(lab.sideways):
        lab.sideways = sideways
    speed = math.sqrt(dot(v, v))
    if speed > lab.peak_speed:
        lab.peak_speed, lab.channel_force = speed, pressing
        lab.angle = math.atan2(sideways, dot(out, vector(lab.ahead)))


@inner
def altered_cursor(lab: Apparatus, hand: Vector) -> Vector:
    x, y, z = subtract(hand, vector(lab.home))
    target, radius = lab.trial.target_deg, lab.trial.gain * math.hypot(x, y)
    angle = math.radians(target + cursor_angle(lab.trial, math.degrees(math.atan2(y, x)) - target))
    return add((radius * math.cos(angle), radius * math.sin(angle), z), vector(lab.home))


@compiled
def show_cursor(box: Sequence[Apparatus], bodies: Sequence[Body], seen: Array) -> None:
    """Place the cursor, and put out the one of `lag` ticks ago. It is NaN while hidden."""
    lab, body = box[0], bodies[0]
    hand = vector(body.pose.hand)
    cursor = add(altered_cursor(lab, hand) if lab.altered else hand, vector(lab.offset))
    if lab.hidden:
        cursor = (math.nan, math.nan, math.nan)
    tick = body.ticks - 1
    entering, arriving = lab.retina[slot(tick)], lab.retina[slot(tick - lab.lag)]
    store(entering[0], cursor)
    store(entering[1], scale(1 / TIME_STEP, subtract(cursor, vector(lab.cursor))))
    store(lab.cursor, cursor)
    for order in range(2):
        store(seen[order], vector(arriving[order]))
