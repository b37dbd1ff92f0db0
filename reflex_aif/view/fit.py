"""The report of a fit: the models compared, the group against its simulation, and each person."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.ndimage import uniform_filter1d

from reflex_aif.analysis.curves import Curves, Table, condition_columns, mean_and_margin
from reflex_aif.analysis.phases import Kind
from reflex_aif.compiled import Array
from reflex_aif.fitting.person import PersonFit
from reflex_aif.fitting.results import Fit
from reflex_aif.fitting.verdicts import scores, verdict
from reflex_aif.output.text import printable
from reflex_aif.tables.reaching import Reaches
from reflex_aif.view.learning import mark_phases, plot_mean
from reflex_aif.view.style import GREY, INK, PALE, colour, figure, plain_ticks

Panel = Callable[[Axes], None]

_ACROSS, _PEOPLE_ACROSS = 4, 8
_GROUPS_DRAWN, _PEOPLE_DRAWN, _POINTS = 10, 240, 1000
_SMOOTHING = 15  # choices


def save_fit_report(fit: Fit, path: str | Path) -> None:
    """The suffix of `path` picks the format: .png, .pdf or .svg."""
    with figure(path, 16, 9) as canvas:
        draw_fit_report(canvas, fit)


def draw_fit_report(canvas: Figure, fit: Fit) -> None:
    panels: list[Panel] = [
        partial(_plot_scores, fit=fit, key=key) for key in scores(fit.people) if len(fit.models) > 1
    ]
    groups: dict[str, list[PersonFit]] = {}
    for own in fit.people:
        groups.setdefault(own.person.group, []).append(own)
    plot = _plot_reaches if fit.family.name == "reaching" else _plot_staying
    for name, people in itertools.islice(groups.items(), _GROUPS_DRAWN):
        title = f"{printable(name) or 'The group':.20} (n = {len(people):,}), and simulated"
        panels.append(partial(plot, fit=fit, people=people, title=title))
    if fit.has_recovery:
        first = next(iter(fit.models))
        panels.append(partial(_plot_confusion, fit=fit))
        count = len(fit.models[first].parameters)
        panels += [partial(_plot_recovery, fit=fit, name=first, i=i) for i in range(count)]
    across = min(len(panels), _ACROSS)
    heights = [3.2] * math.ceil(len(panels) / across)
    heights.append(0.4 + 1.2 * math.ceil(min(len(fit.people), _PEOPLE_DRAWN) / _PEOPLE_ACROSS))
    canvas.set_figheight(0.8 + sum(heights))
    grid = canvas.add_gridspec(len(heights), across, height_ratios=heights)
    for i, panel in enumerate(panels):
        panel(canvas.add_subplot(grid[divmod(i, across)]))
    _plot_people(canvas.add_subplot(grid[-1, :]), fit)
    done = f"{len(fit.people):,} of {fit.planned:,} participants were fitted"
    canvas.suptitle(f"{done}\n{verdict(fit.summary['models'])}", size=14, weight="bold")


def _plot_scores(axes: Axes, fit: Fit, key: str) -> None:
    """A dot a person."""
    table, (first, *rivals) = scores(fit.people)[key], fit.models
    gaps, jitter = table[:, 1:] - table[:, :1], np.linspace(-0.25, 0.25, len(table))
    for i in range(len(rivals)):
        axes.plot(gaps[:, i], i + jitter, ".", color=colour(i + 1))
    wins = [
        f"{name}\nbetter for {(gap < 0).sum()}" for name, gap in zip(rivals, gaps.T, strict=True)
    ]
    axes.set_yticks(range(len(rivals)), wins)
    axes.axvline(0, color=INK, linewidth=0.8)
    words = "BIC" if key == "bic" else "Held-out error"
    axes.set(
        title=f"{words}, person by person", xlabel=f"More than {first}'s, which wins on the right"
    )
    axes.invert_yaxis()


def _plot_reaches(axes: Axes, fit: Fit, people: Sequence[PersonFit], title: str) -> None:
    def table(own: PersonFit) -> Table:
        person = cast(Reaches, own.person)
        angles = {
            f"{k}_hand_angle_deg": m.simulated["hand_angle_deg"] for k, m in own.models.items()
        }
        angles |= {"hand_angle_deg": person.hand_angle_deg, "trial": np.arange(len(person.rows))}
        return condition_columns(person.rows) | angles

    curves = Curves([table(own) for own in people])
    for kind, line in ((Kind.USUAL, "-"), (Kind.PROBE, ":")):
        observed = curves.curve("hand_angle_deg", kind)
        if (known := np.isfinite(observed).any(axis=0)).any():
            usual, trial = kind == Kind.USUAL, curves.trial[known]
            plot_mean(
                axes,
                trial,
                observed[:, known],
                INK if usual else GREY,
                "People" if usual else "Their probes",
            )
            for i, name in enumerate(fit.models):
                mean = mean_and_margin(curves.curve(f"{name}_hand_angle_deg", kind)[:, known])[0]
                axes.plot(trial, mean, line, color=colour(i), label=name * usual or None)
    axes.legend(fontsize=7)
    mark_phases(axes, curves.phases)
    axes.set(title=title, ylabel="Hand angle (°)")


def _plot_staying(axes: Axes, fit: Fit, people: Sequence[PersonFit], title: str) -> None:
    """How often a free choice repeats the last target, by what its last two tries paid."""

    def staying(did: Table) -> list[float]:
        target, reward = did["target"], did["reward"]
        counted = (target[:-2] == target[1:-1]) & (target[2:] >= 0) & (did["forced"][2:] == 0)
        stayed, history = (
            (target[2:] == target[1:-1])[counted],
            (reward[:-2] + 2 * reward[1:-1])[counted],
        )
        return [stayed[history == h].mean() if (history == h).any() else math.nan for h in range(4)]

    x = np.arange(4.0)
    plot_mean(
        axes, x, np.array([staying(fit.family.observed(p.person)) for p in people]), INK, "People"
    )
    for i, name in enumerate(fit.models):
        rows = np.array([staying(own.models[name].simulated) for own in people])
        axes.plot(x, mean_and_margin(rows)[0], color=colour(i), label=name)
    axes.set_xticks(x, ["neither", "the first", "the last", "both"])
    axes.set(
        title=title, xlabel="Which of two tries of a target paid", ylabel="Share who try it again"
    )
    axes.legend(fontsize=7)


def _plot_confusion(axes: Axes, fit: Fit) -> None:
    counts = np.array([[*own["picked"].values()] for own in fit.summary["recovery"].values()])
    axes.imshow(counts, cmap="Blues", vmin=0, vmax=1.6 * max(counts.max(), 1), aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        axes.text(column, row, f"{count:,}", ha="center", va="center")
    axes.set_xticks(range(len(counts)), list(fit.models), rotation=20)
    axes.set_yticks(range(len(counts)), list(fit.models))
    axes.set(title="Is the right model picked?", xlabel="Least BIC", ylabel="Simulated")


def _plot_recovery(axes: Axes, fit: Fit, name: str, i: int) -> None:
    parameter, table = fit.models[name].parameters[i], fit.recovered
    own = (table["simulated"] == name) & (table["model"] == name)
    true = table[f"true_{parameter.name}"][own]
    value, low, high = (table[parameter.name + end][own] for end in ("", "_low", "_high"))
    axes.vlines(true, low, high, PALE)
    axes.plot(true, value, ".", color=colour(0))
    axes.plot(*[[true.min(), true.max()]] * 2, color=INK, linewidth=0.8)
    if parameter.scale != "linear":
        axes.set(xscale="log", yscale="log")
        plain_ticks(axes.xaxis)
        plain_ticks(axes.yaxis)
    found = fit.summary["recovery"][name]["parameters"][parameter.name]
    r = "" if found["r"] is None else f"r = {found['r']:.2f}, "
    axes.set(title=parameter.name, ylabel="Fitted again, with 90% intervals")
    axes.set_xlabel(f"Simulated ({r}{found['covered']:.0%} covered)")


def _plot_people(axes: Axes, fit: Fit) -> None:
    """Small plots side by side, all drawn in one, which is far quicker."""
    name, people = next(iter(fit.models)), fit.people[:_PEOPLE_DRAWN]
    series = [_person_series(fit, own, name) for own in people]
    everything = np.concatenate([values for pair in series for values in pair])
    low, high = np.nanquantile(everything, [0.005, 0.995]) + np.array([-1e-9, 1e-9])
    dots, lines, zeros = [], [], []
    for i, (own, (did, fitted)) in enumerate(zip(people, series, strict=True)):
        row, column = divmod(i, _PEOPLE_ACROSS)
        x = column + np.linspace(0, 0.94, len(did))
        y = [0.8 * (np.clip(v, low, high) - low) / (high - low) - row for v in (did, fitted, 0)]
        dots.append(np.column_stack([x, y[0]]))
        lines.append(np.column_stack([x, y[1]]))
        zeros.append([(x[0], y[2]), (x[-1], y[2])])
        label = "/".join(filter(None, (own.person.group, own.person.name)))
        axes.text(column, 0.82 - row, f"{printable(label):.28}", size=7, clip_on=True)
    axes.add_collection(LineCollection(zeros, colors=PALE, linewidths=0.6))
    axes.plot(*np.vstack(dots).T, ".", color=INK, markersize=1.2, rasterized=True)
    axes.add_collection(LineCollection(lines, colors=colour(0), linewidths=0.6, zorder=3))
    what = f"hand angle from {low:.0f}° to {high:.0f}°"
    what = what if fit.family.name == "reaching" else f"the mean target over {_SMOOTHING} trials"
    title = f"Each person (dots) and {name}'s prediction from the trials before (line): {what}"
    title += f". These are the first {_PEOPLE_DRAWN}" * (len(fit.people) > _PEOPLE_DRAWN)
    rows = math.ceil(len(people) / _PEOPLE_ACROSS)
    axes.set(title=title, xlim=(0, min(len(people), _PEOPLE_ACROSS)), ylim=(0.95 - rows, 1))
    axes.set_axis_off()


def _person_series(fit: Fit, own: PersonFit, name: str) -> tuple[Array, Array]:
    did, predictions = (
        next(iter(fit.family.observed(own.person).values())),
        own.models[name].predictions,
    )
    every = math.ceil(len(did) / _POINTS)
    if fit.family.name == "reaching":
        return did[::every], predictions["predicted_deg"][::every]
    free = np.isfinite(predictions["log_likelihood"])
    free[0] |= not free.any()
    did, fitted = (1.0 * values[free] for values in (did, predictions["predicted_target"]))
    return uniform_filter1d(did, _SMOOTHING)[::every], uniform_filter1d(fitted, _SMOOTHING)[::every]
