"""What an arm can run into: which pairs can touch, and keeping their contacts up to date."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array, bound
from reflex_aif.errors import InputError
from reflex_aif.world.body import Body
from reflex_aif.world.contact import Contact, press
from reflex_aif.world.pairs import Pair, take_in
from reflex_aif.world.solids import Shape, Solids
from reflex_aif.world.things import Hulls, Thing

STIFFNESS = 3e5  # N/m at each point
HEAVY = 30.0  # kg: a heavier arm has stiffer contacts, in proportion
SELF_FRICTION = 0.15
RESTING = 1e-4  # m of overlap at the start that still counts as touching


class Member(NamedTuple):
    """Of a pair: a shape that the arm carries, and what it may touch."""

    shape: Shape
    corners: Array  # of the shape, in its link's frame
    other: Shape
    thing: Thing | None  # the other, unless that is a link


class Surroundings:
    def __init__(
        self,
        arm: Arm,
        things: Sequence[Thing],
        hulls: Hulls,
        bodies: Sequence[Body],
        applied: Array,
    ) -> None:
        self._solids, self._found, self._pose = Solids(), np.zeros((3, 3)), bodies[0].pose
        self._things = [(self._solids.thing(thing), thing) for thing in things]
        self._links = {
            link: (self._solids.hull(parts, link), np.vstack(parts))
            for link, parts in hulls.items()
        }
        try:
            self._members = self._pair_up(arm)
        except InputError:
            self.close()
            raise
        self._stiffness = STIFFNESS * max(arm.mass.sum() / HEAVY, 1.0)
        self._pairs: Any = np.zeros(len(self._members), Pair.layout)
        for pair, member in zip(self._pairs, self._members, strict=True):
            self._describe(pair, member)
        self._contacts = Contact.new()
        self._press = bound(press, self._contacts, self._pairs, bodies, applied)
        self._take_in = bound(take_in, self._pairs, bodies, self._found)
        self._due = 0

    def act(self) -> None:
        """Add contact to the torque of the coming step."""
        while self._due >= 0:
            member = self._members[self._due]
            self._found[2, 0] = self._gap(member.shape, member.other)
            self._due = self._take_in()
        self._due = self._press()

    def tally(self) -> tuple[int, int, float]:
        """Pairs that have touched: of a link and a thing, and of two links. And the peak in N."""
        touched, things = self._pairs["touched"], self._pairs["outside"]
        return int(touched[things].sum()), int(touched[~things].sum()), self._contacts[0].peak

    def forget(self) -> None:
        """Begin a new tally."""
        self._pairs["touched"], self._contacts[0].peak = False, 0.0

    def close(self) -> None:
        self._solids.close()

    def _gap(self, shape: Shape, other: Shape) -> float:
        return self._solids.nearest(shape, other, self._pose, self._found)

    def _pair_up(self, arm: Arm) -> list[Member]:
        """Those that start apart."""
        members = []
        for link in reversed(range(arm.joints)):
            shape, corners = self._links[link]
            for other, thing in self._things:
                if (gap := self._gap(shape, other)) > -RESTING:
                    members.append(Member(shape, corners, other, thing))
                elif link == arm.joints - 1 or not thing.mounts:
                    moved = f"the link that joint {arm.joint_names[link]!r} moves"
                    raise InputError(
                        f"{thing.key}: {'the hand' if link == arm.joints - 1 else moved} starts "
                        f"{-1e3 * gap:.1f} mm inside it. Move it, or change arm.start"
                    )
            others = (other for k, (other, _) in self._links.items() if k < link - 1)
            members += [Member(shape, corners, o, None) for o in others if self._gap(shape, o) > 0]
        return members

    def _describe(self, pair: Pair, member: Member) -> None:
        corners, thing = member.corners, member.thing
        pair.link, pair.other, pair.outside = member.shape.link, member.other.link, bool(thing)
        pair.middle[:] = (corners.min(axis=0) + corners.max(axis=0)) / 2
        pair.reach = np.linalg.norm(corners - pair.middle, axis=1).max()
        pair.stiffness, pair.friction = self._stiffness, thing.friction if thing else SELF_FRICTION
        if thing:
            pair.centre[:], pair.axes[:], pair.radius = thing.position, np.eye(3), thing.radius
            pair.half[:] = np.inf if thing.normal else np.divide(thing.size or 0.0, 2)
