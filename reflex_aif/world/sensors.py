"""A joint's sensors, which are quantised, noisy, biased and late, and which can fail."""

import math
from typing import Annotated

import numpy as np

from reflex_aif.arm.chain import PerJoint
from reflex_aif.compiled import Array, Indices, Record, inner
from reflex_aif.inference.delay import slot
from reflex_aif.limits import HISTORY, MAX_JOINTS
from reflex_aif.protocol import FORCE, POSITION, VELOCITY, Signals
from reflex_aif.world.hardware import Hardware

NOISE_BLOCK = 256  # ticks of noise drawn at a time
VELOCITY_NOISE = 20.0  # 1/s: the velocity's noise, for each rad of `proprioception.noise`


class Sensors(Record):
    lag: int  # ticks by which the afferents are late
    encoder_step: PerJoint
    noise: Signals  # standard deviations
    bias: Signals  # NaN for a sense that is lost
    frozen: Annotated[Indices, (3, MAX_JOINTS)]
    draws: Annotated[Array, (NOISE_BLOCK * 3 * MAX_JOINTS,)]  # standard normal
    nerve: Annotated[Array, (HISTORY, 3, MAX_JOINTS)]  # afferents on their way


def fit_sensors(sensors: Sensors, hardware: Hardware, noise: float) -> None:
    h, n = hardware, len(hardware.lag)
    sensors.encoder_step[:n] = h.encoder_step
    sensors.bias[:, :n] = h.position_bias, h.velocity_bias, h.force_bias
    sensors.noise[POSITION, :n] = np.hypot(h.position_noise, noise)
    sensors.noise[VELOCITY, :n] = np.hypot(h.velocity_noise, VELOCITY_NOISE * noise)
    sensors.noise[FORCE, :n] = h.force_noise


@inner
def measure(sensors: Sensors, q: Array, v: Array, torque: Array, tick: int, out: Array) -> None:
    """Take this tick's sample, and put out the one that arrives now."""
    n = out.shape[1]
    taken, last = sensors.nerve[slot(tick)], sensors.nerve[slot(tick - 1)]
    arriving = sensors.nerve[slot(tick - sensors.lag)]
    for i in range(n):
        truth, step = (q[i], v[i], torque[i]), sensors.encoder_step[i]
        for sense in range(3):
            draw = sensors.draws[((tick % NOISE_BLOCK) * n + i) * 3 + sense]
            reading = truth[sense] + sensors.bias[sense, i] + sensors.noise[sense, i] * draw
            if sense == POSITION and step:
                reading = step * np.floor(reading / step + 0.5)
            if sensors.frozen[sense, i] and tick:
                reading = last[sense, i]
            taken[sense, i] = reading
            out[sense, i] = arriving[sense, i]


def break_sensor(sensors: Sensors, sense: int, joint: int, kind: str, size: float) -> None:
    if kind == "frozen":
        sensors.frozen[sense, joint] = True
    elif kind == "noisy":
        sensors.noise[sense, joint] = math.hypot(sensors.noise[sense, joint], size)
    else:
        sensors.bias[sense, joint] += size if kind == "offset" else math.nan
