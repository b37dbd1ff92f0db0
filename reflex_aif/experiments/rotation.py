"""Learning a turned cursor, first by an aim and then by an implicit map, and its washout."""

from typing import TYPE_CHECKING

from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.experiments.drawing import plot_trials
from reflex_aif.experiments.people import (
    Protocol,
    body_agrees,
    cycles,
    mean_and_sd,
    plain,
    pooled,
    turned,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TURN, CYCLE = 45.0, 4
TARGETS = 60, 80, 100, 120
WASHOUT = Protocol(TARGETS, [plain(8), turned(80, TURN, report_aim=True), plain(40)])
WITH_BODY = Protocol(TARGETS, [plain(100), turned(32, TURN, report_aim=True), plain(12)])
EARLY, LATE = 3, 21  # the second and the last cycle of the rotation
AIM = 23.6, 13  # people's late aim: its mean and SD


def simulate(seed: int) -> Data:
    controls = {
        "off": WASHOUT.hand(seed, learning=False),
        "no_map": WASHOUT.hand(seed, adaptation_rate=0),
    }
    return WASHOUT.play(seed) | controls | WITH_BODY.twins(seed)


def judge(data: Data) -> list[Check]:
    people = pooled(data)
    hand, aim, implicit, off, no_map = (
        cycles(people[key], CYCLE).mean(axis=0)
        for key in ("hand", "aim", "implicit", "off", "no_map")
    )
    scatter = people["body"][:, WITH_BODY.span(0)].std(axis=1, ddof=1).mean()
    return [
        Check(
            "The rotation is compensated within 80 trials",
            "75% to 125% of it, in the last cycle",
            f"{hand[LATE]:.1f}°, or {hand[LATE] / TURN:.0%}",
            abs(hand[LATE] / TURN - 1) <= 0.25,
        ),
        Check(
            "The aim acts first, and the implicit part follows",
            "the aim is the larger in the second cycle, and the implicit part then gains on it",
            f"aim {aim[EARLY]:.1f}° then {aim[LATE]:.1f}°; "
            f"implicit {implicit[EARLY]:.1f}° then {implicit[LATE]:.1f}°",
            aim[EARLY] - implicit[EARLY] > max(aim[LATE] - implicit[LATE], 0),
        ),
        Check(
            "The aim ends as large as people's",
            "the mean of the last cycle is within one SD of theirs",
            mean_and_sd(cycles(people["aim"], CYCLE)[:, LATE]),
            abs(aim[LATE] - AIM[0]) <= AIM[1],
            f"{AIM[0]}° (SD {AIM[1]}), from the data of 't Hart and colleagues",
        ),
        Check(
            "An after-effect remains, and washes out",
            "over a third of the rotation in the first cycle, and under a tenth in the tenth",
            f"{hand[LATE + 1]:.1f}°, then {hand[-1]:.1f}°",
            hand[LATE + 1] > TURN / 3 and abs(hand[-1]) < TURN / 10,
        ),
        Check(
            "With the body, plain reaches scatter as people's do",
            "a standard deviation of 3° to 4.5°",
            f"{scatter:.1f}°",
            3 <= scatter <= 4.5,
            "3.4° to 3.7°: Kim, Parvin & Ivry 2019; Avraham et al. 2021",
            built_in="Most of it is the noise of planning, a parameter that was fitted to this",
        ),
        body_agrees(people),
        Check(
            "With no implicit map the after-effect does not last",
            "under a tenth of the rotation in the second cycle",
            f"{no_map[LATE + 2]:z.1f}°, against {hand[LATE + 2]:.1f}°",
            abs(no_map[LATE + 2]) < TURN / 10,
            control=True,
        ),
        Check(
            "With learning off there is no compensation or after-effect",
            "each under a tenth of the rotation",
            f"{off[LATE]:z.1f}° and {off[LATE + 1]:z.1f}°",
            abs(off[LATE : LATE + 2]).max() < TURN / 10,
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    (group, body), people = figure.subplots(1, 2, width_ratios=(3, 2)), pooled(data)
    labels = {"hand": "Hand", "aim": "Aim", "implicit": "Implicit", "no_map": "Control: no map"}
    curves = {label: people[key] for key, label in labels.items()}
    plot_trials(group, "The hand's angle, and its two parts", curves, WASHOUT, CYCLE)
    twins = {"With the body": people["body"], "Without": people["no_body"]}
    plot_trials(body, "The median person", twins, WITH_BODY, CYCLE)


ROTATION = Experiment(
    "rotation",
    "Visuomotor rotation and washout",
    "Reaches to four targets 20° apart: 8 plain, 80 with the cursor turned 45° and the aim "
    "reported, and 40 plain. A cycle is one reach to each. The median person also makes 100 plain "
    "reaches, 32 turned and 12 plain, with the body and without.",
    simulate,
    judge,
    draw,
)
