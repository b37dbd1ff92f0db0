"""The fixed things that an arm can touch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reflex_aif.compiled import Array

Hulls = Mapping[int, Sequence[Array]]  # each link's convex parts, as corners; -1 is the base
Triple = tuple[float, ...]


@dataclass(frozen=True)
class Thing:
    """A ball if it has a `radius`, a box if a `size`, and all behind a plane if a `normal`."""

    key: str  # in the scene
    position: Triple
    friction: float
    radius: float = 0.0
    size: Triple | None = None
    normal: Triple | None = None
    mounts: bool = False  # the arm may stand in it, as in a wall or a table
