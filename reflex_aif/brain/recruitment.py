"""Sharing a torque out among the muscles."""

import math

from reflex_aif.arm.algebra import factorise, solve
from reflex_aif.arm.chain import JointByJoint, PerJoint
from reflex_aif.arm.muscles import (
    DEACTIVATION_TIME,
    Muscles,
    PerMuscle,
    Stretch,
    strength,
)
from reflex_aif.compiled import Array, Record, inner


class Recruitment(Record):
    """Muscle forces that give a torque."""

    stretch: Stretch
    force: PerMuscle
    least: PerMuscle
    pull: PerJoint  # λ
    shortfall: PerJoint
    gram: JointByJoint


@inner
def share_out(plan: Recruitment, muscles: Muscles, torque: Array, tone: float, dt: float) -> None:
    """The forces f ≥ f₀ with −Rᵀ f = torque that make Σ ((f − f₀) / peak)² least.

    f₀ is the force at the activation `tone`, or what lingers of the last force after `dt`, so an
    antagonist has to cancel a muscle that is slow to relax. The solution is
    f = f₀ + peak² max(0, −R λ), and Newton's method finds λ.
    """
    arms, n = plan.stretch.arms, muscles.joints
    for m in range(muscles.count):
        capacity, passive = strength(muscles, m, plan.stretch.length[m], plan.stretch.speed[m])
        lingering = (plan.force[m] - passive) * math.exp(-dt / DEACTIVATION_TIME)
        plan.least[m] = passive + max(tone * capacity, min(lingering, capacity))
    for _ in range(20):
        for i in range(n):
            plan.shortfall[i] = torque[i]
            for j in range(i + 1):
                plan.gram[i, j] = 0.0
        for m in range(muscles.count):
            weight, useful = muscles.peak_force[m] * muscles.peak_force[m], 0.0
            for i in range(n):
                useful -= arms[m, i] * plan.pull[i]
            plan.force[m] = plan.least[m] + weight * max(useful, 0.0)
            for i in range(n):
                plan.shortfall[i] += arms[m, i] * plan.force[m]
                for j in range(i + 1):
                    plan.gram[i, j] += (
                        weight * arms[m, i] * arms[m, j] * (1.0 if useful >= 0 else 1e-6)
                    )
        missing = 0.0
        for i in range(n):
            missing += abs(plan.shortfall[i])
        if missing < 1e-6:
            return
        factorise(plan.gram, n)
        solve(plan.gram, plan.shortfall, n)
        for i in range(n):
            plan.pull[i] += plan.shortfall[i]
