"""Trials on realistic hardware, which the tests run briefly and benchmarks/hardware.py in full."""

import numpy as np
from helpers import reachable_targets, reaching
from plant import Plant, plant, reaches, tour

import reflex_aif as aif


def typical(targets, model="kuka", **changes):
    return reaching(targets, model, **{"hardware__profile": "typical"} | changes)


def practise(model="panda", sensing=Plant.senses, rate=1000, count=9, seed=0, **changes):
    """Reaches of 1 s on the MuJoCo plant, and the controller that made them."""
    body = plant(model, seed=seed, **changes)
    controller = aif.ActiveInference(body.arm, rate=rate)
    return list(reaches(body, controller, tour(body.arm, count, seed), sensing)), controller


def reflex_share(results, trial):
    """Of the drive beyond gravity's, by RMS."""
    arm, reach = aif.load_arm(results.scene.arm.model), results.reach(trial)
    still = np.zeros(arm.joints)
    gravity = [arm.inverse_dynamics(q, still, still) for q in reach["joint_position"]]
    return np.linalg.norm(reach["reflex_torque"]) / np.linalg.norm(reach["torque"] - gravity)


def weighing(model, seed):
    """A random payload, and the belief about it after three reaches."""
    payload = np.random.default_rng(seed).uniform(0, 2)
    targets = reachable_targets(aif.load_arm(model), 3, seed)
    with aif.Simulation(typical(targets, model, seed=seed, world__payload=payload)) as simulation:
        simulation.run()
        return payload, simulation.controller.beliefs["payload"]


def frozen_encoder(model, joint, camera):
    """The built-in scene on any arm and joint. Returns the hand's distance from where it would
    have been, from the fault on; the reach's endpoint error; and what was noticed or raised.
    """
    arm = aif.load_arm(model)
    start, turn = arm.start, 0.3 * (-1.0) ** (np.arange(arm.joints) // 2)
    targets = [arm.hand_position(start + share * turn) for share in (-0.7, 1)]
    scene = typical(targets, model, record__rate=1000, **({"camera": {}} if camera else {}))
    healthy = aif.run(scene)
    time = healthy.trials["onset_time"][1] + 0.3
    faults = [{"time": time, "sense": s, "joint": joint} for s in ("position", "velocity")]
    with aif.Simulation(aif.load_scene(scene, {"faults": faults})) as simulation:
        try:
            results, outcome = simulation.run(), simulation.controller.faults
        except aif.SensorFault as fault:
            results, outcome = fault.results, fault
    hand, path = results.trace["hand_position"], healthy.trace["hand_position"]
    off = np.linalg.norm(hand - path[: len(hand)], axis=1)[round(1000 * time) :]
    return off.max(), results.trials["endpoint_error"][-1], outcome


def pushed(model, count, seed, **changes):
    """Healthy trials, every other one with a push of 40 N. Returns the results and any faults."""
    random = np.random.default_rng(seed)
    pushes = [
        {"trial": i, "time": random.uniform(0, 0.7), "duration": 0.1, "force": force.tolist()}
        for i, force in zip(range(0, count, 2), 40 * directions(random, count), strict=False)
    ]
    targets = reachable_targets(aif.load_arm(model), count, seed)
    scene = typical(targets, model, seed=seed, pushes=pushes, world__payload=1, **changes)
    with aif.Simulation(scene) as simulation:
        return simulation.run(), simulation.controller.faults


def directions(random, count):
    vectors = random.normal(size=(count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def stretched(model, count, seed, **changes):
    """Targets near or past full stretch, each followed by an easy one."""
    arm, random = aif.load_arm(model), np.random.default_rng(seed)
    centre, easy = arm.workspace[0], arm.hand_position(arm.start) - np.array([0, 0.1, 0])
    postures = random.uniform(arm.lower.clip(-3), arm.upper.clip(max=3), (2000, arm.joints))
    length = max(np.linalg.norm(arm.hand_position(q) - centre) for q in postures)
    far = centre + length * random.uniform(0.9, 1.15, (count, 1)) * directions(random, count)
    return aif.run(typical([place for x in far for place in (x, easy)], model, **changes))


def top_speed(results):
    """As a share of the rated one."""
    return (
        abs(results.trace["joint_velocity"]) / aif.load_arm(results.scene.arm.model).speed
    ).max()
