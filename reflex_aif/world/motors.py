"""Motors, which follow their commands late and only up to their limits."""

from typing import Annotated

import numpy as np

from reflex_aif.arm.algebra import clip
from reflex_aif.arm.chain import PerJoint
from reflex_aif.compiled import Array, Indices, Record, inner
from reflex_aif.inference.delay import slot
from reflex_aif.limits import HISTORY, MAX_JOINTS, RATE, TIME_STEP
from reflex_aif.world.hardware import Hardware


class Motors(Record):
    dead_ticks: Annotated[Indices, (MAX_JOINTS,)]
    # The share of the gap to its command that a motor has left after a tick, and on average in it
    retained: PerJoint
    mean_retained: PerJoint
    commands: Annotated[Array, (HISTORY, MAX_JOINTS)]
    last: PerJoint  # torque, at the end of the last tick
    torque: PerJoint  # the mean over it


def fit_motors(motors: Motors, hardware: Hardware) -> None:
    n = len(hardware.lag)
    motors.dead_ticks[:n] = np.round(hardware.dead_time * RATE)
    steps = TIME_STEP / np.maximum(hardware.lag, 1e-300)
    motors.retained[:n] = np.exp(-steps)
    motors.mean_retained[:n] = -np.expm1(-steps) / steps * (hardware.lag > 0)


@inner
def respond(motors: Motors, drive: Array, effort: Array, tick: int) -> None:
    """lag · dτ/dt = u(t − dead time) − τ. The first command is already in force at the start."""
    for i in range(len(drive)):
        motors.commands[slot(tick)][i] = clip(drive[i], -effort[i], effort[i])
        command = motors.commands[slot(tick - motors.dead_ticks[i])][i]
        gap = motors.last[i] - command if tick else 0.0
        motors.torque[i] = command + motors.mean_retained[i] * gap
        motors.last[i] = command + motors.retained[i] * gap
