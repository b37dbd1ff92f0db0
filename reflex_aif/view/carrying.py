"""Pictures of carrying cubes: what was felt, what was believed of it, and what it earned."""

import numpy as np
from matplotlib.axes import Axes

from reflex_aif.results import Results
from reflex_aif.view.measures import NINETY, belief
from reflex_aif.view.reach import Reach
from reflex_aif.view.style import GREY, INK, PALE, TRUTH, whole_ticks
from reflex_aif.view.targets import Targets


def plot_chances(axes: Axes, reach: Reach, targets: Targets) -> None:
    """Each box's believed chance of being heavy, through one trial."""
    for i in range(len(targets.names)):
        time, ink, held = reach["time"], targets.colours[i], reach["cube_held"] == i
        axes.plot(time, reach["believed_payoff"][:, i], color=ink, lw=3.5 - i % 3)
        axes.fill_between(time, 0, 1, held.tolist(), color=ink, alpha=0.15, linewidth=0)
    axes.legend(axes.lines, targets.names, loc="upper left", ncols=3, borderaxespad=0)
    axes.set(title="Which is heavy? (shaded while held)", ylabel="Believed chance")
    axes.set(ylim=(-0.03, 1.2), yticks=[0, 0.5, 1])


def plot_felt_load(axes: Axes, reach: Reach) -> None:
    """The believed mass of what the cup holds, through one trial."""
    time, (mean, low, high) = reach["time"], belief(reach, "load", slice(None))
    axes.plot(time, mean, color=INK, label="believed")
    axes.plot(time, reach["held_mass"], color=TRUTH, linestyle="--", label="true")
    axes.margins(y=0.2)
    axes.set(ylim=axes.get_ylim(), title="The felt load, 90% band", ylabel="Load (kg)")
    axes.fill_between(time, low, high, color=INK, alpha=0.2, linewidth=0)
    axes.legend(loc="upper right", ncols=2, borderaxespad=0, frameon=True, edgecolor="white")


def plot_felt_masses(axes: Axes, results: Results) -> None:
    """Boxes have only two masses, so theirs are set out by trial."""
    trials, heft = results.trials, results.scene.heft
    x, half = trials["trial" if heft else "cube_mass"], NINETY * trials["felt_mass_sd"]
    axes.errorbar(x, trials["felt_mass"], half, fmt="o", color=INK, ms=4, lw=1, label="felt")
    axes.plot(x, trials["cube_mass"], "_", color=TRUTH, ms=12, mew=2, label="true")
    axes.margins(y=0.25)
    axes.legend(loc="upper left", ncols=2, borderaxespad=0)
    axes.set(title="The mass delivered, 90% bars", xlabel="True mass (kg)", ylabel="Mass (kg)")
    if heft:
        axes.set_xlabel("Trial")
        whole_ticks(axes.xaxis)


def plot_lifts(axes: Axes, results: Results) -> None:
    trials = results.trials
    for paid, ink, label in ((1, GREY, "paid"), (0, TRUTH, "not paid")):
        x, lifts = (trials[name][trials["reward"] == paid] for name in ("trial", "lifts"))
        axes.vlines(x, 0, lifts, PALE)
        axes.plot(x, lifts, "o" if paid else "X", color=ink, label=label, clip_on=not len(x))
    axes.legend(loc="upper right", ncols=2, borderaxespad=0)
    axes.set(title="Lifts before each delivery", xlabel="Trial", ylabel="Lifts")
    axes.set_ylim(0, 1.25 * max(trials["lifts"].max(), 1))
    whole_ticks(axes.xaxis)
    whole_ticks(axes.yaxis)


def plot_earnings(axes: Axes, results: Results, label: str = "earned", ink: str = INK) -> None:
    trials, cost = results.trials, results.scene.heft.lift_cost if results.scene.heft else 0.0
    axes.plot(np.append(0, trials["reward"] - cost * trials["lifts"]).cumsum(), c=ink, label=label)
    axes.set(title="Earnings: rewards less the cost of lifts", xlabel="Trials done")
    axes.set_ylabel("Rewards")
    whole_ticks(axes.xaxis)
