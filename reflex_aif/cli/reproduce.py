"""`reflex-aif reproduce`."""

from typing import Annotated

import typer

from reflex_aif.cli.options import NoFigure, Out, Overwrite, Scheduler
from reflex_aif.cli.terminal import announcing_compilation, complain, polite_stop, progress, say
from reflex_aif.output.destination import Destination


def reproduce(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="The experiments to run. By default all."),
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Only list the experiments.")] = False,
    seeds: Annotated[
        int, typer.Option(min=1, max=200, metavar="N", help="Seeds for each experiment.")
    ] = 10,
    seed: Annotated[int, typer.Option(min=0, max=2**32, metavar="N", help="The first seed.")] = 0,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, max=256, metavar="N", help="Processes. By default one a core."),
    ] = None,
    scheduler: Scheduler = None,
    out: Out = None,
    overwrite: Overwrite = False,
    no_figure: NoFigure = False,
) -> None:
    """Run classic experiments on the human arm, and judge them by the published results."""
    from reflex_aif.analysis.parallel import check_workers
    from reflex_aif.experiments import reproduction
    from reflex_aif.experiments.page import save_page

    experiments = reproduction.select(names or [])
    if listing:
        width = max(len(experiment.name) for experiment in experiments)
        say("\n".join(f"{e.name:{width}}  {e.title}" for e in experiments))
        return
    check_workers(jobs, scheduler)
    files = ["checks.csv", "index.html", *(f"{e.name}.png" for e in experiments if not no_figure)]
    with (
        announcing_compilation(),
        polite_stop() as stop,
        Destination(out, files, overwrite, "reproduce", complain) as destination,
    ):
        with progress("Experimenting", len(experiments) * seeds) as advance:
            found = reproduction.reproduce(
                experiments, range(seed, seed + seeds), jobs, advance, stop.is_set, scheduler
            )
        if not found.findings:
            say("Interrupted before any experiment was finished. Nothing was written.")
            raise typer.Exit(130)
        with destination.draft() as draft:
            found.write(draft)
            with destination.drawing():
                save_page(found, draft, figures=not no_figure)
    folder = destination.folder
    say("\n\n".join([*map(str, found.findings), found.headline]))
    say(f"Results are in {folder}. Open {folder / 'index.html'}")
    raise typer.Exit(130 if found.unfinished else 0 if found.holds else 1)
