"""Setting a scene's world up, and timing the faults of its sensors."""

from collections.abc import Iterator

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.limits import ticks
from reflex_aif.protocol import SENSES
from reflex_aif.scene.schema import Scene
from reflex_aif.world.camera import Camera
from reflex_aif.world.hardware import hardware_of
from reflex_aif.world.muscular import MuscularWorld
from reflex_aif.world.world import World


def build_world(scene: Scene, schema: Arm) -> World:
    arm = schema.loaded(scene.world.payload, scene.world.mass_scale)
    delay, noise = scene.proprioception.delay, scene.proprioception.noise
    [seed] = np.random.SeedSequence(scene.seed).spawn(1)
    if not arm.muscles:
        world = World(arm, delay, noise, seed, hardware_of(schema, scene.hardware, scene.arm.model))
        if scene.things:
            from reflex_aif.arm.surface import collision_hulls  # slow to import

            world.furnish(scene.things, collision_hulls(schema), scene.cube_things)
        return world
    return MuscularWorld(
        arm, arm.muscles, delay, noise, seed, scene.muscles.noise, scene.vision.delay
    )


def sensor_scripts(scene: Scene, world: World) -> list[Iterator[int]]:
    """The camera's, and that of the faults. Call this before the controller is connected."""
    camera = None
    if lens := scene.camera:
        seed = np.random.SeedSequence(scene.seed).spawn(2)[1]
        camera = Camera(world, lens.rate, lens.delay, lens.noise, seed)

    def faults() -> Iterator[int]:
        for fault in sorted(scene.faults, key=lambda fault: fault.time):
            yield ticks(fault.time) - world.ticks
            if fault.joint is not None:
                world.break_sensor(SENSES.index(fault.sense), fault.joint, fault.kind, fault.size)
            elif camera:
                camera.fail(fault.kind, fault.size)

    return [faults(), camera.script()] if camera else [faults()]
