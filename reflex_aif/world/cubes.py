"""Surroundings with loose cubes in them, and a suction tool that can hold one.

A loose cube is a free PyBullet body, which the arm's contacts push. One that is held is part of
the last link.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from reflex_aif.arm.dynamics import GRAVITY
from reflex_aif.arm.model import Arm
from reflex_aif.arm.solid import Solid, frame, frame_turned, quaternion
from reflex_aif.arm.tool import RADIUS, Tool
from reflex_aif.compiled import Array
from reflex_aif.limits import TIME_STEP
from reflex_aif.world.body import Body
from reflex_aif.world.contact import RELAXATION
from reflex_aif.world.engine import pybullet
from reflex_aif.world.pairs import POINTS
from reflex_aif.world.solids import Shape
from reflex_aif.world.surroundings import Member, Surroundings
from reflex_aif.world.things import Hulls, Thing

SEALING = math.cos(math.radians(10))  # the cup seals on a face that it meets this squarely
MOVED = 1e-4  # m by which a cube's corner may move before its contacts are measured again
RESTING_TICKS = 50  # without that, or a touch, after which it is left to rest
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


@dataclass(eq=False)
class Cube:
    thing: Thing
    shape: Shape
    frame: Array  # 4×4, while it is loose
    mass: float = 1.0


class Cubes(Surroundings):
    """`bear` is told the solid that the last link now carries."""

    def __init__(
        self,
        arm: Arm,
        things: Sequence[Thing],
        hulls: Hulls,
        bodies: Sequence[Body],
        applied: Array,
        cubes: Sequence[Thing],
        bear: Callable[[Solid], None],
    ) -> None:
        self._last, self._loose, self._bear = arm.joints - 1, cubes, bear
        self.tool = Tool.on(arm, np.vstack(hulls[self._last]))
        self.size = (cubes[0].size or (0.0,))[0]
        self.sucking, self.held = False, -1  # the index of the cube that is held
        self._awake, self._body = 0, bodies[0]
        super().__init__(arm, things, hulls, bodies, applied)
        self._client = self._solids.client
        pybullet.setTimeStep(TIME_STEP, self._client)
        pybullet.setGravity(0, 0, -GRAVITY, self._client)
        floor = min(cubes[0].position[2] - 2 * self.size, 0.0)  # for those that fall off the table
        self._solids.thing(Thing("floor", (0, 0, floor), 1.0, normal=(0, 0, 1.0)))
        shapes = [cube.shape for cube in self._cubes]
        self._against = np.array([_index(shapes, member.other) for member in self._members])
        self._by_cup = np.array([member.shape is self._cup for member in self._members])
        self._by_load = np.array([member.shape is self._load for member in self._members])
        self._pairs["loose"] = self._against >= 0
        self._force = self._pairs["force"]
        for i, cube in enumerate(cubes):
            self.set_down(i, np.array(cube.position), 1.0)

    def set_down(self, index: int, centre: Array, mass: float) -> None:
        """Put a cube here at rest, square to the world's axes."""
        cube = self._cubes[index]
        cube.frame, cube.mass = frame(centre), mass
        self._solids.place(cube.shape, cube.frame)
        inertia = {"localInertiaDiagonal": [mass * self.size**2 / 6] * 3}
        pybullet.changeDynamics(
            cube.shape.bodies[0], -1, mass, **inertia, physicsClientId=self._client
        )
        # The cube feels a force only in the step after the arm does, so a light one must be soft.
        stable = mass / (POINTS * TIME_STEP * (TIME_STEP + RELAXATION))
        self._pairs["stiffness"][self._against == index] = min(stable, self._stiffness)
        for twist in ("spin", "sweep"):
            self._pairs[twist][self._against == index] = 0.0
        self._measure_anew(index)

    def let_go(self) -> None:
        """Stop sucking. A cube that was held leaves with the hand's velocity."""
        self.sucking = False
        if (index := self.held) >= 0:
            cube, pose, v = self._cubes[index], self._pose, self._body.v
            cube.frame, self.held, self._awake = self.frame(index), -1, RESTING_TICKS
            self._solids.place(cube.shape, cube.frame)
            spin = v @ pose.spin
            velocity = v @ pose.sweep + np.cross(spin, cube.frame[:3, 3])
            pybullet.resetBaseVelocity(cube.shape.bodies[0], velocity, spin, self._client)
            pybullet.setCollisionFilterGroupMask(cube.shape.bodies[0], -1, 1, -1, self._client)
            self._measure_anew(index)
            self._bear(Solid())

    def frame(self, index: int) -> Array:
        """4×4, at a cube's centre."""
        return self._load.frame(self._pose) if index == self.held else self._cubes[index].frame

    @property
    def moving(self) -> bool:
        return self._awake > 0

    @property
    def columns(self) -> dict[str, tuple[int, ...]]:
        count = len(self._cubes)
        return {"cube_position": (count, 3), "cube_quaternion": (count, 4), "cube_held": ()}

    def readers(self, row: Array) -> list[Callable[[], None]]:
        count = len(self._cubes)
        positions, turns = row[: 3 * count].reshape(-1, 3), row[3 * count : -1].reshape(-1, 4)
        written: list[Array | None] = [None] * count

        def read() -> None:
            for i in range(count):
                if (now := self.frame(i)) is not written[i]:
                    positions[i], turns[i], written[i] = now[:3, 3], quaternion(now[:3, :3]), now
            row[-1] = self.held

        return [read]

    def act(self) -> None:
        super().act()
        if self._contacts[0].pressed and self._push():
            self._awake = RESTING_TICKS
        if self._awake:
            self._move_cubes()

    def after_step(self) -> None:
        """The cup seals only now, since the forces of a step are for the masses that it has."""
        if self.sucking and self.held < 0 and self._contacts[0].pressed:
            self._seal()

    def _pair_up(self, arm: Arm) -> list[Member]:
        """The cup and the load may touch any thing, and all that the arm carries any cube."""
        solids, fixed = self._solids, self._things
        self._cubes = [Cube(t, solids.thing(t, 1.0), frame(t.position)) for t in self._loose]
        self._things = [*fixed, *((cube.shape, cube.thing) for cube in self._cubes)]
        self._cup, self._load = solids.hull([self.tool.corners], self._last), Shape([], self._last)
        carried = (self._cup, self.tool.corners), (self._load, self._ball_around_load())
        return [
            *(Member(*each, *thing) for each in carried for thing in self._things),
            *super()._pair_up(arm),
        ]

    def _ball_around_load(self) -> Array:
        """Two opposite points of one that holds the cube, wherever the cup has taken it."""
        return np.array(self.tool.tip + 1.5 * self.size * np.outer([-1, 1], [1, 0, 0]))

    def _seal(self) -> None:
        """The cup holds a cube that it presses, if its whole lip lies flat on one face."""
        pressing = self._by_cup & (self._against >= 0) & self._force.any(axis=1)
        for index in self._against[pressing]:
            cube = self._cubes[index]
            own = np.linalg.solve(cube.frame, self._cup.frame(self._pose))
            axis, tip = own[:3, :3] @ self.tool.axes[2], own[:3] @ (*self.tool.tip, 1.0)
            face = abs(axis).argmax()
            on_face = abs(np.delete(tip, face)).max() <= self.size / 2 - RADIUS
            if abs(axis[face]) > SEALING and on_face:
                self._take(index, np.linalg.inv(own))
                return

    def _take(self, index: int, offset: Array) -> None:
        cube, self.held = self._cubes[index], int(index)
        self._load.bodies, self._load.offset = cube.shape.bodies, offset
        pybullet.setCollisionFilterGroupMask(cube.shape.bodies[0], -1, 0, 0, self._client)
        self._measure_anew(index)
        inertia = cube.mass * self.size**2 / 6 * np.eye(3)
        self._bear(Solid(cube.mass, np.zeros(3), inertia).moved(offset))

    def _push(self) -> bool:
        """Give the loose cubes the reactions of the arm's contacts. False if there are none."""
        pushing = np.flatnonzero((self._against >= 0) & self._force.any(axis=1))
        for pair, index in zip(self._pairs[pushing], self._against[pushing], strict=True):
            cube, world = self._cubes[index], pybullet.WORLD_FRAME
            body, centre = cube.shape.bodies[0], cube.frame[:3, 3]
            pybullet.applyExternalForce(body, -1, -pair.force, centre, world, self._client)
            moment = np.cross(centre, pair.force) - pair.moment
            pybullet.applyExternalTorque(body, -1, moment, world, self._client)
        return len(pushing) > 0

    def _move_cubes(self) -> None:
        pybullet.stepSimulation(self._client)
        self._awake -= 1
        for i, cube in enumerate(self._cubes):
            if i != self.held:
                at, turn = pybullet.getBasePositionAndOrientation(*cube.shape.bodies, self._client)
                now, own = frame_turned(at, np.array(turn)), self._against == i
                velocity, spin = pybullet.getBaseVelocity(*cube.shape.bodies, self._client)
                self._pairs["spin"][own] = spin
                self._pairs["sweep"][own] = velocity - np.cross(spin, at)
                change = now - cube.frame
                shift = abs(self.size * _CORNERS @ change[:3, :3].T + change[:3, 3]).max()
                if shift > MOVED:
                    self._awake = RESTING_TICKS
                if shift > MOVED or not self._awake:
                    cube.frame = now
                    self._measure_anew(i)

    def _measure_anew(self, index: int) -> None:
        """Forget the contacts of this cube and of the load, and rest the pairs that cannot meet."""
        pairs, own, cube = self._pairs, self._against == index, self._cubes[index]
        pairs["centre"][own], pairs["axes"][own] = cube.frame[:3, 3], cube.frame[:3, :3].T
        idle = self._against == self.held if self.held >= 0 else self._by_load
        changed = own | self._by_load
        pairs["count"][changed], pairs["unspent"][changed], pairs["force"][changed] = 0, 0.0, 0.0
        pairs["unspent"][idle], pairs["slide"][idle], pairs["turn"][idle] = math.inf, 1.0, 1.0
        self._due = int(np.argmax(pairs["unspent"] <= 0)) if (pairs["unspent"] <= 0).any() else -1


def _index(shapes: list[Shape], shape: Shape) -> int:
    return shapes.index(shape) if shape in shapes else -1
