"""What a fit leaves behind, in memory and as a folder."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from reflex_aif.analysis.curves import Table
from reflex_aif.errors import InputError
from reflex_aif.files import user_path
from reflex_aif.fitting.model import Family, Model, Person
from reflex_aif.fitting.person import Best, PersonFit
from reflex_aif.fitting.verdicts import comparison, recovery
from reflex_aif.notebook import Outcome, columns_of
from reflex_aif.output.destination import publish
from reflex_aif.output.manifest import write_summary
from reflex_aif.output.text import write_columns
from reflex_aif.scene.schema import Scene
from reflex_aif.tables.sheet import Sheet, named

FILES = ("fits.csv", "predictions.csv")  # beside the summary
RECOVERY = "recovery.csv"


class _Keys(NamedTuple):
    group: str
    participant: str
    changes: dict[str, Any]  # to a scene


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Outcome):
    family: Family
    models: dict[str, Model]
    sheet: Sheet
    people: list[PersonFit]  # who were finished, in the table's order
    planned: int

    @property
    def status(self) -> str:
        return "finished" if len(self.people) == self.planned else "interrupted"

    @property
    def has_recovery(self) -> bool:
        return any(own.refits for fit in self.people for own in fit.models.values())

    @property
    def table(self) -> Table:
        """The same as `fits`."""
        return dict(self.fits)

    def _headline(self) -> str:
        return (
            f"{', '.join(self.models)}, for {len(self.people):,} of {self.planned:,} participants"
        )

    @cached_property
    def fits(self) -> Table:
        """A row for each participant and model."""
        return _columns(
            {
                **self._labels(fit.person),
                "model": name,
                **_figures(own.best),
                "held_out_error": own.held_out_error,
                "held_out_log_likelihood": own.held_out_log_likelihood,
                **self._parameters(name, own.best),
            }
            for fit in self.people
            for name, own in fit.models.items()
        )

    @cached_property
    def predictions(self) -> Table:
        """For each model in turn, a row for each of the table's."""
        indices = np.concatenate([fit.person.indices for fit in self.people])
        order, blocks = np.argsort(indices), []
        keys = (key for key in ("group", "participant", "trial") if key in self.sheet)
        labels = {key: self.sheet.labels(key)[indices[order]] for key in keys}
        for name in self.models:
            own = [self.family.observed(f.person) | f.models[name].predictions for f in self.people]
            columns = {key: values[order] for key, values in _joined(own).items()}
            blocks.append({"model": np.full(len(order), name, object)} | labels | columns)
        return _joined(blocks)

    @cached_property
    def recovered(self) -> Table:
        """A row for each participant, model that was simulated, and model that was fitted to it."""
        return _columns(
            {
                **self._labels(fit.person),
                "simulated": truth,
                "model": name,
                **_figures(refit),
                **self._parameters(name, refit),
                **{f"true_{k}": v for k, v in self._values(truth, own.best).items()},
            }
            for fit in self.people
            for truth, own in fit.models.items()
            for name, refit in own.refits.items()
        )

    @cached_property
    def summary(self) -> dict[str, Any]:
        summary = {
            "status": self.status,
            "kind": self.family.name,
            "participants": self.planned,
            "finished": len(self.people),
            "models": comparison(self.people),
        }
        if self.has_recovery:
            summary["recovery"] = recovery(self.people, self.models)
        return summary | {"people": [self._keys(fit)._asdict() for fit in self.people]}

    def changes(self, participant: str | int | None = None) -> dict[str, Any]:
        """To a scene, that put this person in it as the first model with a body has them."""
        return _changes([self._keys(fit) for fit in self.people], participant, self.sheet.source)

    def save(self, folder: str | Path, overwrite: bool = False) -> Path:
        """Write fits.csv, predictions.csv and summary.json, and recovery.csv if there is one."""
        return publish(folder, self.write, overwrite)

    def write(self, folder: Path) -> None:
        """Fill an empty folder."""
        write_columns(folder / "fits.csv", self.fits)
        write_columns(folder / "predictions.csv", self.predictions)
        if self.has_recovery:
            write_columns(folder / RECOVERY, self.recovered)
        write_summary(folder, self.summary)

    def _labels(self, person: Person) -> dict[str, str]:
        group = {"group": person.group} if "group" in self.sheet else {}
        return group | {"participant": person.name}

    def _values(self, name: str, best: Best) -> dict[str, float]:
        names = (parameter.name for parameter in self.models[name].parameters)
        return dict(zip(names, best.estimate.values, strict=True))

    def _parameters(self, name: str, best: Best) -> dict[str, float]:
        columns: tuple[list[Any], ...] = tuple(best.estimate)
        return {
            parameter.name + suffix: column[i]
            for i, parameter in enumerate(self.models[name].parameters)
            for suffix, column in zip(("", "_low", "_high", "_revealed"), columns, strict=True)
        }

    def _keys(self, fit: PersonFit) -> _Keys:
        each = (self.models[k].changes(own.best.estimate.values) for k, own in fit.models.items())
        return _Keys(fit.person.group, fit.person.name, next(filter(None, each), {}))


def fitted_changes(folder: str | Path, participant: str | None, scene: Scene) -> dict[str, Any]:
    """As `Fit.changes`, from the folder that a fit was saved in, for a scene that suits it."""
    path = user_path(folder) / "summary.json"
    try:
        summary = json.loads(path.read_bytes())
        kind, people = summary["kind"], [_Keys(**person) for person in summary["people"]]
    except (OSError, ValueError, LookupError, TypeError):
        raise InputError(
            f"{folder} holds no fit. Give --fit a folder that `reflex-aif fit` wrote"
        ) from None
    if kind == "choices" and not (scene.task.order == "choose" and scene.learns_payoffs):
        raise InputError(
            f"{folder} is a fit of choices, and this run has no chooser to take it. "
            "Run a scene such as three-targets or reversal"
        )
    if kind == "reaching" and not scene.arm.is_human:
        raise InputError(
            f"{folder} is a fit of reaches, which needs the human arm. "
            "Run the table that was fitted, or a scene such as rotation"
        )
    return _changes(people, participant, str(folder))


def _changes(people: list[_Keys], name: str | int | None, source: str) -> dict[str, Any]:
    labels = [(person.group, person.participant) for person in people]
    changes = people[named(labels, None if name is None else str(name), source)].changes
    if not changes:
        raise InputError(f"{source}: none of its models has a body. Fit again, with reflex-aif")
    return changes


def _figures(best: Best) -> dict[str, float]:
    return {"trials": best.trials, "log_likelihood": best.log_likelihood, "bic": best.bic}


def _columns(rows: Iterable[Mapping[str, Any]]) -> Table:
    """With 1 and 0 for truth values."""
    return {k: v.astype(int) if v.dtype == bool else v for k, v in columns_of(rows).items()}


def _joined(tables: list[Table]) -> Table:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
