"""The expected motion: what the body would be doing if the priors were true.

Its acceleration is inferred from the priors' rows. Nothing here inverts the kinematics.
"""

from reflex_aif.arm.algebra import clip
from reflex_aif.brain.schema import adopt_posture, inverse_dynamics, promptness
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import expect, heed
from reflex_aif.compiled import Array, inner
from reflex_aif.descending import ARC_TIME
from reflex_aif.inference.delay import slot
from reflex_aif.inference.gaussian import descend
from reflex_aif.parts import Anatomy
from reflex_aif.protocol import POSITION, VELOCITY

PRIOR_TIME = 0.004  # s: `prior_precision` is that of a posture expected this long before
LEAD_TIME = 0.05  # s in which the lead follows the believed lag
SLIP_SPEED = 0.003  # rad/s, over which the expected friction builds up
SLIP_GAP = 0.002  # rad off the expected position that does the same
UNSTICKING = 2.0  # times its reflex's stiffness, with which a joint is expected to slide into place


@inner
def move_on(brain: Brain, seconds: float) -> None:
    """dμ/dt = Dμ: each order of the expected motion changes at the one above it."""
    expected = brain.expected
    expected.time += seconds
    for i in range(brain.schema.joints):
        change = seconds * expected.acceleration[i]
        expected.motion[POSITION, i] += seconds * (expected.motion[VELOCITY, i] + change / 2)
        expected.motion[VELOCITY, i] += change


@inner
def advance(brain: Brain) -> None:
    """One tick on. The steps are kept, so that a correction applies to the past as well."""
    motion, brain.expected.tick = brain.expected.motion, brain.ticks
    before, after = brain.travelled[slot(brain.ticks - 1)], brain.travelled[slot(brain.ticks)]
    for order in range(2):
        for i in range(brain.schema.joints):
            after[order, i] = before[order, i] - motion[order, i]
    move_on(brain, brain.time_step)
    for order in range(2):
        for i in range(brain.schema.joints):
            after[order, i] += motion[order, i]


@inner
def recall(brain: Brain, order: int, ago: float, out: Array) -> None:
    """The position or velocity that is now expected of the moment `ago` seconds back."""
    back, tick = (ago + brain.lead) / brain.time_step, brain.expected.tick
    whole, part, line = int(back), back - int(back), brain.travelled
    now, later, earlier = slot(tick), slot(tick - whole), slot(tick - whole - 1)
    for i in range(brain.schema.joints):
        then = (1 - part) * line[later, order, i] + part * line[earlier, order, i]
        out[i] = brain.expected.motion[order, i] - line[now, order, i] + then


@inner
def reconcile(brain: Brain, anatomy: Anatomy) -> None:
    """Draw the expected motion toward the perceived, by their precisions: π / (π + π_prior)."""
    belief, n, gap = brain.belief, brain.schema.joints, brain.gap
    lead = brain.effector_lead + brain.efference.lag + brain.efference.dead_time + ARC_TIME
    change = (lead - brain.lead) * min(brain.expected.step / LEAD_TIME, 1.0)
    move_on(brain, change)
    brain.lead += change
    for order in range(2):
        recall(brain, order, brain.ticks * brain.time_step - brain.belief_time, gap[order])
    prior = brain.prior_precision * PRIOR_TIME / brain.expected.step
    stated = brain.sensory_precision * brain.alertness
    for i in range(n):
        precision = stated / (1 + stated * belief.covariance[i, i])
        for order in range(2):
            gap[order, i] -= belief.mean[order * n + i]
            shift = gap[order, i] * precision / (precision + prior)
            brain.expected.motion[order, i] -= shift
            gap[order, i] -= shift
    heed(anatomy, brain)


@inner
def intend(brain: Brain, anatomy: Anatomy) -> None:
    """Infer the acceleration over the coming step, and the torque that it takes.

    The body is imagined at the middle of the step with no acceleration, so τ = τ₀ + M a.
    """
    body, expected, n = brain.body, brain.expected, brain.schema.joints
    h, a = expected.step, expected.acceleration
    for i in range(n):
        q, v = expected.motion[POSITION, i], expected.motion[VELOCITY, i]
        body.q[i], body.v[i], body.a[i] = q + h / 2 * (v + h / 4 * a[i]), v + h / 2 * a[i], 0.0
        body.slip[i] = 0.0
    adopt_posture(brain, anatomy, True)
    inverse_dynamics(brain, anatomy)
    for i in range(n):
        body.torque[i] += _expected_friction(brain, i) - body.viscosity[i] * h / 2 * a[i]
        body.inertia[i, i] += body.viscosity[i] * h * promptness(body, i, h)
    brain.errors.rows = 0
    expect(anatomy, brain)
    expected.conflict = descend(brain.intention, brain.errors)
    for i in range(n):
        a[i], expected.torque[i] = brain.intention.mean[i], body.torque[i]
        for j in range(n):
            expected.torque[i] += body.inertia[i, j] * brain.intention.mean[j]
        expected.inertia[i] = body.inertia[i, i]
        expected.work += abs(expected.torque[i] * body.v[i]) * h
    for k in range(3):
        expected.hand[k] = body.pose.hand[k]


@inner
def _expected_friction(brain: Brain, i: int) -> float:
    """It opposes the expected velocity or, at rest, the motion that would close the gap."""
    friction = brain.body.sure_friction[i]
    gap = brain.gap[POSITION, i] * min(brain.reflex_gain, 1.0)
    slip = (brain.body.v[i] / SLIP_SPEED + gap / SLIP_GAP) / brain.travel[i]
    return clip(friction * slip + UNSTICKING * brain.stiffness[i] * gap, -friction, friction)


@inner
def attainable(rate: float, brain: Brain) -> float:
    """A rate in 1/s, lowered if need be to what one acceleration a step can follow."""
    return min(rate, 0.35 / brain.expected.step)
