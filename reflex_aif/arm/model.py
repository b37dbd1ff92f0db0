"""An arm as plain arrays: the body that the world simulates, or the schema that a brain holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.chain import Chain, JointByJoint, PerJoint, Pose, place
from reflex_aif.arm.dynamics import GRAVITY, Motion, joint_torques, mass_matrix, move
from reflex_aif.arm.muscles import Musculature
from reflex_aif.arm.solid import Solid, rpy_of
from reflex_aif.checks import finite
from reflex_aif.compiled import Array, Record, compiled
from reflex_aif.errors import InputError
from reflex_aif.limits import MAX_JOINTS

if TYPE_CHECKING:
    from reflex_aif.arm.skeleton import Skeleton

_STILL = np.zeros(MAX_JOINTS)


class _Mechanics(Record):
    """All that `Arm` can tell of one q, v and a."""

    pose: Pose
    motion: Motion
    torque: PerJoint
    inertia: JointByJoint
    ones: PerJoint


@compiled
def _evaluate(
    chains: Sequence[Chain], q: Array, v: Array, a: Array, box: Sequence[_Mechanics]
) -> None:
    chain, out = chains[0], box[0]
    for i in range(chain.joints):
        out.ones[i] = 1.0
    place(chain, q, out.pose)
    move(chain, out.pose, v, a, out.motion)
    joint_torques(chain, out.pose, out.motion, out.torque)
    mass_matrix(chain, out.pose, out.ones, out.inertia)


@dataclass(frozen=True, eq=False)
class Arm:
    """A serial chain with a row for each movable joint and the link that it carries.

    A link's frame has its joint's axis as z. Whatever is fixed to a link counts as part of it.
    """

    joint_names: tuple[str, ...]
    hand_name: str
    sliding: Array  # 1 for a prismatic joint, whose units are m and N; 0 for rad and N m
    offset: Array  # the link's origin at q = 0, in its parent's frame; the first's is the world
    axes: Array  # the link's x, y and z axes at q = 0, as rows, in its parent's frame
    mass: Array  # kg
    centre: Array  # of mass, in the link's frame
    inertia: Array  # kg m², about the centre, in the link's frame
    damping: Array  # N m s/rad
    friction: Array  # N m, Coulomb
    effort: Array  # N m, the most that the actuator gives
    speed: Array  # rad/s, the rated speed, or inf. The brain keeps to it; the world does not
    lower: Array
    upper: Array
    hand: Array  # in the last link's frame
    hand_axes: Array  # the hand's x, y and z axes, as rows, in that frame
    start: Array  # the posture in which it starts, and to which it returns
    skeleton: "Skeleton" = field(repr=False)  # its URDF, for the links' shapes
    muscles: Musculature | None = None  # without them, each joint has a motor

    def __post_init__(self) -> None:
        for name, value in list(vars(self).items()):
            if isinstance(value, np.ndarray):  # fixed, since what follows from them is kept
                object.__setattr__(self, name, own := value.copy())
                own.flags.writeable = False

    @property
    def joints(self) -> int:
        return len(self.joint_names)

    @property
    def channels(self) -> int:
        """How many things are driven: its muscles if it has any, and else its joints."""
        return len(self.muscles.names) if self.muscles else self.joints

    @cached_property
    def workspace(self) -> tuple[Array, float]:
        """The centre and radius of a ball that holds every place the hand can go."""
        steps = np.vstack([self.offset, self.hand])
        lengths = np.linalg.norm(steps, axis=1)
        travel = np.maximum(abs(self.lower), abs(self.upper))[self.sliding > 0].sum()
        rise = 0.0 if self.sliding[0] else steps[1, 2]  # along the first axis, so it never moves
        lengths[1] = np.linalg.norm(steps[1] - (0, 0, rise))
        return self.offset[0] + rise * self.axes[0, 2], float(lengths[1:].sum() + travel)

    @property
    def length(self) -> float:
        """m: the scale of the arm, for priors and pictures."""
        radius = self.workspace[1]
        return radius if 0 < radius < np.inf else 1.0

    @property
    def travel(self) -> Array:
        """The scale of each joint's motion: 1 rad, or the arm's length if it slides."""
        return np.where(self.sliding, self.length, 1.0)

    @property
    def strength(self) -> Array:
        """The scale of each joint's torque: its effort or, if less, what lifts the whole arm."""
        lifting = self.mass.sum() * GRAVITY * self.length / self.travel
        return np.array(np.minimum(self.effort, lifting))

    def loaded(self, payload: float = 0.0, mass_scale: ArrayLike = 1.0) -> Self:
        """This arm with its links' masses and inertias scaled, and a point mass at the hand."""
        factor = finite(mass_scale, "mass_scale")
        factor = self.per_joint(factor if factor.ndim else [factor] * self.joints, "mass_scale")
        if not (payload >= 0 and (factor > 0).all()):
            raise InputError("payload must be zero or more, and mass_scale more than zero")
        scaled = replace(
            self, mass=self.mass * factor, inertia=self.inertia * factor[:, None, None]
        )
        return scaled.carrying(Solid(payload, self.hand))

    def carrying(self, load: Solid) -> Self:
        """This arm with a solid fixed to its last link, in that link's frame."""
        mass, centre, inertia = self.mass.copy(), self.centre.copy(), self.inertia.copy()
        last = Solid(mass[-1], centre[-1], inertia[-1]) + load
        mass[-1], centre[-1], inertia[-1] = last.mass, last.centre, last.inertia
        return replace(self, mass=mass, centre=centre, inertia=inertia)

    def fill(self, chain: Chain) -> Chain:
        """Write this arm into the record that compiled code reads."""
        chain.joints = self.joints
        for name in Chain.__annotations__.keys() - {"joints"}:
            values = getattr(self, name)
            getattr(chain, name)[: len(values)] = values
        return chain

    def hand_position(self, q: ArrayLike) -> Array:
        return self._at(q).pose.hand.copy()

    def hand_rotation(self, q: ArrayLike) -> Array:
        """The rotation matrix from the hand's frame to the world's."""
        return np.array((self.hand_axes @ self._at(q).pose.axes[self.joints - 1]).T)

    def hand_rpy(self, q: ArrayLike) -> Array:
        """The hand's roll, pitch and yaw in the world frame, by URDF's convention."""
        return rpy_of(self.hand_rotation(q))

    def link_frames(self, q: ArrayLike) -> Array:
        """Each link's transform to the world, shape (joints, 4, 4)."""
        pose, n = self._at(q).pose, self.joints
        frames = np.tile(np.eye(4), (n, 1, 1))
        frames[:, :3, :3], frames[:, :3, 3] = pose.axes[:n].transpose(0, 2, 1), pose.origin[:n]
        return frames

    def link_origins(self, q: ArrayLike) -> Array:
        return self.link_frames(q)[:, :3, 3]

    def jacobian(self, q: ArrayLike) -> Array:
        """∂hand/∂q, shape (3, joints)."""
        return self._at(q).pose.jacobian[: self.joints].T.copy()

    def mass_matrix(self, q: ArrayLike) -> Array:
        return self._at(q).inertia[: self.joints, : self.joints].copy()

    def inverse_dynamics(self, q: ArrayLike, v: ArrayLike, a: ArrayLike) -> Array:
        """M(q) a + c(q, v) + g(q), without the joints' damping and friction."""
        moving = self._at(q, self.per_joint(v, "v"), self.per_joint(a, "a"))
        return moving.torque[: self.joints].copy()

    def per_joint(self, values: ArrayLike, name: str) -> Array:
        """`values` as a new array, refused unless it has one number a joint."""
        array = finite(values, name)
        if array.shape != (self.joints,):
            raise InputError(
                f"{name} has {array.size} values, but the arm has {self.joints} joints. "
                f"Give one for each of: {', '.join(self.joint_names)}"
            )
        return array

    def within_limits(self, q: ArrayLike, name: str) -> Array:
        """`q` as a new array, refused unless it is a posture that the joints can have."""
        posture = self.per_joint(q, name)
        for i in np.flatnonzero((posture < self.lower) | (posture > self.upper)):
            raise InputError(
                f"{name} puts joint {self.joint_names[i]!r} at {posture[i]:g}. Keep it within its "
                f"limits, from {self.lower[i]:g} to {self.upper[i]:g}"
            )
        return posture

    @cached_property
    def _chain(self) -> Sequence[Chain]:
        self.fill((box := Chain.new())[0])
        return box

    def _at(self, q: ArrayLike, v: Array = _STILL, a: Array = _STILL) -> _Mechanics:
        _evaluate(self._chain, self.per_joint(q, "q"), v, a, box := _Mechanics.new())
        return box[0]
