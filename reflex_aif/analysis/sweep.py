"""Running a scene over a grid of values and seeds, and the table that comes of it."""

import contextlib
import itertools
import json
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from reflex_aif.analysis.parallel import LOST, check_workers, outcomes
from reflex_aif.analysis.sweep_journal import Journal
from reflex_aif.analysis.sweep_plan import FIGURES, Plan, Row, perform, unfinished
from reflex_aif.notebook import Columns, Outcome, columns_of
from reflex_aif.output.destination import Destination
from reflex_aif.output.disk import write_files
from reflex_aif.output.manifest import REPORT, write_summary
from reflex_aif.output.text import inert, printable, table_writer
from reflex_aif.protocol import Factory
from reflex_aif.scene.files import load_scene
from reflex_aif.simulation import SceneSource


class Sweep(Outcome):
    """A sweep, and the runs of it that are done. Making one checks it, and runs nothing."""

    def __init__(self, plan: Plan, jobs: int | None = None, scheduler: str | None = None) -> None:
        check_workers(jobs, scheduler)
        plan.rehearse()
        self.plan, self._jobs, self._scheduler = plan, jobs, scheduler
        self._done: dict[int, Row] = {}
        self._note: Callable[[Mapping[int, Row]], None] = lambda rows: None

    @contextlib.contextmanager
    def kept_in(
        self,
        out: str | Path | None,
        overwrite: bool,
        name: str = "",
        draw: Callable[["Sweep", Path], None] | None = None,
        notify: Callable[[str], None] = warnings.warn,
    ) -> Iterator[Destination]:
        """Take up the runs that a folder holds, and save there however the block ends.

        Failed runs are tried again. `draw` makes the report of a sweep that is complete.
        """
        journal, files = Journal(self.plan, out, overwrite), self.plan.files()
        names = [*files, "sweep.csv", journal.name, *([REPORT] if draw else [])]

        def save() -> None:
            with destination.draft() as draft:
                write_files(draft, files)
                journal.add(draft, self._done)
                self._write(draft)
                if draw and len(self._done) == self.plan.runs:
                    with destination.drawing():
                        draw(self, draft / REPORT)

        with Destination(out, names, overwrite or journal.resumed, name, notify) as destination:
            if journal.resumed:
                earlier = journal.read(destination.folder)
                self._done = {i: row for i, row in earlier.items() if row["status"] != "failed"}
            else:
                save()
            self._note = lambda rows: journal.add(destination.folder, rows)
            try:
                yield destination
            finally:
                save()

    def run(self, advance: Callable[[int], None] = lambda done: None) -> None:
        """Do the runs that are left."""
        left = [i for i in range(self.plan.runs) if i not in self._done]
        runs, lost = [self.plan[i] for i in left], unfinished("failed", LOST)
        with contextlib.closing(
            outcomes(perform, runs, self._jobs, self._scheduler, lost)
        ) as finishing:
            for place, row in finishing:
                self._note({left[place]: row})
                self._done[left[place]] = row
                advance(len(self._done))

    @property
    def rows(self) -> list[Row]:
        """A dictionary a run, as in sweep.csv."""
        return [self.plan.label(i) | self._done[i] for i in sorted(self._done)]

    @property
    def table(self) -> Columns:
        """A row a run, as in sweep.csv."""
        return columns_of(self.rows, self._leading)

    @property
    def _leading(self) -> list[str]:
        return [*self.plan.vary, "seed", "status", "reason", *FIGURES]

    def _headline(self) -> str:
        keys = ", ".join(self.plan.vary) or "seeds"
        return f"{len(self._done):,} of {self.plan.runs:,} runs, over {keys}"

    @property
    def summary(self) -> dict[str, Any]:
        counts = Counter(row["status"] for row in self._done.values())
        return {
            "status": "finished" if len(self._done) == self.plan.runs else "interrupted",
            "vary": self.plan.vary,
            "first_seed": self.plan.seeds[0],
            "seeds": len(self.plan.seeds),
            "runs": self.plan.runs,
            **{status: counts[status] for status in ("finished", "diverged", "failed")},
        }

    def _write(self, folder: Path) -> None:
        rows = self.rows
        header = list(dict.fromkeys(itertools.chain(self._leading, *rows)))
        with table_writer(folder / "sweep.csv", header) as table:
            table.writerows([_cell(row.get(name)) for name in header] for row in rows)
        write_summary(folder, self.summary | {"arms": self.plan.arms})


def spelled(value: Any) -> str:
    """A value as one line of printable text."""
    return printable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _cell(value: Any) -> str:
    return "" if value is None else spelled(inert(value))


def sweep(
    scene: SceneSource,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int = 1,
    changes: Mapping[str, Any] | None = None,
    *,
    controller: Factory | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> Sweep:
    """Run every combination of the values in `vary`, with `seeds` seeds from the scene's own.

    With `out`, runs are saved there as they end, and the same call resumes a sweep that stopped.
    `controller` puts your own in place of ours. Such a sweep is never resumed.
    """
    plan = Plan(load_scene(scene, changes), {} if vary is None else vary, seeds, controller)
    study = Sweep(plan, jobs, scheduler)
    with contextlib.nullcontext() if out is None else study.kept_in(out, overwrite):
        study.run()
    return study
