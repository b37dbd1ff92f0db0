"""Picking a cube up and putting it down, as a fixed series of goals for the hand."""

import math
from collections.abc import Generator, Iterator
from typing import Any, cast

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.arm.tool import pointing_down
from reflex_aif.compiled import Array
from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.limits import ticks
from reflex_aif.protocol import Controller
from reflex_aif.world.cubes import Cubes
from reflex_aif.world.world import World

SHORT = 0.0005  # m above a surface, to which the cup or the cube is brought at speed
SEEKING, SEEKING_TIME = 0.01, 1.2  # m and s, in which the cup then creeps on until it seals
SETTLING = 0.1  # s after each move
ASTRAY = 0.01  # m from a place, beyond which the cup is not lowered there
GLANCE = 2  # ticks between looks at the seal


class Porter:
    """The methods are scripts, which yield the ticks to wait. A place is that of the cup's lip."""

    def __init__(self, world: World, controller: Controller, schema: Arm, pace: float) -> None:
        self._cubes, self._senses = cast(Cubes, world.surroundings), world.senses
        self._schema, self._pace, self._down = schema, pace, np.array(pointing_down(schema))
        self._controller: Any = controller
        self._brain = controller if isinstance(controller, ActiveInference) else None

    def go(self, place: Array) -> Generator[int, None, bool]:
        """False if, as far as the agent can tell, the cup has not got there."""
        yield ticks(self._reach(place, self._pace) + SETTLING)
        posture = np.nan_to_num(self._senses.position)
        if self._brain:
            posture = self._brain.believed_position
        tool = self._cubes.tool.length * self._schema.hand_rotation(posture)[:, 2]
        return math.dist(self._schema.hand_position(posture) + tool, place) < ASTRAY

    def pick(self, top: Array, above: Array, spread: float) -> Generator[int, None, bool]:
        """From `above` to the cube's `top`, and back. False if the cup did not seal."""
        yield ticks(self._reach(top + _up(SHORT), self._pace))
        self._cubes.sucking = True
        for _ in range(ticks(self._reach(top - _up(SEEKING), SEEKING_TIME)) // GLANCE):
            if self._cubes.held >= 0:
                break
            yield GLANCE
        self._cubes.sucking = sealed = self._cubes.held >= 0
        if sealed and self._brain:
            self._brain.grasp(spread, _up(self._cubes.tool.length + self._cubes.size / 2))
        yield from self.go(above)
        return sealed

    def put(self, top: Array, above: Array) -> Iterator[int]:
        yield from self.go(top + _up(SHORT))
        self.let_go()
        yield from self.go(above)

    def let_go(self) -> None:
        if self._cubes.held >= 0 and self._brain:
            self._brain.release()
        self._cubes.let_go()

    def _reach(self, place: Array, seconds: float) -> float:
        """Returns the time that it will take."""
        hand = place + _up(self._cubes.tool.length)
        if time_needed := getattr(self._controller, "time_needed", None):
            seconds = time_needed(hand, seconds, rpy=self._down.copy())
        self._controller.reach(hand, seconds, rpy=self._down.copy())
        return seconds


def _up(height: float) -> Array:
    return np.array([0.0, 0.0, height])
