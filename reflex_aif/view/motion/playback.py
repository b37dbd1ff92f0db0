"""The two things that a window can show: a simulation as it runs, and saved results."""

import contextlib
from dataclasses import replace
from typing import Any

import numpy as np

from reflex_aif.arm.dynamics import GRAVITY
from reflex_aif.compiled import Array
from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.errors import DivergenceError
from reflex_aif.limits import RATE
from reflex_aif.results import Results
from reflex_aif.simulation import Simulation
from reflex_aif.task.games import game_of
from reflex_aif.view.motion.checks import SPEEDS
from reflex_aif.view.motion.controls import SPEED, TIME, Slider
from reflex_aif.view.motion.moment import (
    LOOK_AHEAD,
    Moment,
    chooser_beliefs,
    moment_at,
    run_length,
    with_intervals,
)

_SPEED = Slider(SPEED, "Playback speed", "×", *SPEEDS, logarithmic=True)
_FIRM_PUSH = 0.1  # arm lengths by which it moves the hand


class Live:
    """A simulation, stepped by the window's clock and changed by its user."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        if not simulation.time:
            self.step(1)  # so that the trace has a sample
        controller, scene = simulation.controller, simulation.scene
        self._brain = controller if isinstance(controller, ActiveInference) else None
        heaviest = max(round(0.4 * simulation.world.arm.mass.sum(), 1), scene.world.payload, 0.1)
        self.sliders = [Slider("world.payload", "Payload", " kg", 0, heaviest), _SPEED]
        if self._brain:
            self.sliders[:0] = [
                Slider("controller.reflex_precision", "Reflex precision", "×", 0, 2),
                Slider("controller.sensory_precision", "Sensory precision", "", 1e2, 1e8, True),
            ]

    def results(self) -> Results:
        return self.simulation.results()

    @property
    def done(self) -> bool:
        return self.simulation.done

    def step(self, count: int) -> None:
        with contextlib.suppress(DivergenceError):  # the results tell of it
            self.simulation.step(count)

    def change(self, key: str, value: Any) -> None:
        self.simulation.intervene(key, value)

    def show(self) -> tuple[Moment, dict[str, float]]:
        """The present moment, and the sliders' values."""
        run, brain = self.simulation, self._brain
        beliefs = chooser_beliefs(run.chooser)
        moment = moment_at(run.results(), run.time, beliefs)
        moment = replace(
            moment,
            outcome="" if moment.outcome == "cut short" else moment.outcome,  # it is under way
            posture=run.world.joint_position,
            ghost=brain.anticipate(LOOK_AHEAD) if brain else None,
            beliefs=with_intervals(beliefs),
        )
        if not moment.errand:
            moment = replace(moment, places=run.target_positions, target=run.target)
        parameters = brain.parameters.model_dump() if brain else {}
        values = {f"controller.{key}": value for key, value in parameters.items()}
        return moment, values | {"world.payload": moment.payload}

    def firm_push(self, directions: Array) -> float:
        """N: a push along one of these columns that plainly moves the hand.

        Arms and reflexes differ a hundredfold in stiffness, so a copy is pushed ever harder.
        """
        body = {"arm", "world", "hardware", "proprioception", "controller", "targets"}
        idle = {"task": {"trials": 1, "hold_time": 3600}, "record": {"rate": 0.001}}
        with Simulation(self.simulation.scene.model_dump(include=body) | idle) as copy:
            world = copy.world
            force = 0.02 * GRAVITY * float(world.arm.mass.sum())
            with contextlib.suppress(DivergenceError):
                copy.step(RATE)
                for pulse in range(30):
                    before = world.hand_position
                    copy.intervene("push", force * directions[:, pulse % 2])
                    copy.step(RATE // 5)
                    if np.linalg.norm(world.hand_position - before) > _FIRM_PUSH * world.arm.length:
                        break
                    copy.intervene("push", (0, 0, 0))
                    copy.step(RATE // 4)
                    force *= 1.25
        return force


class Replay:
    """Saved results. Only their time can be changed."""

    def __init__(self, results: Results) -> None:
        scene = results.scene
        game = game_of(scene, None)
        game.deal(0)
        self._results, self._prior = results, chooser_beliefs(game.chooser)
        self._time = 0.0

    def results(self) -> Results:
        return self._results

    @property
    def sliders(self) -> list[Slider]:
        return [Slider(TIME, "Time", " s", 0, run_length(self._results), digits=4), _SPEED]

    @property
    def done(self) -> bool:
        return self._time > run_length(self._results)

    def step(self, count: int) -> None:
        self._time += count / RATE

    def change(self, _: str, time: float) -> None:
        self._time = min(time, run_length(self._results))

    def show(self) -> tuple[Moment, dict[str, float]]:
        return self.at(self._time), {TIME: self._time}

    def at(self, time: float) -> Moment:
        return moment_at(self._results, time, self._prior)
