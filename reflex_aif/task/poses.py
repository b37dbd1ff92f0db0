"""Judging orientations: how far apart two are, and whether an arm can have one."""

import functools
import math

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.arm.solid import frame
from reflex_aif.compiled import Array

GUESSES = 30  # postures from which the search starts


def angle_between(first: Array, second: Array) -> float:
    """rad, of two rotation matrices: ‖A − B‖ = 2√2 sin(θ/2)."""
    return 2 * math.asin(min(float(np.linalg.norm(first - second)) / math.sqrt(8), 1.0))


@functools.lru_cache(maxsize=1024)
def can_turn(
    arm: Arm, place: tuple[float, ...], rpy: tuple[float, ...], radius: float, angle: float
) -> bool:
    """Whether a posture within the limits has the hand within `radius` and `angle` of this pose."""
    from scipy.optimize import least_squares

    wanted = frame(rpy=rpy)[:3, :3]

    def gap(q: Array, lever: float) -> Array:
        turn = (arm.hand_rotation(q) - wanted).ravel() / math.sqrt(2)
        return np.concatenate([(arm.hand_position(q) - place) / lever, turn])

    def meets(q: Array) -> bool:
        near = math.dist(arm.hand_position(q), place) <= radius
        return near and angle_between(arm.hand_rotation(q), wanted) <= angle

    bounds = arm.lower, arm.upper
    half_turn = math.pi * arm.travel
    low, high = np.clip([arm.start - half_turn, arm.start + half_turn], *bounds)
    for q in (arm.start, *np.random.default_rng(0).uniform(low, high, (GUESSES, arm.joints))):
        q = least_squares(gap, q, bounds=bounds, max_nfev=30, ftol=1e-4, args=(arm.length,)).x
        if not meets(q):  # trade one error for the other, as the tolerances allow
            lever = radius / angle
            q = least_squares(gap, q, bounds=bounds, max_nfev=15, ftol=1e-3, args=(lever,)).x
        if meets(q):
            return True
    return False
