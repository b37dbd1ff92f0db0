"""Filling in the defaults that depend on the arm, or on other keys."""

from reflex_aif.arm.catalogue import load_arm, read_arm
from reflex_aif.arm.model import Arm
from reflex_aif.scene.derived import with_derived
from reflex_aif.scene.schema import Scene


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
    values = {
        "arm.hand": arm.hand_name,
        "arm.start": arm.start.tolist(),
        "task.window": task.judged_after,
        "task.return_time": task.back_after,
    }
    names = {f"targets.{i}.name": f"target {i}" for i in range(len(scene.targets))}
    return with_derived(scene, values | names)
