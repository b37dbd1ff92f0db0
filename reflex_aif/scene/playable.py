"""Slips that would give a wrong run. A scene with one still opens, so that its results can."""

from reflex_aif.errors import InputError
from reflex_aif.limits import RATE
from reflex_aif.scene.schema import Scene


def check_playable(scene: Scene) -> None:
    for i, change in enumerate(scene.payoffs.changes):
        if change.trial >= scene.task.trials:
            raise InputError(
                f"payoffs.changes.{i}.trial is {change.trial}, but the trials are 0 to "
                f"{scene.task.trials - 1}. Lower it, raise task.trials, or remove the change"
            )
    if (delay := scene.feedback_delay) is not None:
        needed = round(scene.task.movement_time + scene.vision.lag + delay + 0.2, 6)
        if scene.task.judged_after < needed:
            raise InputError(
                f"task.window is {scene.task.judged_after:g}, so a reach would be over before its "
                f"cursor is shown. Remove it, or raise it to {needed:g}"
            )
    end = scene.task.trials * scene.task.trial_ticks / RATE
    for i, fault in enumerate(scene.faults):
        if fault.time >= end:
            raise InputError(
                f"faults.{i}.time is {fault.time:g}, but the run ends at {end:g} s. "
                "Lower it, raise task.trials, or remove the fault"
            )
