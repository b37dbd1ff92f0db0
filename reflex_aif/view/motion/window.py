"""The window's own process: it draws the moments that it is sent, and answers with the user's acts.

PyBullet ends a process whose display goes away. Kept apart, that cannot cost the run its results.
"""

import contextlib
import os
import pickle
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reflex_aif.arm.solid import frame
from reflex_aif.compiled import Array
from reflex_aif.view.motion import controls
from reflex_aif.view.motion.captions import HEADER_HEIGHT, below_labels, header, labels
from reflex_aif.view.motion.controls import FOOTER_HEIGHT, TRACK, Act, Slider
from reflex_aif.view.motion.moment import Moment
from reflex_aif.view.motion.pieces import Camera, Card
from reflex_aif.view.motion.plots import draw_plots
from reflex_aif.view.motion.screen import LEFT_BUTTON, RIGHT_BUTTON, Screen
from reflex_aif.view.motion.sheet import HEIGHT, PANEL_WIDTH, WIDTH
from reflex_aif.view.motion.stage import Stage
from reflex_aif.world.engine import pybullet

_FRAME_TIME = 1 / 40  # s, at the least
_FIRM_DRAG = 150  # pixels of drag, at full scale, for a firm push
_HARDEST = 1.5  # firm pushes
_GRIP = 14  # pixels, the least radius within which a target is taken
_QUIT = (27, ord("q"))
_KEYS = {
    ord(" "): controls.PAUSE,
    pybullet.B3G_RIGHT_ARROW: controls.STEP,
    ord("r"): controls.RESET,
}
_ZOOMS = {ord("+"): 1 / 1.15, ord("="): 1 / 1.15, ord("-"): 1.15}

Drag = Callable[[Array], list[Act]]  # what it does, with the pointer at a pixel


class _Drawn(NamedTuple):
    """The last frame, which is what the user aims at."""

    moment: Moment
    camera: Camera
    scale: float
    left: int  # of the plots and the sliders
    top: int  # of the sliders


class Window:
    """`firm_push` is in N, or None if the run cannot be touched."""

    def __init__(
        self, screen: Screen, stage: Stage, sliders: list[Slider], firm_push: float | None
    ) -> None:
        self._screen, self._stage, self._sliders, self._firm = screen, stage, sliders, firm_push
        self._directions, self._zoom = stage.directions, 1.0
        if not stage.planar:  # the camera is close, so it goes round to face the hand as planned
            hand = stage.arm.hand_position(stage.arm.start) - stage.extent.mean(axis=0)
            turn = np.arctan2(hand @ stage.directions[:, 0], 0.8 * stage.arm.length)
            self._directions = frame(rpy=(0, 0, turn))[:3, :3] @ stage.directions
        self._drawn: _Drawn
        self._drag: Drag | None = None
        self._dragged: list[Act] = []  # what the drag last did
        self._release: list[Act] = []  # what its end will do

    def draw(self, moment: Moment, values: dict[str, float], aside: str) -> None:
        stage, (width, height) = self._stage, self._screen.size
        # Cards are painted pixel for pixel, at one of a few scales.
        scale = max(min(8 * width // WIDTH, 8 * height // HEIGHT), 3) / 8
        left = max(width - round(scale * PANEL_WIDTH), 1)
        sliders = controls.draw_sliders(tuple((s, values[s.key]) for s in self._sliders), scale)
        top = max(height - sliders.height, 1)
        live = self._firm is not None
        footer = controls.draw_keys(live, not moment.errand, WIDTH - PANEL_WIDTH, scale)
        box = 0, scale * HEADER_HEIGHT, left, max(height - scale * FOOTER_HEIGHT, scale * 200)
        middle = stage.extent.mean(axis=0)
        extent = middle + self._zoom * (stage.extent - middle)
        centre = width / 2, height / 2
        # The stage is off the axis of a wide lens. Turning it by as much keeps it upright.
        # A plane that is seen from above is truest left as it is.
        slant = 0.0 if stage.planar else np.arctan2(width - left, height)
        aslant = frame(rpy=(0, -slant, 0))[:3, :3]
        camera = Camera.framing(
            extent, self._directions @ aslant, below_labels(box, scale), height / 2, centre
        )
        # A texture cannot be freed, so the plots' height follows a resized window in steps.
        plots = draw_plots(stage, moment, 20 * max(top / scale // 20, 20), scale)
        cards = [
            header(stage, moment, aside, WIDTH - PANEL_WIDTH, scale),
            Card(footer, 0, height - footer.height),
            Card(plots, left, 0),
            Card(sliders, left, plots.height),
            *labels(stage, moment, camera, box, scale),
        ]
        self._drawn = _Drawn(moment, camera, scale, left, plots.height)
        self._screen.draw(stage.pieces(moment, camera), cards, camera)

    def acts(self) -> list[Act] | None:
        """What the user has done since the last frame, or None if that was to quit."""
        acts: list[Act] = []
        for key in self._screen.presses():
            if key in _QUIT:
                return None
            if key in _KEYS:
                acts.append((_KEYS[key], None))
            self._zoom = min(max(self._zoom * _ZOOMS.get(key, 1), 0.4), 6)
        for pixel, button, down in self._screen.mouse():
            clicked = button in (LEFT_BUTTON, RIGHT_BUTTON)
            if clicked and (down or not self._drag):  # a quick click shows only as a release
                acts += self._let_go()
                self._drag = self._grip(pixel) if button == LEFT_BUTTON else self._turning(pixel)
            if self._drag and (dragged := self._drag(pixel)) != self._dragged:
                self._dragged = dragged
                acts += dragged
            if clicked and not down:
                acts += self._let_go()
        return acts

    def _let_go(self) -> list[Act]:
        acts, self._release, self._dragged, self._drag = self._release, [], [], None
        return acts

    def _grip(self, start: Array) -> Drag:
        """What a drag from this pixel does."""
        if start[0] >= self._drawn.left:
            return self._sliding(start)
        if self._firm is None:
            return self._turning(start)
        target = self._target_at(start)
        return self._pushing(start, self._firm) if target is None else self._moving(start, target)

    def _target_at(self, pixel: Array) -> int | None:
        """A cube is not taken. Nor is a target that the hand is on: a drag from there pushes."""
        stage, (moment, camera, scale, *_) = self._stage, self._drawn
        gaps = {
            i: np.linalg.norm(camera.pixel(moment.places[i]) - pixel) for i in stage.shown(moment)
        }
        target = min(gaps, key=lambda i: gaps[i])
        place, radii = moment.places[target], stage.radii(moment, target)
        near = gaps[target] <= max(radii.max() * camera.focal / camera.depth(place), scale * _GRIP)
        in_hand = np.linalg.norm(stage.hand(moment) - place) < radii[0]
        return target if near and not in_hand and not moment.errand else None

    def _sliding(self, start: Array) -> Drag:
        drawn = self._drawn
        row = controls.slider_at((start[1] - drawn.top) / drawn.scale)
        if not 0 <= row < len(self._sliders):
            return lambda _: []
        slider, (low, high) = self._sliders[row], drawn.left + drawn.scale * np.array(TRACK)
        return lambda at: [(slider.key, slider.value(float((at[0] - low) / (high - low))))]

    def _moving(self, start: Array, target: int) -> Drag:
        camera, place = self._drawn.camera, self._drawn.moment.places[target]

        def move(at: Array) -> list[Act]:
            if (at == start).all():
                return []
            moved = place + camera.shift(place, at - start)
            return [(f"targets.{target}.position", moved.round(4).tolist())]

        return move

    def _pushing(self, start: Array, firm: float) -> Drag:
        def push(at: Array) -> list[Act]:
            drag = (at - start) * (1, -1) / (self._drawn.scale * _FIRM_DRAG)
            drag *= _HARDEST / max(float(np.linalg.norm(drag)), _HARDEST)
            if not drag.any() and not self._release:
                return []
            self._release = [("push", [0.0, 0.0, 0.0])]
            return [("push", (firm * self._directions[:, :2] @ drag).round(4).tolist())]

        return push

    def _turning(self, start: Array) -> Drag:
        before = self._directions

        def turn(at: Array) -> list[Act]:
            yaw, pitch = (start - at) / (200 * self._drawn.scale)
            about_z, about_right = frame(rpy=(0, 0, yaw)), frame(rpy=(pitch, 0, 0))
            self._directions = about_z[:3, :3] @ before @ about_right[:3, :3]
            return []

        return turn


def main() -> None:
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # PyBullet's chatter must not mix with the answers

    def answer(acts: list[Act]) -> None:
        pickle.dump(acts, answers)
        answers.flush()

    screen = Screen()
    with contextlib.suppress(EOFError, BrokenPipeError, pybullet.error):  # one side has closed
        answer([])
        window = Window(screen, *pickle.load(requests))
        acts: list[Act] | None = []
        while acts is not None:
            began = time.monotonic()
            answer(acts)
            window.draw(*pickle.load(requests))
            time.sleep(max(began + _FRAME_TIME - time.monotonic(), 0))
            acts = window.acts()
    os._exit(0)  # PyBullet's own shutdown can hang


if __name__ == "__main__":
    main()
