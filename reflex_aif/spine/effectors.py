"""What turns the spine's drive into its output: a robot's motors, or pools of motor neurons."""

from reflex_aif.arm.algebra import clip
from reflex_aif.arm.model import Arm
from reflex_aif.arm.muscles import (
    CATCH_UP_TIME,
    Muscles,
    PerMuscle,
    activate,
    response_time,
    strength,
)
from reflex_aif.compiled import Array, inner
from reflex_aif.descending import Prediction
from reflex_aif.inference.delay import slot
from reflex_aif.parts import Part
from reflex_aif.spine.reflex import Spine

TENDON_WEIGHT = 0.3


class Motors(Part):
    """A motor makes the torque that it is asked for, so the spine's copy stands for its tendon."""

    def innervate(self, spine: Spine, arm: Arm) -> None:
        spine.direction, n = 1.0, arm.joints
        spine.least[:n], spine.most[:n] = -arm.effort, arm.effort

    def excite(self, spine: Spine, predicted: Prediction, out: Array) -> None:
        for i in range(spine.channels):
            out[i] = spine.sent[slot(spine.ticks)][i] = spine.drive[i]


class MotorPools(Part):
    """Alpha motor neurons: the excitation that brings each muscle to the force that is wanted."""

    muscles: Muscles
    activation: PerMuscle  # as the spine expects it, from a copy of its own output
    force: PerMuscle  # N, expected from that

    def innervate(self, spine: Spine, arm: Arm) -> None:
        spine.direction, spine.tendon_weight = -1.0, TENDON_WEIGHT
        if arm.muscles:
            spine.most[: arm.channels] = arm.muscles.fill(self.muscles).peak_force[: arm.channels]

    def excite(self, spine: Spine, predicted: Prediction, out: Array) -> None:
        length, speed = predicted.coming_position, predicted.coming_velocity
        fire(self, spine.drive, length, speed, spine.time_step, out)
        for m in range(spine.channels):
            spine.sent[slot(spine.ticks)][m] = self.force[m]


@inner
def fire(
    pools: MotorPools, force: Array, length: Array, speed: Array, dt: float, out: Array
) -> None:
    """u = a + (a* − a) τ / τ₀, from 0 to 1, where a* gives the force at this stretch.

    So a rise in force starts with a burst, and a fall can only wait for the muscle to relax.
    """
    for m in range(pools.muscles.count):
        capacity, passive = strength(pools.muscles, m, length[m], speed[m])
        wanted, now = (force[m] - passive) / max(capacity, 1.0), pools.activation[m]
        rate = response_time(now, wanted) / max(CATCH_UP_TIME, dt)
        out[m] = clip(now + (wanted - now) * rate, 0.0, 1.0)
        pools.activation[m] = activate(now, out[m], 0.0, dt)
        pools.force[m] = pools.activation[m] * capacity + passive
