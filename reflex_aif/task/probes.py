"""Timing the pushes, pulses, taps and vibrations from the onsets of their trials."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.compiled import Array
from reflex_aif.limits import TIME_STEP, ticks
from reflex_aif.scene.events import Event, Tap
from reflex_aif.scene.schema import Scene
from reflex_aif.world.muscular import MuscularWorld
from reflex_aif.world.world import World


class Probe:
    """Applies the sum of the events that are under way."""

    def __init__(self, apply: Callable[[Array], None]) -> None:
        self._apply, self._total, self._active = apply, np.zeros(()), 0

    def script(self, event: Event, values: list[ArrayLike], each: int) -> Iterator[int]:
        """From the trial's onset on. Each value lasts this many ticks."""
        yield ticks(event.time)
        for value in values:
            self._add(value, 1)
            yield each
            self._add(value, -1)

    def _add(self, value: ArrayLike, sign: int) -> None:
        self._active += sign
        self._total = (self._total + sign * np.array(value, float)) * bool(self._active)
        self._apply(self._total)


def probe_scripts(scene: Scene, world: World) -> dict[int, list[Iterator[int]]]:
    """By the trial at whose onset they start."""
    scripts: dict[int, list[Iterator[int]]] = defaultdict(list)
    pushing, turning = Probe(world.push), Probe(world.pulse)
    for push in scene.pushes:
        scripts[push.trial].append(pushing.script(push, [push.force], ticks(push.duration)))
    for pulse in scene.pulses:
        scripts[pulse.trial].append(turning.script(pulse, [pulse.torque], ticks(pulse.duration)))
    if isinstance(world, MuscularWorld) and (muscles := world.arm.muscles):
        only = dict(zip(muscles.names, np.eye(len(muscles.names)), strict=True))
        shaking, tapping = Probe(world.vibrate), Probe(world.tap)
        for v in scene.vibrations:
            frequencies = v.frequency * only[v.muscle]
            scripts[v.trial].append(shaking.script(v, [frequencies], ticks(v.duration)))
        for tap in scene.taps:
            blow: list[ArrayLike] = [np.outer(motion, only[tap.muscle]) for motion in _blow(tap)]
            scripts[tap.trial].append(tapping.script(tap, blow, 1))
    return scripts


def _blow(tap: Tap) -> Array:
    """A raised cosine of stretch, and its rate: a row a tick."""
    count = ticks(tap.duration)
    phase = 2 * math.pi * (np.arange(count) + 0.5) / count
    speed = 2 * math.pi / (count * TIME_STEP) * np.sin(phase)
    return np.array(tap.stretch / 2 * np.column_stack([1 - np.cos(phase), speed]))
