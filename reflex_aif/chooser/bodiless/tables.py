"""The files that hold the results of runs without a body."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from reflex_aif.chooser.bodiless.bandit import BanditResults
from reflex_aif.chooser.bodiless.run import BanditTrials
from reflex_aif.compiled import Array
from reflex_aif.output.text import table_writer

_PER_TARGET = ("alpha", "beta", "pragmatic", "epistemic", "probability")


@contextlib.contextmanager
def trials_writer(path: Path, targets: int) -> Iterator[Callable[[str, BanditTrials], None]]:
    """Yield a function that adds a block of a rule's trials to trials.csv."""
    names = [f"{name}_{i}" for i in range(targets) for name in _PER_TARGET]
    with table_writer(path, ["trial", "target", "reward", *names, "rule"]) as table:

        def write(rule: str, block: BanditTrials) -> None:
            outcomes = np.column_stack((block.trial, block.target, block.reward)).tolist()
            values = np.dstack([getattr(block, name) for name in _PER_TARGET])
            rows = zip(outcomes, values.reshape(len(outcomes), -1).tolist(), strict=True)
            table.writerows([[*left, *right, rule] for left, right in rows])

        yield write


def write_runs(results: Sequence[BanditResults], path: Path) -> None:
    pulls = [f"pulls_{i}" for i in range(results[0].pulls.shape[1])]
    with table_writer(path, ["run", "regret", *pulls, "locked", "rule"]) as table:
        for one in results:
            for run, regret in enumerate(one.regret):
                counts = one.pulls[run].tolist()
                table.writerow([run, f"{regret:.10g}", *counts, int(one.locked[run]), one.rule])


def summarise(results: Sequence[BanditResults]) -> dict[str, Any]:
    """The first rule's headline figures, and under "rules" every rule's, with its regret curve."""
    rules = []
    for one in results:
        runs = len(one.regret)
        gap = one.regret - results[0].regret[:runs]
        curve = {
            "trials": one.curve_trials.tolist(),
            "mean": one.mean_curve.tolist(),
            "standard_error": one.curve_error.tolist(),
        }
        paired = {
            "paired_difference": gap.mean() if runs else None,
            "paired_standard_error": _standard_error(gap),
        }
        rules.append(_headline(one) | paired | {"regret_curve": curve if runs else None})
    return _headline(results[0]) | {"rules": rules}


def _headline(results: BanditResults) -> dict[str, Any]:
    runs = len(results.regret)
    return {
        "rule": results.rule,
        "runs": runs,
        "value_units": results.units,
        "mean_regret": results.regret.mean() if runs else None,
        "regret_standard_error": _standard_error(results.regret),
        "median_regret": np.median(results.regret) if runs else None,
        "locked_share": results.locked.mean() if runs else None,
        "mean_pulls": results.pulls.mean(axis=0).tolist() if runs else None,
    }


def _standard_error(values: Array) -> float | None:
    return float(values.std(ddof=1) / len(values) ** 0.5) if len(values) > 1 else None
