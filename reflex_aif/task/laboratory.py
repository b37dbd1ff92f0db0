"""Running a protocol: each trial's cursor and forces, and what is measured of its reach."""

import math

import numpy as np

from reflex_aif.arm.algebra import vector
from reflex_aif.compiled import Array
from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.controller.participant import Briefing
from reflex_aif.protocol import Controller
from reflex_aif.scene.complete import scene_arm
from reflex_aif.scene.schedule import (
    CONDITIONS,
    check_gain,
    place_targets,
    report_draws,
    schedule_of,
)
from reflex_aif.scene.schema import Scene
from reflex_aif.world.apparatus import altered_cursor
from reflex_aif.world.world import World

_MEASURES = ("hand_angle_deg", "aim_deg", "implicit_deg", "reported_aim_deg")
_MEASURES_OF_THE_BODY = ("sideways_error", "channel_force", "peak_speed")
LABORATORY_COLUMNS = (
    ("block", int),
    ("catch", int),
    *((name, float) for name in (*_MEASURES, *_MEASURES_OF_THE_BODY)),
    *CONDITIONS.items(),
)


def uses_laboratory(scene: Scene) -> bool:
    return scene.arm.is_human or bool(scene.blocks or scene.wall)


class Laboratory:
    """The agent is told only what a participant would be."""

    def __init__(self, scene: Scene, world: World, controller: Controller) -> None:
        self._scene, self._lab, self._schedule = scene, world.apparatus, schedule_of(scene)
        self._agent = controller if isinstance(controller, ActiveInference) else None
        self._person = self._agent.participant if self._agent else None
        self._reports = report_draws(scene.seed, scene.task.trials)
        self._check_gains()
        world.use_apparatus()
        self._lab.offset[:] = scene.vision.offset
        if scene.wall and scene.arm.is_human:
            self._lab.wall_position[:] = scene.wall.position
            self._lab.wall_normal[:] = np.divide(scene.wall.normal, math.hypot(*scene.wall.normal))
        self.hold()

    def _check_gains(self) -> None:
        gains, targets = self._schedule.rows["gain"], self._schedule.target
        if (gains < 1).any():
            arm = scene_arm(self._scene)
            for i in np.unique(targets):
                offset = self._scene.targets[i].position - arm.hand_position(arm.start)
                check_gain(arm, gains[targets == i].min(), offset)

    def in_turn(self, trial: int) -> int:
        """The target, when they are taken in turn."""
        return int(self._schedule.target[trial])

    def hold(self) -> None:
        """At the start position the cursor is true, and the hand is free of any channel."""
        self._lab.channel = False
        self._lab.hidden, self._lab.altered = not self._scene.vision.visible, False
        if self._person:
            self._person.brief(Briefing())

    def begin(self, trial: int, target: Array, radius: float) -> None:
        lab, rows, self._trial = self._lab, self._schedule.rows[trial : trial + 1], trial
        place_targets(rows, target - lab.home, radius)
        lab.trial = now = rows[0]
        direction = math.radians(now.target_deg)
        lab.ahead[:] = math.cos(direction), math.sin(direction), 0.0
        lab.curl, lab.channel = 0.0 if now.channel else now.curl, now.channel
        lab.hidden = not now.vision or now.endpoint_only
        mirrored, clamped = not math.isnan(now.mirror_deg), not math.isnan(now.clamp_deg)
        lab.altered = mirrored or clamped or now.rotation_deg != 0 or now.gain != 1
        self._changed = lab.altered or lab.hidden
        if self._changed:
            lab.cursor[:] = math.nan  # a change is no velocity
        lab.peak_speed = lab.angle = lab.channel_force = lab.sideways = 0.0
        if self._person:
            steers = self._scene.task.corrections and not (now.endpoint_only or mirrored)
            aims = not now.aim_straight
            self._person.brief(Briefing(aims, aims and steers, now.report_aim, now.target_radius))
            if now.pause:
                self._person.pause(now.pause)

    @property
    def radius(self) -> float | None:
        """Of this trial's target, if its block gives one."""
        return self._scene.all_blocks[int(self._schedule.block[self._trial])].target_radius

    @property
    def feedback_time(self) -> float | None:
        """s from the onset until the cursor is shown, if that is only after the reach."""
        now, scene = self._lab.trial, self._scene
        if not (now.endpoint_only and now.vision):
            return None
        planning = (self._agent.parameters if self._agent else scene.controller).planning_time
        return scene.vision.delay + planning + scene.task.movement_time + now.feedback_delay

    def show(self) -> None:
        self._lab.hidden = False

    def judged(self, hand: Array) -> Array:
        """The point that has to hit the target: the cursor, but under a clamp the hand."""
        if self._lab.altered and math.isnan(self._lab.trial.clamp_deg):
            return np.array(altered_cursor(self._lab, vector(hand)))
        return hand

    def end(self) -> dict[str, float]:
        """The trial's measures. A cursor that was changed is then hidden for the way back."""
        lab, now, trial, reported = self._lab, self._lab.trial, self._trial, math.nan
        lab.hidden = lab.hidden or self._changed
        planned = self._agent.planned_angles if self._agent else (math.nan, math.nan)
        hand, aim, implicit = map(math.degrees, (lab.angle, *planned))
        if self._agent and now.report_aim:
            reported = aim + self._agent.parameters.report_noise_deg * self._reports[trial]
        values = (
            *(self._schedule.block[trial], self._schedule.catch[trial]),
            *(hand, aim, implicit, reported, lab.sideways, lab.channel_force, lab.peak_speed),
            *self._schedule.rows[trial].item(),
        )
        return {name: value for (name, _), value in zip(LABORATORY_COLUMNS, values, strict=True)}
