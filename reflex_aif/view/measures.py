"""What the report and the window both measure: the reflexes' work, and beliefs about the body."""

from collections.abc import Mapping

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array, Indices

NINETY = 1.645  # standard deviations to each side


def beyond_gravity(arm: Arm, trace: Mapping[str, Array]) -> Array:
    """The torques, less those that would hold the empty arm still in each posture."""
    still, torque = np.zeros(arm.joints), trace["torque"]
    postures = np.nan_to_num(trace["joint_position"])
    holding = [arm.inverse_dynamics(q, still, still) for q in postures]
    return torque - np.reshape(holding, torque.shape)


def percentage(part: Array, whole: Array) -> float:
    """The ratio of their root mean squares, over all joints and samples."""
    return 100 * float(np.linalg.norm(part)) / (float(np.linalg.norm(whole)) or np.nan)


def belief(trace: Mapping[str, Array], cause: str, rows: int | slice | Indices) -> Array:
    """The mean at these rows, and a 90% interval's ends. Release 0.1 recorded no spread."""
    mean, spread = trace[f"believed_{cause}"][rows], trace.get(f"believed_{cause}_sd")
    half = 0.0 if spread is None else NINETY * spread[rows]
    return np.array([mean, mean - half, mean + half])
