"""Slips that would give a wrong run. A scene with one still opens, so that its results can."""

import math

from reflex_aif.errors import InputError
from reflex_aif.scene.schema import Scene


def check_playable(scene: Scene) -> None:
    angle = max(scene.arm.base_rpy, key=abs)
    if abs(angle) > 2 * math.pi + 0.01:
        raise InputError(
            f"arm.base_rpy has {angle:g}, which is over a whole turn. Is it in degrees? "
            f"Give radians ({angle:g}° is {math.radians(angle):.4g})"
        )
    for i, change in enumerate(scene.payoffs.changes):
        if change.trial >= scene.task.trials:
            raise InputError(
                f"payoffs.changes.{i}.trial is {change.trial}, but the trials are 0 to "
                f"{scene.task.trials - 1}. Lower it, raise task.trials, or remove the change"
            )
