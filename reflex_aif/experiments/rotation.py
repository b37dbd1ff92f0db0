"""Learning a turned cursor, first by an aim and then by an implicit map, and its washout."""

from typing import TYPE_CHECKING

import numpy as np

from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.experiments.turning import ANGLE, TURN, Blocks, play, turned
from reflex_aif.scene.laboratory import Block
from reflex_aif.view.learning import mark_blocks, plot_mean
from reflex_aif.view.style import GREY

if TYPE_CHECKING:
    from matplotlib.figure import Figure


WASHOUT: Blocks = [{"trials": 8}, turned(80), {"trials": 40}]
HOLD = 0.8  # s at the start, in which a correction made in flight fades


def simulate(seed: int) -> Data:
    directions = (60, 80, 100, 120)
    on = play(directions, WASHOUT, seed, True, HOLD)
    off = play(directions, [{"trials": 8}, turned(24), {"trials": 4}], seed, False, HOLD)
    parts = {"hand": on["hand_angle_deg"], "aim": on["aim_deg"], "implicit": on["implicit_deg"]}
    parts["off"] = off["hand_angle_deg"]
    return {name: angles.reshape(-1, 4).mean(axis=1) for name, angles in parts.items()}


def judge(data: Data) -> list[Check]:
    hand, aim, implicit, off = (data[k].mean(axis=0) for k in ("hand", "aim", "implicit", "off"))
    early, late = 3, 21  # the second and the last cycle of the rotation
    return [
        Check(
            "The rotation is compensated within 80 trials",
            "75% to 125% of it, in the last cycle",
            f"{hand[late]:.1f}°, or {hand[late] / TURN:.0%}",
            abs(hand[late] / TURN - 1) <= 0.25,
        ),
        Check(
            "The aim acts first, and the implicit part takes over",
            "the aim is the larger in the second cycle, and the smaller in the last",
            f"aim {aim[early]:.1f}° then {aim[late]:.1f}°; "
            f"implicit {implicit[early]:.1f}° then {implicit[late]:.1f}°",
            aim[early] > implicit[early] and aim[late] < implicit[late],
            built_in="The aim is switched on by a threshold, set so that this rotation passes it",
        ),
        Check(
            "An after-effect remains, and washes out",
            "over a third of the rotation in the first cycle, and under a tenth in the tenth",
            f"{hand[late + 1]:.1f}°, then {hand[-1]:.1f}°",
            hand[late + 1] > TURN / 3 and abs(hand[-1]) < TURN / 10,
        ),
        Check(
            "With learning off there is no compensation or after-effect",
            "each under a tenth of the rotation",
            f"{off[-2]:.1f}° and {off[-1]:.1f}°",
            abs(off[-2:]).max() < TURN / 10,
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    axes = figure.subplots()
    lines = {"hand": "C0", "aim": "C1", "implicit": "C2", "off": GREY}
    for key, tint in lines.items():
        label = "Learning off" if key == "off" else key.capitalize()
        plot_mean(axes, 4.0 * np.arange(data[key].shape[1]) + 1.5, data[key], tint, label)
    mark_blocks(axes, [Block(**block) for block in WASHOUT])
    axes.set(title="The hand's angle, and its two parts", ylabel=ANGLE)
    axes.legend()


ROTATION = Experiment(
    "rotation",
    "Visuomotor rotation and washout",
    "Reaches of 10 cm to four targets 20° apart: 8 plain, 80 with the cursor turned 30° clockwise, "
    "and 40 plain. A cycle is one reach to each. The control has 24 turned trials. A pause of "
    "0.8 s before each reach keeps most of the last one's correction out of it. The error that "
    "calls for an aim was set by hand so that this rotation does.",
    simulate,
    judge,
    draw,
)
