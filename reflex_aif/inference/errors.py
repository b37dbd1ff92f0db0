"""The table of prediction errors. Every sense and every prior speaks only through its rows."""

from typing import Annotated

from reflex_aif.compiled import Array, Indices, Record, inner, unsigned
from reflex_aif.limits import MAX_JOINTS

MAX_ROWS = 6 * MAX_JOINTS
MAX_WIDTH = 80  # beliefs that one row may involve

PerRow = Annotated[Array, (MAX_ROWS,)]


class Errors(Record):
    """Row r says that Σ slope · x lies from `low` to `high`, give or take a Gaussian noise.

    For a sense the two are equal, and for a limit they are apart. The sum is over the few beliefs
    x that the row names.
    """

    rows: int
    width: Annotated[Indices, (MAX_ROWS,)]
    belief: Annotated[Indices, (MAX_ROWS, MAX_WIDTH)]
    slope: Annotated[Array, (MAX_ROWS, MAX_WIDTH)]
    low: PerRow
    high: PerRow
    variance: PerRow  # of the noise: one over the row's precision


@inner
def add_row(errors: Errors, low: float, high: float, variance: float) -> int:
    """Returns the new row, which involves nothing until `involve` says so."""
    row = errors.rows
    errors.low[row], errors.high[row], errors.variance[row] = low, high, variance
    errors.width[row], errors.rows = 0, row + 1
    return row


@inner
def involve(errors: Errors, row: int, belief: int, slope: float) -> None:
    k = errors.width[row]
    errors.belief[row, k], errors.slope[row, k], errors.width[row] = belief, slope, k + 1


@inner
def value(errors: Errors, row: int, x: Array) -> float:
    """Σ slope · x"""
    total = 0.0
    for k in range(errors.width[row]):
        total += errors.slope[row, k] * x[unsigned(errors.belief[row, k])]
    return total


@inner
def linearise(errors: Errors, row: int, x: Array) -> None:
    """Say that the row's `low` and `high` were given as differences from its value at x."""
    there = value(errors, row, x)
    errors.low[row] += there
    errors.high[row] += there
