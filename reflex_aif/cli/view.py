"""`reflex-aif view`, and the video options that `run` shares with it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reflex_aif.cli.terminal import announcing_compilation, complain, progress, say
from reflex_aif.errors import InputError
from reflex_aif.files import user_path

if TYPE_CHECKING:
    from reflex_aif.results import Results

Video = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write a .gif or .mp4. It needs no display.")
]
VideoTrials = Annotated[
    str | None,
    typer.Option(
        metavar="LIST", help="The video's trials: all, or such as 0-3,99. By default, a few."
    ),
]
Speed = Annotated[
    float | None,
    typer.Option(metavar="FACTOR", help="Of the window or the video: 0.25 is slow motion."),
]


def view(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The results of a run.")],
    video: Video = None,
    video_trials: VideoTrials = None,
    speed: Speed = None,
    gui: Annotated[
        bool, typer.Option("--gui", help="Open the window, as it does without --video.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the video.")] = False,
) -> None:
    """Replay saved results in the window, or write them to a video."""
    from reflex_aif.results import load_results

    results, gui = load_results(folder), gui or video is None
    check_viewing(gui, video, video_trials, speed, overwrite, results.scene.task.trials)
    if gui:
        from reflex_aif.view.motion.playback import Replay
        from reflex_aif.view.motion.viewer import Viewer

        with Viewer(Replay(results), speed) as viewer:
            viewer.play()
        for note in viewer.notes:
            complain(note)
    if video:
        write_video(results, video, video_trials, speed)


def check_viewing(
    gui: bool,
    video: Path | None,
    trials: str | None,
    speed: float | None,
    overwrite: bool,
    planned: int,
) -> None:
    """Refuse now what would otherwise fail after the run. `planned` is its number of trials."""
    if trials is not None and video is None:
        raise InputError("--video-trials chooses what a video shows. Add --video FILE")
    if not (gui or video):
        if speed is not None:
            raise InputError("--speed is for the window or a video. Add --gui or --video FILE")
        return
    from reflex_aif.view.motion.checks import check_display, check_speed, check_video, parse_trials

    check_speed(speed)
    if gui:
        check_display()
    if video:
        check_video(video, overwrite)
    if trials is not None:
        parse_trials(trials, planned)


def write_video(results: "Results", path: Path, trials: str | None, speed: float | None) -> None:
    from reflex_aif.view.motion.video import Film

    film = Film(results, user_path(path), trials, speed)
    for note in film.stage.notes:
        complain(note)
    with announcing_compilation(), progress("Frames", film.frames) as advance:
        film.write(advance)
    say(f"{path} shows {film.reel.contents}, and lasts {film.reel.seconds:.1f} s")
