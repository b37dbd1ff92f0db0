"""The outcome of a comparison, in memory and as a folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from reflex_aif.analysis.measures import Measures
from reflex_aif.baselines.base import Gains
from reflex_aif.notebook import Columns, Outcome, columns_of
from reflex_aif.output.destination import publish
from reflex_aif.output.disk import write_files
from reflex_aif.output.manifest import write_summary
from reflex_aif.output.text import inert, table_writer
from reflex_aif.scene.saved import ArmFiles, scene_files
from reflex_aif.scene.schema import Scene

FILES = ("comparison.csv", "gains.toml")  # beside the summary and the scene
FIGURES = ("rms_path_error", "final_error", "settling_time", "settled", "effort")
DETAILS = ("first_path_error", "later_path_error", "torque_change")
COLUMNS = ("controller", "status", "trials", *FIGURES, "failure", *DETAILS, "over_bound")


@dataclass(frozen=True, eq=False)
class Row:
    controller: str
    trials: int  # judged
    measures: Measures | None  # None if it diverged
    failure: str
    gains: Gains  # as tuned; empty for a controller that was not

    def exceeds(self, bound: float) -> bool:
        return self.measures is not None and self.measures.torque_change > bound

    def cells(self, bound: float) -> dict[str, Any]:
        m = self.measures
        return {
            "controller": self.controller,
            "status": "finished" if m else "diverged",
            "trials": self.trials,
            **{name: getattr(m, name) if m else None for name in FIGURES + DETAILS},
            "failure": self.failure,
            "over_bound": int(self.exceeds(bound)) if m else None,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Outcome):
    scene: Scene  # with every default filled in
    rows: dict[str, Row]
    generations: int
    status: str  # finished or interrupted
    torque_change_bound: float  # N m RMS a tick
    arm_files: ArmFiles = field(default_factory=dict)

    @property
    def table(self) -> Columns:
        """A row a controller, as in comparison.csv."""
        return columns_of((r.cells(self.torque_change_bound) for r in self.rows.values()), COLUMNS)

    def _headline(self) -> str:
        return f"{', '.join(self.rows)}, {self.status}"

    def __str__(self) -> str:
        width = max(map(len, ["Controller", *self.rows]))
        bound = self.torque_change_bound
        lines = [
            f"{'':{width}}  {' Path error (mm) ':-^25}    Final  Settling           Effort  Change",
            f"{'Controller':{width}}      All    First    Later     (mm)       (s)  Settled   (N m)"
            "   (N m)",
        ]
        for name, row in self.rows.items():
            figures = row.failure
            if m := row.measures:
                errors = m.rms_path_error, m.first_path_error, m.later_path_error, m.final_error
                figures = "  ".join(" " * 7 if e is None else f"{1e3 * e:7.3f}" for e in errors) + (
                    f"  {m.settling_time:8.3f}  {f'{m.settled}/{row.trials}':>7}  {m.effort:6.1f}"
                    f"  {m.torque_change:6.2f}{' *' * row.exceeds(bound)}"
                )
            lines.append(f"{name:{width}}  {figures}")
        lines.append(
            f"Reaches take {self.scene.task.movement_time:g} s. The bound on the torque's change "
            f"is {bound:g} N m RMS a tick"
            + (", and * is over it." if any(r.exceeds(bound) for r in self.rows.values()) else ".")
        )
        return "\n".join(lines)

    def save(self, folder: str | Path, overwrite: bool = False) -> Path:
        """Write comparison.csv, gains.toml, summary.json and scene.toml."""
        return publish(folder, self.write, overwrite)

    def write(self, folder: Path) -> None:
        """Fill an empty folder."""
        cells = [row.cells(self.torque_change_bound) for row in self.rows.values()]
        gains = {
            name: {key: np.asarray(value).tolist() for key, value in row.gains.items()}
            for name, row in self.rows.items()
            if row.gains
        }
        with table_writer(folder / "comparison.csv", list(COLUMNS)) as table:
            table.writerows([inert(row[name]) for name in COLUMNS] for row in cells)
        (folder / "gains.toml").write_text(tomli_w.dumps(gains), encoding="utf-8")
        summary = {"status": self.status, "generations": self.generations, "rows": cells}
        write_summary(folder, summary | {"torque_change_bound": self.torque_change_bound})
        write_files(folder, scene_files(self.scene, self.arm_files))
