"""One trial's conditions in a laboratory, and where they put the cursor."""

import math

from reflex_aif.compiled import Record, inner


class Conditions(Record):
    """A schedule is an array of these. The names are those of a block's keys; NaN is none."""

    target_deg: float  # its direction from the start
    target_distance: float
    target_radius: float
    rotation_deg: float
    clamp_deg: float
    mirror_deg: float
    gain: float
    vision: bool
    endpoint_only: bool
    feedback_delay: float
    curl: float
    channel: bool
    aim_straight: bool
    report_aim: bool
    pause: float


@inner
def cursor_angle(trial: Conditions, hand: float) -> float:
    """From the target in degrees, as the hand's angle is."""
    if not math.isnan(trial.clamp_deg):
        return trial.clamp_deg
    if not math.isnan(trial.mirror_deg):
        hand = 2 * (trial.mirror_deg - trial.target_deg) - hand
    return hand + trial.rotation_deg


@inner
def target_size(trial: Conditions) -> float:
    """The angle of its radius, in degrees."""
    return math.degrees(math.atan2(trial.target_radius, trial.target_distance))
