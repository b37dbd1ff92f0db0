"""The tendon jerk, and its gain as a precision (Adams, Shipp & Friston 2013)."""

from typing import TYPE_CHECKING, Any

import numpy as np

from reflex_aif.arm.muscles import HUMAN
from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment, home, reach
from reflex_aif.experiments.measures import EVERY_TICK, band, bars, in_most, listed, onset, tally

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PRECISIONS = (0.5, 1.0, 2.0)
TAP = 300  # ms into the trial
SPAN = 120  # ms that are kept after it


def _response(seed: int, changes: dict[str, Any]) -> Array:
    """The biceps' excitation after a tap, less that of the same run without the tap."""
    changes = changes | EVERY_TICK | {"task.window": 0.45, "task.return_time": 0.01}
    tapped, quiet = (
        reach([home()], seed, changes | {"taps": taps}).reach(0)["muscle_excitation"]
        for taps in ([{"time": TAP / 1000, "muscle": "biceps"}], [])
    )
    return np.asarray((tapped - quiet)[TAP : TAP + SPAN, HUMAN.index("biceps")])


def simulate(seed: int) -> Data:
    responses = [_response(seed, {"controller.reflex_precision": p}) for p in PRECISIONS]
    control = _response(seed, {"lesions.deafferented": True})
    return {"response": np.array(responses), "control": control}


def _size(response: Array) -> Array:
    return np.asarray(response[..., 20:50].max(axis=-1))


def judge(data: Data) -> list[Check]:
    latency = np.median([onset(response, 0.01) for response in data["response"][:, 1]])
    sizes = _size(data["response"])
    grows = (np.diff(sizes) > 0).all(axis=1)
    control = np.abs(data["control"][:, 20:50]).max(axis=1).mean()
    return [
        Check(
            "A tap evokes a short-latency reflex",
            "excitation rises by 0.01 after 20 to 50 ms",
            f"{latency:.0f} ms, given a spinal loop of 25 ms",
            bool(20 <= latency <= 50),
            "20 to 50 ms (Pruszynski & Scott 2012)",
            built_in="The spinal loop's delay is a parameter",
        ),
        Check(
            "It grows with precision",
            "a higher peak at each doubling, in 80% of seeds",
            f"{listed(sizes.mean(axis=0), '.2f')}; in {tally(grows)}",
            in_most(grows),
            "A pattern only, from a simulation (Adams, Shipp & Friston 2013)",
            built_in="The reflex's gain is in proportion to that precision",
        ),
        Check(
            "Without afferents there is no reflex",
            "under a tenth of the intact peak",
            f"{control:.2f}",
            bool(control < 0.1 * sizes[:, 1].mean()),
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    emg, size = figure.subplots(1, 2, width_ratios=(2, 1))
    rows = np.concatenate([data["response"], data["control"][:, None]], axis=1)
    labels = [*(f"precision {p:g}" for p in PRECISIONS), "deafferented"]
    colours = ["C5", "C0", "C4", "C6"]
    emg.axvspan(20, 50, color="0.94", label="published latency")
    for i, label in enumerate(labels):
        band(emg, np.arange(SPAN), rows[:, i], colours[i], label)
    emg.set(title="Biceps", xlabel="ms after the tap", ylabel="change in excitation")
    emg.legend()
    bars(size, labels, _size(rows), colours)
    size.set(title="Size of the reflex", ylabel="peak from 20 to 50 ms")


TENDON_TAP = Experiment(
    "tendon-tap",
    "Tendon tap",
    "A tap stretches the biceps by 1 mm for 10 ms while the hand holds still, at half, once and "
    "twice the default reflex precision. The same run without the tap is subtracted.",
    simulate,
    judge,
    draw,
)
