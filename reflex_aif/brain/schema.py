"""Running the body schema: the torque that a motion takes is linear in the causes, τ = Y θ."""

from reflex_aif.arm.chain import place
from reflex_aif.arm.dynamics import move
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import resist, weigh
from reflex_aif.compiled import inner
from reflex_aif.inference.errors import add_row, value
from reflex_aif.parts import Anatomy


@inner
def adopt_posture(brain: Brain, anatomy: Anatomy, cautious: bool) -> None:
    """Put the imagined body at its q, and find its inertia there."""
    brain.body.cautious = cautious
    place(brain.schema, brain.body.q, brain.body.pose)
    weigh(anatomy, brain.belief, brain.schema, brain.body)


@inner
def inverse_dynamics(brain: Brain, anatomy: Anatomy) -> None:
    """Find Y and τ at the imagined body's v, a and slip."""
    body, n = brain.body, brain.schema.joints
    move(brain.schema, body.pose, body.v, body.a, body.motion)
    body.forces.rows = 0
    for _ in range(n):
        add_row(body.forces, 0.0, 0.0, 0.0)
    resist(anatomy, brain.schema, body)
    for i in range(n):
        body.torque[i] = value(body.forces, i, brain.belief.mean)


@inner
def promptness(body: Imagined, joint: int, seconds: float) -> float:
    """θ: over a step, a joint's mean velocity is v + θ Δv.

    It is ½ if the acceleration is steady, and nears 1 if viscosity settles the velocity at once.
    Viscosity acts at that velocity, which keeps the step stable however heavy it is.
    """
    settling: float = body.viscosity[joint] * seconds / body.inertia[joint, joint]
    return (2 + settling) / (4 + settling)
