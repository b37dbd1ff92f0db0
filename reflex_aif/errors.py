"""The exceptions and warnings that reflex-aif raises on purpose."""

import difflib
from collections.abc import Iterable
from typing import Any


class ReflexAifError(Exception):
    """The base of every error below."""


class InputError(ReflexAifError, ValueError):
    """A file, key or value cannot be used. The message names it and the cure."""


class DivergenceError(ReflexAifError):
    """The arm's motion blew up, so the simulation cannot go on."""

    results: Any = None  # the `Results` up to that moment


class UrdfWarning(UserWarning):
    """A URDF loads, but perhaps not as its author meant."""


class TableWarning(UserWarning):
    """A table of trials can be read, but perhaps not as its author meant."""


class SensorFault(DivergenceError):
    """The senses that the controller still trusts are not enough to go on. Stop the arm."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> str:
    """Say that `name` is no `kind`, and give the nearest choice and all of them."""
    valid = list(choices)
    close = difflib.get_close_matches(name.lower(), valid, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return f"unknown {kind} {name!r}.{hint} Choose from: {', '.join(valid)}"


def missing_extra(feature: str, extra: str, package: str) -> str:
    return (
        f'{feature} needs the {extra} extra. In a clone run: pip install ".[{extra}]", or '
        f"uv sync --extra {extra}. Anywhere else: pip install {package}"
    )
