"""What an arm can run into: which pairs can touch, and keeping their contacts up to date."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array, bound
from reflex_aif.errors import InputError
from reflex_aif.world.body import Body
from reflex_aif.world.contact import Contact, press
from reflex_aif.world.pairs import Pair, take_in
from reflex_aif.world.solids import Solids
from reflex_aif.world.things import Hulls, Thing

STIFFNESS = 3e5  # N/m at each point
HEAVY = 30.0  # kg: a heavier arm has stiffer contacts, in proportion
SELF_FRICTION = 0.15
RESTING = 1e-4  # m of overlap at the start that still counts as touching


class Surroundings:
    def __init__(
        self,
        arm: Arm,
        things: Sequence[Thing],
        hulls: Hulls,
        bodies: Sequence[Body],
        applied: Array,
    ) -> None:
        self._solids, self._found = Solids(things, hulls), np.zeros((3, 3))
        self._origins, self._axes = bodies[0].pose.origin, bodies[0].pose.axes
        try:
            self._members = self._apart(arm, things, hulls)
        except InputError:
            self.close()
            raise
        self._pairs: Any = np.zeros(len(self._members), Pair.layout)
        for pair, (link, other, thing) in zip(self._pairs, self._members, strict=True):
            pair.link, pair.other, pair.thing = link, other, thing
            _describe(pair, np.vstack(hulls[link]), things[thing] if thing >= 0 else None)
        self._contacts = Contact.new()
        self._contacts[0].stiffness = STIFFNESS * max(arm.mass.sum() / HEAVY, 1.0)
        self._press = bound(press, self._contacts, self._pairs, bodies, applied)
        self._take_in = bound(take_in, self._pairs, bodies, self._found)
        self._due = 0

    def act(self) -> None:
        """Add contact to the torque of the coming step."""
        while self._due >= 0:
            self._found[2, 0] = self._measure(*self._members[self._due])
            self._due = self._take_in()
        self._due = self._press()

    def tally(self) -> tuple[int, int, float]:
        """Pairs that have touched: of a link and a thing, and of two links. And the peak in N."""
        touched, things = self._pairs["touched"], self._pairs["thing"] >= 0
        return int(touched[things].sum()), int(touched[~things].sum()), self._contacts[0].peak

    def forget(self) -> None:
        """Begin a new tally."""
        self._pairs["touched"], self._contacts[0].peak = False, 0.0

    def close(self) -> None:
        self._solids.close()

    def _measure(self, link: int, other: int, thing: int) -> float:
        for moving in (link, other) if other >= 0 else (link,):
            self._solids.place(moving, self._origins[moving], self._axes[moving])
        return self._solids.nearest(link, other, thing, self._found)

    def _apart(self, arm: Arm, things: Sequence[Thing], hulls: Hulls) -> list[tuple[int, int, int]]:
        """The link, other link and thing of each pair that can touch."""
        members = []
        for link in reversed(range(arm.joints)):
            for i, thing in enumerate(things):
                if (gap := self._measure(link, -1, i)) > -RESTING:
                    members.append((link, -1, i))
                elif link == arm.joints - 1 or not thing.mounts:
                    moved = f"the link that joint {arm.joint_names[link]!r} moves"
                    raise InputError(
                        f"{thing.key}: {'the hand' if link == arm.joints - 1 else moved} starts "
                        f"{-1e3 * gap:.1f} mm inside it. Move it, or change arm.start"
                    )
            others = (other for other in hulls if other < link - 1)
            members += [(link, k, -1) for k in others if self._measure(link, k, -1) > 0]
        return members


def _describe(pair: Pair, corners: Array, thing: Thing | None) -> None:
    pair.middle[:] = (corners.min(axis=0) + corners.max(axis=0)) / 2
    pair.reach = np.linalg.norm(corners - pair.middle, axis=1).max()
    pair.friction = thing.friction if thing else SELF_FRICTION
    if thing:
        pair.centre[:], pair.radius = thing.position, thing.radius
        pair.half[:] = np.inf if thing.normal else np.divide(thing.size or 0.0, 2)
