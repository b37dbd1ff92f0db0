"""Refit the simulated population to tables of reaches, and to some published figures.

Usage: python benchmarks/population.py [--check] TABLE.csv ...

It prints how far each group's mean curve is from the model's, and the fitted values. Those of
[controller] can go in a scene. With --check the defaults are only measured.

Simulated people play each group's schedules. The fit minimises the squared error of their mean
curve, in cycles of four trials, and of the published figures. It also penalises any sharp change
with the rotation's size. docs/studies.md says what the defaults were fitted to.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import approx_fprime, least_squares
from scipy.special import expit, logit

import reflex_aif as aif
from reflex_aif.analysis.bodiless import without_body
from reflex_aif.analysis.participants import TRAITS, parameters_of, participant
from reflex_aif.scene.schedule import place_targets, schedule_of
from reflex_aif.tables.reaching import read_reaching

PEOPLE, CYCLE = 34, 4
RANGES = {
    "cursor_spread_deg": (0.3, 8),
    "cursor_spread_growth": (0.03, 1),
    "hit_discount": (0.05, 0.9),
    "adaptation_limit_deg": (15, 110),
    "prediction_spread_deg": (1, 40),
    "aim_expectancy": (0.01, 1),
    "fast_rate": (0.01, 1),
    "slow_rate": (0.005, 0.9),
    "fast_retention": (0.3, 0.99),
    "slow_retention": (0.97, 0.9999),
    "habituation_deg": (10, 1e4),
    "own_error_deg": (3, 40),
    "rotation_size_deg": (10, 70),
    "rotation_drift_deg": (0.3, 20),
    "rotation_hazard": (0.001, 0.3),
    "reluctance": (2, 500),
    "patience": (10, 1e4),
    "report_factor": (1, 50),
    "spread of reluctance": (0.5, 2.5),
}
CLAMPS = {2: 10.2, 4: 14.8, 8: 18.6, 16: 18.4, 32: 13.6, 64: 6.4, 95: 5.7}  # Zhang et al. 2024
SCENE = aif.load_scene("rotation")


def protocol(*blocks, directions=(45, 135, 225, 315)):
    """Its rows, after 40 plain trials. A block is its length and its keys."""
    blocks = [{"trials": 40}, *({"trials": count} | keys for count, keys in blocks)]
    rows = schedule_of(aif.load_scene(SCENE, {"blocks": blocks})).rows
    angles = np.radians(np.resize(directions, len(rows)))
    place_targets(rows, 0.08 * np.column_stack([np.cos(angles), np.sin(angles)]), 0.003)
    return [(rows, 1.0)]


def turn(angle):
    return {"rotation_deg": -angle}


def clamp(angle):
    return {"clamp_deg": -angle}


BETWEEN = (40, {"vision": False}), (200, {})
PROTOCOLS = {size: protocol((320, clamp(size))) for size in (*CLAMPS, 135)} | {
    "savings": protocol((200, turn(45)), *BETWEEN, (200, turn(45))),
    "relearning": protocol((400, clamp(15)), *BETWEEN, (400, clamp(15)), BETWEEN[0]),
    "abrupt": protocol((264, turn(60)), directions=(45, 90, 135)),
    "stepped": protocol(*((66, turn(a)) for a in (15, 30, 45, 60)), directions=(45, 90, 135)),
}
LADDER = [protocol((80, turn(a)), directions=(60, 80, 100, 120)) for a in range(20, 72, 2)]


def read_groups(paths):
    """Each group's schedules with their signs, and its hand angles and reports against the turn."""
    groups = defaultdict(list)
    for path in map(Path, paths):
        for person in read_reaching(path):
            groups[person.group or str(path)].append(person)
    for name, people in groups.items():
        count = min(len(person.rows) for person in people) // CYCLE * CYCLE
        turns = [p.rows["rotation_deg"].sum() + np.nansum(p.rows["clamp_deg"]) for p in people]
        signs = np.where(np.array(turns) > 0, -1.0, 1.0)
        hands = signs[:, None] * [person.hand_angle_deg[:count] for person in people]
        aims = signs[:, None] * [person.reported_aim_deg[:count] for person in people]
        schedules = [(p.rows[:count], sign) for p, sign in zip(people, signs, strict=True)]
        groups[name] = schedules, hands, aims
    return groups


def population(values):
    keys = {f"controller.{key}": value for key, value in values.items() if " " not in key}
    scene = aif.load_scene(SCENE, keys)
    traits = {**TRAITS, "controller.reluctance": {"aiming": values["spread of reluctance"]}}
    changes = [participant(scene, number, traits) for number in range(PEOPLE)]
    return [(parameters_of(scene, own), own["seed"]) for own in changes]


def play(people, schedules):
    """The hand, the aim and the implicit part, each indexed [person, trial]."""
    played = []
    for i, (parameters, seed) in enumerate(people):
        rows, sign = schedules[i % len(schedules)]
        table = without_body(parameters, rows, seed)
        played.append([sign * table[f"{part}_deg"] for part in ("hand_angle", "aim", "implicit")])
    return np.transpose(played, (1, 0, 2))


def curve(angles):
    """The mean over people, in cycles. NaN where no one has a value."""
    cycles = np.ma.masked_invalid(angles).reshape(len(angles), -1, CYCLE)
    return cycles.mean(axis=(0, 2)).filled(np.nan)


def errors(values, groups):
    """By name: the errors in degrees, and the weight of their root mean square."""
    people, found = population(values), {}
    for name, (schedules, hands, reports) in groups.items():
        hand, aim, _ = play(people, schedules)
        found[name] = curve(hand) - curve(hands), 0.8
        if (asked := np.isfinite(reports).any(axis=0)).any():
            found[f"{name}, reports"] = curve(np.where(asked, aim, np.nan)) - curve(reports), 0.4
            spreads = [np.nanmean(x[:, asked][:, -20:], axis=1).std() for x in (aim, reports)]
            found[f"{name}, spread of the late aim"] = np.diff(spreads), 0.25
    runs = {name: play(people, schedules) for name, schedules in PROTOCOLS.items()}
    drift, theirs = np.array([runs[size][0, :, -40:].mean() for size in CLAMPS]), [*CLAMPS.values()]
    found["clamp sizes, scaled"] = drift * (drift @ theirs) / (drift @ drift) - theirs, 2.5
    found["clamp of 135°, above 2.3°"] = [max(runs[135][0, :, -40:].mean() - 2.3, 0)], 2
    hand = runs["savings"][0]  # Avraham et al. 2021, as is the relearning
    stages = [hand[:, first : first + 16].mean() for first in (44, 484, 224, 664)]
    found["savings"] = np.subtract(stages, (15.3, 36.5, 41, 41)), 0.8
    found["spread of early learning"] = [hand[:, 44:60].mean(axis=1).std() - 16.1], 0.15
    first, second = (runs["relearning"][0, :, at : at + CYCLE].mean() for at in (440, 1080))
    found["relearning"] = [first - 24.8, first - second - 5.0], 1.1
    abrupt, stepped = (runs[name][:, :, -12:].mean(axis=(1, 2)) for name in ("abrupt", "stepped"))
    more = stepped - abrupt  # Albert et al. 2022
    found["in steps: as much in all"] = [more[0]], 0.45
    found["in steps: 10° less aim"] = [more[1] + 10], 0.15
    found["in steps: 80% more implicit"] = [more[2] - 0.8 * abrupt[2]], 0.16
    middle = SCENE.controller.model_copy(update=values | {"planning_noise_deg": 0.0})
    ladder = [curve(play([(middle, 0)], schedules)[0]) for schedules in LADDER]
    bends = abs(np.diff(ladder, 2, axis=0)).max(axis=0)
    found["bend over 2° of rotation, above 0.7°"] = (bends - 0.7).clip(0), 4
    return {name: (np.ma.masked_invalid(e).compressed(), w) for name, (e, w) in found.items()}


def refit(start, groups):
    """Least squares, with a weak pull toward the middle of each range."""
    low, high = np.log([*RANGES.values()]).T

    def values(x):
        return dict(zip(RANGES, np.exp(low + (high - low) * expit(x)).tolist(), strict=True))

    def residuals(x):
        weighted = [w * e / len(e) ** 0.5 for e, w in errors(values(x), groups).values()]
        return np.concatenate([*weighted, 0.15 * x])

    x = logit(((np.log([start[key] for key in RANGES]) - low) / (high - low)).clip(0.02, 0.98))
    fit = least_squares(residuals, x, lambda x: approx_fprime(x, residuals, 0.02), ftol=3e-3)
    return values(fit.x)


if __name__ == "__main__":
    tables = read_groups(word for word in sys.argv[1:] if word != "--check")
    chosen = {key: getattr(SCENE.controller, key) for key in RANGES if " " not in key}
    chosen["spread of reluctance"] = TRAITS["controller.reluctance"]["aiming"]
    if "--check" not in sys.argv:
        chosen = refit(chosen, tables)
    for name, (error, _) in errors(chosen, tables).items():
        print(f"# {name}: {np.sqrt(np.mean(error**2)):.1f}° RMS")
    print("[controller]")
    for key, value in chosen.items():
        print(f"# σ of the logarithm, {key}: {value:.2f}" if " " in key else f"{key} = {value:.4g}")
