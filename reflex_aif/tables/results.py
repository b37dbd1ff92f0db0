"""Reading trials.csv and trace.npz, which a user's tools may have rewritten.

A fault raises ValueError, with words that follow the file's name.
"""

import csv
import itertools
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reflex_aif.compiled import Array
from reflex_aif.limits import MAX_JOINTS, MAX_OBSTACLES
from reflex_aif.misses import Miss
from reflex_aif.scene.cubes import MAX_CUBES
from reflex_aif.scene.schedule import CONDITIONS
from reflex_aif.scene.schema import Scene

_ALWAYS = ("trial", "target", "hit", "reward", "first_target", "onset_time", "end_time")
_MEASURED = ("endpoint_error", "effort")
_LABORATORY = (
    *("block", "catch", "hand_angle_deg", "aim_deg", "implicit_deg"),
    *("sideways_error", "channel_force", "peak_speed"),
)
_PER_TARGET = (
    *("payoff", "believed_payoff", "hit_chance", "expected_effort", "pragmatic", "epistemic"),
)
_MOST_PAIRS = (MAX_JOINTS + 2) * (MAX_OBSTACLES + MAX_CUBES + 2)
_WORDS = {"": "nan", "true": "1", "false": "0"}

_TRUTH = ("time", "joint_position", "joint_velocity", "hand_position", "torque")
_BELIEFS = ("believed_joint_position", "predicted_joint_position", "free_energy")
_MUSCLES = ("muscle_excitation", "muscle_activation", "muscle_force", "muscle_length")
_AFFERENTS = ("spindle_length", "spindle_velocity", "tendon_force")
_SCALARS = ("time", "free_energy", "believed_payload")
_VECTORS = ("hand_position", "cursor_position", "believed_hand_position", "believed_hand_force")


def read_trials(path: Path, scene: Scene, summary: dict[str, Any]) -> dict[str, NDArray[Any]]:
    """Rows may be in any order, and columns of text that the user added are passed over."""
    columns, targets = _read_columns(path), len(scene.targets)
    stems = (*_PER_TARGET, *(("alpha", "beta") if scene.learns_payoffs else ()))
    needed = [*_ALWAYS, *_MEASURED, *(f"{stem}_{i}" for stem in stems for i in range(targets))]
    if scene.blocks or scene.wall or scene.arm.is_human:
        needed += _LABORATORY
    if scene.cubes:
        needed += ("cube_mass", "felt_mass", "felt_mass_sd", "lifts")
    if summary.get("misses"):  # release 0.1 gave no causes
        needed.append("miss_cause")
    if missing := [name for name in needed if name not in columns]:
        raise ValueError(f"it has no column of numbers named {', '.join(missing[:8])}")
    if f"payoff_{targets}" in columns:
        raise ValueError(f"it has more targets than the {targets} of scene.toml")
    if len(columns["trial"]) != (count := summary["trials"]):
        raise ValueError(f"it has {len(columns['trial'])} rows, not {count}")
    for name in _ALWAYS:
        if not np.isfinite(columns[name]).all():
            raise ValueError(f"its column {name} has a cell with no number")
    ends = {"trial": count, "hit": 2, "reward": 2, "catch": 2, "block": len(scene.all_blocks)}
    ends |= {"target": targets, "first_target": targets, "miss_cause": max(Miss) + 1}
    ends |= dict.fromkeys(("contacts", "self_contacts") if scene.things else (), _MOST_PAIRS)
    ends |= {"lifts": scene.heft.most_lifts + 1 if scene.heft else 1} if scene.cubes else {}
    ends |= {name: 2 for name, kind in CONDITIONS.items() if kind is int}
    for name in (name for name in ends if name in columns):
        if not np.isin(columns[name], np.arange(end := ends[name])).all():
            raise ValueError(f"its column {name} should hold whole numbers from 0 to {end - 1}")
        columns[name] = columns[name].astype(int)
    if len(np.unique(columns["trial"])) < count:
        raise ValueError("it has two rows for one trial")
    for stem in stems:
        columns[stem] = np.column_stack([columns.pop(f"{stem}_{i}") for i in range(targets)])
    order = np.argsort(columns["trial"])
    return {name: values[order] for name, values in columns.items()}


def _read_columns(path: Path) -> dict[str, NDArray[Any]]:
    """Where the decimal mark is a comma, a spreadsheet puts semicolons between cells."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        header = file.readline()
        table = csv.reader(itertools.chain([header], file), delimiter=max(",;\t", key=header.count))
        names = [name.strip() for name in next(table, [])]
        parts: dict[str, list[Array]] = {name: [np.empty(0)] for name in names if name}
        rows = (row + [""] * (len(names) - len(row)) for row in table if "".join(row).strip())
        while block := list(itertools.islice(rows, 1000)):
            for name, cells in zip(names, zip(*block, strict=False), strict=False):
                if name in parts:
                    try:
                        parts[name].append(_numbers(cells))
                    except ValueError:
                        del parts[name]
    if twice := [name for name in parts if names.count(name) > 1]:
        raise ValueError(f"it has two columns named {twice[0]}")
    return {name: np.concatenate(blocks) for name, blocks in parts.items()}


def _numbers(cells: tuple[str, ...]) -> Array:
    try:
        return np.array(cells, float)
    except ValueError:
        return np.array([_WORDS.get(c.strip().lower(), c.replace(",", ".")) for c in cells], float)


def read_trace(path: Path, scene: Scene) -> dict[str, Array]:
    with np.load(path) as file:
        trace = dict(file)
    needed = [*_TRUTH, *(_MUSCLES if scene.arm.is_human else ())]
    count = len(scene.targets)
    cubes = {"cube_position": (count, 3), "cube_quaternion": (count, 4), "cube_held": ()}
    cubes |= {"destination": (3,), "believed_payoff": (count,), "held_mass": (), "delivering": ()}
    if trace.keys() & _BELIEFS:
        cubes |= {"believed_load": (), "believed_load_sd": ()}
    needed += cubes if scene.cubes else ()
    if trace.keys() & _BELIEFS:
        needed += [*_BELIEFS, "sensed_joint_position"]
    if missing := [name for name in needed if name not in trace]:
        raise ValueError(f"it has no array named {', '.join(missing)}")
    samples = trace["time"].size
    joints = (len(scene.arm.start),) if scene.arm.start else trace["joint_position"].shape[-1:]
    widths: dict[str, tuple[int, ...]] = dict.fromkeys(_SCALARS, ()) | cubes
    widths |= dict.fromkeys((*_VECTORS, "contact_force"), (3,))
    widths |= {name: joints for name in trace if "joint_" in name or name == "torque"}
    if scene.arm.is_human:
        widths |= dict.fromkeys((*_MUSCLES, *_AFFERENTS), trace["muscle_length"].shape[-1:])
    for name, signal in trace.items():
        shape = (samples, *widths.get(name, signal.shape[1:]))
        if signal.shape != shape or signal.dtype.kind not in "fiub":
            raise ValueError(
                f"{name} is {signal.dtype} of shape {signal.shape}, not numbers of shape {shape}"
            )
    if not (np.isfinite(trace["time"]).all() and (np.diff(trace["time"]) > 0).all()):
        raise ValueError("its time does not rise from row to row")
    return trace
