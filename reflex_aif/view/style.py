"""The look that all figures share. Figures are drawn without pyplot, so they need no display."""

import contextlib
import warnings
from collections.abc import Iterator
from pathlib import Path

import matplotlib as mpl
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patheffects import AbstractPathEffect, withStroke
from matplotlib.ticker import MaxNLocator, NullFormatter

from reflex_aif.files import user_path
from reflex_aif.output.disk import whole_file, writing
from reflex_aif.output.manifest import enlist

# Okabe and Ito's palette, which readers with colour blindness can tell apart.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#6B6B6B", "#B8A900")
INK, GREY, PALE = "#2F3B47", "#6B6B6B", "#C8C8C8"
TRUTH = PALETTE[4]
# For text that may lie over lines.
HALO: list[AbstractPathEffect] = [withStroke(linewidth=3, foreground="white")]


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def whole_ticks(axis: Axis, most: int = 6) -> None:
    """For an axis that counts, such as one of trials."""
    axis.set_major_locator(MaxNLocator(most, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def plain_ticks(axis: Axis) -> None:
    """Write each tick out, with no common factor, and none of the math text of a log axis."""
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


@contextlib.contextmanager
def figure(path: str | Path, width: float, height: float) -> Iterator[Figure]:
    """Yield a figure of this size in inches, then save it. A `$` in a label stays a `$`."""
    with mpl.rc_context(
        {
            "text.parse_math": False,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlelocation": "left",
            "axes.titlesize": 11,
            "axes.titleweight": "bold",
            "legend.frameon": False,
            "font.size": 9,
        }
    ):
        canvas = Figure(figsize=(width, height), dpi=110, layout="constrained")
        yield canvas
        path = user_path(path)
        with writing(path), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # a box is drawn in its place
            with whole_file(path if path.suffix else path.with_suffix(".png")) as draft:
                canvas.savefig(draft)
            enlist(path)
