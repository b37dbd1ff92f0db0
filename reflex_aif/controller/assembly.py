"""Putting a nervous system together for an arm, and setting its parameters."""

from collections.abc import Iterator

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.brain.parameters import Lesions, Parameters
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Cause, Term
from reflex_aif.controller.anatomy import Person, Robot
from reflex_aif.controller.nervous_system import NervousSystem
from reflex_aif.descending import ARC_TIME
from reflex_aif.inference.gaussian import declare
from reflex_aif.protocol import POSITION

# s from one update of the beliefs to the next, if the ticks are no longer
ROBOT_PERIOD, PERSON_PERIOD = 0.005, 0.004


def assemble(system: NervousSystem, anatomy: Robot | Person, arm: Arm, rate: float) -> None:
    period = PERSON_PERIOD if arm.muscles else ROBOT_PERIOD
    brain, spine, n = system.brain, system.spine, arm.joints
    arm.fill(brain.schema)
    brain.length, brain.travel[:n], spine.channels = arm.length, arm.travel, arm.channels
    brain.time_step = spine.time_step = 1 / rate
    brain.period = max(int(period * rate + 1e-9), 1)
    brain.expected.step = brain.period / rate
    brain.alertness = brain.steadiness = brain.unfamiliarity = 1.0
    brain.expected.motion[POSITION, :n] = brain.prediction.position[:n] = arm.start
    declare(brain.belief, np.concatenate([arm.start, np.zeros(n)]), 0.0)
    for name, kind in anatomy.parts().items():
        part = getattr(anatomy, name)
        part.prepare(brain, arm) if issubclass(kind, Term) else part.innervate(spine, arm)
    brain.expected.time = brain.lead = brain.effector_lead + ARC_TIME
    brain.learns = True


def causes(anatomy: Robot | Person) -> Iterator[tuple[str, type[Cause], slice]]:
    """Each one's name, kind, and place among the beliefs."""
    for name, kind in anatomy.parts().items():
        if issubclass(kind, Cause):
            part = getattr(anatomy, name)
            yield name, kind, slice(part.first, part.first + part.count)


def adjust(
    system: NervousSystem, anatomy: Robot | Person, new: Parameters, lesions: Lesions
) -> None:
    brain = system.brain
    brain.reflex_precision, brain.reflex_gain = new.reflex_precision, lesions.reflex_gain
    brain.sensory_precision, brain.prior_precision = new.sensory_precision, new.prior_precision
    brain.predicts_force, brain.goal_rate = new.force_predictions, new.goal_rate
    brain.allows_for_delay = not lesions.delay_compensation_lost
    system.deafferented = lesions.deafferented
    _set_learning(brain, anatomy, new.learning and not lesions.deafferented)
    for name, kind in anatomy.parts().items():
        if issubclass(kind, Term):
            getattr(anatomy, name).tune(brain, new, lesions)


def _set_learning(brain: Brain, anatomy: Robot | Person, learns: bool) -> None:
    """A brain that does not learn is certain of its causes. Its doubts are put by until it does."""
    if learns != brain.learns:
        belief, brain.learns = brain.belief, learns
        for _, kind, own in causes(anatomy):
            if kind.learnt:
                variance, drift = belief.covariance.diagonal()[own].copy(), belief.drift[own].copy()
                belief.covariance[own] = belief.covariance[:, own] = 0.0
                belief.covariance[own, own] = np.diag(brain.put_by[0, own])
                belief.drift[own] = brain.put_by[1, own]
                brain.put_by[:, own] = variance, drift
