"""Fitting each model to one participant, and testing that fit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reflex_aif.analysis.curves import Table
from reflex_aif.fitting.model import Family, Mask, Model, Person
from reflex_aif.fitting.search import Estimate, Search

HIDING = 5  # every such trial is held out


class Best(NamedTuple):
    estimate: Estimate
    trials: int  # that could be predicted
    log_likelihood: float

    @property
    def bic(self) -> float:
        count = len(self.estimate.values)
        return count * math.log(self.trials) - 2 * self.log_likelihood if self.trials else math.nan


@dataclass(frozen=True, eq=False)
class ModelFit:
    best: Best
    predictions: Table
    held_out_error: float  # RMS, by a second fit that did not see those trials
    held_out_log_likelihood: float
    simulated: Table  # what the fitted model did on the person's schedule
    refits: dict[str, Best]  # of each model to that, if recovery was asked for


@dataclass(frozen=True, eq=False)
class PersonFit:
    person: Person
    models: dict[str, ModelFit]


class Job(NamedTuple):
    family: Family
    names: tuple[str, ...]
    person: Person
    seed: tuple[int, int]
    recovery: bool


def fit_person(job: Job) -> PersonFit:
    models = {name: job.family.models[name] for name in job.names}
    return PersonFit(job.person, {name: _fit(job, name, models) for name in models})


def _fit(job: Job, name: str, models: Mapping[str, Model]) -> ModelFit:
    model, person = models[name], job.person
    best, predictions = _best(model, person)
    random = np.random.default_rng([*job.seed, int.from_bytes(name.encode())])
    twin = model.simulate(best.estimate.values, person, random)
    refits = {other: _best(models[other], twin)[0] for other in models if job.recovery}
    held_out = _held_out(
        model, person, job.family.error, np.isfinite(predictions["log_likelihood"])
    )
    return ModelFit(best, predictions, *held_out, job.family.observed(twin), refits)


def _best(model: Model, person: Person) -> tuple[Best, Table]:
    replay = model.replay(person, np.zeros(len(person.indices), bool))
    scored = np.isfinite(replay([p.median for p in model.parameters])["log_likelihood"])
    search = Search(model, replay, scored)
    estimate = search.estimate(search.mode())
    predictions = {name: values.copy() for name, values in replay(estimate.values).items()}
    total = float(predictions["log_likelihood"][scored].sum())
    return Best(estimate, int(scored.sum()), total), predictions


def _held_out(model: Model, person: Person, error: str, scored: Mask) -> tuple[float, float]:
    hidden = np.arange(len(scored)) % HIDING == HIDING - 1
    replay = model.replay(person, hidden)
    search = Search(model, replay, scored & ~hidden)
    table = replay(search.values(search.mode(starts=1)))
    errors = table[error][hidden & scored & np.isfinite(table[error])]
    if not len(errors):
        return math.nan, math.nan
    return math.sqrt(np.mean(errors**2)), float(table["log_likelihood"][hidden & scored].sum())
