"""One go at a target: telling the controller its goal, watching the reach, and measuring it."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from reflex_aif.arm.solid import frame
from reflex_aif.compiled import Array
from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.limits import RATE
from reflex_aif.misses import Miss
from reflex_aif.protocol import Controller, Poser, Pursuer
from reflex_aif.scene.schema import Scene
from reflex_aif.scene.target import Target
from reflex_aif.task.inquest import Inquest
from reflex_aif.task.poses import angle_between, can_turn
from reflex_aif.task.sightings import Sightings
from reflex_aif.world.world import World

GLANCE = 5  # ticks between looks at the hand's path and force
PRESSING_GLANCES = 20  # the last ones, over which the force is averaged

_MEASURED_BY = {
    "orientation_error": {"rpy", "posture"},
    "posture_error": {"posture"},
    "via_error": {"via"},
    "force_error": {"force"},
}


def goal_columns(scene: Scene) -> list[str]:
    """Those of trials.csv that this scene's targets call for."""
    asked = {key for target in scene.targets for key in target.asks}
    return [column for column, keys in _MEASURED_BY.items() if keys & asked]


class Attempt:
    """`onset` is the tick from which the target moves, if it does."""

    def __init__(
        self, target: Target, onset: int, world: World, controller: Controller, camera: Sightings
    ) -> None:
        self.target, self._onset, self._world, self._controller = target, onset, world, controller
        self._asks, self._posture = target.asks, target.posture
        self.origin = np.array(target.position)  # where it stands, or stood at the onset
        self._pursued = False
        self._path = [world.hand_position]
        self._forces: deque[Array] = deque(maxlen=PRESSING_GLANCES)
        self._watch: Iterator[int] | None = None
        self._due = world.ticks
        if target.velocity:
            self._watch = camera.script(lambda: self.place, cast(Pursuer, controller))
        elif target.via or target.force:
            self._watch = self._glances()

    @property
    def place(self) -> Array:
        """Where the target is now."""
        moved = np.multiply(self.target.velocity or 0.0, self._world.ticks - self._onset) / RATE
        return np.array(self.origin + moved)

    def set_out(self, origin: Array, duration: float) -> None:
        """Give the goal, or give it again because the target was moved to `origin`."""
        target, self.origin = self.target, origin
        more: dict[str, Any] = {k: np.array(getattr(target, k)) for k in self._asks}
        if tuple(origin) != target.position:  # a posture that was moved is only a point
            self._posture = None
        if self._posture:
            cast(Poser, self._controller).reach_posture(more["posture"], duration)
        elif more.pop("velocity", None) is None:
            more.pop("posture", None)
            if "via" in more and len(self._path) > 1:
                more["via"] = more["via"][self._via_errors() > target.radius]
            self._controller.reach(origin.copy(), duration, **more)
        elif not self._pursued:  # after that, the controller has only its eyes
            cast(Pursuer, self._controller).pursue(duration, **more)
            self._pursued = True

    def until(self, tick: int) -> Iterator[int]:
        """Watch the reach until then, yielding the ticks to wait."""
        while self._watch and self._due < tick:
            yield self._due - self._world.ticks
            self._due += next(self._watch)
        yield tick - self._world.ticks

    def errors(self, hand: Array) -> dict[str, float]:
        """How far the reach is from each thing that was asked of it, by column."""
        target, arm, q = self.target, self._world.arm, self._world.joint_position
        errors = {"endpoint_error": math.dist(hand, self._nearest(hand))}
        if target.rpy:
            errors["orientation_error"] = angle_between(arm.hand_rotation(q), _rotation(target))
        if self._posture:
            wanted = arm.hand_rotation(self._posture)
            errors["orientation_error"] = angle_between(arm.hand_rotation(q), wanted)
            errors["posture_error"] = float(abs((q - self._posture) / arm.travel).max())
        if target.via:
            self._path.append(self._world.hand_position)
            errors["via_error"] = float(self._via_errors()[-1])
        if "force" in self._asks:
            force = np.array(target.force)
            size, exerted = math.hypot(*force), -np.mean(self._forces or [0 * force], axis=0)
            errors["force_error"] = abs(float(exerted @ force) / size - size)
        return errors

    def miss(self, errors: dict[str, float], inquest: Inquest) -> Miss:
        """Why it missed, if it did."""
        target, angle = self.target, math.radians(self.target.tolerance_deg)
        limits = {
            "endpoint_error": target.radius,
            "via_error": target.radius,
            "orientation_error": angle if target.rpy else math.inf,
            "posture_error": angle,
            "force_error": target.force_tolerance * math.hypot(*target.force or ()),
        }
        failed = {column for column, error in errors.items() if not error <= limits[column]}
        if not failed:
            return Miss.NONE
        place, arm = self.place, self._world.arm
        if hindrance := inquest.hindrance(place, target.radius):
            return hindrance
        if any(inquest.hindrance(np.array(point), target.radius) for point in target.via or ()):
            return Miss.VIA
        if isinstance(self._controller, ActiveInference) and self._controller.blocked:
            return Miss.BLOCKED
        if target.rpy and not can_turn(arm, tuple(place), target.rpy, target.radius, angle):
            return Miss.ORIENTATION
        if "force_error" in failed:
            return Miss.FORCE
        if "endpoint_error" in failed:
            return inquest.cause(self._nearest(self._world.hand_position), target.radius)
        return inquest.shortfall()

    def _nearest(self, hand: Array) -> Array:
        """The point at which the hand should be. Along a force, that is up to the surface."""
        place = self.place
        if "force" not in self._asks:
            return place
        force = np.array(self.target.force)
        return np.array(place + force * (force @ (hand - place)) / (force @ force))

    def _glances(self) -> Iterator[int]:
        while True:
            yield GLANCE
            self._path.append(self._world.hand_position)
            self._forces.append(self._world.contact_force)

    def _via_errors(self) -> Array:
        """For each via-point, the least radius within which it and those before were passed."""
        path = np.array(self._path)
        starts, steps = path[:-1], np.diff(path, axis=0)
        lengths, so_far, errors = np.square(steps).sum(axis=1) + 1e-18, np.zeros(len(steps)), []
        for point in self.target.via or ():
            along = (((point - starts) * steps).sum(axis=1) / lengths).clip(0, 1)
            distance = np.linalg.norm(starts + along[:, None] * steps - point, axis=1)
            so_far = np.minimum.accumulate(np.maximum(so_far, distance))
            errors.append(so_far[-1])
        return np.array(errors)


def _rotation(target: Target) -> Array:
    return frame(rpy=np.array(target.rpy))[:3, :3]
