"""A late cursor teaches the map less, and the aim makes up for it: Brudner et al. (2016)."""

from typing import TYPE_CHECKING

from reflex_aif.brain.visuomotor.priors import Adaptation
from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.experiments.drawing import plot_trials
from reflex_aif.experiments.people import (
    FOUR,
    Protocol,
    plain,
    pooled,
    turned,
    unseen,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PROMPT, DELAYED = (
    Protocol(
        FOUR,
        [
            plain(40),
            turned(160, 45, report_aim=True, endpoint_only=True, feedback_delay=seconds),
            unseen(8),
        ],
    )
    for seconds in (0, 5)
)
LATE, AFTER = slice(-48, -8), slice(-8, None)  # trials
SOURCE = "Brudner et al. 2016"


def simulate(seed: int) -> Data:
    control = DELAYED.hand(seed, halving_delay=Adaptation.bounds("halving_delay")[1])
    return {"prompt": PROMPT.hand(seed), "delayed": DELAYED.hand(seed), "control": control}


def judge(data: Data) -> list[Check]:
    total = {key: hand[..., LATE].mean() for key, hand in data.items()}
    after = {key: hand[..., AFTER].mean() for key, hand in data.items()}
    return [
        Check(
            "A delay shrinks the after-effect",
            "to under two thirds",
            f"{after['delayed']:.1f}° against {after['prompt']:.1f}°",
            after["delayed"] < 2 / 3 * after["prompt"],
            f"The implicit part shrinks: {SOURCE}",
            built_in="A late cursor loses precision, at a rate that was set by hand",
        ),
        Check(
            "The aim makes up the difference",
            "the hand's angle in the last 40 turned reaches changes by under a tenth",
            f"{total['delayed']:.1f}° against {total['prompt']:.1f}°",
            abs(total["delayed"] - total["prompt"]) < 0.1 * total["prompt"],
            f"The total is unchanged: {SOURCE}",
            predicted=True,
        ),
        Check(
            "If a late cursor costs no precision, the after-effect stays",
            "over 90% of it",
            f"{after['control']:.1f}°",
            after["control"] > 0.9 * after["prompt"],
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    people = pooled(data)
    curves = {"At once": people["prompt"], "5 s late": people["delayed"]}
    plot_trials(figure.subplots(), "The same total, with less after-effect", curves, PROMPT, 4)


DELAYED_FEEDBACK = Experiment(
    "delayed-feedback",
    "Delayed feedback",
    "Four targets 90° apart: 40 plain reaches, 160 with the cursor turned 45° and the aim "
    "reported, and 8 without vision. The turned cursor is shown only where the reach ends, either "
    "at once or 5 s later.",
    simulate,
    judge,
    draw,
)
