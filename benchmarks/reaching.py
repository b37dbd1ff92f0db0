"""The accuracy tables of docs/measurements.md: random reaches on ideal and on typical hardware.

Usage: python benchmarks/reaching.py [URDF HAND [START ...]]
"""

import sys
from pathlib import Path
from statistics import median

import reflex_aif as aif

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from helpers import reachable_targets, reaching
from test_robustness import ROBOTS, WORLDS


def figures(model, hand=None, start=None, **changes):
    """The median and the worst endpoint error, and the believed payload after five reaches."""
    arm = aif.load_arm(model, hand, start, changes.get("arm__base_rpy", (0, 0, 0)))
    targets = reachable_targets(arm, 30, seed=100)
    try:
        results = aif.run(reaching(targets, model, arm__hand=hand, arm__start=start, **changes))
    except aif.DivergenceError:
        return "diverged", ""
    errors = 1e3 * results.trials["endpoint_error"]
    payload = results.reach(4)["believed_payload"][-1]
    return f"{median(errors):.2f}, {errors.max():.2f}", f"{payload:z.2f}"


def row(label, *arm, **changes):
    ideal, typical = (figures(*arm, hardware__profile=p, **changes) for p in ("ideal", "typical"))
    print(f"| {label} | {ideal[0]} | {typical[0]} | {ideal[1]}, {typical[1]} |", flush=True)


if __name__ == "__main__":
    print("| | Ideal: median, worst (mm) | Typical | Payload (kg): ideal, typical |")
    print("|---|---|---|---|")
    if len(sys.argv) > 2:
        urdf, hand, *start = sys.argv[1:]
        row(Path(urdf).name, urdf, hand, [float(q) for q in start] or None)
    else:
        for model in ROBOTS:
            row(f"`{model}`", model)
        for name, world in WORLDS.items():
            row(name, "kuka", task__window=2, **world)
