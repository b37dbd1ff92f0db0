"""What stands in for a controller while an agent drives the arm itself."""

import math

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.model import Arm
from reflex_aif.arm.solid import frame
from reflex_aif.compiled import Array
from reflex_aif.inference.tracking import Tracker
from reflex_aif.limits import RATE, ticks
from reflex_aif.protocol import Senses, checked_via


class HeldDrive:
    """It repeats the agent's last action, and notes what the task says of the goal."""

    def __init__(self, arm: Arm, channels: int) -> None:
        self._arm, self.muscular = arm, arm.muscles is not None
        self.drive = np.zeros(channels)
        self._ticks = self._arrival = self._taken = 0
        self.goal = arm.hand_position(arm.start)  # for one that moves, its last frame
        self.rotation: Array | None = None
        self.quarry: Tracker | None = None  # while the goal moves
        self.posture: Array | None = None
        self.force, self.via = np.zeros(3), checked_via(())  # those points yet to be passed

    def reach(
        self,
        target: Array,
        duration: float,
        rpy: Array | None = None,
        force: ArrayLike = (0, 0, 0),
        via: ArrayLike = (),
    ) -> None:
        self.goal, self._arrival = target, self._ticks + ticks(duration)
        self.rotation = None if rpy is None else frame(rpy=rpy)[:3, :3]
        self.force, self.via = np.array(force, float), checked_via(via)
        self.quarry = self.posture = None

    def reach_posture(self, q: Array, duration: float) -> None:
        """Where no posture is observed, this is the way back from a pose, and is shown as one."""
        self.reach(self._arm.hand_position(q), duration, self._arm.hand_rpy(q))
        self.posture = q

    def pass_by(self, start: Array, end: Array, radius: float) -> None:
        """The hand has gone from `start` to `end`. Drop the via-points that it passed in order."""
        step = end - start
        while len(self.via):
            share = np.clip((self.via[0] - start) @ step / (step @ step + 1e-18), 0, 1)
            if math.dist(start + share * step, self.via[0]) > radius:
                return
            self.via = self.via[1:]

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
