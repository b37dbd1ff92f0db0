"""The keys of a job of carrying: the cubes, and the game of finding the heavy one."""

import itertools
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from reflex_aif.chooser.heft import HeftSettings
from reflex_aif.scene.fields import Modest
from reflex_aif.scene.target import Target
from reflex_aif.scene.things import Table
from reflex_aif.section import Number, Section
from reflex_aif.world.things import Thing

MAX_CUBES = 32
CUBE_FRICTION = 1.0  # PyBullet multiplies it by that of what the cube touches
LEAST_LIFT = 0.01  # m

Mass = Annotated[Number, Field(ge=0.01, le=1000)]


class CubesSection(Section):
    """A cube stands on the table below each target. The job is to put the chosen one at `to`."""

    to: tuple[Modest, ...]  # x and y
    size: Annotated[Number, Field(ge=0.025, le=1)] = 0.04
    mass: tuple[Mass, ...] = (0.1, 2.0)  # the least and the most
    scatter: Annotated[Number, Field(ge=0, le=10)] = 0.0  # of each cube and of `to`, along x and y

    @model_validator(mode="after")
    def _pairs(self) -> Self:
        if len(self.to) != 2:
            raise ValueError(f"to has {len(self.to)} numbers. Give two, for x and y")
        if len(self.mass) != 2 or self.mass[0] > self.mass[1]:
            raise ValueError("mass should be two numbers, the least and the most, such as [1, 2]")
        return self

    def things(self, table: Table, targets: Sequence[Target]) -> list[Thing]:
        height, size = table.height + self.size / 2, (self.size,) * 3
        return [
            Thing(f"the cube of targets.{i}", (*t.position[:2], height), CUBE_FRICTION, size=size)
            for i, t in enumerate(targets)
        ]

    def check_room(self, table: Table, targets: Sequence[Target]) -> None:
        if len(targets) > MAX_CUBES:
            raise ValueError(f"cubes: there are {len(targets)} targets. Give at most {MAX_CUBES}")
        least = table.height + self.size + LEAST_LIFT
        for i, target in enumerate(targets):
            if target.asks:
                raise ValueError(f"targets.{i}.{target.asks[0]} cannot go with [cubes]. Remove it")
            if target.position[2] < least - 1e-9:
                raise ValueError(
                    f"targets.{i}.position is where the tool waits above a cube. "
                    f"Raise its z to at least {least:g}"
                )
        places = {f"targets.{i}.position": t.position[:2] for i, t in enumerate(targets)}
        places["cubes.to"], half = self.to, self.size / 2 + self.scatter
        for key, place in places.items():
            edges = zip(place, table.position or (), table.size or (), strict=False)
            if any(abs(x - middle) + half > side / 2 + 1e-9 for x, middle, side in edges):
                raise ValueError(
                    f"{key}: a cube there could be off the table. Move it, or lower cubes.scatter"
                )
        for (key, a), (other, b) in itertools.combinations(places.items(), 2):
            if len(targets) > 1 and max(abs(a[0] - b[0]), abs(a[1] - b[1])) < 2 * half:
                raise ValueError(
                    f"{key} and {other}: cubes there could overlap. Move them at least "
                    f"{2 * half:g} m apart along x or y, or lower cubes.scatter"
                )


def errand_time(movement_time: float, heft: HeftSettings | None) -> float:
    """s: the default window, which leaves room for every lift that may be made."""
    lifts = heft.most_lifts if heft else 0
    return round((lifts + 1) * (6 * movement_time + 3.0), 6)
