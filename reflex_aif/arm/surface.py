"""The shapes that each link of the chain carries, to draw it or to let it collide."""

import warnings
from collections import defaultdict

import numpy as np
from scipy.spatial import ConvexHull, QhullError
from trimesh import Trimesh

from reflex_aif.arm.geometry import link_shapes, rod
from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array
from reflex_aif.errors import InputError

MAX_PIECES = 16


def carried_shapes(arm: Arm, colliding: bool = False) -> tuple[dict[int, list[Trimesh]], list[str]]:
    """By chain link, in its frame; -1 is the world. Also the URDF links that cannot be read.

    A link with no shape, or with one that cannot be read, is a rod.
    """
    parts: dict[int, list[Trimesh]] = defaultdict(list)
    skeleton, robot, unreadable = arm.skeleton, arm.skeleton.robot, []
    for name, link in robot.links.items():
        try:
            for shape in link_shapes(link, robot.path, colliding):
                parts[skeleton.carriers[name]].append(shape.apply_transform(skeleton.frame(name)))
        except InputError:
            unreadable.append(name)

    ends = np.vstack([arm.offset, arm.hand])
    bare = not parts.keys() - {-1}
    for carrier in range(-1, arm.joints):
        if carrier not in parts and (carrier >= 0 or (bare and ends[0].any())):
            parts[carrier] = rod(ends[carrier + 1], arm.length)
    return dict(parts), unreadable


def collision_hulls(arm: Arm) -> dict[int, list[Array]]:
    """The corners of each collision shape's convex hull, by chain link."""
    parts, _ = carried_shapes(arm, colliding=True)
    return {
        link: [_corners(piece) for shape in shapes for piece in _pieces(shape)]
        for link, shapes in parts.items()
    }


def _pieces(shape: Trimesh) -> list[Trimesh]:
    """A mesh that is already cut into a few convex pieces keeps them, and so its hollows."""
    with warnings.catch_warnings(action="ignore"):
        if 1 < shape.body_count <= MAX_PIECES:
            pieces = list(shape.split(only_watertight=False, repair=False))
            if pieces and all(piece.is_convex for piece in pieces):
                return pieces
    return [shape]


def _corners(shape: Trimesh) -> Array:
    points = np.array(shape.vertices)
    try:
        return np.array(points[ConvexHull(points).vertices])
    except QhullError:  # it is flat
        return points
