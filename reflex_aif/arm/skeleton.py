"""The chain from a URDF's base to its hand, and which of its joints carries each link."""

import difflib
import re

from numpy.typing import ArrayLike

from reflex_aif.arm.solid import frame, frame_along
from reflex_aif.arm.urdf import MOVABLE, Joint, Robot
from reflex_aif.compiled import Array
from reflex_aif.errors import InputError
from reflex_aif.limits import MAX_JOINTS

_HAND_WORDS = re.compile(
    r"tool|tcp|flange|effector|grasp|hand|palm|foot|sole|toe|tip|(?<![a-z])eef?(?![a-z])", re.I
)
_SENSOR_WORDS = re.compile(r"camera|optical|imu|laser|lidar|sonar|sensor", re.I)
_SUGGESTIONS = 8


class Skeleton:
    """Joints off the chain are held at zero, or at the limit nearest to it."""

    def __init__(self, robot: Robot, hand: str, base_rpy: ArrayLike) -> None:
        self.robot, self.hand, self.chain = robot, hand, _chain_to(robot, hand)
        index = {joint.child: i for i, joint in enumerate(self.chain)}
        self.carriers = {robot.root: -1}  # each link's place in the chain; -1 is the world
        for link, joint in robot.joints.items():
            self.carriers[link] = index.get(link, self.carriers[joint.parent])
        self._frames = {robot.root: frame(rpy=base_rpy)}
        self._frames |= {joint.child: frame_along(joint.axis()).T for joint in self.chain}

    def frame(self, link: str) -> Array:
        """A link's 4×4 frame in that of its carrier. Only the joints between them are read."""
        between, above = [], link
        while above not in self._frames:
            between.append(self.robot.joints[above])
            above = between[-1].parent
        for joint in reversed(between):
            self._frames[joint.child] = self._frames[joint.parent] @ _held(joint)
        return self._frames[link]


def _held(joint: Joint) -> Array:
    placed, (lower, upper) = joint.origin(), joint.limits()
    if lower <= 0 <= upper or lower > upper:
        return placed
    held, along = (0, 0, min(max(0.0, lower), upper)), frame_along(joint.axis())
    return (
        placed @ along @ (frame(held) if joint.kind == "prismatic" else frame(rpy=held)) @ along.T
    )


def _chain_to(robot: Robot, hand: str) -> list[Joint]:
    """The movable joints from the base to the hand."""
    if hand not in robot.links:
        close = difflib.get_close_matches(hand, robot.links, n=1)
        hint = f"Did you mean {close[0]!r}? " if close else ""
        raise InputError(
            f"arm.hand: no link {hand!r} hangs from the base, {robot.root!r}. "
            f"{hint}{likely_hands(robot)}"
        )
    chain: list[Joint] = []
    link = hand
    while link != robot.root:
        joint = robot.joints[link]
        link = joint.parent
        if joint.kind in MOVABLE:
            chain.insert(0, joint)
        elif joint.kind != "fixed":
            raise InputError(
                f"joint {joint.name!r} is a {joint.kind} joint between the base and the hand. "
                f'Set arm.base = "{joint.child}", choose an arm.hand above it, or change its type'
            )
    if not 1 <= len(chain) <= MAX_JOINTS:
        raise InputError(
            f"arm.hand: {len(chain)} joints move {hand!r}, and an arm has from 1 to {MAX_JOINTS}. "
            f"Choose another arm.hand or arm.base. {likely_hands(robot)}"
        )
    return chain


def _depths(robot: Robot) -> dict[str, int]:
    """How many joints move each link."""
    depths = {robot.root: 0}
    for link, joint in robot.joints.items():
        depths[link] = depths[joint.parent] + (joint.kind != "fixed")
    return depths


def tips(robot: Robot) -> list[str]:
    """The links that move, and from which nothing hangs."""
    parents = {joint.parent for joint in robot.joints.values()}
    return [link for link, depth in _depths(robot).items() if depth and link not in parents]


def likely_hands(robot: Robot) -> str:
    """A sentence with the tips, and the links named as hands are. The likeliest come first."""
    depths, ends = _depths(robot), set(tips(robot))
    named = {link for link, depth in depths.items() if depth and _HAND_WORDS.search(link)}
    likely = sorted(
        ends | named,
        key=lambda k: (bool(_SENSOR_WORDS.search(k)), k not in named, k not in ends, -depths[k], k),
    )
    if not likely:
        return "No joint moves any link"
    more = f", and {len(likely) - _SUGGESTIONS} more" if len(likely) > _SUGGESTIONS else ""
    return f"The likely tips are: {', '.join(likely[:_SUGGESTIONS])}{more}"
