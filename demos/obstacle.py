"""Keeping clear: the arm goes round a ball that it sees, and stops short of a target in a box.

A prior brakes each link's approach to each obstacle. Where that would hold the hand back, the brain
imagines a few detours and takes the smoothest. If none arrives, it goes as far as is clear.
"""

import itertools
from pathlib import Path

import numpy as np
from matplotlib.patches import Circle
from scipy.spatial import ConvexHull

import reflex_aif
from reflex_aif.misses import Miss
from reflex_aif.view.arm import draw_arm, draw_stage, skeleton
from reflex_aif.view.style import colour, figure

VIEWS = {
    "from above": np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1.0]]),
    "from the front": np.array([[0, 0, 1.0], [1, 0, 0], [0, 1, 0]]),
}
CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


def main(path: Path, gui: bool) -> None:
    if gui:
        reflex_aif.watch("obstacle", speed=0.5)
    results = reflex_aif.run("obstacle")
    scene, trials = results.scene, results.trials
    arm, (ball, box) = reflex_aif.load_arm(scene.arm.model), scene.obstacles
    corners = box.position + CORNERS * box.size
    reaches = [results.reach(trial) for trial in range(scene.task.trials)]
    outcomes = []
    for target, error, cause in zip(
        scene.targets, trials["endpoint_error"], trials["miss_cause"], strict=True
    ):
        verdict = Miss(cause).name.lower() if cause else "hit"
        outcomes.append(f"The target {target.name}: {verdict}, {1000 * error:.2f} mm off")
    print(*outcomes, sep="\n")

    with figure(path, 14, 7) as canvas:
        canvas.suptitle("The arm keeps clear of what it sees", size=15, weight="bold")
        for axes, (name, view) in zip(canvas.subplots(1, 2), VIEWS.items(), strict=True):
            page, outline = view[:, :2], corners @ view[:, :2]
            hands = [reach["hand_position"] for reach in reaches]
            draw_stage(axes, np.vstack([skeleton(arm, arm.start), corners, *hands]), view)
            axes.add_patch(Circle(ball.position @ page, ball.radius, color=colour(3), alpha=0.6))
            axes.fill(*outline[ConvexHull(outline).vertices].T, color=colour(3), alpha=0.35)
            draw_arm(axes, arm, arm.start, view, strength=0.25)
            for i, (reach, target) in enumerate(zip(reaches, scene.targets, strict=True)):
                straight = np.array([hands[i][0], target.position]) @ page
                draw_arm(axes, arm, reach["joint_position"][-1], view, strength=0.7)
                axes.plot(*straight.T, ":o", color=colour(i), markevery=[1], zorder=4)
                axes.plot(*(hands[i] @ page).T, color=colour(i), lw=2, zorder=4, label=outcomes[i])
            axes.set(title=f"Seen {name}", xlabel="The straight paths are dotted")
        canvas.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    print(f"Saved {path}")


if __name__ == "__main__":
    from _launcher import launch

    launch(main, gui=True)
