"""What a brain holds from one tick to the next."""

from typing import Annotated

from reflex_aif.arm.chain import Chain, JointByJoint, PerJoint, Point, Pose
from reflex_aif.arm.dynamics import Motion
from reflex_aif.compiled import Array, Record
from reflex_aif.descending import Prediction
from reflex_aif.inference.errors import Errors
from reflex_aif.inference.gaussian import MAX_BELIEFS, Gaussian
from reflex_aif.inference.motion import Step
from reflex_aif.limits import HISTORY, MAX_JOINTS
from reflex_aif.protocol import Signals

BLIND, MISTIMED, LOST = 1, 2, 3  # the alarms

Orders = Annotated[Array, (2, MAX_JOINTS)]  # position and velocity
JointLine = Annotated[Array, (HISTORY, MAX_JOINTS)]


class Imagined(Record):
    """The body schema, run at one q, v and a with the believed causes."""

    q: PerJoint
    v: PerJoint
    a: PerJoint
    slip: PerJoint  # the share of its friction that each joint meets, from −1 to 1
    cautious: bool  # an inertia that is in doubt counts as small, and otherwise as large
    pose: Pose
    motion: Motion
    link_factors: PerJoint
    payload: float
    inertia: JointByJoint  # M
    viscosity: PerJoint  # D
    friction: PerJoint
    friction_doubt: PerJoint  # its standard deviation
    sure_friction: PerJoint  # as much of it as is credible
    forces: Errors  # Y: a row a joint, with the torque for one unit of each cause
    torque: PerJoint  # Y θ


class Afferents(Record):
    """The joints' position, velocity and torque, as they have reached the brain."""

    latest: Signals  # the last sample that had anything in it. NaN where a sense is not trusted
    time: float  # at which that was taken
    fresh: bool  # it arrived at this tick
    variance: Signals  # of each channel's noise
    velocity_lag: float  # s, as believed
    velocity_lag_belief: int  # where it is among the beliefs; 0 if it is not
    seen: Point  # the hand, at this tick; otherwise NaN
    seen_time: float
    sighted: float  # the last time that a trusted camera showed the hand
    tract: Annotated[Array, (HISTORY, 3, MAX_JOINTS)]  # on their way up


class Efference(Record):
    """The brain's copy of the torque that left the spine, and what the motors made of it."""

    sent: JointLine
    lag: float  # s, as believed
    dead_time: float
    lag_belief: int  # where they are among the beliefs
    dead_time_belief: int
    torque: PerJoint  # at the time of the latest sample
    by_lag: PerJoint  # its derivative in the lag
    mean: PerJoint  # over the step that ended then
    mean_by_lag: PerJoint
    change: PerJoint  # over that step


class Expectation(Record):
    """The motion that the priors call for. It runs `lead` ahead, as the drive takes that to act."""

    tick: int  # the latest
    time: float
    step: float  # s for which an acceleration holds
    motion: Orders  # q* and v*
    acceleration: PerJoint
    torque: PerJoint  # that it takes
    inertia: PerJoint  # of each joint
    hand: Point
    offset: Point  # from the felt hand to the believed one, which is the one that goals are about
    remaining: Point  # from that hand to the goal
    error: Point  # and to its path
    lag: Point  # the path's velocity, less the hand's
    pull: Point  # the path's acceleration
    by_posture: bool  # the goal is a posture, and the hand has none
    pressing: bool  # the hand is meant to be in contact, or has yielded to one
    press: Point  # the goal's force, while the hand is to keep its place across that
    swaying: bool
    sway: Annotated[Array, (3, 3)]  # the position, velocity and acceleration of that about the goal
    released: bool  # that contact has just gone
    imagined: bool  # none of this is happening
    astray: float  # how far the hand is from its path, in arm lengths
    progress: float  # the share of the path's duration that has passed, up to 1
    moving: bool  # a reach is planned or under way
    rested: float  # the time at which the last one was due to end
    relaxed: bool  # no goal is held
    unhurried: bool  # the goal may be out of reach
    conflict: float  # the free energy of its last update
    work: float  # J that the joints are expected to have done so far, braking included


class Brain(Record):
    schema: Chain
    length: float  # m, of the arm
    travel: PerJoint  # see `Arm.travel`
    time_step: float
    period: int  # ticks from one update of the beliefs to the next
    ticks: int  # done so far
    age: float  # s, of the afferents when they reach the spine
    seen_age: float
    reaction_time: float  # s from a new goal to setting out
    tract_ticks: int  # from there to the brain
    allows_for_delay: bool
    learns: bool

    afferents: Afferents
    efference: Efference
    belief: Gaussian  # q, then v, then the causes
    put_by: Annotated[Array, (2, MAX_BELIEFS)]  # their variance and drift, while it does not learn
    payload_belief: int  # where each is among them
    contact_belief: int
    contact: Point  # the believed force on the hand
    belief_time: float
    accelerations: JointLine  # as perception foresaw them
    unexplained: PerJoint  # the variance of the torque that no cause explains
    startle: PerJoint  # the square of the torque by which the last step was a surprise
    least_unexplained: float
    unfamiliarity: float  # the inferred factor on the spread of a force field, from 1 up
    sliding: PerJoint  # each joint's direction over the last step; 0 if it may have been at rest
    grip: PerJoint  # the torque that its friction was foreseen to take
    held: PerJoint  # 1 if that was enough to stop it

    expected: Expectation
    lead: float  # s
    effector_lead: float  # the part of it that is known beforehand
    travelled: Annotated[Array, (HISTORY, 2, MAX_JOINTS)]  # Σ of the expected steps, at each tick
    gap: Orders  # expected less perceived, at `belief_time`
    sensory_precision: float
    prior_precision: float
    goal_rate: float  # Ω
    alertness: float  # a factor on `sensory_precision`

    reflex_precision: float
    reflex_gain: float
    steadiness: float  # a factor on the reflexes' bandwidth
    effector_delay: float  # s that a reflex loop loses in the effector, besides the lag
    predicts_force: bool
    loop_delay: float  # s, around a reflex arc
    stiffness: PerJoint  # of each joint's own reflex
    bandwidth: float  # ω, of the reflexes
    bracing: PerJoint  # the part of their torque that only offsets gravity and viscosity
    corrections: JointLine  # the drive beyond that and the expected motion's
    long_loop: PerJoint  # the torque that the brain adds for senses that the spine cannot trust
    prediction: Prediction  # in terms of joints
    alarm: int  # why the arm must stop, if it must
    surprise: float  # F of perception's last update

    body: Imagined  # room to work in, from here on
    errors: Errors
    step: Step
    intention: Gaussian  # about the expected acceleration
    toppling: JointByJoint
    factors: JointByJoint
    intended: PerJoint  # the expected velocity, at the time of the latest sample
    unforeseen: PerJoint  # the sensed acceleration, less the foreseen
    blur: PerJoint  # the variance of its noise
