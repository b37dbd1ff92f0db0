"""A Gaussian belief, how it fades with time, and how prediction errors update it."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.compiled import Array, Record, inner, unsigned
from reflex_aif.inference.errors import MAX_ROWS, Errors, PerRow, value
from reflex_aif.limits import MAX_JOINTS

MAX_BELIEFS = 8 * MAX_JOINTS + 24
LASTING = 60.0  # s
PerBelief = Annotated[Array, (MAX_BELIEFS,)]


class Gaussian(Record):
    size: int
    mean: PerBelief  # μ
    covariance: Annotated[Array, (MAX_BELIEFS, MAX_BELIEFS)]  # P
    # How each belief's subject changes by itself: it wanders about a usual value.
    usual: PerBelief
    fading: PerBelief  # 1/s, at which it returns there
    drift: PerBelief  # the variance that it gains in a second
    least: PerBelief  # that it can be
    lasting: PerBelief  # 1 if its subject takes far longer to change than any movement does
    sparing: bool  # the lasting beliefs are allowed for, but not revised
    # Room to work in. The rows that have been taken in, in order, and what each did:
    taken: int
    gains: Annotated[Array, (MAX_ROWS, MAX_BELIEFS)]  # P Hᵀ / √S, with P as it was by then
    side: PerRow  # by row: −1 if it holds to its low end, 1 to its high, and 0 if it is left out
    weights: PerBelief
    prior: PerBelief


def declare(
    belief: Gaussian,
    usual: ArrayLike,
    spread: ArrayLike,
    lifetime: float = math.inf,
    least: float = -math.inf,
) -> int:
    """Add independent beliefs, each N(usual, spread²) at any one time. Returns the first's index.

    Each is an Ornstein-Uhlenbeck process that forgets its value in `lifetime` seconds.
    """
    means, spreads = np.broadcast_arrays(np.atleast_1d(usual), spread)
    first = belief.size
    belief.size = first + len(means)
    new = np.arange(first, belief.size)
    belief.mean[new] = belief.usual[new] = means
    belief.covariance[new, new] = spreads**2
    belief.fading[new], belief.drift[new] = 1 / lifetime, 2 * spreads**2 / lifetime
    belief.least[new], belief.lasting[new] = least, LASTING < lifetime < math.inf
    return first


def rest(belief: Gaussian, seconds: float) -> None:
    """As `age`, but exact for a time of any length."""
    n = belief.size
    fading, kept = belief.fading[:n], np.exp(-seconds * belief.fading[:n])
    belief.mean[:n] -= (1 - kept) * (belief.mean[:n] - belief.usual[:n])
    lasted = np.divide(1 - kept**2, 2 * fading, out=np.full(n, seconds), where=fading > 0)
    belief.covariance[:n, :n] *= np.outer(kept, kept)
    belief.covariance[:n, :n] += np.diag(lasted * belief.drift[:n])


def copy(belief: Gaussian, source: int, target: int) -> None:
    """From now on the target's subject is known to be what the source's is at this moment."""
    belief.mean[target] = belief.mean[source]
    belief.covariance[target] = belief.covariance[source]
    belief.covariance[:, target] = belief.covariance[:, source]


@inner
def rule_out(belief: Gaussian, i: int) -> None:
    """Be certain that this one is zero, and leave the others as they are."""
    belief.mean[i] = 0.0
    for j in range(belief.size):
        belief.covariance[i, j] = belief.covariance[j, i] = 0.0


@inner
def padded(size: int) -> int:
    """Up to a multiple of eight, over which a loop is quickest. The beliefs beyond are zero."""
    return unsigned((size + 7) // 8 * 8)


@inner
def spread(belief: Gaussian, i: int) -> float:
    return math.sqrt(max(belief.covariance[i, i], 0.0))


@inner
def age(belief: Gaussian, seconds: float) -> None:
    """Let time pass: μ fades toward its usual value, and P grows by the drift."""
    kept, n = belief.weights, belief.size
    for i in range(n):
        kept[i] = 1 / (1 + seconds * belief.fading[i])
        belief.mean[i] -= (1 - kept[i]) * (belief.mean[i] - belief.usual[i])
    for i in range(n):
        own = kept[i]
        for j in range(padded(n)):
            belief.covariance[i, j] *= own * kept[j]
        belief.covariance[i, i] += seconds * belief.drift[i]


@inner
def add_mixture(out: Array, weights: Array, rows: Array, count: int, size: int) -> None:
    """out += Σ weights[r] rows[r]. Most of the time is spent here, so it takes four at once."""
    whole = count - count % 4
    for r in range(0, whole, 4):
        a, b, c, d = unsigned(r), unsigned(r + 1), unsigned(r + 2), unsigned(r + 3)
        wa, wb, wc, wd = weights[a], weights[b], weights[c], weights[d]
        for j in range(padded(size)):
            out[j] = out[j] + wa * rows[a, j] + wb * rows[b, j] + wc * rows[c, j] + wd * rows[d, j]
    for r in range(whole, count):
        a = unsigned(r)
        wa = weights[a]
        for j in range(padded(size)):
            out[j] += wa * rows[a, j]


@inner
def covary(belief: Gaussian, errors: Errors, row: int, out: Array) -> None:
    """P Hᵀ: the covariance of every belief with the row's value."""
    for j in range(padded(belief.size)):
        out[j] = 0.0
    for k in range(errors.width[row]):
        i, slope = unsigned(errors.belief[row, k]), errors.slope[row, k]
        for j in range(padded(belief.size)):
            out[j] += slope * belief.covariance[i, j]


@inner
def descend(belief: Gaussian, errors: Errors) -> float:
    """Move the belief to the minimum of its free energy, and return that minimum in nats.

        F = KL[belief ‖ prior] − E ln p(rows | x)

    The rows are linear, so the minimum is the exact posterior, and F there is −ln p(rows). A row
    with a range counts only while the belief would otherwise be outside it.
    """
    for i in range(belief.size):
        belief.prior[i] = belief.mean[i]
    for row in range(errors.rows):
        belief.side[row] = 1.0 if errors.low[row] == errors.high[row] else 0.0
    energy = _take_all(belief, errors)
    for _ in range(2 * errors.rows):
        row = _most_at_odds(belief, errors)
        if row < 0:
            break
        if belief.side[row]:
            belief.side[row] = 0.0
            energy = _take_all(belief, errors)
        else:
            belief.side[row] = 1.0 if value(errors, row, belief.mean) > errors.high[row] else -1.0
            energy += _take(belief, errors, row)
    for i in range(belief.size):  # P ← P − Σ gain gainᵀ
        if belief.sparing and belief.lasting[i]:
            continue
        for k in range(belief.taken):
            belief.weights[k] = -belief.gains[k, i]
        add_mixture(belief.covariance[i], belief.weights, belief.gains, belief.taken, belief.size)
    if belief.sparing:
        _spare(belief)
    _keep_possible(belief)
    return energy


@inner
def _spare(belief: Gaussian) -> None:
    """Lasting beliefs stay as they were, but for how they covary with the rest (Schmidt 1966)."""
    for i in range(belief.size):
        if belief.lasting[i]:
            belief.mean[i] = belief.prior[i]
            for j in range(belief.size):
                belief.covariance[i, j] = belief.covariance[j, i]


@inner
def _keep_possible(belief: Gaussian) -> None:
    """Raise each mean that is below its least, and move the others as they covary with it.

    One that has been raised is held there while the rest are, so that together they still explain
    what was sensed.
    """
    for held in range(MAX_ROWS):
        i, worst = -1, 0.0
        for j in range(belief.size):
            short = belief.least[j] - belief.mean[j]
            if short > 0 and short * short > (worst + 1e-18) * belief.covariance[j, j] > 0:
                i, worst = j, short * short / belief.covariance[j, j]
        if i < 0:
            break
        gain = belief.gains[held]
        for j in range(padded(belief.size)):
            gain[j] = belief.covariance[i, j]
        for k in range(held):
            belief.weights[k] = -belief.gains[k, i]
        add_mixture(gain, belief.weights, belief.gains, held, belief.size)
        if gain[i] <= 1e-12 * belief.covariance[i, i]:
            break
        scale = 1 / math.sqrt(gain[i])
        pull = scale * (belief.least[i] - belief.mean[i])
        for j in range(padded(belief.size)):
            gain[j] *= scale
            belief.mean[j] += pull * gain[j]
    for i in range(belief.size):
        belief.mean[i] = max(belief.mean[i], belief.least[i])


@inner
def credible(belief: Gaussian, i: int, spreads: float, negligible: float) -> float:
    """The mean, drawn back to its usual value if it is not clearly apart from it.

    This is the positive-part James-Stein estimate. It is the usual value within that many
    spreads, or a negligible distance.
    """
    apart, doubt = (
        belief.mean[i] - belief.usual[i],
        spreads * spreads * belief.covariance[i, i] + negligible**2,
    )
    return float(belief.mean[i] - (apart if apart * apart <= doubt else doubt / apart))


@inner
def _take_all(belief: Gaussian, errors: Errors) -> float:
    energy, belief.taken = 0.0, 0
    for i in range(belief.size):
        belief.mean[i] = belief.prior[i]
    for row in range(errors.rows):
        if belief.side[row]:
            energy += _take(belief, errors, row)
    return energy


@inner
def _take(belief: Gaussian, errors: Errors, row: int) -> float:
    """Condition the mean on one more row: μ += P Hᵀ ε / S, where S = H P Hᵀ + the row's variance.

    Returns the row's surprise, ½ (ε² / S + ln 2π S).
    """
    gain = belief.gains[belief.taken]
    covary(belief, errors, row, gain)
    for k in range(belief.taken):
        belief.weights[k] = -value(errors, row, belief.gains[k])
    add_mixture(gain, belief.weights, belief.gains, belief.taken, belief.size)
    variance = max(value(errors, row, gain), 0.0) + errors.variance[row]
    expected = errors.high[row] if belief.side[row] > 0 else errors.low[row]
    scale = 1 / math.sqrt(variance)
    error = scale * (expected - value(errors, row, belief.mean))
    for j in range(padded(belief.size)):
        gain[j] *= scale
        belief.mean[j] += error * gain[j]
    belief.taken += 1
    return float(error * error + math.log(2 * math.pi * variance)) / 2


@inner
def _most_at_odds(belief: Gaussian, errors: Errors) -> int:
    """A range that is taken in though it pulls outward, or else the most overstepped; or −1."""
    worst, found = 0.0, -1
    for row in range(errors.rows):
        low, high, side = errors.low[row], errors.high[row], belief.side[row]
        if low != high:
            now = value(errors, row, belief.mean)
            if (side > 0 and now < high) or (side < 0 and now > low):
                return row
            excess = 0.0 if side else max(now - high, low - now, 0.0)
            if excess * excess > worst * errors.variance[row]:
                worst, found = excess * excess / errors.variance[row], row
    return found
