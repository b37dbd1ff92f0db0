"""What a controller senses, and what it must do to take the place of ours."""

import contextlib
from collections.abc import Callable
from typing import Annotated, Protocol

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.model import Arm
from reflex_aif.checks import NUMBER, finite
from reflex_aif.compiled import Array
from reflex_aif.errors import InputError
from reflex_aif.limits import MAX_DELAY, MAX_JOINTS, MAX_VIA_POINTS, TIME_STEP

POSITION, VELOCITY, FORCE = range(3)  # the rows of `Senses.signals`
SENSES = ("position", "velocity", "force")
Signals = Annotated[Array, (3, MAX_JOINTS)]
_UNSEEN = np.full((2, 3), np.nan)


class Senses:
    """One sample of the afferents, a value for each joint.

    `force` is the actuators' torque over the step before the sample; leave it out if it is not
    measured. `age` is the sample's time stamp: how many seconds ago it was taken.

    A value that was lost is NaN.

    `seen` is where the hand was seen, `seen_age` seconds ago; leave it out between frames. Its
    velocity may follow as a second row. On an arm with muscles, the other values are each muscle's
    length, speed and force.
    """

    __slots__ = ("age", "seen", "seen_age", "signals")

    def __init__(
        self,
        position: ArrayLike,
        velocity: ArrayLike,
        force: ArrayLike | None = None,
        age: float = 0.0,
        seen: ArrayLike | None = None,
        seen_age: float = 0.0,
    ) -> None:
        if force is None:
            force = np.full(np.size(position), np.nan)
        try:
            self.signals: Array = np.array((position, velocity, force), float).reshape(3, -1)
        except (TypeError, ValueError):
            raise InputError("position, velocity and force each need one number a joint") from None
        self.seen: Array = _UNSEEN.copy()
        if seen is not None:
            sight = _checked_sight(seen)
            self.seen[: sight.ndim] = sight
        if not (0 <= age <= MAX_DELAY and 0 <= seen_age <= MAX_DELAY):
            raise InputError(f"age and seen_age must be from 0 to {MAX_DELAY} seconds")
        self.age, self.seen_age = float(age), float(seen_age)

    @property
    def position(self) -> Array:
        return self.signals[POSITION, :].copy()

    @property
    def velocity(self) -> Array:
        return self.signals[VELOCITY, :].copy()

    @property
    def force(self) -> Array:
        return self.signals[FORCE, :].copy()


def _checked_sight(seen: ArrayLike) -> Array:
    with contextlib.suppress(TypeError, ValueError):
        sight = np.array(seen, float)
        if sight.shape in ((3,), (2, 3)) and not np.isinf(sight).any():
            return sight
    raise InputError("seen should be the hand's x, y and z, or those and its velocity as two rows")


class Controller(Protocol):
    """Anything that turns senses into torques, once a millisecond.

    On the human arm it gets joint senses, and its torque is shared among the muscles as ours is.
    With `muscular = True` it gets their afferents and `seen`, and returns excitations from 0 to 1.
    """

    def reach(self, target: Array, duration: float) -> None:
        """From now on, bring the hand to `target` (m, world frame) in `duration` seconds."""

    def act(self, senses: Senses) -> Array:
        """The torque for each joint over the next millisecond."""


class Poser(Protocol):
    """A controller that also takes a goal for its joints."""

    def reach_posture(self, q: Array, duration: float) -> None:
        """From now on, bring the joints to `q` in `duration` seconds."""


class Pursuer(Protocol):
    """A controller that also takes a target that moves, and is only seen."""

    def pursue(self, duration: float) -> None:
        """Meet the target in `duration` seconds, and then keep with it."""

    def see_target(self, position: Array, age: float, noise: float) -> None:
        """It was seen here `age` seconds ago, give or take `noise` in m."""


Factory = Callable[[Arm], Controller]  # builds one from the body schema


def checked_triple(values: ArrayLike, name: str) -> Array:
    triple = finite(values, name)
    if triple.shape != (3,):
        raise InputError(f"{name} is {triple}, and should be three numbers, for x, y and z")
    return triple


def checked_duration(duration: float) -> float:
    if not (isinstance(duration, NUMBER) and TIME_STEP <= duration < np.inf):
        raise InputError(f"duration is {duration}, and should be at least {TIME_STEP} seconds")
    return duration


def checked_goal(target: ArrayLike, duration: float) -> Array:
    """The target of a `reach` as an array, once it and the duration are known to be usable."""
    checked_duration(duration)
    return checked_triple(target, "target")


def checked_via(via: ArrayLike) -> Array:
    points = finite(via, "via")
    if points.size and (points.shape[1:] != (3,) or len(points) > MAX_VIA_POINTS):
        raise InputError(
            f"via should be a list of at most {MAX_VIA_POINTS} points, each x, y and z"
        )
    return points.reshape(-1, 3)


class Guest:
    """A user's controller. It gets senses of its own to keep, and its torques are checked."""

    def __init__(self, controller: Controller, channels: int) -> None:
        if not all(callable(getattr(controller, name, None)) for name in ("reach", "act")):
            raise InputError(
                f"{type(controller).__name__} needs the methods reach(target, duration) "
                "and act(senses) to be a controller"
            )
        self._controller, self._channels = controller, channels

    def act(self, senses: Senses) -> Array:
        own = Senses.__new__(Senses)
        own.signals, own.age = senses.signals.copy(), senses.age
        own.seen, own.seen_age = senses.seen.copy(), senses.seen_age
        answer = self._controller.act(own)
        drive = np.array(answer, float)
        if drive.shape != (self._channels,):
            raise InputError(f"act() returned {answer}, and should return {self._channels} numbers")
        return drive
