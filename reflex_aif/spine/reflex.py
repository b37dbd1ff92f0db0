"""Reflex arcs: motor drive that cancels the errors between predictions and afferents."""

import math
from typing import Annotated

from reflex_aif.arm.algebra import clip
from reflex_aif.arm.chain import PerJoint
from reflex_aif.compiled import Array, Record, inner
from reflex_aif.descending import (
    ARC_TIME,
    DRIVE_PRECISION,
    POSITION_PER_DRIVE,
    VELOCITY_PER_DRIVE,
    Prediction,
)
from reflex_aif.inference.delay import slot
from reflex_aif.limits import HISTORY, MAX_JOINTS
from reflex_aif.protocol import FORCE, POSITION, VELOCITY


class Spine(Record):
    channels: int
    time_step: float
    ticks: int  # done so far
    direction: float  # in which drive moves a channel: 1, or −1 for a muscle, which shortens
    tendon_weight: float  # of the force afferent, against the spine's copy of its own output
    least: PerJoint  # drive that a channel takes
    most: PerJoint
    error: Annotated[Array, (2, MAX_JOINTS)]  # sensed less predicted, when last there was one
    drive: PerJoint
    reflex: PerJoint  # the part of the drive that comes from errors of position and velocity
    tone: PerJoint  # and the part of that which comes from the position error's integral
    sent: Annotated[Array, (HISTORY, MAX_JOINTS)]  # the force expected of each tick's output


@inner
def reflex(spine: Spine, predicted: Prediction, sensed: Array, age: float) -> None:
    """τ du/dt = −(∂F/∂u) / π₀, where the drive u reaches F through the afferents y:

        F = ½ εqᵀ Πq εq + ½ εvᵀ Πv εv + ½ πf |εf|² + ½ (π₀ − πf) |u|²,    ε = y − predicted

    This is action in Adams, Shipp & Friston (2013). The last term is a prior of no drive.
    """
    n, dt = spine.channels, spine.time_step
    for i in range(n):
        errors = (
            sensed[POSITION, i] - predicted.position[i],
            sensed[VELOCITY, i] - predicted.velocity[i],
        )
        for order in range(2):
            if not math.isnan(errors[order]):
                spine.error[order, i] = errors[order]
    step = dt / (dt + ARC_TIME) if spine.ticks else 1.0
    then = spine.sent[slot(spine.ticks - int(age / dt + 0.5) - 1)]
    for i in range(n):
        position = velocity = 0.0
        for j in range(n):
            position += predicted.position_precision[i, j] * spine.error[POSITION, j]
            velocity += predicted.velocity_precision[i, j] * spine.error[VELOCITY, j]
        position *= spine.direction * POSITION_PER_DRIVE / DRIVE_PRECISION
        velocity *= spine.direction * VELOCITY_PER_DRIVE / DRIVE_PRECISION
        tone = spine.tone[i] - dt * predicted.tonic_precision * position
        spine.tone[i] = (
            clip(tone, -spine.most[i], spine.most[i]) if predicted.tonic_precision else 0.0
        )
        stretch = position + velocity - spine.tone[i]

        # The tendon's late signal is brought up to date by the change in drive since.
        unforeseen = 0.0 if math.isnan(sensed[FORCE, i]) else sensed[FORCE, i] - then[i]
        force = spine.drive[i] + spine.tendon_weight * unforeseen - predicted.force[i]
        share = predicted.force_precision / DRIVE_PRECISION
        slope = stretch + share * force + (1 - share) * spine.drive[i]
        spine.drive[i] = clip(spine.drive[i] - step * slope, spine.least[i], spine.most[i])
        spine.reflex[i] -= step * (stretch + spine.reflex[i])
