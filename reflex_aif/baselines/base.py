"""The Python side that the baselines share: their gains, and the `Controller` protocol."""

from abc import abstractmethod
from collections.abc import Callable
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.model import Arm
from reflex_aif.baselines.goals import Goals
from reflex_aif.baselines.reference import rest_at_start
from reflex_aif.compiled import Array, Record
from reflex_aif.errors import InputError, unknown
from reflex_aif.protocol import Senses

Gains = dict[str, float | Array]  # an array has a value for each joint


def bandwidth(delay: float) -> float:
    """rad/s: a crossover that leaves a loop with this delay, and a motor's lag, well damped."""
    return 0.5 / (delay + 0.01)


def rotors(arm: Arm, gearing: float) -> Array:
    """Rotor inertias in proportion to strength, the most being `gearing` times the arm's own."""
    size = arm.strength * arm.travel
    heaviest = (arm.mass_matrix(arm.start).diagonal() * arm.travel**2).max()
    return np.array(gearing * heaviest * size / size.max() / arm.travel**2)


def joint_servo(arm: Arm, delay: float, gearing: float) -> tuple[Array, Array]:
    """Stiffness and damping for each joint on its own.

    They follow the least that resists a joint at the bandwidth ω: 1 / ((ω M + D)⁻¹)ᵢᵢ. The
    stiffness is low for that damping, since most motions have far more inertia than the least.
    """
    rate = bandwidth(delay)
    inertia = arm.mass_matrix(arm.start) + np.diag(rotors(arm, gearing))
    impedance = rate * inertia + np.diag(arm.damping)
    resistance = 1 / np.linalg.inv(impedance).diagonal()
    return 0.4 * rate * resistance, resistance - 2 / 3 * arm.damping


class Baseline(Goals):
    """A controller with gains. Those not given are `guess(schema, delay)`'s."""

    state_type: ClassVar[type[Record]]  # a gain is a field of it, of `tracking` or of `drives`
    law: ClassVar[Callable[[Any, Array, float, Array], None]]  # (box, signals, age, torque)

    def __init__(self, schema: Arm, delay: float = 0.0, **gains: ArrayLike) -> None:
        self.schema = schema
        self._box = self.state_type.new()
        tracking, guess = self.state.tracking, self.guess(schema, delay)
        schema.fill(tracking.chain)
        tracking.ones[:] = 1.0
        rest_at_start(tracking.reference, schema)
        self._prepare()
        for name, value in {**guess, **gains}.items():
            if name not in guess:
                raise InputError(unknown("gain", name, guess))
            self._set(name, value, np.shape(guess[name]))

    @property
    def state(self) -> Any:
        return self._box[0]

    @property
    def _tracking(self) -> Any:
        return self.state.tracking

    @classmethod
    def guess(cls, arm: Arm, delay: float, gearing: float = 0.0) -> Gains:
        """Gains scaled to the arm's inertia and the delay, from which tuning starts.

        `gearing` supposes geared motors, with `rotors` of that size, friction and lag. At 0 the
        gains are mild enough to use whether the arm has them or not.
        """
        return cls._own_guess(arm, delay, gearing) | {
            "position_smoothing": 0.005,
            "velocity_smoothing": 0.002 if gearing else 0.0005,
            "lead": 0.004 if gearing else 0.0,
        }

    @classmethod
    @abstractmethod
    def _own_guess(cls, arm: Arm, delay: float, gearing: float) -> Gains:
        """The gains of its law."""

    @classmethod
    def with_gains(cls, gains: Gains) -> Callable[[Arm], Self]:
        """What `Simulation` needs to build this controller."""
        return lambda arm: cls(arm, 0.0, **gains)

    def act(self, senses: Senses) -> Array:
        torque = np.empty(joints := len(self.schema.start))
        if senses.signals.shape[1] != joints:
            raise InputError(f"the senses hold {senses.signals.shape[1]} joints, not {joints}")
        type(self).law(self._box, senses.signals, senses.age, torque)
        return torque

    def _prepare(self) -> None:
        """Fill in whatever else the state needs, before the gains are set."""

    def _set(self, name: str, value: ArrayLike, shape: tuple[int, ...]) -> None:
        try:
            numbers = np.broadcast_to(np.asarray(value, float), shape)
        except (TypeError, ValueError):
            each = f", or one for each of {shape[0]} joints" if shape else ""
            raise InputError(f"{name} is {value!r}. Give one number{each}") from None
        parts = (self.state[part] for part in ("tracking", "drives"))
        owner = next(part for part in chain([self.state], parts) if name in part.dtype.names)
        if shape:
            owner[name][: len(numbers)] = numbers
        else:
            owner[name] = numbers
