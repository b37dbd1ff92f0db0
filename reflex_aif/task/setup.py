"""Setting a scene's world up, and timing the probes that act on it."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array
from reflex_aif.limits import TIME_STEP, ticks
from reflex_aif.protocol import SENSES
from reflex_aif.scene.events import Event, Tap
from reflex_aif.scene.schema import Scene
from reflex_aif.world.camera import Camera
from reflex_aif.world.hardware import hardware_of
from reflex_aif.world.muscular import MuscularWorld
from reflex_aif.world.world import World

Span = tuple[int, int, ArrayLike]  # the first tick, the number of ticks, and a value over them


def build_world(scene: Scene, schema: Arm) -> World:
    arm = schema.loaded(scene.world.payload, scene.world.mass_scale)
    delay, noise = scene.proprioception.delay, scene.proprioception.noise
    [seed] = np.random.SeedSequence(scene.seed).spawn(1)
    if not arm.muscles:
        world = World(arm, delay, noise, seed, hardware_of(schema, scene.hardware, scene.arm.model))
        if scene.things:
            from reflex_aif.arm.surface import collision_hulls  # slow to import

            world.furnish(scene.things, collision_hulls(schema))
        return world
    return MuscularWorld(
        arm, arm.muscles, delay, noise, seed, scene.muscles.noise, scene.vision.delay
    )


def probe_scripts(scene: Scene, world: World) -> list[Iterator[int]]:
    def start(event: Event) -> int:
        return (
            ticks(scene.task.hold_time) + event.trial * scene.task.trial_ticks + ticks(event.time)
        )

    scripts = [
        _play(world, world.push, [(start(p), ticks(p.duration), p.force) for p in scene.pushes]),
        _play(world, world.pulse, [(start(p), ticks(p.duration), p.torque) for p in scene.pulses]),
    ]
    if isinstance(world, MuscularWorld) and (muscles := world.arm.muscles):
        only = dict(zip(muscles.names, np.eye(len(muscles.names)), strict=True))
        shaking = [
            (start(v), ticks(v.duration), v.frequency * only[v.muscle]) for v in scene.vibrations
        ]
        blows = [
            (start(tap) + k, 1, np.outer(motion, only[tap.muscle]))
            for tap in scene.taps
            for k, motion in enumerate(_blow(tap))
        ]
        scripts += [_play(world, world.vibrate, shaking), _play(world, world.tap, blows)]
    return scripts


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


def _blow(tap: Tap) -> Array:
    """A raised cosine of stretch, and its rate: a row a tick."""
    count = ticks(tap.duration)
    phase = 2 * math.pi * (np.arange(count) + 0.5) / count
    speed = 2 * math.pi / (count * TIME_STEP) * np.sin(phase)
    return np.array(tap.stretch / 2 * np.column_stack([1 - np.cos(phase), speed]))


def _play(world: World, apply: Callable[[Array], None], spans: Sequence[Span]) -> Iterator[int]:
    """Apply the sum of the spans under way, yielding the ticks to wait between changes."""
    changes = [(first, i, 1) for i, (first, _, _) in enumerate(spans)]
    changes += [(first + length, i, -1) for i, (first, length, _) in enumerate(spans)]
    total, active = np.zeros(()), 0
    for tick, i, sign in sorted(changes):
        yield tick - world.ticks
        active += sign
        total = (total + sign * np.array(spans[i][2], float)) * bool(active)
        apply(total)
