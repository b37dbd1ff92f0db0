"""Spheres that cover an arm's links, so that its distance from anything is quick to find."""

import functools
import itertools
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from reflex_aif.arm.model import Arm
from reflex_aif.arm.surface import collision_hulls
from reflex_aif.compiled import Array, Indices
from reflex_aif.limits import MAX_SPHERES

OVERHANG = 0.012  # of the arm's length, by which a sphere stands out; more if too many are needed
NEIGHBOURLY = 0.01  # of the arm's length: links that are usually this close are built that way
_SURFACE_POINTS = 800
_POSTURES = 20


class Cover(NamedTuple):
    """Body 0 is the base, and body i + 1 is all that joint i carries."""

    first: Indices  # each body's first sphere, and then the number of spheres
    spheres: Array  # x, y and z in the body's frame, and the radius
    apart: Indices  # for each body, a bit for each earlier one that it could run into


@functools.lru_cache(maxsize=8)
def cover(arm: Arm) -> Cover:
    """It holds the convex hull of each shape, which is what PyBullet collides."""
    shapes = collision_hulls(arm)
    hulls = [[_Hull(points) for points in shapes.get(i, ())] for i in range(-1, arm.joints)]
    overhang = OVERHANG * arm.length
    while True:
        bodies = [_fitted(body, overhang * (1 if i else 2)) for i, body in enumerate(hulls)]
        if sum(map(len, bodies)) <= MAX_SPHERES:
            first = np.cumsum([0, *map(len, bodies)])
            return Cover(first, np.vstack(bodies), _apart(arm, bodies))
        overhang *= 1.2


class _Hull:
    """Points all over a convex hull, and places within it at which a sphere might sit."""

    def __init__(self, vertices: Array) -> None:
        random = np.random.default_rng(0)
        hull = ConvexHull(np.vstack([vertices, vertices[:1]]), qhull_options="QJ")
        faces = hull.points[hull.simplices]
        area = np.linalg.norm(np.cross(*(faces[:, 1:] - faces[:, :1]).swapaxes(0, 1)), axis=1)
        chosen = faces[random.choice(len(faces), _SURFACE_POINTS, p=area / area.sum())]
        spread = np.einsum("pk,pkx->px", random.dirichlet([0.7] * 3, _SURFACE_POINTS), chosen)
        corners = random.permutation(hull.points[hull.vertices])[:_SURFACE_POINTS]
        self.surface = np.vstack([corners, spread])

        middle = spread.mean(axis=0)
        axes = np.linalg.svd(spread - middle, full_matrices=False)[2]
        own = (self.surface - middle) @ axes.T
        lines = map(np.linspace, own.min(axis=0), own.max(axis=0), (25, 11, 11))
        grid = np.array(list(itertools.product(*lines))) @ axes + middle
        planes = random.permutation(hull.equations)[:2000]
        depth = -(grid @ planes[:, :3].T + planes[:, 3]).max(axis=1)
        self.centres, self.depth = grid[depth > 0], depth[depth > 0]


def _fitted(hulls: list[_Hull], overhang: float) -> Array:
    """Greedy set cover: take the sphere that holds the most surface points that are still bare."""
    spheres = np.zeros((0, 4))
    for hull in hulls:
        held = cdist(hull.surface, spheres[:, :3]) <= spheres[:, 3]
        bare = hull.surface[~held.any(axis=1)]
        centres = np.vstack([hull.centres, bare[:: len(bare) // 200 + 1]])
        radii = overhang + np.pad(hull.depth, (0, len(centres) - len(hull.depth)))
        holds = cdist(bare, centres) <= radii
        while len(bare):
            best = int(holds.sum(axis=0).argmax())
            sphere = (*centres[best], radii[best]) if holds[:, best].any() else (*bare[0], overhang)
            left = np.linalg.norm(bare - sphere[:3], axis=1) > sphere[3] * (1 + 1e-9)
            spheres, bare, holds = np.vstack([spheres, sphere]), bare[left], holds[left]
    return spheres


def _apart(arm: Arm, bodies: list[Array]) -> Indices:
    """Neighbours are left out, as are two bodies that meet at the start or in most postures."""
    reach = np.pi * arm.travel
    low, high = np.maximum(arm.lower, arm.start - reach), np.minimum(arm.upper, arm.start + reach)
    postures = [arm.start, *np.random.default_rng(0).uniform(low, high, (_POSTURES, arm.joints))]
    meet = np.zeros((len(postures), len(bodies), len(bodies)), bool)
    for met, q in zip(meet, postures, strict=True):
        frames = [np.eye(4), *arm.link_frames(q)]
        placed = [b[:, :3] @ f[:3, :3].T + f[:3, 3] for b, f in zip(bodies, frames, strict=True)]
        for j, i in itertools.combinations(range(len(bodies)), 2):
            gaps = cdist(placed[i], placed[j]) - bodies[i][:, 3:] - bodies[j][:, 3]
            met[i, j] = (gaps < NEIGHBOURLY * arm.length).any()
    apart = np.tril(~meet[0] & (meet.mean(axis=0) < 0.5), -2)
    return np.array(apart @ (1 << np.arange(len(bodies), dtype=np.int64)))
