"""The shapes that each link of the chain carries, to draw it or to let it collide."""

from collections import defaultdict

import numpy as np
from scipy.spatial import ConvexHull, QhullError
from trimesh import Trimesh

from reflex_aif.arm.geometry import link_shapes, rod
from reflex_aif.arm.model import Arm
from reflex_aif.arm.skeleton import Skeleton
from reflex_aif.compiled import Array
from reflex_aif.errors import InputError


def carried_shapes(
    skeleton: Skeleton, arm: Arm, colliding: bool = False
) -> tuple[dict[int, list[Trimesh]], list[str]]:
    """By chain link, in its frame; -1 is the world. Also the URDF links that cannot be read.

    A link with no shape, or with one that cannot be read, is a rod.
    """
    parts: dict[int, list[Trimesh]] = defaultdict(list)
    robot, unreadable = skeleton.robot, []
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


def collision_hulls(skeleton: Skeleton, arm: Arm) -> dict[int, list[Array]]:
    """The corners of each collision shape's convex hull, by chain link."""
    parts, _ = carried_shapes(skeleton, arm, colliding=True)
    return {link: [_corners(shape) for shape in shapes] for link, shapes in parts.items()}


def _corners(shape: Trimesh) -> Array:
    points = np.array(shape.vertices)
    try:
        return np.array(points[ConvexHull(points).vertices])
    except QhullError:  # it is flat
        return points
