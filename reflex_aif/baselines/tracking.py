"""What every baseline is given each tick: a reference, errors from it, and a way to the motors."""

from typing import Annotated

from reflex_aif.arm.algebra import clip
from reflex_aif.arm.chain import Chain, PerJoint, Pose, place
from reflex_aif.arm.dynamics import Motion, joint_torques, move
from reflex_aif.baselines.reference import Reference, advance
from reflex_aif.compiled import Array, Record, inner
from reflex_aif.limits import HISTORY, MAX_JOINTS, RATE, TIME_STEP
from reflex_aif.protocol import POSITION, VELOCITY

ACCELERATION = 2  # the row after those two


class Tracking(Record):
    ticks: int  # done so far
    chain: Chain
    reference: Reference
    position_smoothing: float  # s: time constants of the low-pass filters on e and ė
    velocity_smoothing: float
    lead: float  # s by which the feedforward is extrapolated, for the motors' lag
    past: Annotated[Array, (HISTORY, 3, MAX_JOINTS)]  # r, ṙ and r̈
    taken: int  # the row of `past` that is as old as the senses
    error: PerJoint  # e = q − r, both as old as the senses
    error_rate: PerJoint  # ė
    posture: PerJoint  # r + e: the sensed posture, carried forward to now along the reference
    pose: Pose  # at that posture
    motion: Motion
    ones: PerJoint
    feedforward: PerJoint  # this tick's torque, in two parts
    feedback: PerJoint
    last_feedforward: PerJoint
    last_torque: PerJoint
    squared_changes: float  # of the torque from tick to tick, summed over joints and ticks


@inner
def observe(tracking: Tracking, signals: Array, age: float) -> None:
    """Step the reference, and compare the senses with what it was when they were taken."""
    reference = tracking.reference
    advance(reference, tracking.chain, tracking.ticks * TIME_STEP)
    tracking.taken = max(tracking.ticks - int(age * RATE + 0.5), 0) % HISTORY
    now, then = tracking.past[tracking.ticks % HISTORY], tracking.past[tracking.taken]
    position_share = TIME_STEP / (TIME_STEP + tracking.position_smoothing)
    velocity_share = TIME_STEP / (TIME_STEP + tracking.velocity_smoothing)
    for i in range(tracking.chain.joints):
        now[POSITION, i], now[VELOCITY, i] = reference.position[i], reference.velocity[i]
        now[ACCELERATION, i] = reference.acceleration[i]
        error = signals[POSITION, i] - then[POSITION, i]
        rate = signals[VELOCITY, i] - then[VELOCITY, i]
        tracking.error_rate[i] += velocity_share * (rate - tracking.error_rate[i])
        # Carried on by its rate, the position's error is smoothed without being made late.
        carried = tracking.error[i] + TIME_STEP * rate
        tracking.error[i] = carried + position_share * (error - carried)
        tracking.posture[i] = reference.position[i] + tracking.error[i]
    place(tracking.chain, tracking.posture, tracking.pose)


@inner
def command(tracking: Tracking, torque: Array) -> None:
    """End the tick with τ = (1 + lead · d/dt) feedforward + feedback, within the effort limits."""
    for i in range(tracking.chain.joints):
        ahead, effort = tracking.feedforward[i], tracking.chain.effort[i]
        if tracking.ticks:
            ahead += tracking.lead * RATE * (ahead - tracking.last_feedforward[i])
        torque[i] = clip(ahead + tracking.feedback[i], -effort, effort)
        if tracking.ticks:
            tracking.squared_changes += (torque[i] - tracking.last_torque[i]) ** 2
        tracking.last_feedforward[i], tracking.last_torque[i] = tracking.feedforward[i], torque[i]
    tracking.ticks += 1


@inner
def inverse_dynamics(tracking: Tracking, v: Array, a: Array) -> None:
    """Make the feedforward M a + c + g, at the present posture."""
    move(tracking.chain, tracking.pose, v, a, tracking.motion)
    joint_torques(tracking.chain, tracking.pose, tracking.motion, tracking.feedforward)


@inner
def gravity(tracking: Tracking) -> None:
    inverse_dynamics(tracking, tracking.reference.zeros, tracking.reference.zeros)
