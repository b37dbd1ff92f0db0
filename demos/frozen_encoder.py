"""A frozen encoder: the brain notices, stops trusting it, and goes on by what it sees.

The encoder of one joint freezes in mid-reach. With a camera, the brain infers that joint's angle
from the seen hand and its own drive. With none it cannot go on, and raises `SensorFault`.
"""

from pathlib import Path

import reflex_aif
from reflex_aif.view.body import plot_fault
from reflex_aif.view.style import figure

CASES = {"With a camera": {}, "With no camera": {"camera": None}}


def main(path: Path, gui: bool) -> None:
    scene = reflex_aif.load_scene("frozen-encoder")
    arm, joint = reflex_aif.load_arm(scene.arm.model), scene.faults[0].joint
    if gui:
        reflex_aif.watch(scene)

    with figure(path, 12, 7) as canvas:
        canvas.suptitle("An encoder freezes in mid-reach", size=15, weight="bold")
        panels = canvas.subplots(2, sharex=True)
        for axes, (name, changes) in zip(panels, CASES.items(), strict=True):
            try:
                results = reflex_aif.run(scene, changes)
                outcome = f"{results.summary['hits']} of {scene.task.trials} reaches hit"
            except reflex_aif.SensorFault as fault:
                results = fault.results
                outcome = f"it stops at {results.trace['time'][-1]:.2f} s"
            plot_fault(axes, results, arm, joint)
            axes.set_title(f"{name}, {outcome}")
            print(f"{name}, {outcome}")
    print(f"Saved {path}")


if __name__ == "__main__":
    from _launcher import launch

    launch(main, gui=True)
