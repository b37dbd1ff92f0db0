"""How the targets are labelled and coloured, the same in every panel."""

from dataclasses import dataclass

import numpy as np
from matplotlib.font_manager import FontProperties, findfont, get_font

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array
from reflex_aif.results import Results
from reflex_aif.view.bandit import target_colours, target_name
from reflex_aif.view.style import PALE

_IN_VIEW = 3.0  # arm lengths; framing a target that is further off would shrink the arm to a dot


@dataclass(frozen=True)
class Targets:
    position: Array  # m, a row a target, where it is when a reach is judged
    course: list[Array]  # of each: its via-points or where it moved from, and then that position
    names: list[str]
    colours: list[str]
    featured: list[int]  # those with a colour of their own
    in_view: list[int]


def describe_targets(results: Results, arm: Arm) -> Targets:
    targets = results.scene.targets
    motion = results.scene.task.judged_after * np.array([t.velocity or (0, 0, 0) for t in targets])
    position = np.array([target.position for target in targets]) + motion
    before = [(t.position,) if t.velocity else t.via or () for t in targets]
    legible = [_legible(target.name) or f"target {i}" for i, target in enumerate(targets)]
    colours = target_colours(results.trials["target"], len(targets))
    distance = np.linalg.norm(position - arm.hand_position(arm.start), axis=1)
    return Targets(
        position,
        [np.array([*points, end]) for points, end in zip(before, position, strict=True)],
        [target_name(legible, i) for i in range(len(targets))],
        [colours.get(i, PALE) for i in range(len(targets))],
        list(colours),
        np.flatnonzero(distance <= _IN_VIEW * arm.length).tolist(),
    )


def _legible(name: str) -> str:
    """The name on one line, or nothing if the font would draw boxes in place of its letters."""
    font, name = get_font(findfont(FontProperties())), " ".join(name.split())
    return name if all(font.get_char_index(ord(letter)) for letter in name) else ""
