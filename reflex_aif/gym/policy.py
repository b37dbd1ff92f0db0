"""Our controller as an agent of the motor-drive environment, to set beside a trained one."""

import math
from typing import Any

import gymnasium
import numpy as np

from reflex_aif.arm.solid import rpy_of
from reflex_aif.compiled import Array
from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.errors import InputError
from reflex_aif.gym.drive import MotorDrive
from reflex_aif.gym.episodes import Observation
from reflex_aif.limits import MAX_DELAY, RATE, SLOWEST_RATE, TIME_STEP, ticks
from reflex_aif.protocol import Senses
from reflex_aif.scene.sections import CameraSection
from reflex_aif.scene.seen import show_things


class ActiveInferencePolicy:
    """Call it with each observation of one episode, and it returns the action.

    The controller acts once a step. If that is slower than it can go, it acts several times on
    samples interpolated between the last two observations, and its mean drive is held.

    It is shown the scene's seen obstacles, which are not among the observations. It gets no
    instructions, so it is never told to relax or to ignore a clamped cursor.
    """

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        if not isinstance(drive := env.unwrapped, MotorDrive):
            raise InputError("ActiveInferencePolicy takes one ReflexAif/MotorDrive-v0 environment")
        self._env, scene = drive, drive.scene
        count = math.ceil(drive.ticks_per_step * SLOWEST_RATE / RATE)
        rate = count * RATE / drive.ticks_per_step
        self.controller = ActiveInference(
            drive.arm, rate, **scene.controller.model_dump(exclude_defaults=True)
        )
        self.controller.lesion(**scene.lesions.model_dump())
        show_things(scene, self.controller)
        delays = scene.proprioception.delay, scene.vision.delay
        self._age, self._seen_age = (ticks(delay) / RATE + (count - 1) / rate for delay in delays)
        if max(self._age, self._seen_age) > MAX_DELAY:
            raise InputError(
                f"a step and the senses' delay come to over {MAX_DELAY} s. Lower ticks_per_step"
            )
        self._shares = np.arange(1, count + 1)[:, None, None] / count
        self._target = drive.arm.hand_position(drive.arm.start).astype(np.float32)
        self._time_left, self._target_noise = 0.0, (scene.camera or CameraSection()).noise
        self._last: tuple[Array, Array] | None = None

    def __call__(self, observation: Observation) -> Array:
        self._heed(observation)
        felt = np.array([observation[name] for name in ("position", "velocity", "force")], float)
        seen = np.full((2, 3), math.nan)
        if self.controller.muscular:
            shown = observation["visible"] > 0
            seen[shown] = np.array([observation["hand"], observation["hand_velocity"]])[shown]
        last, self._last = self._last or (felt, seen), (felt, seen)
        feelings, sights = (
            old + self._shares * (new - old) for old, new in zip(last, self._last, strict=True)
        )
        drives = [
            self.controller.act(Senses(q, v, force, self._age, sight, self._seen_age))
            for (q, v, force), sight in zip(feelings, sights, strict=True)
        ]
        return self._env.action_for(np.mean(drives, axis=0))

    def _heed(self, observation: Observation) -> None:
        """Pass on a new goal, or a new frame of one that moves."""
        target, left = observation["target"].copy(), float(observation["time_left"][0])
        moved, renewed = (target != self._target).any(), left > self._time_left
        self._target, self._time_left = target, left
        if not (moved or renewed):
            return
        rotation = observation.get("target_rotation", np.zeros(9)).astype(float).reshape(3, 3)
        rpy = rpy_of(rotation) if rotation.any() else None
        duration, arm, absent = max(left, TIME_STEP), self._env.arm, np.zeros(1)
        if observation.get("target_is_posture", absent)[0]:
            posture = observation["target_posture"].astype(float).clip(arm.lower, arm.upper)
            self.controller.reach_posture(posture, duration)
        elif observation.get("target_moves", absent)[0]:
            if renewed:
                self.controller.pursue(duration, rpy)
            if moved:
                age = min(float(observation["target_age"][0]), MAX_DELAY)
                self.controller.see_target(target, age, self._target_noise)
        else:
            count = int(observation.get("via_left", absent)[0])
            via = observation.get("target_via", absent)[: 3 * count].reshape(-1, 3)
            self.controller.reach(target, duration, rpy, observation.get("target_force"), via)
