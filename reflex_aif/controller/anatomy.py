"""The parts of each kind of nervous system. To add a sense, a cause or a prior, list it here."""

from reflex_aif.brain.causes.bias import Bias
from reflex_aif.brain.causes.contact import Contact
from reflex_aif.brain.causes.field import Field
from reflex_aif.brain.causes.friction import Friction
from reflex_aif.brain.causes.hand_force import HandForce
from reflex_aif.brain.causes.lag import DeadTime, Lag
from reflex_aif.brain.causes.links import Links
from reflex_aif.brain.causes.load import Load
from reflex_aif.brain.causes.payload import Payload
from reflex_aif.brain.causes.rotors import Rotors
from reflex_aif.brain.causes.velocity_lag import VelocityLag
from reflex_aif.brain.causes.viscosity import Viscosity
from reflex_aif.brain.long_loop import LongLoop
from reflex_aif.brain.priors.clearance import Clearance
from reflex_aif.brain.priors.force import Force
from reflex_aif.brain.priors.goal import Goal
from reflex_aif.brain.priors.limits import Limits
from reflex_aif.brain.priors.orientation import Orientation
from reflex_aif.brain.priors.position import Position
from reflex_aif.brain.priors.posture import Posture
from reflex_aif.brain.priors.stillness import Stillness
from reflex_aif.brain.priors.sway import Sway
from reflex_aif.brain.senses.camera import Camera
from reflex_aif.brain.senses.clock import Clock
from reflex_aif.brain.senses.currents import Currents
from reflex_aif.brain.senses.cursor import Cursor
from reflex_aif.brain.senses.encoders import Encoders
from reflex_aif.brain.senses.faults import Faults
from reflex_aif.brain.senses.joints import Joints
from reflex_aif.brain.senses.spindles import Spindles
from reflex_aif.brain.senses.tendons import Tendons
from reflex_aif.brain.senses.tremor import Tremor
from reflex_aif.parts import Anatomy
from reflex_aif.spine.effectors import MotorPools, Motors


class Robot(Anatomy):
    encoders: Encoders
    faults: Faults
    joints: Joints
    force_bias: Currents
    camera: Camera
    clock: Clock
    tremor: Tremor

    links: Links
    payload: Payload
    hand_force: Contact
    load: Load
    rotor_inertia: Rotors
    friction: Friction
    viscosity: Viscosity
    bias: Bias
    lag: Lag
    dead_time: DeadTime
    velocity_lag: VelocityLag

    sway: Sway
    goal: Goal
    force: Force
    position: Position
    orientation: Orientation
    posture: Posture
    limits: Limits
    clearance: Clearance

    long_loop: LongLoop
    motors: Motors


class Person(Anatomy):
    spindles: Spindles
    joints: Joints
    motor_noise: Tendons
    cursor: Cursor

    links: Links
    payload: Payload
    hand_force: HandForce
    bias: Bias
    field: Field

    goal: Goal
    position: Position
    posture: Posture
    limits: Limits
    stillness: Stillness

    pools: MotorPools
