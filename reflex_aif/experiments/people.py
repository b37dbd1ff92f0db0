"""What the studies of a turned cursor share: a protocol, and the group of people who do it.

Every turn is clockwise, so that the hand's answer is positive. Angles are in degrees.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reflex_aif.analysis.bodiless import without_body
from reflex_aif.analysis.participants import parameters_of, participant
from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, home, ring
from reflex_aif.scene.files import load_scene
from reflex_aif.scene.schedule import Rows, place_targets, schedule_of
from reflex_aif.scene.schema import Scene
from reflex_aif.simulation import run

Keys = dict[str, Any]

PEOPLE = 32  # of one seed
DISTANCE, RADIUS = 0.08, 0.003  # m, of a target
FOUR, EIGHT = range(45, 360, 90), range(0, 360, 45)  # directions
PARTS = {"hand": "hand_angle_deg", "aim": "aim_deg", "implicit": "implicit_deg"}


@dataclass(frozen=True)
class Protocol:
    directions: Sequence[float]
    blocks: Sequence[Keys]

    def scene(self, seed: int, **controller: Any) -> Scene:
        """Quick reaches that are not corrected on the way."""
        targets = ring(DISTANCE, self.directions).tolist()
        scene = {
            "seed": seed,
            "arm": {"model": "human"},
            "controller": controller,
            "task": {"order": "cycle", "movement_time": 0.3, "corrections": False},
            "record": {"rate": 1},
            "targets": [{"position": target, "radius": RADIUS} for target in targets],
            "blocks": list(self.blocks),
        }
        return load_scene(scene)

    def play(self, seed: int, **controller: Any) -> Data:
        """The hand's angle and its parts, with no body: a row a person, and a column a trial.

        A seed has the same people in every protocol. `controller` changes the keys of them all.
        """
        scene = self.scene(seed, **controller)
        rows, people = self._rows(scene), (participant(scene, n) for n in range(PEOPLE))
        tables = [without_body(parameters_of(scene, own), rows, int(own["seed"])) for own in people]
        return {part: np.array([table[key] for table in tables]) for part, key in PARTS.items()}

    def hand(self, seed: int, **controller: Any) -> Array:
        return self.play(seed, **controller)["hand"]

    def twins(self, seed: int) -> Data:
        """The median person's hand, with the body and without. The planning noise is the same."""
        scene, key = self.scene(seed), PARTS["hand"]
        bodiless = without_body(scene.controller, self._rows(scene), seed)
        return {"body": run(scene).trials[key][None], "no_body": bodiless[key][None]}

    def span(self, block: int) -> slice:
        """The trials of this block."""
        ends = np.cumsum([0, *(keys["trials"] for keys in self.blocks)])
        return slice(int(ends[:-1][block]), int(ends[1:][block]))

    def _rows(self, scene: Scene) -> Rows:
        schedule, offsets = schedule_of(scene), ring(DISTANCE, self.directions) - home()
        place_targets(schedule.rows, offsets[schedule.target], RADIUS)
        return schedule.rows


def plain(trials: int, **keys: Any) -> Keys:
    return {"trials": trials, **keys}


def turned(trials: int, degrees: float, **keys: Any) -> Keys:
    return plain(trials, rotation_deg=-degrees, **keys)


def clamped(trials: int, degrees: float, **keys: Any) -> Keys:
    return plain(trials, clamp_deg=-degrees, **keys)


def unseen(trials: int, **keys: Any) -> Keys:
    """With no cursor, and the instruction to go straight for the target."""
    return plain(trials, vision=False, **keys)


def cycles(angles: Array, length: int) -> Array:
    """The mean of each run of this many trials."""
    return np.array(angles.reshape(*angles.shape[:-1], -1, length).mean(axis=-1))


def pooled(data: Data) -> Data:
    """A row a person, over all the seeds."""
    return {key: np.concatenate(seeds) for key, seeds in data.items()}


def mean_and_sd(people: Array) -> str:
    return f"{people.mean():z.1f}° (SD {people.std(ddof=1):.1f})"


def body_agrees(people: Data) -> Check:
    """Judge what `twins` gave."""
    apart = np.sqrt(np.mean(cycles(people["body"] - people["no_body"], 4) ** 2))
    return Check(
        "A person with the body learns as they do without it",
        "within 2° RMS, in cycles of four trials",
        f"{apart:.1f}°",
        apart <= 2,
        built_in="Both run the same learning. The body adds only its own errors to it",
    )
