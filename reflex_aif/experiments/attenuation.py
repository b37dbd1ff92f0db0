"""Sensory attenuation lets movement start, and makes one's own force feel less (Brown 2013)."""

from typing import TYPE_CHECKING, Any

import numpy as np

from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment, home, reach, ring
from reflex_aif.experiments.measures import SECOND, band, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DISTANCE = 0.12  # m
WATCHED = 3.0  # s
FORCES = np.array([1.0, 2.0, 3.0])  # N
STRONGEST = 10.0  # N, at which the search for a match gives up
LOST = {"lesions.attenuation_lost": True}


def _progress(seed: int, changes: dict[str, Any]) -> Array:
    results = reach(ring(DISTANCE, [0]), seed, changes | {"task.window": WATCHED})
    return np.asarray((results.reach(0)["hand_position"] - home())[:, 0] / DISTANCE)


def _felt(seed: int, force: float, changes: dict[str, Any]) -> float:
    """The believed force on the hand over the last 0.5 s of a push."""
    push = {"time": 0.3, "duration": 1.2, "force": [0, -force, 0]}
    task = {"task.movement_time": 1.5, "task.window": 1.5, "task.return_time": 0.01}
    results = reach([home()], seed, changes | task | {"pushes": [push]})
    return -float(results.reach(0)["believed_hand_force"][-SECOND // 2 :, 1].mean())


def _matched(seed: int, changes: dict[str, Any]) -> Array:
    """The force that, made by the arm itself, feels like each force that it was given."""
    given = [_felt(seed, force, changes | {"task.instruction": "relax"}) for force in FORCES]
    held, felt = [0.0], [0.0]
    while felt[-1] < max(given) and held[-1] < STRONGEST:
        held.append(held[-1] + 1)
        felt.append(max(_felt(seed, held[-1], changes), felt[-1]))
    return np.interp(given, felt, held, right=STRONGEST)


def simulate(seed: int) -> Data:
    return {
        "progress": np.array([_progress(seed, {}), _progress(seed, LOST)]),
        "matched": np.array([_matched(seed, {}), _matched(seed, LOST)]),
    }


def judge(data: Data) -> list[Check]:
    intact, lost = 100 * data["progress"][:, :, SECOND].mean(axis=0)
    excess, control = 100 * (np.polyfit(FORCES, data["matched"].mean(axis=0).T, 1)[0] - 1)
    matched = data["matched"][:, 0].mean(axis=0)
    return [
        Check(
            "Without attenuation, movement is slow or fails to start",
            "under half the way after 1 s, when the intact arm has gone over 90%",
            f"{lost:.0f}% of the way, against {intact:.0f}%",
            bool(lost < 50 and intact > 90),
            "A pattern only, from a simulation (Brown et al. 2013)",
            built_in="A timer attenuates around each movement, by a factor that was set for this",
        ),
        Check(
            "A force matched by one's own effort is too large",
            "the slope of matched on given force is raised by 31% to 67%: two standard errors",
            f"{excess:+.0f}%: {listed(FORCES, 'g')} N are matched by {listed(matched, '.1f')} N, "
            f"where {STRONGEST:g} means by none",
            bool(31 <= excess <= 67),
            "49%, standard error 9 (Shergill et al. 2003)",
            reason="No held force feels like the largest given one"
            if (data["matched"][:, 0] == STRONGEST).any()
            else "",
            built_in="The power by which force is attenuated was fitted to this",
        ),
        Check(
            "Without attenuation, the match is true",
            "the slope is within 18% of 1: the same margin",
            f"{control:+.0f}%",
            bool(abs(control) <= 18),
            control=True,
            built_in="The lesion stops that timer, so given and held forces have one precision",
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    moving, matching = figure.subplots(1, 2)
    time = np.linspace(0, WATCHED, data["progress"].shape[-1])
    for i, (name, colour) in enumerate((("intact", "C0"), ("attenuation lost", "C4"))):
        band(moving, time, 100 * DISTANCE * data["progress"][:, i], colour, name)
        band(matching, FORCES, data["matched"][:, i], colour, name, "o-")
    moving.set(title="A reach of 12 cm", xlabel="s after the target appears", ylabel="cm")
    moving.legend()
    matching.plot(FORCES, FORCES, "k:", label="a true match")
    matching.plot(FORCES, 1.49 * FORCES, "k--", linewidth=0.8, label="the published slope")
    matching.set(title="Force matching", xlabel="given force (N)", ylabel="matched force (N)")
    matching.legend()


ATTENUATION = Experiment(
    "attenuation",
    "Sensory attenuation",
    "The arm reaches 12 cm with and without attenuation. For force matching, 1 to 3 N push the "
    "relaxed hand; the arm then holds its place against a range of forces. The match is the held "
    "force that feels the same, between steps of 1 N, and 10 N at most. People press on their "
    "own finger instead.",
    simulate,
    judge,
    draw,
)
