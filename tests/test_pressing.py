"""Yielding, pressing and a soft hand, on a MuJoCo plant whose wall the brain is not told about."""

import numpy as np
import pytest
from helpers import reaching
from plant import plant, reaches, tour

import reflex_aif as aif

SIDEWAYS, UP = np.array([0, 1.0, 0]), np.array([0, 0, 1.0])


def before_a_wall(model, normal):
    """A practised controller, its body, and the point of a wall that is 8 cm from its hand."""
    free = plant(model)
    controller, home = aif.ActiveInference(free.arm), free.hand
    list(reaches(free, controller, [*tour(free.arm, 4, 0), home]))
    body = plant(model, wall=(home - 0.08 * normal, normal))
    body.data.qpos[:], body.data.qvel[:] = free.data.qpos, free.data.qvel
    body.torque, body.commands, body.samples = free.torque, free.commands, free.samples
    return controller, body, body.wall[0]


def pressures(controller, body, seconds):
    felt = []
    for _ in range(round(1000 * seconds)):
        body.step(controller.act(body.senses()))
        felt.append(body.pressure)
    return np.array(felt)


@pytest.mark.parametrize(
    ("model", "normal"), [("kuka", SIDEWAYS), ("panda", UP), ("xarm6", UP), ("kuka", -UP)]
)
def test_the_arm_yields_to_a_wall_keeps_its_payload_and_then_goes_on(model, normal):
    controller, body, place = before_a_wall(model, normal)
    controller.reach(place - 0.05 * normal, 1.0)
    force = pressures(controller, body, 3)
    assert force[800:].reshape(-1, 100).mean(axis=1).max() < 50
    assert 3 < force[-500:].mean() < 25
    assert controller.believed_payload == pytest.approx(body.payload, abs=0.1)
    controller.reach(place + 0.08 * normal, 1.0)
    pressures(controller, body, 1.6)
    assert np.linalg.norm(body.hand - place - 0.08 * normal) < 1e-3


@pytest.mark.parametrize(
    ("model", "normal"), [("kuka", UP), ("panda", SIDEWAYS), ("xarm6", UP), ("panda", -UP)]
)
@pytest.mark.parametrize("wanted", [5, 10, 30])
def test_a_force_is_held_at_rest_and_while_sliding(model, normal, wanted):
    controller, body, place = before_a_wall(model, normal)
    controller.reach(place, 1.0, force=-wanted * normal)
    assert pressures(controller, body, 2.5)[1500:].mean() == pytest.approx(wanted, rel=0.1)
    further = place - [0.08, 0, 0]
    controller.reach(further, 2.0, force=-wanted * normal)
    sliding = pressures(controller, body, 2.5)
    assert sliding.mean() == pytest.approx(wanted, rel=0.1)
    assert sliding.reshape(10, -1).mean(axis=1) == pytest.approx(wanted, rel=0.1, abs=1)
    assert sliding.std() < 1.5
    assert np.linalg.norm(body.hand - further) < 1e-3


def test_a_hand_that_stops_pressing_leaves_straight_and_comes_to_rest():
    controller, body, place = before_a_wall("kuka", UP)
    controller.reach(place, 1.0, force=-10 * UP)
    pressures(controller, body, 2)
    controller.reach(place + 0.08 * UP, 2.0)
    pressures(controller, body, 3)
    off = np.array([sample[3] for sample in body.samples[-3000:]]) - place - 0.08 * UP
    assert abs(off[:, :2]).max() < 1e-3
    assert abs(off[-300:]).max() < 1e-4


@pytest.mark.parametrize("model", ["kuka", "panda", "xarm6"])
def test_an_impact_teaches_nothing_of_the_payload(model):
    home = (arm := aif.load_arm(model)).hand_position(arm.start)
    wall = {"position": (home - 0.15 * UP).tolist(), "normal": UP.tolist()}
    results = aif.run(reaching([home - 0.2 * UP] * 2, model, wall=wall, task__window=3))
    assert results.trials["peak_contact_force"].min() > 100
    assert abs(results.trace["believed_payload"]).max() < 0.2


@pytest.mark.parametrize("model", ["kuka", "panda", "xarm6"])
def test_a_force_is_held_though_the_hand_touches_with_an_edge(model):
    """The hand is tilted, so the table also gives it a moment."""
    home = (arm := aif.load_arm(model)).hand_position(arm.start)
    target = {"position": (home - 0.1 * UP).tolist(), "force": [0, 0, -30]}
    scene = {"arm": {"model": model}, "hardware": {"profile": "typical"}}
    scene |= {
        "table": {"height": home[2] - 0.16, "seen": False},
        "task": {"trials": 3, "window": 3},
    }
    results = aif.run(
        scene | {"targets": [target | {"rpy": [np.pi, 0.3, arm.hand_rpy(arm.start)[2]]}]}
    )
    assert results.trials["force_error"][1:].max() < 2


@pytest.mark.parametrize(
    ("stiffness", "profile"), [(200, "typical"), (1000, "typical"), (1e4, "ideal"), (1e5, "ideal")]
)
def test_a_soft_hand_gives_way_by_hookes_law(stiffness, profile):
    arm = aif.load_arm()
    push = {"trial": 3, "time": 1, "duration": 2.5, "force": [0, 10, 0]}
    results = aif.run(
        reaching(
            [arm.hand_position(arm.start) - 0.1 * UP] * 4,
            hardware__profile=profile,
            controller__hand_stiffness=stiffness,
            task__window=4,
            pushes=[push],
        )
    )
    hand = results.reach(3)["hand_position"]
    assert hand[330, 1] - hand[95, 1] == pytest.approx(10 / stiffness, rel=0.2, abs=1.5e-4)


@pytest.mark.parametrize("model", ["kuka", "panda", "xarm6"])
def test_a_push_is_resisted_and_not_yielded_to(model):
    arm = aif.load_arm(model)
    target = arm.hand_position(arm.start) + 0.2 * SIDEWAYS
    pushes = [
        {"trial": 2 + k, "time": 0.25, "duration": 0.1, "force": force.tolist()}
        for k, force in enumerate(40 * np.vstack([np.eye(3), -np.eye(3)]))
    ]
    results = aif.run(reaching([target] * 8, model, hardware__profile="typical", pushes=pushes))
    calm = results.reach(1)["hand_position"][:60]
    for push in pushes:
        path = results.reach(push["trial"])["hand_position"][:60]
        assert np.linalg.norm(path - calm, axis=1).max() < 0.01


def test_a_blow_on_the_wrist_and_not_the_hand_does_not_set_the_arm_flailing():
    results = aif.run("wall", {"arm.model": "panda", "task.trials": 2})
    assert results.trials["self_contacts"].sum() == 0
    assert abs(results.trace["joint_velocity"]).max() < 2
    assert np.linalg.norm(results.reach(1)["contact_force"][-50:], axis=1).max() < 60


def test_a_press_that_would_bring_another_link_onto_a_seen_table_is_not_made():
    target = {"position": [0.5, 0, 0.31], "rpy": [3.14, -1.1, 0], "force": [0, 0, -10]}
    scene = {"arm": {"model": "panda"}, "targets": [target], "task": {"trials": 1}}
    table = {"height": 0.3, "position": [0.7, 0], "size": [0.8, 1]}
    results = aif.run(scene | {"table": table})
    assert results.summary["misses"] == {"blocked": 1}
    assert results.trials["peak_contact_force"] == 0


def test_leaving_a_wall_teaches_nothing_of_the_payload():
    wall = {"position": [0, 0, 0.4], "normal": UP.tolist()}
    results = aif.run(reaching([[0.6, 0, 0.35]] * 2, wall=wall, task__window=5))
    assert abs(results.trace["believed_payload"]).max() < 0.1
    assert np.linalg.norm(results.reach(1)["contact_force"][-300:], axis=1).max() < 40  # no chatter
