"""Learning curves: a measure of each trial, averaged over bins of trials and then over people."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reflex_aif.analysis.phases import Kind, direction_of, kinds_of, phase_name, phase_starts
from reflex_aif.analysis.phases import Table as Table
from reflex_aif.compiled import Array
from reflex_aif.scene.schedule import CONDITIONS, Rows, schedule_of
from reflex_aif.scene.schema import Scene

_MOST_BINS = 400
_MOST_PHASES = 100
_LONGEST_PASS = 24  # targets. With more, they are taken to be drawn at random
_NAMING = 50  # people whose rows name the phases
_SIGNED = ("hand_angle_deg", "aim_deg", "implicit_deg", "rotation_deg", "clamp_deg", "curl")
_SIGNED_WITH_THE_BODY = ("sideways_error", "channel_force")


class Phase(NamedTuple):
    first: int
    trials: int
    name: str


def condition_columns(rows: Rows) -> Table:
    return {name: rows[name].astype(kind, copy=False) for name, kind in CONDITIONS.items()}


def with_conditions(scene: Scene, trials: Table) -> Table:
    """Release 0.1 saved none, so they are laid out again."""
    if CONDITIONS.keys() <= trials.keys():
        return trials
    return condition_columns(schedule_of(scene).rows[trials["trial"]]) | trials


def mean_and_margin(rows: Array) -> tuple[Array, Array]:
    """Each column's mean, and t s / √n, with Student's t at 97.5%. NaNs are left out."""
    from scipy.special import stdtrit  # which is slow to import, and only pictures need

    count = np.isfinite(rows).sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.nansum(rows, axis=0) / count
        variance = np.nansum((rows - mean) ** 2, axis=0) / (count - 1)
        return mean, stdtrit(count - 1, 0.975) * np.sqrt(variance / count)


class Curves:
    """The trials of some people, in common bins. Their schedules and lengths may differ.

    A bin is one pass through the targets, or several in a very long run. It never spans the start
    of a phase that most of the people share. Whoever is first perturbed the other way from most
    has their signs reversed, so that a counterbalanced group does not cancel out.
    """

    def __init__(self, people: Sequence[Table]) -> None:
        directions = np.array([direction_of(trials) for trials in people])
        flips = directions == (1 if directions.sum() < 0 else -1)
        self.flipped = int(flips.sum())
        self.people = [_reversed(p) if flip else p for p, flip in zip(people, flips, strict=True)]
        self.kinds = [kinds_of(trials) for trials in self.people]
        self.length = max(map(len, self.kinds))
        spans = list(itertools.pairwise([0, *self._shared_starts(), self.length]))
        self.phases = [Phase(a, b - a, self._name(a, b)) for a, b in spans]
        starts = [range(a, b, self._width(a, b)) for a, b in spans]
        self.phase = np.repeat(np.arange(len(spans)), list(map(len, starts)))  # of each bin
        edges = np.array([*itertools.chain(*starts), self.length])
        self.trial = (edges[:-1] + edges[1:] - 1) / 2  # the middle of each bin
        self._bins = np.repeat(np.arange(len(self.trial)), np.diff(edges))

    def has(self, column: str) -> bool:
        return any(column in p and np.isfinite(p[column]).any() for p in self.people)

    def curve(self, column: str, kind: Kind = Kind.USUAL) -> Array:
        """A row a person and a column a bin. It is NaN where they have no such trial."""
        rows = np.full((len(self.people), len(self.trial)), np.nan)
        for row, trials, kinds in zip(rows, self.people, self.kinds, strict=True):
            if column in trials:
                measured = (trials["channel"] == 1) | (column != "channel_force")
                kept = np.flatnonzero((kinds == kind) & measured & np.isfinite(trials[column]))
                totals = np.bincount(self._bins[kept], trials[column][kept], len(row))
                with np.errstate(invalid="ignore"):
                    row[:] = totals / np.bincount(self._bins[kept], minlength=len(row))
        return rows

    def _shared_starts(self) -> list[int]:
        votes, present = np.zeros((2, self.length))
        for trials, kinds in zip(self.people, self.kinds, strict=True):
            votes[phase_starts(trials, kinds)] += 1
            present[: len(kinds)] += 1
        starts: list[int] = np.flatnonzero(2 * votes > present).tolist()
        return starts if len(starts) < _MOST_PHASES else []

    def _name(self, first: int, end: int) -> str:
        some = slice(None, None, math.ceil(len(self.people) / _NAMING))
        usual = [first + np.flatnonzero(k[first:end] == Kind.USUAL) for k in self.kinds[some]]
        pairs = list(zip(self.people[some], usual, strict=True))
        return phase_name(
            {k: np.concatenate([p[k][rows] for p, rows in pairs]) for k in CONDITIONS}
        )

    def _width(self, first: int, end: int) -> int:
        longest = max(self.people, key=lambda trials: len(trials["trial"]))
        cycle = len(np.unique(longest.get("target", longest["target_deg"])[first:end]))
        cycle = cycle if cycle <= _LONGEST_PASS else 4
        return cycle * math.ceil(self.length / (cycle * _MOST_BINS))


def _reversed(trials: Table) -> Table:
    signed = (*_SIGNED, *_SIGNED_WITH_THE_BODY)
    return {name: -values if name.endswith(signed) else values for name, values in trials.items()}
