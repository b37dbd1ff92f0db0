"""How deep the hand goes into a wall, and how fast scenes with things to touch run."""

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
