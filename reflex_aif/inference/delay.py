"""A delay line is an array with a row for each recent tick, used as a ring."""

from reflex_aif.compiled import inner
from reflex_aif.limits import HISTORY


@inner
def slot(tick: int) -> int:
    """The row of this tick, to write or to read. Before tick 0, all was as it was then."""
    return max(tick, 0) % HISTORY
