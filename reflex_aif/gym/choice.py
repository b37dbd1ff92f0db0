"""The agent picks a target, and our brain and reflexes make the reach."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from reflex_aif.errors import InputError
from reflex_aif.gym.episodes import Episodes, Observation, Step
from reflex_aif.limits import ticks
from reflex_aif.scene.schema import Scene
from reflex_aif.simulation import SceneSource, Simulation

_TALLIES = ("paid", "unpaid", "missed")


class TargetChoice(Episodes):
    """A step is a trial. The reward is what it paid, less `chooser.effort_cost` times its effort.

    The observation tallies each target's outcomes as shares of the episode's trials, so while the
    payoffs stay fixed, a policy needs no memory.
    """

    def __init__(
        self,
        scene: SceneSource = "three-targets",
        changes: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(scene, changes, render_mode)
        if self.scene.cue:
            raise InputError("a scene with a [cue] has its own agent. Use a scene without one")
        if self.scene.task.order != "choose":
            raise InputError(
                "this scene takes its targets in turn, which leaves nothing to choose. "
                'Give changes={"task.order": "choose"}'
            )
        Simulation(self.scene).close()  # so that a bad arm is refused now
        self._targets = count = len(self.scene.targets)
        self.action_space = spaces.Discrete(count)
        sizes = dict.fromkeys((*_TALLIES, "last_target"), count)
        sizes |= {"last_reward": 1, "trials_left": 1}
        self.observation_space = spaces.Dict({k: spaces.Box(0, 1, (n,)) for k, n in sizes.items()})

    def _checked(self, action: Any) -> int:
        if isinstance(action, bool) or action not in self.action_space:
            raise InputError(
                f"the action is {action!r}, and should be a target: "
                f"a whole number from 0 to {self._targets - 1}"
            )
        return int(action)

    def _take(self, action: int) -> Step:
        self._pick = action
        # Built only now, because a scene with no hold asks for its first pick at once.
        simulation = self._simulation or Simulation(self._seeded, rule=self._gym_agent)
        self._simulation = simulation
        task, trial = self.scene.task, simulation.trials_judged
        until = (trial + 1) * task.trial_ticks
        if trial + 1 < task.trials:  # the way back is left to the next step, which brings a pick
            until -= ticks(task.back_after)
        info = self._advance(simulation, until - simulation.world.ticks)
        if "hit" not in info:  # it diverged before the reach was judged
            return self._observe(trial), 0.0, True, False, info
        outcome = "paid" if info["reward"] else "unpaid" if info["hit"] else "missed"
        self._tallies[outcome][self._pick] += 1
        observation = self._observe(trial + 1)
        observation["last_target"][self._pick], observation["last_reward"][0] = 1, info["reward"]
        reward = info["reward"] - self.scene.chooser.effort_cost * info["effort"]
        return observation, reward, simulation.done, False, info

    def _begin(self, scene: Scene) -> Observation:
        self._seeded = scene
        self._tallies = {name: np.zeros(self._targets, np.float32) for name in _TALLIES}
        return self._observe(0)

    def _gym_agent(self, *_: object) -> int:
        return self._pick

    def _observe(self, done: int) -> Observation:
        trials = self.scene.task.trials
        return {name: tally / np.float32(trials) for name, tally in self._tallies.items()} | {
            "last_target": np.zeros(self._targets, np.float32),
            "last_reward": np.zeros(1, np.float32),
            "trials_left": np.array([1 - done / trials], np.float32),
        }
