"""The fit to tables of reaches: prediction of held-out trials, recovery, and speed.

Usage: python benchmarks/fitting.py recovery | speed | TABLE.csv ...
"""

import sys
import time

import numpy as np
from scipy.optimize import least_squares

import reflex_aif as aif
from reflex_aif.tables.reaching import read_reaching

# Trials, rotation and clamp. A clamp shows the map alone, and a large rotation the aim.
BLOCKS = (
    (40, 0, None),
    (160, 0, 8),
    (80, 0, None),
    (160, -60, None),
    (80, 0, None),
    (80, 45, None),
)
ROTATION, CLAMP = np.repeat(np.array(BLOCKS, float)[:, 1:], [b[0] for b in BLOCKS], axis=0).T
SCHEDULE = {
    "target_deg": np.resize([45, 135, 225, 315], len(CLAMP)),
    "rotation_deg": ROTATION,
    "clamp_deg": CLAMP,
}


def simulated(schedule, people):
    group = aif.run_group(schedule, people, {"seed": 1}, body=False)
    return group, {key: group.trials[key] for key in ("participant", *schedule, "hand_angle_deg")}


def recovery():
    """Of the simulator's own people, and then of every model from the fits to them."""
    group, table = simulated(SCHEDULE, 100)
    done = aif.fit(table, recovery=True)
    ours = {key: values[done.fits["model"] == "reflex-aif"] for key, values in done.fits.items()}
    for key in done.changes(0):
        name, true = key.partition(".")[2], np.array([p.changes[key] for p in group.participants])
        covered = (ours[f"{name}_low"] <= true) & (true <= ours[f"{name}_high"])
        r = np.corrcoef(np.log([true, ours[name]]))[0, 1]
        print(f"{name}: r = {r:.2f}, {covered.mean():.0%} covered")
    print("Least BIC:", {name: own["best_by_bic"] for name, own in done.summary["models"].items()})
    for name, own in done.summary["recovery"].items():
        print(name, own["picked"])
        for key, found in own["parameters"].items():
            print(f"  {key}:", {word: round(value, 2) for word, value in found.items()})


def speed():
    schedule = {key: np.resize(values, 900) for key, values in SCHEDULE.items()}
    for people in (1, 3, 30):  # the first compiles
        table, began = simulated(schedule, people)[1], time.process_time()
        aif.fit(table, jobs=1)
        print(f"{people} of 900 trials: {(time.process_time() - began) / people:.2f} s each")


def two_rates(values, rows, hand):
    """The textbook model. It learns from these hand angles, or from its own where they are NaN."""
    fast = slow = 0.0
    predicted = []
    for turn, clamp, seen, did in zip(*rows, hand, strict=True):
        predicted.append(fast + slow)
        error = (turn + (did if did == did else fast + slow) if clamp != clamp else clamp) * seen
        fast, slow = values[0] * fast - values[1] * error, values[2] * slow - values[3] * error
    return np.array(predicted)


def plain_error(person, fed):
    """Of a least-squares fit, on every fifth trial."""
    hidden = np.arange(len(person.rows)) % 5 == 4
    known, hand = ~hidden & np.isfinite(person.hand_angle_deg), person.hand_angle_deg
    rows = [person.rows[key].tolist() for key in ("rotation_deg", "clamp_deg", "vision")]
    given = np.where(known & fed, hand, np.nan).tolist()

    def errors(values):
        return two_rates(values.tolist(), rows, given) - hand

    starts = (0.7, 0.1, 0.99, 0.02), (0.95, 0.05, 0.999, 0.005)
    fits = [least_squares(lambda x: errors(x)[known], x, bounds=(0, 1), ftol=1e-4) for x in starts]
    return np.sqrt(np.nanmean(errors(min(fits, key=lambda fit: fit.cost).x)[hidden] ** 2))


def held_out(path):
    done, people = aif.fit(path), read_reaching(path)
    errors = done.fits["held_out_error"].reshape(len(people), -1)
    rivals = dict(zip(list(done.models)[1:], errors[:, 1:].T, strict=True))
    for fed in (False, True):
        rivals[f"plain, fed {'their' if fed else 'its'} errors"] = [
            plain_error(p, fed) for p in people
        ]
    print(path, {name: f"{np.mean(errors[:, 0] < own):.0%}" for name, own in rivals.items()})
    print(
        "  least BIC:", {name: own["best_by_bic"] for name, own in done.summary["models"].items()}
    )


if __name__ == "__main__":
    for word in sys.argv[1:]:
        {"recovery": recovery, "speed": speed}.get(word, lambda word=word: held_out(word))()
