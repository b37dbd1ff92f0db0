"""A rotation learnt in one direction spreads only to those near it."""

from typing import TYPE_CHECKING

import numpy as np

from reflex_aif.brain.visuomotor.priors import Adaptation
from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.experiments.drawing import ANGLE
from reflex_aif.experiments.people import (
    Protocol,
    pooled,
    turned,
)
from reflex_aif.view.learning import plot_mean
from reflex_aif.view.style import GREY

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TURN = 30.0
AWAY = np.array([-90, -45, -22.5, 0, 22.5, 45, 90, 180])  # degrees from the trained direction
TRAINED = 3  # its index
PASSES = 8
_PAIRS = [target for probe in range(len(AWAY)) for target in (TRAINED, probe)]
PROBES = Protocol(
    (90 + AWAY).tolist(),
    [
        turned(40, TURN, targets=[TRAINED]),
        turned(PASSES * len(_PAIRS), TURN, targets=_PAIRS, probe_every=2),
    ],
)


def _transfer(hand: Array) -> Array:
    """Each person's hand angle at each target, without vision."""
    probes = hand[:, PROBES.span(1)][:, 1::2]
    return np.array(probes.reshape(-1, PASSES, len(AWAY)).mean(axis=1))


def simulate(seed: int) -> Data:
    untuned = PROBES.hand(seed, generalisation_deg=Adaptation.bounds("generalisation_deg")[1])
    return {"change": _transfer(PROBES.hand(seed)), "untuned": _transfer(untuned)}


def _shares(change: Array) -> tuple[float, float, float]:
    """Of the trained direction's after-effect: at 22.5°, at 45°, and from 90° on."""
    near, middle, far = abs(AWAY) == 22.5, abs(AWAY) == 45, abs(AWAY) >= 90
    shares = change / change[TRAINED]
    return shares[near].mean(), shares[middle].mean(), shares[far].mean()


def judge(data: Data) -> list[Check]:
    change, untuned = (data[key].mean(axis=(0, 1)) for key in ("change", "untuned"))
    (near, middle, far), everywhere = _shares(change), _shares(untuned)[2]
    return [
        Check(
            "The trained direction shows an after-effect",
            "over a third of the rotation",
            f"{change[TRAINED]:.1f}°",
            change[TRAINED] > TURN / 3,
        ),
        Check(
            "It spreads only to nearby directions",
            "over half of it at 22.5°, under 60% at 45°, and under a tenth from 90° on",
            f"{near:.0%}, {middle:.0%} and {far:z.0%}",
            near > 0.5 and middle < 0.6 and abs(far) < 0.1,
            "A Gaussian with σ of about 38°, which is 50% at 45°: McDougle et al. 2017, as Albert "
            "et al. 2022 quote it",
            built_in="The width of the tuning to direction is a parameter, set by hand to this",
        ),
        Check(
            "With no tuning to direction it spreads everywhere",
            "over half of it from 90° on",
            f"{everywhere:.0%}",
            everywhere > 0.5,
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    axes, people = figure.subplots(), pooled(data)
    plot_mean(axes, AWAY, people["change"], "C0", "Hand")
    plot_mean(axes, AWAY, people["untuned"], GREY, "Control: no tuning")
    axes.set(title="The after-effect in each direction", ylabel=ANGLE)
    axes.set(xlabel="From the trained direction (°)", xticks=AWAY)
    axes.legend()


GENERALISATION = Experiment(
    "generalisation",
    "Generalisation across directions",
    "40 reaches to one target with the cursor turned 30°. Then such reaches alternate with probes "
    "without vision, until each of eight directions has had eight.",
    simulate,
    judge,
    draw,
)
