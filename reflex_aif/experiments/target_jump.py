"""The correction of a reach whose target jumps (Prablanc & Martin 1992)."""

from typing import TYPE_CHECKING, Any

import numpy as np

from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment, home, reach, ring
from reflex_aif.experiments.measures import (
    EVERY_TICK,
    band,
    draw_paths,
    onset,
    peaks,
    smooth,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

JUMP = 200  # ms after the target appears
SHIFTS = (0.0, 0.03, -0.03)  # m along x
THRESHOLD = 0.01  # m/s toward the new target
LATE_VISION = 0.13  # s, which is 50 ms more than the default


def _targets() -> Array:
    return np.asarray(ring(0.15, [90]) - home() + np.outer(SHIFTS, [1, 0, 0]))


def _paths(seed: int, changes: dict[str, Any]) -> Array:
    paths = []
    for shift in SHIFTS:
        jump = {"jumps": [{"time": JUMP / 1000, "shift": [shift, 0, 0]}], "task.return_time": 0.01}
        paths.append(reach(ring(0.15, [90]), seed, changes | EVERY_TICK | jump).reach(0))
    return np.array([path["hand_position"] for path in paths]) - home()


def simulate(seed: int) -> Data:
    return {"paths": _paths(seed, {}), "control": _paths(seed, {"vision.delay": LATE_VISION})}


def _correction(paths: Array) -> Array:
    """The velocity toward the new target from the jump on, less that of the steady reach."""
    velocity = 1000 * np.diff(paths[..., JUMP:, 0])
    toward = (velocity[:, 1:] - velocity[:, :1]) * np.sign(SHIFTS[1:])[:, None]
    return np.asarray(toward.reshape(-1, toward.shape[-1]))


def _latency(paths: Array) -> float:
    return float(np.median([onset(row, THRESHOLD) for row in _correction(paths)]))


def _speeds(paths: Array) -> Array:
    return smooth(1000 * np.linalg.norm(np.diff(paths, axis=-2), axis=-1), 5)


def judge(data: Data) -> list[Check]:
    latency, control = _latency(data["paths"]), _latency(data["control"])
    speeds = np.concatenate(_speeds(data["paths"][:, 1:]))
    single = np.array([len(peaks(speed, 0.1 * speed.max())) == 1 for speed in speeds])
    error = 1000 * np.median(np.linalg.norm((data["paths"][:, :, -1] - _targets())[:, 1:], axis=-1))
    return [
        Check(
            "The correction starts after a human latency",
            "the sideways velocity departs by 10 mm/s after 145 to 174 ms",
            f"{latency:.0f} ms",
            145 <= latency <= 174,
            "145 to 174 ms (Prablanc & Martin 1992)",
            built_in="The agent waits for vision's delay and a planning time, fitted to this",
        ),
        Check(
            "It is smooth and complete",
            "one peak of speed in 80% of reaches, and a median error under 5 mm",
            f"one peak in {single.sum()} of {len(single)}; {error:.1f} mm",
            bool(single.mean() >= 0.8 and error < 5),
            built_in="A rule lays a new path of minimum jerk from the hand's expected motion",
        ),
        Check(
            "With vision 50 ms later, so is the correction",
            "40 to 60 ms later",
            f"{control - latency:.0f} ms later",
            40 <= control - latency <= 60,
            control=True,
            built_in="Vision's delay is added to that wait",
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    paths, speed, sideways = figure.subplots(1, 3, width_ratios=(1, 2, 2))
    speeds = _speeds(data["paths"])
    for i, name in enumerate(("no jump", "jump right", "jump left")):
        draw_paths(paths, data["paths"][:, i], _targets(), f"C{i}")
        band(speed, np.arange(speeds.shape[-1]) - JUMP, speeds[:, i], f"C{i}", name)
    paths.set_title("Hand paths")
    speed.set(title="Hand speed", xlabel="ms after the jump", ylabel="m/s")
    speed.legend()
    sideways.axvspan(145, 174, color="0.9", label="published latency")
    sideways.axhline(THRESHOLD, color="k", linestyle=":", linewidth=0.8, label="threshold")
    for key, colour, name in (("paths", "C4", "intact"), ("control", "C6", "vision 50 ms later")):
        band(sideways, np.arange(600), _correction(data[key])[:, :600], colour, name)
    sideways.set(title="Velocity toward the new target", xlabel="ms after the jump", ylabel="m/s")
    sideways.set_ylim(top=1.25 * sideways.get_ylim()[1])
    sideways.legend(loc="upper right", ncols=1)


TARGET_JUMP = Experiment(
    "target-jump",
    "Target jump",
    "A target 15 cm ahead jumps 3 cm to either side, 200 ms after it appears, as the hand sets "
    "out. The correction is the difference from the same reach without a jump.",
    simulate,
    judge,
    draw,
)
