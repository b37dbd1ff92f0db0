"""`reflex-aif compare`."""

from pathlib import Path
from typing import Annotated

import typer

from reflex_aif.cli.options import (
    NoFigure,
    Out,
    Overwrite,
    Seed,
    Settings,
    destination_for,
    scene_from,
)
from reflex_aif.cli.terminal import announcing_compilation, polite_stop, progress, say
from reflex_aif.output.manifest import REPORT


def compare(
    scene: Annotated[str, typer.Argument(help="A built-in scene, or a TOML file.")] = "delay",
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME,...",
            help="Compare just these, of: reflex-aif, aic, reaic, u-aic, operational-space, "
            "adaptive-torque.",
        ),
    ] = None,
    generations: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="How long each baseline is tuned: 9 by default, 0 for not at all."
        ),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Processes for tuning. By default one a core.")
    ] = None,
    out: Out = None,
    seed: Seed = None,
    settings: Settings = None,
    overwrite: Overwrite = False,
    no_figure: NoFigure = False,
) -> None:
    """Measure this controller beside five baselines, each tuned for the scene."""
    from reflex_aif.analysis.comparison import GENERATIONS, Contest
    from reflex_aif.analysis.table import FILES
    from reflex_aif.scene.saved import scene_files

    generations = GENERATIONS if generations is None else generations
    contest = Contest(scene_from(scene, settings, seed), {}, only, generations, jobs)
    name, names = f"compare-{Path(scene).stem}", scene_files(contest.scene, contest.arm_files)
    with (
        announcing_compilation(),
        polite_stop() as stop,
        destination_for(out, name, overwrite, no_figure, [*FILES, *names]) as destination,
    ):
        with progress("Tuning and scoring", contest.steps) as advance:
            comparison = contest.run(advance, stop.is_set)
        if not comparison.rows:
            say("The comparison was interrupted before any row was finished. Nothing was written.")
            raise typer.Exit(130)
        with destination.draft() as draft:
            comparison.write(draft)
            if not no_figure:
                with destination.drawing():
                    from reflex_aif.view.comparison import save_comparison

                    save_comparison(comparison, draft / REPORT)
    say(str(comparison))
    say(f"Results are in {destination.folder}")
    if comparison.status == "interrupted":
        say("The comparison was interrupted. The finished rows are saved.")
        raise typer.Exit(130)
