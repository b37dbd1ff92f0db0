"""The implicit map: how far the hand goes from where it is aimed, in each direction.

It learns from the error of the perceived hand (Zhang et al. 2024), at two rates (Smith et al.
2006). Each part is a smooth function of direction, and is held as its Fourier series.
"""

import math
from typing import Annotated

from reflex_aif.brain.visuomotor.priors import Priors
from reflex_aif.compiled import Array, Record, inner

HARMONICS = 10  # enough for a generalisation of 20°
FAST, SLOW = range(2)
DEGREE = math.pi / 180
CURSOR_RADIUS = 1.25  # degrees: 3.5 mm across, at 8 cm
EDGE = 0.3  # degrees over which a cursor comes to be inside the target
FARTHEST = 70.0  # degrees of the map's turn at which vision is half heeded. Set by hand


class ImplicitMap(Record):
    weights: Annotated[Array, (2, 2, HARMONICS)]  # fast and slow; of cos kx and sin kx
    waves: Annotated[Array, (2, HARMONICS)]  # those, in the direction of the latest reach
    surprise: float  # Σ ε² so far


@inner
def recall(state: ImplicitMap, direction: float) -> float:
    """θ, for a reach that is aimed this way. It is also where the map will next learn."""
    c, s = math.cos(DEGREE * direction), math.sin(DEGREE * direction)
    cos_k, sin_k, theta = 1.0, 0.0, 0.0
    for k in range(HARMONICS):
        state.waves[0, k], state.waves[1, k] = cos_k, sin_k
        for part in range(2):
            theta += state.weights[part, 0, k] * cos_k + state.weights[part, 1, k] * sin_k
        cos_k, sin_k = cos_k * c - sin_k * s, sin_k * c + cos_k * s
    return theta


@inner
def cursor_precision(priors: Priors, cursor: float, target_size: float, delay: float) -> float:
    """It falls with the cursor's angle from the target, inside the target, and with delay."""
    spread = priors.cursor_spread_deg + priors.cursor_spread_growth * abs(cursor)
    inside = 0.5 + 0.5 * math.tanh((target_size - CURSOR_RADIUS - abs(cursor)) / EDGE)
    return (1 - priors.hit_discount * inside) / (1 + delay / priors.halving_delay) / spread**2


@inner
def credence(theta: float) -> float:
    """A factor on vision's precision, which is 1 until the map is turned further than people's.

    Proprioception's pull weakens past a right angle, so alone it cannot stop a drift.
    """
    return float(1 / (1 + (theta / FARTHEST) ** 10))


@inner
def perceived_error(priors: Priors, hand: float, cursor: float, precision: float) -> float:
    """The ε that minimises F = −π_v cos(cursor − ε) − π_p cos(hand − ε) − π_u cos ε.

    The cues are the cursor from the target, the felt hand from the aim, and the prediction that
    neither errs. Vision's pull π_v × cursor is at most 1/(4ab), where its spread is a + b × cursor.
    """
    felt = 1 / (
        4 * priors.cursor_spread_deg * priors.cursor_spread_growth * priors.adaptation_limit_deg
    )
    across = precision * math.sin(DEGREE * cursor) + felt * math.sin(DEGREE * hand)
    along = precision * math.cos(DEGREE * cursor) + felt * math.cos(DEGREE * hand)
    return math.atan2(across, along + 1 / priors.prediction_spread_deg**2) / DEGREE


@inner
def adapt(state: ImplicitMap, priors: Priors, error: float) -> None:
    """θ(x) ← A θ(x) − B ε K(x − aim) for each part, where K is a Gaussian of height 1.

    B falls as errors mount up, since the noise that they are put down to is itself inferred.
    """
    step = priors.adaptation_rate * error / (1 + state.surprise / priors.habituation_deg**2)
    state.surprise += error * error
    width = DEGREE * priors.generalisation_deg
    spectrum, height = math.exp(-width * width / 2), 1.0  # K's coefficients are 2 spectrum^(k²)
    coefficient, ratio = 2.0, spectrum
    for _ in range(1, HARMONICS):
        coefficient, ratio = coefficient * ratio, ratio * spectrum * spectrum
        height += coefficient
    coefficient, ratio = 2.0, spectrum
    for k in range(HARMONICS):
        for phase in range(2):
            change = step * (coefficient if k else 1.0) / height * state.waves[phase, k]
            fast, slow = state.weights[FAST, phase, k], state.weights[SLOW, phase, k]
            state.weights[FAST, phase, k] = priors.fast_retention * fast - priors.fast_rate * change
            state.weights[SLOW, phase, k] = priors.slow_retention * slow - priors.slow_rate * change
        coefficient, ratio = coefficient * ratio, ratio * spectrum * spectrum
