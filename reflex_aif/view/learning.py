"""Learning curves, of one run or of a group."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from reflex_aif.analysis.curves import (
    Curves,
    Phase,
    Table,
    condition_columns,
    mean_and_margin,
    with_conditions,
)
from reflex_aif.analysis.phases import Kind, phase_name, turn_of
from reflex_aif.compiled import Array
from reflex_aif.errors import InputError
from reflex_aif.output.text import printable
from reflex_aif.scene.laboratory import Block
from reflex_aif.scene.schedule import rows_of
from reflex_aif.scene.schema import Scene
from reflex_aif.view.style import GREY, HALO, INK, colour, figure, whole_ticks

if TYPE_CHECKING:
    from reflex_aif.analysis.group_results import Group

# Each column's title, axis label and factor from SI.
_MEASURES = {
    "hand_angle_deg": ("The hand's angle from the target", "Anticlockwise (°)", 1.0),
    "sideways_error": ("The largest sideways error", "Leftward (mm)", 1e3),
    "channel_force": ("The force on the channel", "Leftward (N)", 1.0),
    "endpoint_error": ("The distance from the target, when judged", "Distance (mm)", 1e3),
}
# What is drawn beside the hand's angle: a column, its label and its style.
_PARTS = (
    ("aim_deg", "Aim", {"linestyle": "--", "color": colour(1)}),
    ("implicit_deg", "Implicit", {"linestyle": "--", "color": colour(2)}),
    ("observed_reported_aim_deg", "Observed: reported aim", {"marker": "+", "color": colour(7)}),
)
_ASIDE = {Kind.PROBE: ("Probes", "o", colour(3)), Kind.CATCH: ("Catch trials", "x", colour(4))}
_PEOPLE_DRAWN = 30
_PHASES_NAMED = 12
_GROUPS_DRAWN = 12


def learning_panels(scene: Scene, people: Sequence[Table]) -> list[Callable[[Axes], None]]:
    """A panel for each measure that these trials bear on."""
    curves = Curves([with_conditions(scene, trials) for trials in people])
    return [partial(plot_curves, curves=curves, column=column) for column in _columns(curves)]


def plot_learning(axes: Axes, scene: Scene, people: Sequence[Table], column: str) -> None:
    plot_curves(axes, Curves([with_conditions(scene, trials) for trials in people]), column)


def _columns(curves: Curves) -> list[str]:
    def used(key: str, plain: float = 0) -> bool:
        return any((trials[key] != plain).any() for trials in curves.people)

    cursor = used("rotation_deg") or used("vision", 1) or used("endpoint_only") or used("gain", 1)
    cursor = cursor or curves.has("clamp_deg") or curves.has("mirror_deg")
    body = curves.has("sideways_error")
    shown = {
        "hand_angle_deg": cursor or not body or curves.has("observed_hand_angle_deg"),
        "sideways_error": body and (used("curl") or not cursor),
        "channel_force": used("channel"),
        "endpoint_error": used("gain", 1) or (body and not cursor and len(curves.people) > 1),
    }
    return [column for column in shown if shown[column]]


def plot_curves(axes: Axes, curves: Curves, column: str, group: str = "") -> None:
    title, label, factor = _MEASURES[column]
    people = factor * curves.curve(column)
    if np.isfinite(people).any():
        plot_mean(axes, *_broken(curves, people), colour(0), "Hand")
    observed = f"observed_{column}"
    if curves.has(observed):
        plot_mean(axes, *_broken(curves, curves.curve(observed)), INK, "Observed")
    for kind, (name, marker, tint) in _ASIDE.items():
        style = {"marker": marker, "markersize": 4, "linestyle": ""}
        _plot_line(axes, curves, factor * curves.curve(column, kind), name, color=tint, **style)
        theirs = f"Observed: {name.lower()}"
        _plot_line(axes, curves, curves.curve(observed, kind), theirs, color=INK, mfc="w", **style)
    if column == "hand_angle_deg":
        for part, name, look in _PARTS:
            _plot_line(axes, curves, curves.curve(part), name, linewidth=1.2, **look)
        _plot_perturbation(axes, curves)
    if len(people) > 1:  # an outlier among them does not set the scale
        trial, rows = _broken(curves, people[:_PEOPLE_DRAWN])
        low, high = axes.get_ylim()
        axes.plot(trial, rows.T, color=GREY, alpha=0.25, linewidth=0.5, zorder=0.5)
        axes.set_ylim(low - 0.15 * (high - low), high + 0.05 * (high - low))
    if len(axes.get_legend_handles_labels()[0]) > 1:
        axes.legend(fontsize=8)
    mark_phases(axes, curves.phases)
    if group:
        title = f"{printable(group):.60} (n = {len(people):,}): {title.lower()}"
    if curves.flipped:
        title += f", with signs reversed for the {curves.flipped:,} perturbed the other way"
    axes.set(title=title, ylabel=label)


def _plot_line(axes: Axes, curves: Curves, rows: Array, label: str, **style: Any) -> None:
    mean = mean_and_margin(rows)[0]
    if (known := np.isfinite(mean)).any():
        axes.plot(curves.trial[known], mean[known], label=label, **style)


def _plot_perturbation(axes: Axes, curves: Curves) -> None:
    """The mean rotation or clamp on each trial, reversed so that the hand moves toward it."""
    total, count = np.zeros((2, curves.length))
    for trials, kinds in zip(curves.people, curves.kinds, strict=True):
        usual = np.flatnonzero(kinds == Kind.USUAL)
        total[usual] -= turn_of(trials)[usual]
        count[usual] += 1
    if total.any():
        at = np.flatnonzero(count)
        label, mean = "Cursor's turn, reversed", total[at] / count[at]
        axes.step(at, mean, where="mid", color=colour(4), linewidth=0.9, label=label, zorder=1)


def mark_blocks(axes: Axes, blocks: Sequence[Block]) -> None:
    """Shade the blocks that are not plain reaching, and name those that have room."""
    firsts = itertools.accumulate((block.trials for block in blocks), initial=0)
    names = (phase_name(condition_columns(rows_of(1, block))) for block in blocks)
    mark_phases(axes, list(map(Phase, firsts, (block.trials for block in blocks), names)))


def mark_phases(axes: Axes, phases: Sequence[Phase]) -> None:
    total, named = sum(phase.trials for phase in phases), [p for p in phases if p.name]
    where = axes.get_xaxis_transform()
    spans = [(first - 0.5, width) for first, width, _ in named]
    axes.broken_barh(spans, (0, 1), transform=where, fc="#F0F0F0", ec="w", zorder=0)
    style: dict[str, Any] = {"ha": "center", "va": "top", "color": GREY, "path_effects": HALO}
    for first, width, name in named if len(named) <= _PHASES_NAMED else ():
        turn = 0 if width > 0.015 * len(name) * total else 90
        axes.text(first + (width - 1) / 2, 0.99, name, transform=where, rotation=turn, **style)
    axes.axhline(0, color=GREY, linewidth=0.6)
    low, high = axes.get_ylim()
    axes.set(xlabel="Trial", xlim=(-0.5, total - 0.5), ylim=(low, high + 0.1 * (high - low)))
    whole_ticks(axes.xaxis, 10)


def plot_mean(axes: Axes, x: Array, rows: Array, tint: str, label: str) -> None:
    """The mean of the rows, in its 95% interval."""
    mean, margin = mean_and_margin(rows)
    axes.fill_between(x, mean - margin, mean + margin, color=tint, alpha=0.25, linewidth=0)
    axes.plot(x, mean, ".-", markersize=3, color=tint, label=label)


def save_group_report(group: "Group", path: str | Path) -> None:
    """Draw the learning curves of those who finished, for each group of a table apart."""
    if not group.finished:
        raise InputError("no participant finished, so there are no curves to draw")
    drawn = itertools.islice(group.curves.items(), _GROUPS_DRAWN)
    panels = [(curves, column, name) for name, curves in drawn for column in _columns(curves)]
    title = f"{len(group.finished):,} of {group.planned:,} simulated participants finished"
    title += "" if group.body else ", with no body"
    if len(group.curves) > _GROUPS_DRAWN:
        title += f". These are the first {_GROUPS_DRAWN} of {len(group.curves):,} groups"
    with figure(path, 12, 1 + 3.2 * len(panels)) as canvas:
        canvas.suptitle(title, size=15, weight="bold")
        canvas.supxlabel(
            "A point is a pass through the targets. A band is the 95% interval of the mean, "
            f"and the grey lines are simulated individuals (at most {_PEOPLE_DRAWN}).",
            size=9,
        )
        for i, panel in enumerate(panels):
            plot_curves(axes := canvas.add_subplot(len(panels), 1, i + 1), *panel)
            if axes.get_legend():
                axes.legend(fontsize=8, loc="center left", bbox_to_anchor=(1, 0.5))


def _broken(curves: Curves, rows: Array) -> tuple[Array, Array]:
    """Without the empty bins. If the phases are few, a NaN keeps a line from joining them."""
    known = np.isfinite(rows).any(axis=0)
    at = np.flatnonzero(np.diff(curves.phase[known])) + 1
    at = at if len(at) < _PHASES_NAMED else at[:0]
    return np.insert(curves.trial[known], at, np.nan), np.insert(rows[:, known], at, np.nan, axis=1)
