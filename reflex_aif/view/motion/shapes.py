"""Triangle meshes: an arm's links as its URDF draws them, and the simple shapes around it."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import trimesh
from trimesh import Trimesh, creation

from reflex_aif.arm.model import Arm
from reflex_aif.arm.surface import carried_shapes
from reflex_aif.arm.tool import RADIUS, Tool
from reflex_aif.view.motion.pieces import Mesh, Piece
from reflex_aif.view.things import Shape

_ARM_TRIANGLES = 24_000  # more would slow software rendering, and not show
_CREASE = np.cos(np.radians(40))  # faces that meet more sharply are not smoothed together
_CELL_NUMBER = np.array([1, 1 << 10, 1 << 20])  # from its three indices
_THING = (201, 168, 119)
_GHOST_INSET = 0.002  # arm lengths; it hides the ghost when the two coincide


@dataclass(frozen=True)
class Body:
    """Meshes by the chain link that carries them, in its frame. -1 is the world."""

    links: dict[int, Mesh]
    ghosts: dict[int, Mesh]
    unreadable: list[str]  # the URDF links whose shapes could not be drawn


def load_body(arm: Arm) -> Body:
    parts, unreadable = carried_shapes(arm)
    links, ghosts = {}, {}
    for carrier, shapes in parts.items():
        whole = _coarsened(_joined(shapes), _ARM_TRIANGLES // len(parts))
        links[carrier] = as_mesh(whole)
        ghosts[carrier] = as_mesh(whole, _GHOST_INSET * arm.length)
    return Body(links, ghosts, unreadable)


def as_mesh(shape: Trimesh, inset: float = 0.0) -> Mesh:
    smooth, flat = shape.vertex_normals[shape.faces], shape.face_normals[:, None]
    gentle = (smooth * flat).sum(axis=2, keepdims=True) > _CREASE
    return Mesh(np.array(shape.triangles - inset * smooth), np.where(gentle, smooth, flat))


def props() -> dict[str, Mesh]:
    """Shapes of unit size. A ring faces z, and an arrow points along it."""
    shaft = creation.cylinder(0.03, segment=[(0, 0, 0), (0, 0, 0.75)], sections=16)
    tip = creation.cone(0.09, 0.25, sections=16).apply_translation((0, 0, 0.75))
    return {
        "ball": as_mesh(creation.icosphere(3)),
        "bead": as_mesh(creation.icosphere(1)),
        "cube": as_mesh(creation.box((1, 1, 1))),
        "ring": as_mesh(creation.torus(1.0, 0.045, 48, 8)),
        "arrow": as_mesh(_joined([shaft, tip])),
    }


def thing_piece(shape: Shape) -> Piece:
    """The arm may be behind a plane, and so shows through it."""
    mesh = creation.icosphere(3, shape.size[0] / 2) if shape.ball else creation.box(shape.size)
    return Piece(as_mesh(mesh), shape.pose, _THING, opacity=0.35 if shape.endless else 1.0)


def cup_mesh(tool: Tool) -> Mesh:
    return as_mesh(creation.cylinder(RADIUS, segment=[tool.root, tool.tip], sections=16))


def floor_grid(radius: float, spacing: float) -> Mesh:
    """Square grid lines inside a circle, in the plane z = 0."""
    half = 0.004 * radius
    lines = []
    for at in spacing * np.arange(-int(radius / spacing), int(radius / spacing) + 1):
        reach = np.sqrt(max(radius**2 - at**2, 0.0))
        strip = np.array([(-reach, at - half), (reach, at - half), (reach, at + half)])
        for corners in (strip, np.array([0, 2 * at]) - strip):
            lines += [corners, corners[::-1, ::-1]]
    triangles = np.pad(np.array(lines), ((0, 0), (0, 0), (0, 1)))
    rim = creation.annulus(radius - half, radius + half, half, sections=96).triangles
    triangles = np.concatenate([triangles, rim])
    return Mesh(triangles, np.zeros_like(triangles) + np.array([0, 0, 1.0]))


def _joined(shapes: list[Trimesh]) -> Trimesh:
    return cast(Trimesh, trimesh.util.concatenate(shapes))


def _coarsened(shape: Trimesh, most: int) -> Trimesh:
    """Merge the vertices in each cell of a grid, ever coarser until few triangles are left."""
    cell, coarse = shape.scale / 200, shape
    while len(coarse.faces) > most:
        cells = np.floor((shape.vertices - shape.bounds[0]) / cell).astype(int)
        group = np.unique(cells @ _CELL_NUMBER, return_inverse=True)[1]
        sums = np.column_stack([np.bincount(group, axis) for axis in shape.vertices.T])
        faces = group[shape.faces]
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
        coarse = Trimesh(sums / np.bincount(group)[:, None], faces, process=False)
        cell *= 1.3
    return coarse
