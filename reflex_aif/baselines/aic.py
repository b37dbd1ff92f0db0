"""The active-inference controller of Pezzato, Ferrari & Hernández Corbato (2020), and ReAIC."""

from collections.abc import Sequence

import numpy as np

from reflex_aif.arm.algebra import clip
from reflex_aif.arm.chain import PerJoint
from reflex_aif.arm.model import Arm
from reflex_aif.baselines.base import Baseline, Gains, joint_servo
from reflex_aif.baselines.tracking import Tracking, command, gravity, observe
from reflex_aif.compiled import Array, Record, compiled
from reflex_aif.limits import TIME_STEP


class State(Record):
    """Only ratios of precisions matter, so that of the sensed position, Πq, is 1."""

    tracking: Tracking
    belief_rate: float  # κμ
    action_rate: PerJoint  # κa
    velocity_precision: PerJoint  # Πv
    goal_precision: PerJoint  # Πμ
    goal_rate_precision: float  # Πμ′
    attraction: PerJoint  # k
    position: PerJoint  # μ
    velocity: PerJoint  # μ′
    acceleration: PerJoint  # μ″
    action: PerJoint  # u


@compiled
def _law(box: Sequence[State], signals: Array, age: float, torque: Array) -> None:
    """Each joint's beliefs and action descend free energy by explicit Euler steps.

        ε0 = μ′ + k μ        ε1 = μ″ + k μ′
        dμ  = μ′ + κμ [Πq (q − μ) − Πμ ε0]
        dμ′ = μ″ + κμ [Πv (v − μ′) − Πμ ε0 − Πμ′ ε1]
        dμ″ = −κμ Πμ′ ε1
        du  = −κa [Πv (v − μ′) + Πq (q − μ)]

    q, v and the beliefs are measured from the reference. For a goal that stands still that is the
    published law, which would trail a moving one by 1/k seconds.
    Gravity is added to u, as the published robot does for itself.
    """
    s, tracking = box[0], box[0].tracking
    observe(tracking, signals, age)
    gravity(tracking)
    rate = s.belief_rate
    for i in range(tracking.chain.joints):
        # Each error, weighted by its precision.
        q = tracking.error[i] - s.position[i]
        v = s.velocity_precision[i] * (tracking.error_rate[i] - s.velocity[i])
        e0 = s.goal_precision[i] * (s.velocity[i] + s.attraction[i] * s.position[i])
        e1 = s.goal_rate_precision * (s.acceleration[i] + s.attraction[i] * s.velocity[i])
        s.position[i] += TIME_STEP * (s.velocity[i] + rate * (q - e0))
        s.velocity[i] += TIME_STEP * (s.acceleration[i] + rate * (v - e0 - e1))
        s.acceleration[i] -= TIME_STEP * rate * e1
        effort = tracking.chain.effort[i]
        s.action[i] = clip(s.action[i] - TIME_STEP * s.action_rate[i] * (q + v), -effort, effort)
        tracking.feedback[i] = s.action[i]
    command(tracking, torque)


class AIC(Baseline):
    """Beliefs are drawn to the goal at k = 1/s, and action makes the senses agree with them."""

    state_type, law = State, _law

    def _prepare(self) -> None:
        self.state.attraction[:] = 1.0

    @classmethod
    def _own_guess(cls, arm: Arm, delay: float, gearing: float) -> Gains:
        """With quick beliefs the law is PID: damping κa/κμ, and stiffness 2 κa Πμ."""
        (stiffness, damping), belief_rate = joint_servo(arm, delay, gearing), 500.0
        return {
            "belief_rate": belief_rate,
            "action_rate": belief_rate * damping,
            "velocity_precision": np.ones(arm.joints),
            "goal_precision": stiffness / (2 * belief_rate * damping),
            "goal_rate_precision": 0.001,
        }


class ReAIC(AIC):
    """The same law, with the attraction k as a gain."""

    @classmethod
    def _own_guess(cls, arm: Arm, delay: float, gearing: float) -> Gains:
        attraction = np.full(arm.joints, 1.5 if gearing else 0.2)
        return super()._own_guess(arm, delay, gearing) | {"attraction": attraction}
