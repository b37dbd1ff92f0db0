"""What a frame shows, read from a run's results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv

from reflex_aif.arm.solid import frame_turned
from reflex_aif.compiled import Array
from reflex_aif.errors import InputError
from reflex_aif.limits import RATE, ticks
from reflex_aif.results import Results
from reflex_aif.scene.events import Hint

LOOK_AHEAD = 0.15  # s by which the ghost leads: at the present belief, the arm would hide it
_SPAN, _HEFT_SPAN = 4.0, 14.0  # s that are plotted; the second holds several lifts
_PLOT_POINTS = 200
_TRAIL_SPACING, _TRAIL_BEADS = 0.03, 30  # s between beads, so that their gaps show the speed
_EARLY = 1e-6  # s, against rounding in times that are whole milliseconds


class Errand(NamedTuple):
    """How a trial with cubes stands."""

    start: float  # s, when the cubes were laid
    frames: list[Array]  # 4×4, of each cube
    destination: Array
    delivering: bool  # the cube that is to be delivered has been taken
    masses: Array  # kg, truly held at each recent sample; NaN where that is not to be shown
    lifts: Array  # of each trial that has been judged


@dataclass(frozen=True)
class Moment:
    time: float
    trial: int
    posture: Array
    ghost: Array | None  # None if the controller predicts nothing
    cursor: Array | None  # where the human arm's hand is shown, unless it is hidden
    trail: Array  # the hand's recent positions, oldest first
    places: Array  # of the targets
    target: int | None  # that the hand is going to or is at, or the cube that it has taken
    beliefs: Array  # of each target's payoff, in rows: the mean, and a 90% interval's ends
    payoffs: Array | None  # the truth, at the last outcome
    outcome: str  # of this trial: "miss", "hit", "paid", "cut short", or nothing yet
    rewards: int
    push: Array  # N, on the hand
    payload: float  # kg, the truth
    reach: tuple[float, float]  # s: when the latest reach began, and when it is judged
    recent: dict[str, Array]  # the trace's last few seconds
    span: float  # s, how many
    errand: Errand | None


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


def trial_starts(results: Results) -> Array:
    """s: when each judged trial began, and then when the last of them was over."""
    back = ticks(results.scene.task.back_after)
    return np.append(0, ((RATE * results.trials["end_time"]).round() + back) / RATE)


def run_length(results: Results) -> float:
    """s: to the end of the scene, or to the last record of a run that was cut short."""
    if results.status == "finished":
        return float(trial_starts(results)[-1])
    return float(results.trials["end_time"].max(initial=results.trace["time"][-1]))


def moment_at(results: Results, time: float, prior: Mapping[str, Array]) -> Moment:
    """The run at `time`. `prior` is what was believed of the payoffs before any outcome."""
    scene, trials, trace = results.scene, results.trials, results.trace
    task, starts = scene.task, trial_starts(results)
    trial = min(int(starts.searchsorted(time + _EARLY)), task.trials) - 1
    onsets = np.append(trials["onset_time"], starts[-1] + task.hold_time)
    ends = np.append(trials["end_time"], onsets[-1] + task.judged_after)
    onset, end = onsets[trial], ends[trial]
    judged = int(np.searchsorted(trials["end_time"], time + _EARLY))
    last = {name: values[judged - 1] for name, values in trials.items()} if judged else {}

    places, push, payload = _world_at(results, time, onsets)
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
    latest = max(trial - int(time < onset), 0)
    beads = _TRAIL_SPACING * (time // _TRAIL_SPACING - np.arange(_TRAIL_BEADS)[::-1])
    span = _HEFT_SPAN if scene.heft else _SPAN
    first, after = np.searchsorted(trace["time"], [time - span, time + _EARLY])
    stride = max(round(span * scene.record.rate / _PLOT_POINTS), 1)
    rows = slice(first + -first % stride, after, stride)
    moment = Moment(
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
        reach=(onsets[latest], ends[latest]),
        recent={name: signal[rows] for name, signal in trace.items()},
        span=span,
        errand=None,
    )
    return _with_cubes(moment, results, judged, starts[trial]) if scene.cubes else moment


def _with_cubes(moment: Moment, results: Results, judged: int, start: float) -> Moment:
    """The cubes take the targets' place. Which box is heavy stays hidden until the judgement."""
    trace, recent, heft = results.trace, moment.recent, results.scene.heft
    now = int(trace["time"].searchsorted(moment.time + _EARLY)) - 1
    laid = min(int(trace["time"].searchsorted(start - _EARLY)), now)
    positions, held = trace["cube_position"], int(trace["cube_held"][now])
    taken = trace["cube_held"][laid : now + 1][trace["delivering"][laid : now + 1] > 0]
    delivered = int(taken.max(initial=-1))
    delivering, cube = delivered >= 0, max(held, delivered)
    hidden = bool(heft) and judged <= moment.trial
    masses = recent["held_mass"] * (np.nan if hidden else 1.0)
    places = _between(trace, "cube_position", moment.time) if held >= 0 else positions[now]
    frames = list(map(frame_turned, places, trace["cube_quaternion"][now]))
    lifts = results.trials["lifts"][:judged]
    return replace(
        moment,
        places=places,
        target=None if judged > moment.trial or cube < 0 else cube,
        beliefs=np.tile(trace["believed_payoff"][now], (3, 1)) if heft else moment.beliefs,
        payoffs=None if hidden else moment.payoffs,
        errand=Errand(start, frames, trace["destination"][now], delivering, masses, lifts),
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


def _world_at(results: Results, time: float, onsets: Array) -> tuple[Array, Array, float]:
    """The targets' positions, the push and the payload, from the scene's script."""
    scene = results.scene
    done = sorted(scene.interventions, key=lambda change: change.time)
    latest = {change.key: change for change in done if change.time <= time + _EARLY}
    values: dict[str, Any] = {key: change.value for key, change in latest.items()}
    places = np.array([target.position for target in scene.targets])
    for key, change in latest.items():
        if change.target is not None:
            places[change.target] = values[key]
    push = np.array(values.get("push", (0, 0, 0)), float)
    for event in scene.pushes:
        start = onsets[event.trial] + event.time if event.trial < len(onsets) else np.inf
        if start <= time < start + event.duration:
            push += event.force
    return places, push, values.get("world.payload", scene.world.payload)
