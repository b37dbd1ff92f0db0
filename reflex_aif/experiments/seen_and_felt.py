"""A hand seen where it is not felt (van Beers et al. 1999; Maselli et al. 2022)."""

from typing import TYPE_CHECKING

import numpy as np

from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment, home, reach
from reflex_aif.experiments.measures import SECOND, band, in_most, listed, tally

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OFFSET = 0.05  # m along x
PRECISIONS = (0.0, 1e4, 4e4, 1.6e5)  # m⁻²
DEFAULT = 2  # of those
DURATION = 3.0  # s


def _toward_seen(seed: int, precision: float) -> Array:
    """The real and the believed hand: half the difference between offsets to right and left."""
    changes = {
        "controller.visual_precision": precision,
        "task.instruction": "relax",
        "task.hold_time": 0,
        "task.window": DURATION,
        "task.return_time": 0.01,
    }
    right, left = (
        reach([home()], seed, changes | {"vision.offset": [offset, 0, 0]}).reach(0)
        for offset in (OFFSET, -OFFSET)
    )
    keys = ("hand_position", "believed_hand_position")
    return np.array([(right[key] - left[key])[:, 0] / 2 for key in keys])


def simulate(seed: int) -> Data:
    hands = np.array([_toward_seen(seed, precision) for precision in PRECISIONS])
    return {"real": hands[:, 0], "believed": hands[:, 1]}


def _weights(data: Data) -> Array:
    """Where the believed hand lies over the last second: 0 at the real one, 1 at the seen."""
    return np.asarray((data["believed"] - data["real"])[..., -SECOND:].mean(axis=-1) / OFFSET)


def judge(data: Data) -> list[Check]:
    blind, *weights = _weights(data).mean(axis=0)
    between = all(0 < weight < 1 for weight in weights)
    odds = [weight / (1 - weight) for weight in weights]
    slope = np.polyfit(np.log(PRECISIONS[1:]), np.log(odds), 1)[0] if between else np.nan
    drift = 1000 * data["real"][:, :, -1]
    drifts, still = drift[:, DEFAULT] > 1, np.abs(drift[:, 0]).mean()
    return [
        Check(
            "The believed hand is a precision-weighted mean of the seen and the felt",
            "vision's weight w lies between 0 and 1, and w/(1 − w) grows as its precision to a "
            "power of 0.8 to 1.2",
            f"weights {listed(weights, '.2f')}; power {slope:.2f}",
            bool(0.8 <= slope <= 1.2),
            "A pattern only (van Beers et al. 1999). That the weights depend on direction is "
            "not tested",
            built_in="The weight is the ratio of two precisions, and both are parameters",
        ),
        Check(
            "The real hand drifts toward the seen one",
            "by over 1 mm in 3 s, in 80% of seeds",
            f"{drift[:, DEFAULT].mean():.1f} mm; in {tally(drifts)}",
            in_most(drifts),
            "A pattern only (Maselli et al. 2022)",
        ),
        Check(
            "With no visual precision, neither happens",
            "a weight under 0.05, and under a tenth of the drift",
            f"weight {blind:.2f}; {still:.1f} mm",
            bool(abs(blind) < 0.05 and still < drift[:, DEFAULT].mean() / 10),
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    hands, weight, drift = figure.subplots(1, 3)
    time = np.linspace(0, DURATION, data["real"].shape[-1])
    real = 1000 * data["real"]
    band(hands, time, real[:, DEFAULT] + 1000 * OFFSET, "C1", "seen")
    band(hands, time, 1000 * data["believed"][:, DEFAULT], "C2", "believed")
    band(hands, time, real[:, DEFAULT], "C0", "real")
    hands.set(title="Three hands", xlabel="s", ylabel="mm toward the seen hand")
    hands.legend(loc="center right")
    band(weight, np.arange(len(PRECISIONS)), _weights(data), "C2", line="o-")
    weight.set_xticks(range(len(PRECISIONS)), [f"{p:,.0f}" for p in PRECISIONS])
    weight.set(title="Weight of vision", xlabel="visual precision (m⁻²)", ylim=(-0.05, 1))
    for i, colour in enumerate(("C6", "C5", "C0", "C4")):
        band(drift, time, real[:, i], colour, f"{PRECISIONS[i]:,.0f} m⁻²")
    drift.set(title="Drift of the real hand", xlabel="s", ylabel="mm toward the seen hand")
    drift.legend(loc="upper left")


SEEN_AND_FELT = Experiment(
    "seen-and-felt",
    "Seen against felt hand",
    "The arm rests for 3 s with no goal, while its hand is shown 5 cm to the right or to the left "
    "of where it is. Each measure is half the difference between the two, which cancels any "
    "drift that owes nothing to vision.",
    simulate,
    judge,
    draw,
)
