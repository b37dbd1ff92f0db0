"""A world whose arm has muscles, spindles, tendon organs, and a cursor to see."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.arm.muscles import (
    Muscles,
    Musculature,
    PerMuscle,
    Stretch,
    activate,
    strength,
    stretch,
)
from reflex_aif.compiled import Array, Record, bound, compiled
from reflex_aif.inference.delay import slot
from reflex_aif.limits import HISTORY, MAX_MUSCLES, TIME_STEP, ticks
from reflex_aif.protocol import FORCE, POSITION, VELOCITY, Senses
from reflex_aif.world.apparatus import Apparatus, show_cursor
from reflex_aif.world.body import Body
from reflex_aif.world.sensors import NOISE_BLOCK
from reflex_aif.world.world import World

VIBRATION_ILLUSION = 1e-4  # m of length that a spindle reports, for each Hz of vibration
_RECORDED = (
    *("muscle_excitation", "muscle_activation", "muscle_force", "muscle_length"),
    *("spindle_length", "spindle_velocity", "tendon_force"),
)


class Flesh(Record):
    muscles: Muscles
    stretch: Stretch
    sensed: Stretch  # at the noisy posture
    excitation: PerMuscle
    activation: PerMuscle
    force: PerMuscle
    tap: PerMuscle  # m by which a hammer lengthens each muscle
    tap_speed: PerMuscle
    vibration: PerMuscle  # Hz
    noise: Annotated[Array, (NOISE_BLOCK, MAX_MUSCLES)]
    nerve: Annotated[Array, (HISTORY, 3, MAX_MUSCLES)]


@compiled
def contract(box: Sequence[Flesh], bodies: Sequence[Body], drive: Array, torque: Array) -> None:
    """τ = −Rᵀ f. A muscle only pulls."""
    flesh, body = box[0], bodies[0]
    muscles, state = flesh.muscles, flesh.stretch
    stretch(muscles, body.q, body.v, state)
    for j in range(muscles.joints):
        torque[j] = 0.0
    for m in range(muscles.count):
        flesh.excitation[m] = 0.0 if drive[m] < 0 else 1.0 if drive[m] > 1 else drive[m]
        noise = flesh.noise[(body.ticks - 1) % NOISE_BLOCK, m]
        flesh.activation[m] = activate(flesh.activation[m], flesh.excitation[m], noise, TIME_STEP)
        length, speed = state.length[m] + flesh.tap[m], state.speed[m] + flesh.tap_speed[m]
        capacity, passive = strength(muscles, m, length, speed)
        flesh.force[m] = flesh.activation[m] * capacity + passive
        for j in range(muscles.joints):
            torque[j] -= state.arms[m, j] * flesh.force[m]


@compiled
def feel(box: Sequence[Flesh], bodies: Sequence[Body], signals: Array) -> None:
    """Spindles report length and velocity, and tendon organs force, all late."""
    flesh, body = box[0], bodies[0]
    tick = body.ticks - 1
    joints, state = body.sensors.nerve[slot(tick)], flesh.sensed
    stretch(flesh.muscles, joints[POSITION], joints[VELOCITY], state)
    entering, arriving = flesh.nerve[slot(tick)], flesh.nerve[slot(tick - body.sensors.lag)]
    for m in range(flesh.muscles.count):
        illusion = VIBRATION_ILLUSION * flesh.vibration[m]
        entering[POSITION, m] = state.length[m] + flesh.tap[m] + illusion
        entering[VELOCITY, m] = state.speed[m] + flesh.tap_speed[m]
        entering[FORCE, m] = flesh.force[m]
        for row in range(3):
            signals[row, m] = arriving[row, m]


@compiled
def read(box: Sequence[Flesh], signals: Array, labs: Sequence[Apparatus], row: Array) -> None:
    """Each of `_RECORDED` for each muscle, and then the cursor."""
    flesh, count = box[0], box[0].muscles.count
    for m in range(count):
        own = flesh.excitation[m], flesh.activation[m], flesh.force[m], flesh.stretch.length[m]
        for k in range(4):
            row[k * count + m] = own[k]
        for k in range(3):
            row[(4 + k) * count + m] = signals[k, m]
    for k in range(3):
        row[7 * count + k] = labs[0].cursor[k]


class MuscularWorld(World):
    """`drive` holds each muscle's excitation, from 0 to 1. `afferents` are the muscles' senses."""

    def __init__(
        self,
        arm: Arm,
        muscles: Musculature,
        delay: float,
        noise: float,
        seed: np.random.SeedSequence,
        motor_noise: float,
        visual_delay: float,
    ) -> None:
        count = len(muscles.names)
        self._fleshes = Flesh.new()
        self.flesh = self._fleshes[0]
        muscles.fill(self.flesh.muscles)
        self._motor_noise, self._tremor = motor_noise, np.random.default_rng(seed.spawn(1)[0])
        still = np.zeros(count)
        self.afferents = Senses(still, still, still, ticks(delay) * TIME_STEP)
        self.afferents.seen_age = ticks(visual_delay) * TIME_STEP
        super().__init__(arm, delay, noise, seed)
        self._body.chain.effort[:] = math.inf  # the muscles' own strength is the limit
        self.apparatus.lag = ticks(visual_delay)
        self.apparatus.cursor[:] = self.apparatus.retina[0] = math.nan
        torque, self.drive = self.drive, np.zeros(count)
        self._effectors.append(bound(contract, self._fleshes, self._box, self.drive, torque))
        feeling = bound(feel, self._fleshes, self._box, self.afferents.signals)
        feeling()
        seeing = bound(show_cursor, self._apparatuses, self._box, self.afferents.seen)
        self._receptors += [feeling, seeing]
        self.columns |= dict.fromkeys(_RECORDED, (count,)) | {"cursor_position": (3,)}

    def tap(self, motion: Array) -> None:
        """From now on, a hammer adds this stretch and rate of stretch to each muscle."""
        self.flesh.tap[: motion.shape[1]], self.flesh.tap_speed[: motion.shape[1]] = motion

    def vibrate(self, frequency: Array) -> None:
        self.flesh.vibration[: len(frequency)] = frequency

    def readers(self, row: Array) -> list[Callable[[], None]]:
        own = row[-len(_RECORDED) * len(self.drive) - 3 :]
        reader = bound(read, self._fleshes, self.afferents.signals, self._apparatuses, own)
        return [*super().readers(row), reader]

    def _draw_noise(self) -> None:
        super()._draw_noise()
        if self._motor_noise:
            draws = self._tremor.standard_normal((NOISE_BLOCK, MAX_MUSCLES))
            self.flesh.noise[:] = self._motor_noise * draws
