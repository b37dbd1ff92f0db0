"""What a camera reports of a target that moves: a frame at a time, late and noisily."""

import math
from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from reflex_aif.compiled import Array
from reflex_aif.limits import RATE, ticks
from reflex_aif.protocol import Pursuer
from reflex_aif.scene.schema import Scene
from reflex_aif.scene.sections import CameraSection

DEFAULT_DELAY = 0.08  # s, in a scene with no [camera]


class Sightings:
    def __init__(self, scene: Scene) -> None:
        self._lens = scene.camera or CameraSection.model_construct(delay=DEFAULT_DELAY)
        self._random = np.random.default_rng([scene.seed, int.from_bytes(b"sightings")])

    def script(self, place: Callable[[], Array], viewer: Pursuer) -> Iterator[int]:
        """Film the target from now on, and show each frame as it arrives. Yields the waits."""
        lens, lag = self._lens, ticks(self._lens.delay)
        travelling: deque[tuple[int, Array]] = deque()
        now = frames = next_frame = 0
        while True:
            if now == next_frame:
                travelling.append((now + lag, self._random.normal(place(), lens.noise)))
                frames += 1
                next_frame = round(frames * RATE / lens.rate)
            if travelling and travelling[0][0] == now:
                viewer.see_target(travelling.popleft()[1], lag / RATE, lens.noise)
            wait = int(min(next_frame, travelling[0][0] if travelling else math.inf)) - now
            yield wait
            now += wait
