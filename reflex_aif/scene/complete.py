"""Filling in the defaults that depend on the arm, or on other keys."""

from reflex_aif.arm.catalogue import load_arm
from reflex_aif.arm.model import Arm
from reflex_aif.scene.schema import Scene


def scene_arm(scene: Scene) -> Arm:
    """The arm as its file describes it: the brain's body schema."""
    arm = scene.arm
    return load_arm(arm.model, arm.hand, arm.start, arm.base_rpy, arm.base, arm.mass)


def completed(scene: Scene, arm: Arm) -> Scene:
    task = scene.task
    if isinstance(scene.world.mass_scale, tuple):
        arm.per_joint(scene.world.mass_scale, "world.mass_scale")
    for i, pulse in enumerate(scene.pulses):
        arm.per_joint(pulse.torque, f"pulses.{i}.torque")
    return scene.model_copy(
        update={
            "arm": scene.arm.model_copy(
                update={"hand": arm.hand_name, "start": tuple(arm.start.tolist())}
            ),
            "task": task.model_copy(
                update={"window": task.judged_after, "return_time": task.back_after}
            ),
            "targets": tuple(
                target.model_copy(update={"name": target.name or f"target {i}"})
                for i, target in enumerate(scene.targets)
            ),
        }
    )
