"""How deep the hand goes into a wall, how fast such scenes run, and how well a force is held."""

import time

import numpy as np

import reflex_aif as aif
from reflex_aif.arm.surface import collision_hulls

NEARER = {"targets.0.position": [0.4, -0.2, 0.4], "targets.1.position": [0.4, 0.35, 0.4]}
CROWD = [
    {"position": [0.5 * np.cos(angle), 0.5 * np.sin(angle), 0.25], "radius": 0.04, "seen": False}
    for angle in np.linspace(0, 2 * np.pi, 32, endpoint=False)
]
CASES = {
    "kuka": {},
    "kuka, ideal hardware": {"hardware.profile": "ideal"},
    "kuka, with 32 obstacles": {"obstacles": CROWD},
    "panda": {"arm.model": "panda"},
    "xarm6": {"arm.model": "xarm6"} | NEARER,
}


def pressing_errors(model: str, newtons: float, seed: int) -> np.ndarray:
    """Shares of the force, in a new brain's first four presses on random places of a table."""
    arm, random = aif.load_arm(model), np.random.default_rng(seed)
    home, frame = arm.hand_position(arm.start), arm.link_frames(arm.start)[-1]
    lowest = (np.vstack(collision_hulls(arm)[arm.joints - 1]) @ frame[2, :3]).min() + frame[2, 3]
    asks = {"force": [0, 0, -newtons], "rpy": np.array(arm.hand_rpy(arm.start)).tolist()}
    places = home + random.uniform([-0.08, -0.08, -0.12], [0.08, 0.08, -0.118], (4, 3))
    scene = {
        "seed": seed,
        "arm": {"model": model},
        "hardware": {"profile": "typical"},
        "table": {"height": lowest - 0.12, "seen": False},
        "task": {"trials": 4, "order": "cycle", "movement_time": 1.0, "window": 2.5},
        "targets": [{"position": place.tolist()} | asks for place in places],
    }
    return aif.run(scene).trials["force_error"] / newtons


aif.run("wall", {"task.trials": 2})  # to compile
for name, changes in CASES.items():
    with aif.Simulation(aif.load_scene("wall", {"record.rate": 1000} | changes)) as simulation:
        began = time.process_time()
        results = simulation.run()
        speed = simulation.time / (time.process_time() - began)
        arm, scene = simulation.world.arm, simulation.scene
    corners = np.vstack(collision_hulls(arm)[arm.joints - 1])
    touching = results.trace["joint_position"][results.trace["contact_force"].any(axis=1)]
    depth = max(
        ((scene.wall.position - corners @ f[:3, :3].T - f[:3, 3]) @ scene.wall.normal).max()
        for f in (arm.link_frames(q)[-1] for q in touching)
    )
    peak = results.trials["peak_contact_force"].max()
    print(f"{name}: {1e3 * depth:.1f} mm deep, {peak:.0f} N at most, {speed:.0f} times real time")

print("Presses within 10%, and the worst error: first presses | later ones")
for model in ("kuka", "panda", "xarm6"):
    for newtons in (5, 10, 30):
        errors = np.array([pressing_errors(model, newtons, seed) for seed in range(10, 20)])
        parts = errors[:, 0], errors[:, 1:]
        cells = [f"{(e <= 0.1).sum()} of {e.size}, {e.max():.0%}" for e in parts]
        print(f"{model}, {newtons} N: {' | '.join(cells)}")
