"""A drawing of any serial arm, from the side that shows it best. Lengths are in metres."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array
from reflex_aif.view.muscles import draw_muscles, muscle_lines
from reflex_aif.view.style import HALO, INK
from reflex_aif.view.targets import Targets
from reflex_aif.view.things import Shape, draw_things, framed_corners

_STEEL, _FLOOR = "#AEB9C4", "#E1E5E9"
_ELEVATION = np.radians(20)


def skeleton(arm: Arm, q: ArrayLike) -> Array:
    """The base, each link's origin and the hand, shape (joints + 2, 3)."""
    return np.vstack([np.zeros(3), arm.link_origins(q), arm.hand_position(q)])


def best_view(points: Array) -> Array:
    """The page's right, up and outward directions, as columns, that spread the points most.

    The camera circles a little above the points, or looks straight down if they lie level.
    """
    extent = np.ptp(points, axis=0)
    if extent[2] < 0.05 * extent[:2].max():
        return np.eye(3)
    views = []
    for azimuth in np.radians([-55, -35, 35, 55, -125, -145, 125, 145]):
        right = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
        outward = np.array([np.cos(azimuth), np.sin(azimuth), np.tan(_ELEVATION)])
        outward /= np.linalg.norm(outward)
        views.append(np.column_stack([right, np.cross(outward, right), outward]))
    spread = np.array([np.prod(np.std(points @ view[:, :2], axis=0)) for view in views])
    return views[np.argmax(spread >= 0.6 * spread.max())]  # near ties go to a view from the front


def draw_arm(axes: Axes, arm: Arm, q: ArrayLike, view: Array, strength: float = 1.0) -> None:
    """Draw one posture, near links over far ones. A `strength` below 1 fades it to a ghost."""
    points = skeleton(arm, q) @ view
    fill, edge = (1 - strength * (1 - np.array(to_rgb(ink))) for ink in (_STEEL, INK))
    along = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    widths = (17 - 8 * along / (along[-1] or 1)) * min(1, np.sqrt(8 / arm.joints))  # in points
    layer = 2 + strength
    for i in np.argsort(points[1:, 2] + points[:-1, 2], kind="stable"):
        x, y, _ = points[i : i + 2].T
        for ink, width in ((edge, widths[i] + 2), (fill, widths[i])):
            axes.plot(x, y, color=ink, linewidth=width, solid_capstyle="round", zorder=layer)
    sliding = arm.sliding > 0
    for rows, marker in ((~sliding, "o"), (sliding, "s")):
        x, y, _ = points[1:-1][rows].T
        size = (0.6 * widths[1:-1][rows]) ** 2
        axes.scatter(x, y, size, "white", marker=marker, edgecolors=[edge], zorder=layer + 0.01)
    axes.plot(*points[-1, :2], "o", color=edge, markersize=widths[-1] + 3, zorder=layer + 0.01)
    if arm.muscles and strength == 1:
        draw_muscles(axes, arm, np.asarray(q, float), view)


def frame(axes: Axes, points: Array, margin: float) -> None:
    """Show these points of the page at true shape, with a share of their size left for labels."""
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    room = margin * (high - low + (high - low).max()) / 2
    axes.update_datalim([low - room, high + room])
    axes.margins(0)
    axes.set_aspect("equal", adjustable="datalim")


def label_point(axes: Axes, text: str, point: Array, toward: Array, ink: str) -> Text:
    """Write beside a point of the page, in the direction `toward`."""
    angle = np.arctan2(toward[1], toward[0])
    across, up = np.cos(angle), np.sin(angle)
    return axes.annotate(
        text,
        tuple(point),
        (9 * across, 7 * up),
        textcoords="offset points",
        ha="center" if abs(across) < 0.15 else "left" if across > 0 else "right",
        va="center" if abs(up) < 0.88 else "bottom" if up > 0 else "top",
        color=ink,
        path_effects=HALO,
        zorder=5,
    )


def draw_stage(axes: Axes, points: Array, view: Array) -> None:
    """Frame the points, over a grid at the base's height that gives depth and scale."""
    size = np.ptp(points, axis=0).max() or 1.0
    step = np.diff(MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(0, size))[0]
    low, high = points.min(axis=0) / step - 0.5, points.max(axis=0) / step + 0.5
    xs, ys = (step * np.arange(np.floor(low[i]), np.ceil(high[i]) + 1) for i in range(2))
    lines = [[(x, ys[0], 0), (x, ys[-1], 0)] for x in xs]
    lines += [[(xs[0], y, 0), (xs[-1], y, 0)] for y in ys]
    grid = np.array(lines) @ view[:, :2]
    axes.add_collection(LineCollection(list(grid), colors=_FLOOR, zorder=0), autolim=False)
    turn = np.linspace(0, 2 * np.pi, 40)
    plate = 0.09 * size * np.column_stack([np.cos(turn), np.sin(turn), 0 * turn]) @ view[:, :2]
    axes.fill(*plate.T, facecolor="#66727E", edgecolor=INK, zorder=1)
    frame(axes, np.vstack([points, points * (1, 1, 0)]) @ view[:, :2], margin=0.12)
    square = f"{step:g} m" if step >= 1 else f"{100 * step:g} cm"
    axes.set(xticks=[], yticks=[], xlabel=f"Grid squares are {square}")
    axes.spines[:].set_visible(False)


def plot_arm(
    axes: Axes,
    arm: Arm,
    posture: Array,
    targets: Targets,
    notes: Sequence[str],
    path: Array,
    things: Sequence[Shape],
) -> None:
    """The arm at `posture`, its start as a ghost, the hand's `path`, and a note on each target."""
    shown = targets.position[targets.in_view]
    points = np.vstack([skeleton(arm, arm.start), skeleton(arm, posture), shown, path])
    view = best_view(points[: len(points) - len(path)])
    page = view[:, :2]
    if arm.muscles:
        ends = muscle_lines(arm.link_origins(posture), arm.hand_position(posture))
        points = np.vstack([points, *ends])
    draw_stage(axes, np.vstack([points, framed_corners(things, arm)]), view)
    draw_things(axes, things, view, arm.hand_position(posture))
    draw_arm(axes, arm, arm.start, view, strength=0.25)
    draw_arm(axes, arm, posture, view)
    axes.plot(*(path @ page).T, color=INK, linewidth=1, linestyle=":", zorder=3.5)
    inks = [targets.colours[i] for i in targets.in_view]
    few = len(shown) <= 12
    x, y = (shown @ page).T
    axes.scatter(x, y, s=110 if few else 20, c=inks, edgecolors="white", zorder=4)
    home, from_above = arm.hand_position(arm.start) @ page, view[2, 2] == 1
    for i in sorted(set(targets.featured) & set(targets.in_view)):
        stalk = targets.position[i] * np.array([[1, 1, 1], [1, 1, 0]]) @ page
        axes.plot(*stalk.T, color=targets.colours[i], linewidth=0.7, marker=".", zorder=1)
        # Away from the hand's start and, in a view from the side, from the base under the arm.
        corner = np.where(stalk[0] >= (0, home[1]), 1, -1) * (1, 2)
        away = stalk[0] - home if from_above else corner
        text = targets.names[i] + (notes[i] if len(shown) <= 4 else "")
        label_point(axes, text, stalk[0], away, targets.colours[i]).set_fontweight("bold")
    caption = f"{axes.get_xlabel()}; the start is faint"
    if hidden := len(targets.names) - len(shown):
        caption += f"\nTargets too far off to show: {hidden}"
    axes.set(title="The arm and its targets", xlabel=caption)
