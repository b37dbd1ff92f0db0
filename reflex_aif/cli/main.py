"""The `reflex-aif` command. Each job imports what it needs when it runs, so help is instant."""

import errno
import gc
import io
import sys
from typing import Annotated, cast

import typer

from reflex_aif import __version__
from reflex_aif.cli.bandit import bandit
from reflex_aif.cli.compare import compare
from reflex_aif.cli.fit import fit
from reflex_aif.cli.reproduce import reproduce
from reflex_aif.cli.run import run
from reflex_aif.cli.scenes import scenes
from reflex_aif.cli.sweep import sweep
from reflex_aif.cli.terminal import complain, say, show_warnings_as_notes
from reflex_aif.cli.view import view
from reflex_aif.errors import InputError, ReflexAifError

app = typer.Typer(
    help="Active inference for motor control: a brain that predicts, and an arm moved by reflexes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (run, fit, view, scenes, bandit, compare, reproduce, sweep):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        say(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _out_of_memory(error: BaseException | None) -> bool:
    """A library that cannot be mapped fails to load, and its package may raise another error."""
    return error is not None and (
        isinstance(error, MemoryError)
        or getattr(error, "errno", None) == errno.ENOMEM
        or "failed to map segment" in str(error)
        or _out_of_memory(error.__context__)
    )


def main() -> None:
    """Exit with 0 when done, 2 for bad input, 1 when a run failed, and 130 after Ctrl-C."""
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    show_warnings_as_notes()
    try:
        app(prog_name="reflex-aif")
    except ReflexAifError as error:
        complain(f"Error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except (MemoryError, OSError, ImportError) as error:
        if not _out_of_memory(error):
            raise
        complain(
            "Error: there is not enough memory. Lower record.rate, the number of trials or "
            "--jobs, or raise the job's memory limit"
        )
        sys.exit(1)
    finally:
        gc.freeze()  # so that exiting does not search them all once more
