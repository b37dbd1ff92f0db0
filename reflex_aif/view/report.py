"""report.png: a run's story in numbered panels, for someone who has not read the code."""

import math
import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reflex_aif.arm.model import Arm
from reflex_aif.arm.solid import frame_turned
from reflex_aif.chooser import VALUE_UNITS
from reflex_aif.results import Results
from reflex_aif.scene.complete import simulated_arm
from reflex_aif.view import bandit, body, carrying, reach, run
from reflex_aif.view.arm import plot_arm
from reflex_aif.view.learning import learning_panels
from reflex_aif.view.muscles import plot_excitation
from reflex_aif.view.reach import Reach
from reflex_aif.view.style import figure
from reflex_aif.view.targets import Targets, describe_targets
from reflex_aif.view.things import Shape, thing_shapes
from reflex_aif.world.hardware import hardware_of

Panel = Callable[[Axes], None]

_ROW = 2.7  # inches by which each row beyond three makes the page taller
_REACH_POINTS = 2000
_NEGLIGIBLE = 0.005  # a believed payload, as a share of the arm's own mass


def save_report(results: Results, path: str | Path) -> None:
    """Draw a run, finished or not. The suffix of `path` picks the format: .png, .pdf or .svg."""
    with figure(path, 16, 9) as canvas:
        draw_report(canvas, results)


def draw_report(canvas: Figure, results: Results) -> None:
    """Fill `canvas` with the panels for which this run has something to show."""
    with results.as_simulated() as simulated:
        arm = simulated_arm(simulated.scene)
    targets = describe_targets(results, arm)
    close_up, clock = _close_up(results)
    page, *task = _task_panels(results, arm, targets, close_up)
    details = _reach_panels(results, arm, close_up)
    curves = []
    if results.scene.blocks and len(results.trials["trial"]):
        curves = learning_panels(results.scene, [results.trials])
    moving = _fault_panels(results, arm) or details
    if moving is details and details and _learns_over_trials(results):
        moving = [
            details[1],  # the errors
            partial(body.plot_error_by_trial, results=results, arm=arm, targets=targets),
            partial(body.plot_reflex_share, results=results, arm=arm),
        ]
    within, carried = _cube_panels(results, targets, close_up)
    if results.scene.cubes:
        details, task = [*details, *within], [*within, *carried, *task]
    elif len(close_up["time"]) > 1 and not _chooses(results):
        details = [*details, speed := partial(reach.plot_hand_speed, reach=close_up)]
        task.append(speed)
    themes = [task, curves, moving, _body_panels(results, arm)]
    panels = [page, *(panel for theme in themes for panel in theme)]
    for i, (panel, axes) in enumerate(zip(panels, _grid(canvas, themes), strict=True)):
        panel(axes)
        axes.set_title(f"{i + 1}. {axes.get_title('left')}", size=10)
        if panel in details:
            axes.set_xlabel(clock)
    inch, byline = 1 / canvas.get_figheight(), _byline(results, arm, close_up)
    canvas.text(0.012, 1 - 0.18 * inch, _headline(results), size=17, weight="bold", va="top")
    canvas.text(0.012, 1 - 0.51 * inch, byline, size=11, color="#555555", va="top")


def _task_panels(results: Results, arm: Arm, targets: Targets, close_up: Reach) -> list[Panel]:
    """The arm, what it chose, and where its hand went."""
    scene, trials = results.scene, results.trials
    notes = [_note(results, i) for i in range(len(scene.targets))]
    hand = close_up["hand_position"]
    posture = close_up["joint_position"][-1] if len(hand) else arm.start
    things = thing_shapes(scene, arm)
    if scene.cubes and len(hand):
        poses = map(frame_turned, close_up["cube_position"][-1], close_up["cube_quaternion"][-1])
        things += [Shape(pose, np.full(3, scene.cubes.size)) for pose in poses]
    panels: list[Panel] = [lambda axes: plot_arm(axes, arm, posture, targets, notes, hand, things)]
    paths = partial(run.plot_hand_paths, home=arm.hand_position(arm.start), targets=targets)
    chosen, names = trials["target"], targets.names
    if not len(chosen):
        return [*panels, partial(paths, paths=[(None, hand)])] if len(hand) else panels
    paths = partial(paths, paths=run.sample_paths(results))
    errors = [
        partial(run.plot_errors, results=results, targets=targets, column=column)
        for column in run.ERRORS
        if np.isfinite(trials.get(column, np.nan)).any()
    ]
    if not _chooses(results):
        return [*panels, *errors] if scene.cubes else [*panels, paths, *errors]
    units = VALUE_UNITS.get(results.rule, "rewards")
    body = partial(run.plot_body_belief, results=results, targets=targets)
    about_body = {
        "hit_chance": trials["hit_chance"].min() < 0.9,
        "expected_effort": scene.chooser.effort_cost > 0,
    }

    def beliefs(axes: Axes) -> None:
        if scene.cue:
            run.plot_cue_beliefs(axes, results, targets)
        else:
            counts = trials["alpha"], trials["beta"]
            bandit.plot_beliefs(axes, *counts, chosen, trials["payoff"], names=names)

    return [
        *panels,
        beliefs,
        lambda axes: bandit.plot_choices(axes, chosen, trials["reward"], len(names), names=names),
        lambda axes: bandit.plot_values(
            axes, trials["pragmatic"], trials["epistemic"], chosen, units
        ),
        *(partial(body, column=column) for column, shown in about_body.items() if shown),
        *([paths] if scene.jumps or scene.hints or not _learns_over_trials(results) else []),
        *(errors if scene.cubes else errors[1:]),
    ]


def _cube_panels(
    results: Results, targets: Targets, close_up: Reach
) -> tuple[list[Panel], list[Panel]]:
    """Those within the trial that is shown in detail, and those across trials."""
    within: list[Panel] = []
    across, heft = [], results.scene.heft
    if "cube_held" in close_up and len(close_up["time"]) > 1:
        if heft:
            within.append(partial(carrying.plot_chances, reach=close_up, targets=targets))
        if "believed_load" in close_up:
            within.append(partial(carrying.plot_felt_load, reach=close_up))
    if heft and len(results.trials["trial"]):
        across += [carrying.plot_lifts, carrying.plot_earnings]
    if np.isfinite(results.trials.get("felt_mass", np.nan)).any():
        across.append(carrying.plot_felt_masses)
    return within, [partial(plot, results=results) for plot in across]


def _note(results: Results, target: int) -> str:
    scene, payoffs = results.scene, results.trials["payoff"][:, target]
    if scene.heft or not _chooses(results):
        return ""
    if scene.cue:
        return "\nnever pays" if target == scene.cue.target else ""
    if len(payoffs) and np.ptp(payoffs):
        return "\npayoff changes"
    return f"\npays {payoffs[0] if len(payoffs) else scene.targets[target].reward_probability:.0%}"


def _reach_panels(results: Results, arm: Arm, close_up: Reach) -> list[Panel]:
    """One reach from within. A controller that predicts nothing shows its torques instead."""
    if not len(close_up["time"]):
        return []
    drive = reach.plot_prediction_errors if reach.has_predictions(close_up) else reach.plot_torques
    panels: list[Panel] = [partial(p, arm=arm, reach=close_up) for p in (reach.plot_angles, drive)]
    if "muscle_excitation" in close_up:
        panels.append(partial(plot_excitation, arm=arm, reach=close_up))
    if "free_energy" in close_up:
        panels.append(partial(reach.plot_free_energy, reach=close_up))
    return panels


def _fault_panels(results: Results, arm: Arm) -> list[Panel]:
    """The first few joints whose encoders the scene breaks."""
    end = results.trace["time"].max(initial=-1)
    broken = {f.joint for f in results.scene.faults if f.sense == "position" and f.time <= end}
    joints = [joint for joint in range(arm.joints) if joint in broken][:2]
    return [partial(body.plot_fault, results=results, arm=arm, joint=joint) for joint in joints]


def _body_panels(results: Results, arm: Arm) -> list[Panel]:
    """What the brain inferred, against the truth. With no motors, only a load that is at issue."""
    scene, trace = results.scene, results.trace
    if "believed_payload" not in trace or not len(trace["time"]):
        return []
    load = partial(body.plot_payload, results=results)
    if "believed_rotor_inertia" not in trace:
        believed = reach.thinned(trace, _REACH_POINTS)["believed_payload"]
        noticed = abs(believed) > _NEGLIGIBLE * arm.mass.sum()
        return [load] if body.true_payload(results)[1].any() or noticed.any() else []
    true = hardware_of(arm, scene.hardware, scene.arm.model)
    by_joint = partial(body.plot_joint_belief, results=results, arm=arm)
    return [
        partial(by_joint, cause="rotor_inertia", truth=true.rotor_inertia),
        partial(by_joint, cause="friction", truth=true.friction),
        lambda axes: body.plot_lag(axes, results, {"lag": true.lag, "dead_time": true.dead_time}),
        load,
    ]


def _learns_over_trials(results: Results) -> bool:
    """Whether a robot's brain had several reaches, recorded finely enough to compare."""
    several = len(results.trials["trial"]) > 1 and len(results.reach(0)["time"]) > 1
    return several and "believed_rotor_inertia" in results.trace


def _close_up(results: Results) -> tuple[Reach, str]:
    """The stretch of trace to show in detail, and the label of its time axis.

    It is the first reach with a push, jump or hint, or else the first that has a sample.
    In heft it is the first with the most lifts. With no finished trial it is all that was recorded.
    """
    trials, time = results.trials, results.trace["time"]
    if len(trials["trial"]):
        first, last = (np.searchsorted(time, trials[k]) for k in ("onset_time", "end_time"))
        events = (*results.scene.pushes, *results.scene.jumps, *results.scene.hints)
        pushed = [event.trial for event in events if event.trial < len(first)]
        lifts = trials.get("lifts", 0)
        trial = min(pushed, default=int(np.argmax((last > first) * (1 + lifts))))
        trace, onset = results.reach(trial), trials["onset_time"][trial]
        clock = f"Time into {'' if results.scene.cubes else 'the reach of '}trial {trial} (s)"
    else:
        trace, onset, clock = results.trace, 0.0, "Time since the run began (s)"
    trace = reach.thinned(trace, _REACH_POINTS)
    sound = np.isfinite(np.hstack([trace["joint_position"], trace["hand_position"]])).all(axis=1)
    trace = {name: signal[sound] for name, signal in trace.items()}
    return trace | {"time": trace["time"] - onset}, clock


def _chooses(results: Results) -> bool:
    """Whether it learnt, over trials, which target pays."""
    scene = results.scene
    free = len(scene.targets) > 1 and scene.task.order == "choose"
    return free and not scene.heft and results.trials["hit"].size > 0


def _grid(canvas: Figure, themes: list[list[Panel]]) -> list[Axes]:
    """Axes in reading order: the arm, two rows of up to three beside it, and rows of four below.

    Each theme starts a row. The margins are fixed, since solving for them would mean drawing
    everything twice.
    """
    rows: list[int] = []
    for count in filter(None, map(len, themes)):
        if count == 1 and len(rows) > 2 and rows[-1] < 4:  # so that no panel is alone below
            rows[-1] += 1
        else:
            parts = math.ceil(count / (3 if len(rows) < 2 else 4))
            rows += [len(part) for part in np.array_split(np.arange(count), parts)]
    canvas.set_figheight(canvas.get_figheight() + _ROW * max(len(rows) - 3, 0))
    inch = 1 / canvas.get_figheight()
    margins = {"left": 0.045, "right": 0.98, "bottom": 0.54 * inch, "top": 1 - 1.215 * inch}
    canvas.set_layout_engine(None)
    cells = canvas.add_gridspec(len(rows) or 1, 4, wspace=0.28, hspace=0.42, **margins)
    places = [cells[:2, 0] if rows else cells[:, :]]
    for row, across in enumerate(rows):
        strip = cells[row, 1 if row < 2 else 0 :].subgridspec(1, across, wspace=0.28)
        places += [strip[i] for i in range(across)]
    stage, *others = (canvas.add_subplot(place) for place in places)
    stage.set_position(stage.get_position().translated(-0.025, 0))  # it has no y axis to label
    return [stage, *others]


def _headline(results: Results) -> str:
    summary, planned = results.summary, results.scene.task.trials
    done, ending = summary["trials"], "Stopped" if results.failure else "Interrupted"
    if not done:
        return f"{ending} before any trial finished"
    text = f"{summary['hits']:,} of {_counted(done, 'reach', 'reaches')} hit the target"
    if results.scene.cubes:
        noun = "the heavy box" if results.scene.heft else "the cube"
        text = f"{summary['hits']:,} of {_counted(done, 'trial', 'trials')} put {noun} in its place"
    if results.scene.heft:
        lifts = _counted(summary["lifts"], "lift", "lifts")
        text += f", earning {summary['earnings']:,.2f} after {lifts}"
    if _chooses(results):
        text += f", earning {_counted(summary['rewards'], 'reward', 'rewards')}"
    if results.status == "finished":
        return text
    return f"{ending} after {done:,} of {planned:,} trials: {text}"


def _byline(results: Results, arm: Arm, close_up: Reach) -> str:
    scene, error = results.scene, results.summary["mean_endpoint_error"]
    ours = results.controller == "ActiveInference"
    mover = "predictions and reflexes" if ours else results.controller
    parts = [f"An arm of {_counted(arm.joints, 'joint', 'joints')}, moved by {mover}."]
    rule = "expected free energy" if results.rule == "efe" else f"the {results.rule} rule"
    if scene.heft:
        parts.append(f"It decides by {rule} when to lift a box and when to deliver.")
    elif _chooses(results):
        parts.append(f"It picks among {len(scene.targets):,} targets by {rule}.")
    if error is not None:
        millimetres = np.format_float_positional(1e3 * error, 2, fractional=False, trim="-")
        millimetres = millimetres if error >= 1e-6 else "under 0.001"
        parts.append(
            f"The mean {'placement' if scene.cubes else 'endpoint'} error is {millimetres} mm."
        )
        if len(close_up["time"]) < 2:
            parts.append("Raise record.rate to see the movement.")
    if results.failure:
        parts.insert(0, f"{results.failure[0].upper()}{results.failure[1:]}.")
    return textwrap.shorten(" ".join(parts), 190, placeholder="…")


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
