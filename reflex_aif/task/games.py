"""What is at stake on each trial: the true payoffs, and the agent that learns about them."""

import numpy as np

from reflex_aif.chooser import Chooser, CuePlanner, CueTask, Payoffs, Rule
from reflex_aif.chooser.cue import REACHES
from reflex_aif.chooser.heft import HeftPlanner, HeftSettings
from reflex_aif.errors import InputError
from reflex_aif.scene.cubes import CubesSection
from reflex_aif.scene.schema import Scene
from reflex_aif.scene.sections import Cue


class BanditGame:
    """Each target pays with its own chance, which may change."""

    def __init__(self, scene: Scene, rule: Rule | None) -> None:
        settings = scene.chooser.model_dump() | ({"rule": rule} if rule else {})
        self.chooser = Chooser(
            len(scene.targets), seed=scene.seed, trials=scene.task.trials, **settings
        )
        self.probabilities = np.array([target.reward_probability for target in scene.targets])
        self._payoffs = Payoffs(
            self.probabilities,
            scene.seed,
            [(change.trial, change.probabilities) for change in scene.payoffs.changes],
            scene.payoffs.switch_rate,
            scene.payoffs.reverse_every,
        )

    def deal(self, trial: int) -> None:
        self.probabilities = self._payoffs.take(1)[0]

    def settle(self, target: int, reward: int, hit: bool, effort: float) -> None:
        self.chooser.update(target, reward, hit, effort)


class CueGame:
    """In each episode of two reaches one target pays, and touching the cue shows which."""

    def __init__(self, scene: Scene, cue: Cue) -> None:
        task = {"seed": scene.seed, **cue.model_dump(include={"reward_probability", "reliability"})}
        self._task, self._cue = CueTask(len(scene.targets), cue.target, **task), cue.target
        self.chooser = CuePlanner(
            len(scene.targets),
            cue.target,
            cue.agent,
            preference_precision=cue.preference_precision,
            effort_cost=scene.chooser.effort_cost,
            **task,
        )

    def deal(self, trial: int) -> None:
        if trial % REACHES == 0:
            self.probabilities, self._shown = self._task.start_episode()
            self.chooser.start_episode()

    def settle(self, target: int, reward: int, hit: bool, effort: float) -> None:
        self.chooser.update(target, reward, hit, effort)
        if hit and target == self._cue:
            self.chooser.observe_cue(self._shown)


class HeftGame:
    """On each trial one box is heavy, and pays for certain."""

    def __init__(self, scene: Scene, cubes: CubesSection, heft: HeftSettings) -> None:
        self.probabilities = np.zeros(len(scene.targets))
        self.chooser = HeftPlanner(
            len(scene.targets), *cubes.mass, seed=scene.seed, **heft.model_dump()
        )
        self._draws = np.random.default_rng([scene.seed, int.from_bytes(b"heft")])

    def deal(self, trial: int) -> None:
        boxes = len(self.probabilities)
        self.probabilities = np.eye(boxes)[self._draws.integers(boxes)]
        self.chooser.start_trial()

    def settle(self, target: int, reward: int, hit: bool, effort: float) -> None:
        """The next trial has other boxes, so there is nothing to learn."""


def game_of(scene: Scene, rule: Rule | None) -> BanditGame | CueGame | HeftGame:
    if rule and (key := "cue" if scene.cue else "heft" if scene.heft else ""):
        raise InputError(f"a scene with a [{key}] takes no rule of your own. Set {key}.agent")
    if scene.heft and scene.cubes:
        return HeftGame(scene, scene.cubes, scene.heft)
    return CueGame(scene, scene.cue) if scene.cue else BanditGame(scene, rule)
