"""`reflex-aif run` for a group: with --participants, a table or --no-body."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from reflex_aif.cli.options import destination_for
from reflex_aif.cli.terminal import polite_stop, progress, say
from reflex_aif.errors import DivergenceError
from reflex_aif.output.manifest import REPORT
from reflex_aif.output.text import printable

if TYPE_CHECKING:
    from reflex_aif.analysis.group_results import Group
    from reflex_aif.analysis.groups import Study

Participants = Annotated[
    int | None,
    typer.Option(metavar="N", help="Run a group of people who differ. For the human arm."),
]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", help="Processes for a group. By default one a core."),
]
NoBody = Annotated[
    bool, typer.Option("--no-body", help="Learn once a trial, with no physics. It is far quicker.")
]
OneParticipant = Annotated[
    str | None, typer.Option(metavar="NAME", help="Run one person of a table, with a trace.")
]

_LISTED = 12
_FIGURES = {
    "hand_angle_deg": ("hand angle {}°", 1.0),
    "observed_hand_angle_deg": ("observed {}°", 1.0),
    "sideways_error": ("sideways error {} mm", 1e3),
}


def run_study(
    study: "Study", name: str, out: Path | None, overwrite: bool, no_figure: bool
) -> None:
    with (
        polite_stop() as stop,
        destination_for(out, f"{name}-group", overwrite, no_figure, study.files) as destination,
    ):
        with progress("Participants", study.planned) as advance:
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
            f"{len(group.diverged):,} of {group.planned:,} participants diverged, and are left out "
            f"of the curves. Participant {first.labels['participant']}: {first.failure}. See "
            "participants.csv, and go back toward the default [controller], or lessen the delay, "
            "load or push"
        )


def _summarise(group: "Group") -> None:
    say(f"Participants who finished: {len(group.finished):,} of {group.planned:,}")
    unit = "phase" if group.from_table else "block"
    if ends := group.summary[f"{unit}s"]:
        say(f"At the end of each {unit}, mean (SD between people):")
    for end in ends[:_LISTED]:
        known = [key for key in _FIGURES if key in end and end[key]["mean"] is not None]
        say(f"  {_place(end)}: {', '.join(_spread(end[key], *_FIGURES[key]) for key in known)}")
    if len(ends) > _LISTED:
        say(f"  and {len(ends) - _LISTED:,} more in summary.json")


def _place(end: dict[str, Any]) -> str:
    if "block" in end:
        return f"block {end['block']}"
    group = f"{printable(end['group'])}, " if end["group"] else ""
    return f"{group}{end['trials']:,} trials, {end['phase']}"


def _spread(figure: dict[str, float], words: str, factor: float) -> str:
    sd = "" if figure["sd"] is None else f" ({factor * figure['sd']:.1f})"
    return words.format(f"{factor * figure['mean']:z.1f}{sd}")
