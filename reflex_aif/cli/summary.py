"""What `reflex-aif run` says of one run, before it and after it."""

import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from reflex_aif.cli.terminal import complain, say

if TYPE_CHECKING:
    from reflex_aif.arm.model import Arm
    from reflex_aif.controller.active_inference import ActiveInference
    from reflex_aif.results import Results
    from reflex_aif.scene.schema import Scene

_LISTED = 8


def note_sure_misses(scene: "Scene", arm: "Arm") -> None:
    for note in islice(_sure_misses(scene, arm), _LISTED):
        complain(f"Note: {note}.")


def _sure_misses(scene: "Scene", arm: "Arm") -> Iterator[str]:
    """Why reaches cannot hit, however well the arm moves."""
    if scene.task.judged_after < scene.task.movement_time:
        yield "task.window is shorter than task.movement_time, so reaches are judged early"
    centre, radius = arm.workspace
    for target in scene.targets:
        if scene.arm.is_human and abs(target.position[2]) > target.radius:
            yield f"{target.name!r} is out of reach. The human arm moves in the plane z = 0"
        elif math.dist(target.position, centre) > radius + target.radius:
            yield f"{target.name!r} is out of reach. The arm reaches {radius:.2f} m at most"


def summarise(results: "Results", brain: "ActiveInference", folder: Path) -> None:
    from reflex_aif.misses import ADVICE, Miss

    summary = results.summary
    if results.status != "finished":
        why = "a sensor fault" if brain.alarm else results.status
        say(f"The run was cut short ({why}). The finished trials are saved.")
    say(
        f"Trials: {summary['trials']:,}; hits: {summary['hits']:,}; rewards: {summary['rewards']:,}"
    )
    if summary["trials"]:
        mean, worst = (1e3 * summary[f"{k}_endpoint_error"] for k in ("mean", "max"))
        say(f"Endpoint error: {mean:.3f} mm on average, {worst:.3f} mm at worst")
        for cause, count in summary["misses"].items():
            say(f"Missed {count:,}: {ADVICE[Miss[cause.upper()]]}.")
        if count := summary["false_starts"]:
            say(
                f"Trials that began away from the start: {count:,}. The hand was farther from it "
                "than the target's radius; see start_error in trials.csv. Raise task.return_time "
                "if it was still on its way back."
            )
        for line in (_carrying if results.scene.cubes else _choices)(results):
            say(line)
    for sense, joint, kind in brain.faults:
        place = "" if joint is None else f" of joint {brain.schema.joint_names[joint]!r}"
        say(f"Distrusted: the {sense}{place}, which seems {kind}")
    say(f"Results are in {folder}")


def _choices(results: "Results") -> Iterator[str]:
    summary, targets = results.summary, results.scene.targets
    pulls, believed = summary["pulls"], summary["believed_payoffs"]
    for i in sorted(sorted(range(len(targets)), key=lambda i: -pulls[i])[:_LISTED]):
        yield (
            f"  {targets[i].name}: {pulls[i]:,} of the trials, "
            f"believed to pay {believed[i]:.2f}, pays {results.trials['payoff'][-1, i]:.2f}"
        )
    if len(targets) > _LISTED:
        yield f"  and {len(targets) - _LISTED} taken no more often"


def _carrying(results: "Results") -> Iterator[str]:
    errors = results.trials["felt_mass"] - results.trials["cube_mass"]
    if felt := [abs(error) for error in errors if not math.isnan(error)]:
        yield f"Each cube's mass was felt to within {max(felt):.3f} kg"
    if results.scene.heft:
        summary = results.summary
        yield f"Lifts: {summary['lifts']:,}; earnings, after their cost: {summary['earnings']:,.2f}"
    elif len(results.scene.targets) > 1:
        yield from _choices(results)
