"""Fitts' law: the time that a reach needs grows with log₂(2 × distance / width)."""

from typing import TYPE_CHECKING, Any

import numpy as np

from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment, reach, ring
from reflex_aif.view.style import plain_ticks

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DISTANCES = np.array([0.05, 0.10, 0.20])  # m
WIDTHS = np.array([0.00625, 0.0125, 0.025])  # m
INDICES = np.log2(2 * DISTANCES[:, None] / WIDTHS)  # bits
TIMES = np.array([0.12, 0.16, 0.22, 0.3, 0.4, 0.55, 0.75, 1.0])  # s
REACTION = 0.13  # s from the target's onset until the agent sets out
HIT_RATE = 0.9


def _errors(seed: int, changes: dict[str, Any]) -> Array:
    """The error as each movement is due to end, by time, distance and direction.

    As with Fitts' plates, only the error along the movement counts.
    """
    targets = np.vstack([ring(distance, [0, 180] * 2) for distance in DISTANCES])
    errors = []
    for time in TIMES.tolist():
        task = {"task.movement_time": time, "task.window": REACTION + time}
        results = reach(targets, seed, changes | task | {"task.return_time": time + 0.4})
        ends = np.array([results.reach(k)["hand_position"][-1] for k in range(len(targets))])
        errors.append(np.abs(ends - targets)[:, 0].reshape(len(DISTANCES), -1))
    return np.array(errors)


def simulate(seed: int) -> Data:
    return {"error": _errors(seed, {}), "control": _errors(seed, {"muscles.noise": 0})}


def _widths(errors: Array) -> Array:
    """The width of the target that would be hit at the fixed rate, by time and distance."""
    return np.asarray(2 * np.quantile(errors, HIT_RATE, axis=(0, 3)))


def needed_times(errors: Array) -> Array:
    """The shortest time at which each distance and width is hit at that rate; NaN if none is."""
    best = np.log(np.minimum.accumulate(_widths(errors)))
    return np.array([np.interp(-np.log(WIDTHS), -column, TIMES, right=np.nan) for column in best.T])


def _line(times: Array) -> tuple[float, float, float]:
    """The slope, the intercept and r² of time on the index of difficulty."""
    x, y = INDICES.ravel() - INDICES.mean(), times.ravel() - times.mean()
    slope = x @ y / (x @ x)
    return slope, times.mean() - slope * INDICES.mean(), slope * (x @ y) / max(y @ y, 1e-12)


def judge(data: Data) -> list[Check]:
    slope, _, fit = _line(needed_times(data["error"]))
    control, _, _ = _line(needed_times(data["control"]))
    return [
        Check(
            "Movement time rises in line with Fitts' index",
            "all nine targets can be hit, the slope is positive, and r² is at least 0.8",
            "a target is too small for any of the times"
            if np.isnan(slope)
            else f"{1000 * slope:.0f} ms a bit; r² {fit:.2f}",
            bool(slope > 0 and fit >= 0.8),
        ),
        Check(
            "Without motor noise, difficulty costs less time",
            "under half the slope",
            f"{1000 * control:.0f} ms a bit",
            bool(control < slope / 2),
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    spread, law = figure.subplots(1, 2)
    ends = np.array([INDICES.min(), INDICES.max()])
    for key, line, fill in (("error", "-", "full"), ("control", ":", "none")):
        widths, times = 1000 * _widths(data[key]), needed_times(data[key])
        for i, distance in enumerate(DISTANCES):
            name = f"{100 * distance:g} cm" if key == "error" else ""
            spread.plot(1000 * TIMES, widths[:, i], line, color=f"C{i}", label=name)
            law.plot(INDICES[i], 1000 * times[i], "o", color=f"C{i}", fillstyle=fill, label=name)
        slope, intercept, _ = _line(times)
        name = "intact" if key == "error" else "no motor noise"
        law.plot(ends, 1000 * (intercept + slope * ends), f"k{line}", linewidth=1, label=name)
    spread.hlines(1000 * WIDTHS, 1000 * TIMES[0], 1000 * TIMES[-1], "0.85", zorder=0)
    spread.set(title="Width hit nine times in ten (dotted: no motor noise)", yscale="log")
    plain_ticks(spread.yaxis)
    spread.set(xlabel="movement time (ms)", ylabel="mm")
    spread.legend()
    law.set(title="Fitts' law", xlabel="index of difficulty (bits)", ylabel="time needed (ms)")
    law.legend()


SPEED_ACCURACY = Experiment(
    "speed-accuracy",
    "Speed and accuracy",
    "Reaches of 5, 10 and 20 cm, twice to either side, at eight movement times from 0.12 to 1 s, "
    "are judged as they are due to end. The targets are strips across the movement, 6.25, 12.5 "
    "and 25 mm wide. The time needed is the shortest that hits nine times in ten, over all seeds. "
    "The agent does not choose it.",
    simulate,
    judge,
    draw,
)
