"""The report of a fit: the models compared, the group against its simulation, and each person."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from scipy.ndimage import uniform_filter1d

from reflex_aif.analysis.curves import Curves, Table, condition_columns, mean_and_margin
from reflex_aif.analysis.phases import Kind
from reflex_aif.compiled import Array
from reflex_aif.fitting.person import PersonFit
from reflex_aif.fitting.results import Fit
from reflex_aif.fitting.verdicts import scores, verdict
from reflex_aif.output.text import printable
from reflex_aif.tables.choices import Choices
from reflex_aif.tables.reaching import Reaches
from reflex_aif.view.learning import mark_phases, plot_mean
from reflex_aif.view.style import GREY, INK, PALE, colour, figure, plain_ticks

Panel = Callable[[Axes], None]

_ACROSS, _PEOPLE_ACROSS = 4, 8
_GROUPS_DRAWN, _PEOPLE_DRAWN, _POINTS = 10, 240, 1000
_SMOOTHING = 15  # choices
_ANGLES = {"hand_angle_deg": "Hand angle (°)", "reported_aim_deg": "Reported aim (°)"}


def save_fit_report(fit: Fit, path: str | Path) -> None:
    """The suffix of `path` picks the format: .png, .pdf or .svg."""
    with figure(path, 16, 9) as canvas:
        draw_fit_report(canvas, fit)


def draw_fit_report(canvas: Figure, fit: Fit) -> None:
    groups: dict[str, list[PersonFit]] = {}
    for own in fit.people:
        groups.setdefault(own.person.group, []).append(own)
    panels = _panels(fit, groups)
    across = min(len(panels), _ACROSS)
    heights = [3.6] * math.ceil(len(panels) / across)
    heights.append(0.4 + 1.2 * math.ceil(min(len(fit.people), _PEOPLE_DRAWN) / _PEOPLE_ACROSS))
    canvas.set_figheight(0.8 + sum(heights))
    grid = canvas.add_gridspec(len(heights), across, height_ratios=heights)
    for i, panel in enumerate(panels):
        panel(canvas.add_subplot(grid[divmod(i, across)]))
    _plot_people(canvas.add_subplot(grid[-1, :]), fit)
    done = f"Participants fitted: {len(fit.people):,} of {fit.planned:,}"
    if len(groups) > _GROUPS_DRAWN:
        done += f". The first {_GROUPS_DRAWN} of {len(groups):,} groups are drawn"
    canvas.suptitle(f"{done}\n{verdict(fit.summary['models'])}", size=13, weight="bold")


def _panels(fit: Fit, groups: Mapping[str, Sequence[PersonFit]]) -> list[Panel]:
    """Those above the people's own."""
    panels: list[Panel] = []
    if len(fit.models) > 1:
        panels += [partial(_plot_scores, fit=fit, key=key) for key in scores(fit.people)]
    for name, people in itertools.islice(groups.items(), _GROUPS_DRAWN):
        title = f"{printable(name) or 'The group':.20} (n = {len(people):,})"
        if fit.family.name == "choices":
            panels.append(partial(_plot_staying, fit=fit, people=people, title=title))
            continue
        panels += [
            partial(_plot_reaches, fit=fit, people=people, title=title, column=column)
            for column in _ANGLES
            if any(np.isfinite(getattr(own.person, column)).any() for own in people)
        ]
    if fit.has_recovery:
        first = next(iter(fit.models))
        count = len(fit.models[first].parameters)
        panels += [partial(_plot_confusion, fit=fit)] * (len(fit.models) > 1)
        panels += [partial(_plot_recovery, fit=fit, name=first, i=i) for i in range(count)]
    return panels or [Axes.set_axis_off]  # if those who were done have no data


def _plot_scores(axes: Axes, fit: Fit, key: str) -> None:
    """A dot a person."""
    table, (first, *rivals) = scores(fit.people)[key], fit.models
    gaps, jitter = table[:, 1:] - table[:, :1], np.linspace(-0.25, 0.25, len(table) + 2)[1:-1]
    for i in range(len(rivals)):
        axes.plot(gaps[:, i], i + jitter, ".", color=colour(i + 1))
    wins = (gaps < 0).sum(axis=0)
    labels = [f"{name}\nbetter for {count:,}" for name, count in zip(rivals, wins, strict=True)]
    axes.set_yticks(range(len(rivals)), labels)
    axes.axvline(0, color=INK, linewidth=0.8)
    words = "BIC" if key == "bic" else "Held-out error"
    axes.set(title=f"{words}, by person", ylim=(len(rivals) - 0.5, -0.5))
    axes.set_xlabel(f"The rival's minus {first}'s\n(the rival is better on the left)")


def _plot_reaches(
    axes: Axes, fit: Fit, people: Sequence[PersonFit], title: str, column: str
) -> None:
    """Probes are drawn apart from the usual trials, and a model's are dotted."""

    def table(own: PersonFit) -> Table:
        person = cast(Reaches, own.person)
        angles = {f"{name}_{column}": model.simulated[column] for name, model in own.models.items()}
        angles |= {column: getattr(person, column), "trial": np.arange(len(person.rows))}
        return condition_columns(person.rows) | angles

    curves = Curves([table(own) for own in people])
    for kind, line, tint, label in (
        (Kind.USUAL, "-", INK, "People"),
        (Kind.PROBE, ":", GREY, "Probes (dotted, if simulated)"),
    ):
        observed = curves.curve(column, kind)
        known = np.isfinite(observed).any(axis=0)
        if not known.any():
            continue
        plot_mean(axes, curves.trial[known], observed[:, known], tint, label)
        for i, name in enumerate(fit.models):
            mean = mean_and_margin(curves.curve(f"{name}_{column}", kind)[:, known])[0]
            axes.plot(curves.trial[known], mean, line, color=colour(i))
    mark_phases(axes, curves.phases)
    axes.set(title=title, ylabel=_ANGLES[column])
    _name_simulations(axes, fit)


def _plot_staying(axes: Axes, fit: Fit, people: Sequence[PersonFit], title: str) -> None:
    x = np.arange(4.0)
    observed = np.array([_staying(fit.family.observed(own.person)) for own in people])
    plot_mean(axes, x, observed, INK, "People")
    for i, name in enumerate(fit.models):
        rows = np.array([_staying(own.models[name].simulated) for own in people])
        axes.plot(x, mean_and_margin(rows)[0], ".-", markersize=3, color=colour(i))
    axes.set_xticks(x, ["neither", "first", "last", "both"])
    axes.set(title=title, xlabel="Which of two tries of a target paid", ylim=(-0.03, 1.03))
    axes.set_ylabel("Chance of trying it again")
    _name_simulations(axes, fit)


def _staying(did: Table) -> list[float]:
    """How often a free choice repeats the last target, by what its last two tries paid."""
    target, reward = did["target"], did["reward"]
    counted = (target[:-2] == target[1:-1]) & (target[2:] >= 0) & (did["forced"][2:] == 0)
    stayed = (target[2:] == target[1:-1])[counted]
    history = (reward[:-2] + 2 * reward[1:-1])[counted]
    return [stayed[history == h].mean() if (history == h).any() else math.nan for h in range(4)]


def _name_simulations(axes: Axes, fit: Fit) -> None:
    """In a legend under the axes, where it hides nothing."""
    for i, name in enumerate(fit.models):
        axes.plot([], [], color=colour(i), label=f"{name}, simulated")
    axes.legend(loc="upper right", bbox_to_anchor=(1, -0.2), ncols=2, fontsize=7, handlelength=1)


def _plot_confusion(axes: Axes, fit: Fit) -> None:
    counts = np.array([[*own["picked"].values()] for own in fit.summary["recovery"].values()])
    axes.imshow(counts, cmap="Blues", vmin=0, vmax=1.6 * max(counts.max(), 1), aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        axes.text(column, row, f"{count:,}", ha="center", va="center")
    axes.set_xticks(range(len(counts)), list(fit.models), rotation=40, ha="right")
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
    if parameter.scale != "linear" and true.max() > 10 * true.min():
        axes.set(xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(LogLocator(subs=(1, 3)))
            plain_ticks(axis)
    found = fit.summary["recovery"][name]["parameters"][parameter.name]
    r = "" if found["r"] is None else f"r = {found['r']:.2f}, "
    axes.set(title=parameter.name, ylabel="Fitted again (90% intervals)")
    axes.set_xlabel(f"Simulated ({r}{found['covered']:.0%} covered)")


def _plot_people(axes: Axes, fit: Fit) -> None:
    """Small plots side by side, all drawn in one, which is far quicker."""
    name, people = next(iter(fit.models)), fit.people[:_PEOPLE_DRAWN]
    reaching = fit.family.name == "reaching"
    series = [_angles(own, name) if reaching else _shares(own, name) for own in people]
    low, high = 0.0, 1.0
    if reaching:  # wild trials are drawn at the edge
        everything = np.concatenate([values for pair in series for values in pair])
        low, high = np.nanquantile(everything, [0.02, 0.98]) + np.array([-5, 5])
    dots, lines, zeros = [], [], []
    for i, (own, (did, fitted)) in enumerate(zip(people, series, strict=True)):
        row, column = divmod(i, _PEOPLE_ACROSS)
        x = column + np.linspace(0.01, 0.94, len(did))
        y = [0.8 * (np.clip(v, low, high) - low) / (high - low) - row for v in (did, fitted, 0)]
        dots.append(np.column_stack([x, y[0]]))
        lines.append(np.column_stack([x, y[1]]))
        zeros.append([(x[0], y[2]), (x[-1], y[2])])
        label = "/".join(filter(None, (own.person.group, own.person.name)))
        axes.text(column, 0.84 - row, f"{printable(label):.28}", size=7, clip_on=True)
    axes.add_collection(LineCollection(zeros, colors=PALE, linewidths=0.6))
    size = 1.2 if max(map(len, dots)) > 100 else 3
    axes.plot(*np.vstack(dots).T, ".", color=INK, markersize=size, rasterized=True)
    axes.add_collection(LineCollection(lines, colors=colour(0), linewidths=0.6, zorder=3))
    what = f"share of {_SMOOTHING} choices at their commonest target"
    what = f"hand angle from {low:.0f}° to {high:.0f}°" if reaching else what
    title = f"Each person (dots) and {name}'s prediction (line), trial by trial: {what}"
    title += f". These are the first {_PEOPLE_DRAWN}" * (len(fit.people) > _PEOPLE_DRAWN)
    rows = math.ceil(len(people) / _PEOPLE_ACROSS)
    axes.set(title=title, xlim=(0, min(len(people), _PEOPLE_ACROSS)), ylim=(0.95 - rows, 1))
    axes.set_axis_off()


def _angles(own: PersonFit, name: str) -> tuple[Array, Array]:
    """What the person did, and what the model predicted."""
    did = cast(Reaches, own.person).hand_angle_deg
    return _thinned(did), _thinned(own.models[name].predictions["predicted_deg"])


def _shares(own: PersonFit, name: str) -> tuple[Array, Array]:
    """How often, about each free choice, the person's commonest target was taken and predicted."""
    predictions = own.models[name].predictions
    free = np.isfinite(predictions["log_likelihood"])
    if not free.any():
        return np.full(1, np.nan), np.full(1, np.nan)
    taken = cast(Choices, own.person).target[free].astype(int)
    commonest = np.bincount(taken).argmax()
    did, predicted = (
        _thinned(uniform_filter1d(1.0 * (targets == commonest), _SMOOTHING))
        for targets in (taken, predictions["predicted_target"][free])
    )
    return did, predicted


def _thinned(values: Array) -> Array:
    return values[:: math.ceil(len(values) / _POINTS)]
