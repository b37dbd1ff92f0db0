"""The likelihood of a table of choices under each rule of the chooser, and its simulation."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reflex_aif.analysis.curves import Table
from reflex_aif.chooser.chooser import Chooser
from reflex_aif.chooser.learning import take_outcome
from reflex_aif.chooser.picking import softmax
from reflex_aif.chooser.rules import BUILT_IN
from reflex_aif.chooser.state import Policy, Target
from reflex_aif.compiled import Array, Indices, compiled
from reflex_aif.fitting.model import Family, Mask, Parameter, Replay
from reflex_aif.tables.choices import Choices, read_choices

COLUMNS = ("log_likelihood", "predicted_chance", "predicted_target", "error")
_OF_THE_SOFTMAX = ("choice_precision", "repeat")  # these leave the scores as they are
_KEPT = 4  # sets of scores, since a search comes back to its last few
_LEAST_CHANCE = 1e-300
_NEARBY = 5.0  # trials, over which an outcome's weight in the estimate of a payoff falls by e


@functools.cache
def _player(name: str) -> Callable[..., None]:
    rule = BUILT_IN[name]

    def play(
        box: Sequence[Policy],
        targets: Sequence[Target],
        taken: Indices,
        outcomes: Array,
        draws: Array,
        scores: Array,
    ) -> None:
        """Fill in each trial's scores, and then learn from its outcome at the target `taken`.

        That is −1 on a missed trial. Where there is a draw, the rule chooses it.
        """
        for t in range(len(taken)):
            free = not math.isnan(draws[t])
            choice = rule(box, targets, draws[t] if free else 0.0)
            for i in range(len(targets)):
                scores[t, i] = targets[i].score
            if free:
                taken[t] = choice
            if taken[t] >= 0:
                reward = outcomes[t, taken[t]]
                seen = not math.isnan(reward)
                take_outcome(box, targets, taken[t], reward if seen else 0.0, seen)

    play.__qualname__ = f"play_{rule.__name__}"  # a cache file for each rule
    return compiled(play)


@compiled
def _score(
    box: Sequence[Policy],
    targets: Sequence[Target],
    taken: Indices,
    forced: Mask,
    scores: Array,
    out: Array,
) -> None:
    """The rows of `out` are the `COLUMNS`."""
    last = -1
    for t in range(len(taken)):
        for i in range(len(targets)):
            targets[i].score = scores[t, i]
        softmax(targets, box[0].choice_precision, box[0].repeat, last)
        likeliest = 0
        for i in range(len(targets)):
            if targets[i].chance > targets[likeliest].chance:
                likeliest = i
        chance = math.nan
        if taken[t] >= 0:
            last = taken[t]
            if not forced[t]:
                chance = max(targets[last].chance, _LEAST_CHANCE)
        out[0, t], out[1, t] = math.log(chance), chance
        out[2, t], out[3, t] = likeliest, 1.0 - chance


@dataclass(frozen=True, eq=False)
class Choosing:
    """A rule, whose parameters are keys of `[chooser]`. The other keys keep their defaults."""

    rule: str
    parameters: tuple[Parameter, ...]
    correlation: Array | None = None

    def replay(self, person: Choices, hidden: Mask) -> Replay:
        """No rule learns from its own chances, so hiding a trial changes no prediction."""
        taken, play, count = _taken(person), _player(self.rule), len(hidden)
        outcomes, no_draws = np.tile(person.reward[:, None], person.targets), np.full(count, np.nan)
        naive, out = self._naive(person), np.empty((len(COLUMNS), count))
        table, work = dict(zip(COLUMNS, out, strict=True)), naive({})

        @functools.lru_cache(_KEPT)
        def scores(**keys: float) -> Array:
            found = np.empty(outcomes.shape)
            play(*naive(keys), taken, outcomes, no_draws, found)
            return found

        def run(values: Sequence[float]) -> Table:
            keys = self._keys(values)
            for name in _OF_THE_SOFTMAX:
                work[0][name] = keys.pop(name, 0.0)
            _score(*work, taken, person.forced, scores(**keys), out)
            return table

        return run

    def changes(self, values: Sequence[float]) -> dict[str, Any]:
        keys = {"rule": self.rule, **self._keys(values)}
        return {f"chooser.{name}": value for name, value in keys.items()}

    def simulate(
        self, values: Sequence[float], person: Choices, random: np.random.Generator
    ) -> Choices:
        """Forced and missed trials stay as they were, and so does an outcome's not being seen."""
        taken, payoffs = _taken(person), estimated_payoffs(person)
        free, count = (taken >= 0) & ~person.forced, len(taken)
        outcomes = (random.random((count, 1)) < payoffs).astype(float)
        kept = ~free | np.isnan(person.reward)
        outcomes[kept] = person.reward[kept, None]
        draws = np.where(free, random.random(count), np.nan)
        chooser = self._naive(person)(self._keys(values))
        _player(self.rule)(*chooser, taken, outcomes, draws, np.empty(outcomes.shape))
        target = np.where(taken < 0, np.nan, taken)
        return replace(person, target=target, reward=outcomes[np.arange(count), taken])

    def _keys(self, values: Sequence[float]) -> dict[str, float]:
        return {p.name: value for p, value in zip(self.parameters, values, strict=True)}

    def _naive(self, person: Choices) -> Callable[[Mapping[str, float]], tuple[Any, Any]]:
        """What gives the state of a chooser that has these keys, and has seen nothing."""
        medians: dict[str, Any] = self._keys([p.median for p in self.parameters])
        trials = max(int(np.isfinite(person.target).sum()), 1)
        chooser = Chooser(person.targets, self.rule, trials=trials, **medians)
        fresh: tuple[Any, Any] = chooser._policy, chooser._targets

        def naive(keys: Mapping[str, float]) -> tuple[Any, Any]:
            policy, targets = (part.copy() for part in fresh)
            for name in medians:
                policy[name] = keys.get(name, 0.0)
            return policy, targets

        return naive


def estimated_payoffs(person: Choices) -> Array:
    """Each target's chance of paying on each trial, from the person's outcomes near it in time.

    It is the mean of that target's outcomes, weighted by exp(−|trials apart| / 5), with half an
    outcome more at the target's mean over all trials.
    """
    tried = (person.target[:, None] == np.arange(person.targets)) & (person.reward >= 0)[:, None]
    paid = tried & (person.reward == 1)[:, None]
    reach = int(10 * _NEARBY)
    weights = np.exp(-abs(np.arange(-reach, reach + 1)) / _NEARBY)
    near_paid, near_tried = (
        np.apply_along_axis(np.convolve, 0, counts, weights)[reach:-reach]
        for counts in (paid, tried)
    )
    overall = (paid.sum(axis=0) + 1) / (tried.sum(axis=0) + 2)
    return np.asarray((near_paid + overall / 2) / (near_tried + 1 / 2))


def _taken(person: Choices) -> Indices:
    return np.nan_to_num(person.target, nan=-1).astype(np.int64)


def _observed(person: Choices) -> Table:
    return {"target": person.target, "reward": person.reward, "forced": person.forced.astype(int)}


def _precision(median: float) -> Parameter:
    return Parameter("choice_precision", median, 0.8)


_REPEAT = Parameter("repeat", 1.0, 1.0, "linear")
_CHANGE = Parameter("change_rate", 0.3, 1.0, "logit")
_Q_LEARNING = (Parameter("learning_rate", 0.5, 1.2, "logit"), _precision(5.0))
MODELS = {
    "efe": Choosing("efe", (_CHANGE, _precision(4.0), _REPEAT)),
    "q-learning": Choosing("q-learning", _Q_LEARNING),
    "q-learning-repeat": Choosing("q-learning", (*_Q_LEARNING, _REPEAT)),
    "one-step": Choosing("one-step", (_CHANGE, _precision(20.0), _REPEAT)),
    "variance": Choosing("variance", (_CHANGE, _precision(10.0), _REPEAT)),
    "lookahead": Choosing("lookahead", (_CHANGE, _precision(10.0), _REPEAT)),
    "thompson": Choosing("thompson", (_CHANGE, _precision(1.5), _REPEAT)),
    "bayes-ucb": Choosing("bayes-ucb", (_CHANGE, _precision(10.0), _REPEAT)),
}
CHOICES = Family("choices", read_choices, MODELS, _observed, "error", tuple(MODELS)[3:])
