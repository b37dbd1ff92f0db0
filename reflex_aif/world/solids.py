"""Things, cubes and the arm's links as PyBullet bodies that can be measured.

They have a client of their own, so they add nothing to the engine's step. It is stepped only while
a cube is moving.
"""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reflex_aif.arm.chain import Pose
from reflex_aif.arm.solid import frame_along, quaternion
from reflex_aif.compiled import Array
from reflex_aif.world.engine import pybullet
from reflex_aif.world.things import Thing

_MARGIN = 0.001  # m, by which PyBullet swells a convex hull
_ANY_DISTANCE = 1e7


@dataclass(eq=False)
class Shape:
    bodies: list[int]
    link: int = -1  # that carries it
    margin: float = 0.0
    offset: Array | None = None  # 4×4, in that link's frame

    def frame(self, pose: Pose) -> Array:
        """4×4, of a shape that a link carries."""
        transform = np.eye(4)
        transform[:3, :3], transform[:3, 3] = pose.axes[self.link].T, pose.origin[self.link]
        return transform if self.offset is None else transform @ self.offset


class Solids:
    def __init__(self) -> None:
        self.client: int = pybullet.connect(pybullet.DIRECT)
        self._disconnect = weakref.finalize(self, pybullet.disconnect, self.client)

    def hull(self, parts: Sequence[Array], link: int) -> Shape:
        """It pushes a cube only with the forces of `world.contact`."""
        bodies = [self._body(pybullet.GEOM_MESH, vertices=part.tolist()) for part in parts]
        for body in bodies:
            pybullet.setCollisionFilterGroupMask(body, -1, 0, 0, self.client)
        return Shape(bodies, link, _MARGIN)

    def thing(self, thing: Thing, mass: float = 0.0) -> Shape:
        turn = np.eye(3)
        if thing.normal:
            body, turn = self._body(pybullet.GEOM_PLANE), frame_along(np.array(thing.normal))
        elif thing.size:
            body = self._body(pybullet.GEOM_BOX, mass, halfExtents=[s / 2 for s in thing.size])
        else:
            body = self._body(pybullet.GEOM_SPHERE, radius=thing.radius)
        here = {"physicsClientId": self.client}
        pybullet.resetBasePositionAndOrientation(
            body, thing.position, quaternion(turn[:3, :3]), **here
        )
        undamped = {"linearDamping": 0, "angularDamping": 0}
        pybullet.changeDynamics(body, -1, lateralFriction=thing.friction, **undamped, **here)
        return Shape([body])

    def place(self, shape: Shape, frame: Array) -> None:
        position, turn = frame[:3, 3].tolist(), quaternion(frame[:3, :3])
        for body in shape.bodies:
            pybullet.resetBasePositionAndOrientation(body, position, turn, self.client)

    def nearest(self, shape: Shape, other: Shape, pose: Pose, out: Array) -> float:
        """The gap between them.

        The rows of `out` take the first one's nearest point, and the normal that points toward it.
        """
        for moving in (shape, other):
            if moving.link >= 0:
                self.place(moving, moving.frame(pose))
        gap = _ANY_DISTANCE
        for a in shape.bodies:
            for b in other.bodies:
                for found in pybullet.getClosestPoints(a, b, gap, physicsClientId=self.client):
                    if found[8] < gap:
                        out[0], out[1], gap = found[5], found[7], found[8]
        out[0] += shape.margin * out[1]
        return gap + shape.margin + other.margin

    def close(self) -> None:
        self._disconnect()
        self.client = -1

    def _body(self, kind: int, mass: float = 0.0, **dimensions: object) -> int:
        here = {"physicsClientId": self.client}
        shape = pybullet.createCollisionShape(kind, **dimensions, **here)
        return int(pybullet.createMultiBody(mass, shape, **here))
