"""Filling in the defaults that depend on the arm, or on other keys."""

import math

from reflex_aif.arm.catalogue import load_arm, read_arm, urdf_path
from reflex_aif.arm.model import Arm
from reflex_aif.arm.skeleton import Skeleton
from reflex_aif.arm.urdf import read_urdf
from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.errors import InputError
from reflex_aif.scene.derived import with_derived
from reflex_aif.scene.schema import ArmSection, Scene


def scene_arm(scene: Scene) -> Arm:
    """The arm as its file describes it: the brain's body schema."""
    arm = scene.arm
    return load_arm(arm.model, arm.hand, arm.start, arm.base_rpy, arm.base, arm.mass)


def simulated_arm(scene: Scene) -> Arm:
    """The arm of a run that is over. Release 0.1 ran angles that `scene_arm` refuses."""
    arm = scene.arm
    return read_arm(arm.model, arm.hand, arm.start, arm.base_rpy, arm.base, arm.mass)


def arm_skeleton(section: ArmSection, arm: Arm) -> Skeleton:
    """The URDF's links, as `arm` carries them."""
    robot = read_urdf(urdf_path(section.model)).below(section.base)
    return Skeleton(robot, arm.hand_name, section.base_rpy)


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
    task = task.model_copy(update={"movement_time": _slowest_reach(scene, arm)})
    values = {
        "arm.hand": arm.hand_name,
        "arm.start": arm.start.tolist(),
        "task.window": task.judged_after,
        "task.return_time": task.back_after,
    }
    names = {f"targets.{i}.name": f"target {i}" for i in range(len(scene.targets))}
    return with_derived(scene, values | names)


def _slowest_reach(scene: Scene, arm: Arm) -> float:
    """The time that the default window and return allow for, to the next 50 ms."""
    asked = scene.task.movement_time
    if arm.muscles or {"window", "return_time"} <= scene.task.model_fields_set:
        return asked
    brain = ActiveInference(arm)
    needed = max(brain.time_needed(target.position, asked) for target in scene.targets)
    return asked if needed == asked else math.ceil(20 * needed) / 20
