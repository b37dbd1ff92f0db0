"""What a simulated group leaves behind, in memory and as a folder."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from reflex_aif.analysis.curves import Curves, Table
from reflex_aif.analysis.measures import block_ends
from reflex_aif.analysis.participants import TRAITS
from reflex_aif.compiled import Array
from reflex_aif.notebook import Outcome
from reflex_aif.output.destination import publish
from reflex_aif.output.disk import write_files
from reflex_aif.output.manifest import write_summary
from reflex_aif.output.text import inert, printable, table_writer, write_columns
from reflex_aif.scene.saved import scene_files
from reflex_aif.scene.schema import Scene
from reflex_aif.tables.reaching import Reaches

FILES = ("trials.csv", "participants.csv")  # beside the summary, and the scene or the settings
SCENE, SETTINGS = "scene.toml", "settings.toml"


@dataclass(frozen=True, eq=False)
class Participant:
    number: int
    changes: dict[str, float]  # to the scene, which repeat this person's run
    trials: Table  # without the columns that have a value for each target
    failure: str  # what went wrong, if the run diverged
    labels: dict[str, Any]  # `participant`, and from a table perhaps `group` and `schedule`
    reaches: Reaches | None  # the part of a table that they played


@dataclass(frozen=True, eq=False, repr=False)
class Group(Outcome):
    scene: Scene  # for a table, only its settings
    participants: list[Participant]  # whose runs ended, in order
    planned: int
    body: bool = True
    row_for_row: bool = False  # each row of a table was played once

    @property
    def finished(self) -> list[Participant]:
        return [person for person in self.participants if not person.failure]

    @property
    def diverged(self) -> list[Participant]:
        return [person for person in self.participants if person.failure]

    @property
    def status(self) -> str:
        if len(self.participants) < self.planned:
            return "interrupted"
        return "diverged" if self.diverged else "finished"

    @property
    def from_table(self) -> bool:
        return any(person.reaches for person in self.participants)

    @property
    def table(self) -> Table:
        """The same as `trials`."""
        return dict(self.trials)

    def _headline(self) -> str:
        return f"{len(self.finished):,} of {self.planned:,} participants finished"

    @cached_property
    def trials(self) -> Table:
        """One tidy table: a row for each trial of each participant, in a table's own order."""
        if not (people := self.participants):
            return {}
        counts = [len(person.trials["trial"]) for person in people]
        table = {}
        for name, label in people[0].labels.items():
            kind = object if isinstance(label, str) else int
            table[name] = np.repeat(np.array([p.labels[name] for p in people], kind), counts)
        table |= {k: np.concatenate([p.trials[k] for p in people]) for k in people[0].trials}
        if self.row_for_row:
            rows = [p.reaches.indices[:n] for p, n in zip(people, counts, strict=True) if p.reaches]
            order = np.argsort(np.concatenate(rows), kind="stable")
            for name, values in table.items():
                table[name] = values[order]
        return table

    @cached_property
    def curves(self) -> dict[str, Curves]:
        """Of those who finished, for each of a table's groups. Otherwise the one name is empty."""
        groups: dict[str, list[Table]] = {}
        counted: set[Reaches | None] = set()
        for person in self.finished:
            trials = person.trials
            if person.reaches in counted:  # what was observed counts once, however often played
                trials = {k: v for k, v in trials.items() if not k.startswith("observed_")}
            counted.add(person.reaches)
            groups.setdefault(person.labels.get("group", ""), []).append(trials)
        return {name: Curves(people) for name, people in groups.items()}

    @cached_property
    def summary(self) -> dict[str, Any]:
        ends = self._phase_ends() if self.from_table else self._block_ends()
        return {
            "status": self.status,
            "body": self.body,
            "participants": self.planned,
            "finished": len(self.finished),
            "diverged": [person.number for person in self.diverged],
            "phases" if self.from_table else "blocks": ends,
        }

    def _block_ends(self) -> list[dict[str, Any]]:
        """The mean and SD between people, at the end of each block."""
        people = [block_ends(self.scene, person.trials) for person in self.finished]
        return [
            {"block": i, **{k: _spread(np.array([p[i][k] for p in people])) for k in end}}
            for i, end in (people[0].items() if people else ())
        ]

    def _phase_ends(self) -> list[dict[str, Any]]:
        """The same, for each phase of each group of a table."""
        ends = []
        for group, curves in self.curves.items():
            names = [k for k in ("hand_angle_deg", "observed_hand_angle_deg") if curves.has(k)]
            people = {name: curves.curve(name) for name in names}
            for i, (first, count, name) in enumerate(curves.phases):
                last = np.flatnonzero(curves.phase == i)[-1]
                end = {"group": group, "phase": name or "plain", "first": first, "trials": count}
                ends.append(end | {k: _spread(rows[:, last]) for k, rows in people.items()})
        return ends

    def save(self, folder: str | Path, overwrite: bool = False) -> Path:
        """Write trials.csv, participants.csv, summary.json, and scene.toml or settings.toml."""
        return publish(folder, self.write, overwrite)

    def write(self, folder: Path) -> None:
        """Fill an empty folder."""
        labels = self.participants[0].labels if self.participants else ["participant"]
        header = [*labels, "seed", *TRAITS, "trials", "failure"]
        with table_writer(folder / "participants.csv", header) as table:
            for p in self.participants:
                names = (inert(printable(str(label))) for label in p.labels.values())
                table.writerow([*names, *p.changes.values(), len(p.trials["trial"]), p.failure])
        write_columns(folder / "trials.csv", self.trials or {"participant": np.empty(0)})
        write_summary(folder, self.summary)
        if self.from_table:
            settings = self.scene.model_copy(update={"targets": ()})
            write_files(folder, {SETTINGS: scene_files(settings, {})[SCENE]})
        else:
            write_files(folder, scene_files(self.scene, {}))


def _spread(values: Array) -> dict[str, float | None]:
    known = values[np.isfinite(values)]
    return {
        "mean": float(known.mean()) if len(known) else None,
        "sd": float(known.std(ddof=1)) if len(known) > 1 else None,
    }
