"""A URDF as a tree of links and joints. The engine never sees the file.

Only the tree is checked at first. A number is read when it is asked for, so that a fault in a part
which the physics does not use blocks nothing.
"""

import math
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from reflex_aif.arm.document import check_tags, numbers, origin, parse
from reflex_aif.arm.solid import Solid
from reflex_aif.arm.units import check_rpy
from reflex_aif.compiled import Array
from reflex_aif.errors import InputError, unknown
from reflex_aif.files import read_limited
from reflex_aif.limits import MAX_LINKS

MOVABLE = ("revolute", "continuous", "prismatic")
_KINDS = (*MOVABLE, "fixed", "floating", "planar", "spherical")


@dataclass(frozen=True)
class Link:
    name: str
    xml: Element

    def solid(self) -> Solid:
        """Its mass and inertia as the file gives them, in its own frame."""
        where = f"link {self.name!r}"
        check_tags(self.xml, where)
        inertial = self.xml.find("inertial")
        if inertial is None:
            return Solid()
        check_tags(inertial, where)
        mass = _amount(inertial, "mass", "value", where, 1)
        diagonal: list[float] | int = 1 if mass else [0.0]
        [xx], [yy], [zz] = (
            numbers(inertial, "inertia", key, where, diagonal) for key in ("ixx", "iyy", "izz")
        )
        [xy], [xz], [yz] = (
            numbers(inertial, "inertia", key, where, [0.0]) for key in ("ixy", "ixz", "iyz")
        )
        inertia = np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
        return Solid(mass, np.zeros(3), inertia).moved(_placed(inertial, where))


@dataclass(frozen=True)
class Joint:
    name: str
    kind: str
    parent: str
    child: str
    xml: Element

    @property
    def _where(self) -> str:
        return f"joint {self.name!r}"

    def origin(self) -> Array:
        """4×4, in the parent link's frame."""
        check_tags(self.xml, self._where)
        return _placed(self.xml, self._where)

    def axis(self) -> Array:
        """A unit vector, in the child link's frame."""
        axis: Array = np.array(numbers(self.xml, "axis", "xyz", self._where, [1.0, 0.0, 0.0]))
        length = float(np.linalg.norm(axis))
        if length < 1e-9:
            raise InputError(f"{self._where} has an <axis> of zero length. Give it a direction")
        return axis / length

    def limits(self) -> tuple[float, float]:
        """As the file gives them. Those that it leaves out are zero."""
        if self.kind not in ("revolute", "prismatic"):
            return -math.inf, math.inf
        return self._limit("lower"), self._limit("upper")

    def travel(self) -> tuple[float, float]:
        """The limits of a joint that has to move."""
        lower, upper = self.limits()
        if lower < upper:
            return lower, upper
        if lower in (0, 1) and upper == -1:  # PyBullet's way to say that there are none
            return -math.inf, math.inf
        limit = self.xml.find("limit")
        if limit is None:
            raise InputError(f'{self._where} needs <limit lower="..." upper="..." effort="...">')
        # CAD exporters write zeros throughout when nothing was entered.
        blank = not any((lower, upper, self._limit("effort"), self._limit("velocity")))
        if self.kind == "revolute" and (blank or not {"lower", "upper"} & limit.attrib.keys()):
            return -math.inf, math.inf
        cause = ", as CAD exporters write when no range was entered" if lower == upper == 0 else ""
        raise InputError(
            f"{self._where} cannot move: its <limit> is lower={lower:g}, upper={upper:g}{cause}. "
            'Give it a range, or type="continuous" or "fixed"'
        )

    def drive(self) -> dict[str, float]:
        """Its entries in an `Arm`. Files write 0 or -1 for an effort or a speed with no limit."""
        lower, upper = self.travel()
        effort, speed = self._limit("effort"), self._limit("velocity")
        return {
            "lower": lower,
            "upper": upper,
            "effort": effort if effort > 0 else math.inf,
            "speed": speed if speed > 0 else math.inf,
            "damping": _amount(self.xml, "dynamics", "damping", self._where, [0.0]),
            "friction": _amount(self.xml, "dynamics", "friction", self._where, [0.0]),
        }

    def _limit(self, key: str) -> float:
        return numbers(self.xml, "limit", key, self._where, [0.0], bound=False)[0]


@dataclass(frozen=True)
class Robot:
    path: Path
    xml: Element
    root: str
    links: dict[str, Link]
    joints: dict[str, Joint]  # by child link; a parent comes before its children

    def below(self, base: str | None) -> "Robot":
        """The part of the tree that hangs from the link `base`."""
        if base is None:
            return self
        if base not in self.links:
            raise InputError(f"arm.base: {unknown('link', base, self.links)}")
        links, joints = {base: self.links[base]}, {}
        for link, joint in self.joints.items():
            if joint.parent in links:
                links[link], joints[link] = self.links[link], joint
        return Robot(self.path, self.xml, base, links, joints)


def read_urdf(path: Path) -> Robot:
    content = read_limited(path)
    try:
        xml = parse(content)
        check_tags(xml, "the robot")
        links = {name: Link(name, link) for name, link in _named(xml, "link").items()}
        if not links:
            raise InputError("there is no <link>. A URDF describes the arm's links and joints")
        joints = [_joint(name, joint, links) for name, joint in _named(xml, "joint").items()]
        root, ordered = _tree(list(links), joints)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Robot(path, xml, root, links, ordered)


def _named(xml: Element, tag: str) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in xml.findall(tag):
        name = element.get("name")
        if not name:
            raise InputError(f"<{tag}> number {len(found) + 1} has no name. Give it one")
        if name in found:
            raise InputError(f"two {tag}s are named {name!r}. Rename one")
        found[name] = element
    if len(found) > MAX_LINKS:
        raise InputError(f"there are {len(found)} {tag}s, and the limit is {MAX_LINKS}")
    return found


def _placed(owner: Element, where: str) -> Array:
    check_rpy(numbers(owner, "origin", "rpy", where, [0.0] * 3), where)
    return origin(owner, where)


def _amount(owner: Element, tag: str, key: str, where: str, default: list[float] | int) -> float:
    [value] = numbers(owner, tag, key, where, default)
    if value < 0:
        raise InputError(f'{where} has a negative <{tag} {key}="{value:g}">. Make it zero or more')
    return value


def _joint(name: str, joint: Element, links: dict[str, Link]) -> Joint:
    where = f"joint {name!r}"
    kind = joint.get("type", "").strip().lower()
    if kind not in _KINDS:
        raise InputError(f"{where} has an {unknown('type', kind, _KINDS)}")
    ends = []
    for tag in ("parent", "child"):
        end = joint.find(tag)
        link = None if end is None else end.get("link")
        if link is None:
            check_tags(joint, where)
            raise InputError(f'{where} needs <{tag} link="...">')
        if link not in links:
            raise InputError(f"{where} has an {unknown(f'{tag} link', link, links)}")
        ends.append(link)
    return Joint(name, kind, ends[0], ends[1], joint)


def _tree(links: list[str], joints: list[Joint]) -> tuple[str, dict[str, Joint]]:
    """The root link, and the joints from it outward."""
    by_child: dict[str, Joint] = {}
    children: dict[str, list[Joint]] = {link: [] for link in links}
    for joint in joints:
        if joint.child in by_child:
            raise InputError(
                f"link {joint.child!r} has two parents, by joints {by_child[joint.child].name!r} "
                f"and {joint.name!r}. Remove one: a URDF is a tree"
            )
        by_child[joint.child] = joint
        children[joint.parent].append(joint)
    roots = sorted((k for k in links if k not in by_child), key=lambda k: not children[k])
    if len(roots) > 1:
        raise InputError(
            f"link {roots[-1]!r} is not attached to {roots[0]!r}. Add a joint, or remove the link"
        )
    reached = list(roots)
    for link in reached:
        reached.extend(joint.child for joint in children[link])
    if len(reached) < len(links):
        looped = min(set(links) - set(reached))
        raise InputError(f"the joints above link {looped!r} form a loop. A URDF is a tree")
    return roots[0], {link: by_child[link] for link in reached[1:]}
