"""How an outcome changes the beliefs about payoffs. A miss says nothing of them."""

import math
from collections.abc import Sequence

from reflex_aif.chooser.state import AGES, INFERRED_RATES, Policy, Target
from reflex_aif.compiled import compiled, inner

_LEAST_CHANCE = 1e-6  # of any rate, so that a long calm does not rule out change for good


@compiled
def take_outcome(
    box: Sequence[Policy], targets: Sequence[Target], index: int, reward: float, hit: bool
) -> None:
    """One trial's outcome: allow for a change of payoffs, learn, and remember the target."""
    if box[0].change_rate > 0.0:
        forget(box, targets, index, reward, hit)
    learn(box, targets, index, reward, hit)
    box[0].trial += 1
    box[0].last = index


@compiled
def learn(
    box: Sequence[Policy], targets: Sequence[Target], index: int, reward: float, hit: bool
) -> None:
    """Bayes' rule for one Bernoulli outcome r: α ← α + r and β ← β + 1 − r.

    Beside it runs the delta rule Q ← Q + η (r − Q), which only q-learning reads.
    """
    policy, target = box[0], targets[index]
    if hit:
        target.alpha += reward
        target.beta += 1.0 - reward
        target.payoff = target.alpha / (target.alpha + target.beta)
        target.hits += 1.0
        step = policy.learning_rate if policy.learning_rate > 0.0 else 1.0 / (target.hits + 1.0)
        target.learned_value += step * (reward - target.learned_value)


@compiled
def forget(
    box: Sequence[Policy], targets: Sequence[Target], index: int, reward: float, hit: bool
) -> None:
    """Allow for all payoffs being redrawn from the prior, with chance ρ a trial.

    With p₀ the outcome's chance under the prior and p its chance under the belief, a change has
    just happened with chance ω = ρ p₀ / (ρ p₀ + (1 − ρ) p). Every target's α and β move that
    share of the way back to the prior (Marković et al. 2021).
    """
    policy, tried = box[0], targets[index]
    if policy.infers_rate:
        _make_room(policy, targets)
        _infer_rate(policy, tried, reward, hit)
    changed = policy.change_rate * _likelihood(tried.prior_alpha, tried.prior_beta, reward, hit)
    same = (1.0 - policy.change_rate) * _likelihood(tried.alpha, tried.beta, reward, hit)
    share = changed / (changed + same)
    for i in range(len(targets)):
        t = targets[i]
        t.alpha += share * (t.prior_alpha - t.alpha)
        t.beta += share * (t.prior_beta - t.beta)
        t.payoff = t.alpha / (t.alpha + t.beta)


@compiled
def _infer_rate(policy: Policy, tried: Target, reward: float, hit: bool) -> None:
    """Update the joint belief P(ρ, age), where the age is the time since the last change:

        P(ρ, age + 1) ∝ (1 − ρ) P(ρ, age) p(outcome | the counts since that change)
        P(ρ, 0)       ∝ ρ P(ρ) p(outcome | the prior)

    `change_rate` becomes the mean of ρ.
    """
    joint, total = policy.rate_and_age, 0.0
    for r in range(len(INFERRED_RATES)):
        before = 0.0
        for m in range(1, AGES):
            before += joint[r, m]
        lift = max(_LEAST_CHANCE / before, 1.0)
        for m in range(AGES):
            prior = joint[r, m] * (1.0 - INFERRED_RATES[r]) if m else before * INFERRED_RATES[r]
            likelihood = _likelihood(tried.alpha_since[m], tried.beta_since[m], reward, hit)
            joint[r, m] = lift * prior * likelihood
            total += joint[r, m]
    policy.change_rate = 0.0
    for m in range(AGES):
        for r in range(len(INFERRED_RATES)):
            joint[r, m] /= total
            policy.change_rate += joint[r, m] * INFERRED_RATES[r]
        policy.age[m] += 1.0
        tried.alpha_since[m] += reward
        tried.beta_since[m] += hit - reward


@compiled
def _make_room(policy: Policy, targets: Sequence[Target]) -> None:
    """Free the first slot, for a change just now, by merging the two ages closest in ratio.

    The likelier of the two stands for both.
    """
    age, joint = policy.age, policy.rate_and_age
    younger, least = 0, math.inf
    for m in range(AGES - 1):
        ratio = (age[m + 1] + 1.0) / (age[m] + 1.0)
        if ratio < least:
            younger, least = m, ratio
    lead = 0.0
    for r in range(len(INFERRED_RATES)):
        lead += joint[r, younger] - joint[r, younger + 1]
        joint[r, younger] = joint[r, younger + 1] = joint[r, younger] + joint[r, younger + 1]
    for m in range(younger + 1 if lead > 0.0 else younger, 0, -1):
        age[m] = age[m - 1]
        for r in range(len(INFERRED_RATES)):
            joint[r, m] = joint[r, m - 1]
        for i in range(len(targets)):
            t = targets[i]
            t.alpha_since[m], t.beta_since[m] = t.alpha_since[m - 1], t.beta_since[m - 1]
    age[0] = 0.0
    for i in range(len(targets)):
        t = targets[i]
        t.alpha_since[0], t.beta_since[0] = t.prior_alpha, t.prior_beta


@inner
def _likelihood(alpha: float, beta: float, reward: float, hit: bool) -> float:
    return (alpha if reward > 0.0 else beta) / (alpha + beta) if hit else 1.0
