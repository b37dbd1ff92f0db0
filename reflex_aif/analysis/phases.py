"""The shape of any schedule, read from its rows: probes, catch trials and phases."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reflex_aif.compiled import Array, Indices

Table = dict[str, NDArray[Any]]

_BRIEF = 3  # trials. A longer run of probes or catch trials is a phase
_LEAP_DEG = 5.0  # a smaller step of the rotation belongs to a ramp


class Kind(IntEnum):
    USUAL = 0
    PROBE = 1  # without a cursor, in a channel or clamped, among trials that are not
    CATCH = 2  # plain, among perturbed trials


def turn_of(trials: Table) -> Array:
    """The rotation or the clamp, where it can be seen."""
    clamp = trials["clamp_deg"]
    return np.where(np.isnan(clamp), trials["rotation_deg"], clamp) * trials["vision"]


def direction_of(trials: Table) -> float:
    """The sign of the first perturbation, or 0."""
    push = turn_of(trials) + trials["curl"]
    return float(np.sign(push[(push != 0).argmax()]))


def kinds_of(trials: Table) -> Indices:
    clamped, hidden = np.isfinite(trials["clamp_deg"]), trials["vision"] == 0
    withheld = np.select([hidden, trials["channel"] == 1, clamped], [3, 2, 1])
    kinds = np.where(_brief_peaks(withheld, 0), Kind.PROBE, Kind.USUAL)
    if "catch" in trials:
        kinds[trials["catch"] == 1] = Kind.CATCH
    else:
        free = np.flatnonzero(withheld == 0)
        plain = (trials["rotation_deg"] == 0) & (trials["curl"] == 0)
        kinds[free[_brief_peaks(plain[free].astype(int), 1)]] = Kind.CATCH
    return kinds


def _brief_peaks(levels: Indices, beyond: int) -> NDArray[np.bool_]:
    """Which trials lie in a brief run that is higher than the runs on both sides."""
    starts = np.flatnonzero(np.diff(levels, prepend=-1))
    lengths, runs = np.diff(starts, append=len(levels)), np.r_[beyond, levels[starts], beyond]
    peaks = (lengths <= _BRIEF) & (runs[1:-1] > np.maximum(runs[:-2], runs[2:]))
    return np.repeat(peaks & (len(starts) > 1), lengths)


def phase_starts(trials: Table, kinds: Indices) -> Indices:
    """The trials at which the usual conditions change, to or from some that last."""
    usual, turn = np.flatnonzero(kinds == Kind.USUAL), turn_of(trials)
    state = [trials[key] for key in ("vision", "channel", "endpoint_only", "aim_straight")]
    state += [np.isnan(trials["clamp_deg"]), np.isnan(trials["mirror_deg"]), trials["gain"] == 1]
    state += [np.sign(turn), np.sign(trials["curl"])]
    changed = np.diff(np.array(state)[:, usual]).any(axis=0) | (
        abs(np.diff(turn[usual])) > _LEAP_DEG
    )
    at = np.flatnonzero(changed) + 1
    lasting = np.diff(at, prepend=0, append=len(usual)) > _BRIEF
    return usual[at[lasting[:-1] | lasting[1:]]]


def phase_name(trials: Table) -> str:
    """What most of these trials have in common. Plain reaching has no name."""
    seen, clamped = trials["vision"] == 1, np.isfinite(trials["clamp_deg"])
    parts = {
        "rotation {}°": ("rotation_deg", seen & ~clamped & (trials["rotation_deg"] != 0)),
        "clamp {}°": ("clamp_deg", seen & clamped),
        "mirror": ("vision", seen & np.isfinite(trials["mirror_deg"])),
        "gain {}": ("gain", trials["gain"] != 1),
        "no vision": ("vision", ~seen),
        "endpoint only": ("vision", seen & (trials["endpoint_only"] == 1)),
        "delay {} s": ("feedback_delay", seen & (trials["feedback_delay"] > 0)),
        "aim straight": ("vision", seen & ~clamped & (trials["aim_straight"] == 1)),
        "curl {} N s/m": ("curl", trials["curl"] != 0),
        "channel": ("channel", trials["channel"] == 1),
    }
    return ", ".join(
        name.format(_span(trials[key][used]))
        for name, (key, used) in parts.items()
        if 2 * used.sum() > len(used)
    )


def _span(values: Array) -> str:
    ends = sorted((values.min(), values.max()), key=abs)
    return " to ".join(dict.fromkeys(f"{end:z.3g}" for end in ends))
