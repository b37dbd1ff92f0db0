"""Rotations that allocate nothing. An orientation is its x, y and z axes, as rows."""

import math

from reflex_aif.arm.algebra import Matrix, Vector, add, cross, dot, scale
from reflex_aif.compiled import inner


@inner
def turn(axes: Matrix, by: Vector) -> Matrix:
    """The orientation after the rotation vector `by`, in the world frame."""
    return _turned(axes[0], by), _turned(axes[1], by), _turned(axes[2], by)


@inner
def _turned(x: Vector, by: Vector) -> Vector:
    """Rodrigues' formula."""
    angle = math.sqrt(dot(by, by)) + 1e-12
    across, half = cross(by, x), math.sin(angle / 2) / angle
    return add(
        add(x, scale(math.sin(angle) / angle, across)), scale(2 * half * half, cross(by, across))
    )


@inner
def between(start: Matrix, end: Matrix) -> Vector:
    """The shortest rotation vector that turns `start` into `end`."""
    sine = scale(
        0.5, add(add(cross(start[0], end[0]), cross(start[1], end[1])), cross(start[2], end[2]))
    )
    cosine = (dot(start[0], end[0]) + dot(start[1], end[1]) + dot(start[2], end[2]) - 1) / 2
    size = math.sqrt(dot(sine, sine))
    angle = math.atan2(size, cosine)
    if (
        cosine < 0 and size < 1e-6
    ):  # a half turn, whose axis lies midway between an axis and its image
        for k in range(3):
            sine = add(start[k], end[k])
            size = math.sqrt(dot(sine, sine))
            if size > 1:
                break
    return scale(angle / size if size else 0.0, sine)
