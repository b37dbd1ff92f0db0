"""Tuning a baseline's gains by differential evolution, for the least cost in rehearsal."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from scipy.optimize import Bounds, differential_evolution

from reflex_aif.analysis.rehearsal import Rehearsal
from reflex_aif.arm.model import Arm
from reflex_aif.baselines.base import Baseline, Gains
from reflex_aif.compiled import Array

POPULATION = 16
DECADES = 3.0  # by which a gain may differ from its guess, either way
HOPELESS = 3.0  # times the cost of its starting point, above which a newcomer's run is cut short
GEARINGS = (1.0, 0.3, 0.1, 0.0)  # that the search may start from
ALLOWANCES = (0.0, 0.01, 0.03)  # s of delay beyond the true one, likewise
CAUTION = 0.1  # s of it, for which mild gains are made
RETREAT = (0.03, 0.1, 0.2, 0.4, 0.7, 1.0)  # shares of the way to mild gains


def stages(generations: int) -> tuple[int, int, int]:
    """The generations in each stage of a search."""
    return generations, 2 * generations, (generations + 2) // 3


def best_guess(kind: type[Baseline], arm: Arm, delay: float, tour: Rehearsal) -> Gains:
    """Nothing is known of the hardware, so try guesses from heavily geared to direct drive."""
    least, best = np.inf, kind.guess(arm, delay)
    for allowance, gearing in product(ALLOWANCES, GEARINGS):
        guess = kind.guess(arm, delay + allowance, gearing)
        if (cost := tour.cost(kind, guess, least)) < least:
            least, best = cost, guess
    return best


class Search:
    """A point x of the search stands for the gains guess · 10ˣ.

    `report` is called after each generation and each first population. It may raise to stop.
    """

    def __init__(
        self, kind: type[Baseline], guess: Gains, pool: Parallel, report: Callable[[], None]
    ) -> None:
        self._kind, self._guess, self._pool, self._report = kind, guess, pool, report
        sizes = [np.size(value) for value in guess.values()]
        self._kinds = np.repeat(np.eye(len(sizes)), sizes, axis=1)  # one factor for all joints

    def run(self, tour: Rehearsal, full: Rehearsal, generations: int, seed: int) -> Gains:
        """Tune each kind of gain on the tour, then each joint's, then all on the full rehearsal.

        The tour presses gains to the edge of stability, which other reaches may cross. So the last
        stage starts from earlier leaders too, and from variations on the latest.
        """
        random, lengths = np.random.default_rng([seed, 2]), stages(generations)
        kinds, each = self._kinds, np.eye(self._kinds.shape[1])

        def around(centre: Array, scatter: float) -> Array:
            population = random.normal(centre, scatter, (POPULATION, len(centre)))
            population[0] = centre
            return population

        leaders = self._evolve(tour, kinds, around(np.zeros(len(kinds)), 0.35), lengths[0], random)
        leaders += self._evolve(tour, each, around(leaders[-1], 0.15), lengths[1], random)
        population = leaders[-1] + around(np.zeros(len(kinds)), 0.12) @ kinds
        earlier = np.linspace(0, len(leaders) - 1, POPULATION // 2, endpoint=False).astype(int)
        population[POPULATION // 2 :] = np.array(leaders)[earlier]
        return self._gains(self._evolve(full, each, population, lengths[2], random)[-1])

    def _evolve(
        self,
        rehearsal: Rehearsal,
        spread: Array,
        population: Array,
        generations: int,
        random: np.random.Generator,
    ) -> list[Array]:
        """The first member, and then each generation's best. A member m is the point m · spread."""
        leaders = [population[0] @ spread]
        # Run one here first, so that the workers find the compiled code on disk.
        start = rehearsal.cost(self._kind, self._gains(leaders[0]), np.inf)
        # A candidate matters only if it beats its own parent, so its run can stop at that cost.
        ceilings = np.full(POPULATION, HOPELESS * start)

        def costs(members: Array) -> Any:
            cost, pairs = delayed(rehearsal.cost), zip(members.T @ spread, ceilings, strict=True)
            found = self._pool(cost(self._kind, self._gains(x), top) for x, top in pairs)
            self._report()
            return np.array(found)

        def remember(intermediate_result: Any) -> None:
            ceilings[:] = intermediate_result.population_energies
            leaders.append(intermediate_result.x @ spread)

        differential_evolution(
            costs,
            Bounds(np.full(len(spread), -DECADES), np.full(len(spread), DECADES)),
            strategy="currenttobest1bin",
            mutation=(0.5, 1.0),
            recombination=0.9,
            maxiter=generations,
            init=population,
            rng=random,
            tol=0,
            polish=False,
            vectorized=True,
            updating="deferred",
            callback=remember,
        )
        return leaders

    def _gains(self, x: Array) -> Gains:
        ends = np.cumsum([np.size(value) for value in self._guess.values()])
        factors = np.split(10.0**x, ends[:-1])
        return {
            name: value * factor.reshape(np.shape(value))
            for (name, value), factor in zip(self._guess.items(), factors, strict=True)
        }


def retreat(kind: type[Baseline], arm: Arm, delay: float, tuned: Gains) -> Iterator[Gains]:
    """Ever milder gains, for when the tuned ones diverge on other reaches."""
    usual, mild = (kind.guess(arm, delay + more, 1.0) for more in (0.0, CAUTION))
    for share in RETREAT:
        yield {name: tuned[name] * (mild[name] / usual[name]) ** share for name in tuned}
