"""The built-in arms, and loading any arm by name or by file."""

import math
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pybullet_data
from numpy.typing import ArrayLike

from reflex_aif.arm.assemble import assemble, weighted
from reflex_aif.arm.model import Arm
from reflex_aif.arm.muscles import HUMAN, Musculature
from reflex_aif.arm.skeleton import Skeleton, likely_hands, tips
from reflex_aif.arm.units import check_angles
from reflex_aif.arm.urdf import Robot, read_urdf
from reflex_aif.checks import finite
from reflex_aif.errors import InputError, unknown
from reflex_aif.files import user_path


class BuiltIn(NamedTuple):
    urdf: Path
    hand: str
    start: tuple[float, ...]
    muscles: Musculature | None = None


_DATA = Path(pybullet_data.getDataPath())
ARMS = {
    "kuka": BuiltIn(
        _DATA / "kuka_iiwa/model.urdf", "lbr_iiwa_link_7", (0, 0.5, 0, -1.3, 0, 0.9, 0)
    ),
    "panda": BuiltIn(
        _DATA / "franka_panda/panda.urdf", "panda_grasptarget", (0, -0.3, 0, -2.0, 0, 1.8, 0.8)
    ),
    "xarm6": BuiltIn(_DATA / "xarm/xarm6_robot.urdf", "link6", (0, -0.2, -1.1, 0, 1.3, 0)),
    "human": BuiltIn(
        Path(str(resources.files("reflex_aif.scenes") / "human.urdf")),
        "hand",
        (math.pi / 4, math.pi / 2),
        HUMAN,
    ),
}


def load_arm(
    model: str | Path = "kuka",
    hand: str | None = None,
    start: ArrayLike | None = None,
    base_rpy: ArrayLike = (0, 0, 0),
    base: str | None = None,
    mass: float | None = None,
) -> Arm:
    """A built-in arm, or a URDF's chain from its link `base` to the origin of its link `hand`.

    `mass` is for a URDF with no inertials: the total in kg, which is spread over its shapes.
    """
    if (angles := finite(base_rpy, "arm.base_rpy")).shape != (3,):
        raise InputError(f"arm.base_rpy is {base_rpy!r}. Give roll, pitch and yaw, in radians")
    check_angles(angles, "arm.base_rpy")
    arm = read_arm(model, hand, start, angles, base, mass)
    spinning = (arm.sliding == 0) & (arm.upper - arm.lower > 4.01 * math.pi)
    if start is not None:
        check_angles(arm.start[spinning], "arm.start")
    return arm


def read_arm(
    model: str | Path,
    hand: str | None,
    start: ArrayLike | None,
    base_rpy: ArrayLike,
    base: str | None,
    mass: float | None,
) -> Arm:
    """As `load_arm`, but angles of any size are taken for radians."""
    whole = read_urdf(urdf_path(model))
    try:
        robot = whole.below(base)
        hand = hand or default_hand(model, robot)
        known = ARMS.get(str(model).lower())
        if known and known.muscles:
            tilted = np.any(np.asarray(base_rpy)[:2])
            if hand != known.hand or robot.root != whole.root or tilted:
                raise InputError(
                    "it has one hand, and moves in the plane z = 0. "
                    "Remove arm.hand, arm.base, and any roll or pitch in arm.base_rpy"
                )
        skeleton = Skeleton(robot, hand, base_rpy)
        if start is None and known and hand == known.hand:
            start = known.start[-len(skeleton.chain) :]
        arm = assemble(skeleton, start) if mass is None else weighted(whole, skeleton, start, mass)
        return replace(arm, muscles=known.muscles if known else None)
    except InputError as error:
        raise InputError(f"{model}: {error}") from None


def urdf_path(model: str | Path) -> Path:
    if known := ARMS.get(str(model).lower()):
        return known.urdf
    if not Path(model).suffix:
        raise InputError(f"arm.model: {unknown('arm', Path(model).name, ARMS)}, or a .urdf file")
    return user_path(model)


def default_hand(model: str | Path, robot: Robot) -> str:
    """A built-in's own hand, a link named "hand", or the only tip that moves."""
    if known := ARMS.get(str(model).lower()):
        return known.hand
    if "hand" in robot.links:
        return "hand"
    ends = tips(robot) or [robot.root]
    if len(ends) > 1:
        raise InputError(f"set arm.hand to the link that is the hand. {likely_hands(robot)}")
    return ends[0]
