"""One arm on one kind of hardware, and the short runs that a controller makes on it."""

import itertools
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array
from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.errors import InputError
from reflex_aif.limits import RATE, ticks
from reflex_aif.protocol import Factory
from reflex_aif.scene.complete import scene_arm
from reflex_aif.scene.files import load_scene
from reflex_aif.simulation import Simulation
from reflex_aif.world.hardware import hardware_of

WAIT = 0.1  # s before a reach
MOVEMENT_TIME = 0.8  # s, or more if the arm's speed or strength needs it
SETTLING_TIME = 1.0  # s after a reach or a push
PUSH_TIME = 0.1  # s
_SPAN = 0.2  # of the arm's length, that a reach aims to cover
_WIDEST = 0.4  # rad, that any joint need turn for it


class Run(NamedTuple):
    """A row a millisecond."""

    q: Array
    v: Array
    hand: Array
    command: Array  # as asked for, before the motors clip it


class Bench:
    """`arm` and `hardware` are those tables of a scene."""

    def __init__(
        self, factory: Factory, arm: Mapping[str, Any], hardware: Mapping[str, Any]
    ) -> None:
        scene = load_scene({"arm": arm, "targets": [{"position": [0, 0, 0]}]})
        if scene.arm.is_human:
            raise InputError("the contract is for arms with motors. Choose a robot, or a URDF")
        self.factory, self.arm = factory, scene_arm(scene)
        self.home, self.target = self.arm.hand_position(self.arm.start), _target(self.arm)
        self.distance = float(np.linalg.norm(self.target - self.home))
        self._duration = ActiveInference(self.arm).time_needed(self.target, MOVEMENT_TIME)
        self._scene = load_scene(
            {
                "arm": arm,
                "hardware": hardware,
                "task": {"order": "cycle", "trials": 1, "hold_time": WAIT},
                "targets": [{"position": self.target.tolist()}],
                "record": {"rate": RATE},
            }
        )
        hardware_of(self.arm, self._scene.hardware)  # refused here, and not blamed on a controller

    @cached_property
    def plain(self) -> Run:
        """The reach, with nothing to hinder it."""
        return self.reach()

    def reach(
        self, changes: Mapping[str, Any] | None = None, told: Arm | None = None, slower: float = 1.0
    ) -> Run:
        """`told` is the schema that the controller gets, if that is not the true arm."""
        duration = slower * self._duration
        timing = {"task.movement_time": duration, "task.window": duration + SETTLING_TIME}
        return self._play(WAIT + duration + SETTLING_TIME, {**timing, **(changes or {})}, told)

    def hold(self, push: Array | None = None) -> Run:
        """With no goal given, and perhaps this force on the hand for a moment."""
        seconds = WAIT + PUSH_TIME + SETTLING_TIME
        changes: dict[str, Any] = {"task.hold_time": seconds + WAIT}
        if push is not None:
            changes["interventions"] = [
                {"time": WAIT, "key": "push", "value": push.tolist()},
                {"time": WAIT + PUSH_TIME, "key": "push", "value": [0.0, 0.0, 0.0]},
            ]
        return self._play(seconds, changes, None)

    def _play(self, seconds: float, changes: Mapping[str, Any], told: Arm | None) -> Run:
        scene = load_scene(self._scene, changes)
        commands = np.empty((ticks(seconds) - 1, self.arm.joints))  # it ends before the way back
        with Simulation(scene, lambda arm: self.factory(told or arm)) as simulation:
            for command in commands:
                simulation.step()
                command[:] = simulation.world.drive
            trace = simulation.results().trace
        return Run(
            trace["joint_position"], trace["joint_velocity"], trace["hand_position"], commands
        )


def _target(arm: Arm) -> Array:
    """The hand's place in a posture well inside the joints' ranges, so it can be reached."""
    levers, home = arm.jacobian(arm.start) * arm.travel, arm.hand_position(arm.start)
    low, high = (arm.start + arm.lower) / 2, (arm.start + arm.upper) / 2
    places = []
    for direction in itertools.product((1.0, -1.0), repeat=3):
        shares = direction @ levers
        shares /= max(abs(shares).max(), 1e-12)
        turn = _SPAN * arm.length / max(float(np.linalg.norm(levers @ shares)), 1e-12)
        posture = arm.start + min(turn, _WIDEST) * shares * arm.travel
        places.append(arm.hand_position(posture.clip(low, high)))
    return max(places, key=lambda place: round(float(np.linalg.norm(place - home)), 9))
