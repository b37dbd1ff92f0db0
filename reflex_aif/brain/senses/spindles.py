"""A person's channels are muscles, whose spindles and tendon organs tell of the joints."""

import math

from reflex_aif.arm.algebra import factorise, solve
from reflex_aif.arm.chain import JointByJoint, PerJoint
from reflex_aif.arm.model import Arm
from reflex_aif.arm.muscles import CATCH_UP_TIME, MuscleByJoint, Muscles, Stretch, stretch
from reflex_aif.brain.parameters import Lesions, Parameters
from reflex_aif.brain.recruitment import Recruitment, share_out
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Channels
from reflex_aif.compiled import Array, inner
from reflex_aif.descending import Prediction
from reflex_aif.protocol import FORCE, POSITION, VELOCITY

MUSCLE_DELAY = 0.025  # s that a reflex loop is taken to lose in the muscle


class Spindles(Channels):
    muscles: Muscles
    tone: float  # the least activation, for each unit of reflex precision
    bracing: float  # the power of the field's inferred spread that the tone goes as
    felt: PerJoint  # the posture that they last told of
    still: PerJoint
    stretch: Stretch  # there
    inverse: MuscleByJoint  # R⁺ᵀ: the joint motion that best explains a unit of each one's stretch
    gram: JointByJoint
    late: Stretch  # as predicted of the afferents now arriving
    plan: Recruitment

    def prepare(self, brain: Brain, arm: Arm) -> None:
        if arm.muscles:
            arm.muscles.fill(self.muscles)
        self.felt[: arm.joints] = arm.start
        brain.effector_lead, brain.effector_delay = CATCH_UP_TIME, MUSCLE_DELAY

    def tune(self, brain: Brain, keys: Parameters, lesions: Lesions) -> None:
        self.tone, self.bracing = keys.co_contraction, keys.bracing
        brain.tract_ticks = round(keys.cortical_delay / brain.time_step)

    def ascend(self, brain: Brain, afferents: Array, out: Array) -> None:
        """By least squares, about the last posture. Without afferents, about the expected one."""
        muscles = self.muscles
        for _ in range(1 if brain.ticks else 5):
            _linearise(self)
            for j in range(muscles.joints):
                position, velocity, torque = self.felt[j], 0.0, 0.0
                for m in range(muscles.count):
                    position += self.inverse[m, j] * (
                        afferents[POSITION, m] - self.stretch.length[m]
                    )
                    velocity += self.inverse[m, j] * afferents[VELOCITY, m]
                    torque -= self.stretch.arms[m, j] * afferents[FORCE, m]
                out[POSITION, j], out[VELOCITY, j], out[FORCE, j] = position, velocity, torque
                self.felt[j] = brain.prediction.position[j] if math.isnan(position) else position

    def exert(self, brain: Brain, force: Array, out: Array) -> None:
        """τ = −Rᵀ f"""
        for j in range(self.muscles.joints):
            out[j] = 0.0
            for m in range(self.muscles.count):
                out[j] -= self.plan.stretch.arms[m, j] * force[m]

    def recruit(self, brain: Brain, out: Prediction) -> None:
        """Π = R⁺ᵀ Π_joints R⁺ is the gamma drive, which sets the gain of each stretch reflex.

        The entries between antagonists are negative, and that is reciprocal inhibition.
        """
        muscles, joints, motion = self.muscles, brain.prediction, brain.expected.motion
        stretch(muscles, motion[POSITION], motion[VELOCITY], self.plan.stretch)
        tone = min(self.tone * brain.reflex_precision * brain.unfamiliarity**self.bracing, 1.0)
        share_out(self.plan, muscles, joints.force, tone, brain.expected.step)
        for m in range(muscles.count):
            out.force[m] = self.plan.force[m]
            for k in range(muscles.count):
                position = velocity = 0.0
                for i in range(muscles.joints):
                    for j in range(muscles.joints):
                        share = self.inverse[m, i] * self.inverse[k, j]
                        position += share * joints.position_precision[i, j]
                        velocity += share * joints.velocity_precision[i, j]
                out.position_precision[m, k], out.velocity_precision[m, k] = position, velocity

    def predict(self, brain: Brain, out: Prediction) -> None:
        late, coming, motion = self.late, self.plan.stretch, brain.expected.motion
        stretch(self.muscles, brain.prediction.position, brain.prediction.velocity, late)
        stretch(self.muscles, motion[POSITION], motion[VELOCITY], coming)
        for m in range(self.muscles.count):
            out.position[m], out.velocity[m] = late.length[m], late.speed[m]
            out.coming_position[m], out.coming_velocity[m] = coming.length[m], coming.speed[m]


@inner
def _linearise(spindles: Spindles) -> None:
    muscles, arms, n = spindles.muscles, spindles.stretch.arms, spindles.muscles.joints
    stretch(muscles, spindles.felt, spindles.still, spindles.stretch)
    for i in range(n):
        for j in range(i + 1):
            spindles.gram[i, j] = 0.0
            for m in range(muscles.count):
                spindles.gram[i, j] += arms[m, i] * arms[m, j]
    factorise(spindles.gram, n)
    for m in range(muscles.count):
        for j in range(n):
            spindles.inverse[m, j] = arms[m, j]
        solve(spindles.gram, spindles.inverse[m], n)
