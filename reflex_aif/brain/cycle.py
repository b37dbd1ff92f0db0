"""The brain's cycle: compare sensations with beliefs, update the beliefs, send predictions down."""

from typing import Annotated

from reflex_aif.arm.algebra import Vector, add, scale, subtract, vector
from reflex_aif.arm.chain import Chain, PerJoint, Pose, place
from reflex_aif.arm.dynamics import Motion, move
from reflex_aif.arm.path import aim
from reflex_aif.brain.clock import MIDDLE, PERIOD, PERIOD_TICKS
from reflex_aif.brain.intention import (
    Intention,
    expect_comfort,
    expect_goal,
    intention_energy,
    update_intention,
)
from reflex_aif.brain.load import (
    Load,
    Regressor,
    age_load,
    explained,
    load_energy,
    regress,
    resistance,
    update_load,
)
from reflex_aif.brain.posture import Posture, advance, compare, posture_energy, update_posture
from reflex_aif.brain.precision import Mass, believe_mass, predict_precision
from reflex_aif.brain.sieve import Sieve, sift
from reflex_aif.compiled import Array, Record, inner
from reflex_aif.descending import Prediction
from reflex_aif.limits import HISTORY, MAX_JOINTS, TIME_STEP
from reflex_aif.protocol import FORCE, POSITION, VELOCITY

SETTLING = 0.5  # s in which an arm that has no goal yet is expected to come to rest


class Imagined(Record):
    """The body schema, run at one q, v and a."""

    q: PerJoint
    v: PerJoint
    a: PerJoint
    pose: Pose
    motion: Motion
    regressor: Regressor
    torque: PerJoint


class Brain(Record):
    schema: Chain
    posture: Posture
    intention: Intention
    load: Load
    reflex_precision: float
    new_duration: float  # of a reach that is yet to start; otherwise 0
    new_onset: float
    work: float  # J that the joints are believed to have done so far, braking included
    mass: Mass
    holding: PerJoint  # the torque at no acceleration
    ahead: Imagined  # the middle of the coming period
    behind: Imagined  # the middle of the period just sensed
    sieve: Sieve
    last_acceleration: PerJoint
    last_velocity: PerJoint  # sensed, at the last update
    mean_sensed: Annotated[Array, (3, MAX_JOINTS)]  # over this period


@inner
def brain_energy(brain: Brain) -> float:
    return (
        posture_energy(brain.posture) + intention_energy(brain.intention) + load_energy(brain.load)
    )


@inner
def think(
    brain: Brain, sensed: Array, tick: int, lag: int, reflex_lag: int, prediction: Prediction
) -> None:
    """One tick of the brain, given sensations `lag` ticks old, above a reflex `reflex_lag` long."""
    posture, n = brain.posture, brain.schema.joints
    if tick == 0:
        for i in range(n):
            posture.now[POSITION, i], posture.now[VELOCITY, i] = (
                sensed[POSITION, i],
                sensed[VELOCITY, i],
            )
    advance(posture, brain.intention.belief, tick)
    compare(posture, sensed, tick, lag)
    for i in range(n):
        for row in range(3):
            brain.mean_sensed[row, i] += sensed[row, i] / PERIOD_TICKS
    if tick % PERIOD_TICKS == 0:
        _intend(brain, tick)
        update_posture(posture)
        _weigh(brain, sensed, tick - lag)
        _predict_force(brain, prediction)
        predict_precision(brain.schema, brain.mass, brain.reflex_precision, reflex_lag, prediction)
    for i in range(n):
        prediction.position[i] = posture.late[POSITION, i]
        prediction.velocity[i] = posture.late[VELOCITY, i]


@inner
def _imagine(brain: Brain, body: Imagined) -> None:
    """The tendon force that the body's motion takes under the believed load: inverse dynamics."""
    move(brain.schema, body.pose, body.v, body.a, body.motion)
    regress(brain.load, body.pose, body.motion, body.regressor)
    for i in range(brain.schema.joints):
        drag = resistance(brain.schema, i, body.v[i] + TIME_STEP * body.a[i])
        body.torque[i] = explained(brain.load, body.regressor, i) + drag


@inner
def _intend(brain: Brain, tick: int) -> None:
    """Infer the acceleration over the coming period, linearised at its predicted middle.

    Acceleration is held for a period, so the velocity there is the period's mean, which exceeds
    a smooth motion's by jerk × period² / 24.
    """
    intention, now, ahead = brain.intention, brain.posture.now, brain.ahead
    for i in range(brain.schema.joints):
        jerk = (intention.belief[i] - brain.last_acceleration[i]) / PERIOD
        a = intention.belief[i] + PERIOD * jerk
        brain.last_acceleration[i] = intention.belief[i]
        ahead.q[i] = now[POSITION, i] + MIDDLE * (now[VELOCITY, i] + (MIDDLE + TIME_STEP) / 2 * a)
        ahead.v[i] = now[VELOCITY, i] + PERIOD / 2 * a - PERIOD * PERIOD / 24 * jerk
        ahead.a[i] = 0.0
    place(brain.schema, ahead.q, ahead.pose)
    _imagine(brain, ahead)
    for i in range(brain.schema.joints):
        sooner = brain.schema.damping[i] * (now[VELOCITY, i] - ahead.v[i])
        brain.holding[i] = ahead.torque[i] + sooner
    believe_mass(brain.schema, ahead.pose, brain.load, brain.mass)
    if brain.new_duration and (tick + 0.5) * TIME_STEP > brain.new_onset:
        _set_out(
            brain, tick * TIME_STEP, vector(intention.goal), brain.new_onset, brain.new_duration
        )
        brain.new_duration, intention.relaxed = 0.0, False
    elif tick == 0:
        _set_out(brain, 0.0, vector(ahead.pose.hand), 0.0, SETTLING)
    expect_goal(intention, ahead.pose, ahead.motion, tick * TIME_STEP + MIDDLE)
    expect_comfort(intention, brain.schema, ahead.q, ahead.v, brain.mass.inertia, brain.holding)
    update_intention(intention)


@inner
def _set_out(brain: Brain, time: float, goal: Vector, onset: float, duration: float) -> None:
    """Start a path from the hand's believed motion."""
    intention, ahead = brain.intention, brain.ahead
    a = vector(ahead.motion.hand_acceleration)
    for i in range(brain.schema.joints):
        a = add(a, scale(intention.belief[i], vector(ahead.pose.jacobian[i])))
    since = time + MIDDLE - onset
    v = subtract(vector(ahead.motion.hand_velocity), scale(since, a))
    x = subtract(add(vector(ahead.pose.hand), vector(intention.offset)), scale(since, v))
    aim(intention.path, (x, v, a), goal, onset, duration)


@inner
def _weigh(brain: Brain, sensed: Array, then: int) -> None:
    """Infer the load from the period of sensations that ended at tick `then`.

    Y is taken near the believed acceleration, since noise in the sensed one would bias the masses.
    An arm that is thrown about is the exception: there, a wrong mass would confirm itself. The
    force that went into the rest of the acceleration is taken off what Y θ has to explain.
    """
    load, behind, mean, n = brain.load, brain.behind, brain.mean_sensed, brain.schema.joints
    age_load(load)
    if load.learns and then >= PERIOD_TICKS:
        end = brain.posture.travelled[then % HISTORY]
        start = brain.posture.travelled[(then - PERIOD_TICKS) % HISTORY]
        for i in range(n):
            believed = (end[VELOCITY, i] - start[VELOCITY, i]) / PERIOD
            unforeseen = (sensed[VELOCITY, i] - brain.last_velocity[i]) / PERIOD - believed
            behind.a[i] = believed + sift(brain.sieve, i, unforeseen)
            behind.q[i] = mean[POSITION, i] - TIME_STEP * mean[VELOCITY, i]
            behind.v[i] = mean[VELOCITY, i] - TIME_STEP * behind.a[i]
        place(brain.schema, behind.q, behind.pose)
        move(brain.schema, behind.pose, behind.v, behind.a, behind.motion)
        regress(load, behind.pose, behind.motion, load.regressor)
        for i in range(n):
            load.force[i] = mean[FORCE, i] - resistance(brain.schema, i, mean[VELOCITY, i])
            for j in range(n):
                rest = (sensed[VELOCITY, j] - brain.last_velocity[j]) / PERIOD - behind.a[j]
                load.force[i] -= brain.mass.inertia[i, j] * rest
        update_load(load)
    for i in range(n):
        brain.last_velocity[i] = sensed[VELOCITY, i]
        mean[POSITION, i] = mean[VELOCITY, i] = mean[FORCE, i] = 0.0


@inner
def _predict_force(brain: Brain, prediction: Prediction) -> None:
    ahead = brain.ahead
    for i in range(brain.schema.joints):
        ahead.a[i] = brain.intention.belief[i]
        ahead.v[i] = brain.posture.now[VELOCITY, i] + MIDDLE * ahead.a[i]
    _imagine(brain, ahead)
    for i in range(brain.schema.joints):
        prediction.force[i] = ahead.torque[i] if prediction.predicts_force else 0.0
        brain.work += abs(ahead.torque[i] * ahead.v[i]) * PERIOD
