"""The posture in which an arm starts: picking one, and checking the user's."""

import math

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.arm.units import in_degrees
from reflex_aif.compiled import Array
from reflex_aif.errors import InputError

_EASY = 0.8  # the share of a joint's effort that holding still may take, leaving some to move with


def automatic_start(arm: Arm) -> Array:
    """The posture where the hand moves most freely, of some that the arm holds with ease.

    Bent ones near mid-range come first. Failing any that is easy, it is the easiest that was found.
    """
    span = arm.upper - arm.lower
    bounded = span < 4 * math.pi
    middle = (np.where(bounded, arm.lower, 0) + np.where(bounded, arm.upper, 0)) / 2
    bend = np.where(arm.sliding, 0, np.minimum(min(1.5, 9 / arm.joints), span / 4))
    bend[0] = 0
    signs = np.cos(np.outer(np.arange(1, 25), np.arange(arm.joints) + 0.3) * 2.4).round()

    def room(q: Array) -> float:
        stretches = np.linalg.svd(arm.jacobian(q), compute_uv=False)
        height = min(arm.hand_position(q)[2], 0.3 * arm.length)
        return round(float(3 * stretches[-1] + 0.1 * stretches[-2:][0] + 0.5 * height), 6)

    def strain(q: Array) -> float:
        return float(_strains(arm, q).max())

    bent: list[Array] = list(np.clip(middle + signs * bend, arm.lower, arm.upper))
    if easy := [q for q in bent if strain(q) <= _EASY]:
        return max(easy, key=room)
    middle = np.clip(middle, arm.lower, arm.upper)
    low, high = np.maximum(arm.lower, middle - math.pi), np.minimum(arm.upper, middle + math.pi)
    drawn = np.random.default_rng(0).uniform(low, high, (200, arm.joints))
    eased = [_eased(arm, q, low, high) for q in sorted([*bent, *drawn], key=strain)[:8]]
    if easy := [q for q in eased if strain(q) <= _EASY]:
        return max(easy, key=room)
    easiest = min(eased, key=strain)
    return easiest if strain(easiest) <= 1 else max(bent, key=room)


def _strains(arm: Arm, q: Array) -> Array:
    """The share of each joint's effort that it takes to hold q against gravity."""
    still = np.zeros(arm.joints)
    return abs(arm.inverse_dynamics(q, still, still)) / arm.effort


def _eased(arm: Arm, q: Array, low: Array, high: Array) -> Array:
    """A posture near q, between low and high, at which no joint strains more than it must."""
    from scipy.optimize import minimize  # slow to import, and few arms are so weak

    def excess(posture: Array) -> float:
        return float((np.clip(_strains(arm, posture) - 0.9 * _EASY, 0, 1e100) ** 2).sum())

    found = minimize(excess, q, method="L-BFGS-B", bounds=list(zip(low, high, strict=True)))
    return np.clip(found.x, low, high)


def check_start(arm: Arm) -> None:
    for i, name in enumerate(arm.joint_names):
        value, lower, upper = arm.start[i], arm.lower[i], arm.upper[i]
        if not (lower <= value <= upper and math.isfinite(value)):
            units = "Is it in millimetres? Give metres" if arm.sliding[i] else in_degrees(value)
            raise InputError(
                f"arm.start puts joint {name!r} at {value:g}, outside its limits of "
                f"{lower:g} to {upper:g}. {units}"
            )
