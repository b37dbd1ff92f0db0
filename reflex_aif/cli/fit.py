"""`reflex-aif fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from reflex_aif.cli.group import Jobs
from reflex_aif.cli.options import (
    Columns,
    NoFigure,
    Out,
    Overwrite,
    Scheduler,
    columns_from,
    destination_for,
)
from reflex_aif.cli.terminal import announcing_compilation, polite_stop, progress, say
from reflex_aif.output.manifest import REPORT

if TYPE_CHECKING:
    from reflex_aif.fitting.results import Fit


def fit(
    table: Annotated[Path, typer.Argument(help="A CSV table of reaches or of choices.")],
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="The models to fit. By default all that suit the table."),
    ] = None,
    column: Columns = None,
    recovery: Annotated[
        bool, typer.Option("--recovery", help="Simulate each fit and fit it again, to test it.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Seed of the simulations.")] = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = None,
    overwrite: Overwrite = False,
    no_figure: NoFigure = False,
) -> None:
    """Fit our model and its rivals to each participant in a table."""
    from reflex_aif.fitting.fit import Fitting
    from reflex_aif.tables.reading import read_table

    sheet = read_table(table, columns_from(column))
    with announcing_compilation():
        fitting = Fitting(sheet, model or None, recovery, seed, jobs, scheduler)
    with (
        polite_stop() as stop,
        destination_for(out, f"{table.stem}-fit", overwrite, no_figure, fitting.files) as place,
    ):
        with progress("Participants", fitting.planned) as advance:
            done = fitting.run(advance, stop.is_set)
        if not done.people:
            say("Interrupted before any participant was fitted. Nothing was written.")
            raise typer.Exit(130)
        with place.draft() as draft:
            done.write(draft)
            if not no_figure:
                with place.drawing():
                    from reflex_aif.view.fit import save_fit_report

                    save_fit_report(done, draft / REPORT)
    _summarise(done)
    say(f"Results are in {place.folder}")
    if done.status == "interrupted":
        say("The fit was interrupted. Those who were done are saved.")
        raise typer.Exit(130)


def _summarise(done: "Fit") -> None:
    from reflex_aif.fitting.verdicts import verdict

    summary = done.summary
    say(f"Participants fitted: {summary['finished']:,} of {summary['participants']:,}")
    for name, own in summary["models"].items():
        figures = [
            words.format(own[key])
            + f" (best for {own[f'best_by_{key}']:,})" * (len(done.models) > 1)
            for key, words in (("bic", "BIC {:,.0f}"), ("held_out_error", "held-out error {:.3g}"))
            if own[key] is not None
        ]
        say(f"  {name}: {'; '.join(figures)}")
    if words := verdict(summary["models"]):
        say(words)
    _note_unrevealed(done)
    for name, own in summary.get("recovery", {}).items():
        _note_recovery(name, own)


def _note_unrevealed(done: "Fit") -> None:
    whom = "For most people, this" if len(done.people) > 1 else "This"
    for name, model in done.models.items():
        own = done.fits["model"] == name
        keys = (parameter.name for parameter in model.parameters)
        if hidden := [key for key in keys if done.fits[f"{key}_revealed"][own].mean() < 0.5]:
            say(f"{whom} schedule does not reveal {name}'s {', '.join(hidden)}.")


def _note_recovery(name: str, recovery: dict[str, Any]) -> None:
    picked, parameters = recovery["picked"], recovery["parameters"]
    say(f"Recovery of {name}: picked again for {picked[name]:,} of {sum(picked.values()):,}")
    if found := [
        f"{key} {own['r']:.2f}" for key, own in parameters.items() if own["r"] is not None
    ]:
        say(f"  r of simulated and refitted values: {', '.join(found)}")
