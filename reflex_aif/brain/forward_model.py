"""The forward model: the acceleration that the drive gave, and how that depends on the causes."""

import math

from reflex_aif.arm.algebra import clip, factorise, solve
from reflex_aif.brain.expectation import recall
from reflex_aif.brain.schema import adopt_posture, inverse_dynamics, promptness
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import drive
from reflex_aif.compiled import inner
from reflex_aif.inference.delay import slot
from reflex_aif.inference.errors import involve
from reflex_aif.inference.gaussian import spread
from reflex_aif.parts import Anatomy
from reflex_aif.protocol import VELOCITY

SURE = 3.0  # standard deviations at which a velocity or an acceleration is surely not noise
SLOWEST = 1e-3  # rad/s, under which a joint may be stuck
JITTER = 0.6  # rad/s² that noise in the reflexes may cause
ROUGHNESS = 0.15  # of the change in torque or velocity within a step, that the model may miss


@inner
def foresee(brain: Brain, anatomy: Anatomy) -> None:
    """The forward model: a = W (τ − Y θ at no acceleration − friction), with W = (M + θ Δ D)⁻¹."""
    body, step, mean, n = brain.body, brain.step, brain.belief.mean, brain.schema.joints
    dt = step.seconds
    for i in range(n):
        body.q[i], body.v[i] = mean[i] + dt / 2 * mean[n + i], mean[n + i]
        body.a[i] = body.slip[i] = 0.0
        brain.sliding[i] = _direction(brain, i)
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
def _direction(brain: Brain, i: int) -> float:
    """In which joint i surely slides, or 0. Less proof is asked if that is the expected way."""
    own = brain.schema.joints + i
    v, slowest = (
        brain.belief.mean[own],
        SURE * spread(brain.belief, own) + SLOWEST * brain.travel[i],
    )
    sign = math.copysign(1.0, v)
    proof = 0.5 if sign * (v + brain.gap[VELOCITY, i]) > slowest else 2.0
    return sign if abs(v) > proof * slowest else 0.0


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
def sensed_acceleration(brain: Brain, i: int) -> tuple[float, float]:
    """Over this step, and the variance of its noise. NaN if there is no sense of velocity."""
    v, dt = brain.schema.joints + i, brain.step.seconds
    noise = brain.afferents.variance[VELOCITY, i] + brain.belief.covariance[v, v]
    return (brain.afferents.latest[VELOCITY, i] - brain.belief.mean[v]) / dt, noise / (dt * dt)


@inner
def linearise(brain: Brain, anatomy: Anatomy) -> None:
    """Find Y, and the acceleration that the believed causes give.

    Y is taken at the foreseen acceleration, since noise in the sensed one would bias the masses.
    Whatever of the sensed one is too large to be noise is added, or a wrong mass would confirm
    itself. A joint that may be stuck says nothing about its friction, and one that is held by its
    friction nothing about any cause.
    """
    body, step, n = brain.body, brain.step, brain.schema.joints
    dt, intended = step.seconds, brain.intended
    recall(brain, VELOCITY, brain.ticks * brain.time_step - brain.afferents.time, intended)
    for i in range(n):
        smooth = (intended[i] - body.v[i] - brain.gap[VELOCITY, i]) / dt
        jitter = JITTER * brain.travel[i]
        body.a[i] = clip(smooth, body.a[i] - jitter, body.a[i] + jitter)
        sensed, noise = sensed_acceleration(brain, i)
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
            grip, limit = brain.grip[i], body.friction[i] + body.friction_doubt[i]
            if not body.sure_friction[i]:  # it may have none, and be moving too slowly to tell
                grip = clip(brain.efference.mean[i] - body.torque[i], -limit, limit)
            body.torque[i] += grip
            body.forces.width[i] *= not brain.held[i]
    for i in range(n):
        step.acceleration[i] = body.a[i]
        for j in range(n):
            step.acceleration[i] += step.mobility[i, j] * (brain.efference.mean[j] - body.torque[j])
    first = int(brain.belief_time / brain.time_step + 0.5)
    for tick in range(first, first + int(dt / brain.time_step) + 1):
        for i in range(n):
            brain.accelerations[slot(tick), i] = step.acceleration[i]
