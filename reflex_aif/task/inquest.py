"""Finding out why a reach missed. It looks at the true body, and tells the agent nothing."""

import functools
import math

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array
from reflex_aif.misses import Miss
from reflex_aif.scene.sections import Task
from reflex_aif.world.world import World

GUESSES = 8  # postures from which the search for one on the target starts
AT_LIMIT = 0.01  # of a joint's range
STRAINED = 0.1  # of the reach, spent at a motor's limit
UNDER_WAY = 0.05  # rad/s, of a joint that has not yet stopped
SOON = 1.0  # s, in which a hand that is on its way would arrive


class Inquest:
    def __init__(self, world: World, task: Task) -> None:
        self._world, self._task = world, task
        self.begin()

    def begin(self) -> None:
        """Call this as a reach starts."""
        self._saturation = self._world.saturation

    def cause(self, target: Array, radius: float) -> Miss:
        """The first reason that holds, from those that no controller could help to the rest."""
        world, arm = self._world, self._world.arm
        if obstacle := _obstacle(arm, tuple(target), radius):
            return obstacle
        q, gap = world.joint_position, target - world.hand_position
        if world.outside_force @ gap < 0:
            return Miss.OUTSIDE_FORCE
        if self._task.judged_after < self._task.movement_time:
            return Miss.TIME
        if self.strained(self._task.judged_after):
            return Miss.STRENGTH
        velocity = arm.jacobian(q) @ world.joint_velocity
        closing = velocity @ gap / math.hypot(*gap)
        if closing > max(0.7 * math.hypot(*velocity), (math.hypot(*gap) - radius) / SOON):
            return Miss.TIME
        return self._standstill()

    def strained(self, seconds: float) -> bool:
        """Whether a motor was at its limit for much of a reach that took this long."""
        return bool((self._world.saturation - self._saturation).max() > STRAINED * seconds)

    def hindrance(self, target: Array, radius: float) -> Miss:
        """What would keep any controller from holding the hand there, if anything."""
        return _obstacle(self._world.arm, tuple(target), radius)

    def shortfall(self) -> Miss:
        """Why a hand that is in its place has not done the rest of what was asked."""
        speeds = abs(self._world.joint_velocity) / self._world.arm.travel
        return Miss.TIME if speeds.max() > UNDER_WAY else self._standstill()

    def _standstill(self) -> Miss:
        arm, q = self._world.arm, self._world.joint_position
        margin = AT_LIMIT * np.minimum(arm.upper - arm.lower, 2 * math.pi)
        if ((q < arm.lower + margin) | (q > arm.upper - margin)).any():
            return Miss.JOINT_LIMIT
        return Miss.OTHER


@functools.lru_cache(maxsize=1024)
def _obstacle(arm: Arm, target: tuple[float, ...], radius: float) -> Miss:
    """What keeps this arm from ever holding its hand on the target, if anything."""
    centre, length = arm.workspace
    if math.dist(target, centre) > length + radius:
        return Miss.REACH
    if (posture := _posture_at(arm, target, radius, limited=True)) is None:
        free = _posture_at(arm, target, radius, limited=False)
        return Miss.REACH if free is None else Miss.JOINT_LIMIT
    return Miss.NONE if arm.muscles or _can_hold(arm, posture) else Miss.STRENGTH


def _can_hold(arm: Arm, q: Array) -> bool:
    still = np.zeros(arm.joints)
    return bool((abs(arm.inverse_dynamics(q, still, still)) <= arm.effort + arm.friction).all())


def _posture_at(arm: Arm, target: tuple[float, ...], radius: float, limited: bool) -> Array | None:
    """One with the hand on the target, and that the arm can hold if any was found."""
    from scipy.optimize import least_squares

    def gap(q: Array) -> Array:
        return np.subtract(arm.hand_position(q), target)

    bounds = (arm.lower, arm.upper) if limited else (-np.inf, np.inf)
    scatter = np.random.default_rng(0).uniform(-2, 2, (GUESSES, arm.joints))
    scatter[0], found = 0.0, None
    for guess in np.clip(arm.start + scatter, *bounds):
        fit = least_squares(gap, guess, arm.jacobian, bounds, max_nfev=100)
        if math.hypot(*fit.fun) <= radius:
            found = fit.x
            if _can_hold(arm, found):
                break
    return found
