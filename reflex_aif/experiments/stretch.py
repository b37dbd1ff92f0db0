"""The stretch response, told to resist or to yield (Pruszynski & Scott 2012)."""

from typing import TYPE_CHECKING, Any

import numpy as np

from reflex_aif.arm.muscles import HUMAN
from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment, home, reach
from reflex_aif.experiments.measures import EVERY_TICK, band, bars, in_most, reaches, smooth, tally

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PULSE = 500  # ms into the trial
BEFORE, AFTER = 50, 200  # ms that are kept around it
TRIALS = 4
SLOW_LOOP = 0.1  # s of cortical delay, in the control


def _responses(seed: int, changes: dict[str, Any]) -> Array:
    """The stretched muscle's mean excitation above its baseline: resisting, then yielding."""
    pulse = {"time": PULSE / 1000, "duration": AFTER / 1000, "torque": [0, -2]}
    changes = changes | EVERY_TICK | {"task.window": (PULSE + AFTER) / 1000}
    changes["pulses"] = [pulse | {"trial": trial} for trial in range(TRIALS)]
    rows = []
    for instruction in ("reach", "relax"):
        results = reach([home()] * TRIALS, seed, changes | {"task.instruction": instruction})
        emg = reaches(results, "muscle_excitation")[..., HUMAN.index("brachioradialis")]
        emg = emg[:, PULSE - BEFORE : PULSE + AFTER].mean(axis=0)
        rows.append(emg - emg[:BEFORE].mean())
    return np.array(rows)


def simulate(seed: int) -> Data:
    control = _responses(seed, {"controller.cortical_delay": SLOW_LOOP})
    return {"emg": _responses(seed, {}), "control": control}


def _epochs(emg: Array) -> Array:
    """The means from 20 to 50 ms and from 50 to 100 ms, on the last axis."""
    after = emg[..., BEFORE:]
    return np.stack([after[..., 20:50].mean(axis=-1), after[..., 50:100].mean(axis=-1)], axis=-1)


def _effects(emg: Array) -> Array:
    return _epochs(emg[:, 0] - emg[:, 1])


def judge(data: Data) -> list[Check]:
    short, long = _effects(data["emg"]).T
    yielding = _epochs(data["emg"][:, 1]).mean(axis=0)
    control = _effects(data["control"])[:, 1].mean()
    larger = long > np.abs(short)
    return [
        Check(
            "The instruction changes the long-latency response more than the short",
            "resist minus yield is positive from 50 to 100 ms, and larger than its size from 20 "
            "to 50 ms, in 80% of seeds",
            f"{long.mean():+.4f} against {short.mean():+.4f}, on responses of {yielding[1]:.4f} "
            f"and {yielding[0]:.4f}; in {tally(larger)}",
            in_most(larger),
            "A pattern only, in those epochs (Pruszynski & Scott 2012)",
            built_in="A rule attenuates the senses of an arm that resists, and not one that yields",
        ),
        Check(
            "With the brain's loop too slow for the epoch, the effect goes",
            "under half the intact effect from 50 to 100 ms",
            f"{control:+.4f}",
            bool(abs(control) < long.mean() / 2),
            control=True,
            reason="The intact arm has no positive effect to remove" if long.mean() <= 0 else "",
            built_in="The brain's delay is a parameter, and here it outlasts the epoch",
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    intact, control, effect = figure.subplots(1, 3)
    control.sharey(intact)
    for axes, key, title in ((intact, "emg", "Intact"), (control, "control", "Slow brain loop")):
        axes.axvspan(20, 50, color="0.95", label="short latency")
        axes.axvspan(50, 100, color="0.88", label="long latency")
        for i, (name, colour) in enumerate((("resist", "C4"), ("yield", "C0"))):
            band(axes, np.arange(-BEFORE, AFTER), smooth(data[key][:, i], 2), colour, name)
        axes.set(title=title, xlabel="ms after the torque", ylabel="excitation above baseline")
    intact.legend(loc="upper left")
    rows = np.hstack([_effects(data["emg"]), _effects(data["control"])])
    labels = ["short", "long", "short,\nslow loop", "long,\nslow loop"]
    bars(effect, labels, rows, ["C2", "C2", "C6", "C6"])
    effect.set(title="Resist minus yield", ylabel="mean excitation")


STRETCH = Experiment(
    "stretch",
    "Stretch, told to resist or yield",
    "A torque of 2 N m extends the elbow for 200 ms, four times for each instruction. To resist "
    "is to hold the start position as a goal; to yield is to hold no goal. The muscle is the "
    "brachioradialis. The control lengthens the loop through the brain from 25 to 100 ms.",
    simulate,
    judge,
    draw,
)
