"""A scene's blocks, laid out as a row a trial."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array, Indices
from reflex_aif.errors import InputError
from reflex_aif.scene.laboratory import Trial
from reflex_aif.scene.schema import Scene
from reflex_aif.world.conditions import Conditions

Rows = NDArray[Any]  # of `Conditions`
CONDITIONS: dict[str, type] = {
    name: int if kind is bool else float for name, kind in Conditions.__annotations__.items()
}


class Schedule(NamedTuple):
    rows: Rows  # their targets are yet to be placed
    block: Indices
    catch: Indices
    target: Indices  # when they are taken in turn


def rows_of(count: int, trial: Trial | None = None) -> Rows:
    """So many of this trial, or of a plain one."""
    rows, trial = np.zeros(count, Conditions.layout), trial or Trial()
    for key in Trial.model_fields:
        value = getattr(trial, key)
        rows[key] = math.nan if value is None else value
    rows["endpoint_only"] = trial.endpoint_only or trial.feedback_delay > 0
    if trial.aim_straight is None:
        rows["aim_straight"] = trial.clamp_deg is not None or not trial.vision
    return rows


def schedule_of(scene: Scene) -> Schedule:
    blocks, count = scene.all_blocks, scene.task.trials
    schedule = Schedule(rows_of(count), *np.zeros((3, count), int))
    catching, shuffling = (
        np.random.default_rng([scene.seed, int.from_bytes(name)]) for name in (b"catch", b"shuffle")
    )
    first, rotation = 0, 0.0
    for index, block in enumerate(blocks):
        span, steps = slice(first, first + block.trials), np.arange(block.trials)
        rows = schedule.rows[span]
        rows[:], schedule.block[span] = rows_of(1, block), index
        if block.ramp:
            rows["rotation_deg"] = np.linspace(rotation, block.rotation_deg, block.trials + 1)[1:]
        if every := block.probe_every:
            rows[every - 1 :: every] = rows_of(1, Trial(vision=False, pause=block.pause))
        catches = catching.choice(block.trials, round(block.catch * block.trials), replace=False)
        rows[catches], schedule.catch[first + catches] = rows_of(1, Trial(pause=block.pause)), 1
        rows["target_radius"] = block.target_radius or math.nan
        cycle = np.array(block.targets or np.roll(np.arange(len(scene.targets)), -first))
        passes = np.tile(cycle, (math.ceil(block.trials / len(cycle)), 1))
        order = shuffling.permuted(passes, axis=1) if block.shuffle else passes
        schedule.target[span] = order.ravel()[steps]
        first, rotation = first + block.trials, block.rotation_deg
    schedule.rows["vision"] &= scene.vision.visible
    return schedule


def check_gain(arm: Arm, gain: float, offset: Array) -> None:
    """Under a low gain the hand must go past the target, which lies this far from the start."""
    shoulder, length = arm.workspace
    if gain < 1 and math.dist(arm.hand_position(arm.start) + offset / gain, shoulder) > length:
        angle = math.degrees(math.atan2(offset[1], offset[0])) % 360
        raise InputError(
            f"at a gain of {gain:g} the hand must go {math.hypot(*offset) / gain:.3g} m for the "
            f"target at {angle:.4g}°, which is out of the arm's reach. Raise gain, bring the "
            "target nearer, or add --no-body"
        )


def place_targets(rows: Rows, offsets: Array, radii: Array | float) -> None:
    """Fill in each row's target, from its place relative to the start and its own radius."""
    x, y = offsets[..., 0], offsets[..., 1]
    rows["target_deg"], rows["target_distance"] = np.degrees(np.arctan2(y, x)) % 360, np.hypot(x, y)
    rows["target_radius"] = np.where(np.isnan(rows["target_radius"]), radii, rows["target_radius"])


def report_draws(seed: int, count: int) -> Array:
    """A standard normal for each trial's report of the aim."""
    return np.random.default_rng([seed, int.from_bytes(b"reports")]).standard_normal(count)
