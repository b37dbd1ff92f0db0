"""Straight paths, bell-shaped speed, and the three bursts of a fast movement."""

from typing import TYPE_CHECKING

import numpy as np

from reflex_aif.arm.muscles import HUMAN
from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment, home, reach, ring
from reflex_aif.experiments.measures import (
    COMPASS,
    EVERY_TICK,
    SECOND,
    band,
    draw_paths,
    peaks,
    reaches,
    smooth,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAIR = ("deltoid", "pectoralis")  # the agonist and antagonist of a reach to the right
STROKES = "pen strokes in JasonFriedman/submovements; Flash & Hogan 1985 for the pattern"


def targets() -> Array:
    return np.vstack([ring(0.10, COMPASS), ring(0.15, COMPASS)])


def deviation(path: Array) -> float:
    """The largest distance from the chord, over the chord's length."""
    chord = path[-1] - path[0]
    return float(np.linalg.norm(np.cross(path - path[0], chord), axis=1).max() / (chord @ chord))


def peak_over_mean(speed: Array) -> float:
    """Over the movement, cut where the speed is 5% of its peak."""
    moving = np.flatnonzero(speed > 0.05 * speed.max())
    return float(speed.max() / speed[moving[0] : moving[-1] + 1].mean())


def simulate(seed: int) -> Data:
    intact = reach(targets(), seed)
    control = reach(targets(), seed, {"controller.force_predictions": False})
    fast = reach(ring(0.15, [0]), seed, {"task.movement_time": 0.3, **EVERY_TICK})
    return {
        "paths": reaches(intact, "hand_position") - home(),
        "error": intact.trials["endpoint_error"],
        "control_paths": reaches(control, "hand_position") - home(),
        "emg": fast.reach(0)["muscle_excitation"][:, [HUMAN.index(m) for m in PAIR]].T,
    }


def _speeds(paths: Array) -> Array:
    """In m/s, a row a reach."""
    steps = np.linalg.norm(np.diff(paths, axis=-2), axis=-1)
    return np.asarray(SECOND * steps.reshape(-1, steps.shape[-1]))


def _median_deviation(paths: Array) -> float:
    return float(np.median([deviation(path) for seed in paths for path in seed]))


def judge(data: Data) -> list[Check]:
    error = 1000 * float(np.median(data["error"]))
    bend, control = _median_deviation(data["paths"]), _median_deviation(data["control_paths"])
    ratio = float(np.median([peak_over_mean(speed) for speed in _speeds(data["paths"])]))
    emg = smooth(data["emg"].mean(axis=0), 10)
    bursts = sorted(
        (time, role)
        for role, signal in zip(("agonist", "antagonist"), emg, strict=True)
        for time in peaks(signal, 0.1 * np.ptp(emg[0]))
    )[:3]
    return [
        Check("Reaches end on the target", "median error under 5 mm", f"{error:.1f} mm", error < 5),
        Check(
            "Paths are nearly straight",
            "median deviation at most 0.057 of the chord",
            f"{bend:.3f}",
            bend <= 0.057,
            f"0.035, quartiles 0.018 to 0.057 ({STROKES})",
            built_in="The goal prior expects a straight path",
        ),
        Check(
            "Speed is bell-shaped",
            "median peak over mean speed from 1.45 to 1.95",
            f"{ratio:.2f}",
            1.45 <= ratio <= 1.95,
            "1.56 in the same pen strokes",
            built_in="The goal prior expects a path of minimum jerk",
        ),
        Check(
            "A fast reach has three bursts",
            "the first peaks that stand out by 10% of the agonist's range are agonist, "
            "antagonist, agonist",
            ", ".join(f"{role} at {time} ms" for time, role in bursts) or "no bursts",
            [role for _, role in bursts] == ["agonist", "antagonist", "agonist"],
            built_in="A rule shares the predicted torque out, and cancels a muscle that lingers",
        ),
        Check(
            "Without force predictions, paths bend",
            "median deviation at least 1.5 times as large",
            f"{control:.3f}",
            control >= 1.5 * bend,
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    paths, control, speed, emg = figure.subplots(1, 4)
    draw_paths(paths, data["paths"], targets() - home(), "C0")
    draw_paths(control, data["control_paths"], targets() - home(), "C6")
    paths.set_title("Hand paths")
    control.set_title("Without force predictions")
    for i, (half, name) in enumerate(((slice(8), "10 cm"), (slice(8, 16), "15 cm"))):
        rows = _speeds(data["paths"][:, half])
        band(speed, 10 * np.arange(rows.shape[1]) + 5, rows, f"C{i}", name)
    speed.set(title="Hand speed", xlabel="ms after the target appears", ylabel="m/s")
    speed.legend()
    for i, (sign, role) in enumerate(((1, "agonist"), (-1, "antagonist, inverted"))):
        rows = sign * smooth(data["emg"][:, i], 5)
        band(emg, np.arange(rows.shape[1]), rows, f"C{2 + i}", role)
    emg.set(
        title="Bursts of a fast reach", xlabel="ms after the target appears", ylabel="excitation"
    )
    emg.margins(y=0.25)
    emg.legend(loc="upper right")


REACHING = Experiment(
    "reaching",
    "Reaching",
    "Reaches of 10 and 15 cm in eight directions, each meant to take 0.6 s. The bursts are those "
    "of the shoulder's muscles in a reach of 15 cm to the right in 0.3 s, averaged over seeds.",
    simulate,
    judge,
    draw,
)
