"""Setting the stage for any arm: its shapes, a floor, and a view that frames it."""

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator

from reflex_aif.arm.solid import frame
from reflex_aif.arm.surface import collision_hulls
from reflex_aif.arm.tool import Tool
from reflex_aif.compiled import Array
from reflex_aif.results import Results
from reflex_aif.scene.complete import simulated_arm
from reflex_aif.view.arm import skeleton
from reflex_aif.view.motion.moment import check_trace
from reflex_aif.view.motion.pieces import Colour, Piece
from reflex_aif.view.motion.shapes import cup_mesh, floor_grid, load_body, props, thing_piece
from reflex_aif.view.motion.sheet import RULE
from reflex_aif.view.motion.stage import Stage
from reflex_aif.view.style import PALETTE
from reflex_aif.view.targets import describe_targets
from reflex_aif.view.things import framed_corners, thing_shapes
from reflex_aif.world.hardware import hardware_of

_MARGIN = 0.15  # arm lengths of room around the joints and the targets
_ELEVATION = np.radians(18)
_ASLANT = np.radians(25)  # from head-on, so that the arm's bend shows
_CLEAR = 0.15  # arm lengths: a target this far from the arm is in plain sight
_SMOOTH = 10  # samples a second
_DRAWN = 60  # targets


def set_stage(results: Results) -> Stage:
    with results.as_simulated() as simulated:
        arm = simulated_arm(simulated.scene)
        check_trace(results, arm.joints)
        body, shapes = load_body(arm), props()
        if results.scene.cubes:
            shapes["cup"] = cup_mesh(Tool.on(arm, np.vstack(collision_hulls(arm)[arm.joints - 1])))
    scene, targets = results.scene, describe_targets(results, arm)
    chooses = len(scene.targets) > 1 and scene.task.order == "choose"
    drawn = list(dict.fromkeys([*targets.featured, *targets.in_view]))[:_DRAWN]
    bones = skeleton(arm, arm.start)
    points = np.vstack([bones, *(targets.course[i] for i in targets.in_view)])
    margin = _MARGIN * arm.length
    extent = (points[:, None] + margin * np.vstack([np.eye(3), -np.eye(3)])).reshape(-1, 3)
    low, high = points.min(axis=0), points.max(axis=0)
    level = high[2] - low[2] < 0.05 * (high - low).max()  # a planar arm is seen from above
    places = targets.position[[i for i in drawn if i in targets.in_view]]
    directions = np.eye(3) if level else _clearest_view(bones, places, _CLEAR * arm.length)
    if scene.cubes and not level:  # from the side on which the cubes and the goal stand in a row
        row = np.linalg.svd(places[:, :2] - scene.cubes.to)[2][0]
        row *= np.copysign(1, row @ (-bones[-1, 1], bones[-1, 0]))
        yaw = np.arctan2(row[1], row[0]) - _ASLANT
        directions = frame(rpy=(np.pi / 2 - _ELEVATION, 0, yaw))[:3, :3]

    # The floor is only for the eye. It lies around the base, unless the arm works lower than that.
    centre, radius = np.zeros(3), 0.4 * arm.length
    if level or low[2] < 0:
        centre = np.append((low + high)[:2] / 2, low[2] - margin)
        radius = np.linalg.norm((points - centre)[:, :2], axis=1).max() + level * margin / 2
    spacing = np.diff(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, radius))[0]
    turn = np.linspace(0, 2 * np.pi, 48)
    rim = centre + 1.05 * radius * np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])

    things, notes = thing_shapes(scene, arm), []
    if body.unreadable:
        links = ", ".join(map(repr, body.unreadable[:8]))
        notes.append(f"Note: the shapes of these links cannot be read, and are left out: {links}")
    if scene.record.rate < _SMOOTH:
        notes.append(
            f"Note: record.rate is {scene.record.rate:g}, so the trail, the plots and any replay "
            f"miss most of the motion. Set it to {_SMOOTH} or more"
        )
    return Stage(
        scene,
        arm,
        hardware_of(arm, scene.hardware, scene.arm.model),
        body.links,
        body.ghosts,
        shapes,
        Piece(floor_grid(radius, spacing), frame(centre), RULE),
        [thing_piece(shape) for shape in things],
        np.vstack([extent, rim, framed_corners(things, arm)]),
        directions,
        targets.names,
        _colours(len(scene.targets)),
        drawn,
        targets.featured,
        _target_scale(targets.position[drawn], arm.length),
        chooses,
        notes,
    )


def _clearest_view(bones: Array, places: Array, clear: float) -> Array:
    """Of the views around the arm, one that shows its reaches and leaves no target behind it."""
    along = np.linspace(bones[:-1], bones[1:], 8).reshape(-1, 3)
    places = places if len(places) else bones[:1]

    def clarity(directions: Array) -> float:
        arm, marks = along @ directions[:, :2], places @ directions[:, :2]
        behind = (along - places[:, None]) @ directions[:, 2] > 0
        gap = np.linalg.norm(arm - marks[:, None], axis=2).min(where=behind, initial=clear)
        reaches = np.linalg.norm(marks - arm[-1], axis=1)
        return float((gap + clear / 2) * reaches.mean() ** 2 * np.ptp(arm[:, 0]) ** 0.7)

    # The views face the hand, from either side. Near ties go to the first, which are most head-on.
    ahead = np.arctan2(bones[-1, 1], bones[-1, 0]) + np.pi / 2
    turns = ahead + np.radians(np.outer(np.arange(25, 91, 13), (-1, 1)).ravel())
    views = [frame(rpy=(np.pi / 2 - _ELEVATION, 0, turn))[:3, :3] for turn in turns]
    scores = np.array([clarity(view) for view in views])
    return views[np.argmax(scores >= 0.88 * scores.max())]


def _target_scale(places: Array, length: float) -> float:
    """Targets that stand close together are drawn smaller."""
    gaps = np.linalg.norm(places[:, None] - places, axis=2)
    return float(np.clip(gaps[gaps > 0].min(initial=np.inf) / (0.2 * length), 0.4, 1))


def _colours(count: int) -> list[Colour]:
    """Among many targets, grey is kept for those that are not named."""
    inks = [_brightened(ink) for ink in PALETTE]
    if count > len(inks):
        inks = [ink for ink in inks if min(ink) < max(ink)]
    return [inks[i % len(inks)] for i in range(count)]


def _brightened(ink: str) -> Colour:
    """The report's colour, fit for a dark ground."""
    rgb = np.array(to_rgb(ink))
    red, green, blue = (255 * (0.15 + 0.85 * rgb / max(rgb.max(), 0.75))).round().astype(int)
    return int(red), int(green), int(blue)
