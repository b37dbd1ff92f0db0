"""Perception and learning: one Gaussian over the body's motion and its causes.

It is an extended Kalman filter, which is Gauss-Newton descent of the free energy. It runs at the
time of the late senses, on the drive that was in force then.
"""

import math

from reflex_aif.brain.efference import replay
from reflex_aif.brain.forward_model import ROUGHNESS, foresee, linearise, sensed_acceleration
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import attend, learn, sense
from reflex_aif.compiled import inner
from reflex_aif.inference.gaussian import age, descend
from reflex_aif.inference.motion import advance, doubt_forces
from reflex_aif.parts import Anatomy

STARTLING = 4.0  # standard deviations at which a torque is put down to a disturbance
WARINESS = 2.0  # times the square of the rest of it, which is the disturbance's variance
WAKING = 0.04  # s in which motors and gears take up the load, and tell little of the body
UNDERWEIGHTING = 0.3  # of the causes' own doubt that is added as noise, as Y is only approximate
CALMING = 0.04  # s in which a disturbance is forgotten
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
    foresee(brain, anatomy)
    linearise(brain, anatomy)
    doubt_forces(brain.belief, brain.body.forces, step)
    _infer_disturbance(brain)
    advance(brain.belief, brain.schema.joints, step)
    brain.belief_time, brain.errors.rows = then, 0
    sense(anatomy, brain)
    brain.surprise = descend(brain.belief, brain.errors)
    learn(anatomy, brain)


@inner
def _infer_disturbance(brain: Brain) -> None:
    """The precision of the dynamics. It falls at once when the arm is surprised, and recovers.

    So a push is met by the reflexes, and is not mistaken for a change in the body.
    """
    body, step, n = brain.body, brain.step, brain.schema.joints
    for j in range(n):
        sensed, noise = sensed_acceleration(brain, j)
        missing = math.isnan(sensed)
        brain.unforeseen[j] = 0.0 if missing else sensed - step.acceleration[j]
        brain.blur[j] = 0.0 if missing else noise
    waking = math.exp(-brain.belief_time / WAKING)
    kept = 1 / (1 + step.seconds / CALMING)
    for i in range(n):
        least = (LEAST_NOISE * brain.travel[i] * body.inertia[i, i]) ** 2
        step.noise[i] += (ROUGHNESS * brain.efference.change[i]) ** 2 + least
        step.noise[i] += brain.least_unexplained + UNDERWEIGHTING * step.force_covariance[i, i]
        step.noise[i] += (waking * brain.efference.mean[i]) ** 2
        torque, usual = 0.0, step.force_covariance[i, i] + step.noise[i]
        for j in range(n):
            torque += body.inertia[i, j] * brain.unforeseen[j]
            usual += body.inertia[i, j] ** 2 * brain.blur[j]
        brain.startle[i] = max(torque * torque - STARTLING**2 * usual, 0.0)
        brain.unexplained[i] = max(kept * brain.unexplained[i], WARINESS * brain.startle[i])
        step.noise[i] += brain.unexplained[i]
