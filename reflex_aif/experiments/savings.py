"""A rotation is learnt faster the second time: Avraham et al. (2021)."""

from typing import TYPE_CHECKING

from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.experiments.drawing import plot_cycles, plot_published, plot_trials
from reflex_aif.experiments.people import (
    FOUR,
    Protocol,
    mean_and_sd,
    plain,
    pooled,
    turned,
    unseen,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TURNED = turned(200, 45)
TWICE = Protocol(FOUR, [plain(40), _TURNED, unseen(40), plain(200), _TURNED])
FIRST, SECOND = TWICE.span(1), TWICE.span(4)
EARLY = slice(4, 20)  # reaches 5 to 20 of each
SOURCE = "Avraham et al. 2021"


def simulate(seed: int) -> Data:
    return {"hand": TWICE.hand(seed), "no_aim": TWICE.hand(seed, aim=False)}


def _early(hand: Array) -> tuple[Array, Array]:
    return hand[:, FIRST][:, EARLY].mean(axis=1), hand[:, SECOND][:, EARLY].mean(axis=1)


def judge(data: Data) -> list[Check]:
    people = pooled(data)
    (first, second), (before, again) = _early(people["hand"]), _early(people["no_aim"])
    left = people["hand"][:, TWICE.span(3)][:, -20:].mean()
    return [
        Check(
            "After a full washout, the rotation is learnt faster",
            "at least 10° more in turned reaches 5 to 20, from under 2° at the washout's end",
            f"{mean_and_sd(first)}, then {mean_and_sd(second)}, from {left:z.1f}°",
            (second - first).mean() >= 10 and abs(left) < 2,
            f"15.3° (SD 16.1), then 36.5° (SD 8.2): {SOURCE}",
        ),
        Check(
            "With no aim there are no savings",
            "under 2° more",
            f"{before.mean():.1f}°, then {again.mean():.1f}°",
            (again - before).mean() < 2,
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    (whole, close), people = figure.subplots(1, 2, width_ratios=(2, 1)), pooled(data)
    hand = people["hand"]
    curves = {"Hand": hand, "Control: no aim": people["no_aim"]}
    plot_trials(whole, "The same rotation, twice", curves, TWICE, 4)
    plot_published(close, [11.5, 11.5], [15.3, 36.5], SOURCE)
    starts = {"First time": hand[:, FIRST][:, :60], "Second time": hand[:, SECOND][:, :60]}
    plot_cycles(close, "The start of each", starts, 2)


SAVINGS = Experiment(
    "savings",
    "Savings",
    "Four targets 90° apart: 40 plain reaches, 200 with the cursor turned 45°, 40 without vision, "
    "200 plain, and 200 turned again.",
    simulate,
    judge,
    draw,
)
