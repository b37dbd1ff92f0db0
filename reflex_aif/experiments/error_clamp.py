"""The error clamp of Kim, Parvin & Ivry (2019), eLife 8:e39882, Experiment 1."""

from typing import TYPE_CHECKING

from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.experiments.drawing import plot_published, plot_trials
from reflex_aif.experiments.people import (
    EIGHT,
    Protocol,
    body_agrees,
    clamped,
    mean_and_sd,
    plain,
    pooled,
    unseen,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CYCLE, CLAMP = 8, 3.5
LATE, AFTER = slice(-88, -8), slice(-8, None)  # trials
# Mean and SD in degrees, computed from the authors' data for their 16 people with a small target.
DRIFT = 28.7, 11.8
AFTER_EFFECT = 24.8, 11.3
SOURCE = "Kim, Parvin & Ivry 2019"
WITH_BODY = Protocol(EIGHT, [plain(8), clamped(28, CLAMP)])


def protocol(**keys: float) -> Protocol:
    return Protocol(EIGHT, [unseen(40), plain(80, **keys), clamped(640, CLAMP, **keys), unseen(8)])


def simulate(seed: int) -> Data:
    hands = {"hand": protocol().hand(seed), "no_map": protocol().hand(seed, adaptation_rate=0)}
    return hands | WITH_BODY.twins(seed)


def _matches(claim: str, angles: Array, published: tuple[float, float]) -> Check:
    mean, sd = published
    return Check(
        claim,
        "the mean is within one SD of people's",
        mean_and_sd(angles.mean(axis=1)),
        abs(angles.mean() - mean) <= sd,
        f"{mean}° (SD {sd}): small target, {SOURCE}",
    )


def judge(data: Data) -> list[Check]:
    people = pooled(data)
    hand, no_map = people["hand"], people["no_map"][:, LATE].mean()
    return [
        _matches("The hand drifts far beyond the error", hand[:, LATE], DRIFT),
        _matches("The drift outlasts the cursor", hand[:, AFTER], AFTER_EFFECT),
        body_agrees(people),
        Check(
            "With no implicit map there is no drift",
            "under 2°",
            f"{no_map:z.1f}°",
            abs(no_map) < 2,
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    (group, body), people = figure.subplots(1, 2, width_ratios=(2, 1)), pooled(data)
    plot_published(group, [720, 764], [DRIFT[0], AFTER_EFFECT[0]], SOURCE)
    curves = {"Hand": people["hand"], "Control: no map": people["no_map"]}
    plot_trials(group, "The hand drifts away from the cursor", curves, protocol(), CYCLE)
    twins = {"With the body": people["body"], "Without": people["no_body"]}
    plot_trials(body, "The median person", twins, WITH_BODY, 4)


ERROR_CLAMP = Experiment(
    "error-clamp",
    "Implicit adaptation to an error clamp",
    "Eight targets: 40 reaches without vision, 80 with it, 640 with the cursor clamped 3.5° off "
    "the target, and 8 without vision. The drift is that of the clamp's last 80. The median "
    "person also makes 28 clamped reaches with the body and without.",
    simulate,
    judge,
    draw,
)
