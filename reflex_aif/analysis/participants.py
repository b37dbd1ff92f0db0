"""How simulated people differ from one another."""

import math
from collections.abc import Mapping
from operator import attrgetter
from statistics import NormalDist

import numpy as np

from reflex_aif.brain.parameters import Parameters
from reflex_aif.scene.schema import Scene

# People differ in independent ways, each a standard normal. This is the step of its quantile from
# one person to the next.
_STEPS = {
    "adapting": (math.sqrt(5) - 1) / 2,
    "aiming": math.sqrt(2) - 1,
    "pace": math.sqrt(3) - 1,
    "planning": math.sqrt(11) - 3,
    "sight": math.sqrt(6) - 2,
    "muscles": math.sqrt(10) - 3,
}
Loadings = Mapping[str, Mapping[str, float]]
# What each of those adds to the logarithm of a key.
TRAITS: Loadings = {
    "controller.adaptation_limit_deg": {"adapting": 0.39},
    "controller.adaptation_rate": {"adapting": 0.39, "pace": 0.2},
    "controller.reluctance": {"aiming": 1.65},
    "controller.planning_noise_deg": {"planning": 0.2},
    "controller.visual_precision": {"sight": 0.2},
    "muscles.noise": {"muscles": 0.25},
}
_TAIL = 0.005  # no one lies further out than this quantile


def participant(scene: Scene, number: int, traits: Loadings = TRAITS) -> dict[str, float]:
    """The changes that turn `scene` into one person's: their seed, and x = x₀ exp(Σ σ z).

    x₀ is the scene's value, and so the median. Each z is the normal quantile of (shift + number ×
    step) mod 1. An irrational step spreads any run of people evenly, so that a small group is
    typical too. The shifts come from the scene's seed. The group's size changes no one.
    """
    stream = int.from_bytes(b"people")
    shifts = np.random.default_rng([scene.seed, stream]).random(len(_STEPS))
    own = np.random.default_rng([scene.seed, stream, number + 1])
    changes: dict[str, float] = {"seed": int(own.integers(2**32))}
    z = {
        way: NormalDist().inv_cdf(min(max((shift + number * step) % 1, _TAIL), 1 - _TAIL))
        for shift, (way, step) in zip(shifts, _STEPS.items(), strict=True)
    }
    for key, loadings in traits.items():
        table, _, name = key.partition(".")
        value = attrgetter(key)(scene) * math.exp(sum(s * z[way] for way, s in loadings.items()))
        low, high = type(getattr(scene, table)).bounds(name)
        changes[key] = min(max(value, low), high)
    return changes


def parameters_of(scene: Scene, changes: Mapping[str, float]) -> Parameters:
    """Those of the controller, for the person whom `participant` gave."""
    own = {k.partition(".")[2]: v for k, v in changes.items() if k.startswith("controller.")}
    return scene.controller.model_copy(update=own)
