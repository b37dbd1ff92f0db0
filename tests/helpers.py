"""Shared by the tests: random reachable targets, and measures of a reach."""

import subprocess
import sys
from dataclasses import replace

import numpy as np

import reflex_aif as aif


def reachable_targets(arm, count, seed, near=0.1, far=0.5):
    """Hand positions of random postures within the joint limits, so each is known reachable."""
    random = np.random.default_rng(seed)
    low, high = np.maximum(arm.lower, -np.pi), np.minimum(arm.upper, np.pi)
    home, found = arm.hand_position(arm.start), []
    while len(found) < count:
        posture = np.clip(arm.start + random.normal(0, 0.6, arm.joints), low, high)
        hand = arm.hand_position(posture)
        if near <= np.linalg.norm(hand - home) <= far:
            found.append(hand)
    return np.array(found)


def reaching(targets, model="kuka", **changes):
    """A scene that takes the targets in turn. `task__window=2` sets task.window."""
    table = {
        "arm": {"model": str(model)},
        "task": {"order": "cycle", "trials": len(targets)},
        "targets": [{"position": list(target)} for target in targets],
    }
    return aif.load_scene(table, {key.replace("__", "."): value for key, value in changes.items()})


def step(world, drive):
    world.drive[:] = drive
    world.actuate()
    world.step()


def straying(hand, target):
    """The path's largest distance from the straight line to the target, over that line's length."""
    chord = target - hand[0]
    return np.linalg.norm(np.cross(hand - hand[0], chord), axis=1).max() / (chord @ chord)


def command(*words, cwd, **options):
    """Run the command line in a process of its own."""
    line = [sys.executable, "-m", "reflex_aif", *map(str, words)]
    return subprocess.run(line, cwd=cwd, capture_output=True, text=True, **options)


def scaled(arm, size, weight):
    """The arm, that many times as long and as heavy, with motors to match."""
    return replace(
        arm,
        **{name: getattr(arm, name) * size for name in ("offset", "centre", "hand")},
        mass=arm.mass * weight,
        inertia=arm.inertia * weight * size**2,
        damping=arm.damping * weight * size**2,
        effort=arm.effort * weight * size * max(size, 1),
    )
