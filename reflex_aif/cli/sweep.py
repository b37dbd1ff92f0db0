"""`reflex-aif sweep`."""

import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from reflex_aif.cli.options import NoFigure, Out, Overwrite, Scheduler, Settings, scene_from
from reflex_aif.cli.terminal import announcing_compilation, complain, polite_stop, progress, say
from reflex_aif.errors import InputError, ReflexAifError

if TYPE_CHECKING:
    from reflex_aif.analysis.sweep import Sweep

_LISTED = 5
# A quoted string, where a value could begin; or any one character.
_PIECE = re.compile(r"""(?<![^\s,\[{=])(?:"(?:\\.|[^"\\])*"|'[^']*')|.""", re.DOTALL)


def sweep(
    scene: Annotated[str, typer.Argument(help="A built-in scene, or a TOML file.")],
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=V1,V2", help="A key and its values, such as world.payload=0,1. Repeatable."
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="Seeds for each combination.")] = 1,
    seed: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The first seed. By default the scene's.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Processes. By default one a core.")
    ] = None,
    scheduler: Scheduler = None,
    out: Out = None,
    settings: Settings = None,
    overwrite: Overwrite = False,
    no_figure: NoFigure = False,
) -> None:
    """Run a scene over a grid of values and seeds. The same command and --out resume it."""
    from reflex_aif.analysis.sweep import Sweep
    from reflex_aif.analysis.sweep_plan import Plan

    plan = Plan(scene_from(scene, settings, seed), varied(vary or []), seeds)
    with announcing_compilation():
        study = Sweep(plan, jobs, scheduler)
    name, draw, resume = f"sweep-{Path(scene).stem}", None if no_figure else _draw, ""
    try:
        with (
            polite_stop(at_once=True),  # each run is saved as it ends
            study.kept_in(out, overwrite, name, draw, complain) as destination,
        ):
            resume = f"give the same command with --out {shlex.quote(str(destination.folder))}"
            if earlier := len(study.rows):
                complain(f"Resuming: {earlier:,} of {plan.runs:,} runs are already done.")
            else:
                complain(f"If this sweep is stopped, {resume} to resume it.")
            with progress("Runs", plan.runs) as advance:
                advance(earlier)
                study.run(advance)
    except (KeyboardInterrupt, ReflexAifError) as cause:
        if resume:
            say(f"Interrupted with {len(study.rows):,} of {plan.runs:,} runs saved.")
            say(f"To resume, {resume}")
        if isinstance(cause, ReflexAifError):
            raise
        raise typer.Exit(130) from None
    _summarise(study)
    say(f"Results are in {destination.folder}")
    raise typer.Exit(0 if study.summary["finished"] == plan.runs else 1)


def _draw(study: "Sweep", path: Path) -> None:
    from reflex_aif.view.sweep import save_sweep

    save_sweep(study, path)


def varied(options: list[str]) -> dict[str, list[Any]]:
    """Each --vary's key and values. A comma inside brackets or quotes belongs to its value."""
    from reflex_aif.scene.files import parse_value

    vary = {}
    for option in options:
        key, _, listed = option.partition("=")
        texts, depth = [""], 0
        for piece in _PIECE.findall(listed):
            depth += (piece in ("[", "{")) - (piece in ("]", "}"))
            if piece == "," and depth == 0:
                texts.append("")
            else:
                texts[-1] += piece
        if depth or not all(text.strip() for text in (key, *texts)):
            raise InputError(
                f"--vary {option} should be KEY=V1,V2, with no value empty and no bracket left "
                "open, such as world.payload=0,1,2"
            )
        if key in vary:
            raise InputError(f"{key} is varied twice. Give all its values at once")
        vary[key] = [parse_value(text) for text in texts]
    return vary


def _summarise(study: "Sweep") -> None:
    from reflex_aif.analysis.sweep import spelled

    summary, rows = study.summary, study.rows
    counts = (f"{name}: {summary[name]:,}" for name in ("finished", "diverged", "failed"))
    say(f"Runs: {summary['runs']:,}; {'; '.join(counts)}")
    if errors := [1e3 * row["mean_endpoint_error"] for row in rows if row["status"] == "finished"]:
        say(f"Mean endpoint error: from {min(errors):.3f} to {max(errors):.3f} mm")
    faulty = [row for row in rows if row["status"] != "finished"]
    for row in faulty[:_LISTED]:
        which = ", ".join(f"{key}={spelled(row[key])}" for key in (*study.plan.vary, "seed"))
        say(f"  {which}: {row['reason']}")
    if len(faulty) > _LISTED:
        say(f"  and {len(faulty) - _LISTED:,} more in sweep.csv")
