"""Running experiments over seeds, and the verdicts that come of it."""

import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple, dataclass, fields, replace
from pathlib import Path

import numpy as np

from reflex_aif.analysis.parallel import outcomes
from reflex_aif.errors import DivergenceError, InputError, unknown
from reflex_aif.experiments.base import Check, Data, Experiment, home, reach
from reflex_aif.experiments.catalogue import EXPERIMENTS
from reflex_aif.output.manifest import write_summary
from reflex_aif.output.text import table_writer

HOLDS, BUILT_IN, FAILS = "holds", "built in", "FAILS"


@dataclass(frozen=True)
class Finding:
    experiment: Experiment
    data: Data  # a row a seed; empty if a run diverged
    checks: list[Check]

    @property
    def holds(self) -> bool:
        return all(check.holds for check in self.checks)

    @property
    def verdict(self) -> str:
        """A control cannot make an experiment hold whose every claim is built in."""
        if not self.holds:
            return FAILS
        if all(check.built_in for check in self.checks if not check.control):
            return BUILT_IN
        return f"partly {BUILT_IN}" if any(check.built_in for check in self.checks) else HOLDS

    @property
    def standing(self) -> str:
        """Those of its claims."""
        return ", ".join(sorted({check.standing for check in self.checks if not check.control}))

    def __str__(self) -> str:
        lines = [f"{self.experiment.title} ({self.experiment.name}): {self.verdict}"]
        for check in self.checks:
            lines.append(f"  {verdict(check):8}  {labelled(check)}")
            details = {
                "standing": "" if check.control or check.built_in else check.standing,
                "ours": check.ours,
                "needs": check.criterion,
                "known": check.published,
                "given": check.built_in,
                "why": check.reason,
            }
            lines += [
                textwrap.fill(text, 100, initial_indent=f"{key:>14}: ", subsequent_indent=" " * 16)
                for key, text in details.items()
                if text
            ]
        return "\n".join(lines)


@dataclass(frozen=True)
class Reproduction:
    findings: list[Finding]
    seeds: range
    unfinished: list[str]

    @property
    def holds(self) -> bool:
        return all(finding.holds for finding in self.findings)

    @property
    def headline(self) -> str:
        failing = [finding.experiment.name for finding in self.findings if not finding.holds]
        count, seeds = len(self.findings), self.seeds
        over = f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"
        text = f"Experiments that pass: {count - len(failing)} of {count}, on {over}."
        standings = Counter(check.standing for found in self.findings for check in found.checks)
        counts = ", ".join(f"{count} {word}" for word, count in sorted(standings.items()))
        text += f" Checks by standing: {counts}." if counts else ""
        text += f" Failing: {', '.join(failing)}." if failing else ""
        return text + (f" Interrupted: {', '.join(self.unfinished)}." if self.unfinished else "")

    def write(self, folder: Path) -> None:
        """Put checks.csv and summary.json in an empty folder."""
        header = ["experiment", *(field.name for field in fields(Check)), "verdict", "standing"]
        with table_writer(folder / "checks.csv", header) as table:
            for finding in self.findings:
                for check in finding.checks:
                    cells = (c if isinstance(c, str) else int(c) for c in astuple(check))
                    table.writerow(
                        [finding.experiment.name, *cells, verdict(check), check.standing]
                    )
        experiments = {
            finding.experiment.name: {
                "holds": finding.holds,
                "verdict": finding.verdict,
                "checks": [
                    asdict(c)
                    | {"holds": bool(c.holds), "verdict": verdict(c), "standing": c.standing}
                    for c in finding.checks
                ],
            }
            for finding in self.findings
        }
        summary = {
            "status": "interrupted" if self.unfinished else "finished",
            "holds": self.holds,
            "seeds": list(self.seeds),
            "unfinished": self.unfinished,
            "experiments": experiments,
        }
        write_summary(folder, summary)


def verdict(check: Check) -> str:
    if not check.holds:
        return FAILS
    return BUILT_IN if check.built_in else HOLDS


def labelled(check: Check) -> str:
    return f"Control: {check.claim}" if check.control else check.claim


def select(names: Sequence[str]) -> list[Experiment]:
    """The experiments of these names, once each; all of them if there are no names."""
    for name in names:
        if name.lower() not in EXPERIMENTS:
            raise InputError(unknown("experiment", name, EXPERIMENTS))
    return [EXPERIMENTS[name] for name in dict.fromkeys(map(str.lower, names or EXPERIMENTS))]


def reproduce(
    experiments: Sequence[Experiment],
    seeds: range = range(10),
    workers: int | None = None,
    advance: Callable[[int], None] = lambda done: None,
    stopped: Callable[[], bool] = lambda: False,
    scheduler: str | None = None,
) -> Reproduction:
    """Run and judge the experiments. Once `stopped()`, only the finished ones are kept."""
    reach([home()], 0)  # compile here, once, so that the workers find the cache warm
    jobs = [(experiment.simulate, seed) for experiment in experiments for seed in seeds]
    done: dict[int, Data | str] = {}
    for index, outcome in outcomes(_simulate, jobs, workers, scheduler):
        done[index] = outcome
        advance(len(done))
        if stopped():
            break
    findings, unfinished = [], []
    for i, experiment in enumerate(experiments):
        rows = range(i * len(seeds), (i + 1) * len(seeds))
        if all(row in done for row in rows):
            findings.append(_judge(experiment, [done[row] for row in rows]))
        else:
            unfinished.append(experiment.name)
    return Reproduction(findings, seeds, unfinished)


def _simulate(job: tuple[Callable[[int], Data], int]) -> Data | str:
    simulate, seed = job
    try:
        return simulate(seed)
    except DivergenceError as error:
        return f"seed {seed}: {error}"


def _judge(experiment: Experiment, runs: Sequence[Data | str]) -> Finding:
    if failures := [run for run in runs if isinstance(run, str)]:
        check = Check("The arm stays stable", "no run diverges", failures[0], False)
        return Finding(experiment, {}, [check])
    rows = [run for run in runs if not isinstance(run, str)]
    data = {key: np.stack([row[key] for row in rows]) for key in rows[0]}
    checks = [replace(c, reason="") if c.holds else c for c in experiment.judge(data)]
    return Finding(experiment, data, checks)
