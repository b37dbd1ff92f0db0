"""Reading any arm, and its kinematics and dynamics against PyBullet's own."""

import contextlib
import re
import shutil

import numpy as np
import pybullet
import pytest
from chains import joint, link, random_tree, robot, snake
from helpers import command, reaching, step
from hypothesis import given, settings
from hypothesis import strategies as st

import reflex_aif as aif
from reflex_aif.arm.catalogue import ARMS
from reflex_aif.world.world import World


def write(folder, text, name="arm.urdf"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def agree(arm, body, client, seed):
    """Compare at a random q, v and a, with the joints off the chain held at zero."""
    here = {"physicsClientId": client}
    info = [
        pybullet.getJointInfo(body, i, **here) for i in range(pybullet.getNumJoints(body, **here))
    ]
    movable = [j for j in info if j[2] != pybullet.JOINT_FIXED]
    ours = [[j[1].decode() for j in movable].index(name) for name in arm.joint_names]
    q, v, a = state = np.random.default_rng(seed).uniform(-1, 1, (3, arm.joints))
    full = np.zeros((3, len(movable)))
    full[:, ours] = state
    for j, value in zip(movable, full[0], strict=True):
        pybullet.resetJointState(body, j[0], value, **here)
    hand = [j[12].decode() for j in info].index(arm.hand_name)
    position = pybullet.getLinkState(body, hand, computeForwardKinematics=True, **here)[4]
    np.testing.assert_allclose(arm.hand_position(q), position, atol=1e-6)
    inertia = np.array(pybullet.calculateMassMatrix(body, full[0].tolist(), **here))
    np.testing.assert_allclose(arm.mass_matrix(q), inertia[np.ix_(ours, ours)], atol=1e-6)
    torque = np.array(pybullet.calculateInverseDynamics(body, *full.tolist(), **here))
    np.testing.assert_allclose(arm.inverse_dynamics(q, v, a), torque[ours], atol=1e-5)
    steps = 1e-6 * np.eye(arm.joints)
    slopes = [(arm.hand_position(q + d) - arm.hand_position(q - d)) / 2e-6 for d in steps]
    np.testing.assert_allclose(arm.jacobian(q), np.transpose(slopes), atol=1e-7)


@pytest.mark.parametrize("seed", range(20))
def test_random_trees_agree_with_pybullet(tmp_path, oracle, seed):
    path = write(tmp_path, random_tree(seed))
    agree(aif.load_arm(path), *oracle(path), seed)


@pytest.mark.parametrize("name", ["kuka", "panda"])  # PyBullet zeroes two of the xArm's inertias
def test_built_in_arms_agree_with_pybullet(oracle, name):
    agree(aif.load_arm(name), *oracle(ARMS[name].urdf), 0)


@pytest.mark.parametrize("seed", range(5))
def test_a_tilted_loaded_arm_falls_as_in_pybullets_own_model(tmp_path, oracle, seed):
    tilt, text = np.random.default_rng(seed).uniform(-3, 3, 3), random_tree(seed)
    arm = aif.load_arm(write(tmp_path, text), base_rpy=tilt)
    text = re.sub(r'(name="to-branch\d+" type=)"\w+"', r'\1"fixed"', text)
    extra = link("load", 2.0, (0, 0, 0), (0, 0, 0)) + joint(
        "grip", "fixed", "hand", "load", (0, 0, 0)
    )
    body, client = oracle(
        write(tmp_path, text.replace("</robot>", f"{extra}</robot>"), "loaded.urdf"),
        baseOrientation=pybullet.getQuaternionFromEuler(tilt),
    )
    here = {"physicsClientId": client}
    info = [
        pybullet.getJointInfo(body, i, **here) for i in range(pybullet.getNumJoints(body, **here))
    ]
    joints = [j[0] for j in info if j[2] != pybullet.JOINT_FIXED]
    pybullet.setTimeStep(1e-3, **here)
    pybullet.changeDynamics(body, -1, linearDamping=0, angularDamping=0, **here)
    for j, value in zip(joints, arm.start, strict=True):
        pybullet.resetJointState(body, j, value, **here)
        pybullet.setJointMotorControl2(body, j, pybullet.VELOCITY_CONTROL, force=0, **here)
    world = World(arm.loaded(2.0))
    for _ in range(100):
        step(world, np.zeros(arm.joints))
        pybullet.stepSimulation(**here)
    theirs = [state[0] for state in pybullet.getJointStates(body, joints, **here)]
    assert abs(world.joint_position - arm.start).max() > 1e-3
    np.testing.assert_allclose(world.joint_position, theirs, atol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_the_hand_never_leaves_the_workspace(tmp_path, seed):
    arm = aif.load_arm(write(tmp_path, random_tree(seed)))
    centre, radius = arm.workspace
    for q in np.random.default_rng(seed).uniform(-3, 3, (20, arm.joints)):
        assert np.linalg.norm(arm.hand_position(q) - centre) <= radius + 1e-9


GOOD = snake(3, more='<dynamics damping="0.1"/>')
MESH = '<link name="link0"><visual><geometry><mesh filename="{}"/></geometry></visual></link>'
FAULTS = {
    "xacro value": (GOOD.replace('effort="1000"', 'effort="${most}"'), "unexpanded xacro"),
    "xacro macro": (GOOD.replace("</robot>", "<xacro:arm/></robot>"), "xacro"),
    "stray link": (
        GOOD.replace("<link ", '<link name="stray"/><link ', 1),
        "'stray' is not attached",
    ),
    "negative mass": (GOOD.replace('value="3', 'value="-3', 1), "'link1' has a negative <mass"),
    "no inertials": (re.sub("<inertial>.*?</inertial>", "", GOOD), "Set arm.mass"),
    "last inertial": (
        re.sub('(name="link3">)<inertial>.*?</inertial>', r"\1", GOOD),
        "'link3' moves but",
    ),
    "two numbers": (GOOD.replace('xyz="0 1 0"', 'xyz="0 1"'), "Write 3 numbers"),
    "decimal comma": (GOOD.replace('"0.1"', '"0,1"'), "decimal point"),
    "zero axis": (GOOD.replace('xyz="0 1 0"', 'xyz="0 0 0"'), "zero length"),
    "locked": (GOOD.replace("3.0", "0"), "cannot move"),
    "two parents": (GOOD.replace('child link="link1"', 'child link="link2"'), "two parents"),
    "loop": (GOOD.replace('parent link="link0"', 'parent link="link3"'), "loop"),
    "unknown link": (
        GOOD.replace('parent link="link0"', 'parent link="lnk0"'),
        "Did you mean 'link0'",
    ),
    "floating": (GOOD.replace("revolute", "floating", 1), "floating joint"),
    "cut short": (GOOD[:300], "not valid XML"),
    "no links": (robot([]), "no <link>"),
    "deep": (robot(["<a>" * 10_000, "</a>" * 10_000]), "nested"),
    "many joints": (snake(33), "from 1 to 32"),
    "many links": (snake(2001), "limit is 2000"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_with_its_file(tmp_path, fault):
    text, cause = FAULTS[fault]
    with pytest.raises(aif.InputError, match=cause) as caught:
        aif.load_arm(write(tmp_path, text))
    assert "arm.urdf" in str(caught.value)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"hand": "wrist"}, "likely tips are: lbr_iiwa_link_7$"),
        ({"start": [0, 30, 0, -75, 0, 50, 0]}, "Is it in degrees"),
        ({"start": [0, 0]}, "has 7 joints"),
        ({"model": "kukka"}, "Did you mean 'kuka'"),
    ],
)
def test_a_wrong_key_says_what_would_be_right(keys, cause):
    with pytest.raises(aif.InputError, match=cause):
        aif.load_arm(**keys)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + GOOD,
        "\n\n" + GOOD.replace("\n", "\r\n"),
        "\ufeff\r\n" + GOOD,
        GOOD.encode("utf-16"),
        GOOD.replace("<robot", '<robot xmlns="http://www.ros.org"'),
        GOOD.replace("dynamics damping", "Dynamics Damping"),
    ],
    ids=["mark", "line ends", "mark and blank", "utf-16", "namespace", "capitals"],
)
def test_the_way_a_file_was_saved_changes_nothing(tmp_path, text):
    saved, clean = (aif.load_arm(write(tmp_path, content)) for content in (text, GOOD))
    source = {"skeleton": None}  # the parsed file, from which the rest is derived
    np.testing.assert_equal(vars(saved) | source, vars(clean) | source)


def test_results_hold_the_arm_and_its_package_meshes(tmp_path):
    write(tmp_path, "solid s\nendsolid s\n", "ws/arms/meshes/base.STL")
    text = GOOD.replace('<link name="link0"/>', MESH.format("package://arms/meshes/base.STL"))
    write(tmp_path, text, "ws/arms/urdf/arm.urdf")
    scene = '[arm]\nmodel = "arms/urdf/arm.urdf"\n'
    scene += "[task]\ntrials = 1\n[[targets]]\nposition = [0.3, 0, 0.7]"
    write(tmp_path, scene, "ws/scene.toml")
    assert (
        command("run", "ws/scene.toml", "--out", "a", "--no-figure", cwd=tmp_path).returncode == 0
    )
    shutil.rmtree(tmp_path / "ws")
    moved = aif.load_results((tmp_path / "a").rename(tmp_path / "b"))
    np.testing.assert_equal(aif.run(moved.scene).trials, moved.trials)


JUNK = ["", "0", "-1", "1e-300", "1e6", "1e300", "nan", "inf", "-inf", "0 0 0", "1e6 0 0"]
JUNK += ["link1", "hand", "fixed", "prismatic", "é"]


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.integers(0, 999), st.sampled_from([None, *JUNK])), min_size=1, max_size=3)
)
def test_a_mangled_urdf_runs_or_is_refused_in_words(tmp_path_factory, edits):
    text = GOOD
    for place, junk in edits:
        spots = list(re.finditer("<[^<>]*/>" if junk is None else '(?<==")[^"]*', text))
        spot = spots[place % len(spots)]
        text = text[: spot.start()] + (junk or "") + text[spot.end() :]
    scene = reaching([[0.3, 0, 0.7]], write(tmp_path_factory.getbasetemp(), text))
    with contextlib.suppress(aif.ReflexAifError), aif.Simulation(scene) as simulation:
        simulation.step(350)
        assert np.isfinite(simulation.world.hand_position).all()
