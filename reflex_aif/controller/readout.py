"""What the trace records of a nervous system."""

import math
from collections.abc import Sequence

from reflex_aif.arm.algebra import add, store, vector
from reflex_aif.arm.chain import place
from reflex_aif.brain.expectation import recall
from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import exert
from reflex_aif.brain.visuomotor.reach import mapped
from reflex_aif.compiled import Array, Indices, compiled, inner
from reflex_aif.controller.anatomy import Person
from reflex_aif.controller.nervous_system import NervousSystem
from reflex_aif.inference.delay import slot
from reflex_aif.inference.gaussian import spread
from reflex_aif.parts import Anatomy
from reflex_aif.protocol import POSITION, VELOCITY

PER_JOINT = (
    *("believed_joint_position", "predicted_joint_position", "sensed_joint_position"),
    "reflex_torque",
)


@compiled
def read(
    box: Sequence[NervousSystem], anatomies: Sequence[Anatomy], recorded: Indices, row: Array
) -> None:
    """`PER_JOINT`, the free energy, and then the means and the spreads of the recorded beliefs."""
    brain, n = box[0].brain, box[0].brain.schema.joints
    _present_posture(brain, row)
    exert(anatomies[0], brain, box[0].spine.reflex, row[3 * n :])
    sensed = brain.afferents.tract[slot(brain.ticks - 1)]
    for i in range(n):
        row[n + i], row[2 * n + i] = brain.prediction.position[i], sensed[POSITION, i]
        row[3 * n + i] += brain.long_loop[i]
    row[4 * n] = brain.surprise + brain.expected.conflict if brain.ticks else math.nan
    for k, index in enumerate(recorded):
        row[4 * n + 1 + k] = brain.belief.mean[index]
        row[4 * n + 1 + k + len(recorded)] = spread(brain.belief, index)


@inner
def _present_posture(brain: Brain, out: Array) -> None:
    """Perception is as late as the senses. Its gap from the expected motion is carried on."""
    recall(brain, POSITION, -min(brain.afferents.velocity_lag, brain.lead), out)
    since = brain.expected.tick * brain.time_step - brain.belief_time
    for i in range(brain.schema.joints):
        out[i] -= brain.gap[POSITION, i] + since * brain.gap[VELOCITY, i]


@compiled
def read_hand(box: Sequence[NervousSystem], people: Sequence[Person], row: Array) -> None:
    """After `read`, end the row with the believed hand, as it would be seen."""
    brain = box[0].brain
    place(brain.schema, row, brain.body.pose)
    hand = add(vector(brain.body.pose.hand), vector(brain.expected.offset))
    store(row[-3:], mapped(people[0].cursor.reach, hand, 1.0))
