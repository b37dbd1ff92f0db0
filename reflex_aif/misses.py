"""The reasons for which a reach can miss, and what to do about each."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Miss(IntEnum):
    """The values are those of the column `miss_cause`, so they never change."""

    NONE = 0
    REACH = 1
    JOINT_LIMIT = 2
    STRENGTH = 3
    TIME = 4
    OUTSIDE_FORCE = 5
    OTHER = 6
    BLOCKED = 7
    ORIENTATION = 8
    FORCE = 9
    GRIP = 10
    MISPLACED = 11
    LIGHT_BOX = 12
    VIA = 13


ADVICE = {
    Miss.REACH: "no posture of the arm puts the hand on the target. Move the target",
    Miss.JOINT_LIMIT: "a joint's limit is in the way. Move the target, or change arm.start",
    Miss.STRENGTH: "a motor was too weak. Lighten the load, or raise its effort in the URDF",
    Miss.TIME: "the hand was still on its way. Raise task.window",
    Miss.OUTSIDE_FORCE: "a push, a wall or an obstacle held the hand off the target",
    Miss.OTHER: "the body could have made it, but the hand was guided elsewhere or did not settle",
    Miss.BLOCKED: "the arm saw no clear way, and stopped short. Move the target or the obstacle",
    Miss.ORIENTATION: "no posture gives the hand that orientation there. Change the target's rpy",
    Miss.FORCE: "the hand did not exert the force. Put the target on a surface that faces it",
    Miss.GRIP: "the cup did not seal on the cube. See that the tool can point down at it",
    Miss.MISPLACED: "the cube came to rest away from its destination",
    Miss.LIGHT_BOX: "the box that was delivered was not the heavy one",
    Miss.VIA: "the arm cannot put the hand on a via-point. Move that point of the target's via",
}


def tally(trials: Mapping[str, NDArray[Any]]) -> dict[str, int]:
    """How many reaches missed for each reason that occurred."""
    counts = np.bincount(trials.get("miss_cause", np.zeros(0, int)), minlength=max(Miss) + 1)
    return {cause.name.lower(): int(counts[cause]) for cause in ADVICE if counts[cause]}
