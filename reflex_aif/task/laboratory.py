"""Running a protocol: each trial's cursor and forces, and what is measured of its reach."""

import math

import numpy as np

from reflex_aif.arm.solid import frame
from reflex_aif.compiled import Array
from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.protocol import Controller
from reflex_aif.scene.laboratory import Block
from reflex_aif.scene.schema import Scene
from reflex_aif.world.world import World

LABORATORY_COLUMNS = (
    ("block", int),
    ("catch", int),
    ("hand_angle_deg", float),
    ("aim_deg", float),
    ("implicit_deg", float),
    ("sideways_error", float),
    ("channel_force", float),
    ("peak_speed", float),
)


def uses_laboratory(scene: Scene) -> bool:
    return scene.arm.is_human or bool(scene.blocks or scene.wall)


class Laboratory:
    """The agent is told only whether to heed the cursor, as a participant would be."""

    def __init__(self, scene: Scene, world: World, controller: Controller) -> None:
        self._scene, self._lab = scene, world.apparatus
        self._agent = controller if isinstance(controller, ActiveInference) else None
        self._blocks = scene.all_blocks
        self._firsts = np.cumsum([0, *(block.trials for block in self._blocks)])
        self._catches: set[int] = set()
        random = np.random.default_rng([scene.seed, int.from_bytes(b"catch")])
        for first, block in zip(self._firsts, self._blocks, strict=False):
            count = round(block.catch * block.trials)
            self._catches.update(first + random.choice(block.trials, count, replace=False))
        world.use_apparatus()
        self._lab.offset[:] = scene.vision.offset
        if scene.wall and scene.arm.is_human:
            self._lab.wall_position[:] = scene.wall.position
            self._lab.wall_normal[:] = np.divide(scene.wall.normal, math.hypot(*scene.wall.normal))
        self.hold()

    def _block(self, trial: int) -> int:
        return int(np.searchsorted(self._firsts, trial, "right")) - 1

    def in_turn(self, trial: int) -> int:
        """The target, when they are taken in turn."""
        index = self._block(trial)
        if targets := self._blocks[index].targets:
            return targets[int(trial - self._firsts[index]) % len(targets)]
        return trial % len(self._scene.targets)

    def hold(self) -> None:
        """At the start position the cursor is true."""
        lab = self._lab
        lab.hidden, lab.rotation, lab.clamped = not self._scene.vision.visible, 0.0, False
        if self._agent:
            self._agent.heed_cursor(True)

    def begin(self, trial: int, target: Array) -> None:
        lab, index, catch = self._lab, self._block(trial), trial in self._catches
        self._now = block = Block(trials=1) if catch else self._blocks[index]
        self._labels = index, catch
        x, y, _ = target - lab.home
        direction = math.atan2(y, x)
        lab.ahead[:] = math.cos(direction), math.sin(direction), 0.0
        lab.curl, lab.channel = block.curl, block.channel
        lab.hidden = lab.hidden or not block.vision
        lab.clamped = block.clamp_deg is not None
        lab.rotation = math.radians(block.clamp_deg or block.rotation_deg)
        lab.cursor[:] = math.nan if block.changes_cursor else lab.cursor  # a change is no velocity
        lab.peak_speed = lab.angle = lab.channel_force = lab.sideways = 0.0
        if self._agent:
            self._agent.heed_cursor(block.heeds_cursor)

    def judged(self, hand: Array) -> Array:
        """The point that has to hit the target: under a rotation the cursor, and else the hand."""
        turn = frame(rpy=(0, 0, math.radians(self._now.rotation_deg)))[:3, :3]
        return np.array(hand + (turn - np.eye(3)) @ (hand - self._lab.home))

    def end(self) -> dict[str, float]:
        """The trial's measures. A cursor that was changed is then hidden for the way back."""
        lab = self._lab
        lab.channel, lab.hidden = False, lab.hidden or self._now.changes_cursor
        planned = self._agent.planned_angles if self._agent else (math.nan, math.nan)
        angles = map(math.degrees, (lab.angle, *planned))
        values = *self._labels, *angles, lab.sideways, lab.channel_force, lab.peak_speed
        return {name: value for (name, _), value in zip(LABORATORY_COLUMNS, values, strict=True)}
