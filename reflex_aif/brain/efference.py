"""From the copy of the drive to the torque that acted: lag · dτ/dt = u − τ."""

import math

from reflex_aif.brain.state import Efference
from reflex_aif.compiled import inner
from reflex_aif.inference.delay import slot


@inner
def replay(copy: Efference, n: int, start: float, end: float, dt: float) -> None:
    """Follow the torque from `start` to `end`, with its mean and their derivatives in the lag."""
    lag, seconds = max(copy.lag, 1e-6), end - start
    for i in range(n):
        if start == 0.0:
            copy.torque[i] = copy.sent[slot(0)][i]
        copy.mean[i], copy.change[i], copy.mean_by_lag[i] = 0.0, copy.torque[i], copy.by_lag[i]
    start, end = start - copy.dead_time, end - copy.dead_time
    for tick in range(math.floor(start / dt + 1e-6), math.ceil(end / dt - 1e-6)):
        span = min((tick + 1) * dt, end) - max(tick * dt, start)
        kept, sent = math.exp(-span / lag), copy.sent[slot(tick)]
        for i in range(n):
            gap = kept * (copy.torque[i] - sent[i])
            copy.torque[i] = sent[i] + gap
            copy.by_lag[i] = kept * copy.by_lag[i] + gap * span / (lag * lag)
            copy.mean[i] += sent[i] * span / seconds
    for i in range(n):
        copy.change[i] = copy.torque[i] - copy.change[i]
        copy.mean[i] -= lag * copy.change[i] / seconds
        gained = copy.by_lag[i] - copy.mean_by_lag[i]
        copy.mean_by_lag[i] = -(copy.change[i] + lag * gained) / seconds
