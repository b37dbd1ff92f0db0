"""Pictures of one reach. A `reach` is a stretch of trace, as `Results.reach` gives it."""

from collections.abc import Mapping

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from reflex_aif.arm.model import Arm
from reflex_aif.compiled import Array
from reflex_aif.view.style import INK, plain_ticks

_JOINTS_SHOWN = 7

Reach = Mapping[str, Array]


def thinned(trace: Reach, most: int) -> dict[str, Array]:
    """Views of at most `most` evenly spaced samples."""
    stride = len(trace["time"]) // most + 1
    return {name: signal[::stride] for name, signal in trace.items()}


def plot_angles(axes: Axes, arm: Arm, reach: Reach) -> None:
    """Sensed joint positions under the predicted ones; the true ones if none were predicted."""
    scale, noun, units = joint_units(arm)
    start = reach["joint_position"][0]
    if has_predictions(reach):
        sensed, predicted = (
            scale * (reach[f"{kind}_joint_position"] - start) for kind in ("sensed", "predicted")
        )
        _plot_joints(axes, arm, reach, sensed, width=3.5)
        predicted = predicted[:, _busiest(arm, reach)]
        axes.plot(reach["time"], predicted, "k--", linewidth=1, marker=_marker(reach), ms=2)
        title = f"{noun.capitalize()}s: predicted (dashed), sensed"
    else:
        _plot_joints(axes, arm, reach, scale * (reach["joint_position"] - start))
        title = f"Joint {noun}s"
    _label(axes, title, f"Change ({units})")


def prediction_errors(arm: Arm, reach: Reach) -> Array:
    """In `joint_units`."""
    error = reach["sensed_joint_position"] - reach["predicted_joint_position"]
    return joint_units(arm)[0] * error


def plot_prediction_errors(axes: Axes, arm: Arm, reach: Reach) -> None:
    _plot_joints(axes, arm, reach, prediction_errors(arm, reach))
    _label(axes, "The error: sensed minus predicted", f"Error ({joint_units(arm)[2]})")


def plot_torques(axes: Axes, arm: Arm, reach: Reach) -> None:
    _plot_joints(axes, arm, reach, reach["torque"])
    _label(axes, "What the motors did", f"Drive ({by_kind(arm, 'N m', 'N')})")


def plot_free_energy(axes: Axes, reach: Reach) -> None:
    axes.plot(reach["time"], reach["free_energy"], color=INK, marker=_marker(reach))
    _label(axes, "Free energy of each update", "Free energy (nats)")


def plot_hand_speed(axes: Axes, reach: Reach) -> None:
    time = reach["time"]
    speed = np.linalg.norm(np.diff(reach["hand_position"], axis=0), axis=1) / np.diff(time)
    axes.plot((time[1:] + time[:-1]) / 2, speed, color=INK, marker=_marker(reach))
    _label(axes, "Hand speed", "Speed (m/s)")


def has_predictions(reach: Reach) -> bool:
    return {"predicted_joint_position", "sensed_joint_position"} <= reach.keys()


def _plot_joints(axes: Axes, arm: Arm, reach: Reach, values: Array, width: float = 1.5) -> None:
    """Shades run from base to hand, and stay apart from the targets' colours."""
    joints = _busiest(arm, reach)
    inks = colormaps["plasma"](np.linspace(0.1, 0.88, len(joints)))
    time, marker = reach["time"], _marker(reach)
    for i, ink in zip(joints, inks, strict=True):
        axes.plot(time, values[:, i], color=ink, lw=width, marker=marker, alpha=0.8, label=i + 1)
    some = f", the {len(joints)} busiest of {arm.joints}" if len(joints) < arm.joints else ""
    axes.legend(
        title=f"Joint, from the base{some}",
        loc="upper right",
        ncols=_JOINTS_SHOWN,
        columnspacing=0.8,
        handlelength=0.9,
        handletextpad=0.4,
        borderaxespad=0,
        alignment="right",
    )
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + 0.26 * (high - low))  # room for the legend


def _busiest(arm: Arm, reach: Reach) -> list[int]:
    q = reach["joint_position"]
    travel = np.nansum(abs(np.diff(q, axis=0)), axis=0) * joint_units(arm)[0]
    return sorted(np.argsort(-travel, kind="stable")[:_JOINTS_SHOWN].tolist())


def joint_units(arm: Arm) -> tuple[Array, str, str]:
    """Each joint's factor from SI, what its position is called, and the units."""
    scale = np.where(arm.sliding > 0, 100.0, np.degrees(1.0))
    return scale, "position" if arm.sliding.any() else "angle", by_kind(arm, "degrees", "cm")


def by_kind(arm: Arm, turning: str, sliding: str) -> str:
    if arm.sliding.all():
        return sliding
    return f"{turning}; {sliding} if sliding" if arm.sliding.any() else turning


def _marker(reach: Reach) -> str:
    """Sparse samples are marked, so that the lines between them are not taken for data."""
    return "o" if len(reach["time"]) < 15 else ""


def _label(axes: Axes, title: str, y_label: str) -> None:
    axes.set(title=title, xlabel="Time (s)", ylabel=y_label)
    axes.margins(x=0.02)
    plain_ticks(axes.yaxis)
