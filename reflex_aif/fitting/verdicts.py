"""Over a group: which model does best, and whether its fit can be trusted."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from reflex_aif.compiled import Array
from reflex_aif.fitting.model import Model, Parameter
from reflex_aif.fitting.person import Best, PersonFit


def scores(people: Sequence[PersonFit]) -> dict[str, Array]:
    """Each is indexed [person, model], and is lower for a better model."""
    fits = [list(fit.models.values()) for fit in people]
    return {
        "bic": np.array([[own.best.bic for own in row] for row in fits]),
        "held_out_error": np.array([[own.held_out_error for own in row] for row in fits]),
    }


def comparison(people: Sequence[PersonFit]) -> dict[str, dict[str, Any]]:
    """For each model: its summed BIC and mean held-out error, and for how many each is least."""
    names = list(people[0].models)
    found: dict[str, dict[str, Any]] = {name: {} for name in names}
    for key, table in scores(people).items():
        known = table[np.isfinite(table).all(axis=1)]
        totals = known.sum(axis=0) / (1 if key == "bic" else max(len(known), 1))
        for name, total, wins in zip(names, totals.tolist(), _wins(known), strict=True):
            found[name] |= {key: total if len(known) else None, f"best_by_{key}": wins}
    return found


def verdict(models: Mapping[str, Mapping[str, Any]]) -> str:
    """In words, from a `comparison`."""
    parts = []
    for key, words in (("bic", "BIC"), ("held_out_error", "held-out trials")):
        if count := sum(own[f"best_by_{key}"] for own in models.values()):
            best = min(models, key=lambda name: models[name][key])
            wins = models[best][f"best_by_{key}"]
            parts.append(
                f"By {words}, {best} is best for the group, and for {wins:,} of {count:,}."
            )
    return " ".join(parts) if len(models) > 1 else ""


def recovery(people: Sequence[PersonFit], models: Mapping[str, Model]) -> dict[str, Any]:
    """For each simulated model: how often each was picked, and its parameters' recovery."""
    found = {}
    for name, model in models.items():
        fits = [fit.models[name] for fit in people if fit.models[name].best.trials]
        bics = np.array([[refit.bic for refit in own.refits.values()] for own in fits])
        pairs = [(own.best, own.refits[name]) for own in fits]
        found[name] = {
            "picked": dict(zip(models, _wins(bics.reshape(-1, len(models))), strict=True)),
            "parameters": {p.name: _recovered(p, i, pairs) for i, p in enumerate(model.parameters)},
        }
    return found


def _recovered(parameter: Parameter, i: int, pairs: Sequence[tuple[Best, Best]]) -> dict[str, Any]:
    """r is on the parameter's own scale."""
    true = np.array([best.estimate.values[i] for best, _ in pairs])
    again = [[column[i] for column in refit.estimate] for _, refit in pairs]
    value, low, high, revealed = np.reshape(again, (-1, 4)).T
    x, y = (parameter.scaled(values) for values in (true, value))
    r = np.corrcoef(x, y)[0, 1] if len(x) > 2 and np.ptp(x) and np.ptp(y) else math.nan
    return {
        "r": float(r) if math.isfinite(r) else None,
        "covered": float(((low <= true) & (true <= high)).sum() / max(len(true), 1)),
        "revealed": float(revealed.sum() / max(len(true), 1)),
    }


def _wins(table: Array) -> list[int]:
    return list(np.bincount(table.argmin(axis=1), minlength=table.shape[1]).tolist())
