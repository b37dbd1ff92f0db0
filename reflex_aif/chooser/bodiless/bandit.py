"""The chooser without a body: many runs of one rule, on every core when the job is large."""

import functools
import math
import signal
import time
import warnings
from collections.abc import Callable, Generator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reflex_aif.checks import check_whole
from reflex_aif.chooser.bodiless.run import BanditTrials, Indices, Runner, Score
from reflex_aif.chooser.chooser import Chooser
from reflex_aif.chooser.payoffs import Changes, Payoffs, Uniform
from reflex_aif.chooser.state import Rule
from reflex_aif.compiled import Array
from reflex_aif.errors import InputError
from reflex_aif.notebook import Columns, Outcome

MAX_TRIALS = 10_000_000
MAX_PULL_COUNTS = 10_000_000  # runs times targets
MAX_JOBS = 256
_HISTORY_VALUES = 500_000  # trials times targets that `first_run` holds without thinning
_WORTH_SHARING = 6.0  # s of work left, above which starting other processes pays
_BATCH = 0.5  # s of work that a process is handed at a time


@dataclass(frozen=True, repr=False)
class BanditResults(Outcome):
    """The finished runs, a row each in `pulls`, `regret` and `locked`, and the story of the first.

    `regret` is Σ (best payoff − chosen payoff) over a run's trials, in rewards. A run is `locked`
    if one wrong target took at least 90% of its last fifth. `mean_curve` is the mean regret after
    each of `curve_trials`, and `curve_error` its standard error, or zero for a lone run.
    `first_run` holds every trial, or evenly spaced ones once trials times targets passes 500,000.
    """

    rule: str
    units: str
    pulls: Indices
    regret: Array
    locked: NDArray[np.bool_]
    curve_trials: Indices
    mean_curve: Array
    curve_error: Array
    first_run: BanditTrials

    @property
    def table(self) -> Columns:
        """A row a run, as in runs.csv."""
        runs = len(self.regret)
        return {
            "run": np.arange(runs),
            "regret": self.regret,
            **{f"pulls_{i}": pulls for i, pulls in enumerate(self.pulls.T)},
            "locked": self.locked.astype(int),
            "rule": np.full(runs, self.rule, object),
        }

    def _headline(self) -> str:
        return f"the {self.rule} rule, {len(self.regret):,} run{'s' * (len(self.regret) != 1)}"


class Bandit:
    """A checked job of `runs` runs, for callers that want progress or every trial.

    Run r meets `Payoffs(probabilities, seed + r, changes, switch_rate, reverse_every)`. It takes
    its rewards from `numpy.random.default_rng(seed + r)`, one `random()` a trial, and chooses as
    `Chooser(targets, rule, seed=seed + r, trials=trials, **settings)` does. So rules meet the same
    luck. A large job on a built-in rule is shared among `jobs` processes, by default one a core,
    with the same results.
    """

    def __init__(
        self,
        probabilities: ArrayLike | Uniform,
        trials: int = 100,
        runs: int = 1,
        rule: str | Rule = "efe",
        seed: int = 0,
        *,
        changes: Changes = (),
        switch_rate: float = 0.0,
        reverse_every: int | None = None,
        jobs: int | None = None,
        **settings: Any,
    ) -> None:
        first = Payoffs(probabilities, seed, changes, switch_rate, reverse_every)
        check_whole("trials", trials, 1, MAX_TRIALS)
        check_whole("runs", runs, 1, MAX_PULL_COUNTS // first.targets)
        check_whole("jobs", 1 if jobs is None else jobs, 1, MAX_JOBS)
        if (last := max(first.changes, default=0)) >= trials:
            raise InputError(f"a change is at trial {last}, but the trials are 0 to {trials - 1}")
        chooser = Chooser(first.targets, rule, seed=seed, trials=trials, **settings)
        payoffs = functools.partial(
            Payoffs,
            probabilities,
            changes=tuple(first.changes.items()),
            switch_rate=switch_rate,
            reverse_every=reverse_every,
        )
        self.targets, self.trials, self.runs, self.seed = first.targets, trials, runs, int(seed)
        self.rule, self.units, self.settings = chooser.rule, chooser.units, chooser.settings
        self._runner = Runner(chooser, not callable(rule), payoffs, trials)
        self._jobs = 1 if callable(rule) else jobs
        self._clear()

    def play(
        self, watch: Callable[[BanditTrials], None] | None = None
    ) -> Generator[int, None, None]:
        """Play every run from the start, yielding now and then the number of trials done.

        `watch` is given all of the first run's trials, a block at a time.
        """
        self._clear()
        stride = math.ceil(self.trials * self.targets / _HISTORY_VALUES)
        for step in self._runner.play(self.seed, record=True):
            if isinstance(step, BanditTrials):
                kept = (self.trials - 1 - step.trial) % stride == 0
                self._history.append([getattr(step, f.name)[kept] for f in fields(step)])
                if watch:
                    watch(step)
                yield int(step.trial[-1]) + 1
            else:
                self._count(step)
        began = time.process_time()  # after the first run, which may have had to compile
        for run in range(1, self.runs):
            self._count(*self._runner.scores(range(self.seed + run, self.seed + run + 1)))
            yield self._finished * self.trials
            spent, left = time.process_time() - began, self.runs - self._finished
            large = spent > _BATCH and left > 1 and left * spent / run > _WORTH_SHARING
            if large and self._jobs != 1:
                yield from self._share(math.ceil(_BATCH * run / spent))
                break

    def _share(self, batch: int) -> Generator[int, None, None]:
        from joblib import Parallel, delayed, parallel_config

        seeds = range(self.seed + self._finished, self.seed + self.runs)
        work = (
            delayed(self._runner.scores)(seeds[i : i + batch]) for i in range(0, len(seeds), batch)
        )
        # The workers ignore Ctrl-C, and this process stops them.
        deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
        with parallel_config("loky", **deaf):
            batches = Parallel(self._jobs or -1, return_as="generator", batch_size=1)(work)
        try:
            for scores in batches:
                for score in scores:
                    self._count(score)
                yield self._finished * self.trials
        finally:
            with warnings.catch_warnings(action="ignore"):  # of work dropped on purpose
                batches.close()

    def _clear(self) -> None:
        self._pulls = np.zeros((self.runs, self.targets), np.int64)
        self._regret, self._locked = np.zeros(self.runs), np.zeros(self.runs, bool)
        self._mean, self._scatter = np.zeros((2, len(self._runner.curve_trials)))
        self._finished = 0
        self._history: list[list[NDArray[Any]]] = []

    def _count(self, score: Score) -> None:
        """Add a run. The curve's mean and scatter follow Welford's recurrence."""
        run, surprise = self._finished, score.curve - self._mean
        self._pulls[run], self._locked[run] = score.pulls, score.locked
        self._regret[run] = score.curve[-1]
        self._mean += surprise / (run + 1)
        self._scatter += surprise * surprise * (run / (run + 1))
        self._finished += 1

    def results(self) -> BanditResults:
        """What has been played so far. A run that was cut short has no row."""
        none = (*np.empty((3, 0), np.int64), *np.empty((5, 0, self.targets)))
        runs = self._finished
        return BanditResults(
            self.rule,
            self.units,
            self._pulls[:runs].copy(),
            self._regret[:runs].copy(),
            self._locked[:runs].copy(),
            self._runner.curve_trials.copy(),
            self._mean.copy(),
            np.sqrt(self._scatter / max(runs * (runs - 1), 1)),
            BanditTrials(*map(np.concatenate, zip(none, *self._history, strict=True))),
        )


def run_bandit(
    probabilities: ArrayLike | Uniform,
    trials: int = 100,
    runs: int = 1,
    rule: str | Rule = "efe",
    *,
    seed: int = 0,
    **options: Any,
) -> BanditResults:
    """Let `rule` choose among targets that pay with these probabilities. See `Bandit`."""
    bandit = Bandit(probabilities, trials, runs, rule, seed, **options)
    for _ in bandit.play():
        pass
    return bandit.results()
