"""Every arm, leg and finger in PyBullet's data and in example-robot-data, against Pinocchio.

Usage: uv run --with pin --with example-robot-data python benchmarks/urdfs.py [WORD]

A limb is the chain from a file's root to a joint that has none beyond it. WORD picks files by path.
"""

import sys
import warnings
from collections import Counter
from importlib import metadata
from pathlib import Path

import numpy as np
import pinocchio as pin
import pybullet_data

import reflex_aif as aif
from reflex_aif.world.engine import silenced

TOLERANCE = 1e-6  # relative to the largest entry, and in m for the hand


def files():
    packaged = [Path(f.locate()) for f in metadata.files("example-robot-data")]
    yield from sorted(path for path in packaged if path.suffix == ".urdf")
    yield from sorted(Path(pybullet_data.getDataPath()).rglob("*.urdf"))


def limbs(model):
    """Each one's joints, and its hand: the farthest link that the last joint carries."""
    for last in sorted(set(range(1, model.njoints)) - set(model.parents)):
        chain = list(model.supports[last])[1:]
        if all(model.joints[j].nv == 1 for j in chain):
            links = [f for f in model.frames if f.type == pin.BODY and f.parentJoint == last]
            yield chain, max(links, key=lambda f: np.linalg.norm(f.placement.translation)).name


def theirs(model, chain, hand, q, v, a):
    """The mass matrix, torques and hand position, with other joints held as `load_arm` does."""
    rows, data = [model.joints[j].idx_v for j in chain], model.createData()
    full = np.zeros((3, model.nv))
    for joint in list(model.joints)[1:]:
        lower, upper = model.lowerPositionLimit[joint.idx_q], model.upperPositionLimit[joint.idx_q]
        if joint.nq == 1 and lower <= upper:
            full[0, joint.idx_v] = np.clip(0, lower, upper)
    full[:, rows] = q, v, a
    posture = pin.integrate(model, pin.neutral(model), full[0])
    inertia = pin.crba(model, data, posture)[np.ix_(rows, rows)]
    torque = pin.rnea(model, data, posture, full[1], full[2])[rows]
    pin.framesForwardKinematics(model, data, posture)
    position = data.oMf[model.getFrameId(hand, pin.BODY)].translation.copy()
    return np.triu(inertia) + np.triu(inertia, 1).T, torque, position


def reach(path, arm):
    """One reach with default settings, to where the hand is in a nearby posture."""
    random = np.random.default_rng(0)
    steps = random.normal(0, np.where(arm.sliding, 0.05, 0.3), (9, arm.joints))
    places = [arm.hand_position(q) for q in np.clip(arm.start + steps, arm.lower, arm.upper)]
    home = arm.hand_position(arm.start)
    target = sorted(places, key=lambda place: np.linalg.norm(place - home))[6]
    distance = np.linalg.norm(target - home)
    if distance < 1e-3:
        return "has a hand that cannot move, as a wheel does"
    scene = {
        "arm": {"model": str(path), "hand": arm.hand_name},
        "task": {"trials": 1},
        "targets": [{"position": target.tolist()}],
    }
    try:
        error = aif.run(aif.load_scene(scene)).trials["endpoint_error"][0]
    except aif.ReflexAifError:
        return "diverges"
    return "reaches" if error < min(0.005, 0.1 * distance) else "misses"


def main(word=""):
    counts, worst, used = Counter(), 0.0, set()
    for path in (path for path in files() if word in str(path)):
        try:
            with silenced():
                model = pin.buildModelFromUrdf(str(path))
        except ValueError:
            continue
        for chain, hand in limbs(model):
            state = np.random.default_rng(0).uniform(-1, 1, (3, len(chain)))
            truth = theirs(model, chain, hand, *state)
            moments = np.linalg.eigvalsh(truth[0])
            if moments[0] <= 1e-12 * moments[-1]:
                continue
            used.add(path)
            label = f"{'/'.join(path.parts[-2:])}, {hand}"
            try:
                arm = aif.load_arm(path, hand)
            except aif.InputError as error:
                counts["is refused"] += 1
                print(f"{label}: {str(error).removeprefix(f'{path}: ')}")
                continue
            q = state[0]
            ours = arm.mass_matrix(q), arm.inverse_dynamics(*state), arm.hand_position(q)
            scales = abs(truth[0]).max(), abs(truth[1]).max(), 1.0
            gap = max(abs(x - y).max() / s for x, y, s in zip(ours, truth, scales, strict=True))
            worst = max(worst, gap)
            outcomes = "agrees" if gap < TOLERANCE else "differs", reach(path, arm)
            counts.update(outcomes)
            if {"differs", "misses", "diverges"} & set(outcomes):
                print(f"{label}: {outcomes[0]} to {gap:.0e}, and {outcomes[1]}")
    total = counts["agrees"] + counts["differs"] + counts["is refused"]
    print(f"\n{total} limbs in {len(used)} files. The largest difference is {worst:.0e}")
    for outcome, count in counts.most_common():
        print(f"{count:5} {outcome}")
    return counts["agrees"] < total


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="reflex_aif")
    sys.exit(main(*sys.argv[1:]))
