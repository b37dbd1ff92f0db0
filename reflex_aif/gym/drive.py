"""The agent drives the motors or the muscles itself, in place of our brain and reflexes."""

import copy
import math
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from reflex_aif.arm.model import Arm
from reflex_aif.checks import check_whole, finite
from reflex_aif.chooser.state import Policy, Target
from reflex_aif.compiled import Array
from reflex_aif.errors import InputError
from reflex_aif.gym.episodes import Episodes, Observation, Step
from reflex_aif.gym.held import HeldDrive
from reflex_aif.scene.complete import scene_arm
from reflex_aif.scene.schema import Scene
from reflex_aif.simulation import SceneSource, Simulation
from reflex_aif.task.poses import angle_between
from reflex_aif.world.muscular import MuscularWorld

MAX_TICKS_PER_STEP = 1000
HALF_REWARD_DISTANCE = 0.05  # m
HALF_REWARD_ANGLE = math.radians(20)
HALF_REWARD_FORCE = 0.5  # of the force that is asked for
_ROUND_OFF = 1e-4  # how far past its bound a wrapper that rescales in float32 may put an action
_LARGEST = float(np.finfo(np.float32).max)  # noise and pushes leave the senses no real bound


def _at_random(policy: Sequence[Policy], targets: Sequence[Target], draw: float) -> int:
    return int(draw * len(targets))


class MotorDrive(Episodes):
    """An action is a number from −1 to 1 a joint or muscle, held for `ticks_per_step` ms.

    It spans ±`max_torque` (N m; the effort limits by default), or excitations from 0 to 1.

    The reward is Δt d₀ / (d₀ + d): the step's length in s, weighted by nearness. d is the true
    hand's distance from the target that the agent last saw, and d₀ is `HALF_REWARD_DISTANCE`.
    Whatever else the target asks adds to d, as `_shortfall` says.
    It is never negative, so ending an episode early never pays.

    An observation is a dictionary of float32 arrays:

    - `position`, `velocity`, `force`: each joint's or muscle's, as late and noisy as the senses.
    - `hand`, `hand_velocity`: worked out from those. On the human arm they are the cursor's, and
      are zero while `visible` is 0.
    - `target`, `time_left`: where the hand should be, and the seconds until it is expected there.

    A scene with other goals adds these, which are zero while that goal is not asked for:

    - `target_rotation`, to compare with `hand_rotation`: matrices, row by row.
    - `target_moves`, `target_age`, `target_velocity`: while a target moves, `target` is its last
      frame, which is that many seconds old. The velocity is filtered from the frames.
    - `target_is_posture`, `target_posture`, and `target_force`.
    - `via_left`, `target_via`: how many points are yet to be passed, and their x, y, z in order.

    Targets are drawn evenly, unless the scene takes them in turn or has a cue.
    """

    def __init__(
        self,
        scene: SceneSource = "human-targets",
        changes: Mapping[str, Any] | None = None,
        ticks_per_step: int = 10,
        max_torque: ArrayLike | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(scene, changes, render_mode)
        check_whole("ticks_per_step", ticks_per_step, 1, MAX_TICKS_PER_STEP)
        self.ticks_per_step = int(ticks_per_step)
        self.arm = arm = scene_arm(self.scene)
        self._centre, self._span = _drive_range(arm, max_torque)
        self._asked = {key for target in self.scene.targets for key in target.asks}
        self._most_via = max(len(target.via or ()) for target in self.scene.targets)
        self.action_space = spaces.Box(-1, 1, self._span.shape)
        first = self._begin(self.scene)
        self.close()
        self._simulation = None
        self.observation_space = spaces.Dict(
            {name: spaces.Box(-_LARGEST, _LARGEST, value.shape) for name, value in first.items()}
        )

    def action_for(self, drive: ArrayLike) -> Array:
        """The action that comes nearest to these torques or excitations."""
        return np.array(np.clip((np.asarray(drive) - self._centre) / self._span, -1, 1))

    def _checked(self, action: Any) -> Array:
        level = finite(action, "the action")
        if level.shape != self._span.shape or (largest := abs(level).max()) > 1 + _ROUND_OFF:
            raise InputError(
                f"the action is {action!r}, and should be {len(self._span)} numbers from -1 to 1. "
                "gymnasium.wrappers.ClipAction clips larger ones"
            )
        return level.clip(-1, 1) if largest > 1 else level.copy()

    def _take(self, action: Array) -> Step:
        self._held.drive = self._centre + self._span * action
        simulation, asked = self._episode, copy.copy(self._held)  # the goal that the agent last saw
        began, moving, world = simulation.time, self._moving_goal, simulation.world
        before, radius = world.hand_position, self.scene.targets[simulation.target or 0].radius
        info = self._advance(simulation, self.ticks_per_step)
        if moving is not None:
            asked.goal = moving if (now := self._moving_goal) is None else now
        info["distance"] = math.dist(world.hand_position, asked.goal)
        if info["diverged"]:
            return {k: np.nan_to_num(v) for k, v in self._observe().items()}, 0.0, True, False, info
        if asked.via is self._held.via:
            self._held.pass_by(before, world.hand_position, radius)
            asked.via = self._held.via
        nearness = HALF_REWARD_DISTANCE / (HALF_REWARD_DISTANCE + self._shortfall(asked))
        return self._observe(), (simulation.time - began) * nearness, False, simulation.done, info

    def _shortfall(self, asked: HeldDrive) -> float:
        """d: the way left to go, by the via-points that are left, and only across a force.

        d₀ is added for each `HALF_REWARD_ANGLE` of the hand's orientation, or of a posture's worst
        joint, and for each `HALF_REWARD_FORCE` by which a force is off.
        """
        world, more = self._episode.world, 0.0
        route = [world.hand_position, *asked.via, asked.goal]
        if size := math.hypot(*asked.force):
            along = asked.force / size
            route[-1] = asked.goal + along * (along @ (route[-2] - asked.goal))
            more += abs(float(world.contact_force @ along) / size + 1) / HALF_REWARD_FORCE
        if asked.posture is not None and "posture" in self._asked:
            off = (world.joint_position - asked.posture) / self.arm.travel
            more += abs(off).max() / HALF_REWARD_ANGLE
        elif asked.rotation is not None:
            hand = self.arm.hand_rotation(world.joint_position)
            more += angle_between(hand, asked.rotation) / HALF_REWARD_ANGLE
        return float(sum(map(math.dist, route, route[1:])) + HALF_REWARD_DISTANCE * more)

    @property
    def _episode(self) -> Simulation:
        return cast(Simulation, self._simulation)

    @property
    def _moving_goal(self) -> Array | None:
        """Where it truly is, if the goal moves."""
        run = self._episode
        return run.target_positions[run.target] if self._held.quarry else None

    def _begin(self, scene: Scene) -> Observation:
        self._held = held = HeldDrive(self.arm, len(self._span))
        rule = None if scene.cue else _at_random
        self._simulation = Simulation(scene, lambda _: held, rule)
        return self._observe()

    def _observe(self) -> Observation:
        world = self._episode.world
        if isinstance(world, MuscularWorld):
            senses = world.afferents
            visible = np.isfinite(senses.seen[:, 0])
            hand, motion = np.where(visible[:, None], senses.seen, 0.0)
            sight = {"visible": visible}
        else:
            senses, sight = world.senses, {}
            hand = self.arm.hand_position(senses.position)
            motion = self.arm.jacobian(senses.position) @ senses.velocity
        position, velocity, force = senses.signals
        values = {
            "position": position,
            "velocity": velocity,
            "force": force,
            "hand": hand,
            "hand_velocity": motion,
            "target": self._held.goal,
            "time_left": [self._held.time_left],
            **sight,
        }
        if "rpy" in self._asked:
            wanted = self._held.rotation
            values["hand_rotation"] = self.arm.hand_rotation(position).ravel()
            values["target_rotation"] = np.zeros(9) if wanted is None else wanted.ravel()
        if "velocity" in self._asked:
            values |= self._held.motion
        if "posture" in self._asked:
            posture = self._held.posture
            values["target_is_posture"] = [posture is not None]
            values["target_posture"] = np.zeros(self.arm.joints) if posture is None else posture
        if "via" in self._asked:
            via = self._held.via
            values["via_left"] = [len(via)]
            values["target_via"] = np.pad(via.ravel(), (0, 3 * self._most_via - via.size))
        if "force" in self._asked:
            values["target_force"] = self._held.force
        return {name: np.array(value, np.float32) for name, value in values.items()}


def _drive_range(arm: Arm, max_torque: ArrayLike | None) -> tuple[float, Array]:
    """The drive at an action of 0, and how much more there is at 1."""
    if arm.muscles:
        if max_torque is not None:
            raise InputError("max_torque is for motors, and this arm has muscles. Remove it")
        return 0.5, np.full(len(arm.muscles.names), 0.5)
    if max_torque is None:
        if not np.isfinite(arm.effort).all():
            raise InputError("the arm's file leaves a joint with no effort limit. Give max_torque")
        return 0.0, arm.effort
    span = finite(max_torque, "max_torque")
    span = arm.per_joint(span if span.ndim else np.full(arm.joints, span), "max_torque")
    if (span <= 0).any():
        raise InputError(f"max_torque is {max_torque!r}, and should be more than zero")
    return 0.0, np.minimum(span, arm.effort)
