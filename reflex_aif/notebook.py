"""What every kind of result does in a notebook: a short repr, a flat table and its report."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]


class Outcome(ABC):
    """A dataclass that derives from this needs `repr=False`. `view.inline` draws each kind."""

    @property
    @abstractmethod
    def table(self) -> Columns:
        """Columns of one dimension and one length, which `pandas.DataFrame` takes as they are."""

    @abstractmethod
    def _headline(self) -> str:
        """A few words on what it holds."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._headline()}>"

    def _repr_png_(self) -> bytes | None:
        from reflex_aif.view.inline import report_png  # only a notebook calls up to the view

        return report_png(self)


def columns_of(rows: Iterable[Mapping[str, Any]], first: Iterable[str] = ()) -> Columns:
    """`first` names the leading columns. A number that is absent or None becomes NaN."""
    table = list(rows)
    names = dict.fromkeys([*first, *(name for row in table for name in row)])
    return {name: _column([row.get(name) for row in table]) for name in names}


def _column(cells: list[Any]) -> NDArray[Any]:
    if all(cell is None or isinstance(cell, int | float | np.number | np.bool_) for cell in cells):
        return np.array([np.nan if cell is None else cell for cell in cells])
    return np.fromiter(cells, object, len(cells))
