"""The chooser as an object, for a loop of your own."""

import functools
import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.checks import check_whole
from reflex_aif.chooser.body import BodyBeliefs
from reflex_aif.chooser.checks import check_outcome, one_a_target
from reflex_aif.chooser.learning import learn, take_outcome
from reflex_aif.chooser.rules import BUILT_IN, VALUE_UNITS
from reflex_aif.chooser.settings import ChooserSettings
from reflex_aif.chooser.state import INFERRED_RATES, Policy, Rule, Target
from reflex_aif.compiled import Array, compiled
from reflex_aif.errors import InputError
from reflex_aif.limits import MAX_TARGETS

_STREAM = int.from_bytes(b"rule")
_MAX_COST = 1e6  # rewards; far beyond it, rounding would swallow the payoff
# Nats a reward for `one-step`, on fixed and on changing payoffs (Marković et al. 2021).
_ONE_STEP_PRECISION = (0.2, 0.5)


class Chooser(BodyBeliefs):
    """Beliefs about each target's payoff, hit chance and effort, and a rule that picks a target.

    `rule` is a name from `RULES`, or a `Rule` of your own. `settings` are the other keys of
    `ChooserSettings`. `trials` is how many there will be, which `lookahead` needs. `seed` fixes
    the rule's own draws, which are independent of `numpy.random.default_rng(seed)`.
    Every array property is a copy, with one entry a target.
    """

    def __init__(
        self,
        targets: int,
        rule: str | Rule = "efe",
        *,
        seed: int = 0,
        trials: int | None = None,
        **settings: Any,
    ) -> None:
        check_whole("the number of targets", targets, 1, MAX_TARGETS)
        check_whole("seed", seed, 0)
        if trials is not None:
            check_whole("trials", trials, 1, 10**15)
        if callable(rule):
            self.settings = ChooserSettings.checked(settings)
            self.rule: str = getattr(rule, "__name__", type(rule).__name__)
            self.units, self._decide = "rewards", _guarded(rule, self.rule)
        else:
            self.settings = ChooserSettings.checked({"rule": rule, **settings})
            self.rule = self.settings.rule
            self.units, self._decide = VALUE_UNITS[self.rule], _compiled_rule(self.rule)
        self._draws = rule_draws(seed)
        self._policy = _new_policy(self.settings, trials)
        self._targets = _new_targets(self.settings, targets)
        super().__init__(targets)

    def expect(self, hit_chance: ArrayLike, effort: ArrayLike) -> None:
        super().expect(hit_chance, effort)
        self._consult_body()

    def choose(self) -> int:
        """Value every target, and return the index of the one to try."""
        return self._decide(self._policy, self._targets, self._draws.random())

    def update(
        self, target: int, reward: float, hit: bool = True, effort: float | None = None
    ) -> None:
        """Learn that a reach to `target` hit or missed, paid (1) or did not (0), and took `effort`.

        The target need not be the one chosen. A miss is no evidence about the payoff.
        """
        check_outcome(target, len(self._targets), reward, hit)
        self._learn_body(target, hit, effort)
        # A hit that was certain changes nothing about the body.
        if effort is not None or not hit or self._targets["hit_chance"][target] < 1.0:
            self._consult_body()
        take_outcome(self._policy, self._targets, int(target), float(reward), bool(hit))

    def observe(self, target: int, reward: float) -> None:
        """Learn of a payoff without reaching for it. It is neither a trial nor a hit."""
        check_outcome(target, len(self._targets), reward, True)
        learn(self._policy, self._targets, int(target), float(reward), True)

    def _consult_body(self) -> None:
        """Copy the beliefs about the body to where the compiled rules read them."""
        self._targets["hit_chance"] = self.hit_chance
        self._targets["cost"] = np.minimum(self.settings.effort_cost * self.effort, _MAX_COST)

    @property
    def alpha(self) -> Array:
        """The prior's α, plus the hits that paid and are not forgotten."""
        return np.array(self._targets["alpha"])

    @property
    def beta(self) -> Array:
        """The prior's β, plus the hits that did not pay and are not forgotten."""
        return np.array(self._targets["beta"])

    @property
    def mean(self) -> Array:
        """The believed chance that each target pays when it is hit."""
        return np.array(self._targets["payoff"])

    @property
    def change_rate(self) -> float:
        """The chance a trial that the payoffs change: as told, or its posterior mean."""
        return float(self._policy[0].change_rate)

    @property
    def pragmatic(self) -> Array:
        """Each target's value for reward, net of effort, at the last `choose()`, in `units`.

        For `efe` it is the expected log preference, counted from that of an agent who knows the
        best target, so it is never positive.
        """
        return np.array(self._targets["pragmatic"])

    @property
    def epistemic(self) -> Array:
        """Each target's value for learning at the last `choose()`, in `units`.

        For `efe` it is the information that the outcome gives about which target is best.
        It is zero for the rules that explore by chance.
        """
        return np.array(self._targets["epistemic"])

    @property
    def probabilities(self) -> Array:
        """The chance that each target had of being picked, at the last `choose()`."""
        return np.array(self._targets["chance"])


def rule_draws(seed: int) -> np.random.Generator:
    """The rule's own stream, apart from the rewards' `default_rng(seed)`."""
    return np.random.default_rng([seed, _STREAM])


@functools.cache
def _compiled_rule(name: str) -> Rule:
    return compiled(BUILT_IN[name])


def _guarded(rule: Rule, name: str) -> Rule:
    """Check a user's picks, since compiled code would write wherever an index points."""

    def decide(policy: Sequence[Policy], targets: Sequence[Target], draw: float) -> int:
        choice = rule(policy, targets, draw)
        check_whole(f"the pick of the rule {name!r}", choice, 0, len(targets) - 1)
        return int(choice)

    return decide


def _new_policy(settings: ChooserSettings, trials: int | None) -> Sequence[Policy]:
    if settings.rule == "lookahead" and trials is None and settings.horizon is None:
        raise InputError("lookahead needs to know how far to look. Give trials, or horizon")
    box = Policy.new()
    policy = box[0]
    policy.trials = math.inf if trials is None else trials
    policy.horizon = math.inf if settings.horizon is None else settings.horizon
    if settings.preference_precision == "auto":
        one_step = _ONE_STEP_PRECISION[bool(settings.change_rate)]
        policy.preference_precision = one_step if settings.rule == "one-step" else 1.0
        policy.tunes_precision = True
    else:
        policy.preference_precision = settings.preference_precision
    policy.variance_weight = settings.variance_weight
    policy.learning_rate = 0.0 if settings.learning_rate == "average" else settings.learning_rate
    policy.softmax = settings.exploration == "softmax"
    policy.epsilon, policy.temperature = settings.epsilon, settings.temperature
    policy.choice_precision = settings.choice_precision or 0.0
    policy.repeat, policy.last = settings.repeat, -1
    if settings.change_rate == "infer":
        policy.infers_rate, policy.change_rate = True, sum(INFERRED_RATES) / len(INFERRED_RATES)
        policy.rate_and_age[:, -1] = 1 / len(INFERRED_RATES)
    else:
        policy.change_rate = settings.change_rate
    return box


def _new_targets(settings: ChooserSettings, count: int) -> Any:
    targets = cast(Any, np.zeros(count, Target.layout))
    for name in ("alpha", "beta"):
        prior = one_a_target(f"prior_{name}", getattr(settings, f"prior_{name}"), count, math.inf)
        targets[name] = targets[f"prior_{name}"] = prior
        targets[f"{name}_since"] = prior[:, None]
    targets["payoff"] = targets["alpha"] / (targets["alpha"] + targets["beta"])
    targets["hit_chance"], targets["learned_value"] = 1.0, settings.initial_value
    return targets
