"""The window's sliders and its list of keys."""

import functools
import math
from dataclasses import dataclass
from typing import Any

from PIL.Image import Image

from reflex_aif.view.motion.sheet import (
    FAINT,
    GHOST,
    GROUND,
    PANEL,
    PANEL_WIDTH,
    RULE,
    TEXT,
    Sheet,
    Words,
    plain,
)

# What the window may ask of the playback, beside the keys of `Simulation.intervene`.
SPEED, TIME, PAUSE, STEP, RESET = "speed", "time", "pause", "step", "reset"
Act = tuple[str, Any]  # one of those, and its value

ROW, TRACK = 44, (30, PANEL_WIDTH - 30)  # a slider's height, and the ends of its track
FOOTER_HEIGHT = 56
_MARGIN = 10


@dataclass(frozen=True)
class Slider:
    key: str
    label: str
    unit: str
    low: float
    high: float
    logarithmic: bool = False
    digits: int = 2

    def value(self, share: float) -> float:
        """The value this far along the track, rounded as it is shown."""
        share = min(max(share, 0.0), 1.0)
        if self.logarithmic:
            value = self.low * (self.high / self.low) ** share
        else:
            value = self.low + share * (self.high - self.low)
        return float(f"{value:.{self.digits}g}")

    def share(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        if self.logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low or 1)


def sliders_height(count: int) -> int:
    return count * ROW + 2 * _MARGIN


def slider_at(y: float) -> int:
    """The index of the slider this far below the top of them all."""
    return math.floor((y - _MARGIN) / ROW)


@functools.lru_cache(maxsize=1)
def draw_sliders(sliders: tuple[tuple[Slider, float], ...], scale: float) -> Image:
    sheet = Sheet(PANEL_WIDTH, sliders_height(len(sliders)), scale, PANEL)
    sheet.line([(0, 0), (PANEL_WIDTH, 0)], RULE, 2)
    for i, (slider, value) in enumerate(sliders):
        y, (left, right) = _MARGIN + i * ROW, TRACK
        knob = left + slider.share(value) * (right - left)
        sheet.text(left - 8, y + 11, slider.label)
        reading = f"{plain(value, slider.digits)}{slider.unit}"
        sheet.text(right + 8, y + 11, reading, colour=GHOST, align=1)
        sheet.bar(left, right, y + 31, 2, RULE)
        sheet.bar(left, knob, y + 31, 2, GHOST)
        sheet.bar(knob, knob, y + 31, 7, TEXT)
    return sheet.finish()


@functools.lru_cache(maxsize=1)
def draw_keys(live: bool, targets: bool, width: float, scale: float) -> Image:
    mouse = {"Drag": "push the hand"} if live else {}
    mouse |= {"Drag a target": "move it"} if live and targets else {}
    mouse |= {"Right-drag": "turn the view"}
    keys = {"Space": "pause", "→": "step", "+ −": "zoom", "R": "reset sliders", "Esc": "quit"}
    sheet = Sheet(width, FOOTER_HEIGHT, scale, GROUND)
    for y, meanings in ((14, mouse), (36, keys)):
        words: Words = ()
        for key, meaning in meanings.items():
            words += ((f"{key}  ", TEXT), (f"{meaning}        ", FAINT))
        sheet.phrase(y, words, 14)
    return sheet.finish()
