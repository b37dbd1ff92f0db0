"""What a frame shows, read from a run's results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betaincinv

from reflex_aif.compiled import Array
from reflex_aif.errors import InputError
from reflex_aif.limits import RATE, ticks
from reflex_aif.results import Results
from reflex_aif.scene.events import Hint

LOOK_AHEAD = 0.15  # s by which the ghost leads: at the present belief, the arm would hide it
PLOT_SPAN = 4.0  # s
_PLOT_POINTS = 200
_TRAIL_SPACING, _TRAIL_BEADS = 0.03, 30  # s between beads, so that their gaps show the speed
_EARLY = 1e-6  # s, against rounding in times that are whole milliseconds


@dataclass(frozen=True)
class Moment:
    time: float
    trial: int
    posture: Array
    ghost: Array | None  # None if the controller predicts nothing
    cursor: Array | None  # where the human arm's hand is shown, unless it is hidden
    trail: Array  # the hand's recent positions, oldest first
    places: Array  # of the targets
    target: int | None  # that the hand is going to, or is at
    beliefs: Array  # of each target's payoff, in rows: the mean, and a 90% interval's ends
    payoffs: Array | None  # the truth, at the last outcome
    outcome: str  # of this trial: "miss", "hit", "paid", "cut short", or nothing yet
    rewards: int
    push: Array  # N, on the hand
    payload: float  # kg, the truth
    reach: tuple[float, float]  # s: when the latest reach began, and when it is judged
    recent: dict[str, Array]  # the trace's last few seconds


def chooser_beliefs(chooser: Any) -> dict[str, Array]:
    """What a chooser believes now, named as in a row of the trials."""
    counts = {name: getattr(chooser, name) for name in ("alpha", "beta") if hasattr(chooser, name)}
    return {"believed_payoff": chooser.mean, **counts}


def with_intervals(row: Mapping[str, Array], hints: Sequence[Hint] = ()) -> Array:
    """The rows of `Moment.beliefs`. A belief that is no Beta distribution has no interval."""
    mean = row["believed_payoff"].copy()
    if "alpha" not in row:
        return np.array([mean, mean, mean])
    alpha, beta = row["alpha"].copy(), row["beta"].copy()
    for hint in hints:
        i = hint.target
        alpha[i], beta[i] = alpha[i] + hint.paid, beta[i] + hint.unpaid
        mean[i] = alpha[i] / (alpha[i] + beta[i])
    return np.vstack([mean, betaincinv(alpha, beta, [[0.05], [0.95]])])


def check_trace(results: Results, joints: int) -> None:
    samples = len(results.trace.get("time", ()))
    shapes = {"joint_position": (samples, joints), "hand_position": (samples, 3)}
    if not samples or any(np.shape(results.trace.get(k, ())) != v for k, v in shapes.items()):
        raise InputError(
            "the results' trace.npz holds no motion of the arm in their scene.toml. "
            "Run that scene to remake it"
        )


def run_length(results: Results) -> float:
    """s: to the end of the scene, or to the last record of a run that was cut short."""
    task = results.scene.task
    if results.status == "finished":
        return task.trials * task.trial_ticks / RATE
    return float(results.trials["end_time"].max(initial=results.trace["time"][-1]))


def moment_at(results: Results, time: float, prior: Mapping[str, Array]) -> Moment:
    """The run at `time`. `prior` is what was believed of the payoffs before any outcome."""
    scene, trials, trace = results.scene, results.trials, results.trace
    task, tick = scene.task, ticks(time)
    trial = min(tick // task.trial_ticks, task.trials - 1)
    onset = (trial * task.trial_ticks + ticks(task.hold_time)) / RATE
    end = onset + task.judged_after
    judged = int(np.searchsorted(trials["end_time"], time + _EARLY))
    last = {name: values[judged - 1] for name, values in trials.items()} if judged else {}

    places, push, payload = _world_at(results, time)
    target = None
    if onset - _EARLY <= time and judged <= trial < len(trials["trial"]):
        target = _target_at(results, trial, time - onset)
        places += (time - onset) * np.array([t.velocity or (0, 0, 0) for t in scene.targets])
        for jump in scene.jumps:
            if jump.trial == trial and onset + jump.time <= time:
                places[_target_at(results, trial, jump.time)] += jump.shift

    # The brain cannot foresee its next goal, so the ghost must not either.
    next_goal = next(t for t in (onset, end, np.inf) if t > time + _EARLY)
    ghost = None
    if "predicted_joint_position" in trace:  # it is of when the arriving afferents were sensed
        ahead = min(time + LOOK_AHEAD, next_goal) + (scene.proprioception.delay or 0)
        ghost = _between(trace, "predicted_joint_position", ahead)

    cursor = _between(trace, "cursor_position", time) if "cursor_position" in trace else None
    outcome, hints = "", [h for h in scene.hints if h.trial == trial and onset + h.time <= time]
    if judged > trial:
        outcome, hints = "paid" if last["reward"] else "hit" if last["hit"] else "miss", []
    elif onset - _EARLY <= time and target is None:  # the run ended before this reach was judged
        outcome = "cut short"
    waiting = task.trial_ticks / RATE if time < onset else 0.0
    beads = _TRAIL_SPACING * (time // _TRAIL_SPACING - np.arange(_TRAIL_BEADS)[::-1])
    first, after = np.searchsorted(trace["time"], [time - PLOT_SPAN, time + _EARLY])
    stride = max(round(PLOT_SPAN * scene.record.rate / _PLOT_POINTS), 1)
    rows = slice(first + -first % stride, after, stride)
    return Moment(
        time,
        trial,
        posture=_between(trace, "joint_position", time),
        ghost=ghost,
        cursor=cursor if cursor is not None and np.isfinite(cursor).all() else None,
        trail=np.array([_between(trace, "hand_position", t) for t in beads]),
        places=places,
        target=target,
        beliefs=with_intervals(last or prior, hints),
        payoffs=last.get("payoff"),
        outcome=outcome,
        rewards=int(trials["reward"][:judged].sum()),
        push=push,
        payload=payload,
        reach=(onset - waiting, end - waiting),
        recent={name: signal[rows] for name, signal in trace.items()},
    )


def _between(trace: dict[str, Array], name: str, time: float) -> Array:
    """A signal at any time, by a straight line between the samples on either side."""
    times = trace["time"]
    after = min(int(np.searchsorted(times, time)), len(times) - 1)
    before = max(after - 1, 0)
    share = min(max((time - times[before]) / (times[after] - times[before] or 1), 0), 1)
    return np.array((1 - share) * trace[name][before] + share * trace[name][after])


def _target_at(results: Results, trial: int, since_onset: float) -> int:
    hinted = any(h.trial == trial and h.time <= since_onset for h in results.scene.hints)
    return int(results.trials["target" if hinted else "first_target"][trial])


def _world_at(results: Results, time: float) -> tuple[Array, Array, float]:
    """The targets' positions, the push and the payload, from the scene's script."""
    scene, task = results.scene, results.scene.task
    done = sorted(scene.interventions, key=lambda change: change.time)
    latest = {change.key: change for change in done if change.time <= time + _EARLY}
    values: dict[str, Any] = {key: change.value for key, change in latest.items()}
    places = np.array([target.position for target in scene.targets])
    for key, change in latest.items():
        if change.target is not None:
            places[change.target] = values[key]
    push = np.array(values.get("push", (0, 0, 0)), float)
    for event in scene.pushes:
        start = event.trial * task.trial_ticks / RATE + task.hold_time + event.time
        if start <= time < start + event.duration:
            push += event.force
    return places, push, values.get("world.payload", scene.world.payload)
