"""Trials in which a cube is carried. Each lasts until its job is done, or the window closes."""

import math
from collections.abc import Callable, Generator, Iterator
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.model import Arm
from reflex_aif.arm.tool import pointing_down
from reflex_aif.chooser import Rule
from reflex_aif.compiled import Array
from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.errors import InputError
from reflex_aif.limits import RATE, ticks
from reflex_aif.misses import Miss
from reflex_aif.protocol import Controller
from reflex_aif.scene.cubes import CubesSection
from reflex_aif.scene.schema import Scene
from reflex_aif.scene.things import Table
from reflex_aif.task.games import HeftGame
from reflex_aif.task.porter import Porter
from reflex_aif.task.poses import can_turn
from reflex_aif.task.trials import Trials
from reflex_aif.world.cubes import Cubes
from reflex_aif.world.world import World

FALLING = 20  # ticks between looks at a cube that has not yet come to rest


class Errands(Trials):
    """The agent is told where the cubes are, and the most that one may weigh."""

    def __init__(
        self, scene: Scene, world: World, controller: Controller, schema: Arm, rule: Rule | None
    ) -> None:
        super().__init__(scene, world, controller, schema, rule)
        self._keys, self._cubes = cast(CubesSection, scene.cubes), cast(Cubes, world.surroundings)
        self._top = cast(Table, scene.table).height + self._keys.size
        self._porter = Porter(world, controller, schema, scene.task.movement_time)
        self._random = np.random.default_rng([scene.seed, int.from_bytes(b"cubes")])
        self.sources = [self._cubes, self]
        self.columns = {"destination": (3,), "held_mass": (), "delivering": ()}
        self.columns["believed_payoff"] = (len(scene.targets),)
        self._brain = controller if isinstance(controller, ActiveInference) else None
        if self._brain:
            self.columns |= {"believed_load": (), "believed_load_sd": ()}

    def readers(self, row: Array) -> list[Callable[[], None]]:
        believed, load = np.split(row[5:], [len(self.positions)])

        def read() -> None:
            held = self._cubes.held
            row[:3], believed[:] = self._destination, self._believed
            row[3:5] = self._masses[held] if held >= 0 else 0.0, self._delivering
            if self._brain:
                load[:] = self._brain.load

        return [read]

    def move_target(self, target: int, position: ArrayLike) -> None:
        raise InputError("a target that has a cube cannot be moved during a run")

    def _prepare(self, trial: int) -> None:
        """Lay the table."""
        super()._prepare(trial)
        keys, count = self._keys, len(self.positions)
        shifts = self._random.uniform(-keys.scatter, keys.scatter, (count + 1, 2))
        self._shifts[:, :2], middle = shifts[1:], self._top - keys.size / 2
        self._destination = np.append(keys.to + shifts[0], middle)
        self._masses = self._random.uniform(keys.mass[0], keys.mass[1], count)
        if isinstance(self.game, HeftGame):
            self._masses = np.take(keys.mass, self.game.probabilities.astype(int))
        self._aboves = self.places
        for i, (above, mass) in enumerate(zip(self._aboves, self._masses, strict=True)):
            self._cubes.set_down(i, np.append(above[:2], middle), mass)
        self._believed, self._delivering = self.game.chooser.mean, False

    def _play(self, trial: int) -> Generator[int, None, dict[str, Any]]:
        self._reposed, self._arrived, self._gripped = True, True, False
        self._visited: list[int] = []
        self._felt, self._lifts = (math.nan, math.nan), 0
        end, in_time = self._onset + ticks(self.scene.task.judged_after), True
        for wait in self._errand(trial):
            in_time = self.world.ticks + wait <= end
            yield wait if in_time else end - self.world.ticks
            if not in_time:
                break
        self._porter.let_go()
        cube = self._visited[-1]
        error = math.dist(self._cubes.frame(cube)[:3, 3], self._destination)
        outcome = {"target": cube, "first_target": self._visited[0], "endpoint_error": error}
        return outcome | {
            "miss_cause": self._miss(cube, error, in_time),
            "cube_mass": self._masses[cube],
            "felt_mass": self._felt[0],
            "felt_mass_sd": self._felt[1],
            "lifts": self._lifts,
        }

    def _errand(self, trial: int) -> Iterator[int]:
        if isinstance(self.game, HeftGame):
            planner = self.game.chooser
            while (move := planner.choose()).lift:
                yield from self._fetch(move.box, to_feel=True)
                planner.feel(move.box, *self._evidence())
                self._believed, self._lifts = planner.mean, planner.lifts
            cube = move.box
        else:
            cube = self._choose(trial)
        yield from self._fetch(cube, to_feel=False)
        if self._gripped:
            above = np.append(self._destination[:2], self._aboves[cube, 2])
            self._arrived = yield from self._porter.go(above)
            self._note_load()
            if not self._arrived:  # so it is taken back
                yield from self._porter.go(above := self._aboves[cube])
            yield from self._porter.put(self._below(above), above)
        while self._cubes.moving:
            yield FALLING

    def _fetch(self, cube: int, to_feel: bool) -> Iterator[int]:
        """Have this cube in the air. To be felt anew, one that is there is put back first."""
        porter, held, above = self._porter, self._cubes.held, self._aboves[cube]
        self._visited.append(cube)
        if held == cube and not to_feel:
            self._delivering = True
            return
        self._felt = (math.nan, math.nan)
        if held >= 0:
            yield from porter.put(self._below(self._aboves[held]), self._aboves[held])
        self.target, self._delivering = cube, not to_feel
        self._arrived, self._gripped = held == cube or (yield from porter.go(above)), False
        if self._arrived:
            self._gripped = yield from porter.pick(self._below(above), above, self._keys.mass[1])
        self._note_load()

    def _below(self, above: Array) -> Array:
        return np.append(above[:2], self._top)

    def _note_load(self) -> None:
        if self._gripped and self._brain:
            self._felt = self._brain.load

    def _evidence(self) -> tuple[float, float]:
        """The mass that the senses told of, and its precision: the belief without its prior."""
        mean, sd = self._felt
        precision = sd**-2 - self._keys.mass[1] ** -2
        return (mean / sd**2 / precision, precision) if precision > 1e-9 else (0.0, 0.0)

    def _miss(self, cube: int, error: float, in_time: bool) -> Miss:
        radius = self.scene.targets[cube].radius
        if in_time and self._gripped and error <= radius:
            wrong = isinstance(self.game, HeftGame) and not self.game.probabilities[cube]
            return Miss.LIGHT_BOX if wrong else Miss.NONE
        strained = self._inquest.strained((self.world.ticks - self._onset) / RATE)
        if not in_time:
            return Miss.STRENGTH if strained else Miss.TIME
        if self._arrived:
            return Miss.MISPLACED if self._gripped else Miss.GRIP
        x, y, _ = self._destination if self._gripped else self._aboves[cube]
        hand = np.array([x, y, self._aboves[cube, 2] + self._cubes.tool.length])
        if hindrance := self._inquest.hindrance(hand, radius):
            return hindrance
        if not can_turn(self.world.arm, tuple(hand), pointing_down(self._schema), radius, 0.03):
            return Miss.ORIENTATION
        if strained:
            return Miss.STRENGTH
        return Miss.BLOCKED if getattr(self.controller, "blocked", False) else Miss.OTHER
