"""Other arms and unknown worlds, all at the default parameters."""

import numpy as np
import pytest
from chains import snake
from helpers import reachable_targets, reaching

import reflex_aif as aif

ROBOTS = ["kuka", "panda", "xarm6"]
PUSHES = [
    {
        "trial": i,
        "time": 0.1 + 0.08 * i,
        "duration": 0.1,
        "force": np.roll([0, 0, -40.0], i).tolist(),
    }
    for i in range(10)
]
WORLDS = {
    "3 kg": {"world__payload": 3},
    "heavier": {"world__mass_scale": 1.3},
    "lighter": {"world__mass_scale": 0.7},
    "late and noisy": {
        "world__payload": 1,
        "proprioception__delay": 0.03,
        "proprioception__noise": 5e-4,
    },
    "very late": {"world__payload": 1, "proprioception__delay": 0.1},
    "pushed": {"pushes": PUSHES},
    "on a wall": {"arm__base_rpy": [0, np.pi / 2, 0]},
}


@pytest.mark.parametrize("model", ROBOTS)
def test_each_built_in_arm_reaches(model):
    results = aif.run(reaching(reachable_targets(aif.load_arm(model), 30, seed=1), model))
    assert results.trials["endpoint_error"].max() < 2e-3


@pytest.mark.parametrize("name", WORLDS)
def test_the_kuka_reaches_and_weighs_its_load_in_a_world_it_is_not_told_about(name):
    arm = aif.load_arm(base_rpy=WORLDS[name].get("arm__base_rpy", (0, 0, 0)))
    results = aif.run(reaching(reachable_targets(arm, 10, seed=2), task__window=2, **WORLDS[name]))
    assert results.trials["endpoint_error"].max() < 2e-3
    believed = results.reach(4)["believed_payload"][-1]
    assert believed == pytest.approx(results.scene.world.payload, rel=0.1, abs=0.1)


@pytest.mark.parametrize(
    ("joints", "shape"),
    [
        (2, {"axes": [(0, 1, 0)]}),
        (30, {"axes": [(1, 0, 0), (0, 1, 0)]}),
        (30, {"along": (1, 0, 0)}),
        (32, {"more": '<dynamics damping="0.5"/>'}),
    ],
    ids=["two joints", "a tower that could buckle", "a beam that could twist", "the most joints"],
)
def test_short_and_long_chains_reach(tmp_path, joints, shape):
    (path := tmp_path / "snake.urdf").write_text(snake(joints, **shape))
    start = np.full(joints, 2 / joints)
    target = aif.load_arm(path).hand_position(1.3 * start)
    results = aif.run(reaching([target], path, arm__start=start.tolist()))
    assert results.trials["endpoint_error"][0] < 1e-3


@pytest.mark.parametrize("joints", [12, 16])
def test_a_long_chain_with_no_friction_bears_a_load(tmp_path, joints):
    (path := tmp_path / "snake.urdf").write_text(snake(joints))
    arm = aif.load_arm(path)
    results = aif.run(reaching([arm.hand_position(arm.start + 0.1)], path, world__payload=0.1))
    assert results.trials["endpoint_error"][0] < 1e-3


def test_a_gantry_of_sliding_joints_reaches(tmp_path):
    text = snake(3, axes=np.eye(3), length=0.3).replace("revolute", "prismatic")
    (path := tmp_path / "gantry.urdf").write_text(text)
    results = aif.run(reaching([[0.3, -0.2, 0.5]], path, world__payload=1))
    assert results.trials["endpoint_error"][0] < 1e-3


@pytest.mark.parametrize("model", ROBOTS)
@pytest.mark.parametrize(
    "target", [[1.5, 0, 0.5], [0, 0, 3], [1, 0.6, 0.5], [0, 100, -50]], ids=str
)
def test_an_unreachable_target_is_missed_calmly_and_the_next_is_hit(model, target):
    arm = aif.load_arm(model)
    near = arm.hand_position(arm.start) + np.array([0, 0.1, 0])
    results = aif.run(reaching([target, near], model, task__window=8))
    assert results.trials["hit"].tolist() == [0, 1]
    q, miss = results.trace["joint_position"], results.reach(0)
    assert abs(results.trace["joint_velocity"]).max() < 4
    assert (arm.lower <= q).all()
    assert (q <= arm.upper).all()
    assert abs(miss["joint_velocity"][-100:]).max() < 0.5
    assert (abs(miss["torque"][-100:-1]) < 0.9 * arm.effort).all()
    assert (
        results.trials["endpoint_error"][0]
        < np.linalg.norm(miss["hand_position"][0] - target) - 0.1
    )
