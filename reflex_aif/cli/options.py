"""The options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from reflex_aif.cli.terminal import complain
from reflex_aif.errors import InputError
from reflex_aif.output.destination import Destination
from reflex_aif.output.manifest import REPORT

if TYPE_CHECKING:
    from reflex_aif.scene.schema import Scene

Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Folder for the results. By default a new one in results/."),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace the results that --out already holds.")
]
Seed = Annotated[int | None, typer.Option(min=0, metavar="N", help="Seed of all randomness.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a scene key, such as task.trials=20."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="OURS=THEIRS", help="The table's own name for a column."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers, not here."),
]
NoFigure = Annotated[bool, typer.Option("--no-figure", help="Skip the picture.")]


def destination_for(
    out: Path | None, name: str, overwrite: bool, no_figure: bool, names: Iterable[str]
) -> Destination:
    """Where a command's files, and its report, will go."""
    return Destination(out, [*names, *([] if no_figure else [REPORT])], overwrite, name, complain)


def scene_from(source: str, settings: list[str] | None, seed: int | None) -> "Scene":
    """The scene that a command's argument, --set and --seed describe."""
    from reflex_aif.scene.files import load_scene

    return load_scene(source, changes_from(settings, seed))


def changes_from(settings: list[str] | None, seed: int | None) -> dict[str, Any]:
    from reflex_aif.scene.files import parse_value

    pairs = _pairs("--set", settings, "KEY=VALUE, such as task.trials=20")
    changes = {key: parse_value(value) for key, value in pairs.items()}
    return changes if seed is None else changes | {"seed": seed}


def columns_from(columns: list[str] | None) -> dict[str, str]:
    return _pairs("--column", columns, "OURS=THEIRS, such as participant=subject")


def _pairs(option: str, words: list[str] | None, form: str) -> dict[str, str]:
    pairs = {}
    for word in words or []:
        key, equals, value = word.partition("=")
        if not equals:
            raise InputError(f"{option} {word} should be {form}")
        pairs[key] = value
    return pairs
