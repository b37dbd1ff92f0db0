"""Playing a run in real time, in a window that another process draws."""

import contextlib
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from typing import IO, Any, Self, cast

from reflex_aif.errors import DivergenceError, InputError, SensorFault
from reflex_aif.limits import RATE
from reflex_aif.protocol import Factory
from reflex_aif.results import Results
from reflex_aif.scene.files import load_scene
from reflex_aif.simulation import SceneSource, Simulation
from reflex_aif.view.motion.checks import USE_VIDEO, check_display, check_speed
from reflex_aif.view.motion.controls import PAUSE, RESET, SPEED, STEP, TIME, Act
from reflex_aif.view.motion.playback import Live, Replay
from reflex_aif.view.motion.stage_setup import set_stage

_STEP = 20  # ticks for each press of the step key
_PATIENCE = 0.05  # s without a frame, after which the run goes on without one
_LONGEST_GAP = 2.0  # s; a longer one means that the computer slept, and is not made up


def watch(
    scene: SceneSource = "three-targets",
    changes: Mapping[str, Any] | None = None,
    controller: Factory | None = None,
    speed: float = 1.0,
) -> Results:
    """`run`, in the window. Closing it early returns the trials that finished."""
    with Simulation(load_scene(scene, changes), controller) as simulation:
        with Viewer(Live(simulation), speed) as viewer, contextlib.suppress(KeyboardInterrupt):
            viewer.play()
        results = simulation.results()
    for note in viewer.notes:
        warnings.warn(note, stacklevel=2)
    if results.failure:
        alarm = getattr(simulation.controller, "alarm", None)
        error = (SensorFault if alarm else DivergenceError)(results.failure)
        error.results = results
        raise error
    return results


class Viewer:
    """Opens the window, or raises an InputError. `notes` gathers what the user should be told."""

    def __init__(self, source: Live | Replay, speed: float | None = None) -> None:
        check_speed(speed)
        check_display()
        self._source, self._speed, self._paused = source, speed or 1.0, False
        self._answers: queue.SimpleQueue[list[Act] | None] = queue.SimpleQueue()
        with contextlib.ExitStack() as stack:
            self._log = stack.enter_context(tempfile.TemporaryFile())
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "reflex_aif.view.motion.window"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                start_new_session=True,  # Ctrl-C is for this process
            )
            stack.callback(self._end_process)
            threading.Thread(target=self._listen, daemon=True).start()
            stage = set_stage(source.results())
            self.notes = list(stage.notes)
            firm = source.firm_push(stage.directions) if isinstance(source, Live) else None
            if self._answers.get() is None:
                raise InputError(
                    f"there is no display that can show the window ({self._last_words()}). "
                    + USE_VIDEO
                )
            self._send((stage, source.sliders, firm))
            values = source.show()[1] | {SPEED: self._speed}
            self._initial = [(s.key, values[s.key]) for s in source.sliders]
            self._cleanup = stack.pop_all()

    def play(self, stopped: Callable[[], bool] = lambda: False) -> None:
        """Until the run ends, the window closes, or `stopped`.

        The clock alone says how many steps are taken, so slow drawing costs only frames.
        """
        source, owed, frames, before = self._source, 0.0, 0, time.monotonic()
        while not source.done and not stopped():
            try:
                acts, wants_frame = self._answers.get(timeout=_PATIENCE), True
            except queue.Empty:
                acts, wants_frame = [], False
            if acts is None:
                if self._process.wait():
                    self.notes.append(f"The window was lost ({self._last_words()}).")
                return
            now = time.monotonic()
            if frames > 1 and not self._paused:  # the first frame is slow, as it makes the bodies
                owed += min(now - before, _LONGEST_GAP) * self._speed * RATE
            before = now
            source.step(int(owed))
            owed %= 1
            for key, value in acts:
                self._obey(key, value)
            if wants_frame and not source.done:
                moment, values = source.show()
                aside = "Paused" if self._paused else ""
                self._send((moment, values | {SPEED: self._speed}, aside))
                frames += 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _obey(self, key: str, value: Any) -> None:
        source = self._source
        if source.done:
            return
        if key == PAUSE:
            self._paused = not self._paused
        elif key == STEP:
            self._paused = True
            source.step(_STEP)
        elif key == SPEED:
            self._speed = value
        elif key == RESET:
            now = source.show()[1]
            for name, initial in self._initial:
                if now.get(name) != initial:
                    self._obey(name, initial)
        else:
            self._paused |= key == TIME  # or dragging it to its end would close the window
            source.change(key, value)

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stdout) as pipe:
            with contextlib.suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._answers.put(pickle.load(pipe))
            self._answers.put(None)

    def _send(self, message: object) -> None:
        pipe = cast(IO[bytes], self._process.stdin)
        with contextlib.suppress(OSError):  # the window has gone, and `_listen` will say so
            pickle.dump(message, pipe)
            pipe.flush()

    def _last_words(self) -> str:
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return lines[-1].strip()[:200] if lines else "it gave no reason"

    def _end_process(self) -> None:
        self._process.kill()
        self._process.wait()
        with contextlib.suppress(OSError):
            cast(IO[bytes], self._process.stdin).close()
