"""Units tuned to direction in the plane. What is learnt through them generalises narrowly."""

import math

from reflex_aif.compiled import inner

DIRECTIONS = 14
WIDTH = math.radians(20)  # of one unit; learning spreads √2 times as wide
_PEAK = math.sqrt(2 * math.sqrt(math.pi) / (DIRECTIONS * WIDTH))  # so that Σ φ² is about 1


@inner
def tuning(unit: int, direction: float) -> float:
    """φ: a von Mises curve about the unit's preferred direction."""
    away = direction - 2 * math.pi * unit / DIRECTIONS
    return _PEAK * math.exp((math.cos(away) - 1) / (WIDTH * WIDTH))
