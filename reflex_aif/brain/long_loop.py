"""The long loop: the brain foresees the gap that the late reflexes will leave, and closes it too.

A reflex arc acts on old news, so its delay limits its gain. The brain knows what drive is on its
way, and can carry the gap forward to the moment at which the next drive will act (Smith 1957).
"""

import math

from reflex_aif.arm.algebra import clip
from reflex_aif.arm.chain import PerJoint
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Term
from reflex_aif.descending import ARC_TIME
from reflex_aif.inference.delay import slot
from reflex_aif.protocol import POSITION, VELOCITY

PHASE = 1.5  # rad of the loop's delay that the forward model is trusted to make up
TOP_BANDWIDTH = 90.0  # rad/s
PER_TICK = 0.25  # rad


class LongLoop(Term):
    planned: PerJoint  # the part of the drive that the expected motion called for

    def notice(self, brain: Brain) -> None:
        """The rest of the last tick's drive was a correction."""
        if brain.ticks:
            step = brain.time_step / (brain.time_step + ARC_TIME) if brain.ticks > 1 else 1.0
            last = slot(brain.ticks - 1)
            for i in range(brain.schema.joints):
                planned = brain.prediction.force[i] - brain.long_loop[i] + brain.bracing[i]
                self.planned[i] += step * (planned - self.planned[i])
                brain.corrections[last, i] = brain.efference.sent[last, i] - self.planned[i]

    def correct(self, brain: Brain) -> None:
        """Add the reflex law at a higher ω and the foreseen gap, less the one at the sensed gap."""
        n, dt, gap, slow = brain.schema.joints, brain.time_step, brain.gap, brain.bandwidth
        rho = brain.reflex_precision * brain.reflex_gain * brain.predicts_force
        top = TOP_BANDWIDTH * math.sqrt(clip(rho, 1.0, 2.0))
        fastest = min(PHASE / brain.loop_delay, top, PER_TICK / dt)
        omega = max(brain.steadiness**2 * fastest, slow)
        stiffness, viscosity = 0.7 * omega * omega, 1.4 * omega
        ahead = brain.ticks * dt - brain.belief_time + brain.lead
        gain = min(rho, 1.0) * (1 - (slow / omega) ** 4)
        by_position = stiffness - 0.7 * slow * slow
        by_velocity = viscosity + stiffness * ahead - 1.4 * slow
        for i in range(n):
            for j in range(n):
                wanted = by_position * gap[POSITION, j] + by_velocity * gap[VELOCITY, j]
                brain.long_loop[i] += gain * brain.body.inertia[i, j] * wanted
        for back in range(min(int((ahead - ARC_TIME) / dt + 0.5), brain.ticks)):
            effect = dt * (viscosity + stiffness * (ARC_TIME + (back + 0.5) * dt))
            effect += 0.0 if back else ARC_TIME * (viscosity + stiffness * ARC_TIME / 2)
            correction = brain.corrections[slot(brain.ticks - 1 - back)]
            for i in range(n):
                brain.long_loop[i] -= gain * effect * correction[i]
