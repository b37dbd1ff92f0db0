"""One run without a body: the loop over trials, compiled for the rule in use."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from reflex_aif.chooser.chooser import Chooser, rule_draws
from reflex_aif.chooser.learning import take_outcome
from reflex_aif.chooser.payoffs import Payoffs
from reflex_aif.chooser.rules import BUILT_IN
from reflex_aif.chooser.state import Policy, Rule, Target
from reflex_aif.compiled import Array, compiled

_BLOCK_PAIRS = 1_000_000  # pairs of targets weighed between chances to interrupt
_BLOCK_TRIALS = 4096
_CURVE_POINTS = 200
_LATE = 0.2  # the last share of a run, in which it is judged to have locked on or not
_LOCKED = 0.9  # the share of those trials that one wrong target must take

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class BanditTrials:
    """Trials of one run, a row each. The last five arrays have a column for each target.

    `alpha` and `beta` are the beliefs after the outcome; the two values are those at the choice.
    `probability` is the truth.
    """

    trial: Indices
    target: Indices
    reward: Indices
    alpha: Array
    beta: Array
    pragmatic: Array
    epistemic: Array
    probability: Array


@dataclass(frozen=True)
class Score:
    pulls: Indices
    curve: Array  # the regret so far, after each of `Runner.curve_trials`
    locked: bool


class Runner:
    """Plays runs from the beliefs of a fresh `chooser`, on the `payoffs` for each seed."""

    def __init__(
        self, chooser: Chooser, built_in: bool, payoffs: Callable[[int], Payoffs], trials: int
    ) -> None:
        self._fresh: tuple[Any, Any] = chooser._policy, chooser._targets
        self._rule = chooser.rule if built_in else chooser._decide
        self._payoffs, self._trials = payoffs, trials
        self.curve_trials = np.unique(np.linspace(0, trials, _CURVE_POINTS + 1).astype(np.int64))

    def play(self, seed: int, record: bool = False) -> Iterator[BanditTrials | Score]:
        """Yield the trials a block at a time if `record`, and last the run's score."""
        loop = _compiled_loop(self._rule) if isinstance(self._rule, str) else _loop(self._rule)
        policy, targets = (part.copy() for part in self._fresh)
        count, trials, marks = len(targets), self._trials, self.curve_trials
        own, luck, payoffs = rule_draws(seed), np.random.default_rng(seed), self._payoffs(seed)
        block = min(max(_BLOCK_PAIRS // count**2, 1), _BLOCK_TRIALS)
        late = math.ceil(_LATE * trials)
        pulls, wrong = np.zeros((2, count), np.int64)
        curve, regret = np.zeros(len(marks)), 0.0
        for start in range(0, trials, block):
            size = min(block, trials - start)
            truth, draws = payoffs.take(size), np.array((own.random(size), luck.random(size)))
            outcomes, lost = np.empty((2, size), np.int64), np.empty(size)
            values = np.empty((4, size if record else 0, count))
            loop(policy, targets, truth, draws, outcomes, lost, values)
            pulls += np.bincount(outcomes[0], minlength=count)
            judged = slice(max(trials - late - start, 0), None)
            wrong += np.bincount(outcomes[0, judged][lost[judged] > 0], minlength=count)
            so_far = regret + lost.cumsum()
            inside = slice(*marks.searchsorted((start + 1, start + size + 1)))
            curve[inside], regret = so_far[marks[inside] - start - 1], so_far[-1]
            if record:
                columns: list[Any] = [np.arange(start, start + size), *outcomes, *values, truth]
                yield BanditTrials(*columns)
        yield Score(pulls, curve, bool(wrong.max() >= _LOCKED * late))

    def scores(self, seeds: range) -> list[Score]:
        return [cast(Score, next(self.play(seed))) for seed in seeds]


def _loop(rule: Rule) -> Callable[..., None]:
    def play(
        box: Sequence[Policy],
        targets: Sequence[Target],
        truth: Array,
        draws: Array,
        outcomes: Indices,
        lost: Array,
        values: Array,
    ) -> None:
        """Play a trial for each column of `draws`: the rule's draw, then the reward's."""
        for trial in range(draws.shape[1]):
            choice = rule(box, targets, draws[0, trial])
            reward = 1.0 if draws[1, trial] < truth[trial, choice] else 0.0
            take_outcome(box, targets, choice, reward, True)
            outcomes[0, trial] = choice
            outcomes[1, trial] = reward
            best = 0.0
            for i in range(len(targets)):
                best = max(best, truth[trial, i])
                if values.shape[1]:
                    values[0, trial, i] = targets[i].alpha
                    values[1, trial, i] = targets[i].beta
                    values[2, trial, i] = targets[i].pragmatic
                    values[3, trial, i] = targets[i].epistemic
            lost[trial] = best - truth[trial, choice]

    return play


@functools.cache
def _compiled_loop(name: str) -> Callable[..., None]:
    play = _loop(BUILT_IN[name])
    play.__qualname__ = f"play_{BUILT_IN[name].__name__}"  # a cache file for each rule
    return compiled(play)
