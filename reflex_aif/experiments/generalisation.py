"""A rotation learnt in one direction spreads only to those near it."""

from typing import TYPE_CHECKING

import numpy as np

from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.experiments.turning import CARRIED, TURN, Blocks, play, turned
from reflex_aif.view.learning import plot_mean
from reflex_aif.view.style import GREY

if TYPE_CHECKING:
    from matplotlib.figure import Figure


AWAY = np.array([-90, -45, -22.5, 0, 22.5, 45, 90, 180])  # degrees from the trained direction
TRAINED = 3  # its index


def _transfer(seed: int, training: int, learning: bool) -> Array:
    """The change in hand angle at each target. The order of the probes differs between seeds."""
    order = np.random.default_rng(seed).permutation(len(AWAY))
    probe = {"trials": len(order), "vision": False, "targets": order.tolist()}
    trained = {"targets": [TRAINED]}
    probes = [probe | trained | {"trials": 1}, probe]
    blocks: Blocks = [{"trials": len(order)}, *probes, turned(training) | trained, *probes]
    angles = play((90 + AWAY).tolist(), blocks, seed, learning)["hand_angle_deg"]
    before, after = angles[len(order) + 1 :][: len(order)], angles[-len(order) :]
    return np.array(after - before)[np.argsort(order)]


def simulate(seed: int) -> Data:
    return {"change": _transfer(seed, 40, True), "off": _transfer(seed, 12, False)}


def judge(data: Data) -> list[Check]:
    change, off = data["change"].mean(axis=0), data["off"].mean()
    peak = change[TRAINED]
    near, middle = (change[abs(AWAY) == away].mean() / peak for away in (22.5, 45))
    far = change[abs(AWAY) >= 90].mean() / peak
    return [
        Check(
            "The trained direction shows an after-effect",
            "over a third of the rotation",
            f"{peak:.1f}°",
            peak > TURN / 3,
        ),
        Check(
            "It spreads only to nearby directions",
            "over half of it at 22.5°, under half at 45°, and under a tenth from 90° on",
            f"{near:.0%}, {middle:.0%} and {far:z.0%}",
            near > 0.5 > middle and abs(far) < 0.1,
            built_in="The width of the tuning to direction is a parameter",
        ),
        Check(
            "With learning off nothing changes",
            "under a tenth of the rotation at every target",
            f"{off:z.1f}° on average, and {abs(data['off'].mean(axis=0)).max():.1f}° at most",
            abs(data["off"].mean(axis=0)).max() < TURN / 10,
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    axes = figure.subplots()
    plot_mean(axes, AWAY, data["change"], "C0", "Learning")
    plot_mean(axes, AWAY, data["off"], GREY, "Learning off")
    axes.set(title="The after-effect in each direction", ylabel="Change in hand angle (°)")
    axes.set(xlabel="From the trained direction (°)", xticks=AWAY)
    axes.legend()


GENERALISATION = Experiment(
    "generalisation",
    "Generalisation across directions",
    "Eight directions are practised once, then probed without vision before and after 40 reaches "
    "to one of them with the cursor turned 30°. The control has 12. The width of the tuning was "
    "set by hand. " + CARRIED,
    simulate,
    judge,
    draw,
)
