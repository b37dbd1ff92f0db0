"""The most probable parameters, and Laplace's approximation to the posterior about them."""

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtri

from reflex_aif.compiled import Array
from reflex_aif.fitting.model import Mask, Model, Replay

SCREENED, STARTS = 48, 2  # points of the prior, and the best of them from which it descends
NINETY = 1.645  # standard deviations, for a 90% interval
REVEALED = 0.6  # the most of its prior's spread that a parameter may keep: √(1 − 0.8²)
WIDENING = 1.15  # without it, the intervals of simulated people cover only about 80%
_NUDGE = 1e-6
_STEP = NINETY  # posterior standard deviations, over which the curvature is taken


class Estimate(NamedTuple):
    values: list[float]
    low: list[float]
    high: list[float]
    revealed: list[bool]  # whether the data narrowed it enough to recover it


class Search:
    """It works in x, whose prior is a standard normal. Nothing in it is random."""

    def __init__(self, model: Model, replay: Replay, counted: Mask) -> None:
        self._parameters, self._replay, self._counted = model.parameters, replay, counted
        count, correlation = len(model.parameters), model.correlation
        self._root = np.eye(count) if correlation is None else np.linalg.cholesky(correlation)

    def values(self, x: Array) -> list[float]:
        return self._at(self._root @ x)

    def energy(self, x: Array) -> float:
        """−ln p(data, x), less a constant."""
        energy = x @ x / 2 - self._replay(self.values(x))["log_likelihood"][self._counted].sum()
        return float(energy) if math.isfinite(energy) else 1e300

    def mode(self, starts: int = STARTS) -> Array:
        points = sorted(_spread_evenly(len(self._root)), key=self.energy)[:starts]
        options: Any = {"ftol": 2e-6, "gtol": 0.1, "maxiter": 60, "maxls": 10}
        ends = [minimize(self._slope, x, (), "L-BFGS-B", True, options=options) for x in points]
        return np.array(min(ends, key=lambda end: end.fun).x)

    def estimate(self, mode: Array) -> Estimate:
        axes = np.eye(len(mode))
        for width in (0.05, _STEP):  # the first pass finds the scale for the second
            curvatures, turn = np.linalg.eigh(_hessian(self.energy, mode, width * axes) / width**2)
            axes = axes @ turn / np.sqrt(curvatures.clip(0.1))
        lengths, turn = np.linalg.eigh(axes @ axes.T)
        axes = turn * np.sqrt((WIDENING**2 * lengths).clip(0, 1))  # no wider than the prior
        z, spreads = self._root @ mode, np.linalg.norm(self._root @ axes, axis=1)
        ends = (self._at(z + side * NINETY * spreads) for side in (0, -1, 1))
        return Estimate(next(ends), next(ends), next(ends), (spreads < REVEALED).tolist())

    def _slope(self, x: Array) -> tuple[float, Array]:
        """The energy and its gradient. SciPy's own differences cost more than a short replay."""
        here = self.energy(x)
        return here, (np.array([*map(self.energy, x + _NUDGE * np.eye(len(x)))]) - here) / _NUDGE

    def _at(self, z: Array) -> list[float]:
        return [p.at(own) for p, own in zip(self._parameters, z.tolist(), strict=True)]


def _spread_evenly(count: int) -> Array:
    """The prior's middle, and points that fill it: multiples of square roots of primes, mod 1."""
    steps = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37])[:count]
    return np.array(ndtri((0.5 + np.outer(range(SCREENED), steps)) % 1))


def _hessian(energy: Callable[[Array], float], x: Array, axes: Array) -> Array:
    """By central differences, along the columns of `axes`."""
    middle, count = energy(x), len(x)

    def bend(step: Array) -> float:
        return energy(x + step) + energy(x - step) - 2 * middle

    found = np.diag([bend(step) for step in axes.T])
    for i, j in itertools.combinations(range(count), 2):
        found[i, j] = found[j, i] = (bend(axes[:, i] + axes[:, j]) - found[i, i] - found[j, j]) / 2
    return found
