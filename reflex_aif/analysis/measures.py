"""How well a run's reaches went. Each is measured from the target's onset until it is judged."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array
from reflex_aif.results import Results
from reflex_aif.scene.schema import Scene

SETTLED = 0.002  # m from the target
ROUGHEST = 0.0075  # of the joints' RMS strength, a tick
_OF_A_BLOCK = ("hand_angle_deg", "sideways_error", "endpoint_error")


def minimum_jerk(start: Array, goal: Array, time: Array, duration: float) -> Array:
    """x*(t) = start + (goal − start)(10s³ − 15s⁴ + 6s⁵), s = t / duration; a row for each t."""
    s = np.clip(time / duration, 0, 1)[:, None]
    path: Array = start + (goal - start) * s**3 * (10 - 15 * s + 6 * s**2)
    return path


def settling_time(time: Array, distance: Array) -> float:
    """The time from which `distance` stays within `SETTLED`, or NaN if it ends outside."""
    outside = np.flatnonzero(distance > SETTLED)
    first = outside[-1] + 1 if len(outside) else 0
    return float(time[first]) if first < len(time) else np.nan


def torque_change(commands: Array) -> float:
    """N m: the RMS change from one tick to the next, over all joints. A row is a tick."""
    return float(np.sqrt(np.square(np.diff(commands, axis=0)).mean()))


def torque_change_bound(arm: Arm) -> float:
    """The `torque_change` under which controllers are compared. It is 0.5 N m on the Panda."""
    return float(f"{ROUGHEST * np.sqrt(np.square(arm.strength).mean()):.2g}")


@dataclass(frozen=True, eq=False)
class Measures:
    rms_path_error: float  # m, from where the minimum-jerk path is at the same moment
    final_error: float  # m from the target when judged; the mean
    settling_time: float  # s, the mean; a reach that never settles counts as its whole window
    settled: int  # reaches
    effort: float  # N m, the RMS length of the vector of torques
    torque_change: float  # N m RMS a tick, over the whole run
    error_by_time: Array  # m, the RMS path error at each millisecond after onset
    error_by_trial: Array  # m

    @property
    def first_path_error(self) -> float:
        return float(self.error_by_trial[0])

    @property
    def later_path_error(self) -> float | None:
        """m RMS, over every reach but the first. None if there is no other."""
        later = self.error_by_trial[1:]
        return float(np.sqrt(np.square(later).mean())) if len(later) else None


def measure(results: Results, commands: Array | None = None) -> Measures:
    """For a finished run that was recorded at every millisecond.

    `commands` are the torques that were asked for. Without them, the torque's change is that of
    what the actuators gave, which their lag has smoothed.
    """
    scene, home = results.scene, results.trace["hand_position"][0]
    squares, settling, torques = [], [], []
    for trial, target in enumerate(results.trials["target"]):
        reach, goal = results.reach(trial), np.array(scene.targets[target].position)
        time, hand = reach["time"] - reach["time"][0], reach["hand_position"]
        ideal = minimum_jerk(home, goal, time, scene.task.movement_time)
        squares.append(np.square(hand - ideal).sum(axis=1))
        settling.append(settling_time(time, np.linalg.norm(hand - goal, axis=1)))
        torques.append(np.square(reach["torque"]).sum(axis=1).mean())
    return Measures(
        rms_path_error=float(np.sqrt(np.mean(squares))),
        final_error=float(results.trials["endpoint_error"].mean()),
        settling_time=float(np.nan_to_num(settling, nan=scene.task.judged_after).mean()),
        settled=int(np.isfinite(settling).sum()),
        effort=float(np.sqrt(np.mean(torques))),
        torque_change=torque_change(results.trace["torque"] if commands is None else commands),
        error_by_time=np.sqrt(np.mean(squares, axis=0)),
        error_by_trial=np.sqrt(np.mean(squares, axis=1)),
    )


def block_ends(scene: Scene, trials: Mapping[str, NDArray[Any]]) -> dict[int, dict[str, float]]:
    """Means over each block's last pass through its targets. Catch trials are left out."""
    ends = {}
    for i, block in enumerate(scene.all_blocks):
        cycle = len(block.targets or scene.targets)
        last = np.flatnonzero((trials["block"] == i) & (trials["catch"] == 0))[-cycle:]
        if len(last):
            ends[i] = {k: float(trials[k][last].mean()) for k in _OF_A_BLOCK if k in trials}
    return ends
