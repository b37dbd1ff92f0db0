"""The keys of things to touch: obstacles, a table and a wall."""

import math
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from reflex_aif.scene.fields import Modest, Triple
from reflex_aif.section import Number, Section
from reflex_aif.world.things import Thing

FRICTION = 0.15
TABLE_THICKNESS = 0.04  # m

Length = Annotated[Number, Field(ge=0.001, le=100)]
Friction = Annotated[Number, Field(ge=0, le=1)]


class Obstacle(Section):
    """A ball, or a box whose edges lie along the world's axes."""

    position: Triple  # of its centre
    radius: Length | None = None
    size: tuple[Length, ...] | None = None
    seen: bool = True
    friction: Friction = FRICTION

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if (self.radius is None) == (self.size is None):
            raise ValueError("give either radius, for a ball, or size, for a box")
        if self.size is not None and len(self.size) != 3:
            raise ValueError(f"size has {len(self.size)} numbers. Give three, for x, y and z")
        return self


class Table(Section):
    """Level. With no `position` and `size` it has no edges."""

    height: Modest  # of its top
    position: tuple[Modest, ...] | None = None  # x and y of its centre
    size: tuple[Length, ...] | None = None  # along x and y
    seen: bool = True
    friction: Friction = FRICTION

    @model_validator(mode="after")
    def _placed(self) -> Self:
        if (self.position is None) != (self.size is None):
            raise ValueError("give both position and size, or neither for a table with no edges")
        for key, values in (("position", self.position), ("size", self.size)):
            if values is not None and len(values) != 2:
                raise ValueError(f"{key} has {len(values)} numbers. Give two, for x and y")
        return self

    @property
    def box(self) -> Obstacle | None:
        """The slab, if it has edges."""
        if self.position is None or self.size is None:
            return None
        return Obstacle.model_construct(
            position=(*self.position, self.height - TABLE_THICKNESS / 2),
            size=(*self.size, TABLE_THICKNESS),
            seen=self.seen,
            friction=self.friction,
        )


class Wall(Section):
    position: Triple
    normal: Triple
    friction: Friction = FRICTION

    @field_validator("normal")
    @classmethod
    def _has_direction(cls, normal: tuple[float, ...]) -> tuple[float, ...]:
        if max(map(abs, normal)) < 1e-9:
            raise ValueError("it has no direction. Point it toward the free side")
        return normal


def solid_things(
    wall: Wall | None, table: Table | None, obstacles: Sequence[Obstacle]
) -> list[Thing]:
    things = []
    if wall:
        normal = tuple(part / math.hypot(*wall.normal) for part in wall.normal)
        things.append(Thing("wall", wall.position, wall.friction, normal=normal, mounts=True))
    if table and (box := table.box):
        things.append(Thing("table", box.position, box.friction, size=box.size, mounts=True))
    elif table:
        top = 0.0, 0.0, table.height
        things.append(Thing("table", top, table.friction, normal=(0, 0, 1.0), mounts=True))
    for i, each in enumerate(obstacles):
        shape = each.radius or 0.0, each.size
        things.append(Thing(f"obstacles.{i}", each.position, each.friction, *shape))
    return things
