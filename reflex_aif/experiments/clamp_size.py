"""The drift is largest for clamps of middling size: Zhang et al. (2024), eLife 94608."""

from typing import TYPE_CHECKING

import numpy as np

from reflex_aif.brain.visuomotor.priors import Adaptation
from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.experiments.drawing import ANGLE, plot_published
from reflex_aif.experiments.people import (
    FOUR,
    Protocol,
    clamped,
    plain,
    pooled,
)
from reflex_aif.view.learning import plot_mean
from reflex_aif.view.style import GREY

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SIZES = np.array([2, 4, 8, 16, 32, 64, 95, 135.0])
DRIFTS = np.array([10.2, 14.8, 18.6, 18.4, 13.6, 6.4, 5.7])  # people's, for all but the last size
SOURCE = "Zhang et al. 2024"


def _drifts(seed: int, **controller: float) -> Array:
    clamps = (Protocol(FOUR, [plain(40), clamped(320, size)]) for size in SIZES)
    return np.column_stack([c.hand(seed, **controller)[:, -40:].mean(axis=1) for c in clamps])


def simulate(seed: int) -> Data:
    least = Adaptation.bounds("cursor_spread_growth")[0]
    return {"drift": _drifts(seed), "sharp": _drifts(seed, cursor_spread_growth=least)}


def scaled(drift: Array) -> tuple[float, float]:
    """The one factor that brings these drifts nearest to people's, and the RMS that is left."""
    ours = drift[: len(DRIFTS)]
    factor = max(ours @ DRIFTS / (ours @ ours), 0.0)
    return factor, np.sqrt(np.mean((factor * ours - DRIFTS) ** 2))


def _listed(angles: Array) -> str:
    return ", ".join(f"{angle:.1f}" for angle in angles) + "°"


def judge(data: Data) -> list[Check]:
    drift, sharp = (data[key].mean(axis=(0, 1)) for key in ("drift", "sharp"))
    (factor, apart), sharp_apart = scaled(drift), scaled(sharp)[1]
    return [
        Check(
            "The drift rises and then falls with the clamp's size",
            "the seven sizes are within 1.5° RMS of people's, after one common factor",
            f"{_listed(factor * drift[:-1])} with a factor of {factor:.2f}: {apart:.1f}° RMS",
            apart <= 1.5,
            f"{_listed(DRIFTS)}: {SOURCE}",
        ),
        Check(
            "A clamp of 135° teaches almost nothing",
            "under 3°, with no factor",
            f"{drift[-1]:z.1f}°",
            abs(drift[-1]) < 3,
            "About zero: Morehead et al. 2017",
        ),
        Check(
            "If a far cursor is seen as sharply as a near one, large clamps teach much",
            "over 1.5° RMS from people's, and over 3° at 135°",
            f"{sharp_apart:.1f}° RMS, and {sharp[-1]:.1f}°",
            sharp_apart > 1.5 and sharp[-1] > 3,
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    (raw, matched), people = figure.subplots(1, 2), pooled(data)
    factor = scaled(people["drift"].mean(axis=0))[0]
    plot_mean(raw, SIZES, people["drift"], "C0", "Hand")
    plot_mean(raw, SIZES, people["sharp"], GREY, "Control: a far cursor is sharp")
    plot_mean(matched, SIZES, factor * people["drift"], "C0", f"Hand × {factor:.2f}")
    plot_published(matched, SIZES[:-1].tolist(), DRIFTS.tolist(), SOURCE)
    for axes, title in ((raw, "The drift for each clamp"), (matched, "Beside people's")):
        axes.set(title=title, xlabel="Clamp (°)", ylabel=ANGLE, xscale="log", ylim=(0, None))
        axes.set_xticks(SIZES, [f"{size:g}" for size in SIZES])
        axes.minorticks_off()
        axes.legend()


CLAMP_SIZE = Experiment(
    "clamp-size",
    "The size of the clamp",
    "Four targets 90° apart: 40 plain reaches, then 320 with the cursor clamped 2° to 135° off "
    "the target. The drift is that of the last 40. Zhang's people drift less than Kim's at a like "
    "clamp, so one factor is fitted to all seven of their sizes.",
    simulate,
    judge,
    draw,
)
