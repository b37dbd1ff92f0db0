"""What a real robot has and its URDF leaves out: a scene's [hardware] table."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array
from reflex_aif.section import AnyCase, Number, Section


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value,)


_Size = Annotated[Number, Field(ge=0, le=1e6)]
_Sizes = Annotated[tuple[_Size, ...], BeforeValidator(_listed)] | None
_Offsets = Annotated[
    tuple[Annotated[Number, Field(ge=-1e6, le=1e6)], ...], BeforeValidator(_listed)
]
_Times = Annotated[tuple[Annotated[Number, Field(ge=0, le=0.2)], ...], BeforeValidator(_listed)]


class HardwareSection(Section):
    """Each key overrides the profile, with one number or one for each joint."""

    profile: Annotated[Literal["ideal", "typical"], AnyCase] = "ideal"
    rotor_inertia: _Sizes = None
    friction: _Sizes = None
    viscosity: _Sizes = None
    lag: _Times | None = None
    dead_time: _Times | None = None
    encoder_step: _Sizes = None
    position_noise: _Sizes = None
    velocity_noise: _Sizes = None
    force_noise: _Sizes = None
    position_bias: _Offsets | None = None
    velocity_bias: _Offsets | None = None
    force_bias: _Offsets | None = None


@dataclass(frozen=True, eq=False)
class Hardware:
    """The truth, with a value for each joint."""

    rotor_inertia: Array  # kg m², as the joint feels it through the gear
    friction: Array  # N m; the joint sticks under any less
    viscosity: Array  # N m s/rad
    lag: Array  # s: the time constant with which a motor follows its command
    dead_time: Array  # s before it begins to
    encoder_step: Array
    position_noise: Array  # standard deviations
    velocity_noise: Array
    force_noise: Array
    position_bias: Array
    velocity_bias: Array
    force_bias: Array


# The Panda's rotors are Franka's figures in RobotLocomotion/models. Its friction and viscosity are
# the FR3's in mujoco_menagerie, and its force noise is from the log of Gaz et al. (2019).
# The KUKA's rotors are from Drake's model of the iiwa 14. Its friction is an assumption.
_PUBLISHED = {
    "panda": {
        "rotor_inertia": (0.606, 0.606, 0.462, 0.462, 0.206, 0.206, 0.206),
        "friction": (1.137, 1.137, 1.137, 1.137, 0.763, 0.44, 0.248),
        "viscosity": (0.21,) * 7,
        "force_noise": (0.2, 0.3, 0.2, 0.3, 0.1, 0.1, 0.03),
    },
    "kuka": {
        "rotor_inertia": (3.38, 3.38, 3.38, 3.38, 1.32, 1.16, 1.16),
        "friction": (1.0, 1.0, 1.0, 1.0, 0.5, 0.3, 0.3),
    },
}


def hardware_of(arm: Arm, section: HardwareSection | None = None, model: str = "") -> Hardware:
    """`model` is the name of a built-in arm, which may have published figures."""
    given = (section or HardwareSection()).model_dump(exclude_none=True)
    values: dict[str, Any] = dict.fromkeys(Hardware.__annotations__, 0.0)
    values |= {"friction": arm.friction, "viscosity": arm.damping}
    if given.pop("profile") == "typical":
        values |= _by_size(arm) | _PUBLISHED.get(model, {})
    for key, numbers in given.items():
        values[key] = numbers if len(numbers) == 1 else arm.per_joint(numbers, f"hardware.{key}")
    return Hardware(**{key: np.zeros(arm.joints) + value for key, value in values.items()})


def _by_size(arm: Arm) -> dict[str, Array | float]:
    """A Panda's figures, in proportion to each joint's strength."""
    strength, travel = arm.strength, arm.travel
    return {
        "rotor_inertia": 0.007 * arm.length * strength / travel,
        "friction": np.maximum(arm.friction, 0.013 * strength),
        "viscosity": np.maximum(arm.damping, 0.003 * strength / travel),
        "lag": 0.004,
        "dead_time": 0.001,
        "encoder_step": 1e-5 * travel,
        "position_noise": 3e-5 * travel,
        "velocity_noise": 0.006 * travel,
        "force_noise": 0.002 * strength,
        "force_bias": 0.003 * strength * (-1.0) ** np.arange(arm.joints),
    }
