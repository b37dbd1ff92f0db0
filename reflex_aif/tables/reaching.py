"""A table of reaches: each participant's schedule, and what they did."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reflex_aif.compiled import Array, Indices
from reflex_aif.scene.laboratory import Trial
from reflex_aif.scene.schedule import CONDITIONS, Rows, rows_of
from reflex_aif.tables.reading import MEASURED, TableSource, read_table
from reflex_aif.tables.sheet import Sheet

TARGET_DISTANCE, TARGET_RADIUS = 0.08, 0.003  # m, where the table gives none
_DISTANCES = 0.01, 1.0  # m
_ENOUGH = 20  # trials, to doubt the convention of their angles


@dataclass(frozen=True, eq=False)
class Reaches:
    """One participant's part of a table. A name or a group is empty if it has no column."""

    name: str
    group: str
    indices: Indices  # of their rows in the table
    rows: Rows
    hand_angle_deg: Array  # NaN where it is missing
    reported_aim_deg: Array


def read_reaching(source: TableSource, columns: Mapping[str, str] | None = None) -> list[Reaches]:
    """The participants in order of first appearance. A doubt is given as a `TableWarning`."""
    sheet = read_table(source, columns)
    sheet.require("target_deg")
    hand, aim = (_within_half_a_turn(sheet.numbers(name, -360, 360)) for name in MEASURED)
    rows = _conditions(sheet, reported=np.isfinite(aim))
    members = sheet.members()
    _doubt_units(sheet, rows, hand)
    _doubt_hand(sheet, rows, hand)
    sheet.doubt_order(members)
    return [Reaches(name, group, i, rows[i], hand[i], aim[i]) for group, name, i in members]


def _within_half_a_turn(angles: Array) -> Array:
    return np.where(abs(angles) > 180, (angles + 180) % 360 - 180, angles)


def _conditions(sheet: Sheet, reported: Array) -> Rows:
    rows = rows_of(len(sheet), Trial(target_radius=TARGET_RADIUS))
    rows["target_deg"] = sheet.numbers("target_deg", -360, 360)
    sheet.refuse(np.isnan(rows["target_deg"]), "target_deg", "Give every trial's target")
    rows["target_distance"] = sheet.numbers("target_distance", *_DISTANCES, TARGET_DISTANCE)
    for name in (name for name in Trial.model_fields if name in sheet):
        if CONDITIONS[name] is int:
            rows[name] = sheet.flags(name, rows[name])
        else:
            rows[name] = sheet.numbers(name, *Trial.bounds(name), rows[name])
    sheet.refuse(rows["target_radius"] <= 0, "target_radius", "Give more than 0, in metres")
    rows["endpoint_only"] |= rows["feedback_delay"] > 0
    ignored = np.isfinite(rows["clamp_deg"]) | ~rows["vision"]
    rows["aim_straight"] = sheet.flags("aim_straight", ignored)
    rows["report_aim"] = sheet.flags("report_aim", reported)
    return rows


def _doubt_units(sheet: Sheet, rows: Rows, hand: Array) -> None:
    """Radians are small, and unlike a laboratory's degrees they are not round."""
    angles = {name: rows[name] for name in ("target_deg", "rotation_deg")}
    for name, values in angles.items():
        most = abs(values).max()
        if most <= 2 * math.pi + 0.01 and abs(4 * most - round(4 * most)) > 1e-6:
            sheet.warn(f"{name} is never over {most:.3g}. If it is in radians, give degrees")
    measured = abs(hand[np.isfinite(hand)])
    if len(measured) >= _ENOUGH and 0 < np.quantile(measured, 0.9) < 1:
        sheet.warn("hand_angle_deg is mostly under 1. If it is in radians, give degrees")


def _doubt_hand(sheet: Sheet, rows: Rows, hand: Array) -> None:
    """People move against a turned cursor, and stay nearer the target than the +x axis."""
    known = np.isfinite(hand)
    if known.sum() < _ENOUGH:
        return
    from_target = _within_half_a_turn(hand[known] - rows["target_deg"][known])
    if np.median(abs(from_target)) < 0.5 * np.median(abs(hand[known])) - 10:
        sheet.warn("hand_angle_deg follows target_deg. Give the angle from the target")
        return
    turn = np.where(np.isnan(rows["clamp_deg"]), rows["rotation_deg"], rows["clamp_deg"])
    along = (hand * np.sign(turn))[known & (turn != 0) & rows["vision"]]
    if len(along) >= _ENOUGH and along.mean() > 1 + 3 * along.std() / math.sqrt(len(along)):
        sheet.warn(
            f"the hand moves {along.mean():.1f}° with the cursor's turn, and learning would move "
            "it the other way. Check that hand_angle_deg, rotation_deg and clamp_deg are all "
            "anticlockwise"
        )
