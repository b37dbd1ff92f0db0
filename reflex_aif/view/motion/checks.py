"""Refusing a request for a window or a video that could not be met."""

import importlib.util
import os
import re
import sys
import tempfile
from pathlib import Path

from reflex_aif.checks import NUMBER
from reflex_aif.errors import InputError, missing_extra
from reflex_aif.files import user_path

USE_VIDEO = (
    "To see the run without a window, use --video FILE, as in: reflex-aif run --video run.gif"
)
SPEEDS = 0.05, 8.0  # the slowest and fastest playback


def check_display() -> None:
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise InputError(f"there is no display to open a window on. {USE_VIDEO}")


def check_video(path: str | Path, overwrite: bool) -> Path:
    """Refuse a file that could not be written, before any time is spent."""
    path = user_path(path)
    if path.suffix.lower() not in (".gif", ".mp4"):
        raise InputError(f"cannot make a video named {path}. End its name with .gif or .mp4")
    if path.suffix.lower() == ".mp4" and importlib.util.find_spec("av") is None:
        raise InputError(missing_extra("MP4, unlike GIF,", "video", "av"))
    try:
        if path.is_dir() or (path.exists() and not overwrite):
            raise InputError(
                f"{path} already exists. Choose another name, or replace a file with "
                "--overwrite (in Python, overwrite=True)"
            )
        tempfile.TemporaryFile(dir=next(p for p in path.absolute().parents if p.exists())).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Choose another place") from None
    return path


def check_speed(speed: float | None) -> None:
    low, high = SPEEDS
    if speed is not None and not (isinstance(speed, NUMBER) and low <= speed <= high):
        raise InputError(f"the speed is {speed!r:.60}. Give a number from {low:g} to {high:g}")


def parse_trials(text: str, count: int) -> list[range]:
    """The trials named by "all", or by a list such as "0-3,99"."""
    if not isinstance(text, str):
        raise InputError(f'the trials are {text!r:.60}. Give text, such as "all" or "0-3,99"')
    if text.strip().lower() == "all":
        return [range(count)]
    spans = []
    for part in text.split(","):
        found = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?", part)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not span or span.stop > count:
            last = count - 1
            example = f"0-{last // 2},{last}" if last > 1 else str(last)
            raise InputError(
                f"cannot show the trials {text!r}. They are 0 to {last}: "
                f'give "all", or a list such as {example}'
            )
        spans.append(span)
    return spans
