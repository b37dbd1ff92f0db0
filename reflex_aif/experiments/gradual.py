"""A rotation that comes in steps is learnt less by aiming: Albert et al. (2022), eLife 65361."""

from typing import TYPE_CHECKING

import numpy as np

from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.experiments.drawing import plot_trials
from reflex_aif.experiments.people import (
    Protocol,
    plain,
    pooled,
    turned,
    unseen,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STEPPED, ABRUPT = (
    Protocol((45, 90, 135), [plain(30), *blocks, unseen(9)])
    for blocks in ([turned(66, degrees) for degrees in (15, 30, 45, 60)], [turned(264, 60)])
)
LATE, AFTER = slice(-39, -9), slice(-9, None)  # trials
FORGETFUL = 20  # reaches after which it is forgotten that a turn has lasted
SOURCE = "Albert et al. 2022"


def _both(seed: int, **controller: float) -> Data:
    """People, then stepped and abrupt, then trials."""
    stepped, abrupt = (way.play(seed, **controller) for way in (STEPPED, ABRUPT))
    return {part: np.stack([stepped[part], abrupt[part]], axis=1) for part in stepped}


def simulate(seed: int) -> Data:
    control = _both(seed, patience=FORGETFUL)
    return _both(seed) | {"control_aim": control["aim"], "control_hand": control["hand"]}


def judge(data: Data) -> list[Check]:
    aim, control_aim = (data[k][..., LATE].mean(axis=(0, 1, 3)) for k in ("aim", "control_aim"))
    after, control = (data[k][..., AFTER].mean(axis=(0, 1, 3)) for k in ("hand", "control_hand"))
    return [
        Check(
            "A rotation that comes in steps leaves less aim",
            "5° to 15° less, in the last 30 turned reaches",
            f"{aim[0]:.1f}° against {aim[1]:.1f}°",
            5 <= aim[1] - aim[0] <= 15,
            f"10° less: {SOURCE}",
        ),
        Check(
            "It leaves more implicit learning, though the gain is far smaller than people's",
            "over 10% more after-effect. Only the direction is judged: the model misses the size",
            f"{after[0]:.1f}° against {after[1]:.1f}°, or {after[0] / after[1] - 1:.0%} more",
            after[0] > 1.1 * after[1],
            f"80% more: {SOURCE}",
        ),
        Check(
            "If trust in a turn does not build up over a long exposure, the two are alike",
            "under 5° less aim, and under 10% more after-effect",
            f"aim {control_aim[0]:.1f}° against {control_aim[1]:.1f}°; "
            f"after-effect {control[0]:.1f}° against {control[1]:.1f}°",
            control_aim[1] - control_aim[0] < 5 and control[0] < 1.1 * control[1],
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    panels, people = figure.subplots(1, 2, sharey=True), pooled(data)
    for i, (title, way) in enumerate({"In steps": STEPPED, "All at once": ABRUPT}.items()):
        curves = {part.capitalize(): people[part][:, i] for part in ("hand", "aim", "implicit")}
        plot_trials(panels[i], title, curves, way, 3)


GRADUAL = Experiment(
    "gradual",
    "Gradual against abrupt",
    "Three targets 45° apart: 30 plain reaches, 264 with the cursor turned, and 9 without vision. "
    "The turn is 60° throughout, or 15°, 30°, 45° and 60° for 66 reaches each.",
    simulate,
    judge,
    draw,
)
