"""What a run leaves behind, in memory and as a folder."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reflex_aif.compiled import Array
from reflex_aif.errors import InputError
from reflex_aif.misses import tally
from reflex_aif.output import (
    FORMAT_VERSION,
    replacing,
    table_writer,
    write_summary,
)
from reflex_aif.scene.files import load_scene, save_scene
from reflex_aif.scene.schema import Scene

_WHOLE_NUMBERS = (
    "trial",
    "target",
    "hit",
    "reward",
    "first_target",
    "miss_cause",
    "block",
    "catch",
)
_ROWS_AT_A_TIME = 1000


@dataclass(frozen=True, eq=False)
class Results:
    scene: Scene  # with every default filled in
    trials: dict[str, NDArray[Any]]  # a row a trial; `alpha` and the like have a column a target
    trace: dict[str, Array]  # a row a sample
    status: str  # finished, interrupted or diverged
    failure: str  # what went wrong, if it diverged
    controller: str  # the name of its class
    rule: str  # that chose the targets

    @property
    def summary(self) -> dict[str, Any]:
        trials, error = self.trials, self.trials["endpoint_error"]
        done, targets = len(error), len(self.scene.targets)
        return {
            "status": self.status,
            "failure": self.failure,
            "controller": self.controller,
            "rule": self.rule,
            "trials": done,
            "hits": int(trials["hit"].sum()),
            "misses": tally(trials),
            "rewards": int(trials["reward"].sum()),
            "mean_endpoint_error": float(error.mean()) if done else None,
            "max_endpoint_error": float(error.max()) if done else None,
            "pulls": np.bincount(trials["target"], minlength=targets).tolist(),
            "believed_payoffs": trials["believed_payoff"][-1].tolist() if done else None,
        }

    def reach(self, trial: int) -> dict[str, Array]:
        """The trace of one trial, from the target's onset until the reach was judged."""
        if not -len(self.trials["trial"]) <= trial < len(self.trials["trial"]):
            raise InputError(f"there is no trial {trial}: {len(self.trials['trial'])} were judged")
        span = self.trials["onset_time"][trial] - 1e-6, self.trials["end_time"][trial] + 1e-6
        rows = slice(*np.searchsorted(self.trace["time"], span))
        return {name: signal[rows] for name, signal in self.trace.items()}

    def save(self, folder: str | Path, overwrite: bool = False) -> Path:
        """Write scene.toml, summary.json, trials.csv and trace.npz."""
        with replacing(folder, overwrite) as folder:
            self._write_trials(folder / "trials.csv")
            write_summary(folder, self.summary)
            np.savez(folder / "trace.npz", allow_pickle=False, **self.trace)
            save_scene(self.scene, folder)
        return folder

    def _write_trials(self, path: Path) -> None:
        columns = {name: values for name, values in self.trials.items() if values.ndim == 1}
        for i in range(len(self.scene.targets)):
            columns |= {f"{k}_{i}": v[:, i] for k, v in self.trials.items() if v.ndim == 2}
        with table_writer(path, list(columns)) as table:
            for at in range(0, len(columns["trial"]), _ROWS_AT_A_TIME):
                block = (values[at : at + _ROWS_AT_A_TIME].tolist() for values in columns.values())
                table.writerows(zip(*block, strict=True))


def load_results(folder: str | Path) -> Results:
    """Read the folder that `reflex-aif run` or `Results.save` wrote."""
    folder = Path(folder)
    if (folder / "participants.csv").is_file():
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
        trials = _read_trials(folder / (name := "trials.csv"), len(scene.targets))
        if len(trials["trial"]) != summary["trials"]:
            raise ValueError(f"it has {len(trials['trial'])} rows, not {summary['trials']}")
        with np.load(folder / (name := "trace.npz")) as file:
            return Results(scene, trials, dict(file), **ending)
    except (OSError, EOFError, ValueError, LookupError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{folder / name} cannot be read ({error}). Run {folder / 'scene.toml'} to remake it"
        ) from None


def _read_trials(path: Path, targets: int) -> dict[str, NDArray[Any]]:
    header, *rows = path.read_text(encoding="utf-8-sig").splitlines()
    names = header.split(",")
    values = np.loadtxt(rows, delimiter=",", ndmin=2) if rows else np.empty((0, len(names)))
    columns: dict[str, NDArray[Any]] = dict(zip(names, values.T, strict=True))
    for stem in [name.removesuffix("_0") for name in names if name.endswith("_0")]:
        columns[stem] = np.column_stack([columns.pop(f"{stem}_{i}") for i in range(targets)])
    return columns | {name: columns[name].astype(int) for name in _WHOLE_NUMBERS if name in columns}
