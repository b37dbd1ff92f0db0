"""The tables that compare controllers in docs/measurements.md.

Usage: python benchmarks/comparison.py [--jobs N] [--ours] [TABLE ...]

A table is `all` (every baseline on the scene delay) or `scenes` (adaptive computed torque on each
disturbance). `--ours` leaves the baselines out, whose figures do not depend on our controller.
"""

import argparse
from functools import cache

import reflex_aif as aif

OURS, RIVAL = "reflex-aif", "adaptive-torque"
PEERS = ("aic", "reaic", "u-aic", "operational-space")
SCENES = {
    "payload": "3 kg",
    "wrong-masses": "Links 30% heavier",
    "delay": "20 ms and 1 kg",
    "noise": "0.0005 rad, 30 ms and 1 kg",
    "push": "40 N for 0.1 s, on every other reach",
}
ERRORS = ("rms_path_error", "first_path_error", "later_path_error")


@cache
def played(scene, name, jobs):
    comparison = aif.compare(scene, only=name, jobs=jobs)
    return comparison.rows[name], comparison.torque_change_bound


def millimetres(measures, *names):
    return [f"{1e3 * getattr(measures, name):.3g}" for name in names]


def change(row, bound):
    return f"{row.measures.torque_change:.2f}" + " (over)" * row.exceeds(bound)


def line(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    line(*cells)
    print("|" + "---|" * len(cells))


def every_baseline(names, jobs):
    errors = "Path error (mm)", "First reach", "Later reaches", "Final error (mm)"
    heading("Controller", *errors, "Settled", "Effort (N m)", "Torque change (N m)")
    for name in names:
        row, bound = played("delay", name, jobs)
        if m := row.measures:
            errors = millimetres(m, *ERRORS, "final_error")
            line(f"`{name}`", *errors, m.settled, f"{m.effort:.1f}", change(row, bound))
        else:
            line(f"`{name}`", row.failure)


def every_scene(names, jobs):
    errors = "Path error (mm)", "First reach", "Later reaches"
    heading("Scene", "Disturbance", *errors, "Torque change (N m)")
    for scene, disturbance in SCENES.items():
        figures = [
            [*millimetres(row.measures, *ERRORS), change(row, bound)]
            if row.measures
            else ["diverged"] * 4
            for row, bound in (played(scene, name, jobs) for name in names)
        ]
        line(f"`{scene}`", disturbance, *map(" / ".join, zip(*figures, strict=True)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["scenes", "all"], metavar="TABLE")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--ours", action="store_true")
    options = parser.parse_args()
    tables = {"scenes": (every_scene, [RIVAL]), "all": (every_baseline, [*PEERS, RIVAL])}
    if set(options.tables) - tables.keys():
        parser.error("the tables are scenes and all")
    for table, baselines in map(tables.get, options.tables):
        table([OURS] if options.ours else [OURS, *baselines], options.jobs)
        print()
