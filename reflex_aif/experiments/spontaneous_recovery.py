"""A rotation that was learnt, and then briefly reversed, comes back when errors are withheld."""

from typing import TYPE_CHECKING

from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.experiments.drawing import plot_cycles, plot_trials
from reflex_aif.experiments.people import (
    Protocol,
    clamped,
    pooled,
    turned,
)
from reflex_aif.view.style import GREY

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TURN = 30.0
REVERSAL = Protocol([90], [turned(160, TURN), turned(20, -TURN), clamped(50, 0)])
CLAMP = REVERSAL.span(-1)


def simulate(seed: int) -> Data:
    return {"hand": REVERSAL.hand(seed), "fast_only": REVERSAL.hand(seed, slow_rate=0)}


def _rebound(angles: Array) -> tuple[float, float]:
    """The mean of the clamp's trials 2 to 5, and of its last 20."""
    return angles[..., CLAMP][..., 1:5].mean(), angles[..., -20:].mean()


def judge(data: Data) -> list[Check]:
    (start, end), (fast_start, fast_end) = _rebound(data["hand"]), _rebound(data["fast_only"])
    return [
        Check(
            "With no error to learn from, the hand rebounds toward what it first learnt",
            "from zero or below in the clamp's trials 2 to 5 to above 1° in its last 20",
            f"{start:.1f}° to {end:.1f}°, which is {end / TURN:.0%} of the first rotation",
            start <= 0 and end > 1,
        ),
        Check(
            "With no slow part the hand returns only toward zero",
            "under 1° in the last 20",
            f"{fast_start:.1f}° to {fast_end:z.1f}°",
            fast_end < 1,
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    (whole, close), people = figure.subplots(1, 2, width_ratios=(2, 1)), pooled(data)
    curves = {"Hand": people["hand"], "Control: no slow part": people["fast_only"]}
    plot_trials(whole, "Long training, a brief reversal, then no error", curves, REVERSAL, 2)
    plot_cycles(close, "The clamp", {label: hand[:, CLAMP] for label, hand in curves.items()}, 2)
    close.axhline(0, color=GREY, linewidth=0.6)


SPONTANEOUS_RECOVERY = Experiment(
    "spontaneous-recovery",
    "Spontaneous recovery",
    "One target: 160 reaches with the cursor turned 30°, 20 with it turned the other way, and 50 "
    "with it clamped onto the target, in which people are told to go straight.",
    simulate,
    judge,
    draw,
)
