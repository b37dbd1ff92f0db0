"""Savings: a turned cursor is learnt faster the second time, even after a washout.

One simulated person meets a 45° rotation, washes it out, and meets it again. The implicit map
learns it slowly both times. The aim comes from a belief about whether the cursor is turned, and a
turn that has lasted before is trusted sooner. With no aim there are no savings.
"""

from pathlib import Path

import reflex_aif
from reflex_aif.view.learning import plot_learning
from reflex_aif.view.style import figure

TURNED = {"trials": 80, "rotation_deg": -45}
BLOCKS = [{"trials": 8}, TURNED, {"trials": 60}, TURNED]
CASES = {"With an aim": True, "With only the implicit map": False}


def main(path: Path, gui: bool) -> None:
    scene = reflex_aif.load_scene("rotation", {"blocks": BLOCKS, "task.corrections": False})
    if gui:
        for aim in CASES.values():
            reflex_aif.watch(scene, {"controller.aim": aim}, speed=4)

    with figure(path, 12, 4.5) as canvas:
        canvas.suptitle("A rotation is learnt faster the second time", size=15, weight="bold")
        panels = canvas.subplots(1, 2, sharey=True)
        for axes, (name, aim) in zip(panels, CASES.items(), strict=True):
            results = reflex_aif.run(scene, {"controller.aim": aim})
            plot_learning(axes, results.scene, [results.trials], "hand_angle_deg")
            axes.set(title=name, ylim=(-18, 55))
            angle, block = results.trials["hand_angle_deg"], results.trials["block"]
            first, second = (angle[block == i][4:20].mean() for i in (1, 3))
            print(
                f"{name}: {first:.1f}° in turned reaches 5 to 20, and {second:.1f}° the next time"
            )
    print(f"Saved {path}")


if __name__ == "__main__":
    from _launcher import launch

    launch(main, gui=True)
