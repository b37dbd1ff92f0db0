"""`reflex-aif run`."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from reflex_aif.cli.group import Jobs, NoBody, OneParticipant, Participants, run_study
from reflex_aif.cli.options import (
    Columns,
    NoFigure,
    Out,
    Overwrite,
    Scheduler,
    Seed,
    Settings,
    changes_from,
    columns_from,
    destination_for,
    scene_from,
)
from reflex_aif.cli.summary import note_sure_misses, summarise
from reflex_aif.cli.terminal import announcing_compilation, complain, polite_stop, progress, say
from reflex_aif.cli.view import Speed, Video, VideoTrials, check_viewing, write_video
from reflex_aif.errors import DivergenceError, InputError, SensorFault
from reflex_aif.output.manifest import REPORT

if TYPE_CHECKING:
    from reflex_aif.controller.active_inference import ActiveInference
    from reflex_aif.scene.schema import Scene
    from reflex_aif.simulation import Simulation

Player = Callable[[Callable[[], bool]], None]  # it is given a way to ask whether to stop


def run(
    scene: Annotated[
        str, typer.Argument(help="A built-in scene, a TOML file, or a CSV table of trials.")
    ] = "three-targets",
    out: Out = None,
    seed: Seed = None,
    settings: Settings = None,
    overwrite: Overwrite = False,
    no_figure: NoFigure = False,
    gui: Annotated[
        bool, typer.Option("--gui", help="Watch it in real time, and push the arm.")
    ] = False,
    video: Video = None,
    video_trials: VideoTrials = None,
    speed: Speed = None,
    participants: Participants = None,
    participant: OneParticipant = None,
    fit: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Be the --participant as this saved fit has them."),
    ] = None,
    no_body: NoBody = False,
    column: Columns = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Simulate a scene or a table of trials, and write the results to a folder."""
    from reflex_aif.tables.reading import is_table, read_table

    sheet = read_table(scene, columns_from(column)) if is_table(scene) else None
    if sheet:
        from reflex_aif.tables.scenes import table_settings

        chosen = table_settings(changes_from(settings, seed))
    elif column or (participant is not None and not fit):
        raise InputError("--column and --participant are for a table. Give a .csv file")
    else:
        chosen = scene_from(scene, settings, seed)
    alone = gui or any(x is not None for x in (video, video_trials, speed, participant, fit))
    if alone and (no_body or participants is not None):
        raise InputError(
            "only one person with a body can be watched or picked out. "
            "Remove --participants and --no-body, or --gui, --video, --fit and --participant"
        )
    if no_body or participants is not None or (sheet and not alone):
        from reflex_aif.analysis.groups import Study

        with announcing_compilation():
            study = Study(chosen, participants, jobs, scheduler, not no_body, sheet)
        run_study(study, Path(scene).stem, out, overwrite, no_figure)
        return
    if jobs is not None or scheduler is not None:
        raise InputError("--jobs and --scheduler share out a group. Add --participants N")
    fitted = {}
    if fit:
        from reflex_aif.fitting.results import fitted_changes

        fitted = fitted_changes(fit, participant, chosen)
    if sheet:
        from reflex_aif.analysis.roles import own_scene

        chosen = own_scene(chosen, sheet, participant)
    if fitted:
        from reflex_aif.scene.files import load_scene

        chosen = load_scene(chosen, fitted | changes_from(settings, None))
    check_viewing(gui, video, video_trials, speed, overwrite, chosen.task.trials)
    _run_one(chosen, Path(scene).stem, out, overwrite, no_figure, gui, video, video_trials, speed)


def _run_one(
    scene: "Scene",
    name: str,
    out: Path | None,
    overwrite: bool,
    no_figure: bool,
    gui: bool,
    video: Path | None,
    video_trials: str | None,
    speed: float | None,
) -> None:
    from reflex_aif.results import FILES
    from reflex_aif.scene.saved import scene_files
    from reflex_aif.simulation import Simulation

    with announcing_compilation(), Simulation(scene) as simulation:
        note_sure_misses(simulation.scene, simulation.world.arm)
        with contextlib.suppress(DivergenceError):
            simulation.step()  # compiles, while Ctrl-C still has nothing to lose
        names = [*FILES, *scene_files(simulation.scene, simulation.arm_files)]
        with (
            _player(simulation, gui, speed) as play,
            polite_stop() as stop,
            destination_for(out, name, overwrite, no_figure, names) as destination,
        ):
            play(stop.is_set)
            results = simulation.results()
            with destination.draft() as draft:
                results.write(draft)
                if not no_figure:
                    with destination.drawing():
                        from reflex_aif.view.report import save_report

                        save_report(results, draft / REPORT)
    brain = cast("ActiveInference", simulation.controller)
    summarise(results, brain, folder := destination.folder)
    if video and stop.is_set():
        say(f"No video was made. To make one: reflex-aif view {folder} --video {video}")
    elif video and len(results.trace["time"]):
        if results.status != "finished" and video_trials is not None:
            complain("Note: the run was cut short, so the video ignores --video-trials.")
            video_trials = None
        write_video(results, video, video_trials, speed)
    if results.failure and brain.alarm:
        raise SensorFault(results.failure)
    if results.failure:
        raise DivergenceError(
            f"{results.failure}. Go back toward the default [controller], or lessen the delay,"
            " load or push. A very light link may need <dynamics damping> in its URDF"
        )
    if stop.is_set() and results.status == "interrupted":
        raise typer.Exit(130)


@contextlib.contextmanager
def _player(simulation: "Simulation", gui: bool, speed: float | None) -> Iterator[Player]:
    """Yield what takes the simulation to its end, in the window or as fast as it can."""
    if not gui:
        yield partial(_hurry, simulation)
        return
    from reflex_aif.view.motion.playback import Live
    from reflex_aif.view.motion.viewer import Viewer

    with Viewer(Live(simulation), speed) as viewer:
        yield viewer.play
    for note in viewer.notes:
        complain(note)


def _hurry(simulation: "Simulation", stopped: Callable[[], bool]) -> None:
    with (
        progress("Trials", simulation.scene.task.trials) as advance,
        contextlib.suppress(DivergenceError),
    ):
        while not simulation.done and not stopped():
            simulation.step(500)
            advance(simulation.trials_judged)
