"""What an experiment is: a protocol, criteria for its results, and a figure."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from reflex_aif.arm.catalogue import load_arm
from reflex_aif.compiled import Array
from reflex_aif.results import Results
from reflex_aif.simulation import run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Data = dict[str, Array]  # what one seed measured; once stacked, each array has a row a seed


@dataclass(frozen=True)
class Check:
    claim: str
    criterion: str
    ours: str
    holds: bool
    published: str = ""  # with its source; empty if the result is known only as a pattern
    control: bool = False  # with the mechanism removed
    reason: str = ""  # why it fails, if that is known; dropped when it holds
    built_in: str = ""  # the parameter, timer or threshold that the result directly follows from
    predicted: bool = False  # no parameter was fitted or set with this result in view

    @property
    def standing(self) -> str:
        """What a pass is worth. A result is taken as fitted unless it is declared otherwise."""
        if self.built_in:
            return "built in"
        return "control" if self.control else "predicted" if self.predicted else "fitted"


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    protocol: str  # a few sentences
    simulate: Callable[[int], Data]  # one seed
    judge: Callable[[Data], list[Check]]
    draw: Callable[["Figure", Data], None]


def home() -> Array:
    arm = load_arm("human")
    return arm.hand_position(arm.start)


def ring(radius: float, directions_deg: Iterable[float]) -> Array:
    """Targets around the start position."""
    angles = np.radians(list(directions_deg))
    return np.array(home() + radius * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]))


def reach(targets: Array | Sequence[Array], seed: int, changes: Mapping[str, Any] = {}) -> Results:
    """The human arm takes the targets in turn, once each unless `changes` says otherwise."""
    trials = {} if "blocks" in changes else {"trials": len(targets)}
    scene = {
        "seed": seed,
        "arm": {"model": "human"},
        "task": {"order": "cycle", **trials},
        "targets": [{"position": target.tolist()} for target in targets],
    }
    return run(scene, changes)
