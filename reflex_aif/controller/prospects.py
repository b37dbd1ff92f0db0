"""What the brain tells the chooser about each target: its chance of a hit, and its effort."""

import math
from collections.abc import Sequence

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.brain.priors.position import GOAL_SPREAD
from reflex_aif.compiled import Array
from reflex_aif.controller.active_inference import ActiveInference

DOUBT = 0.02  # the chance that the brain is simply wrong about a reach
SETTLING = 1.0  # s after a reach, beyond which there is nothing more to imagine
TYPICAL_REACH = 1 / 3  # of the arm's length


def prospects(
    brain: ActiveInference, targets: Array, radii: Sequence[float], duration: float, window: float
) -> tuple[Array, Array]:
    """Imagine each reach. Returns the chance of a hit, and the work in J.

    The hand is expected within the goal prior's spread of where it ends in imagination.
    """
    spread = GOAL_SPREAD * brain.schema.length
    chances, works = [], []
    for target, radius in zip(targets, radii, strict=True):
        hand, work = brain.foresee(target, duration, min(window, duration + SETTLING))
        inside = math.erfc((math.dist(hand, target) - radius) / spread / math.sqrt(2)) / 2
        chances.append(round(DOUBT + (1 - 2 * DOUBT) * inside, 3))
        works.append(work)
    return np.array(chances), np.array(works)


def typical_work(schema: Arm, duration: float) -> float:
    """The unit of effort: the mean work of typical reaches along the axes that the hand has."""
    brain, home = ActiveInference(schema), schema.hand_position(schema.start)
    axes, stretches, _ = np.linalg.svd(schema.jacobian(schema.start), full_matrices=False)
    steps = TYPICAL_REACH * schema.length * axes.T[stretches >= 1e-3 * stretches[0]]
    works = [brain.foresee(home + step, duration, duration)[1] for step in (*steps, *-steps)]
    return float(np.mean(works)) or 1.0
