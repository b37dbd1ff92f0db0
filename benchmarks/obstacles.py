"""For docs/measurements.md: random reaches with a ball of 7 cm radius on the straight path.

Each is the first reach of a new brain on typical hardware. PyBullet's own meshes judge its trace.

Usage: python benchmarks/obstacles.py [REACHES [MODEL ...]]
"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from meshes import Judge, past_ball


def row(model, count):
    figures = []
    with Judge(model) as judge:
        for target, centre in judge.cases(count, seed=100):
            results = past_ball(model, target, centre)
            postures, trial = results.trace["joint_position"], results.trials
            gaps = judge.gap(postures, centre), judge.own_gap(postures[::4])
            figures.append((trial["hit"][0], trial["endpoint_error"][0], *gaps))
    hit, error, gap, own = np.transpose(figures)
    print(
        f"| `{model}` | {hit.sum():.0f} of {count} | {1e3 * np.median(error):.2f} "
        f"| {(np.minimum(gap, own) <= 0).sum()} | {1e3 * gap.min():.1f} |",
        flush=True,
    )


if __name__ == "__main__":
    print("| Arm | Arrived | Median error (mm) | Touched | Least gap to the ball (mm) |")
    print("|---|---|---|---|---|")
    for name in sys.argv[2:] or ("kuka", "panda", "xarm6"):
        row(name, int(sys.argv[1]) if sys.argv[1:] else 100)
