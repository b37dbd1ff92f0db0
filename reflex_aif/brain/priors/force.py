"""Expecting a force at the hand and not a position: to press, to be soft, or to yield.

Along a soft direction the expected hand is wherever the perceived one is, so no reflex resists.
The hand is expected to accelerate as a spring, a damper, the goal's force and the contact make it.
"""

import math
from typing import Annotated

from reflex_aif.arm.algebra import (
    ZERO,
    Vector,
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
from reflex_aif.arm.chain import Point
from reflex_aif.arm.dynamics import GRAVITY
from reflex_aif.arm.model import Arm
from reflex_aif.brain.expectation import attainable
from reflex_aif.brain.parameters import Lesions, Parameters
from reflex_aif.brain.senses.tremor import STEADY
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.compiled import Array, inner
from reflex_aif.limits import MAX_JOINTS
from reflex_aif.protocol import POSITION

HARD = 0.3  # of the arm's weight: the least contact to which it yields
HELD_OFF = 0.001  # of the arm's length, by which such a contact must keep the hand off its path
STRUGGLE = 10.0  # delays of the reflex loop, for which it must do so
IMPACT = 1.5  # of the arm's weight: a contact to which it yields at once
LEANING = 0.1  # of the arm's weight: the most with which it then leans toward its goal
LEANING_DISTANCE = 0.005  # of the arm's length, from which it leans that hard
DAMPING = 40.0  # 1/s, along a direction in which it presses or yields
QUICKEST = 50.0  # rad/s, at which a soft hand may swing
RELEASE = 0.1  # s without the contact, after which it sets out again


class Force(Term):
    """List it between the goal and the position."""

    goal: Point  # N, for the hand to exert once it has arrived
    stiffness: float  # N/m in every direction; 0 for as stiff as the reflexes make it
    weight: float  # N, of the arm
    losing: float  # s for which a hard contact has kept the hand off its path
    blocked: bool
    struck: bool  # the contact that blocks it is still hard
    normal: Point  # along which the contact that blocks it pushes
    free: float  # s for which that contact has been gone
    directions: int  # that are soft
    along: Annotated[Array, (3, 3)]  # those, as rows
    lever: Annotated[Array, (3, MAX_JOINTS)]  # Jᵀ d
    response: Annotated[Array, (3, MAX_JOINTS)]  # M⁻¹ Jᵀ d
    mobility: Annotated[Array, (3, 3)]  # dᵀ J M⁻¹ Jᵀ d
    factors: Annotated[Array, (3, 3)]
    shares: Point

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.weight = arm.mass.sum() * GRAVITY

    def tune(self, brain: Brain, keys: Parameters, lesions: Lesions) -> None:
        self.stiffness = keys.hand_stiffness

    def learn(self, brain: Brain) -> None:
        """Yield to a hard contact that the reflexes cannot overcome, until it has gone."""
        expected, contact = brain.expected, vector(brain.contact)
        size = math.sqrt(dot(contact, contact))
        hard = size > HARD * self.weight and not expected.by_posture
        held_off = 0.0  # from the expected path, times the contact's size
        for i in range(brain.schema.joints if hard else 0):
            held_off -= dot(contact, vector(brain.body.pose.jacobian[i])) * brain.gap[POSITION, i]
        losing = hard and held_off > HELD_OFF * brain.length * size and brain.steadiness > STEADY
        self.losing = self.losing + brain.step.seconds if losing else 0.0
        beaten = self.losing > STRUGGLE * brain.loop_delay or size > IMPACT * self.weight
        if hard and (self.blocked or (beaten and not self.directions)):
            self.blocked, self.free = True, 0.0
            store(self.normal, scale(1 / size, contact))
        elif self.blocked:
            touching = dot(contact, vector(self.normal)) > LEANING * self.weight / 4
            self.free = 0.0 if touching else self.free + brain.step.seconds
            self.blocked = self.free < RELEASE
            expected.released = not self.blocked
        self.struck = self.blocked and hard
        expected.pressing = self.blocked or self.directions == 1

    def heed(self, brain: Brain) -> None:
        """Close the gap along the soft directions, as a force on the hand would.

        A hard blow may be on any link, so while it lasts the whole gap is closed.
        """
        if not self.directions:
            return
        for order in range(2):
            for i in range(brain.schema.joints if self.struck else 0):
                brain.expected.motion[order, i] -= brain.gap[order, i]
                brain.gap[order, i] = 0.0
            for d in range(self.directions):
                self.shares[d] = 0.0
                for i in range(brain.schema.joints):
                    self.shares[d] += self.lever[d, i] * brain.gap[order, i]
            solve(self.factors, self.shares, self.directions)
            for d in range(self.directions):
                for i in range(brain.schema.joints):
                    brain.gap[order, i] -= self.shares[d] * self.response[d, i]
                    brain.expected.motion[order, i] -= self.shares[d] * self.response[d, i]

    def expect(self, brain: Brain) -> None:
        expected = brain.expected
        _choose_directions(self, brain)
        if not self.directions:
            return
        _find_mobility(self, brain)
        error, lag, share = vector(expected.error), vector(expected.lag), 1.0
        if self.directions == 3:  # a light hand on a stiff spring is taken as heavier than it is
            lightness = self.mobility[0, 0] + self.mobility[1, 1] + self.mobility[2, 2]
            share = min(attainable(QUICKEST, brain) ** 2 / (self.stiffness * lightness), 1.0)
        for d in range(self.directions):
            along = vector(self.along[d])
            off, behind = dot(along, error), dot(along, lag)
            store(expected.error, subtract(vector(expected.error), scale(off, along)))
            store(expected.lag, subtract(vector(expected.lag), scale(behind, along)))
            if self.directions == 3:
                damping = 2 * math.sqrt(self.stiffness / (share * self.mobility[d, d]))
                force = self.stiffness * off + damping * behind
                force += dot(along, vector(self.goal)) if expected.progress == 1.0 else 0.0
            else:
                speed = dot(along, vector(brain.body.motion.hand_velocity))
                force = _leaning(self, brain, along) - DAMPING * speed / self.mobility[0, 0]
                pull = vector(expected.pull)
                store(expected.pull, subtract(pull, scale(dot(along, pull), along)))
            self.shares[d] = share * (force + dot(along, vector(brain.contact)))
        for d in range(self.directions):
            gained = 0.0
            for e in range(self.directions):
                gained += self.mobility[d, e] * self.shares[e]
            store(expected.pull, add(vector(expected.pull), scale(gained, vector(self.along[d]))))


@inner
def _leaning(prior: Force, brain: Brain, along: Vector) -> float:
    goal = vector(prior.goal)
    if dot(goal, goal):
        return dot(goal, along)
    short = dot(along, vector(brain.expected.remaining)) / (LEANING_DISTANCE * brain.length)
    return LEANING * prior.weight * clip(short, -1.0, 1.0)


@inner
def _choose_directions(prior: Force, brain: Brain) -> None:
    """A force goal holds from the reach's end or a collision on, and through a slide after that."""
    goal, expected = vector(prior.goal), brain.expected
    size = math.sqrt(dot(goal, goal))
    sliding = prior.directions == 1 and dot(goal, vector(prior.along[0])) > 0
    prior.directions = 0
    store(expected.press, ZERO)
    if expected.imagined or expected.relaxed or expected.by_posture:
        return
    if prior.stiffness:
        prior.directions = 3
        for d in range(3):
            store(prior.along[d], (1.0 * (d == 0), 1.0 * (d == 1), 1.0 * (d == 2)))
    elif size:
        prior.directions = int(expected.progress == 1.0 or prior.blocked or sliding)
        store(prior.along[0], scale(1 / size, goal))
        store(expected.press, goal)
    elif prior.blocked:
        prior.directions = 1
        store(prior.along[0], vector(prior.normal))


@inner
def _find_mobility(prior: Force, brain: Brain) -> None:
    body, n = brain.body, brain.schema.joints
    for i in range(n):
        for j in range(i + 1):
            brain.factors[i, j] = body.inertia[i, j]
    factorise(brain.factors, n)
    for d in range(prior.directions):
        for i in range(n):
            lever = dot(vector(prior.along[d]), vector(body.pose.jacobian[i]))
            prior.lever[d, i] = prior.response[d, i] = lever
        solve(brain.factors, prior.response[d], n)
        for e in range(d + 1):
            shared = 1e-6 / prior.weight * (d == e)
            for i in range(n):
                shared += prior.lever[e, i] * prior.response[d, i]
            prior.mobility[d, e] = prior.mobility[e, d] = prior.factors[d, e] = shared
    factorise(prior.factors, prior.directions)
