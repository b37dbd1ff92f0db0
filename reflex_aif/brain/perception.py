"""Perception and learning: one Gaussian over the body's motion and its causes.

It is an extended Kalman filter, which is Gauss-Newton descent of the free energy. It runs at the
time of the late senses, on the drive that was in force then.
"""

import math

from reflex_aif.arm.algebra import clip, factorise, solve
from reflex_aif.brain.efference import replay
from reflex_aif.brain.expectation import recall
from reflex_aif.brain.schema import adopt_posture, inverse_dynamics, promptness
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import attend, drive, learn, sense
from reflex_aif.compiled import inner
from reflex_aif.inference.delay import slot
from reflex_aif.inference.errors import involve
from reflex_aif.inference.gaussian import age, descend, spread
from reflex_aif.inference.motion import advance, doubt_forces
from reflex_aif.parts import Anatomy
from reflex_aif.protocol import VELOCITY

SURE = 3.0  # standard deviations at which a velocity or an acceleration is surely not noise
SURELY_MOVING = 3.0
STARTLING = 4.0  # and at which a torque is put down to a disturbance
WARINESS = 2.0  # times the square of the rest of it, which is the disturbance's variance
WAKING = 0.2  # of the first torque that may go astray, as motors and gears take up the load
CALMING = 0.04  # s in which a disturbance is forgotten
SLOWEST = 1e-3  # rad/s, under which a joint may be stuck
ROUGHNESS = 0.15  # of the change in torque or velocity within a step, that the model may miss
JITTER = 0.6  # rad/s² that noise in the reflexes may cause
LEAST_NOISE = 0.02  # rad/s²: the acceleration that goes unexplained at the best of times


@inner
def perceive(brain: Brain, anatomy: Anatomy) -> None:
    """Carry the belief on to the latest sample, and descend its prediction errors."""
    step, then = brain.step, brain.afferents.time
    step.seconds = then - brain.belief_time
    attend(anatomy, brain)
    if step.seconds < brain.time_step / 2:
        return
    age(brain.belief, step.seconds)
    replay(brain.efference, brain.schema.joints, brain.belief_time, then, brain.time_step)
    _foresee(brain, anatomy)
    _linearise(brain, anatomy)
    doubt_forces(brain.belief, brain.body.forces, step)
    _infer_disturbance(brain)
    advance(brain.belief, brain.schema.joints, step)
    brain.belief_time, brain.errors.rows = then, 0
    sense(anatomy, brain)
    brain.surprise = descend(brain.belief, brain.errors)
    learn(anatomy, brain)


@inner
def _foresee(brain: Brain, anatomy: Anatomy) -> None:
    """The forward model: a = W (τ − Y θ at no acceleration − friction), with W = (M + θ Δ D)⁻¹."""
    body, step, mean, n = brain.body, brain.step, brain.belief.mean, brain.schema.joints
    dt = step.seconds
    for i in range(n):
        body.q[i], body.v[i] = mean[i] + dt / 2 * mean[n + i], mean[n + i]
        body.a[i] = body.slip[i] = 0.0
        slowest = SURELY_MOVING * spread(brain.belief, n + i) + SLOWEST * brain.travel[i]
        sign, intended = math.copysign(1.0, body.v[i]), body.v[i] + brain.gap[VELOCITY, i]
        share = 0.5 if sign * intended > slowest else 2.0
        brain.sliding[i] = sign if abs(body.v[i]) > share * slowest else 0.0
    adopt_posture(brain, anatomy, False)
    inverse_dynamics(brain, anatomy)
    for i in range(n):
        step.promptness[i] = promptness(body, i, dt)
        body.inertia[i, i] += step.promptness[i] * dt * body.viscosity[i]
        for j in range(n):
            brain.factors[i, j], step.mobility[i, j] = body.inertia[i, j], i == j
        body.a[i] = brain.efference.mean[i] - body.torque[i]
    factorise(brain.factors, n)
    solve(brain.factors, body.a, n)
    for i in range(n):
        solve(brain.factors, step.mobility[i], n)
    _stick(brain)


@inner
def _stick(brain: Brain) -> None:
    """Friction takes whatever would bring a joint to rest, up to its limit.

    A joint that seems to be at rest is given the benefit of the doubt about that limit.
    """
    body, step, n = brain.body, brain.step, brain.schema.joints
    for i in range(n):
        brain.grip[i] = 0.0
    for _ in range(3):
        for i in range(n):
            limit = body.friction[i] + (0.0 if brain.sliding[i] else body.friction_doubt[i])
            to_stop = brain.grip[i] + (body.a[i] + body.v[i] / step.seconds) / step.mobility[i, i]
            more = clip(to_stop, -limit, limit) - brain.grip[i]
            for j in range(n):
                body.a[j] -= step.mobility[i, j] * more
            brain.grip[i] += more
            brain.held[i] = abs(to_stop) < limit


@inner
def _sensed_acceleration(brain: Brain, i: int) -> tuple[float, float]:
    """Over this step, and the variance of its noise. NaN if there is no sense of velocity."""
    v, dt = brain.schema.joints + i, brain.step.seconds
    noise = brain.afferents.variance[VELOCITY, i] + brain.belief.covariance[v, v]
    late = (
        brain.afferents.velocity_lag
        * brain.accelerations[slot(int(brain.belief_time / brain.time_step + 0.5)), i]
    )
    return (brain.afferents.latest[VELOCITY, i] + late - brain.belief.mean[v]) / dt, noise / (
        dt * dt
    )


@inner
def _linearise(brain: Brain, anatomy: Anatomy) -> None:
    """Find Y, and the acceleration that the believed causes give.

    Y is taken at the foreseen acceleration, since noise in the sensed one would bias the masses.
    Whatever of the sensed one is too large to be noise is added, or a wrong mass would confirm
    itself. A joint that may be stuck says nothing about its friction, and one that is held by its
    friction nothing about any cause.
    """
    body, step, n = brain.body, brain.step, brain.schema.joints
    dt, intended = step.seconds, brain.recalled[VELOCITY]
    recall(brain, VELOCITY, brain.ticks * brain.time_step - brain.afferents.time, intended)
    for i in range(n):
        smooth = (intended[i] - body.v[i] - brain.gap[VELOCITY, i]) / dt
        jitter = JITTER * brain.travel[i]
        body.a[i] = clip(smooth, body.a[i] - jitter, body.a[i] + jitter)
        sensed, noise = _sensed_acceleration(brain, i)
        if abs(sensed - body.a[i]) > SURE * math.sqrt(noise):
            body.a[i] = sensed - math.copysign(SURE * math.sqrt(noise), sensed - body.a[i])
        start, end = body.v[i], body.v[i] + dt * body.a[i]
        if end * brain.sliding[i] <= SLOWEST * brain.travel[i]:
            brain.sliding[i] = 0.0
        unsure = body.friction[i] ** 2 + body.friction_doubt[i] ** 2
        step.noise[i] = 0.0 if brain.sliding[i] else unsure
        step.slack[i] = (ROUGHNESS * dt * (end - start)) ** 2
        body.v[i], body.slip[i] = start + step.promptness[i] * (end - start), brain.sliding[i]
    inverse_dynamics(brain, anatomy)
    drive(anatomy, brain)
    for i in range(n):
        involve(body.forces, i, n + i, body.viscosity[i])
        if not brain.sliding[i]:
            body.torque[i] += brain.grip[i]
            body.forces.width[i] *= not brain.held[i]
    for i in range(n):
        step.acceleration[i] = body.a[i]
        for j in range(n):
            step.acceleration[i] += step.mobility[i, j] * (brain.efference.mean[j] - body.torque[j])
    first = int(brain.belief_time / brain.time_step + 0.5)
    for tick in range(first, first + int(dt / brain.time_step) + 1):
        for i in range(n):
            brain.accelerations[slot(tick)][i] = step.acceleration[i]


@inner
def _infer_disturbance(brain: Brain) -> None:
    """The precision of the dynamics. It falls at once when the arm is surprised, and recovers.

    So a push is met by the reflexes, and is not mistaken for a change in the body.
    """
    body, step, n = brain.body, brain.step, brain.schema.joints
    for j in range(n):
        sensed, noise = _sensed_acceleration(brain, j)
        missing = math.isnan(sensed)
        brain.recalled[0, j] = 0.0 if missing else sensed - step.acceleration[j]
        brain.recalled[1, j] = 0.0 if missing else noise
    kept = 1 / (1 + step.seconds / CALMING)
    for i in range(n):
        least = (LEAST_NOISE * brain.travel[i] * body.inertia[i, i]) ** 2
        step.noise[i] += (ROUGHNESS * brain.efference.change[i]) ** 2 + least
        step.noise[i] += brain.least_unexplained
        torque, usual = 0.0, step.force_covariance[i, i] + step.noise[i]
        for j in range(n):
            torque += body.inertia[i, j] * brain.recalled[0, j]
            usual += body.inertia[i, j] ** 2 * brain.recalled[1, j]
        brain.startle[i] = max(torque * torque - STARTLING**2 * usual, 0.0)
        if brain.belief_time == 0.0:
            brain.unexplained[i] = (WAKING * brain.efference.mean[i]) ** 2
        brain.unexplained[i] = max(kept * brain.unexplained[i], WARINESS * brain.startle[i])
        step.noise[i] += brain.unexplained[i]
