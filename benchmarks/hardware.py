"""The controller on realistic hardware: tracking, inference, sensor faults and limits.

Usage: python benchmarks/hardware.py
"""

import sys
from pathlib import Path

import numpy as np

import reflex_aif as aif

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
import trials
from plant import FIGURES

ROBOTS = ("kuka", "panda", "xarm6")


def table(title, header, rows):
    print(f"\n{title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def main_job():
    results = aif.run()
    cut = aif.run(changes={"task.trials": 1, "lesions.reflex_gain": 0})
    shares = (100 * trials.reflex_share(results, trial) for trial in (0, -1))
    yield results.summary["hits"], *shares, 1e3 * cut.trials["endpoint_error"][0]


def tracking():
    cases = {
        "panda": {},
        "panda, force sense": {"sensing": lambda body: body.senses(force=True)},
        "panda, 250 Hz": {"rate": 250},
        "kuka": {"model": "kuka"},
        "xarm6": {"model": "xarm6"},
    }
    for name, changes in cases.items():
        done, controller = trials.practise(count=12, **changes)
        truth, beliefs = FIGURES[changes.get("model", "panda")], controller.beliefs
        yield (
            name,
            1e3 * max(reach.path_error for reach in done[8:]),
            max(reach.torque_change for reach in done[8:]),
            *(
                " ".join(f"{ratio:.2f}" for ratio in beliefs[cause].mean / truth[key])
                for cause, key in (("rotor_inertia", "rotors"), ("friction", "friction"))
            ),
        )


def weighing():
    for model in ROBOTS:
        runs = [trials.weighing(model, seed) for seed in range(40)]
        inside = sum(abs(belief.mean - truth) < 1.645 * belief.sd for truth, belief in runs)
        yield model, inside, max(belief.sd for _, belief in runs)


def frozen_encoders():
    for model in ROBOTS:
        for joint in range(aif.load_arm(model).joints):
            off, error, faults = trials.frozen_encoder(model, joint, camera=True)
            blind, _, outcome = trials.frozen_encoder(model, joint, camera=False)
            noticed = "stopped" if isinstance(faults, aif.SensorFault) else bool(faults)
            stopped = isinstance(outcome, aif.SensorFault)
            yield model, joint, noticed, 1e3 * off, 1e3 * error, stopped, 1e3 * blind


def false_alarms():
    for model, runs in zip(ROBOTS, (7, 7, 6), strict=True):
        counts = np.zeros(3, int)
        for seed in range(runs):
            try:
                results, faults = trials.pushed(model, 50, seed)
            except aif.SensorFault as fault:
                results, faults = fault.results, [fault]
            counts += results.summary["trials"], results.summary["hits"], len(faults)
        yield model, *counts


def stretches():
    for model in ROBOTS:
        results = trials.stretched(model, 200, seed=1)
        easy, false_starts = results.trials["hit"][1::2].sum(), results.summary["false_starts"]
        yield model, easy, false_starts, trials.top_speed(results)


if __name__ == "__main__":
    table(
        "The main job",
        ("Hits", "Reflex share, first (%)", "Last (%)", "First error with reflexes cut (mm)"),
        main_job(),
    )
    table(
        "A MuJoCo plant with an unknown 0.7 kg: the worst of reaches 9 to 12",
        ("Arm", "Path error (mm)", "Torque change (N m)", "Rotors / truth", "Friction / truth"),
        tracking(),
    )
    table(
        "The payload after three reaches, in 40 runs",
        ("Arm", "In the 90% interval", "Largest spread (kg)"),
        weighing(),
    )
    table(
        "An encoder frozen in mid-reach, with a camera and then without",
        ("Arm", "Joint", "Noticed", "Off path (mm)", "At end (mm)", "Stopped", "Off path (mm)"),
        frozen_encoders(),
    )
    table("Healthy trials, half pushed", ("Arm", "Trials", "Hits", "False alarms"), false_alarms())
    table(
        "200 targets near or past full stretch",
        ("Arm", "Easy targets hit next", "False starts", "Top speed / rated"),
        stretches(),
    )
