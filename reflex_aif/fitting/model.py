"""What a model has to give to be fitted: priors, a likelihood, and a simulation."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from reflex_aif.analysis.curves import Table
from reflex_aif.compiled import Array, Indices
from reflex_aif.tables.sheet import Sheet

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Parameter:
    """Its prior is normal on its `scale`, about its median."""

    name: str
    median: float
    spread: float
    scale: Literal["log", "logit", "linear"] = "log"
    most: float = math.inf  # at which a value on the log scale is cut off

    def at(self, z: float) -> float:
        """The value that is z standard deviations above the median."""
        shift = self.spread * min(max(z, -8.0), 8.0)
        if self.scale == "linear":
            return self.median + shift
        odds = self.median * math.exp(shift)
        return min(odds, self.most) if self.scale == "log" else odds / (odds + 1 - self.median)

    def scaled(self, value: Any) -> Any:
        """Values as they are on its scale."""
        if self.scale == "linear":
            return value
        return np.log(value if self.scale == "log" else value / (1 - value))


class Person(Protocol):
    """One participant's part of a table."""

    @property
    def name(self) -> str: ...

    @property
    def group(self) -> str: ...

    @property
    def indices(self) -> Indices: ...


Replay = Callable[[Sequence[float]], Table]


class Model(Protocol):
    @property
    def parameters(self) -> Sequence[Parameter]: ...

    @property
    def correlation(self) -> Array | None:
        """Between the parameters' priors, if they are not independent."""

    def replay(self, person: Any, hidden: Mask) -> Replay:
        """What gives, for these values, each trial's predictions from the trials before it.

        Its column `log_likelihood` is NaN where the person did nothing that could be predicted.
        Hidden trials are scored too. The arrays may be written over by the next call.
        """

    def changes(self, values: Sequence[float]) -> dict[str, Any]:
        """To a scene, that put such a person in it. Empty if the model has no body."""

    def simulate(self, values: Sequence[float], person: Any, random: np.random.Generator) -> Any:
        """That person, with what the model would have done in their place."""


@dataclass(frozen=True)
class Family:
    """A kind of table, and the models that suit it."""

    name: str
    read: Callable[[Sheet], Sequence[Person]]
    models: Mapping[str, Model]  # ours is the first
    observed: Callable[[Any], Table]  # what a person did. The first column is the one predicted
    error: str  # the column of a replay whose root mean square over hidden trials is reported
    on_request: tuple[str, ...] = ()  # the models that are fitted only when they are named
