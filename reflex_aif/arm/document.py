"""A URDF as XML: parsing it, checking its words, and reading its numbers."""

import codecs
import difflib
import math
from collections.abc import Collection
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from reflex_aif.arm.solid import frame, frame_turned
from reflex_aif.compiled import Array
from reflex_aif.errors import InputError, unknown
from reflex_aif.limits import MAX_NESTING

_LARGEST = 1e6  # of any length, mass or inertia; an effort or a joint limit may be any size
_EXPAND = "Expand it first: xacro robot.urdf.xacro > robot.urdf"
_DEFINITIONS = ("xacro:property", "xacro:arg", "xacro:macro")  # they add nothing until used

# The words that set the physics.
_TAGS = {
    "robot": ("link", "joint"),
    "link": ("inertial",),
    "inertial": ("origin", "mass", "inertia"),
    "joint": ("parent", "child", "origin", "axis", "limit", "dynamics", "mimic"),
}
_ATTRIBUTES = {
    "origin": ("xyz", "rpy", "quat_xyzw"),
    "mass": ("value",),
    "inertia": ("ixx", "ixy", "ixz", "iyy", "iyz", "izz"),
    "axis": ("xyz",),
    "limit": ("lower", "upper", "effort", "velocity"),
    "dynamics": ("damping", "friction"),
}
# Attributes that other programs read, in lower case and without underscores.
_EXTENSIONS = {
    "inertia": "iyx izx izy",
    "axis": "rpy",
    "limit": "acceleration deceleration jerk commandeffort current gearvelocity swing twist",
    "dynamics": "d k mucoulomb muviscous coulombwindow spring stiffness springstiffness "
    "springreference springdamping armature rotorinertia gearratio stiction",
}
# Words that look as if they set the physics, and what to write instead.
_MISPLACED = {
    "link": {"mass": "inertial"},
    "inertial": {"pose": "origin", "xyz": "origin", "rpy": "origin"},
    "joint": {"pose": "origin"}
    | {key: tag for tag in ("origin", "limit", "dynamics") for key in _ATTRIBUTES[tag]},
}


def parse(content: bytes) -> Element:
    """The <robot>, in lower case. A prefix stays part of its name, and need not be declared."""
    if not content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.removeprefix(codecs.BOM_UTF8).lstrip().rstrip(b"\0")
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: builder.start(
        tag.lower(), {key.lower(): value for key, value in attributes.items()}
    )
    parser.EndElementHandler = lambda tag: builder.end(tag.lower())
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise InputError(f"it is not valid XML: {error}. Mend the XML there") from None
    xml = builder.close()
    level = [xml]
    for _ in range(MAX_NESTING):
        level = [child for element in level for child in element]
    if level:
        raise InputError(f"elements are nested over {MAX_NESTING} deep. Close each one")
    own_prefix = xml.tag.removesuffix("robot")
    for element in xml.iter():
        element.tag = element.tag.removeprefix(own_prefix if own_prefix.endswith(":") else "")
    if xml.tag != "robot":
        raise InputError(f"the outermost element is <{xml.tag}>, and a URDF's is <robot>")
    return xml


def check_tags(element: Element, where: str) -> None:
    """Refuse a macro, or a near miss of a tag that sets the physics. Others are extensions."""
    valid, misplaced = _TAGS[element.tag], _MISPLACED.get(element.tag, {})
    for child in element:
        if child.tag.startswith("xacro:") and child.tag not in _DEFINITIONS:
            raise InputError(f"{where} holds unexpanded xacro, <{child.tag}>. {_EXPAND}")
    words = [(child.tag, f"<{child.tag}>") for child in element if child.tag not in valid]
    words += [(key, f'{key}="..."') for key in element.attrib]
    for word, shown in words:
        meant = misplaced.get(word) or (":" not in word and _nearest(word, valid))
        if meant:
            raise InputError(
                f"{where} has {shown}, which <{element.tag}> does not take. Did you mean <{meant}>?"
            )


def _nearest(word: str, valid: Collection[str]) -> str | None:
    return next(iter(difflib.get_close_matches(word, valid, n=1, cutoff=0.75)), None)


def _check_attributes(element: Element, where: str) -> None:
    valid, others = _ATTRIBUTES[element.tag], _EXTENSIONS.get(element.tag, "").split()
    for key in element.attrib:
        if not (key in (*valid, "xmlns") or ":" in key or key.replace("_", "") in others):
            raise InputError(
                f"{where} has in <{element.tag}> an {unknown('attribute', key, valid)}"
            )
    if inside := [child.tag for child in element if child.tag in valid]:
        raise InputError(
            f"{where} has <{inside[0]}> inside <{element.tag}>. "
            f'Write <{element.tag} {inside[0]}="...">'
        )
    if any(map(str.isdigit, element.text or "")):
        raise InputError(
            f"{where} has numbers between <{element.tag}> and </{element.tag}>. "
            f'Write them as attributes: <{element.tag} {valid[0]}="...">'
        )


def numbers(
    owner: Element, tag: str, key: str, where: str, default: list[float] | int, bound: bool = True
) -> list[float]:
    """The numbers in <tag key="...">. `default` is their default, or their count if required."""
    element = owner.find(tag)
    if element is not None and tag in _ATTRIBUTES:
        _check_attributes(element, where)
    text = None if element is None else element.get(key)
    if text is None:
        if isinstance(default, int):
            raise InputError(f'{where} needs <{tag} {key}="...">')
        return default
    found = f'{where} has <{tag} {key}="{text[:80]}">'
    if "${" in text or "$(" in text:
        raise InputError(f"{found}, which is unexpanded xacro. {_EXPAND}")
    count = default if isinstance(default, int) else len(default)
    try:
        values = [float(word) for word in text.split()]
    except ValueError:
        values = []
    if len(values) != count or any(map(math.isnan, values)):
        wanted = "one number" if count == 1 else f"{count} numbers, with spaces between"
        raise InputError(f"{found}. Write {wanted}, with a decimal point")
    if bound and max(map(abs, values)) > _LARGEST:
        raise InputError(
            f"{found}, which is over {_LARGEST:g}. Is it in millimetres or grams? "
            "Give metres and kilograms"
        )
    return values


def origin(owner: Element, where: str) -> Array:
    """The 4×4 transform in `owner`'s <origin>."""
    xyz, rpy = (numbers(owner, "origin", key, where, [0.0] * 3) for key in ("xyz", "rpy"))
    if owner.find("origin[@quat_xyzw]") is None:
        return frame(xyz, rpy)
    if owner.find("origin[@quat_xyzw][@rpy]") is not None:
        raise InputError(f"{where} has both rpy and quat_xyzw in its <origin>. Remove one")
    turn = np.array(numbers(owner, "origin", "quat_xyzw", where, 4))
    if np.linalg.norm(turn) < 1e-9:
        raise InputError(f'{where} has a quat_xyzw of zero length. No turn is "0 0 0 1"')
    return frame_turned(xyz, turn)
