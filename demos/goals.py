"""Four goals beyond a point: a pose, via-points, a stream, and a target that is only seen.

Each is another prior on the hand. The reflexes are the same, and the hardware is typical.
"""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

import reflex_aif
from reflex_aif.view.style import INK, colour, figure


def pose(axes: Axes) -> str:
    results, arm = reflex_aif.run("pose", {"task.trials": 3}), reflex_aif.load_arm("kuka")
    for trial in range(3):
        reach = results.reach(trial)
        hand = 100 * reach["hand_position"][::6, 1:]
        tool = np.array([arm.hand_rotation(q)[1:, 2] for q in reach["joint_position"][::6]])
        axes.plot(*hand.T, color=colour(trial), label=results.scene.targets[trial].name)
        axes.quiver(*hand.T, *tool.T, color=colour(trial), scale=16, width=0.004)
    worst = np.degrees(results.trials["orientation_error"].max())
    return f"A pose, within {worst:.3f}° (arrows are the tool)"


def via_points(axes: Axes) -> str:
    results = reflex_aif.run("via-points", {"task.trials": 2})
    for trial, target in enumerate(results.scene.targets):
        hand = 100 * results.reach(trial)["hand_position"][::3, 1:]
        axes.plot(*hand.T, ".", color=colour(trial), label=f"{target.name}, every 30 ms")
        axes.plot(*100 * np.array(target.via)[:, 1:].T, "o", color=INK, mfc="none", ms=11)
    return f"Via-points, passed within {1000 * results.trials['via_error'].max():.2f} mm"


def stream(axes: Axes) -> str:
    with reflex_aif.Simulation(reflex_aif.load_scene("one-reach", {"task.hold_time": 5})) as run:
        angle = np.pi * np.arange(400) / 100
        sin, cos = np.sin(angle), np.cos(angle)
        goals, hands = run.world.hand_position + 0.1 * np.c_[0 * sin, sin, cos - 1], []
        for goal, velocity in zip(goals, 0.1 * np.pi * np.c_[0 * sin, cos, -sin], strict=True):
            hands.append(run.world.hand_position)
            run.controller.follow(goal, velocity)
            run.step(10)
    axes.plot(*100 * np.array(hands)[:, 1:].T, color=colour(0), lw=4, label="hand")
    axes.plot(*100 * goals[:200, 1:].T, "--", color=INK, lw=1, label="goal, at 100 Hz")
    error = np.sqrt(np.square(hands - goals)[200:].sum(axis=1).mean())
    return f"A streamed circle, within {1000 * error:.2f} mm RMS on its second lap"


def moving_target(axes: Axes) -> str:
    results = reflex_aif.run("moving-target", {"task.trials": 2})
    for trial, target in enumerate(results.scene.targets):
        reach = results.reach(trial)
        places = target.position + np.outer(reach["time"] - reach["time"][0], target.velocity)
        axes.plot(*100 * reach["hand_position"][:, 1:].T, color=colour(trial), label=target.name)
        axes.plot(*100 * places[::10, 1:].T, "o", color=colour(trial), mfc="none")
    worst = 1000 * results.trials["endpoint_error"].max()
    return f"Targets seen 80 ms late (rings), met within {worst:.1f} mm"


def main(path: Path, gui: bool) -> None:
    if gui:
        reflex_aif.watch("moving-target")
    with figure(path, 12, 8) as canvas:
        panels = canvas.subplots(2, 2).flat
        for axes, show in zip(panels, (pose, via_points, stream, moving_target), strict=True):
            print(title := show(axes))
            axes.set(title=title, xlabel="y (cm)", ylabel="Height, z (cm)")
            axes.set_aspect("equal", "datalim")
            axes.margins(0.2)
            axes.legend()
    print(f"Saved {path}")


if __name__ == "__main__":
    from _launcher import launch

    launch(main, gui=True)
