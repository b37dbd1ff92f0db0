"""Pictures of the chooser. The panels take an Axes and plain arrays, with a row for each trial.

In every panel `chosen` is the target picked on each row, `names` label the targets, and `trial`
gives the rows' trial numbers when they are not 0, 1, 2 and so on. With more targets than colours,
the most chosen keep a colour and the rest are grey.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv

from reflex_aif.chooser import BanditResults
from reflex_aif.view.style import GREY, PALE, PALETTE, colour, figure, plain_ticks, whole_ticks

_HIGHLIGHTED = 5
_CURVE_POINTS = 400
_MARKS = 2000
_NAME_LENGTH = 18

Indices = NDArray[np.int64]


def plot_beliefs(
    axes: Axes,
    alpha: ArrayLike,
    beta: ArrayLike,
    chosen: ArrayLike,
    probabilities: ArrayLike,
    *,
    names: Sequence[str] | None = None,
    trial: ArrayLike | None = None,
) -> None:
    """Draw each Beta belief's mean and 90% credible band, against the true payoff.

    `probabilities` has one number a target, or a row of them for each trial if they change.
    """
    payoffs = np.broadcast_to(np.asarray(probabilities), np.shape(alpha))
    every = np.arange(len(payoffs)) if trial is None else np.asarray(trial)
    steps = np.r_[0, 1 + np.flatnonzero(np.diff(payoffs, axis=0).any(axis=1))]
    steps = steps[:: 1 + len(steps) // _MARKS]
    edges = np.r_[every[steps], every[-1] + 1] - 0.5
    rows, x = _thinned(chosen, trial, _CURVE_POINTS, evenly=len(steps) > 1)
    a, b = np.asarray(alpha)[rows], np.asarray(beta)[rows]
    mean = a / (a + b)
    colours = target_colours(chosen, payoffs.shape[1])
    axes.plot(x, np.delete(mean, list(colours), axis=1), color=PALE, linewidth=0.5, zorder=0)
    for (i, ink), width in zip(colours.items(), _widths(len(colours)), strict=True):
        low, high = betaincinv(a[:, i], b[:, i], [[0.05], [0.95]])
        axes.fill_between(x, low, high, color=ink, alpha=0.08, linewidth=0)
        axes.plot(x, low, x, high, color=ink, alpha=0.5, linewidth=0.5)
        axes.plot(x, mean[:, i], color=ink, linewidth=width, marker="o" if len(x) == 1 else "")
        # Targets with the same truth take turns along one dashed line.
        twins = [j for j in colours if np.array_equal(payoffs[steps, j], payoffs[steps, i])]
        dashes = (6 * twins.index(i), (4, 6 * len(twins) - 4))
        axes.stairs(payoffs[steps, i], edges, baseline=None, color=ink, ls=dashes, zorder=3)
    # Given explicitly, since Matplotlib hides a label that starts with an underscore.
    keys = [Line2D([], [], color=ink) for ink in colours.values()]
    labels = [target_name(names, i) for i in colours]
    axes.legend(keys, labels, loc="upper center", ncols=4, columnspacing=1, handlelength=1.2)
    axes.set(ylim=(-0.02, 1.14 if len(keys) <= 4 else 1.24), yticks=np.linspace(0, 1, 6))
    _label(axes, "Payoff beliefs (90% bands; truth dashed)", "Chance of reward")


def plot_choices(
    axes: Axes,
    chosen: ArrayLike,
    reward: ArrayLike,
    targets: int,
    *,
    names: Sequence[str] | None = None,
    trial: ArrayLike | None = None,
) -> None:
    """Mark each choice: a dot above the target's line if it paid, a cross below if it did not."""
    target, paid = np.asarray(chosen), np.asarray(reward) > 0
    x = np.arange(len(target)) if trial is None else np.asarray(trial)
    # One mark for each kind of event in each sliver of time, so that rare choices still show.
    sliver = np.arange(len(target)) * _MARKS // len(target)
    shown = np.zeros(len(target), bool)
    shown[np.unique((sliver * targets + target) * 2 + paid, return_index=True)[1]] = True
    colours = target_colours(chosen, targets)
    inks = np.array([colours.get(i, PALE) for i in range(targets)])
    size = 14 if len(target) <= 300 and targets <= 20 else 5
    for rows, marker, offset in ((shown & paid, "o", 0.1), (shown & ~paid, "x", -0.1)):
        y = target[rows] + offset
        axes.scatter(x[rows], y, size, inks[target[rows]].tolist(), marker=marker, linewidths=0.8)
    if targets <= 12:
        axes.set_yticks(range(targets), [target_name(names, i) for i in range(targets)])
    margin = max(0.5, 0.02 * targets)
    axes.set_ylim(-margin, targets - 1 + margin)
    _label(axes, "Choices (dot paid, cross did not)", "Target" if targets > 12 else "")


def plot_values(
    axes: Axes,
    pragmatic: ArrayLike,
    epistemic: ArrayLike,
    chosen: ArrayLike,
    units: str,
    *,
    trial: ArrayLike | None = None,
) -> None:
    """Draw what each target would teach, above zero, and the reward that it gives up, below.

    Pragmatic value is counted from the trial's best, since only differences affect the choice.
    """
    rows, x = _thinned(chosen, trial, _CURVE_POINTS)
    gain, value = np.asarray(epistemic)[rows], np.asarray(pragmatic)[rows]
    loss = value - value.max(axis=1, keepdims=True)
    marker = "o" if len(x) == 1 else ""
    colours = target_colours(chosen, gain.shape[1])
    for (i, ink), width in zip(colours.items(), _widths(len(colours)), strict=True):
        axes.plot(x, gain[:, i], color=ink, linewidth=width, marker=marker)
        axes.plot(x, loss[:, i], color=ink, linewidth=width, marker=marker)
    axes.axhline(0, color="black", linewidth=0.5, zorder=0)
    typical = max(np.median(gain.max(axis=1)) or 0.1, 1e-6)
    _scale_both_ways(axes, typical, max(gain.max(), -loss.min()))
    for y, side, text in (
        (0.99, "top", "epistemic: what trying it would teach"),
        (0.01, "bottom", "pragmatic: reward given up for it"),
    ):
        axes.text(0.99, y, text, transform=axes.transAxes, ha="right", va=side)
    _label(axes, "Pragmatic against epistemic value", f"Value ({units}, log scale)")


def save_bandit_report(results: BanditResults, path: str | Path) -> None:
    """Draw the first run, and the spread of regret if there are several."""
    run, regret, units = results.first_run, results.regret, results.units
    several = len(regret) > 1
    with figure(path, 11, 7.5) as canvas:
        title = f"The {results.rule} rule, without a body"
        canvas.suptitle(title + (f": the first of {len(regret):,} runs" if several else ""))
        panels = canvas.subplot_mosaic("br;cv" if several else "bb;cv", height_ratios=(1.2, 1))
        plot_beliefs(panels["b"], run.alpha, run.beta, run.target, run.probability, trial=run.trial)
        plot_choices(panels["c"], run.target, run.reward, run.alpha.shape[1], trial=run.trial)
        plot_values(panels["v"], run.pragmatic, run.epistemic, run.target, units, trial=run.trial)
        if several:
            # Rounded, so that regrets that differ only by rounding share a bin.
            panels["r"].hist(regret.round(9), bins=40, color=GREY, log=True)
            panels["r"].set_ylim(0.5, max(10, len(regret)))
            plain_ticks(panels["r"].yaxis)
            panels["r"].set_title(f"Regret of all runs (mean {regret.mean():,.2f})")
            panels["r"].set(xlabel="Rewards lost against always choosing the best", ylabel="Runs")


def target_colours(chosen: ArrayLike, targets: int) -> dict[int, str]:
    if targets <= len(PALETTE):
        return {i: colour(i) for i in range(targets)}
    pulls = np.bincount(np.asarray(chosen, np.int64), minlength=targets)
    favourites = np.argsort(-pulls, kind="stable")[:_HIGHLIGHTED]
    return {int(i): colour(rank) for rank, i in enumerate(favourites)}


def _thinned(
    chosen: ArrayLike, trial: ArrayLike | None, most: int, evenly: bool = False
) -> tuple[Indices, Indices]:
    """At most `most` rows and their trials. Unless `evenly`, they crowd early, as learning does."""
    count = np.size(chosen)
    rows = np.arange(count)
    if count > most:
        places = np.linspace(0, 1, most) ** (1 if evenly else 2)
        rows = np.unique(np.rint(places * (count - 1)).astype(np.int64))
    return rows, rows if trial is None else np.asarray(trial)[rows]


def target_name(names: Sequence[str] | None, index: int) -> str:
    name = f"target {index}" if names is None else names[index]
    return name if len(name) <= _NAME_LENGTH else name[: _NAME_LENGTH - 1] + "…"


def _widths(count: int) -> list[float]:
    """Each line is thinner than those under it, so that equal beliefs do not hide each other."""
    return [float(width) for width in np.linspace(1.0, min(1.2 * count, 4.5), count)[::-1]]


def _scale_both_ways(axes: Axes, least: float, most: float) -> None:
    """A log axis either side of zero, with few enough ticks to read, and room for a caption."""
    low = np.floor(np.log10(least))
    high = np.log10(max(most, 10**low))
    step = 1 + (high - low) // 3  # decades from tick to tick
    ticks = 10 ** np.arange(low, high + step, step)
    limit = 10 ** (high + 0.25 * (high - low + step) + 0.2)
    axes.set_yscale("symlog", linthresh=10**low, linscale=step)
    axes.set(yticks=[*-ticks, 0, *ticks], ylim=(-limit, limit))
    axes.minorticks_off()
    plain_ticks(axes.yaxis)


def _label(axes: Axes, title: str, y_label: str) -> None:
    axes.set(title=title, xlabel="Trial", ylabel=y_label)
    whole_ticks(axes.xaxis)
