"""How a real person strays from any model of reaching. Every model is given this same account.

    hand = the model's + Σ b_k φ_k(direction) + u + u_hand + noise
    report = the model's aim + u + u_report + noise

The b are a bias that differs between directions. The u are the person's own additions to the aim:
one that is both made and reported, one only made, and one only reported. All of them wander, the
more so after a large error, and a Kalman filter follows them. Some trials are wild.

The constants were fitted to the three tables of docs/studies.md together.
"""

import math
from typing import Annotated

from reflex_aif.brain.visuomotor.contexts import wrapped
from reflex_aif.compiled import Array, Record, inner
from reflex_aif.world.conditions import Conditions

HARMONICS = 4
BOTH, MADE, REPORTED = range(2 * HARMONICS + 1, 2 * HARMONICS + 4)  # the u, after the b
STATES = REPORTED + 1
# Each state's variance at first, over the noise's. It gains this much of the drift's in a trial,
SHARES = (0.7, *[1 / HARMONICS] * 2 * HARMONICS, 0.0, 0.0, 0.0)
# and this much more for each square degree by which the cursor has just missed.
UNSETTLED = (*(0.0012 * share for share in SHARES[:BOTH]), 0.0067, 0.0081, 0.0022)
RETENTION = 0.997
ROUGHNESS = 0.1  # the noise that each degree of the angle adds, for each degree of drift
HALF_SEEN = 0.35  # the drift in degrees at which a person sees only half of a reach's scatter
WILD, WILD_WIDTH = 0.07, 1.3  # the share of trials that follow Cauchy's law, and its scale
CREDIBLE = 4.0  # standard deviations, beyond which a reach is taken for a slip of measurement
CORE = 0.965  # the scale at which that mixture best fits a standard normal

PerState = Annotated[Array, (STATES,)]


class Straying(Record):
    noise: float  # degrees, of one reach
    report_noise: float
    drift: float  # degrees a trial
    mean: PerState
    covariance: Annotated[Array, (STATES, STATES)]
    hand: PerState  # how each state enters this trial's hand angle
    report: PerState
    gain: PerState  # room to work in


@inner
def begin(state: Straying) -> None:
    for i in range(STATES):
        state.mean[i], state.report[i] = 0.0, 1.0 * (i in (BOTH, REPORTED))
        for j in range(STATES):
            state.covariance[i, j] = (i == j) * SHARES[i] * state.noise**2


@inner
def face(state: Straying, trial: Conditions) -> None:
    c, s = math.cos(math.radians(trial.target_deg)), math.sin(math.radians(trial.target_deg))
    cos_k, sin_k, state.hand[0] = c, s, 1.0
    state.hand[BOTH] = state.hand[MADE] = 1.0 - trial.aim_straight
    for k in range(HARMONICS):
        state.hand[2 * k + 1], state.hand[2 * k + 2] = cos_k, sin_k
        cos_k, sin_k = cos_k * c - sin_k * s, sin_k * c + cos_k * s


@inner
def expected(state: Straying, row: Array) -> float:
    total = 0.0
    for i in range(STATES):
        total += row[i] * state.mean[i]
    return total


@inner
def spread(state: Straying, noise: float, angle: float) -> float:
    """Of a tame reach or report, when it is expected at this angle."""
    return CORE * math.sqrt(noise * noise + (ROUGHNESS * state.drift * angle) ** 2)


@inner
def seen_share(state: Straying) -> float:
    """Of the measured scatter. The rest is in the measurement, or is corrected in flight."""
    return 1 / (1 + (state.drift / HALF_SEEN) ** 2)


@inner
def take_in(
    state: Straying, row: Array, error: float, noise: float, learns: bool
) -> tuple[float, float]:
    """The log density of this error of prediction, and how far the model should learn from it.

    The posterior is the Gaussian with the mean and variance of that for a tame trial and a wild.
    """
    error, variance = wrapped(error), noise * noise
    for i in range(STATES):
        state.gain[i] = 0.0
        for j in range(STATES):
            state.gain[i] += state.covariance[i, j] * row[j]
        variance += row[i] * state.gain[i]
    square = error * error / variance
    tame = (1 - WILD) * math.exp(-square / 2) / math.sqrt(2 * math.pi)
    density = tame + WILD * WILD_WIDTH / (math.pi * (WILD_WIDTH**2 + square))
    weight = tame / density
    narrowing = weight * (1 - (1 - weight) * square) / variance
    for i in range(STATES if learns else 0):
        state.mean[i] += weight * state.gain[i] * error / variance
        for j in range(STATES):
            state.covariance[i, j] -= narrowing * state.gain[i] * state.gain[j]
    return math.log(density / math.sqrt(variance)), 1 / (1 + (square / CREDIBLE**2) ** 4)


@inner
def wandering(state: Straying, i: int, miss: float) -> float:
    """The variance that state i gains."""
    return state.drift**2 * (SHARES[i] + UNSETTLED[i] * miss * miss)


@inner
def wander(state: Straying, miss: float) -> None:
    for i in range(STATES):
        state.mean[i] *= RETENTION
        for j in range(STATES):
            state.covariance[i, j] *= RETENTION * RETENTION
        state.covariance[i, i] += wandering(state, i, miss)
