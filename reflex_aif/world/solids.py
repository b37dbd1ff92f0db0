"""Things and the arm's links as PyBullet bodies that can be measured.

They have a client of their own, which is never stepped, so they add nothing to the engine's step.
"""

import weakref
from collections.abc import Sequence

import numpy as np

from reflex_aif.arm.solid import frame_along, quaternion
from reflex_aif.compiled import Array
from reflex_aif.world.engine import pybullet
from reflex_aif.world.things import Hulls, Thing

_MARGIN = 0.001  # m, by which PyBullet swells a convex hull
_ANY_DISTANCE = 1e7


class Solids:
    def __init__(self, things: Sequence[Thing], hulls: Hulls) -> None:
        self._client: int = pybullet.connect(pybullet.DIRECT)
        self._disconnect = weakref.finalize(self, pybullet.disconnect, self._client)
        self._things = [self._thing(thing) for thing in things]
        self._links = {
            link: [self._body(pybullet.GEOM_MESH, vertices=part.tolist()) for part in parts]
            for link, parts in hulls.items()
        }

    def place(self, link: int, origin: Array, axes: Array) -> None:
        """The link's axes are rows."""
        position, turn = origin.tolist(), quaternion(axes.T)
        for body in self._links[link]:
            pybullet.resetBasePositionAndOrientation(body, position, turn, self._client)

    def nearest(self, link: int, other: int, thing: int, out: Array) -> float:
        """The gap from a link to a thing, or to the `other` link if `thing` is negative.

        The rows of `out` take the link's nearest point, and the normal that points toward the link.
        """
        others = self._links[other] if thing < 0 else [self._things[thing]]
        gap = _ANY_DISTANCE
        for a in self._links[link]:
            for b in others:
                for found in pybullet.getClosestPoints(a, b, gap, physicsClientId=self._client):
                    if found[8] < gap:
                        out[0], out[1], gap = found[5], found[7], found[8]
        out[0] += _MARGIN * out[1]
        return gap + _MARGIN * (1 + (thing < 0))

    def close(self) -> None:
        self._disconnect()
        self._client = -1

    def _thing(self, thing: Thing) -> int:
        turn = np.eye(3)
        if thing.normal:
            body, turn = self._body(pybullet.GEOM_PLANE), frame_along(np.array(thing.normal))
        elif thing.size:
            body = self._body(pybullet.GEOM_BOX, halfExtents=[side / 2 for side in thing.size])
        else:
            body = self._body(pybullet.GEOM_SPHERE, radius=thing.radius)
        pybullet.resetBasePositionAndOrientation(
            body, thing.position, quaternion(turn[:3, :3]), self._client
        )
        return body

    def _body(self, kind: int, **dimensions: object) -> int:
        shape = pybullet.createCollisionShape(kind, **dimensions, physicsClientId=self._client)
        return int(pybullet.createMultiBody(0, shape, physicsClientId=self._client))
