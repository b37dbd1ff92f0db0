"""The likelihood of a table of reaches under each model of adaptation, and its simulation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from reflex_aif.analysis.curves import Table
from reflex_aif.analysis.participants import TRAITS
from reflex_aif.brain.visuomotor.contexts import wrapped
from reflex_aif.brain.visuomotor.learner import inform
from reflex_aif.brain.visuomotor.priors import Adaptation
from reflex_aif.compiled import Array, Record, bound, compiled, inner
from reflex_aif.errors import InputError
from reflex_aif.fitting.adapters import Angles, Ours, Pea, TwoRate, foresee, update
from reflex_aif.fitting.model import Family, Mask, Parameter, Replay
from reflex_aif.fitting.noise import (
    RETENTION,
    STATES,
    WILD,
    WILD_WIDTH,
    Straying,
    begin,
    expected,
    face,
    seen_share,
    spread,
    take_in,
    wander,
    wandering,
)
from reflex_aif.parts import Anatomy
from reflex_aif.tables.reaching import Reaches, read_reaching
from reflex_aif.tables.sheet import Sheet
from reflex_aif.world.conditions import Conditions, cursor_angle

COLUMNS = ("log_likelihood", "predicted_deg", "predicted_aim_deg", "error_deg")
STRAYING = (Parameter("planning_noise_deg", 4.0, 0.5, most=90), Parameter("drift_deg", 0.5, 1.0))


class Work(Record):
    straying: Straying
    angles: Angles


@inner
def _finish(model: Anatomy, trial: Conditions, angles: Angles) -> float:
    """Show the cursor, and learn. Returns the error that could unsettle the aim."""
    angles.cursor = wrapped(cursor_angle(trial, angles.hand)) if trial.vision else math.nan
    update(model, trial, angles)
    return angles.cursor if trial.vision and not trial.aim_straight else 0.0


@compiled
def _replay(
    models: Sequence[Anatomy],
    box: Sequence[Work],
    rows: Sequence[Conditions],
    did: Array,
    out: Array,
) -> None:
    """The rows of `did` are the hand angles, the reports, and 1 where a trial is not hidden.

    The model learns from what the person did. Where that is missing or wild, its own prediction
    stands in.
    """
    state, angles = box[0].straying, box[0].angles
    begin(state)
    for t in range(len(rows)):
        foresee(models[0], rows[t], angles)
        face(state, rows[t])
        planned, shown, log_density = angles.hand, did[2, t] != 0, 0.0
        out[1, t] = planned + expected(state, state.hand)
        out[2, t] = angles.aim + expected(state, state.report)
        out[3, t] = wrapped(did[0, t] - out[1, t])
        if not math.isnan(did[1, t]):
            noise = spread(state, state.report_noise, out[2, t])
            log_density += take_in(state, state.report, did[1, t] - out[2, t], noise, shown)[0]
        angles.hand = planned + expected(state, state.hand)
        if not math.isnan(did[0, t]):
            error, noise = wrapped(did[0, t] - angles.hand), spread(state, state.noise, angles.hand)
            density, credible = take_in(state, state.hand, error, noise, shown)
            log_density += density
            angles.hand += shown * credible * seen_share(state) * error
        out[0, t] = math.nan if math.isnan(did[0, t]) and math.isnan(did[1, t]) else log_density
        wander(state, _finish(models[0], rows[t], angles))


@compiled
def _simulate(
    models: Sequence[Anatomy],
    box: Sequence[Work],
    rows: Sequence[Conditions],
    draws: Array,
    out: Array,
) -> None:
    """`draws` has a row a trial and one more.

    Its columns are for each state, the scatter that is seen, and that of the hand and the report.
    """
    state, angles = box[0].straying, box[0].angles
    begin(state)
    for i in range(STATES):
        state.mean[i] = math.sqrt(state.covariance[i, i]) * draws[-1, i]
    for t in range(len(rows)):
        foresee(models[0], rows[t], angles)
        face(state, rows[t])
        hand = angles.hand + expected(state, state.hand)
        report = angles.aim + expected(state, state.report)
        scatter = spread(state, state.noise, hand)
        angles.hand = wrapped(hand + seen_share(state) * scatter * draws[t, -3])
        out[0, t] = wrapped(hand + scatter * draws[t, -2])
        out[1, t] = wrapped(report + spread(state, state.report_noise, report) * draws[t, -1])
        miss = _finish(models[0], rows[t], angles)
        for i in range(STATES):
            step = math.sqrt(wandering(state, i, miss)) * draws[t, i]
            state.mean[i] = RETENTION * state.mean[i] + step


@dataclass(frozen=True, eq=False)
class Reaching:
    """A model of adaptation, with the noise that all of them share."""

    kind: type[Anatomy]
    own: tuple[Parameter, ...]
    loadings: Array | None = None  # of those on independent causes, if their priors go together

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return *self.own, *STRAYING

    @cached_property
    def correlation(self) -> Array | None:
        if self.loadings is None:
            return None
        units, whole = self.loadings / np.linalg.norm(self.loadings, axis=1)[:, None], len(self.own)
        correlation = np.eye(len(self.parameters))
        correlation[:whole, :whole] = units @ units.T
        return correlation

    def replay(self, person: Reaches, hidden: Mask) -> Replay:
        did = np.array([person.hand_angle_deg, person.reported_aim_deg, ~hidden])
        out = np.empty((len(COLUMNS), len(hidden)))
        run, table = self._runner(_replay, person, did, out), dict(zip(COLUMNS, out, strict=True))
        return lambda values: run(values) or table

    def simulate(
        self, values: Sequence[float], person: Reaches, random: np.random.Generator
    ) -> Reaches:
        """What was missing stays so."""
        count = len(person.rows)
        angles, draws = np.empty((2, count)), random.normal(size=(count + 1, STATES + 3))
        draws[:, -2], wild = draws[:, -3], random.random((count + 1, 2)) < WILD
        draws[:, -2:][wild] = WILD_WIDTH * random.standard_cauchy(wild.sum())
        draws[wild[:, 0], -3] = 0.0
        self._runner(_simulate, person, draws, angles)(values)
        hand, aim = angles + 0 * np.array([person.hand_angle_deg, person.reported_aim_deg])
        return replace(person, hand_angle_deg=hand, reported_aim_deg=aim)

    def changes(self, values: Sequence[float]) -> dict[str, Any]:
        pairs = zip(self.parameters, values, strict=True) if self.kind is Ours else ()
        return {f"controller.{p.name}": v for p, v in pairs if p.name in Adaptation.model_fields}

    def _runner(self, loop: Any, person: Reaches, *arrays: Array) -> Any:
        """What plays the person's trials from the start, with any values."""
        models, work = self.kind.new(), Work.new()
        keys = cast(Any, models)[0][0]
        if self.kind is Ours:
            inform(keys.learner, Adaptation(), learns=True)
            keys = keys.learner.priors
        memory, straying = np.asarray(models).view(np.uint8), work[0].straying
        straying.report_noise = Adaptation().report_noise_deg
        naive, play = memory.copy(), bound(loop, models, work, person.rows, *arrays)

        def run(values: Sequence[float]) -> None:
            memory[:] = naive
            *own, straying.noise, straying.drift = values
            for parameter, value in zip(self.own, own, strict=True):
                keys[parameter.name] = value
            play()

        return run


def _ours(*names: str) -> Reaching:
    """Under the priors of the simulated population."""
    traits = [TRAITS[f"controller.{name}"] for name in names]
    ways = sorted({way for trait in traits for way in trait})
    loadings = np.array([[trait.get(way, 0.0) for way in ways] for trait in traits])
    own = (
        Parameter(name, getattr(Adaptation(), name), spread, most=Adaptation.bounds(name)[1])
        for name, spread in zip(names, np.linalg.norm(loadings, axis=1).tolist(), strict=True)
    )
    return Reaching(Ours, tuple(own), loadings)


def _read(sheet: Sheet) -> list[Reaches]:
    sheet.require("target_deg", "hand_angle_deg")
    cure = "The models are of a cursor, and not of forces. Remove those trials"
    sheet.refuse(sheet.numbers("curl", default=0) != 0, "curl", cure)
    sheet.refuse(sheet.flags("channel"), "channel", cure)
    if np.isnan(sheet.numbers("hand_angle_deg")).all():
        raise InputError(f"{sheet.source}: hand_angle_deg is empty. Give what the people did")
    return read_reaching(sheet)


def _observed(person: Reaches) -> Table:
    return {"hand_angle_deg": person.hand_angle_deg, "reported_aim_deg": person.reported_aim_deg}


_TWO_RATE = (
    Parameter("fast_retention", 0.8, 1.5, "logit"),
    Parameter("fast_rate", 0.1, 1.5, "logit"),
    Parameter("slow_retention", 0.995, 1.5, "logit"),
    Parameter("slow_rate", 0.02, 1.5, "logit"),
)
_PEA = (
    Parameter("retention", 0.99, 1.5, "logit"),
    Parameter("rate", 0.1, 1.5),
    Parameter("felt_spread_deg", 11.1, 1.0),
    Parameter("cursor_spread_growth", 0.309, 1.0),
)
MODELS = {
    "reflex-aif": _ours("adaptation_rate", "adaptation_limit_deg", "reluctance"),
    "two-rate": Reaching(TwoRate, _TWO_RATE),
    "pea": Reaching(Pea, _PEA),
}
REACHING = Family("reaching", _read, MODELS, _observed, "error_deg")
