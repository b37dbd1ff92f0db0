"""Operational-space control (Khatib 1987), with integral action."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.algebra import (
    ZERO,
    Vector,
    add,
    dot,
    factorise,
    scale,
    solve,
    store,
    subtract,
    vector,
)
from reflex_aif.arm.chain import JointByJoint, PerJoint, Point
from reflex_aif.arm.dynamics import mass_matrix
from reflex_aif.arm.model import Arm
from reflex_aif.baselines.base import Baseline, Gains, bandwidth
from reflex_aif.baselines.drives import Drives, add_drives, guess_drives
from reflex_aif.baselines.tracking import Tracking, command, inverse_dynamics, observe
from reflex_aif.compiled import Array, Record, compiled, inner
from reflex_aif.limits import MAX_JOINTS, TIME_STEP
from reflex_aif.protocol import checked_triple

TRAILING = 8.0  # 1/s, at which the reference follows a hand that exerts a force


class State(Record):
    tracking: Tracking
    drives: Drives
    stiffness: float  # Kp, 1/s²
    damping: float  # Kd, 1/s
    integral: float  # Ki, 1/s³
    null_stiffness: float  # Np
    null_damping: float  # Nd
    regularisation: float  # δ, 1/kg: keeps Λ finite at a singular posture
    stored: Point  # ∫ x̃
    push: float  # f, N, for the hand to exert
    along: Point  # d, the direction of that
    arrival: float  # s, from which it does
    spare: PerJoint  # a₀; room to work in, from here on
    force: Point
    inertia: JointByJoint
    yielding: Annotated[Array, (3, MAX_JOINTS)]  # J M⁻¹
    mobility: Annotated[Array, (3, 3)]  # Λ⁻¹


@inner
def _hand_force(s: State) -> None:
    """Turn `force` from an acceleration of the hand into a force, by Λ = (J M⁻¹ Jᵀ + δ I)⁻¹."""
    tracking, n = s.tracking, s.tracking.chain.joints
    jacobian = tracking.pose.jacobian
    factorise(s.inertia, n)
    for k in range(3):
        for i in range(n):
            s.yielding[k, i] = jacobian[i, k]
        solve(s.inertia, s.yielding[k], n)
        for m in range(k + 1):
            s.mobility[k, m] = s.regularisation if k == m else 0.0
            for i in range(n):
                s.mobility[k, m] += s.yielding[k, i] * jacobian[i, m]
    factorise(s.mobility, len(s.force))
    solve(s.mobility, s.force, len(s.force))


@inner
def _across(direction: Vector, x: Vector) -> Vector:
    return subtract(x, scale(dot(direction, x), direction))


@compiled
def _law(box: Sequence[State], signals: Array, age: float, torque: Array) -> None:
    """τ = M (r̈ + a₀) + c + g + Jᵀ Λ (−Kp x̃ − Kd J ė − Ki ∫ x̃ − J a₀).

    x̃ is the hand's error. a₀ = −Np e − Nd ė holds the spare joints to the reference, which keeps
    them within their limits; the last term confines it to the null space. As J r̈ + J̇ ṙ = ẍ*,
    the hand's error obeys the PID's equation alone. M includes the rotors, and the joints' drag
    is added.

    To exert a force, Jᵀ f d is added, and x̃ and its integral lose their parts along d. This is
    Khatib's hybrid control, with the force's loop left open. Along d the reference trails the hand,
    and the damping acts on the hand's own velocity.
    """
    s, tracking = box[0], box[0].tracking
    observe(tracking, signals, age)
    reference, jacobian, n = tracking.reference, tracking.pose.jacobian, tracking.chain.joints
    along = vector(s.along) if s.push and tracking.ticks * TIME_STEP > s.arrival else ZERO
    off = subtract(vector(tracking.pose.hand), vector(reference.pose.hand))
    gone, off = dot(along, off), _across(along, off)
    speed = dot(along, vector(reference.motion.hand_velocity))
    store(s.stored, _across(along, add(vector(s.stored), scale(TIME_STEP, off))))
    for k in range(3):
        s.force[k] = -s.stiffness * off[k] - s.integral * s.stored[k] - s.damping * speed * along[k]
        reference.drift[0, k] += TIME_STEP * TRAILING * gone * along[k]
    for i in range(n):
        spare = -s.null_stiffness * tracking.error[i] - s.null_damping * tracking.error_rate[i]
        s.spare[i] = spare
        for k in range(3):
            s.force[k] -= jacobian[i, k] * (s.damping * tracking.error_rate[i] + spare)
    mass_matrix(tracking.chain, tracking.pose, tracking.ones, s.inertia)
    for i in range(n):
        s.inertia[i, i] += s.drives.rotor_inertia[i]
        tracking.feedback[i] = 0.0
        for j in range(n):
            tracking.feedback[i] += s.inertia[i, j] * s.spare[j]
    _hand_force(s)
    for i in range(n):
        for k in range(3):
            tracking.feedback[i] += jacobian[i, k] * (s.force[k] + s.push * along[k])
    inverse_dynamics(tracking, reference.velocity, reference.acceleration)
    add_drives(s.drives, tracking)
    command(tracking, torque)


class OperationalSpace(Baseline):
    state_type, law = State, _law

    def reach(
        self,
        target: ArrayLike,
        duration: float = 0.6,
        rpy: ArrayLike | None = None,
        force: ArrayLike | None = None,
        *,
        via: ArrayLike = (),
    ) -> None:
        push = np.zeros(3) if force is None else checked_triple(force, "force")
        super().reach(target, duration, rpy, via=via)
        if size := np.linalg.norm(push):
            state = self.state
            state.push, state.along[:], state.arrival = size, push / size, self._now + duration

    def _turn(self, rpy: ArrayLike | None, duration: float) -> None:
        self.state.push = 0.0
        super()._turn(rpy, duration)

    @classmethod
    def _own_guess(cls, arm: Arm, delay: float, gearing: float) -> Gains:
        rate = bandwidth(delay)
        return {
            "stiffness": rate**2 / 2,
            "damping": 1.4 * rate,
            "integral": rate**3 / (12 if gearing else 60),
            "null_stiffness": rate**2 / 4,
            "null_damping": rate,
            "regularisation": 0.05 / float(arm.mass.sum()),
            **guess_drives(arm, gearing),
        }
