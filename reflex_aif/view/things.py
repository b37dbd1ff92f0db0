"""Where a scene's things are drawn, and how they look in a figure."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Polygon

from reflex_aif.arm.model import Arm
from reflex_aif.arm.solid import frame, frame_along
from reflex_aif.compiled import Array
from reflex_aif.scene.schema import Scene
from reflex_aif.scene.things import solid_things

_BORDER, _THICKNESS = 0.2, 0.015  # arm lengths, of the part of a plane that is drawn
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_FACES = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
_FILL, _EDGE = "#C9A877", "#8A6D3F"


class Shape(NamedTuple):
    """A box, or the ball that fills it."""

    pose: Array  # 4×4, at its centre
    size: Array
    ball: bool = False
    endless: bool = False  # it stands for a plane

    @property
    def corners(self) -> Array:
        return np.array(self.size * _CORNERS @ self.pose[:3, :3].T + self.pose[:3, 3])


def thing_shapes(scene: Scene, arm: Arm) -> list[Shape]:
    """Of a plane, only the part that faces the hand's start and the targets within reach."""
    centre, length = arm.workspace
    places = [t.position for t in scene.targets if np.linalg.norm(t.position - centre) < 2 * length]
    work, shapes = np.array([arm.hand_position(arm.start), *places]), []
    for thing in solid_things(scene.wall, scene.table, scene.obstacles):
        pose = frame(thing.position)
        if thing.normal:
            pose = pose @ frame_along(np.array(thing.normal))
            across = (work - thing.position) @ pose[:3, :2]
            middle = (across.min(axis=0) + across.max(axis=0)) / 2
            sides = np.ptp(across, axis=0) + 2 * _BORDER * arm.length
            size = np.append(sides, _THICKNESS * arm.length)
            shapes.append(Shape(pose @ frame((*middle, -size[2] / 2)), size, endless=True))
        else:
            size = np.array(thing.size or [2 * thing.radius] * 3)
            shapes.append(Shape(pose, size, ball=not thing.size))
    return shapes


def framed_corners(shapes: Sequence[Shape], arm: Arm) -> Array:
    """Those that a picture should keep in view: a far or vast thing must not dwarf the arm."""
    corners = np.vstack([np.empty((0, 3)), *(shape.corners for shape in shapes)])
    return np.array(corners[np.linalg.norm(corners - arm.workspace[0], axis=1) < 1.5 * arm.length])


def draw_things(axes: Axes, shapes: Sequence[Shape], view: Array, hand: Array) -> None:
    """One that stands between the eye and the hand is laid over the arm, which shows through."""
    for shape in shapes:
        toward = shape.pose[:3, 3] - hand
        if not shape.ball:
            own = -toward @ shape.pose[:3, :3]
            toward = shape.pose[:3, :3] @ (own.clip(-shape.size / 2, shape.size / 2) - own)
        layer = 3.2 if toward @ view[:, 2] > 0 else 1.5
        style: dict[str, Any] = {"edgecolor": _EDGE, "linewidth": 0.8, "zorder": layer}
        if shape.ball:
            x, y = shape.pose[:3, 3] @ view[:, :2]
            axes.add_artist(Circle((x, y), shape.size[0] / 2, facecolor=(_FILL, 0.7), **style))
            continue
        for face in (shape.corners @ view)[np.array(_FACES)]:
            if np.cross(face[1] - face[0], face[2] - face[1])[2] > 1e-12:
                fill = _FILL, 0.3 if shape.endless else 0.6
                axes.add_artist(Polygon(face[:, :2], facecolor=fill, **style))
