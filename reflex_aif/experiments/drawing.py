"""The panels that the studies of a turned cursor share. Each curve has a row a person."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from reflex_aif.compiled import Array
from reflex_aif.experiments.people import Protocol, cycles
from reflex_aif.scene.laboratory import Block
from reflex_aif.view.learning import mark_blocks, plot_mean
from reflex_aif.view.style import GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ANGLE = "Hand angle (°)"


def plot_cycles(axes: "Axes", title: str, curves: Mapping[str, Array], cycle: int = 1) -> None:
    """A point is the mean of `cycle` trials. A curve whose label begins with "Control" is grey."""
    for i, (label, people) in enumerate(curves.items()):
        middles = np.arange(0, people.shape[1], cycle, dtype=float) + (cycle - 1) / 2
        tint = GREY if label.startswith("Control") else f"C{i}"
        plot_mean(axes, middles, cycles(people, cycle), tint, label)
    axes.set(title=title, xlabel="Trial", ylabel=ANGLE)
    axes.legend()


def plot_trials(
    axes: "Axes", title: str, curves: Mapping[str, Array], protocol: Protocol, cycle: int
) -> None:
    """The same, over a whole protocol, with its blocks marked."""
    plot_cycles(axes, title, curves, cycle)
    mark_blocks(axes, [Block(**block) for block in protocol.blocks])
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=4)


def plot_published(axes: "Axes", x: Sequence[float], means: Sequence[float], source: str) -> None:
    """Call it before the curves, so that their legend has it."""
    axes.plot(x, means, "D", color="C4", zorder=4, label=source)
