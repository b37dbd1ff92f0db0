"""Random poses from the whole of the joints' ranges, on typical hardware.

Usage: python benchmarks/poses.py [URDF HAND]
"""

import sys

import numpy as np

import reflex_aif as aif

COUNT = 100

print("| Arm | Within 1 mm and 0.5° | Median error (mm) | Median error (°) |\n|---|---|---|---|")
own = dict(zip(("model", "hand"), sys.argv[1:], strict=False))
for section in [own] if own else [{"model": name} for name in ("kuka", "panda", "xarm6")]:
    arm, model = aif.load_arm(**section), section["model"]
    span = np.maximum(arm.lower, -np.pi), np.minimum(arm.upper, np.pi)
    postures = np.random.default_rng(1).uniform(*span, (COUNT, arm.joints))
    targets = [
        {"position": arm.hand_position(q).tolist(), "rpy": arm.hand_rpy(q).tolist()}
        for q in postures
    ]
    scene = {"arm": section, "hardware": {"profile": "typical"}, "targets": targets}
    trials = aif.run(scene, {"task.trials": COUNT, "task.order": "cycle"}).trials
    mm, degrees = 1e3 * trials["endpoint_error"], np.degrees(trials["orientation_error"])
    met = ((mm < 1) & (degrees < 0.5)).sum()
    print(f"| `{model}` | {met} of {COUNT} | {np.median(mm):.2f} | {np.median(degrees):.3f} |")
