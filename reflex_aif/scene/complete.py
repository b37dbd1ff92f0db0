"""Filling in the defaults that depend on the arm, or on other keys."""

import math
from collections.abc import Sequence

import numpy as np

from reflex_aif.arm.catalogue import load_arm, read_arm
from reflex_aif.arm.model import Arm
from reflex_aif.arm.tool import pointing_down
from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.errors import InputError
from reflex_aif.scene.cubes import errand_time
from reflex_aif.scene.derived import with_derived
from reflex_aif.scene.schema import Scene
from reflex_aif.scene.sections import Task
from reflex_aif.scene.seen import show_things
from reflex_aif.scene.target import Target

PRESSING_TIME = 0.6  # s more in the window, to find the surface and let the force settle


def scene_arm(scene: Scene) -> Arm:
    """The arm as its file describes it: the brain's body schema."""
    arm = scene.arm
    return load_arm(arm.model, arm.hand, arm.start, arm.base_rpy, arm.base, arm.mass)


def simulated_arm(scene: Scene) -> Arm:
    """The arm of a run that is over. Release 0.1 ran angles that `scene_arm` refuses."""
    arm = scene.arm
    return read_arm(arm.model, arm.hand, arm.start, arm.base_rpy, arm.base, arm.mass)


def completed(scene: Scene, arm: Arm) -> Scene:
    task = scene.task
    if isinstance(scene.world.mass_scale, tuple):
        arm.per_joint(scene.world.mass_scale, "world.mass_scale")
    for i, pulse in enumerate(scene.pulses):
        arm.per_joint(pulse.torque, f"pulses.{i}.torque")
    for i, fault in enumerate(scene.faults):
        if (fault.joint or 0) >= arm.joints:
            raise InputError(
                f"faults.{i}.joint is {fault.joint}, but the joints are 0 to {arm.joints - 1}"
            )
    scene = with_derived(scene, _posture_places(scene, arm))
    task = task.model_copy(update={"movement_time": _slowest_reach(scene, arm)})
    pressing = PRESSING_TIME * any("force" in target.asks for target in scene.targets)
    window = round(task.judged_after + pressing + scene.vision.lag + (scene.feedback_delay or 0), 6)
    if scene.cubes:
        window = errand_time(task.movement_time, scene.heft)
    values = {
        "arm.hand": arm.hand_name,
        "arm.start": arm.start.tolist(),
        "task.window": window,
        "task.return_time": round(task.back_after + scene.vision.lag, 6),
    }
    names = {f"targets.{i}.name": f"target {i}" for i in range(len(scene.targets))}
    return with_derived(scene, values | names)


def _posture_places(scene: Scene, arm: Arm) -> dict[str, list[float]]:
    places = {}
    for i, target in enumerate(scene.targets):
        if target.posture:
            posture = arm.within_limits(target.posture, f"targets.{i}.posture")
            places[f"targets.{i}.position"] = arm.hand_position(posture).tolist()
    return places


def _slowest_reach(scene: Scene, arm: Arm) -> float:
    """The time that the default window and return allow for, to the next 50 ms."""
    asked = scene.task.movement_time
    if arm.muscles or {"window", "return_time"} <= scene.task.model_fields_set:
        return asked
    brain = ActiveInference(arm)
    show_things(scene, brain)
    needed = max(_time_for(target, brain, asked) for target in _goals(scene, arm))
    return asked if needed == asked else math.ceil(20 * needed) / 20


def _goals(scene: Scene, arm: Arm) -> Sequence[Target]:
    if not scene.cubes:
        return scene.targets
    places = [target.position for target in scene.targets]
    places.append((*scene.cubes.to, places[0][2]))
    return [Target(position=place, rpy=pointing_down(arm)) for place in places]


def _time_for(target: Target, brain: ActiveInference, asked: float) -> float:
    """For the way there, or the way back if that is longer."""
    if target.posture:
        return brain.time_to_posture(target.posture, asked)
    travel = np.multiply(target.velocity or 0.0, Task(movement_time=asked).judged_after)
    place, via = target.position + travel, target.via or ()
    there = brain.time_needed(place, asked, target.rpy, via)
    if not target.rpy:
        return there
    arm, turned = brain.schema, ActiveInference(brain.schema)
    turned.reach(place, there, target.rpy, via=via)
    posture = turned.anticipate(there).clip(arm.lower, arm.upper)
    return max(there, brain.time_to_posture(posture, asked))
