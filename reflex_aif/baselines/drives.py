"""The model-based baselines' account of each joint's rotor, dry friction and viscosity."""

import math

import numpy as np

from reflex_aif.arm.chain import PerJoint
from reflex_aif.arm.model import Arm
from reflex_aif.baselines.base import Gains, rotors
from reflex_aif.baselines.tracking import Tracking
from reflex_aif.compiled import Record, inner
from reflex_aif.limits import TIME_STEP


class Drives(Record):
    """Each is in addition to what the body schema has."""

    rotor_inertia: PerJoint  # R, kg m²
    friction: PerJoint  # F, N m
    viscosity: PerJoint  # D, N m s/rad
    sliding_speed: float  # rad/s, over which the friction's sign is rounded


def guess_drives(arm: Arm, gearing: float) -> Gains:
    return {
        "rotor_inertia": rotors(arm, gearing),
        "friction": 0.005 * np.sqrt(gearing) * arm.strength,
        "viscosity": 0.002 * np.sqrt(gearing) * arm.strength / arm.travel,
        "sliding_speed": 0.01 if gearing else 0.002,
    }


@inner
def sliding(drives: Drives, velocity: float) -> float:
    return math.tanh(velocity / max(drives.sliding_speed, 1e-9))


@inner
def add_drives(drives: Drives, tracking: Tracking) -> None:
    """Add R r̈ + F sign ṙ + D ṙ to the feedforward. Drag acts on the step's end velocity."""
    chain, reference = tracking.chain, tracking.reference
    for i in range(chain.joints):
        v = reference.velocity[i] + TIME_STEP * reference.acceleration[i]
        tracking.feedforward[i] += (
            drives.rotor_inertia[i] * reference.acceleration[i]
            + (chain.friction[i] + drives.friction[i]) * sliding(drives, v)
            + (chain.damping[i] + drives.viscosity[i]) * v
        )
