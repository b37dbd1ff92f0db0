"""A cursor that lands inside the target teaches less: Kim, Parvin & Ivry (2019)."""

from typing import TYPE_CHECKING

from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.experiments.drawing import plot_published, plot_trials
from reflex_aif.experiments.error_clamp import CYCLE, DRIFT, LATE, SOURCE, protocol
from reflex_aif.experiments.people import (
    pooled,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SMALL, LARGE = protocol(), protocol(target_radius=0.008)
LARGE_DRIFT = 19.0  # people's


def simulate(seed: int) -> Data:
    return {
        "small": SMALL.hand(seed),
        "large": LARGE.hand(seed),
        "control_small": SMALL.hand(seed, hit_discount=0),
        "control_large": LARGE.hand(seed, hit_discount=0),
    }


def judge(data: Data) -> list[Check]:
    late = {key: hand[..., LATE].mean() for key, hand in data.items()}
    share, control = late["large"] / late["small"], late["control_large"] / late["control_small"]
    return [
        Check(
            "The hand drifts less when the cursor lands inside the target",
            "50% to 80% of the drift with a small target",
            f"{late['large']:.1f}° against {late['small']:.1f}°, or {share:.0%}",
            0.5 <= share <= 0.8,
            f"{LARGE_DRIFT}° against {DRIFT[0]}°: {SOURCE}",
            built_in="A cursor inside the target loses a share of its precision, fitted to this",
        ),
        Check(
            "If a hit costs no precision, the target's size does not matter",
            "within 5% of the drift with a small target",
            f"{control:.0%}",
            abs(control - 1) < 0.05,
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    axes, people = figure.subplots(), pooled(data)
    plot_published(axes, [720, 720], [DRIFT[0], LARGE_DRIFT], SOURCE)
    curves = {"Target of 6 mm": people["small"], "Target of 16 mm": people["large"]}
    plot_trials(axes, "The same clamp, with two sizes of target", curves, SMALL, CYCLE)


TARGET_SIZE = Experiment(
    "target-size",
    "The size of the target",
    "The protocol of error-clamp, with targets 6 mm and 16 mm across. The clamped cursor lands "
    "wholly inside the larger one.",
    simulate,
    judge,
    draw,
)
