"""What any sight of the hand has in common: it tells of an earlier posture, through h(q)."""

from reflex_aif.arm.chain import place
from reflex_aif.brain.state import Brain
from reflex_aif.compiled import inner
from reflex_aif.inference.delay import slot
from reflex_aif.inference.errors import add_row, involve


@inner
def look_back(brain: Brain, time: float) -> None:
    """Put the imagined body in the posture that is now believed of that time."""
    n, dt, mean = brain.schema.joints, brain.time_step, brain.belief.mean
    since, now = brain.belief_time - time, int(brain.belief_time / dt + 0.5)
    for i in range(n):
        brain.body.q[i] = mean[i] - since * mean[n + i]
    for back in range(int(since / dt + 0.5)):
        accelerations, acting = brain.accelerations[slot(now - 1 - back)], since - (back + 0.5) * dt
        for i in range(n):
            brain.body.q[i] += accelerations[i] * dt * acting
    place(brain.schema, brain.body.q, brain.body.pose)


@inner
def add_sight(brain: Brain, time: float, axis: int, error: float, variance: float) -> int:
    """A row for one axis of the hand, after `look_back`. The caller has yet to `linearise` it."""
    n, row = brain.schema.joints, add_row(brain.errors, error, error, variance)
    for i in range(n):
        lever = brain.body.pose.jacobian[i, axis]
        involve(brain.errors, row, i, lever)
        involve(brain.errors, row, n + i, (time - brain.belief_time) * lever)
    return row
