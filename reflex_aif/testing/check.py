"""Holding a controller to the contract, on each arm and kind of hardware."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from reflex_aif.checks import NUMBER
from reflex_aif.errors import DivergenceError, InputError, ReflexAifError, unknown
from reflex_aif.protocol import Factory
from reflex_aif.testing.bench import Bench
from reflex_aif.testing.contract import CONTRACT, PROPERTIES

Choice = str | Path | Mapping[str, Any]  # a name, or that table of a scene
_FIGURES = [f"{name}.{figure}" for name, own in CONTRACT.items() for figure in own.figures]


class Finding(NamedTuple):
    """One figure. For a run that broke off, `figure` is "diverged" or "raised"."""

    property: str
    figure: str
    arm: str
    hardware: str
    value: float = math.nan
    limit: float = math.nan
    unit: str = ""
    failure: str = ""  # empty if it passed

    def __str__(self) -> str:
        verdict = self.failure or f"{self.value:.3g} {self.unit}"
        return f"{self.property}.{self.figure} on {self.arm}, {self.hardware} hardware: {verdict}"


class ContractError(ReflexAifError, AssertionError):
    """A controller broke the contract. `findings` has every figure, and `failures` the bad ones."""

    def __init__(self, findings: list[Finding]) -> None:
        super().__init__(findings)
        self.findings, self.failures = findings, [found for found in findings if found.failure]

    def __str__(self) -> str:
        names = ", ".join(dict.fromkeys(found.property for found in self.failures))
        return "\n  ".join([f"the controller fails {names}", *map(str, self.failures)])


def check_controller(
    factory: Factory,
    *,
    arms: Choice | Iterable[Choice] = ("kuka", "panda", "xarm6"),
    hardware: Choice | Iterable[Choice] = ("ideal", "typical"),
    properties: str | Iterable[str] = PROPERTIES,
    tolerances: Mapping[str, float] | None = None,
) -> list[Finding]:
    """Return every figure, or raise a `ContractError` that lists those over their limits.

    `factory` builds a controller from an `Arm`. An arm is a name, a URDF's path or a scene's [arm]
    table, and hardware is a profile or a [hardware] table. `tolerances` replaces limits, such as
    {"reach.error": 0.002}.
    """
    if not callable(factory):
        raise InputError("factory should be a class or function that builds one from the Arm")
    names, tolerances = _listed(properties, "properties"), tolerances or {}
    for name in (name for name in names if name not in CONTRACT):
        raise InputError(unknown("property", str(name), CONTRACT))
    _check_tolerances(tolerances)
    models, kinds = _listed(arms, "arms"), _listed(hardware, "hardware")
    benches = [
        (Bench(factory, _table(arm, "model"), _table(kind, "profile")), _label(arm), _label(kind))
        for arm in models
        for kind in kinds
    ]
    findings, first_raised = [], None
    for name in names:
        for bench, arm, kind in benches:
            try:
                figures = CONTRACT[name].measure(bench)
            except DivergenceError as error:
                findings.append(Finding(name, "diverged", arm, kind, failure=str(error)))
            except Exception as error:  # whatever the user's code raises
                why, first_raised = f"{type(error).__name__}: {error}", first_raised or error
                findings.append(Finding(name, "raised", arm, kind, failure=why))
            else:
                for figure, (value, usual, unit) in figures.items():
                    limit = tolerances.get(f"{name}.{figure}", usual)
                    over = f"{value:.3g} {unit}, and the limit is {limit:.3g}"
                    why = "" if value <= limit else over
                    findings.append(Finding(name, figure, arm, kind, value, limit, unit, why))
    if any(found.failure for found in findings):
        raise ContractError(findings) from first_raised
    return findings


def _check_tolerances(tolerances: Mapping[str, float]) -> None:
    if not isinstance(tolerances, Mapping):
        raise InputError('tolerances should be a dictionary, such as {"reach.error": 0.002}')
    for key, limit in tolerances.items():
        if key not in _FIGURES:
            raise InputError(unknown("tolerance", str(key), _FIGURES))
        if not (isinstance(limit, NUMBER) and limit >= 0):
            raise InputError(f"the tolerance {key} is {limit!r}. Give a number, zero or more")


def _listed(given: Any, name: str) -> list[Any]:
    several = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    if not (items := list(given) if several else [given]):
        raise InputError(f"{name} is empty, so nothing would be checked. Give at least one")
    return items


def _table(choice: Choice, key: str) -> Mapping[str, Any]:
    if not isinstance(choice, str | Path | Mapping):
        raise InputError(f"a {key} is a name or a dictionary, and not {type(choice).__name__}")
    return choice if isinstance(choice, Mapping) else {key: str(choice)}


def _label(choice: Choice) -> str:
    if isinstance(choice, Mapping):
        return " ".join(f"{key}={value}" for key, value in choice.items()) or "ideal"
    return str(choice)
