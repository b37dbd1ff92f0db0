"""What stands in for a controller while an agent drives the arm itself."""

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.arm.solid import frame
from reflex_aif.compiled import Array
from reflex_aif.inference.tracking import Tracker
from reflex_aif.limits import RATE, ticks
from reflex_aif.protocol import Senses


class HeldDrive:
    """It repeats the agent's last action, and notes what the task says of the goal."""

    def __init__(self, arm: Arm, channels: int) -> None:
        self._arm, self.muscular = arm, arm.muscles is not None
        self.drive = np.zeros(channels)
        self._ticks = self._arrival = self._taken = 0
        self.goal = arm.hand_position(arm.start)  # for one that moves, its last frame
        self.rotation: Array | None = None
        self.quarry: Tracker | None = None  # while the goal moves

    def reach(self, target: Array, duration: float, rpy: Array | None = None) -> None:
        self.goal, self._arrival, self.quarry = target, self._ticks + ticks(duration), None
        self.rotation = None if rpy is None else frame(rpy=rpy)[:3, :3]

    def reach_posture(self, q: Array, duration: float) -> None:
        """The way back from a pose."""
        self.reach(self._arm.hand_position(q), duration, self._arm.hand_rpy(q))

    def pursue(self, duration: float, rpy: Array | None = None) -> None:
        self.reach(self.goal, duration, rpy)
        self.quarry, self._taken = Tracker.seen(self._arm.length), self._ticks

    def see_target(self, position: Array, age: float, noise: float) -> None:
        self.goal, self._taken = position, self._ticks - ticks(age)
        if self.quarry:
            variance = np.array([max(noise, 1e-5) ** 2, np.nan])
            self.quarry.update(self._taken / RATE, np.array([position, [np.nan] * 3]), variance)

    def act(self, senses: Senses) -> Array:
        self._ticks += 1
        return self.drive

    @property
    def time_left(self) -> float:
        return max(self._arrival - self._ticks, 0) / RATE

    @property
    def motion(self) -> dict[str, Array]:
        """The observations of a goal that may be moving."""
        moves = self.quarry is not None
        return {
            "target_moves": np.array([moves]),
            "target_age": np.array([moves * (self._ticks - self._taken) / RATE]),
            "target_velocity": self.quarry.state[1] if self.quarry else np.zeros(3),
        }
