"""Implicit learning is weaker the second time: Avraham et al. (2021)."""

from typing import TYPE_CHECKING

from reflex_aif.brain.visuomotor.priors import Adaptation
from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.experiments.drawing import plot_published, plot_trials
from reflex_aif.experiments.people import (
    FOUR,
    Protocol,
    clamped,
    plain,
    pooled,
    unseen,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CLAMPED = clamped(400, 15), unseen(40)
TWICE = Protocol(FOUR, [plain(40), *_CLAMPED, plain(200), *_CLAMPED])
FIRST, SECOND = TWICE.span(2), TWICE.span(5)  # without vision
AFTER_EFFECTS = 24.8, 19.8  # people's
SOURCE = "Avraham et al. 2021"


def simulate(seed: int) -> Data:
    steady = TWICE.hand(seed, habituation_deg=Adaptation.bounds("habituation_deg")[1])
    return {"hand": TWICE.hand(seed), "steady": steady}


def _after_effects(hand: Array) -> tuple[float, float]:
    return hand[..., FIRST][..., :8].mean(), hand[..., SECOND][..., :8].mean()


def judge(data: Data) -> list[Check]:
    (first, second), (before, again) = _after_effects(data["hand"]), _after_effects(data["steady"])
    return [
        Check(
            "A second clamp leaves a smaller after-effect",
            "at least 2° smaller",
            f"{first:.1f}°, then {second:.1f}°",
            first - second >= 2,
            f"{AFTER_EFFECTS[0]}°, then {AFTER_EFFECTS[1]}°: {SOURCE}",
            built_in="The map's rates fall as its errors mount up, at a pace fitted to this",
        ),
        Check(
            "With no habituation it is no smaller",
            "under 1° smaller",
            f"{before:.1f}°, then {again:.1f}°",
            before - again < 1,
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    axes, people = figure.subplots(), pooled(data)
    plot_published(axes, [FIRST.start + 3.5, SECOND.start + 3.5], AFTER_EFFECTS, SOURCE)
    curves = {"Hand": people["hand"], "Control: no habituation": people["steady"]}
    plot_trials(axes, "The same clamp, twice", curves, TWICE, 8)


RELEARNING = Experiment(
    "relearning",
    "Weaker implicit relearning",
    "Four targets 90° apart: 40 plain reaches, 400 with the cursor clamped 15° off the target, "
    "and 40 without vision. After 200 plain reaches, the clamp and the 40 come again. The "
    "after-effect is that of the first 8 without vision.",
    simulate,
    judge,
    draw,
)
