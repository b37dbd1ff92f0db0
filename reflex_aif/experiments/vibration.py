"""The illusion of length that tendon vibration gives (Goodwin, McCloskey & Matthews 1972)."""

from typing import TYPE_CHECKING, Any

import numpy as np

from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment, home, reach, ring
from reflex_aif.experiments.measures import band, bars, draw_paths, in_most, tally

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MUSCLES = ("biceps", "long_triceps")
LENGTHENS = np.array([-1, 1])  # the sign of the elbow flexion that lengthens each
DURATION = 1.5  # s
DARK = {"vision.visible": False}


def _runs(seed: int, changes: dict[str, Any]) -> Data:
    """With no vibration, then with that of each muscle."""
    changes = changes | {"task.window": DURATION, "task.return_time": 0.01}
    shaken = [[{"time": 0, "duration": DURATION, "muscle": muscle}] for muscle in MUSCLES]
    runs = [
        reach(ring(0.12, [90]), seed, changes | {"vibrations": vibrations}).reach(0)
        for vibrations in ([], *shaken)
    ]
    return {key: np.array([run[key] for run in runs]) for key in runs[0]}


def _shift(runs: Data) -> Array:
    """How far each vibration moves the reach's end, in mm."""
    ends = runs["hand_position"][:, -1]
    return np.asarray(1000 * np.linalg.norm(ends[1:] - ends[0], axis=1))


def simulate(seed: int) -> Data:
    dark, seen = _runs(seed, DARK), _runs(seed, {})
    numb = _runs(seed, DARK | {"lesions.deafferented": True})
    return {
        "paths": dark["hand_position"] - home(),
        "elbow": np.degrees(dark["joint_position"][..., 1]),
        "felt_elbow": np.degrees(dark["believed_joint_position"][..., 1]),
        "shift": np.array([_shift(dark), _shift(seen), _shift(numb)]),
    }


def judge(data: Data) -> list[Check]:
    illusion = LENGTHENS * (data["felt_elbow"] - data["elbow"])[:, 1:, -1]
    shortened = -LENGTHENS * (data["elbow"][:, 1:, -1] - data["elbow"][:, :1, -1])
    feels, misses = ((illusion > 1) & (illusion <= 40)).all(axis=1), (shortened > 1).all(axis=1)
    dark, seen, numb = data["shift"].mean(axis=(0, 2))
    felt, missed = illusion.mean(axis=0), shortened.mean(axis=0)
    return [
        Check(
            "The vibrated muscle feels longer",
            "the felt elbow is off by 1° to 40° that way, for both muscles, in 80% of seeds",
            f"biceps {felt[0]:.1f}°, triceps {felt[1]:.1f}°; in {tally(feels)}",
            in_most(feels),
            "Up to 40° (Goodwin et al. 1972)",
            built_in="Vibration adds a set length to the spindles' signal",
        ),
        Check(
            "Unseen reaches end with that muscle too short",
            "by over 1° at the elbow, for both muscles, in 80% of seeds",
            f"biceps {missed[0]:.1f}°, triceps {missed[1]:.1f}°, or {dark:.0f} mm at the hand; "
            f"in {tally(misses)}",
            in_most(misses),
        ),
        Check(
            "Seeing the hand mends the miss",
            "under half of that in the dark",
            f"{seen:.1f} mm",
            bool(seen < dark / 2),
            control=True,
        ),
        Check(
            "Without afferents, vibration does nothing",
            "under a tenth of the intact shift",
            f"{numb:.1f} mm",
            bool(numb < dark / 10),
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    paths, elbow, shift = figure.subplots(1, 3)
    time = np.linspace(0, DURATION, data["elbow"].shape[-1])
    for i, (name, colour) in enumerate((("no", "C6"), ("biceps", "C4"), ("triceps", "C0"))):
        draw_paths(paths, data["paths"][:, i], ring(0.12, [90]) - home(), colour)
        band(elbow, time, data["elbow"][:, i], colour, f"{name} vibration")
        elbow.plot(time, data["felt_elbow"][:, i].mean(axis=0), ":", color=colour)
    paths.set_title("Unseen reaches")
    elbow.set(title="Elbow: real, and felt (dotted)", xlabel="s", ylabel="flexion (°)")
    elbow.legend()
    bars(shift, ["unseen", "seen", "deafferented"], data["shift"].mean(axis=2), ["C2", "C6", "C6"])
    shift.set(title="Shift of the reach's end", ylabel="mm")


VIBRATION = Experiment(
    "vibration",
    "Tendon vibration",
    "The biceps or the long triceps is vibrated at 80 Hz during a reach of 12 cm ahead. The "
    "model's spindles report 0.1 mm of extra length for each Hz, so the size of the illusion is "
    "assumed; what it does to the believed posture and to the reach is not.",
    simulate,
    judge,
    draw,
)
