"""`reflex-aif run --participants`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reflex_aif.cli.options import destination_for
from reflex_aif.cli.terminal import announcing_compilation, polite_stop, progress, say
from reflex_aif.errors import DivergenceError
from reflex_aif.output.manifest import REPORT

if TYPE_CHECKING:
    from reflex_aif.analysis.groups import Group
    from reflex_aif.scene.schema import Scene

Participants = Annotated[
    int | None,
    typer.Option(metavar="N", help="Run a group of people who differ. For the human arm."),
]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", help="Processes for --participants. By default one a core."),
]

_LISTED = 12


def run_participants(
    scene: "Scene",
    participants: int,
    jobs: int | None,
    scheduler: str | None,
    name: str,
    out: Path | None,
    overwrite: bool,
    no_figure: bool,
) -> None:
    from reflex_aif.analysis.groups import FILES, Study

    with announcing_compilation():
        study = Study(scene, participants, jobs, scheduler)
    with (
        polite_stop() as stop,
        destination_for(out, f"{name}-group", overwrite, no_figure, FILES) as destination,
    ):
        with progress("Participants", participants) as advance:
            group = study.run(advance, stop.is_set)
        if not group.participants:
            say("Interrupted before any participant had finished. Nothing was written.")
            raise typer.Exit(130)
        with destination.draft() as draft:
            group.write(draft)
            if group.finished and not no_figure:
                with destination.drawing():
                    from reflex_aif.view.learning import save_group_report

                    save_group_report(group, draft / REPORT)
    _summarise(group)
    say(f"Results are in {destination.folder}")
    if group.status == "interrupted":
        say("The group was interrupted. Those who had finished are saved.")
        raise typer.Exit(130)
    if group.diverged:
        first = group.diverged[0]
        raise DivergenceError(
            f"{len(group.diverged):,} of {participants:,} participants diverged, and are left out "
            f"of the curves. Participant {first.number}: {first.failure}. See participants.csv, "
            "and go back toward the default [controller], or lessen the delay, load or push"
        )


def _summarise(group: "Group") -> None:
    say(f"Participants who finished: {len(group.finished):,} of {group.planned:,}")
    if ends := group.summary["blocks"]:
        say("At the end of each block, mean (SD between people):")
    for end in ends[:_LISTED]:
        angle, error = _spread(end["hand_angle_deg"], 1), _spread(end["sideways_error"], 1e3)
        say(f"  block {end['block']}: hand angle {angle}°, sideways error {error} mm")
    if len(ends) > _LISTED:
        say(f"  and {len(ends) - _LISTED:,} more in summary.json")


def _spread(figure: dict[str, float], factor: float) -> str:
    sd = "" if figure["sd"] is None else f" ({factor * figure['sd']:.1f})"
    return f"{factor * figure['mean']:z.1f}{sd}"
