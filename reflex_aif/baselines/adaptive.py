"""Adaptive computed torque (Slotine & Li 1987)."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from reflex_aif.arm.algebra import add, dot, factorise, solve, vector
from reflex_aif.arm.chain import JointByJoint, PerJoint
from reflex_aif.arm.dynamics import GRAVITY, SUPPORT, mass_matrix
from reflex_aif.arm.model import Arm
from reflex_aif.baselines.base import Baseline, Gains, bandwidth
from reflex_aif.baselines.drives import Drives, add_drives, guess_drives, sliding
from reflex_aif.baselines.tracking import ACCELERATION, Tracking, command, inverse_dynamics, observe
from reflex_aif.compiled import Array, Record, compiled, inner
from reflex_aif.limits import MAX_JOINTS, TIME_STEP
from reflex_aif.protocol import VELOCITY

PAYLOAD, MASS = range(2)  # kg at the hand, and the share by which the links are heavier
BRISK = 5.0  # rad/s², and 1 rad/s: slower motion teaches less about a rotor, or about viscosity


class State(Record):
    tracking: Tracking
    drives: Drives  # they start as given, and adapt
    slope: PerJoint  # λ, 1/s
    damping: PerJoint  # K, 1/s
    payload_rate: float  # γ, 1/s², as are the other rates
    mass_rate: float
    bias_rate: float
    rotor_rate: float
    friction_rate: float
    viscosity_rate: float
    estimate: Annotated[Array, (2,)]  # θ
    floor: Annotated[Array, (2,)]  # ε: stops the learning of what the motion does not show
    bias: PerJoint  # b
    regressor: Annotated[Array, (2, MAX_JOINTS)]  # Y: the torque for each unit of θ
    surface: PerJoint  # s
    correction: PerJoint  # room to work in, from here on
    response: PerJoint
    inertia: JointByJoint


@inner
def _adapt(s: State, which: int, rate: float) -> None:
    """dθ = −γ Yᵀ s / (Yᵀ M⁻¹ Y + ε). The divisor gives the loop one gain in every posture."""
    n, regressor = s.tracking.chain.joints, s.regressor[which]
    for i in range(n):
        s.response[i] = regressor[i]
    solve(s.inertia, s.response, n)
    gradient, size = 0.0, s.floor[which]
    for i in range(n):
        gradient += regressor[i] * s.surface[i]
        size += regressor[i] * s.response[i]
    s.estimate[which] -= TIME_STEP * rate * gradient / size


@inner
def _adapt_drive(s: State, i: int) -> None:
    """The same rule for one joint's own three, which are kept from going below nothing.

    Their regressors are the reference's, which has no noise, from when the senses were taken.
    """
    drives, chain, then = s.drives, s.tracking.chain, s.tracking.past[s.tracking.taken]
    v, a = then[VELOCITY, i], then[ACCELERATION, i]
    step = TIME_STEP * s.inertia[i, i] * s.surface[i]
    rotor = drives.rotor_inertia[i] - s.rotor_rate * step * a / (a * a + BRISK * BRISK)
    friction = drives.friction[i] - s.friction_rate * step * sliding(drives, v)
    viscosity = drives.viscosity[i] - s.viscosity_rate * step * v / (v * v + 1)
    drives.rotor_inertia[i] = max(rotor, 0.0)
    drives.friction[i] = max(friction, -chain.friction[i])
    drives.viscosity[i] = max(viscosity, -chain.damping[i])


@inner
def _adapted_inertia(s: State) -> None:
    """M̂: the links', the payload's and the rotors'."""
    tracking, n = s.tracking, s.tracking.chain.joints
    jacobian = tracking.pose.jacobian
    links, payload = max(1 + s.estimate[MASS], 0.5), max(s.estimate[PAYLOAD], 0.0)
    mass_matrix(tracking.chain, tracking.pose, tracking.ones, s.inertia)
    for i in range(n):
        for j in range(n):
            carried = payload * dot(vector(jacobian[i]), vector(jacobian[j]))
            s.inertia[i, j] = links * s.inertia[i, j] + carried
        s.inertia[i, i] += s.drives.rotor_inertia[i]


@compiled
def _law(box: Sequence[State], signals: Array, age: float, torque: Array) -> None:
    """τ = M r̈ + c + g + Y θ + R r̈ + F sign ṙ + D ṙ − M̂ (λ ė + K s + b), where s = ė + λ e.

    θ, R, F and D adapt along their regressors, and db = γ s takes up what they cannot explain.
    """
    s, tracking = box[0], box[0].tracking
    observe(tracking, signals, age)
    reference, n = tracking.reference, tracking.chain.joints
    for i in range(n):
        s.surface[i] = tracking.error_rate[i] + s.slope[i] * tracking.error[i]
        s.bias[i] += TIME_STEP * s.bias_rate * s.surface[i]
        s.correction[i] = s.slope[i] * tracking.error_rate[i] + s.damping[i] * s.surface[i]
        s.correction[i] += s.bias[i]
    _adapted_inertia(s)
    inverse_dynamics(tracking, reference.velocity, reference.acceleration)
    carried = add(vector(tracking.motion.hand_acceleration), SUPPORT)
    for i in range(n):
        s.regressor[PAYLOAD, i] = dot(vector(tracking.pose.jacobian[i]), carried)
        s.regressor[MASS, i] = tracking.feedforward[i]
        tracking.feedback[i] = 0.0
        for j in range(n):
            tracking.feedback[i] -= s.inertia[i, j] * s.correction[j]
        _adapt_drive(s, i)
    factorise(s.inertia, n)
    for which in range(2):
        _adapt(s, which, s.payload_rate if which == PAYLOAD else s.mass_rate)
        for i in range(n):
            tracking.feedforward[i] += s.estimate[which] * s.regressor[which, i]
    add_drives(s.drives, tracking)
    command(tracking, torque)


class AdaptiveComputedTorque(Baseline):
    state_type, law = State, _law

    def _prepare(self) -> None:
        mass = self.schema.mass.sum()
        self.state.floor[:] = GRAVITY**2 / mass, GRAVITY**2 * mass / 100

    @classmethod
    def _own_guess(cls, arm: Arm, delay: float, gearing: float) -> Gains:
        rate = bandwidth(delay)
        return {
            "slope": np.full(arm.joints, rate),
            "damping": np.full(arm.joints, rate),
            "payload_rate": rate**2 / 4,
            "mass_rate": rate**2 / 40,
            "bias_rate": rate**2 / 100,
            "rotor_rate": rate**2 / 8,
            "friction_rate": rate**2 / 30,
            "viscosity_rate": rate**2 / 100,
            **guess_drives(arm, gearing),
        }
