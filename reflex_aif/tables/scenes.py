"""The scene in which the human arm plays one participant's rows."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from reflex_aif.errors import InputError
from reflex_aif.limits import MAX_TARGETS
from reflex_aif.scene.complete import scene_arm
from reflex_aif.scene.files import load_scene
from reflex_aif.scene.laboratory import Trial
from reflex_aif.scene.schedule import Rows, check_gain
from reflex_aif.scene.schema import Scene

_SHOOTING = {
    "arm": {"model": "human"},
    "task": {"order": "cycle", "movement_time": 0.3, "corrections": False},
    "targets": [{"position": [0, 0, 0]}],  # until `scene_of` places them
}
_FROM_THE_ROWS = ("blocks", "targets", "task.trials", "task.order", "arm.model")


def table_settings(changes: Mapping[str, Any] | None = None) -> Scene:
    """All that a table does not say: quick reaches with no corrections, and these changes."""
    for key in changes or ():
        if key.strip().lower().startswith(_FROM_THE_ROWS):
            raise InputError(f"{key} follows from the table, so cannot be set. Change the table")
    return load_scene(_SHOOTING, changes)


def as_played(rows: Rows) -> Rows:
    """Without the turns that a table may list for a cursor that is clamped or hidden."""
    rows = rows.copy()
    free = rows["vision"] & np.isnan(rows["clamp_deg"])
    rows["rotation_deg"][~free], rows["mirror_deg"][~free] = 0.0, math.nan
    rows["clamp_deg"][~rows["vision"]] = math.nan
    return rows


def scene_of(settings: Scene, rows: Rows) -> Scene:
    """A block for each run of trials that differ only in their targets."""
    places, first, order = np.unique(
        np.column_stack([rows["target_deg"] % 360, rows["target_distance"]]),
        return_index=True,
        return_inverse=True,
        axis=0,
    )
    if len(places) > MAX_TARGETS:
        raise InputError(
            f"a participant has {len(places):,} targets, and the body's limit is {MAX_TARGETS:,}. "
            "Round target_deg, or add --no-body"
        )
    arm, targets = scene_arm(settings), list[dict[str, Any]]()
    home, (shoulder, length) = arm.hand_position(arm.start), arm.workspace
    for (angle, distance), radius in zip(places, rows["target_radius"][first], strict=True):
        turn = math.radians(angle)
        position = home + distance * np.array([math.cos(turn), math.sin(turn), 0.0])
        if math.dist(position, shoulder) > length:
            raise InputError(
                f"the target at {angle:g}° and {distance:g} m is out of the arm's reach. "
                "Lower target_distance, or add --no-body"
            )
        check_gain(arm, rows["gain"][order == len(targets)].min(), position - home)
        targets.append({"name": f"{angle:g}°", "position": position.tolist(), "radius": radius})
    keys = list(Trial.model_fields)
    trials = (
        {key: value for key, value in zip(keys, row, strict=True) if not math.isnan(value)}
        for row in as_played(rows)[keys].tolist()
    )
    blocks = []
    for trial, run in itertools.groupby(zip(trials, order.tolist(), strict=True), lambda x: x[0]):
        taken = [target for _, target in run]
        blocks.append(trial | {"trials": len(taken), "targets": taken})
    return load_scene(settings, {"targets": targets, "blocks": blocks})
