"""The unbiased active-inference controller, u-AIC, of Baioumy, Pezzato and others (2021)."""

from collections.abc import Sequence

from reflex_aif.arm.algebra import clip
from reflex_aif.arm.chain import PerJoint
from reflex_aif.arm.model import Arm
from reflex_aif.baselines.base import Baseline, Gains, bandwidth, joint_servo
from reflex_aif.baselines.tracking import Tracking, command, gravity, observe
from reflex_aif.compiled import Array, Record, compiled
from reflex_aif.limits import TIME_STEP


class State(Record):
    """Only ratios of precisions matter, so that of the sensed position, Πq, is 1."""

    tracking: Tracking
    belief_rate: float  # κμ
    velocity_precision: float  # Πv
    prior_precision: float  # Πμ
    prior_velocity_precision: float  # Πμ′
    stiffness: PerJoint  # Kp
    damping: PerJoint  # Kd
    integral: PerJoint  # Ki
    position: PerJoint  # μ
    velocity: PerJoint  # μ′
    prior_position: PerJoint  # μ + h μ′, of the step before
    prior_velocity: PerJoint
    stored: PerJoint  # the integral's torque


@compiled
def _law(box: Sequence[State], signals: Array, age: float, torque: Array) -> None:
    """Filter the senses without regard to the goal, then apply PID to the beliefs.

    dμ  = κμ [Πq (q − μ) − Πμ (μ − μprev − h μ′prev)]
    dμ′ = κμ [Πv (v − μ′) − Πμ′ (μ′ − μ′prev)]
    u   = g − Kp μ − Kd μ′ − Ki ∫ μ, the integral clipped to the effort limit

    q, v and the beliefs are measured from the reference, so the filter does not trail it.
    """
    s, tracking = box[0], box[0].tracking
    observe(tracking, signals, age)
    gravity(tracking)
    step = TIME_STEP * s.belief_rate
    for i in range(tracking.chain.joints):
        q, v = s.position[i], s.velocity[i]
        s.position[i] += step * (
            tracking.error[i] - q - s.prior_precision * (q - s.prior_position[i])
        )
        s.velocity[i] += step * (
            s.velocity_precision * (tracking.error_rate[i] - v)
            - s.prior_velocity_precision * (v - s.prior_velocity[i])
        )
        s.prior_position[i], s.prior_velocity[i] = q + TIME_STEP * v, v
        q, v, effort = s.position[i], s.velocity[i], tracking.chain.effort[i]
        s.stored[i] = clip(s.stored[i] + TIME_STEP * s.integral[i] * q, -effort, effort)
        tracking.feedback[i] = -(s.stiffness[i] * q + s.damping[i] * v + s.stored[i])
    command(tracking, torque)


class UnbiasedAIC(Baseline):
    state_type, law = State, _law

    @classmethod
    def _own_guess(cls, arm: Arm, delay: float, gearing: float) -> Gains:
        stiffness, damping = joint_servo(arm, delay, gearing)
        return {
            "belief_rate": 800.0,
            "velocity_precision": 1.0,
            "prior_precision": 0.1,
            "prior_velocity_precision": 0.05,
            "stiffness": stiffness,
            "damping": damping,
            "integral": stiffness * bandwidth(delay) / (20 if gearing else 200),
        }
