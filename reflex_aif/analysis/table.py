"""The outcome of a comparison, in memory and as a folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from reflex_aif.analysis.measures import Measures
from reflex_aif.baselines.base import Gains
from reflex_aif.output.destination import publish
from reflex_aif.output.disk import write_files
from reflex_aif.output.manifest import write_summary
from reflex_aif.output.text import inert, table_writer
from reflex_aif.scene.saved import ArmFiles, scene_files
from reflex_aif.scene.schema import Scene

FILES = ("comparison.csv", "gains.toml")  # beside the summary and the scene
FIGURES = ("rms_path_error", "final_error", "settling_time", "settled", "effort")
COLUMNS = ("controller", "status", "trials", *FIGURES, "failure")


@dataclass(frozen=True, eq=False)
class Row:
    controller: str
    trials: int  # judged
    measures: Measures | None  # None if it diverged
    failure: str
    gains: Gains  # as tuned; empty for a controller that was not

    @property
    def cells(self) -> dict[str, Any]:
        return {
            "controller": self.controller,
            "status": "finished" if self.measures else "diverged",
            "trials": self.trials,
            **{name: getattr(self.measures, name) if self.measures else None for name in FIGURES},
            "failure": self.failure,
        }


@dataclass(frozen=True, eq=False)
class Comparison:
    scene: Scene  # with every default filled in
    rows: dict[str, Row]
    generations: int
    status: str  # finished or interrupted
    arm_files: ArmFiles = field(default_factory=dict, repr=False)

    def __str__(self) -> str:
        width = max(map(len, ["Controller", *self.rows]))
        lines = [
            f"{'Controller':{width}}  Path (mm)  Final (mm)  Settling (s)  Settled  Effort (N m)"
        ]
        for name, row in self.rows.items():
            m = row.measures
            figures = (
                f"{1e3 * m.rms_path_error:9.4f}  {1e3 * m.final_error:10.4f}  "
                f"{m.settling_time:12.3f}  {f'{m.settled}/{row.trials}':>7}  {m.effort:12.1f}"
                if m
                else row.failure
            )
            lines.append(f"{name:{width}}  {figures}")
        return "\n".join(lines)

    def save(self, folder: str | Path, overwrite: bool = False) -> Path:
        """Write comparison.csv, gains.toml, summary.json and scene.toml."""
        return publish(folder, self.write, overwrite)

    def write(self, folder: Path) -> None:
        """Fill an empty folder."""
        cells = [row.cells for row in self.rows.values()]
        gains = {
            name: {key: np.asarray(value).tolist() for key, value in row.gains.items()}
            for name, row in self.rows.items()
            if row.gains
        }
        with table_writer(folder / "comparison.csv", list(COLUMNS)) as table:
            table.writerows([inert(row[name]) for name in COLUMNS] for row in cells)
        (folder / "gains.toml").write_text(tomli_w.dumps(gains), encoding="utf-8")
        summary = {"status": self.status, "generations": self.generations, "rows": cells}
        write_summary(folder, summary)
        write_files(folder, scene_files(self.scene, self.arm_files))
