"""Telling when an arm is in degrees, millimetres or grams. Each test lets real robots through."""

import math
from collections.abc import Iterable

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.errors import InputError

_NO_LIMIT = (20, 50, 100, 200, 500)  # rad, either way: what files write for a joint that spins
_LONGEST = 40.0  # m; the space station's arm is 18
_DENSEST = 1000.0  # kg/m³, were the arm to fill a cube as wide as it is long
_SMALLEST = 0.6  # m: a shorter chain may still carry a torso


def check_rpy(rpy: list[float], where: str) -> None:
    """An angle is in degrees if it is over two turns, or a whole number over one."""
    for angle in rpy:
        if abs(angle) > (2 if angle.is_integer() else 4.01) * math.pi:
            raise InputError(f"{where} has {angle:g} in its <origin rpy>. {in_degrees(angle)}")


def check_limits(arm: Arm) -> None:
    """Limits of over two turns are in degrees, unless they are a way to say that there are none."""
    turning = [i for i in range(arm.joints) if not arm.sliding[i]]
    widest = np.maximum(abs(arm.lower), abs(arm.upper))
    some_in_radians = any(widest[i] < 2.01 * math.pi for i in turning)
    for i in turning:
        angle = float(widest[i])
        if not 4.01 * math.pi < angle <= 720:
            continue
        half_turns = abs(math.remainder(angle, math.pi)) < 1e-3 * angle and not angle.is_integer()
        spins = half_turns or (angle in _NO_LIMIT and arm.lower[i] == -arm.upper[i])
        if not spins and (angle % 5 == 0 or not some_in_radians):
            raise InputError(
                f"joint {arm.joint_names[i]!r} has a <limit> from {arm.lower[i]:g} to "
                f"{arm.upper[i]:g}. {in_degrees(angle)}, or "
                'type="continuous" if it turns without end'
            )


def check_angles(angles: Iterable[float], key: str) -> None:
    """The user's own angles, which never need to be over a whole turn."""
    angle = max(angles, key=abs, default=0.0)
    if abs(angle) > 2 * math.pi + 0.01:
        raise InputError(f"{key} has {angle:g}, which is over a whole turn. {in_degrees(angle)}")


def in_degrees(angle: float) -> str:
    return f"Is it in degrees? Give radians ({angle:g}° is {math.radians(angle):.4g})"


def check_scale(arm: Arm) -> None:
    """Refuse an arm that is too long, or too heavy or too slow to turn for its length."""
    tail = max(np.linalg.norm(arm.hand), np.linalg.norm(arm.centre, axis=1).max())
    length = float(np.linalg.norm(arm.offset[1:], axis=1).sum() + tail)
    if length > _LONGEST:
        raise InputError(
            f"the arm is {length:.4g} m long. Is the URDF in millimetres? "
            "Give each <origin xyz> in metres, and each <inertia> in kg m²"
        )
    mass, inertia = arm.mass.sum(), np.trace(arm.inertia.sum(axis=0)) / 2
    if mass <= 0:
        return
    gyration = math.sqrt(max(inertia, 0) / mass)
    # Files often give every link an inertia of 1, so only far more than that is a sign.
    if inertia > 100 and gyration > 10 * max(length, _SMALLEST):
        raise InputError(
            f"the links' inertias add up to {inertia:.4g} kg m², in an arm of {mass:.4g} kg and "
            f"{length:.3g} m. Are they in grams or millimetres? Give each <inertia> in kg m²"
        )
    if mass > _DENSEST * max(length, 2 * gyration, _SMALLEST) ** 3:
        raise InputError(
            f"the moving links weigh {mass:.5g} kg, in an arm {length:.3g} m long. "
            "Is that in grams? Give each mass in kilograms, and each <inertia> in kg m²"
        )
