"""Slips that would give a wrong run. A scene with one still opens, so that its results can."""

from reflex_aif.errors import InputError
from reflex_aif.scene.schema import Scene


def check_playable(scene: Scene) -> None:
    for i, change in enumerate(scene.payoffs.changes):
        if change.trial >= scene.task.trials:
            raise InputError(
                f"payoffs.changes.{i}.trial is {change.trial}, but the trials are 0 to "
                f"{scene.task.trials - 1}. Lower it, raise task.trials, or remove the change"
            )
