"""Contact: the arm yields to a wall that it cannot see, and presses on a table as it is asked to.

It has no sensor at the hand. The brain infers the force there from how the joints move, apart from
the payload, and along that force it stops expecting a position.
"""

from pathlib import Path

import numpy as np

import reflex_aif
from reflex_aif.view.style import colour, figure

FINE = {"record.rate": 1000}


def main(path: Path, gui: bool) -> None:
    if gui:
        reflex_aif.watch("press", speed=0.5)
    wall = reflex_aif.run("wall", FINE | {"task.trials": 4})
    press = reflex_aif.run("press", FINE | {"task.window": 2.0})
    blocked, normal = wall.reach(3), np.array(wall.scene.wall.normal)
    force, payload = blocked["contact_force"] @ normal, blocked["believed_payload"]
    print(f"The wall: {force.max():.0f} N at the impact, and then {force[-500:].mean():.0f} N")
    print(f"The believed payload stays within {abs(payload).max():.2f} kg of none")

    with figure(path, 14, 5.5) as canvas:
        canvas.suptitle("The brain infers what the hand touches", size=15, weight="bold")
        left, right = canvas.subplots(1, 2)
        time = np.arange(len(force)) / 1000
        left.plot(time, force, color=colour(0), lw=1, label="True force")
        believed = blocked["believed_hand_force"] @ normal
        left.plot(time, believed, color=colour(1), lw=1.5, label="Believed contact")
        left.plot(time, 9.81 * payload, color=colour(2), lw=2, label="Believed payload's weight")
        left.set_yscale("symlog", linthresh=10)
        left.set_yticks([0, 10, 100, 1000], ["0", "10", "100", "1,000"])
        left.set(title="It yields to an unseen wall, and only leans on it", ylim=(-5, 2000))
        for i, target in enumerate(press.scene.targets):
            force = press.reach(3 + i)["contact_force"][:, 2]
            wanted, held = -target.force[2], force[-500:].mean()
            label = f"Asked for {wanted:.0f} N, it holds {held:.1f} N"
            right.axhspan(0.9 * wanted, 1.1 * wanted, color=colour(3 + i), alpha=0.15, lw=0)
            right.plot(np.arange(len(force)) / 1000, force, color=colour(3 + i), lw=1, label=label)
            print(label)
        right.set(title="It presses on a table. The bands are 10% either way", ylim=(-2, 45))
        for axes in (left, right):
            axes.set(xlabel="Time from the start of the reach (s)", ylabel="Force (N)")
            axes.legend(loc="upper right")
    print(f"Saved {path}")


if __name__ == "__main__":
    from _launcher import launch

    launch(main, gui=True)
