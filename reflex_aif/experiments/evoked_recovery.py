"""Two reaches bring back a rotation that was unlearnt: Heald, Lengyel & Wolpert (2021)."""

from typing import TYPE_CHECKING

import numpy as np

from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.experiments.drawing import plot_cycles, plot_trials
from reflex_aif.experiments.people import (
    Protocol,
    clamped,
    pooled,
    turned,
)
from reflex_aif.view.style import GREY, PALE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TURN, CLAMPED = 45.0, 60
SOON, LATER = slice(-CLAMPED, 10 - CLAMPED), slice(-10, None)  # trials
TRAINED = slice(110, 120)


def _protocol(training: float, reminded: bool) -> Protocol:
    """People are not told to ignore the clamped cursor, so they go on aiming as they see fit."""
    clamp = clamped(2, 0, aim_straight=False)
    reminder = turned(2, TURN) if reminded else clamp
    history = turned(120, training), turned(16, -TURN)
    return Protocol([90], [*history, clamp, reminder, clamp | {"trials": CLAMPED}])


def _both(seed: int, training: float, **controller: bool) -> Array:
    """People, then reminded and not, then trials."""
    ways = (_protocol(training, reminded) for reminded in (True, False))
    return np.stack([way.hand(seed, **controller) for way in ways], axis=1)


def simulate(seed: int) -> Data:
    return {
        "hand": _both(seed, TURN),
        "no_aim": _both(seed, TURN, aim=False),
        "naive": _both(seed, 0),
    }


def judge(data: Data) -> list[Check]:
    learnt = data["hand"][..., TRAINED].mean()
    soon, later, no_aim, naive = (
        data[key][..., trials].mean(axis=(0, 1, 3))
        for key, trials in (("hand", SOON), ("hand", LATER), ("no_aim", SOON), ("naive", SOON))
    )

    def share(pair: Array) -> float:
        return float((pair[0] - pair[1]) / learnt)

    def told(pair: Array) -> str:
        return f"{pair[0]:z.1f}° against {pair[1]:z.1f}°: {share(pair):z.0%} of {learnt:.1f}°"

    return [
        Check(
            "Two reaches with the first rotation bring it back in part",
            "they add over a quarter of what was learnt to the next 10, and pass zero",
            told(soon),
            share(soon) > 0.25 and soon[0] > 0,
            predicted=True,
        ),
        Check(
            "Some of that lasts",
            "they add over a tenth of it to reaches 51 to 60",
            told(later),
            share(later) > 0.1,
            predicted=True,
        ),
        Check(
            "With no aim they bring back little",
            "under a tenth of it in the next 10",
            told(no_aim),
            share(no_aim) < 0.1,
            control=True,
        ),
        Check(
            "With no first rotation to recall they do less",
            "under a quarter of it in the next 10",
            told(naive),
            share(naive) < 0.25,
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    (whole, close), people = figure.subplots(1, 2), pooled(data)
    hand, clamp = people["hand"], slice(-CLAMPED - 4, None)
    curves = {"With the two reaches": hand[:, 0], "Without them": hand[:, 1]}
    marked = Protocol([90], [*_protocol(TURN, False).blocks[:2], clamped(CLAMPED + 4, 0)])
    plot_trials(whole, "Training, a reversal, and a clamp", curves, marked, 2)
    plot_cycles(close, "The clamp", {label: angles[:, clamp] for label, angles in curves.items()})
    close.axvspan(1.5, 3.5, color=PALE, zorder=0)
    close.axhline(0, color=GREY, linewidth=0.6)


EVOKED_RECOVERY = Experiment(
    "evoked-recovery",
    "Evoked recovery",
    "One target: 120 reaches with the cursor turned 45°, 16 with it turned the other way, and 64 "
    "with it clamped onto the target. The third and fourth of those have the first turn instead, "
    "or do not. People are not told to ignore the cursor. Heald, Lengyel & Wolpert (2021) found "
    "this pattern in a force field.",
    simulate,
    judge,
    draw,
)
