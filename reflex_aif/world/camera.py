"""A camera that reports a robot's hand, a frame at a time, late and noisily."""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from reflex_aif.compiled import Array
from reflex_aif.limits import RATE, TIME_STEP, ticks
from reflex_aif.protocol import POSITION
from reflex_aif.world.world import World


class Camera:
    def __init__(
        self, world: World, rate: float, delay: float, noise: float, seed: np.random.SeedSequence
    ) -> None:
        self._world, self._spacing, self._lag = world, RATE / rate, ticks(delay)
        self._noise, self._bias, self._frozen = noise, 0.0, False
        self._random = np.random.default_rng(seed)
        world.senses.seen_age = self._lag * TIME_STEP

    def fail(self, kind: str, size: float) -> None:
        if kind == "frozen":
            self._frozen = True
        elif kind == "noisy":
            self._noise = math.hypot(self._noise, size)
        else:
            self._bias += size / math.sqrt(3) if kind == "offset" else math.nan

    def script(self) -> Iterator[int]:
        """Take frames, and show each for the one tick at which it arrives. Yields the waits."""
        world, seen = self._world, self._world.senses.seen[POSITION]
        travelling: deque[tuple[int, Array]] = deque()
        frames, frame = 0, world.hand_position
        while True:
            now = world.ticks
            if now >= round(frames * self._spacing):
                if not self._frozen:
                    frame = world.hand_position + self._random.normal(self._bias, self._noise, 3)
                travelling.append((now + self._lag, frame))
                frames += 1
            if travelling and travelling[0][0] <= now:
                seen[:] = travelling.popleft()[1]
                yield 1
            else:
                seen[:] = math.nan
                arrival = travelling[0][0] if travelling else math.inf
                yield int(min(round(frames * self._spacing), arrival)) - now
