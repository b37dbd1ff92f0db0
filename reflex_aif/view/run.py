"""Pictures of a whole run: where the hand went, how near it came, and what was expected."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from reflex_aif.compiled import Array
from reflex_aif.results import Results
from reflex_aif.scene.target import Target
from reflex_aif.view.arm import frame, label_point
from reflex_aif.view.reach import thinned
from reflex_aif.view.style import INK, plain_ticks, whole_ticks
from reflex_aif.view.targets import Targets

_PATHS = 100
_PATH_POINTS = 200
_MARKS = 1000
_CUE_TRIALS = 20
# For each column that a trial is judged by: the title, the label, and the factor from SI.
ERRORS = {
    "endpoint_error": ("How near each reach ended", "Endpoint error (mm)", 1e3),
    "orientation_error": ("How well the hand was turned", "Orientation error (°)", 180 / np.pi),
    "via_error": ("How near the via-points were passed", "Largest gap (mm)", 1e3),
    "force_error": ("How well the force was met", "Force error (N)", 1.0),
}


def sample_paths(results: Results) -> list[tuple[int, Array]]:
    """The target and hand path of a spread of trials, and of each target's first trial."""
    chosen = results.trials["target"]
    firsts = np.unique(chosen, return_index=True)[1][:_PATHS]
    spread = np.linspace(0, len(chosen) - 1, min(len(chosen), _PATHS)).round().astype(int)
    return [
        (chosen[trial], thinned(results.reach(trial), _PATH_POINTS)["hand_position"])
        for trial in np.union1d(firsts, spread)
    ]


def plot_hand_paths(
    axes: Axes, home: Array, targets: Targets, paths: Sequence[tuple[int | None, Array]]
) -> None:
    """Draw each (target, path) in the plane of the two world axes along which they spread most."""
    shown = targets.position[targets.in_view]
    points = np.vstack([home, shown, *(path for _, path in paths)])
    extent = np.nanmax(points, axis=0) - np.nanmin(points, axis=0)
    plane = np.sort(np.argsort(-extent, kind="stable")[:2])
    page = 100 * np.eye(3)[:, plane]
    inks = [INK if target is None else targets.colours[target] for target, _ in paths]
    axes.add_collection(LineCollection([path @ page for _, path in paths], colors=inks, lw=2.2))
    if any(len(path) < 15 for _, path in paths):
        axes.plot(*(points[1 + len(shown) :] @ page).T, ".", color=INK, markersize=3)
    few = len(shown) <= 12
    inks = [targets.colours[i] for i in targets.in_view]
    x, y = (shown @ page).T
    axes.scatter(x, y, s=90 if few else 15, c=inks, edgecolors="white", zorder=3)
    axes.plot(*home @ page, "o", color=INK, zorder=4)
    labels = [("start", home, INK)]
    for i in sorted(set(targets.featured) & set(targets.in_view)):
        line = np.array([home, targets.position[i]]) @ page
        axes.plot(*line.T, color=INK, linestyle=":", linewidth=0.8)
        if len(course := targets.course[i] @ page) > 1:
            axes.plot(*course.T, "o--", color=targets.colours[i], mfc="white", lw=0.8)
        labels.append((targets.names[i], targets.position[i], targets.colours[i]))
    middle = points[: 1 + len(shown)].mean(axis=0) @ page
    for text, place, ink in labels:
        label_point(axes, text, place @ page, place @ page - middle, ink)
    courses = (targets.course[i] for i in targets.in_view)
    frame(axes, np.vstack([points, *courses]) @ page, margin=0.2)
    across, up = (("x", "y", "Height, z")[i] for i in plane)
    axes.set(title="Hand paths (dotted is straight)", xlabel=f"{across} (cm)", ylabel=f"{up} (cm)")


def plot_errors(axes: Axes, results: Results, targets: Targets, column: str) -> None:
    """A dot for each trial. In a long run, a dot is the worst trial of its stretch."""
    title, label, factor = ERRORS[column]
    if results.scene.cubes:
        title, label = "How near each cube was put", "Placement error (mm)"
    error, chosen = factor * results.trials[column], results.trials["target"]
    stretches = np.array_split(np.arange(len(error)), min(len(error), _MARKS))
    rows = np.array([stretch[np.argmax(np.nan_to_num(error[stretch]))] for stretch in stretches])
    inks = [targets.colours[i] for i in chosen[rows]]
    axes.scatter(rows, error[rows], 40 if len(rows) <= 30 else 10, inks, clip_on=False)
    limits = factor * np.array([_limit(target, column) for target in results.scene.targets])
    if np.ptp(limits):
        axes.plot(rows, np.where(error >= 0, limits[chosen], np.nan)[rows], "_", color=INK, ms=12)
    else:
        axes.axhline(limits[0], color=INK, linestyle="--", linewidth=1)
    more = results.scene.heft or any(target.asks for target in results.scene.targets)
    words = f"a hit {'must be' if more else 'is'} below the dashes"
    axes.text(1, 1, words, transform=axes.transAxes, ha="right", va="top")
    # Linear near zero, since a perfect reach has no logarithm.
    linear = 10 ** np.floor(np.log10(max(min(np.nanmin(error), limits.min()), 1e-4)))
    axes.set_yscale("symlog", linthresh=linear, linscale=0.5)
    most = max(np.nanmax(error), limits.max())
    top = 2 * most * max(most / linear, 1) ** 0.15  # with room for the words
    axes.set(ylim=(0, top), xlim=(-0.5, len(error) - 0.5))
    plain_ticks(axes.yaxis)
    whole_ticks(axes.xaxis)
    x_label = "Trial" if len(rows) == len(error) else "Trial (the worst of each stretch)"
    axes.set(title=title, xlabel=x_label, ylabel=label)


def plot_cue_beliefs(axes: Axes, results: Results, targets: Targets) -> None:
    believed, true = (results.trials[k][:_CUE_TRIALS] for k in ("believed_payoff", "payoff"))
    trial = np.arange(len(believed))
    for i in targets.featured:
        ink = targets.colours[i]
        axes.bar(trial, true[:, i], 1.0, color=ink, alpha=0.2)
        held = believed[:, i] > 0
        axes.plot(trial[held], believed[held, i], "o", color=ink, markersize=10 - 2 * (i % 4))
    axes.set(title="Belief after each reach (truth shaded)", ylim=(0, 1))
    _label(axes, "Chance of reward")
    if len(results.trials["trial"]) > _CUE_TRIALS:
        axes.set_xlabel(f"Trial (the first {_CUE_TRIALS})")


def plot_body_belief(axes: Axes, results: Results, targets: Targets, column: str) -> None:
    """`column` is hit_chance or expected_effort."""
    values = results.trials[column]
    rows = np.unique(np.linspace(0, len(values) - 1, 1000).astype(int))
    for rank, i in enumerate(targets.featured):
        axes.plot(rows, values[rows, i], color=targets.colours[i], linewidth=3.5 - rank % 3)
    if column == "hit_chance":
        axes.set(title="Will I hit it?", ylim=(-0.03, 1.03))
        _label(axes, "Believed chance of a hit")
    else:
        axes.set(title="What effort will it take?", ylim=(0, None))
        _label(axes, "Believed effort (1 is typical)")


def _label(axes: Axes, y_label: str) -> None:
    axes.set(xlabel="Trial", ylabel=y_label)
    whole_ticks(axes.xaxis)


def _limit(target: Target, column: str) -> float:
    force = target.force_tolerance * math.hypot(*target.force or ())
    limits = {"orientation_error": math.radians(target.tolerance_deg), "force_error": force}
    return limits.get(column, target.radius)
