"""All that passes from brain to spine: predictions of the afferents, and their precisions."""

from reflex_aif.arm.chain import JointByJoint, PerJoint
from reflex_aif.compiled import Record

# A reflex arc's fixed assumptions about what one more N m of drive does to its afferents. They set
# the units of the precisions, and cancel in the drive.
POSITION_PER_DRIVE = 1e-3  # rad/(N m)
VELOCITY_PER_DRIVE = 2e-2  # rad/s/(N m)
DRIVE_PRECISION = 0.1  # (N m)⁻², shared between the force prediction and a prior of no drive
ARC_TIME = 0.003  # s in which the drive follows the errors


class Prediction(Record):
    # Of the afferents that are now arriving
    position: PerJoint
    velocity: PerJoint
    # Of those that will set out when the drive now leaving takes effect
    coming_position: PerJoint
    coming_velocity: PerJoint
    force: PerJoint

    position_precision: JointByJoint
    velocity_precision: JointByJoint
    force_precision: float
    tonic_precision: float  # 1/s: that of the position error's integral, over that of the error
