"""The figures of carrying and heft in docs/measurements.md.

Usage: python benchmarks/carrying.py [TRIALS]
"""

import sys
import time

import numpy as np

import reflex_aif as aif

TRIALS = int(sys.argv[1]) if sys.argv[1:] else 100
HEFTS = {
    "`efe`": {},
    "`exact`": {"heft.agent": "exact"},
    "`greedy`": {"heft.agent": "greedy"},
    "`efe`, with `load_inference_lost`": {"lesions.load_inference_lost": True},
    "`efe`, on ideal hardware": {"hardware.profile": "ideal"},
    "`efe`, with a noise of 0.001 rad": {"proprioception.noise": 0.001},
}


def timed(scene, changes):
    changes = {"task.trials": TRIALS, "seed": 100} | changes
    with aif.Simulation(aif.load_scene(scene, changes)) as simulation:
        simulation.step(3000)  # to compile
        began = time.process_time()
        results = simulation.run()
        return results, (simulation.time - 3) / (time.process_time() - began)


print("| Arm | Placed | Worst error (mm) | Error of the felt mass (kg RMS) | Times real time |")
for model in ("kuka", "panda", "xarm6"):
    results, speed = timed("pick-and-place", {"arm.model": model})
    trials = results.trials
    felt = np.sqrt(np.nanmean((trials["felt_mass"] - trials["cube_mass"]) ** 2))
    print(
        f"| `{model}` | {trials['hit'].sum()} of {TRIALS} "
        f"| {1e3 * trials['endpoint_error'].max():.2f} | {felt:.3f} | {speed:.0f} |",
        flush=True,
    )

print("| Agent | Heavy box delivered | Lifts a trial | Earnings a trial | Felt spread (kg) |")
for name, changes in HEFTS.items():
    results, _ = timed("heft", changes)
    summary, spread = results.summary, np.nanmedian(results.trials["felt_mass_sd"])
    print(
        f"| {name} | {summary['hits']} of {TRIALS} | {summary['lifts'] / TRIALS:.2f} "
        f"| {summary['earnings'] / TRIALS:.2f} | {spread:.3f} |",
        flush=True,
    )
