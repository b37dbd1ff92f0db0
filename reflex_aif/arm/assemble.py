"""From a URDF's chain to an `Arm`: a rigid body for each joint, checked."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.model import Arm
from reflex_aif.arm.skeleton import Skeleton
from reflex_aif.arm.solid import Solid, frame_along
from reflex_aif.arm.start import automatic_start, check_start
from reflex_aif.arm.units import check_limits, check_scale
from reflex_aif.arm.urdf import Robot
from reflex_aif.checks import NUMBER
from reflex_aif.errors import InputError, UrdfWarning

_ROUND_OFF = 1e-3  # of a tensor's trace, when it is written to three or four figures
_SLIP = 0.1  # of the trace: published files have moments that far below zero
_NO_INERTIA = 1e-9  # kg m²: a gram, a millimetre from the axis


def assemble(skeleton: Skeleton, start: ArrayLike | None) -> Arm:
    """The arm with the masses that its file gives."""
    bare = _massless(skeleton)
    arm = _finished(bare, _bodies(skeleton), skeleton, start)
    for i, joint in enumerate(skeleton.chain[:-1]):
        if not arm.mass[i] and np.linalg.norm(arm.offset[i + 1]) > 0.1 * arm.length:
            _note(skeleton, f"link {joint.child!r} has length but no mass. Give it an <inertial>")
    return arm


def weighted(whole: Robot, skeleton: Skeleton, start: ArrayLike | None, mass: float) -> Arm:
    """The arm when `mass` is spread over the shapes of the `whole` robot."""
    from reflex_aif.arm.geometry import spread  # trimesh is slow to import

    if isinstance(mass, bool) or not isinstance(mass, NUMBER) or not 0 < mass <= 1e6:
        raise InputError(f"arm.mass is {mass!r:.60}. Give the total in kg, more than zero")
    bare = _massless(skeleton)
    check_scale(bare)
    try:
        _finished(bare, _bodies(skeleton), skeleton, None)
    except InputError:
        bodies, unread = spread(mass, whole, skeleton, bare)
    else:
        raise InputError(
            "arm.mass is for a URDF with no inertials, and this one has them. "
            "Remove it. world.mass_scale makes the links heavier or lighter"
        )
    if unread:
        links = ", ".join(map(repr, unread[:8]))
        _note(skeleton, f"arm.mass is spread without the shapes of {links}, which cannot be read")
    return _finished(bare, bodies, skeleton, start)


def _note(skeleton: Skeleton, text: str) -> None:
    warnings.warn(f"{skeleton.robot.path.name}: {text}", UrdfWarning, stacklevel=1)


def _massless(skeleton: Skeleton) -> Arm:
    chain, n = skeleton.chain, len(skeleton.chain)
    frames = np.array(
        [skeleton.frame(j.parent) @ j.origin() @ frame_along(j.axis()) for j in chain]
    )
    drives = [joint.drive() for joint in chain]
    arm = Arm(
        joint_names=tuple(joint.name for joint in chain),
        hand_name=skeleton.hand,
        muscles=None,
        skeleton=skeleton,
        sliding=np.array([joint.kind == "prismatic" for joint in chain], float),
        offset=frames[:, :3, 3],
        axes=frames[:, :3, :3].transpose(0, 2, 1),
        hand=skeleton.frame(skeleton.hand)[:3, 3],
        hand_axes=skeleton.frame(skeleton.hand)[:3, :3].T,
        start=np.zeros(n),
        mass=np.zeros(n),
        centre=np.zeros((n, 3)),
        inertia=np.zeros((n, 3, 3)),
        **{key: np.array([drive[key] for drive in drives]) for key in drives[0]},
    )
    check_limits(arm)
    for joint in chain:
        if joint.xml.find("mimic") is not None:
            _note(skeleton, f"joint {joint.name!r} has a <mimic>, but here has a motor of its own")
    return arm


def _bodies(skeleton: Skeleton) -> list[Solid]:
    """All that each joint carries, as one body. Only that need have a possible inertia."""
    parts: list[dict[str, Solid]] = [{} for _ in skeleton.chain]
    for name, carrier in skeleton.carriers.items():
        if carrier >= 0:
            solid = skeleton.robot.links[name].solid()
            if solid.mass or solid.inertia.any():
                parts[carrier][name] = solid.moved(skeleton.frame(name))
    return [_body(links, skeleton) for links in parts]


def _body(links: dict[str, Solid], skeleton: Skeleton) -> Solid:
    body = sum(links.values(), Solid())
    moments, axes = np.linalg.eigh(body.inertia)
    if moments[0] >= 0:
        return body
    if moments[0] >= -_ROUND_OFF * moments.sum() - _NO_INERTIA:
        return replace(body, inertia=axes * moments.clip(0) @ axes.T)
    worst = min(links, key=lambda name: np.linalg.eigvalsh(links[name].inertia)[0])
    fault = (
        f"link {worst!r} has an <inertia> that no body can have: a principal moment is "
        "negative. Check its signs, and ixy, ixz and iyz"
    )
    if moments[0] < -_SLIP * moments.sum():
        raise InputError(fault)
    _note(skeleton, fault)
    return body


def _finished(bare: Arm, bodies: list[Solid], skeleton: Skeleton, start: ArrayLike | None) -> Arm:
    arm = replace(
        bare,
        mass=np.array([body.mass for body in bodies]),
        centre=np.array([body.centre for body in bodies]),
        inertia=np.array([body.inertia for body in bodies]),
    )
    check_scale(arm)
    if not arm.mass.any():
        raise InputError(
            "no link that moves has an <inertial> with a mass. "
            "Set arm.mass to the robot's total in kg, and it is spread over the shapes"
        )
    arm = replace(
        arm, start=automatic_start(arm) if start is None else arm.per_joint(start, "arm.start")
    )
    check_start(arm)
    _check_inertia(arm, skeleton)
    return arm


def _check_inertia(arm: Arm, skeleton: Skeleton) -> None:
    """Every joint needs some inertia to act on, of its own link or of those beyond it."""
    matrix = arm.mass_matrix(arm.start)
    for i in reversed(range(arm.joints)):
        if np.linalg.eigvalsh(matrix[i:, i:])[0] <= 1e-12 * matrix.max():
            raise InputError(
                f"link {skeleton.chain[i].child!r} moves but has no mass or no inertia. "
                "Give it an <inertial> with a positive <mass> and <inertia>, or set arm.mass"
            )
