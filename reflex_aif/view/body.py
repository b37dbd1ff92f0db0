"""Pictures of a brain that learns its body: its errors, its reflexes' work, and its beliefs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.ndimage import uniform_filter1d

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array, Indices
from reflex_aif.results import Results
from reflex_aif.view.measures import belief, beyond_gravity, percentage
from reflex_aif.view.reach import Reach, by_kind, joint_units, prediction_errors, thinned
from reflex_aif.view.style import GREY, INK, PALE, TRUTH, colour, plain_ticks, whole_ticks
from reflex_aif.view.targets import Targets

_TRIALS, _REACH_POINTS, _CURVE_POINTS = 100, 250, 1000
_SMOOTHING = 0.05  # s
_BOXED: dict[str, Any] = {"ncols": 5, "frameon": True, "framealpha": 1, "edgecolor": "white"}
_PER_JOINT = {
    "rotor_inertia": ("Rotor inertia", "kg m²", "kg"),
    "friction": ("Friction", "N m", "N"),
}


def plot_error_by_trial(axes: Axes, results: Results, arm: Arm, targets: Targets) -> None:
    reaches = _by_trial(axes, results)
    largest = [abs(prediction_errors(arm, reach)).max() for reach in reaches.values()]
    inks = [targets.colours[results.trials["target"][trial]] for trial in reaches]
    axes.plot(list(reaches), largest, color=PALE, zorder=0)
    axes.scatter(list(reaches), largest, 18, inks)
    axes.set_yscale("symlog", linthresh=0.01, linscale=0.5)
    axes.set_ylim(0, 2 * np.fmax.reduce([*largest, 0.01]))
    plain_ticks(axes.yaxis)
    axes.set(title="Each reach's largest error", ylabel=f"Error ({joint_units(arm)[2]}, log scale)")


def plot_reflex_share(axes: Axes, results: Results, arm: Arm) -> None:
    """Noisy senses drive the reflexes too, however much is learnt. Smoothing removes much of it."""
    reaches, raw, smooth = _by_trial(axes, results), [], []
    for reach in reaches.values():
        drives = np.array([reach["reflex_torque"], beyond_gravity(arm, reach)])
        samples = round(_SMOOTHING / np.diff(reach["time"]).mean())
        raw.append(percentage(*drives))
        smooth.append(percentage(*uniform_filter1d(drives, samples, 1)) if samples > 1 else np.nan)
    axes.plot(list(reaches), raw, ".-", color=PALE, label="as it is, with the senses' noise")
    axes.plot(
        list(reaches), smooth, ".-", color=INK, label=f"smoothed over {1e3 * _SMOOTHING:g} ms"
    )
    most = np.fmax.reduce([*raw, *smooth, 1.0])
    axes.legend(loc="upper right", title="Over 100%, they carry weight too" if most > 100 else "")
    axes.set(title="The reflexes' share of the drive", ylabel="% of the RMS beyond gravity's")
    axes.set_ylim(0, (1.7 if most > 100 else 1.45) * most)


def plot_joint_belief(axes: Axes, results: Results, arm: Arm, cause: str, truth: Array) -> None:
    """An interval is cut off at zero, and ends in an arrowhead if it is too tall."""
    time, joints = results.trace["time"], np.arange(1, arm.joints + 1)
    rows = {"at the end": (len(time) - 1, 0.16, INK)}
    if len(ends := results.trials["end_time"]) > 1:
        first = int(np.searchsorted(time, ends[0], "right")) - 1
        rows = {"after trial 0": (first, -0.16, colour(5))} | rows
    beliefs = [belief(results.trace, cause, row) for row, _, _ in rows.values()]
    top = 1.2 * np.fmax.reduce([1e-6, *truth, *(max(*b[0], b[2].min()) for b in beliefs)])
    for (label, (_, shift, ink)), (mean, low, high) in zip(rows.items(), beliefs, strict=True):
        axes.vlines(joints + shift, low.clip(0), high.clip(max=top), ink, alpha=0.6, lw=2)
        axes.plot(joints + shift, np.where(high > top, top, np.nan), "^", color=ink, markersize=5)
        axes.plot(joints + shift, mean, "o", color=ink, markersize=4, label=label, clip_on=False)
    axes.hlines(truth, joints - 0.4, joints + 0.4, TRUTH, label="true", zorder=1)
    noun, *units = _PER_JOINT[cause]
    axes.set(title=f"Believed {noun.lower()}, 90% bars", ylabel=f"{noun} ({by_kind(arm, *units)})")
    axes.set(xlabel="Joint, from the base", ylim=(0, 1.2 * top))
    axes.legend(loc="upper center", columnspacing=0.8, handletextpad=0.3, borderaxespad=0, **_BOXED)
    whole_ticks(axes.xaxis, 8)


def plot_lag(axes: Axes, results: Results, truths: Mapping[str, Array]) -> None:
    """The brain holds one lag and one dead time for all its motors."""
    for (cause, truth), ink in zip(truths.items(), (INK, colour(0)), strict=True):
        _plot_belief(axes, results, cause, 1e3, ink, cause.replace("_", " "))
        for level in np.unique(truth):
            axes.axhline(1e3 * level, color=TRUTH, linestyle="--")
    axes.lines[-1].set_label("true")
    _frame(axes, "Believed motor lag, 90% bands", "Time (ms)")
    axes.set_ylim(bottom=0)


def plot_payload(axes: Axes, results: Results) -> None:
    times, truth = true_payload(results)
    banded = ", 90% band" if "believed_payload_sd" in results.trace else ""
    _plot_belief(axes, results, "payload", 1.0, INK, "believed")
    axes.step(times, truth, where="post", color=TRUTH, linestyle="--", label="true", zorder=1)
    _frame(axes, f"Believed load{banded}", "Payload (kg)")


def true_payload(results: Results) -> tuple[Array, Array]:
    """The times at which the payload changed, and to what. The last row is the end of the trace."""
    scene, end = results.scene, results.trace["time"][-1]
    changes = sorted(scene.interventions, key=lambda change: change.time)
    steps = [(c.time, c.value) for c in changes if c.key == "world.payload" and c.time <= end]
    steps = [(0.0, scene.world.payload), *steps]
    times, payloads = np.array([*steps, (end, steps[-1][1])], float).T
    if scene.cubes:
        time, held = results.trace["time"], results.trace["held_mass"]
        edges = np.union1d(times, time[1:][np.diff(held) != 0])
        cubes = held[time.searchsorted(edges)]
        return edges, payloads[times.searchsorted(edges, "right") - 1] + cubes
    return times, payloads


def plot_fault(axes: Axes, results: Results, arm: Arm, joint: int) -> None:
    """One joint through the whole run, and when each of the scene's faults began."""
    trace, (scale, noun, units) = thinned(results.trace, 2 * _CURVE_POINTS), joint_units(arm)
    lines = {"": ("true", PALE, 6), "sensed_": ("sensed", TRUTH, 1.8)}
    for prefix, (label, ink, width) in (lines | {"believed_": ("believed", INK, 1.2)}).items():
        if (signal := trace.get(f"{prefix}joint_position")) is not None:
            axes.plot(trace["time"], scale[joint] * signal[:, joint], c=ink, lw=width, label=label)
    for fault in results.scene.faults:
        if fault.joint in (joint, None) and fault.time <= results.trace["time"][-1]:
            label = f"{fault.sense} {fault.kind} at {fault.time:g} s"
            axes.axvline(fault.time, color=GREY, linestyle=":", label=label)
    low, high = axes.get_ylim()
    axes.set(ylim=(low, high + 0.2 * (high - low)), ylabel=f"{noun.capitalize()} ({units})")
    axes.set(title=f"A failed sense at {arm.joint_names[joint]}", xlabel="Time in the run (s)")
    axes.legend(loc="upper left", borderaxespad=0, **_BOXED)


def _by_trial(axes: Axes, results: Results) -> dict[int, Reach]:
    """Lay out an axis of trials, and return their reaches: of a long run, only some."""
    count = len(results.trials["trial"])
    trials = np.arange(count) if count <= _TRIALS else _early_first(count, _TRIALS)
    _stretch_start(axes, count - 1, "Trial" if count <= _TRIALS else "A sample of trials")
    most = _CURVE_POINTS if results.scene.cubes else _REACH_POINTS
    reaches = {trial: thinned(results.reach(trial), most) for trial in trials.tolist()}
    return {trial: reach for trial, reach in reaches.items() if len(reach["time"]) > 1}


def _plot_belief(
    axes: Axes, results: Results, cause: str, unit: float, ink: str, name: str
) -> None:
    """The band's wide start is left to run off the panel."""
    rows = _early_first(len(results.trace["time"]), _CURVE_POINTS)
    time, (mean, low, high) = results.trace["time"][rows], unit * belief(results.trace, cause, rows)
    axes.plot(time, mean, color=ink, label=name)
    limits = axes.dataLim.frozen()
    axes.fill_between(time, low, high, color=ink, alpha=0.2, linewidth=0)
    axes.dataLim.set(limits)
    axes.update_datalim([(time[-1], low[-1]), (time[-1], high[-1])])
    _stretch_start(axes, time[-1], "Time in the run (s)")


def _frame(axes: Axes, title: str, y_label: str) -> None:
    axes.margins(y=0.3)
    axes.legend(loc="upper right", ncols=3, columnspacing=1, handlelength=1.5)
    axes.set(title=title, ylabel=y_label)


def _early_first(count: int, most: int) -> Indices:
    """Indices that are closest together at the start, when there is most to learn."""
    return np.unique((np.geomspace(1, count, most) - 1).round().astype(np.int64))


def _stretch_start(axes: Axes, end: float, label: str) -> None:
    """A long x axis is logarithmic, or all the learning would be crowded into its start."""
    if end > 20:
        axes.set_xscale("symlog", linthresh=2, linscale=0.5)
        steps = (1, 2, 5) if end < 300 else (1,)
        marks = [step * 10**power for power in range(10) for step in steps]
        axes.set(xticks=[0, *(mark for mark in marks if mark <= end + 1)], xlim=(-0.2, 1.1 * end))
        plain_ticks(axes.xaxis)
    elif end >= 1:
        whole_ticks(axes.xaxis)
    axes.set_xlabel(label + (", log scale" if end > 20 else ""))
