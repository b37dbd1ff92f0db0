"""What the environments share: an episode is one seeded run of a scene."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from reflex_aif.errors import DivergenceError, InputError
from reflex_aif.results import Results
from reflex_aif.scene.files import load_scene
from reflex_aif.scene.schema import Scene
from reflex_aif.simulation import SceneSource, Simulation

Observation = dict[str, NDArray[np.float32]]
Info = dict[str, Any]
Step = tuple[Observation, float, bool, bool, Info]

_OUTCOME = ("trial", "target", "hit", "reward", "endpoint_error", "effort")


class Episodes(gymnasium.Env[Observation, Any], ABC):
    """`reset(seed=n)` runs the scene with `seed = n`. Without one, the seed is drawn.

    An engine cannot be copied, so a pickle or a copy keeps the episode's seed and actions, and
    plays them again. Runs repeat exactly, so it goes on as the original would.
    """

    observation_space: gymnasium.Space[Any]

    def __init__(
        self, scene: SceneSource, changes: Mapping[str, Any] | None, render_mode: str | None
    ) -> None:
        if render_mode is not None:  # libraries that ask for pictures try again on a TypeError
            raise TypeError(
                f"there is no render_mode {render_mode!r}. Leave it out, and pass "
                "env.unwrapped.results() to reflex_aif.save_video or reflex_aif.save_report"
            )
        self.scene = load_scene(scene, changes)
        if self.scene.cubes:
            raise InputError("an environment takes reaches, and no [cubes]. Use a scene without")
        self._simulation: Simulation | None = None
        self._running = False
        self._run: Scene | None = None  # the scene with the episode's seed
        self._actions: list[Any] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        if options:
            raise InputError(f"reset() has no options, and got {options}. Give make() changes=")
        super().reset(seed=seed)
        self.close()
        self._simulation, self._run, self._actions = None, None, []
        seed = int(self.np_random.integers(2**63)) if seed is None else seed
        run = load_scene(self.scene, {"seed": seed})
        observation = self._begin(run)
        self._run, self._running = run, True
        return observation, {"seed": seed}

    def step(self, action: Any) -> Step:
        if not self._running:
            raise InputError("no episode is under way. Call reset() before step()")
        self._actions.append(checked := self._checked(action))
        return self._take(checked)

    def results(self) -> Results:
        """The episode so far, with its trials and its trace."""
        if self._simulation is None:
            raise InputError("there are no results yet. Call reset() and step() first")
        return self._simulation.results()

    def close(self) -> None:
        self._running = False
        if self._simulation:
            self._simulation.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_simulation": None, "_actions": self._actions.copy()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._run is not None:
            self._begin(self._run)
            for action in self._actions:
                self._take(action)
        if not state["_running"]:
            self.close()

    @abstractmethod
    def _begin(self, scene: Scene) -> Observation:
        """Start an episode of this scene."""

    @abstractmethod
    def _checked(self, action: Any) -> Any:
        """A copy of the action as `_take` wants it, or an InputError."""

    @abstractmethod
    def _take(self, action: Any) -> Step:
        """Carry out a checked action."""

    def _advance(self, simulation: Simulation, count: int) -> Info:
        """Let `count` ticks pass. Tells of a divergence, and of the last trial judged in them."""
        judged = simulation.trials_judged
        info: Info = {"diverged": False}
        try:
            simulation.step(count)
        except DivergenceError as error:
            info = {"diverged": True, "failure": str(error)}
        if simulation.trials_judged > judged:
            info |= {k: value for k, value in simulation.last_trial.items() if k in _OUTCOME}
        self._running = not simulation.done
        return info
