"""Lets a controller that thinks in joint torques drive an arm with muscles."""

from collections.abc import Sequence

import numpy as np

from reflex_aif.arm.muscles import Musculature, stretch
from reflex_aif.brain.recruitment import Recruitment, share_out
from reflex_aif.compiled import Array, Record, compiled
from reflex_aif.limits import TIME_STEP
from reflex_aif.protocol import POSITION, VELOCITY, Guest, Senses
from reflex_aif.spine.effectors import MotorPools, fire


class _Adapter(Record):
    plan: Recruitment
    pools: MotorPools
    tone: float


@compiled
def _convert(box: Sequence[_Adapter], signals: Array, torque: Array, out: Array) -> None:
    state = box[0]
    muscles, plan = state.pools.muscles, state.plan
    stretch(muscles, signals[POSITION], signals[VELOCITY], plan.stretch)
    share_out(plan, muscles, torque, state.tone, TIME_STEP)
    fire(state.pools, plan.force, plan.stretch.length, plan.stretch.speed, TIME_STEP, out)


class TorqueAdapter:
    """It shares the torque among the muscles as our brain does, with the same co-contraction."""

    def __init__(self, guest: Guest, muscles: Musculature, tone: float) -> None:
        self._guest, self._box, self._count = guest, _Adapter.new(), len(muscles.names)
        muscles.fill(self._box[0].pools.muscles)
        self._box[0].tone = tone

    def act(self, senses: Senses) -> Array:
        torque, excitation = self._guest.act(senses), np.full(self._count, np.nan)
        if np.isfinite(torque).all():
            _convert(self._box, senses.signals, torque, excitation)
        return excitation
