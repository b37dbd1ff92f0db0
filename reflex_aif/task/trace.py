"""Recording a run's signals at the scene's rate."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np

from reflex_aif.compiled import Array
from reflex_aif.limits import RATE


class Source(Protocol):
    """Something with signals to record."""

    @property
    def columns(self) -> Mapping[str, tuple[int, ...]]:
        """Their names and shapes."""

    def readers(self, row: Array) -> Sequence[Callable[[], None]]:
        """What to call to have their present values written into the flat `row`."""


def sample_count(ticks: int, rate: float) -> int:
    return math.ceil(ticks * rate / RATE) + 1


def width(source: Source) -> int:
    return sum(math.prod(shape) for shape in source.columns.values())


class Recorder:
    """Memory is claimed for the whole run at once, and used only as rows are written."""

    def __init__(self, sources: Sequence[Source], ticks: int, rate: float) -> None:
        ends = np.cumsum([width(source) for source in sources])
        self._row = np.empty(ends[-1])
        parts = zip(sources, np.split(self._row, ends[:-1]), strict=True)
        self._readers = [read for source, part in parts for read in source.readers(part)]
        self._columns = {name: shape for s in sources for name, shape in s.columns.items()}
        self._table = np.empty((sample_count(ticks, rate), ends[-1]))
        self._spacing, self._count = RATE / rate, 0
        self.due = 0  # the tick of the next sample

    def sample(self) -> None:
        for read in self._readers:
            read()
        self._table[self._count] = self._row
        self._count += 1
        self.due = round(self._count * self._spacing)

    def trace(self, writeable: bool) -> dict[str, Array]:
        """Each signal, a row a sample. These are views, so a later trace would share any edit."""
        table, signals, at = self._table[: self._count], {}, 0
        table.flags.writeable = writeable
        for name, shape in self._columns.items():
            size = math.prod(shape)
            signals[name] = table[:, at : at + size].reshape(len(table), *shape)
            at += size
        return signals
