"""A comparison at a glance: five measures, and when in the reach and the run the errors arise."""

import textwrap
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from reflex_aif.analysis.measures import SETTLED
from reflex_aif.analysis.table import Comparison, Row
from reflex_aif.limits import RATE
from reflex_aif.scene.schema import Scene
from reflex_aif.view.style import colour, figure, plain_ticks, whole_ticks

_FLOOR = 1e-4  # mm: smaller errors are drawn as this
_PANELS = (
    ("rms_path_error", "RMS path error", "mm", 1e3),
    ("final_error", "Final error", "mm", 1e3),
    ("settling_time", f"Settling to {1e3 * SETTLED:g} mm", "s", 1.0),
    ("effort", "Effort: RMS torque", "N m", 1.0),
    ("torque_change", "Torque change a tick", "N m RMS", 1.0),
)


def save_comparison(comparison: Comparison, path: str | Path) -> None:
    rows = list(comparison.rows.values())
    bars = 1.0 + 0.36 * len(rows)
    with figure(path, 15, bars + 4.2) as canvas:
        canvas.suptitle(_conditions(comparison.scene), size=14, weight="bold")
        top, bottom = canvas.subfigures(2, 1, squeeze=False, height_ratios=(bars, 3.7)).flat
        panels = top.subplots(1, len(_PANELS), sharey=True)
        for axes, panel in zip(panels, _PANELS, strict=True):
            _plot_bars(axes, rows, *panel)
        bound = comparison.torque_change_bound
        panels[-1].axvline(bound, color="grey", linestyle="--", zorder=0)
        panels[-1].set_xlim(0, max(panels[-1].get_xlim()[1], 1.2 * bound))
        panels[-1].set_xlabel(f"N m RMS; the bound is {bound:g}")
        tuned = " (tuned)" if comparison.generations else ""
        labels = [_label(row) + (tuned if row.gains else "") for row in rows]
        panels[0].set(yticks=range(len(rows)), yticklabels=labels, ylim=(len(rows) - 0.4, -0.6))
        by_time, by_trial = bottom.subplots(1, 2, sharey=True)
        _plot_errors(by_time, by_trial, rows)


def _label(row: Row) -> str:
    return textwrap.fill(row.controller, 28, max_lines=1, placeholder="…")


def _conditions(scene: Scene) -> str:
    world, senses = scene.world, scene.proprioception
    parts = {
        f"{world.payload:g} kg of payload": world.payload,
        f"masses × {world.mass_scale:g}": world.mass_scale != 1,
        f"{1e3 * senses.delay:g} ms of delay": senses.delay,
        f"{senses.noise:g} rad of noise": senses.noise,
        "pushes": scene.pushes,
        "a tilted base": any(scene.arm.base_rpy[:2]),
    }
    disturbances = ", ".join(text for text, present in parts.items() if present)
    reaches = "One reach" if scene.task.trials == 1 else f"{scene.task.trials} reaches"
    return f"{reaches} with {disturbances or 'no disturbance'}. Lower is better"


def _plot_bars(axes: Axes, rows: list[Row], name: str, title: str, unit: str, k: float) -> None:
    values = {i: k * getattr(row.measures, name) for i, row in enumerate(rows) if row.measures}
    least, most = min(values.values(), default=1.0), max(values.values(), default=1.0)
    axes.set(title=title, xlabel=unit)
    if unit == "mm":
        low, high = max(least, _FLOOR) / 3, max(most, _FLOOR)
        axes.set(xscale="log", xlim=(low, high * (high / low) ** 0.3))
        axes.xaxis.set_major_locator(LogLocator(numticks=5))
        plain_ticks(axes.xaxis)
    else:
        axes.set_xlim(0, 1.6 * most or 1.0)
    for i, row in enumerate(rows):
        if not row.measures:
            axes.text(0.02, i, "diverged", transform=axes.get_yaxis_transform(), va="center")
            continue
        text = f"{values[i]:.3g}"
        if name == "settling_time" and (never := row.trials - row.measures.settled):
            text = "never" if never == row.trials else f"{text} ({never} never)"
        axes.bar_label(axes.barh(i, max(values[i], _FLOOR), color=colour(i)), [text], padding=3)


def _plot_errors(by_time: Axes, by_trial: Axes, rows: list[Row]) -> None:
    for i, row in enumerate(rows):
        if m := row.measures:
            time = np.arange(len(m.error_by_time)) / RATE
            by_time.plot(time, np.maximum(1e3 * m.error_by_time, _FLOOR), color=colour(i))
            by_trial.plot(np.maximum(1e3 * m.error_by_trial, _FLOOR), ".-", color=colour(i))
    by_time.set(title="Path error through the reach", xlabel="Time after onset (s)")
    by_time.set(ylabel="RMS error (mm)", yscale="log")
    plain_ticks(by_time.yaxis)
    by_trial.set(title="Path error, trial by trial", xlabel="Trial")
    whole_ticks(by_trial.xaxis)
    if names := [_label(row) for row in rows if row.measures]:
        by_trial.legend(by_trial.lines, names, loc="center left", bbox_to_anchor=(1, 0.5))
