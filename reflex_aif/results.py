"""What a run leaves behind, in memory and as a folder."""

import contextlib
import csv
import json
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reflex_aif.compiled import Array
from reflex_aif.errors import InputError
from reflex_aif.files import user_path
from reflex_aif.misses import tally
from reflex_aif.notebook import Columns, Outcome
from reflex_aif.output.destination import mend, publish
from reflex_aif.output.disk import write_files
from reflex_aif.output.manifest import FORMAT_VERSION, write_summary
from reflex_aif.output.text import table_writer
from reflex_aif.scene.complete import completed, simulated_arm
from reflex_aif.scene.derived import derived_values, with_derived
from reflex_aif.scene.files import load_scene
from reflex_aif.scene.saved import ArmFiles, read_arm_files, scene_files, with_arm_files
from reflex_aif.scene.schema import Scene
from reflex_aif.tables.results import read_trace, read_trials

FILES = ("trials.csv", "trace.npz")  # beside the summary and the scene
_ROWS_AT_A_TIME = 1000
_UNREADABLE = (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError)


@dataclass(frozen=True, eq=False, repr=False)
class Results(Outcome):
    scene: Scene  # with every default filled in
    trials: dict[str, NDArray[Any]]  # a row a trial; `alpha` and the like have a column a target
    trace: dict[str, Array]  # a row a sample
    status: str  # finished, interrupted or diverged
    failure: str  # what went wrong, if it diverged
    controller: str  # the name of its class
    rule: str  # that chose the targets
    arm_files: ArmFiles = field(default_factory=dict)

    @property
    def summary(self) -> dict[str, Any]:
        trials, error = self.trials, self.trials["endpoint_error"]
        done, targets = len(error), len(self.scene.targets)
        radii = np.array([target.radius for target in self.scene.targets])
        return {
            "status": self.status,
            "failure": self.failure,
            "controller": self.controller,
            "rule": self.rule,
            "trials": done,
            "hits": int(trials["hit"].sum()),
            "misses": tally(trials),
            "false_starts": int(
                (trials.get("start_error", 0 * error) > radii[trials["target"]]).sum()
            ),
            "rewards": int(trials["reward"].sum()),
            "mean_endpoint_error": float(error.mean()) if done else None,
            "max_endpoint_error": float(error.max()) if done else None,
            "pulls": np.bincount(trials["target"], minlength=targets).tolist(),
            "believed_payoffs": trials["believed_payoff"][-1].tolist() if done else None,
        } | self._earnings()

    @property
    def table(self) -> Columns:
        """A row a trial, as in trials.csv."""
        columns = {name: values for name, values in self.trials.items() if values.ndim == 1}
        for i in range(len(self.scene.targets)):
            columns |= {f"{k}_{i}": v[:, i] for k, v in self.trials.items() if v.ndim == 2}
        return columns

    def _headline(self) -> str:
        hits = self.trials["hit"]
        return f"{self.controller}, {self.status}, {int(hits.sum()):,} of {len(hits):,} trials hit"

    def _earnings(self) -> dict[str, float]:
        if not (heft := self.scene.heft):
            return {}
        lifts = int(self.trials["lifts"].sum())
        return {
            "lifts": lifts,
            "earnings": float(self.trials["reward"].sum() - heft.lift_cost * lifts),
        }

    def reach(self, trial: int) -> dict[str, Array]:
        """The trace of one trial, from the target's onset until the reach was judged."""
        if not -len(self.trials["trial"]) <= trial < len(self.trials["trial"]):
            raise InputError(f"there is no trial {trial}: {len(self.trials['trial'])} were judged")
        span = self.trials["onset_time"][trial] - 1e-6, self.trials["end_time"][trial] + 1e-6
        rows = slice(*np.searchsorted(self.trace["time"], span))
        return {name: signal[rows] for name, signal in self.trace.items()}

    @contextlib.contextmanager
    def as_simulated(self) -> Iterator[Self]:
        """Yield these results with a scene whose arm files are those that the run read."""
        with with_arm_files(self.scene, self.arm_files) as scene:
            yield replace(self, scene=scene)

    def save(self, folder: str | Path, overwrite: bool = False) -> Path:
        """Write scene.toml, summary.json, trials.csv and trace.npz."""
        return publish(folder, self.write, overwrite)

    def write(self, folder: Path) -> None:
        """Fill an empty folder."""
        self._write_trials(folder / "trials.csv")
        np.savez(folder / "trace.npz", allow_pickle=False, **self.trace)
        write_files(folder, scene_files(self.scene, self.arm_files))
        write_summary(folder, self.summary | {"derived": derived_values(self.scene)})

    def _write_trials(self, path: Path) -> None:
        columns = self.table
        with table_writer(path, list(columns)) as table:
            for at in range(0, len(columns["trial"]), _ROWS_AT_A_TIME):
                block = (values[at : at + _ROWS_AT_A_TIME].tolist() for values in columns.values())
                table.writerows(zip(*block, strict=True))


def load_results(folder: str | Path) -> Results:
    """Read the folder that `reflex-aif run` or `Results.save` wrote."""
    mend(folder := user_path(folder))
    if (folder / "participants.csv").is_file() and not (folder / "trace.npz").is_file():
        raise InputError(f"{folder} holds a group, which keeps no trace. Run one person instead")
    for name in ("summary.json", "scene.toml", "trials.csv", "trace.npz"):
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}. Give a folder that `reflex-aif run` wrote")
    scene, name = load_scene(folder / "scene.toml"), "summary.json"
    try:
        summary = json.loads((folder / name).read_bytes())
        if summary["format_version"] != FORMAT_VERSION:
            raise ValueError(f"its format is {summary['format_version']}, not {FORMAT_VERSION}")
        ending = {key: summary[key] for key in ("status", "failure", "controller", "rule")}
        scene = _as_run(scene, summary.get("derived"))
        trials = read_trials(folder / (name := "trials.csv"), scene, summary)
        trace = read_trace(folder / (name := "trace.npz"), scene)
    except (*_UNREADABLE, csv.Error, zipfile.BadZipFile, zlib.error) as error:
        why = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{folder / name} cannot be read ({why}). Run {folder / 'scene.toml'} to remake it"
        ) from None
    results = Results(scene, trials, trace, **ending)
    with contextlib.suppress(InputError):  # the numbers can be read without the arm
        return replace(results, arm_files=read_arm_files(scene))
    return results


def _as_run(scene: Scene, derived: dict[str, Any] | None) -> Scene:
    """With the values that the run derived, which a later release might derive otherwise."""
    if derived is not None:
        return with_derived(scene, derived)
    with contextlib.suppress(InputError):
        return completed(scene, simulated_arm(scene))
    return scene
