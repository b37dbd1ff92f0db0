"""A film of a run: the arm and its ghost, beside live plots. It needs no display."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image, ImageOps

from reflex_aif.errors import InputError
from reflex_aif.output.disk import whole_file, with_parents, writing
from reflex_aif.results import Results
from reflex_aif.view.motion.captions import HEADER_HEIGHT, below_labels, header, labels
from reflex_aif.view.motion.checks import check_video
from reflex_aif.view.motion.encoders import write_gif, write_mp4
from reflex_aif.view.motion.pieces import Camera, Card
from reflex_aif.view.motion.playback import Replay
from reflex_aif.view.motion.plots import draw_plots
from reflex_aif.view.motion.raster import Raster
from reflex_aif.view.motion.reel import cut
from reflex_aif.view.motion.sheet import GROUND, HEIGHT, PANEL_WIDTH, PUSH, WIDTH
from reflex_aif.view.motion.stage_setup import set_stage

_GIF, _MP4 = (0.7, 20), (1.0, 25)  # the scale of the picture, and frames a second
_FOCAL = 1500  # pixels, at full scale
_PALETTE_SAMPLES = 8
# Shades of a push, which may fall between the frames that are sampled for a GIF's palette.
_SWATCH = ImageOps.colorize(Image.linear_gradient("L"), GROUND, PUSH)


def save_video(
    results: Results,
    path: str | Path,
    trials: str | None = None,
    speed: float | None = None,
    overwrite: bool = False,
) -> str:
    """Write a .gif or .mp4, and return which trials it shows.

    `trials` is "all" or a list such as "0-3,99". By default a long run gives a short film.
    """
    if not isinstance(results, Results):
        raise InputError(
            f"cannot film {results!r:.60}. Give what run(scene) or load_results(folder) returns"
        )
    path = check_video(path, overwrite)
    film = Film(results, path, trials, speed)
    for note in film.stage.notes:
        warnings.warn(note, stacklevel=2)
    film.write()
    return film.reel.contents


class Film:
    def __init__(
        self, results: Results, path: Path, trials: str | None, speed: float | None
    ) -> None:
        self.stage = set_stage(results)
        self.reel = cut(results, trials, speed)
        self._path, self._gif = path, path.suffix.lower() == ".gif"
        self._replay = Replay(results)
        self._scale, self._rate = scale, _ = _GIF if self._gif else _MP4
        self.frames = self.reel.frames(self._rate)
        self._size = _, height = round(scale * WIDTH), round(scale * HEIGHT)
        width, top = round(scale * (WIDTH - PANEL_WIDTH)), scale * HEADER_HEIGHT
        self._box = 0, top, width, height
        centre = width / 2, (top + height) / 2
        self._camera = Camera.framing(
            self.stage.extent,
            self.stage.directions,
            below_labels(self._box, scale),
            scale * _FOCAL,
            centre,
        )
        self._raster = Raster(width, height)

    def write(self, advance: Callable[[int], None] = lambda _: None) -> None:
        """The file appears only when it is whole. `advance` is told the frames done."""

        def frames() -> Iterator[Image.Image]:
            for done, time in enumerate(self.reel.times(self._rate), 1):
                yield self.frame(time)
                advance(done)

        with writing(self._path), whole_file(with_parents(self._path)) as draft:
            if self._gif:
                every = self.frames // _PALETTE_SAMPLES + 1
                times = enumerate(self.reel.times(self._rate))
                samples = [self.frame(time) for i, time in times if i % every == 0]
                write_gif(draft, frames(), self._rate, [*samples, _SWATCH])
            else:
                write_mp4(draft, frames(), self._rate, self._size)

    def frame(self, time: float) -> Image.Image:
        stage, scale, moment = self.stage, self._scale, self._replay.at(time)
        view = self._raster.draw(stage.pieces(moment, self._camera), self._camera)
        picture = Image.new("RGB", self._size)
        for image, x, y in (
            Card(view, 0, 0),
            Card(draw_plots(stage, moment, HEIGHT, scale), view.width, 0),
            header(stage, moment, f"Showing {self.reel.contents}", WIDTH - PANEL_WIDTH, scale),
            *labels(stage, moment, self._camera, self._box, scale),
        ):
            picture.paste(image, (x, y))
        return picture
