"""The precisions that descend with the predictions. They follow from the beliefs, untuned."""

import math

from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import correct
from reflex_aif.brain.toppling import toppling
from reflex_aif.compiled import inner
from reflex_aif.descending import (
    ARC_TIME,
    DRIVE_PRECISION,
    POSITION_PER_DRIVE,
    VELOCITY_PER_DRIVE,
)
from reflex_aif.parts import Anatomy
from reflex_aif.protocol import POSITION, VELOCITY

PHASE = 0.42  # rad that a reflex loop may lose to its delay, which leaves it damped
TOP_BANDWIDTH = 60.0  # rad/s
JITTER = 0.1  # rad/s²: the most that one sense's noise may change the acceleration in a tick
TONIC_RATE = 0.16  # of the bandwidth


@inner
def predict_force(brain: Brain, anatomy: Anatomy) -> None:
    """Precisions that give stiffness ρ (0.7 ω² M + ω D / 2 + T) and viscosity ρ (1.4 ω M + d T).

    d is the loop's delay, ω = PHASE / d, and ρ the `reflex_precision`. T only cancels gravity, so
    it is never raised. A sense that is too noisy, or has failed, loses that share of its reflex.
    The brain makes up for it from its own beliefs, in the force that it predicts.
    """
    body, out, n, dt = brain.body, brain.prediction, brain.schema.joints, brain.time_step
    delay = (
        brain.age
        + brain.efference.lag
        + brain.efference.dead_time
        + brain.effector_delay
        + ARC_TIME
        + dt / 2
    )
    brain.loop_delay = delay
    omega = brain.steadiness * min(PHASE / delay, TOP_BANDWIDTH)
    rho = brain.reflex_precision * brain.reflex_gain
    brain.bandwidth = omega
    toppling(brain.schema, body, brain.toppling)
    for i in range(n):
        brain.long_loop[i] = brain.bracing[i] = 0.0
    for j in range(n):
        by_position = _spinal_share(brain, POSITION, j, 0.7 * omega * omega)
        by_velocity = _spinal_share(brain, VELOCITY, j, 1.4 * omega)
        for i in range(n):
            inertia, topple = body.inertia[i, j], brain.toppling[i, j] / max(rho, 1.0)
            damped = omega / 2 * body.viscosity[i] if i == j else 0.0
            stiffness = rho * (0.7 * omega * omega * inertia + damped + topple)
            if i == j:
                brain.stiffness[i] = stiffness
            viscosity = rho * (1.4 * omega * inertia + delay * topple)
            out.position_precision[i, j] = (
                by_position * stiffness * DRIVE_PRECISION / POSITION_PER_DRIVE
            )
            out.velocity_precision[i, j] = (
                by_velocity * viscosity * DRIVE_PRECISION / VELOCITY_PER_DRIVE
            )
            brain.long_loop[i] += (1 - by_position) * stiffness * brain.gap[POSITION, j]
            brain.long_loop[i] += (1 - by_velocity) * viscosity * brain.gap[VELOCITY, j]
            brain.bracing[i] += rho * (damped + topple) * brain.gap[POSITION, j]
    correct(anatomy, brain)
    for i in range(n):
        out.force[i] = brain.long_loop[i] + brain.expected.torque[i]
        if not brain.predicts_force:
            out.force[i] = brain.long_loop[i] = 0.0
    # All but full from half the default up, so that a softer arm still bears its own weight.
    out.force_precision = DRIVE_PRECISION * math.tanh(10 * brain.reflex_precision)
    out.tonic_precision = 0.0 if brain.predicts_force or not rho else TONIC_RATE * omega


@inner
def _spinal_share(brain: Brain, sense: int, joint: int, gain: float) -> float:
    if math.isnan(brain.afferents.latest[sense, joint]):
        return 0.0
    if not brain.predicts_force:  # nothing would make up for a share that was lost
        return 1.0
    step = brain.time_step / (brain.time_step + ARC_TIME)
    jitter = step * gain * math.sqrt(brain.afferents.variance[sense, joint])
    return float(min(JITTER * brain.travel[joint] / jitter, 1.0))
