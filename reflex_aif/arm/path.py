"""The smoothest path from one state of motion to another (Flash & Hogan 1985)."""

from typing import Annotated

from reflex_aif.arm.algebra import Vector, clip
from reflex_aif.compiled import Array, Record, inner
from reflex_aif.limits import MAX_JOINTS

State = tuple[Vector, Vector, Vector]  # position, velocity and acceleration


class Path(Record):
    """x(s) = Σ c_k s^k for each coordinate, where s is the share of the duration gone by."""

    coefficients: Annotated[Array, (MAX_JOINTS, 6)]
    onset: float
    duration: float


@inner
def aim_one(path: Path, k: int, start: Vector, end: Vector) -> None:
    """Make coordinate k the quintic of least jerk between two triples of x, ẋ and ẍ."""
    t, c = path.duration, path.coefficients[k]
    x, v, a = start[0], start[1] * t, start[2] * t * t / 2
    gap, v_end, a_end = end[0] - x, end[1] * t, end[2] * t * t / 2
    c[0], c[1], c[2] = x, v, a
    c[3] = 10 * gap - 6 * v - 4 * v_end - 3 * a + a_end
    c[4] = -15 * gap + 8 * v + 7 * v_end + 3 * a - 2 * a_end
    c[5] = 6 * gap - 3 * v - 3 * v_end - a + a_end


@inner
def follow_one(path: Path, k: int, time: float) -> Vector:
    """Coordinate k's x, ẋ and ẍ, by Horner's rule."""
    s = clip((time - path.onset) / path.duration, 0.0, 1.0)
    x = v = a = 0.0
    for power in range(5, -1, -1):
        a, v, x = s * a + 2 * v, s * v + x, s * x + path.coefficients[k, power]
    return x, v / path.duration, a / (path.duration * path.duration)


@inner
def aim_through(path: Path, start: State, end: State, onset: float, duration: float) -> None:
    """A point's path."""
    path.onset, path.duration = onset, duration
    for k in range(3):
        aim_one(path, k, (start[0][k], start[1][k], start[2][k]), (end[0][k], end[1][k], end[2][k]))


@inner
def aim(path: Path, start: State, goal: Vector, onset: float, duration: float) -> None:
    """A point's path to rest at the goal."""
    aim_through(path, start, (goal, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)), onset, duration)


@inner
def follow(path: Path, time: float) -> State:
    x, y, z = follow_one(path, 0, time), follow_one(path, 1, time), follow_one(path, 2, time)
    return (x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])
