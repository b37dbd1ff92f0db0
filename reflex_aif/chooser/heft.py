"""Boxes that look alike, of which one is heavy: when to lift one, and when to deliver.

The hidden state z is the heavy box. Lifting box i gives a felt mass y ~ N(m_i(z), σ²), whose
log-likelihood ratio for z = i is N(±d²/2, d²), with d = (heavy − light) / σ.
"""

import functools
import itertools
import math
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from reflex_aif.checks import check_number, check_whole
from reflex_aif.chooser.body import BodyBeliefs
from reflex_aif.chooser.chooser import rule_draws
from reflex_aif.chooser.planning import epistemic_value
from reflex_aif.chooser.settings import Positive
from reflex_aif.compiled import Array
from reflex_aif.section import AnyCase, Count, Number, Section

MAX_BOXES = 6
STEP, LEVELS = 0.4, 17  # nats between the levels of evidence, and how many a belief can span
HOPED_FOR = 3.0  # d, before the first lift
_RATIOS = np.arange(-2 * LEVELS, 2 * LEVELS + 1)  # the outcomes of a lift, in steps
_TIE = 1e-9


class HeftSettings(Section):
    agent: Annotated[Literal["efe", "greedy", "exact"], AnyCase] = "efe"
    lift_cost: Annotated[Number, Field(ge=0, le=1000)] = 0.05  # in rewards
    most_lifts: Annotated[Count, Field(ge=0, le=50)] = 8  # in a trial
    preference_precision: Positive = 1.0  # nats a reward


class Move(NamedTuple):
    box: int
    lift: bool  # or else deliver


class HeftPlanner(BodyBeliefs):
    """A belief about which box is heavy, and a rule that picks the next move.

    `efe` compares two kinds of policy: deliver a box, or lift one and then deliver the likeliest.

        −G(deliver i) = λ Q(i)        −G(lift i) = λ (max Q − cost) + I(z; y | i)

    `greedy` is the same with no epistemic value I. `exact` maximises the expected earnings over all
    the lifts that are left. None is told σ: each expects the precision of its lifts so far.
    """

    def __init__(
        self, boxes: int, light: float, heavy: float, *, seed: int = 0, **settings: Any
    ) -> None:
        check_whole("the number of boxes", boxes, 2, MAX_BOXES)
        super().__init__(boxes)
        self.settings, self._masses = HeftSettings.checked(settings), (light, heavy)
        self.rule = self.settings.agent
        self.units = "nats" if self.rule == "efe" else "rewards"
        self._draws, self._sharpness = rule_draws(seed), [HOPED_FOR**2, 1.0]  # Σ d², and a count
        self.pragmatic, self.epistemic, self._evidence = np.zeros((3, boxes))
        self.lifts = 0

    def start_trial(self) -> None:
        self._evidence[:], self.lifts = 0.0, 0

    def choose(self) -> Move:
        """`pragmatic` and `epistemic` are then the values of lifting each box."""
        settings, belief = self.settings, self.mean
        left, precision = settings.most_lifts - self.lifts, 1.0
        likelihood = _outcomes(round(self.discriminability, 1))
        self.pragmatic[:] = belief.max() - settings.lift_cost
        if self.rule == "efe":
            heavy = np.eye(len(belief), dtype=int)
            precision = settings.preference_precision
            self.pragmatic *= precision
            self.epistemic[:] = epistemic_value(likelihood[heavy].transpose(0, 2, 1), belief)
        elif self.rule == "exact" and left:
            self.pragmatic[:] = _exact(self._evidence, likelihood, settings.lift_cost, left)
        lifting, delivering = self.pragmatic + self.epistemic, precision * belief
        lift = left > 0 and bool(lifting.max() > delivering.max() + _TIE)
        values = lifting if lift else delivering
        tied = np.flatnonzero(values >= values.max() - _TIE)
        return Move(int(tied[int(self._draws.random() * len(tied))]), lift)

    def feel(self, box: int, mass: float, precision: float) -> None:
        """A lift told of this mass, with a precision 1/σ² that may be zero."""
        check_whole("the box", box, 0, len(self._evidence) - 1)
        check_number("precision", precision, 1e300)
        light, heavy = self._masses
        self._evidence[box] += precision * (heavy - light) * (mass - (light + heavy) / 2)
        self._sharpness[0] += precision * (heavy - light) ** 2
        self._sharpness[1] += 1
        self.lifts += 1

    @property
    def discriminability(self) -> float:
        """d, as it is expected of the next lift."""
        return math.sqrt(self._sharpness[0] / self._sharpness[1])

    @property
    def mean(self) -> Array:
        """Q(z): the chance that each box is the heavy one."""
        return _softmax(self._evidence)


@functools.lru_cache(maxsize=256)
def _outcomes(d: float) -> Array:
    """The chance of each of `_RATIOS`: a row for a light box, and one for the heavy."""
    edges = STEP * (_RATIOS[:-1] + 0.5) + np.array([[1], [-1]]) * d**2 / 2
    below = np.vectorize(math.erfc)(-edges / (max(d, 1e-9) * math.sqrt(2))) / 2
    return np.array(np.diff(below, prepend=0.0, append=1.0))


def _exact(evidence: Array, likelihood: Array, cost: float, left: int) -> Array:
    """The worth of lifting each box, by Bellman's equation over a grid of beliefs."""
    boxes = len(evidence)
    later = _worths(boxes, likelihood.tobytes(), cost, left - 1)
    after = _successors(evidence[None] / STEP, _grid(boxes)[0])
    return np.array(_lifting(_softmax(evidence)[None], later[after], likelihood)[0] - cost)


@functools.lru_cache(maxsize=256)
def _worths(boxes: int, likelihood: bytes, cost: float, left: int) -> Array:
    """V(Q) = max(max Q, max_i E V(Q′) − cost), for each belief of the grid."""
    _, beliefs, after = _grid(boxes)
    if not left:
        return np.array(beliefs.max(axis=1))
    later, table = _worths(boxes, likelihood, cost, left - 1), np.frombuffer(likelihood)
    lifting = _lifting(beliefs, later[after], table.reshape(2, -1))
    return np.array(np.maximum(beliefs.max(axis=1), lifting.max(axis=1) - cost))


def _lifting(beliefs: Array, later: Array, likelihood: Array) -> Array:
    """E V(Q′), for each belief and box."""
    return np.array((1 - beliefs) * (later @ likelihood[0]) + beliefs * (later @ likelihood[1]))


@functools.cache
def _grid(boxes: int) -> tuple[NDArray[Any], Array, NDArray[Any]]:
    """Each belief's code, its chances, and its successors. Order among boxes does not matter."""
    behind = itertools.combinations_with_replacement(range(LEVELS), boxes - 1)
    levels = -np.pad(list(behind), ((0, 0), (1, 0)))
    codes = _code(levels)
    return codes, _softmax(STEP * levels), _successors(levels, codes)


def _successors(levels: NDArray[Any], codes: NDArray[Any]) -> NDArray[Any]:
    """The grid's nearest belief after each lift and outcome, indexed [belief, box, outcome]."""
    lifted = levels[:, None], np.eye(levels.shape[1])
    found = [np.searchsorted(codes, _code(lifted[0] + ratio * lifted[1])) for ratio in _RATIOS]
    return np.stack(found, axis=-1)


def _code(levels: NDArray[Any]) -> NDArray[Any]:
    behind = np.sort((levels.max(axis=-1, keepdims=True) - levels).round().clip(0, LEVELS - 1))
    return np.array(behind @ LEVELS ** np.arange(levels.shape[-1])[::-1])


def _softmax(evidence: Array) -> Array:
    odds = np.exp(evidence - evidence.max(axis=-1, keepdims=True))
    return np.array(odds / odds.sum(axis=-1, keepdims=True))
