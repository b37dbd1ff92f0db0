"""The live plots beside the arm: beliefs, prediction errors, the reflexes and free energy."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from PIL.Image import Image

from reflex_aif.brain.causes.load import TAKING
from reflex_aif.compiled import Array
from reflex_aif.scene.cubes import CubesSection
from reflex_aif.view.measures import belief, beyond_gravity, percentage
from reflex_aif.view.motion.moment import Errand, Moment
from reflex_aif.view.motion.pieces import Colour
from reflex_aif.view.motion.sheet import (
    FAINT,
    GHOST,
    PANEL,
    PANEL_WIDTH,
    RULE,
    TEXT,
    Sheet,
    blend,
    plain,
    shortened,
    text_width,
)
from reflex_aif.view.motion.stage import Stage

_LEFT, _RIGHT = 22, PANEL_WIDTH - 22
_AXIS = _LEFT + 56
_NAME_ROOM = 150
_CAUSE_WIDTHS = 122, 122, 35, 35
_SMALL_ERROR = 0.2  # degrees or cm. No axis is finer, or mere noise would fill it
_FIRST_JOINT, _LAST_JOINT = (176, 120, 255), (255, 214, 102)
_ENERGY, _REFLEX = (255, 140, 130), (255, 170, 80)

Span = tuple[float, float]  # the top and bottom of a plot


def draw_plots(stage: Stage, moment: Moment, height: float, scale: float) -> Image:
    """A controller that predicts nothing shows its torques and the joints' speeds instead."""
    sheet, recent = Sheet(PANEL_WIDTH, height, scale, PANEL), moment.recent
    plots: Sequence[Callable[[Sheet, Span, Stage, Moment], None]] = [_torques, _speeds]
    if "free_energy" in recent:
        wanted = {
            _load: bool(moment.errand),
            _body: not moment.errand and ("believed_lag" in recent or not stage.chooses),
            _errors: True,
            _reflexes: "reflex_torque" in recent,
            _free_energy: True,
        }
        room = 1 if stage.scene.heft else 3 if stage.chooses or moment.errand else 4
        plots = [plot for plot in wanted if wanted[plot]][:room]
    top = 12.0
    if stage.chooses:
        row = np.clip((height / 4 - 40) / max(len(stage.featured(moment)), 3), 20, 32)
        top = _payoffs(sheet, top, row, stage, moment)
    if not len(recent["time"]):
        sheet.text(_LEFT, top + 14, "No recent samples to plot. Raise record.rate", 15, FAINT)
        plots = []
    each = (height - top - 20) / max(len(plots), 1)
    for i, plot in enumerate(plots):
        plot(sheet, (top + i * each, top + (i + 1) * each), stage, moment)
    sheet.text(_AXIS, height - 18, f"{moment.span:g} s ago", 12, FAINT)
    sheet.text(_RIGHT, height - 18, f"now, {moment.time:.2f} s", 12, FAINT, align=1)
    return sheet.finish()


def _payoffs(sheet: Sheet, top: float, row: float, stage: Stage, moment: Moment) -> float:
    """A dot for each believed payoff, in a bar for its 90% interval. Returns where it ends."""
    title = "Believed chance of being heavy" if stage.scene.heft else "Believed payoff"
    sheet.text(_LEFT, top + 14, title, 16, bold=True)
    if moment.payoffs is not None:
        sheet.text(
            _RIGHT, top + 14, "▾ truth" if stage.scene.heft else "▾ the truth", 12, FAINT, align=1
        )
    featured = stage.featured(moment)
    widest = max(text_width(stage.names[i], 14) for i in featured)
    left, right = _LEFT + min(widest, _NAME_ROOM) + 18, _RIGHT - 48
    for rank, i in enumerate(featured):
        y, ink = top + 32 + (rank + 0.5) * row, stage.colours[i]
        mean, low, high = left + (right - left) * moment.beliefs[:, i]
        sheet.text(_LEFT, y, shortened(stage.names[i], 14, _NAME_ROOM), 14, ink)
        sheet.bar(left, right, y, 1, RULE)
        sheet.bar(low, high, y, 5, blend(ink, PANEL, 0.4))
        sheet.bar(mean, mean, y, 6.5, ink)
        if moment.payoffs is not None:
            x = left + (right - left) * moment.payoffs[i]
            sheet.area([(x - 4, y - 12), (x + 4, y - 12), (x, y - 5)], TEXT)
        sheet.text(_RIGHT, y, f"{moment.beliefs[0, i]:.2f}", 14, ink, align=1)
    return top + 38 + row * len(featured)


def _body(sheet: Sheet, span: Span, stage: Stage, moment: Moment) -> None:
    """Each cause has its own scale from zero, and a dot in a bar for each joint that has one."""
    true, load = stage.hardware, moment.payload
    causes = {
        "rotor_inertia": ("rotors", true.rotor_inertia, 0.0),
        "friction": ("friction", true.friction, 0.0),
        "lag": ("lag", true.lag.mean(keepdims=True), 0.005),
        "payload": ("load", np.array([load]), 0.05 * stage.arm.mass.sum()),
    }
    believed = belief(moment.recent, "payload", -1)[0]
    _title(sheet, span, "Believed body", f"load {believed:z.2f} kg, truly {load:.2f}", GHOST)
    sheet.text(_LEFT, span[0] + 33, "90% intervals, joint by joint; white is the truth", 12, FAINT)
    top, bottom, left = span[0] + 50, span[1] - 26, float(_LEFT)
    for (cause, (name, truth, least)), width in zip(causes.items(), _CAUSE_WIDTHS, strict=True):
        if f"believed_{cause}" not in moment.recent:
            continue
        values = np.nan_to_num(belief(moment.recent, cause, -1)).reshape(3, -1)
        limit = 1.5 * max(truth.max(), least) or max(values[2].max(), 1e-9)
        levels = bottom + (top - bottom) * np.clip(np.vstack([values, truth]) / limit, 0, 1)
        pitch = width / len(truth)
        for i, (mean, low, high, mark) in enumerate(levels.T):
            x, half = left + (i + 0.5) * pitch, min(0.42 * pitch, 9)
            sheet.line([(x, low), (x, high)], blend(GHOST, PANEL, 0.4), half)
            sheet.line([(x - half, mark), (x + half, mark)], TEXT, 2)
            sheet.bar(x, x, mean, half / 2, GHOST)
        sheet.line([(left, bottom + 5), (left + width, bottom + 5)], RULE)
        sheet.text(left + width / 2, bottom + 15, name, 12, FAINT, align=0.5)
        left += width + 14


def _load(sheet: Sheet, span: Span, stage: Stage, moment: Moment) -> None:
    """For each grasp of this trial, the believed mass of the load."""
    recent, errand, heft = moment.recent, cast(Errand, moment.errand), bool(stage.scene.heft)
    time, held = recent["time"], recent["cube_held"].astype(int)
    least, most = cast(CubesSection, stage.scene.cubes).mass
    scale = (max(least - 0.25 * most, 0), 1.25 * most), (span[1] - 12, span[0] + 54)
    for mass, name in ((least, "light"), (most, "heavy")):
        level = float(np.interp(mass, *scale))
        sheet.line([(_AXIS, level), (_RIGHT, level)], FAINT)
        sheet.text(_AXIS - 6, level, f"{mass:.3g} kg", 14, FAINT, align=1)
        sheet.text(_AXIS - 6, level - 17, name * heft, 14, align=1)
    reading = ""
    for grasp in np.split(np.arange(len(held)), np.flatnonzero(np.diff(held)) + 1)[1:]:
        rows = grasp[time[grasp] > max(time[grasp[0]] + TAKING, errand.start)]
        if len(rows) < 2 or held[rows[0]] < 0:
            continue
        felt, ink = belief(recent, "load", rows), stage.colours[held[rows[0]]]
        x, levels = _across(moment)[rows], np.interp([*felt, errand.masses[rows]], *scale)
        mean, low, high, true = (np.column_stack([x, y]) for y in levels)
        sheet.area([*low, *high[::-1]], blend(ink, PANEL, 0.35))
        sheet.line(mean, ink, 3)
        if np.isfinite(true).all():
            sheet.line(true, TEXT, 3)
        if rows[-1] == len(held) - 1:
            reading = f"{felt[0, -1]:z.2f} ± {felt[2, -1] - felt[0, -1]:.2f} kg"
    _title(sheet, span, "Felt weight", reading, TEXT)
    key = "90% band; white is the truth" + ", shown at the end" * heft
    sheet.text(_LEFT, span[0] + 33, key, 12, FAINT)


def _errors(sheet: Sheet, span: Span, stage: Stage, moment: Moment) -> None:
    error = moment.recent["sensed_joint_position"] - moment.recent["predicted_joint_position"]
    factor, unit = _joint_units(stage)
    _by_joint(sheet, span, moment, "Prediction errors", factor * error, unit, _SMALL_ERROR)
    sheet.text(_LEFT, span[0] + 33, "sensed minus predicted, for each joint", 12, FAINT)


def _reflexes(sheet: Sheet, span: Span, stage: Stage, moment: Moment) -> None:
    time, (onset, end) = moment.recent["time"], moment.reach
    drives = np.array([beyond_gravity(stage.arm, moment.recent), moment.recent["reflex_torque"]])
    whole, part = drives[:, (onset <= time) & (time <= end)]
    share = percentage(part, whole) if len(whole) > 4 else np.nan
    _title(sheet, span, "Reflex drive", f"{share:.0f}% this reach" * (share >= 0), _REFLEX)
    sheet.text(
        _LEFT, span[0] + 33, "N m, unsmoothed; grey is all the drive beyond gravity's", 12, FAINT
    )
    _curves(sheet, span, moment, np.linalg.norm(drives, axis=2).T, [FAINT, _REFLEX], 0.01)


def _free_energy(sheet: Sheet, span: Span, _: Stage, moment: Moment) -> None:
    energy = np.nan_to_num(moment.recent["free_energy"])[:, None]
    _title(sheet, span, "Free energy", f"{plain(energy[-1, 0])} nats", _ENERGY)
    sheet.text(_LEFT, span[0] + 33, "of each update: the lower, the less surprise", 12, FAINT)
    _curves(sheet, span, moment, energy, [_ENERGY], 0.01)


def _torques(sheet: Sheet, span: Span, _: Stage, moment: Moment) -> None:
    _by_joint(sheet, span, moment, "Torques", moment.recent["torque"], " N m")


def _speeds(sheet: Sheet, span: Span, stage: Stage, moment: Moment) -> None:
    factor, unit = _joint_units(stage)
    speeds = factor * moment.recent["joint_velocity"]
    _by_joint(sheet, span, moment, "Joint speeds", speeds, f"{unit}/s")


def _joint_units(stage: Stage) -> tuple[Array, str]:
    sliding = stage.arm.sliding > 0
    unit = " cm" if sliding.all() else "° or cm" if sliding.any() else "°"
    return np.where(sliding, 100.0, np.degrees(1.0)), unit


def _by_joint(
    sheet: Sheet,
    span: Span,
    moment: Moment,
    title: str,
    values: Array,
    unit: str,
    least: float = 1e-4,
) -> None:
    latest = moment.recent["time"] >= min(moment.reach[0], moment.recent["time"][-1])
    largest = np.nan_to_num(abs(values[latest])).max()
    _title(sheet, span, title, f"up to {plain(largest)}{unit} this reach", _LAST_JOINT)
    inks = [blend(_LAST_JOINT, _FIRST_JOINT, s) for s in np.linspace(0, 1, values.shape[1])]
    _curves(sheet, span, moment, values, inks, least, signed=True)


def _title(sheet: Sheet, span: Span, title: str, reading: str, ink: Colour) -> None:
    sheet.text(_LEFT, span[0] + 14, title, 16, bold=True)
    sheet.text(_RIGHT, span[0] + 14, reading, 15, ink, align=1)


def _across(moment: Moment) -> Array:
    return _RIGHT + (_RIGHT - _AXIS) * (moment.recent["time"] - moment.time) / moment.span


def _curves(
    sheet: Sheet,
    span: Span,
    moment: Moment,
    values: Array,
    inks: Sequence[Colour],
    least: float,
    signed: bool = False,
) -> None:
    """A curve a column, on an axis that reaches the next 1, 2 or 5 above them and `least`."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    peak = max(abs(values).max(), least)
    decade = 10 ** np.floor(np.log10(peak))
    limit = next(step * decade for step in (1, 2, 5, 10) if step * decade >= peak * 0.999)
    below = signed or values.min() < -0.05 * limit
    above = signed or values.max() > 0.05 * limit or not below
    top, bottom = span[0] + 54, span[1] - 12
    height = (bottom - top) / (int(above) + int(below))
    zero = top + height * above if below else bottom
    marks = {top: plain(limit, 1), bottom: f"−{plain(limit, 1)}"} | {zero: "0"}
    for level, label in marks.items():
        sheet.line([(_AXIS, level), (_RIGHT, level)], RULE)
        sheet.text(_AXIS - 6, level, label, 12, FAINT, align=1)
    if len(values) < 2:
        return
    x = _across(moment)
    for column, ink in zip(values.T, inks, strict=True):
        points = np.column_stack([x, zero - height * column / limit])
        if len(inks) == 1:
            sheet.area(np.vstack([(x[0], zero), points, (x[-1], zero)]), blend(ink, PANEL, 0.2))
        sheet.line(points, ink, 2)
