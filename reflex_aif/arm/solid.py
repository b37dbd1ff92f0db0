"""Frames and rigid bodies, for putting an arm together from its parts."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.compiled import Array


def frame(xyz: ArrayLike = (0, 0, 0), rpy: ArrayLike = (0, 0, 0)) -> Array:
    """A 4×4 transform. Roll, pitch and yaw turn about the fixed x, y and z axes, as in URDF."""
    (cr, cp, cy), (sr, sp, sy) = np.cos(rpy), np.sin(rpy)
    roll = np.array([[1, 0, 0], [0, cr, -sr], [0, sr, cr]])
    pitch = np.array([[cp, 0, sp], [0, 1, 0], [-sp, 0, cp]])
    yaw = np.array([[cy, -sy, 0], [sy, cy, 0], [0, 0, 1]])
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = yaw @ pitch @ roll, xyz
    return transform


def rpy_of(r: Array) -> Array:
    """The roll, pitch and yaw of a rotation matrix, as `frame` takes them."""
    yaw = np.arctan2(r[1, 0], r[0, 0])
    c, s = np.cos(yaw), np.sin(yaw)
    roll = np.arctan2(s * r[0, 2] - c * r[1, 2], c * r[1, 1] - s * r[0, 1])
    return np.array([roll, np.arctan2(-r[2, 0], c * r[0, 0] + s * r[1, 0]), yaw])


def frame_turned(xyz: ArrayLike, turn: Array) -> Array:
    """A 4×4 transform, from a quaternion x, y, z, w of any length: R = 1 + 2 w [v]× + 2 [v]×²."""
    unit = turn / np.linalg.norm(turn)
    skew = np.cross(np.eye(3), unit[:3])
    transform = frame(xyz)
    transform[:3, :3] += 2 * unit[3] * skew + 2 * skew @ skew
    return transform


def frame_along(axis: Array) -> Array:
    """A rotation whose z axis is the unit vector `axis`."""
    x, y, z = axis
    return frame(rpy=(0, np.arctan2(np.hypot(x, y), z), np.arctan2(y, x)))


def quaternion(rotation: Array) -> list[float]:
    """x, y, z, w: the leading eigenvector of Davenport's matrix, exact at every angle."""
    k = np.empty((4, 4))
    k[:3, :3] = rotation + rotation.T - np.trace(rotation) * np.eye(3)
    k[3, :3] = k[:3, 3] = (rotation - rotation.T)[[2, 0, 1], [1, 2, 0]]
    k[3, 3] = np.trace(rotation)
    return [float(part) for part in np.linalg.eigh(k)[1][:, -1]]


@dataclass(frozen=True)
class Solid:
    """A mass, its centre, and its inertia about that centre."""

    mass: float = 0.0
    centre: Array = field(default_factory=lambda: np.zeros(3))
    inertia: Array = field(default_factory=lambda: np.zeros((3, 3)))

    def moved(self, transform: Array) -> Self:
        turn, shift = transform[:3, :3], transform[:3, 3]
        return type(self)(self.mass, turn @ self.centre + shift, turn @ self.inertia @ turn.T)

    def __add__(self, other: Self) -> Self:
        """The two fixed together, by the parallel-axis theorem."""
        mass = self.mass + other.mass
        share = other.mass / mass if mass else 0.0
        gap = other.centre - self.centre
        apart = self.mass * share * (gap @ gap * np.eye(3) - np.outer(gap, gap))
        return type(self)(mass, self.centre + share * gap, self.inertia + other.inertia + apart)
