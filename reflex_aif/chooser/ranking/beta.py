"""Functions of a Beta(a, b) belief about θ. Compiled code cannot call SciPy's and be cached."""

import math

from reflex_aif.compiled import compiled, inner

_TOLERANCE = 1e-4  # of a last Newton step, in standard deviations; the error is about its square
_MOST_STEPS = 200


@inner
def variance(a: float, b: float) -> float:
    return a * b / ((a + b) * (a + b) * (a + b + 1.0))


@inner
def log_normaliser(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


@compiled
def distribution(x: float, a: float, b: float, log_norm: float) -> tuple[float, float, float]:
    """P(θ < x), P(θ > x), and q = x^a (1 − x)^b / B(a, b), the density of logit θ.

    The lesser tail is q/a over the continued fraction 1 + d₁/(1 + d₂/(1 + …)) of the incomplete
    beta function, which is summed by the recurrence for its convergents.
    """
    if x <= 0.0:
        return 0.0, 1.0, 0.0
    if x >= 1.0:
        return 1.0, 0.0, 0.0
    q = math.exp(a * math.log(x) + b * math.log(1.0 - x) - log_norm)
    mirrored = x * (a + b + 2.0) > a + 1.0
    if mirrored:
        x, a, b = 1.0 - x, b, a
    top_before, bottom_before, top, m = 0.0, 1.0, 1.0, 0.0
    while q > 0.0:
        k = a + 2.0 * m
        odd = -(a + m) * (a + b + m) * x / (k * (k + 1.0))
        m += 1.0
        even = m * (b - m) * x / ((k + 1.0) * (k + 2.0))
        top_before, bottom_before = top + odd * top_before, 1.0 + odd * bottom_before
        scale, last = 1.0 / (bottom_before + even), top
        top = (top_before + even * top) * scale
        top_before, bottom_before = top_before * scale, bottom_before * scale
        if not abs(top - last) > 1e-9 * top:
            break
    tail = q * top / a
    return (1.0 - tail, tail, q) if mirrored else (tail, 1.0 - tail, q)


@compiled
def break_even(a: float, b: float, horizon: float, guess: float) -> float:
    """The x with x = μ + H · E[(θ − x)⁺], where E[(θ − x)⁺] = (μ − x) P(θ > x) + q/(a + b).

    The right side is convex and falls with x, so Newton's method converges from any guess.
    """
    mean, log_norm, x = a / (a + b), log_normaliser(a, b), guess
    tolerance = _TOLERANCE * math.sqrt(variance(a, b))
    for _ in range(_MOST_STEPS):
        _, above, q = distribution(x, a, b, log_norm)
        before, x = x, mean + horizon * q / ((a + b) * (1.0 + horizon * above))
        if abs(x - before) < tolerance:
            break
    return x


@compiled
def upper_quantile(a: float, b: float, chance: float, guess: float) -> float:
    """The x with P(θ > x) = `chance`, by Newton's method on its log, kept within a bracket."""
    log_norm, low, high = log_normaliser(a, b), 0.0, 1.0
    x = guess if 0.0 < guess < 1.0 else a / (a + b)
    spread = math.sqrt(variance(a, b))
    for _ in range(_MOST_STEPS):
        _, above, q = distribution(x, a, b, log_norm)
        low, high = (x, high) if above > chance else (low, x)
        step = math.log(above / chance) * above * x * (1.0 - x) / q if above * q > 0.0 else 1.0
        if abs(step) < _TOLERANCE * min(spread, 1.0 - x):
            return x + step
        x = x + step if low < x + step < high else 0.5 * (low + high)
    return x


@compiled
def information_about_payoff(a: float, b: float) -> float:
    """What one outcome tells about θ, in nats, with n = a + b and ψ the digamma function:

        I = H(μ) + μ ψ(a + 1) + (1 − μ) ψ(b + 1) − ψ(n + 1) = μ r(a) + (1 − μ) r(b) − r(n)

    The second form, with r(x) = ψ(x + 1) − ln x, keeps its digits as n grows.
    """
    return (a * _digamma_excess(a) + b * _digamma_excess(b)) / (a + b) - _digamma_excess(a + b)


@compiled
def _digamma_excess(x: float) -> float:
    """ψ(x + 1) − ln x, by the asymptotic series, after ψ(x + 1) = ψ(x + 2) − 1/(x + 1)."""
    z, total = x, 0.0
    while z < 10.0:
        z += 1.0
        total -= 1.0 / z
    s = 1.0 / (z * z)
    series = 0.5 / z - s * (1 / 12 - s * (1 / 120 - s * (1 / 252 - s / 240)))
    return total + math.log(z / x) + series
