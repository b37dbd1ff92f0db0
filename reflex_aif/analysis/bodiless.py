"""A person with no body: the brain's own learning, run once a trial."""

import math
from collections.abc import Sequence

import numpy as np

from reflex_aif.analysis.curves import Table
from reflex_aif.brain.parameters import Parameters
from reflex_aif.brain.visuomotor.contexts import wrapped
from reflex_aif.brain.visuomotor.learner import Learner, inform, learn, pause, plan
from reflex_aif.compiled import Array, bound, compiled
from reflex_aif.controller.participant import planning_draws
from reflex_aif.scene.schedule import Rows, report_draws
from reflex_aif.world.conditions import Conditions, cursor_angle, target_size


def without_body(person: Parameters, rows: Rows, seed: int, lag: float = 0.0) -> Table:
    """What this person does on these trials. A curl field and a channel have no effect."""
    box, out = Learner.new(), np.empty((5, len(rows)))
    inform(box[0], person, person.learning)
    bound(play, box, rows, planning_draws(seed).standard_normal(len(rows)), float(lag), out)()
    hand, aim, implicit, judged, reach = out
    reported = aim + person.report_noise_deg * report_draws(seed, len(rows))
    error = rows["target_distance"] * abs(reach * np.exp(1j * np.radians(judged)) - 1)
    return {
        "hand_angle_deg": hand,
        "aim_deg": aim,
        "implicit_deg": implicit,
        "reported_aim_deg": np.where(rows["report_aim"], reported, np.nan),
        "endpoint_error": error,
        "hit": (error <= rows["target_radius"]).astype(int),
    }


@compiled
def play(
    box: Sequence[Learner], schedule: Sequence[Conditions], draws: Array, lag: float, out: Array
) -> None:
    """The rows of `out` take each trial's hand angle, aim and implicit part, and the angle and
    the relative distance of what has to hit the target: the cursor, but under a clamp the hand.

    `draws` are standard normal, and `lag` is the seconds by which vision is later than usual.
    """
    learner = box[0]
    for t in range(len(schedule)):
        trial = schedule[t]
        if trial.pause:
            pause(learner, trial.pause)
        hand = plan(learner, trial.target_deg, not trial.aim_straight, trial.report_aim)
        hand += learner.priors.planning_noise_deg * draws[t]
        out[0, t], out[1, t], out[2, t] = wrapped(hand), learner.aim, learner.implicit
        cursor = cursor_angle(trial, hand)
        out[3, t] = cursor if math.isnan(trial.clamp_deg) else hand
        out[4, t] = trial.gain * math.exp(-learner.log_gain)
        cursor = cursor if trial.vision else math.nan
        learn(learner, hand, cursor, trial.gain, target_size(trial), lag + trial.feedback_delay)
