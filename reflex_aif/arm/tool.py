"""A suction tool: a massless cup on the hand's z axis, which stands clear of the last link."""

from typing import NamedTuple, Self

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array

RADIUS = 0.01  # m
STANDING_OUT = 0.03  # m beyond the last link


class Tool(NamedTuple):
    """In the last link's frame."""

    root: Array  # the hand point
    axes: Array  # the hand's, as rows
    length: float  # m, from there to the cup's lip

    @classmethod
    def on(cls, arm: Arm, corners: Array) -> Self:
        """`corners` are those of the last link's shapes."""
        farthest = ((corners - arm.hand) @ arm.hand_axes[2]).max(initial=0.0)
        return cls(arm.hand, arm.hand_axes, float(farthest) + STANDING_OUT)

    @property
    def tip(self) -> Array:
        return np.array(self.root + self.length * self.axes[2])

    @property
    def corners(self) -> Array:
        angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
        ring = RADIUS * np.column_stack([np.cos(angles), np.sin(angles)]) @ self.axes[:2]
        return np.vstack([self.root + ring, self.tip + ring])


def pointing_down(arm: Arm) -> tuple[float, float, float]:
    """The hand's roll, pitch and yaw with the tool straight down, and the yaw as at the start."""
    return np.pi, 0.0, float(arm.hand_rpy(arm.start)[2])
