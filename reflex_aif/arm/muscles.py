"""Hill-type muscles with rigid tendons: their geometry, force and activation."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from reflex_aif.arm.algebra import clip
from reflex_aif.compiled import Array, Record, inner
from reflex_aif.errors import InputError, unknown
from reflex_aif.limits import MAX_JOINTS, MAX_MUSCLES

PerMuscle = Annotated[Array, (MAX_MUSCLES,)]
MuscleByJoint = Annotated[Array, (MAX_MUSCLES, MAX_JOINTS)]

ACTIVATION_TIME = 0.015  # s
DEACTIVATION_TIME = 0.05  # s
CATCH_UP_TIME = 0.008  # s, in which motor neurons try to close a gap in activation
FASTEST_SHORTENING = 10.0  # optimal lengths a second
CURVATURE = 0.25  # of Hill's hyperbola
ECCENTRIC_GAIN = 0.4  # the most that being stretched adds to the force
LENGTH_WIDTH = 0.45  # of the Gaussian force-length curve
PASSIVE_STRAIN = 0.6  # at which the passive force equals the peak active one


class Muscles(Record):
    """A `Musculature` in one block of memory."""

    count: int
    joints: int
    peak_force: PerMuscle
    optimal_length: PerMuscle
    tendon_length: PerMuscle
    a0: PerMuscle
    a1: MuscleByJoint
    a2: MuscleByJoint


class Stretch(Record):
    """The muscles at one posture and velocity."""

    length: PerMuscle  # m, of muscle and tendon together
    speed: PerMuscle  # m/s, of lengthening
    arms: MuscleByJoint  # R = ∂length/∂q: the moment arms, negative where a muscle flexes


@dataclass(frozen=True, eq=False)
class Musculature:
    """Each muscle's length with its tendon is a0 + Σ (a1 q + a2 q²), over the joints."""

    names: tuple[str, ...]
    peak_force: Array  # N
    optimal_length: Array  # m, of the fibres
    tendon_length: Array  # m
    a0: Array
    a1: Array
    a2: Array

    def fill(self, muscles: Muscles) -> Muscles:
        muscles.count, muscles.joints = self.a1.shape
        for name in Muscles.__annotations__.keys() - {"count", "joints"}:
            values = getattr(self, name)
            getattr(muscles, name)[tuple(map(slice, values.shape))] = values
        return muscles

    def lengths(self, q: Array) -> Array:
        state = Stretch.new()[0]
        stretch(self.fill(Muscles.new()[0]), q, np.zeros(len(q)), state)
        return state.length[: len(self.names)].copy()

    def index(self, name: str) -> int:
        if name not in self.names:
            raise InputError(unknown("muscle", name, self.names))
        return self.names.index(name)


_SHOULDER = np.array([-0.03, 0.03, 0, 0, -0.03, 0.03])
# Nijhof & Kouwenhoven (2000), as MotorNet uses them. Theirs measure the shoulder from 90°.
HUMAN = Musculature(
    names=("pectoralis", "deltoid", "brachioradialis", "lateral_triceps", "biceps", "long_triceps"),
    peak_force=np.array([838.0, 1207, 1422, 1549, 414, 603]),
    optimal_length=np.array([0.134, 0.140, 0.092, 0.093, 0.137, 0.127]),
    tendon_length=np.array([0.039, 0.066, 0.172, 0.187, 0.204, 0.217]),
    a0=np.array([0.151, 0.2322, 0.2859, 0.2355, 0.3329, 0.2989]) - _SHOULDER * np.pi / 2,
    a1=np.column_stack([_SHOULDER, [0, 0, -0.014, 0.025, -0.016, 0.03]]),
    a2=np.column_stack([np.zeros(6), [0, 0, -0.004, -0.0022, -0.0057, -0.0032]]),
)


@inner
def stretch(muscles: Muscles, q: Array, v: Array, out: Stretch) -> None:
    for m in range(muscles.count):
        out.length[m], out.speed[m] = muscles.a0[m], 0.0
        for j in range(muscles.joints):
            out.length[m] += (muscles.a1[m, j] + muscles.a2[m, j] * q[j]) * q[j]
            out.arms[m, j] = muscles.a1[m, j] + 2 * muscles.a2[m, j] * q[j]
            out.speed[m] += out.arms[m, j] * v[j]


@inner
def strength(muscles: Muscles, m: int, length: float, speed: float) -> tuple[float, float]:
    """Force = activation × capacity + passive. Returns the capacity and the passive force, in N.

    The capacity is the peak force, times a Gaussian in the fibres' strain, times Hill's (1938)
    hyperbola in their speed. The passive force grows with the square of the strain.
    """
    optimal = muscles.optimal_length[m]
    strain = (length - muscles.tendon_length[m]) / optimal - 1
    v = max(speed / (FASTEST_SHORTENING * optimal), -1.0)
    if v < 0:
        by_speed = (1 + v) / (1 - v / CURVATURE)
    else:  # with the same slope at rest
        slope = (1 + 1 / CURVATURE) * v
        by_speed = 1 + ECCENTRIC_GAIN * slope / (ECCENTRIC_GAIN + slope)
    by_length = math.exp(-strain * strain / LENGTH_WIDTH)
    taut = max(strain, 0.0) / PASSIVE_STRAIN
    return muscles.peak_force[m] * by_length * by_speed, muscles.peak_force[m] * taut * taut


@inner
def response_time(activation: float, excitation: float) -> float:
    return ACTIVATION_TIME if excitation > activation else DEACTIVATION_TIME


@inner
def activate(activation: float, excitation: float, noise: float, dt: float) -> float:
    """One step of da/dt = (u (1 + noise) − a) / τ: the noise grows with the drive u."""
    rate = (excitation * (1 + noise) - activation) / response_time(activation, excitation)
    return clip(activation + dt * rate, 0.0, 1.0)
