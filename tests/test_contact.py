"""Contact against closed forms, against MuJoCo, and against PyBullet's own reading of a URDF."""

import subprocess
import sys

import mujoco
import numpy as np
import pytest
from chains import joint, link, robot, snake, words
from plant import KUKA, mjcf
from scipy.spatial.distance import cdist

import reflex_aif as aif
from reflex_aif.arm.catalogue import ARMS
from reflex_aif.arm.surface import collision_hulls
from reflex_aif.view.motion.stage_setup import set_stage
from reflex_aif.world.engine import pybullet
from reflex_aif.world.surroundings import STIFFNESS

G, MASS, RADIUS = 9.81, 2.0, 0.05
BALL = f'<sphere radius="{RADIUS}"/>'
CUBE = '<box size="0.1 0.1 0.1"/>'


def scene(model, **tables):
    return {"arm": {"model": str(model)}, "targets": [{"position": [0.5, 0, 0.5]}]} | tables


def shaped(part, collision):
    """It is drawn far larger than it collides."""
    shapes = (
        '<visual><geometry><sphere radius="0.3"/></geometry></visual>'
        f"<collision><geometry>{collision}</geometry></collision></link>"
    )
    return part.replace("</link>", shapes)


@pytest.fixture
def puck(tmp_path):
    """A body that slides along x and z. Only its last link is near anything."""

    def make(shape=BALL, **tables):
        parts = [
            '<link name="base"/>',
            link("carriage", 1e-3, (0, 0, 0), [1e-6] * 3),
            joint("x", "prismatic", "base", "carriage", (0, 5, 0), (1, 0, 0)),
            shaped(link("hand", MASS, (0, 0, 0), [1e-3] * 3), shape),
            joint("z", "prismatic", "carriage", "hand", (0, -5, 0), (0, 0, 1)),
        ]
        parts[1] = shaped(parts[1], BALL)
        (path := tmp_path / "puck.urdf").write_text(robot(parts))
        return scene(path, **tables)

    return make


def play(world, ticks, drive=0.0):
    """The joints' positions and velocities, and the contact force, at each tick."""
    rows = []
    for _ in range(ticks):
        world.drive[:] = drive(world) if callable(drive) else drive
        world.actuate()
        world.step()
        rows.append((world.joint_position, world.joint_velocity, world.contact_force))
    return [np.array(column) for column in zip(*rows, strict=True)]


UNDERFOOT = {
    "wall": {"wall": {"position": [0, 0, -0.1], "normal": [0, 0, 3]}},
    "table": {"table": {"height": -0.1}},
    "slab": {"table": {"height": -0.1, "position": [0, 0], "size": [1, 1]}},
    "box": {"obstacles": [{"position": [0, 0, -0.2], "size": [0.3, 0.3, 0.2]}]},
    "ball": {"obstacles": [{"position": [0, 0, -0.3], "radius": 0.2}]},
}


@pytest.mark.parametrize("thing", UNDERFOOT)
def test_a_body_comes_to_rest_bearing_its_weight_and_the_drive(puck, thing):
    with aif.Simulation(puck(CUBE, **UNDERFOOT[thing])) as simulation:
        q, v, force = play(simulation.world, 600, (0, -30))
        assert simulation.world.outside_force == pytest.approx(force[-1])
    load = MASS * G + 30
    assert force[-1] == pytest.approx((0, 0, load), abs=0.05)
    assert -0.05 - 1.1 * load / STIFFNESS < q[-1, 1] < -0.05
    assert abs(v[-1]).max() < 1e-4
    assert q[:, 1].min() > -0.053


@pytest.mark.parametrize("rotor", [0.0, 6.0])
def test_friction_holds_and_then_slides_by_coulombs_law(puck, rotor):
    tables = {"table": {"height": -0.05, "friction": 0.3}, "hardware": {"rotor_inertia": rotor}}
    most = 0.3 * MASS * G
    with aif.Simulation(puck(CUBE, **tables)) as simulation:
        play(simulation.world, 100)
        q, _, _ = play(simulation.world, 500, (0.9 * most, 0))
        assert abs(q[-1, 0]) < 1e-4
        _, v, force = play(simulation.world, 500, (most + 4, 0))
    assert v[-1, 0] == pytest.approx(0.5 * 4 / (MASS + rotor), rel=0.02)
    assert force[100:, 0] == pytest.approx(-most, rel=0.01)


def test_a_body_slides_off_the_edge_of_a_table(puck):
    table = {"height": -0.05, "position": [0, 0], "size": [0.4, 0.4], "friction": 0}
    with aif.Simulation(puck(CUBE, table=table)) as simulation:
        q, _, force = play(simulation.world, 900, (2, 0))
    assert q[q[:, 0] < 0.245, 1].min() > -0.001
    assert q[-1, 1] < -0.1
    assert not force[-1].any()


def test_a_body_leaves_a_smooth_ball_at_two_thirds_of_the_height(puck):
    centre = np.array([-0.005, -0.3])
    ball = {"position": [centre[0], 0, centre[1]], "radius": 0.25, "friction": 0}
    with aif.Simulation(puck(obstacles=[ball])) as simulation:
        q, v, force = play(simulation.world, 1200)
    last = np.flatnonzero(force.any(axis=1))[-1]
    assert (q[last, 1] - centre[1]) / 0.3 == pytest.approx(2 / 3, abs=0.08)  # it has facets
    assert v[last] @ v[last] / 2 == pytest.approx(-G * q[last, 1], rel=0.05)


@pytest.mark.parametrize("model", ["kuka", "panda", "xarm6"])
def test_a_limp_ideal_arm_falls_on_a_table_and_gains_no_energy(model):
    with aif.Simulation(scene(model, table={"height": 0.2})) as simulation:
        world, arm, states = simulation.world, simulation.world.arm, []
        for _ in range(500):
            world.surroundings.forget()
            play(world, 3)
            if world.surroundings.tally()[2] < 200:  # N: the springs then hold next to nothing
                states.append((world.joint_position, world.joint_velocity))
        assert world.outside_force[2] > 1

    def energy(q, v):
        frames = arm.link_frames(q)
        heights = np.einsum("ij,ij->i", frames[:, 2, :3], arm.centre) + frames[:, 2, 3]
        return v @ arm.mass_matrix(q) @ v / 2 + G * arm.mass @ heights

    energies = np.array([energy(*state) for state in states])
    lost = energies[0] - energies[-1]
    assert lost > 1
    assert (energies - np.minimum.accumulate(energies)).max() < 0.01 * lost


def test_an_arm_with_rotors_slides_on_a_table_as_in_mujoco():
    hardware = {"rotor_inertia": KUKA["rotors"], "friction": KUKA["friction"], "viscosity": 0.2}
    tables = {"table": {"height": 0.45, "friction": 0.15}, "hardware": hardware}
    with aif.Simulation(scene("kuka", **tables)) as simulation:
        arm, still = simulation.world.arm, np.zeros(7)
        [corners] = collision_hulls(arm)[6]

        def law(q, v):
            holding = arm.inverse_dynamics(q, still, still) - 8 * v
            return holding + arm.jacobian(q).T @ (0, 14, -40)

        q, _, _ = play(simulation.world, 1200, lambda w: law(w.joint_position, w.joint_velocity))

    grip = 'friction="0.15" solref="0.005 1"'
    text = mjcf(arm, KUKA["rotors"], KUKA["friction"], 0.2, 0)
    text = text.replace(
        '<body name="hand"', f'<geom type="mesh" mesh="m" {grip}/><body name="hand"'
    )
    text = text.replace(
        "<worldbody>",
        f'<option cone="elliptic"/><asset><mesh name="m" vertex="{words(corners)}"/>'
        f'</asset><worldbody><geom type="plane" size="0 0 1" pos="0 0 0.45" {grip}/>',
    )
    model = mujoco.MjModel.from_xml_string(text)
    data = mujoco.MjData(model)
    data.qpos[:] = arm.start
    for _ in range(1200):
        data.qfrc_applied[:] = law(data.qpos, data.qvel)
        mujoco.mj_step(model, data)
    ours, theirs = arm.hand_position(q[-1]), arm.hand_position(data.qpos)
    assert ours[1] > 0.25
    assert ours == pytest.approx(theirs, abs=0.006)


def test_a_target_behind_a_wall_is_missed_for_that_reason(tmp_path):
    wall = {"position": [0, 0, 0.4], "normal": [0, 0, 1]}  # the first links start behind it
    tables = {"wall": wall, "task": {"trials": 1}, "record": {"rate": 1000}}
    tables |= {"targets": [{"position": [0.6, 0, 0.35]}], "hardware": {"profile": "typical"}}
    results = aif.run(scene("kuka", **tables))
    results.save(tmp_path / "out")
    trials = aif.load_results(tmp_path / "out").trials
    assert [trials[key][0] for key in ("hit", "miss_cause", "self_contacts")] == [0, 5, 0]
    assert trials["contacts"].tolist() == [1]
    assert trials["contacts"].dtype == int
    peak = np.linalg.norm(results.trace["contact_force"], axis=1).max()
    assert trials["peak_contact_force"][0] == pytest.approx(peak)

    client = pybullet.connect(pybullet.DIRECT)
    here = {"physicsClientId": client}
    kuka = pybullet.loadURDF(str(ARMS["kuka"].urdf), **here)
    plane = pybullet.createCollisionShape(pybullet.GEOM_PLANE, **here)
    floor = pybullet.createMultiBody(0, plane, basePosition=wall["position"], **here)
    gaps = []
    for q in results.trace["joint_position"]:
        pybullet.resetJointStatesMultiDof(kuka, range(7), q[:, None].tolist(), **here)
        gaps += [found[8] for found in pybullet.getClosestPoints(kuka, floor, 1, 6, **here)]
    pybullet.disconnect(client)
    assert -0.005 < min(gaps) < -0.001  # PyBullet swells its hulls by 1 mm


def test_each_trial_counts_its_own_contacts():
    results = aif.run("wall", {"task.trials": 3})
    assert (results.trials["contacts"] > 0).tolist() == [False, True, False]
    assert (results.trials["peak_contact_force"] > 0).tolist() == [False, True, False]
    [wall] = set_stage(results).things
    face = (wall.mesh.corners @ wall.pose[:3, :3].T + wall.pose[:3, 3])[..., 1].min()
    assert face == pytest.approx(results.scene.wall.position[1])


def test_an_arm_of_rods_cannot_curl_through_itself(tmp_path):
    (path := tmp_path / "snake.urdf").write_text(snake(4, [(0, 0, 1)], (1, 0, 0)))
    tables = {"table": {"height": -1}, "hardware": {"viscosity": 2.0}}
    with aif.Simulation(scene(path, **tables)) as simulation:
        world = simulation.world
        q, _, _ = play(world, 3000, (0, 3, 3, 3))
        things, itself, _ = world.surroundings.tally()
    assert (things, itself > 0) == (0, True)
    gaps = []
    for posture in q[::10]:
        ends = np.vstack([world.arm.link_origins(posture), world.arm.hand_position(posture)])
        rods = np.linspace(ends[:-1], ends[1:], 50, axis=1)
        gaps += [cdist(rods[a], rods[b]).min() for a, b in ((0, 2), (0, 3), (1, 3))]
    assert 0.055 < min(gaps) < 0.08  # a rod's radius is 0.028, and a joint's 0.038


def test_a_saved_arm_keeps_its_collision_shapes(puck, tmp_path):
    tables = {"table": {"height": -0.06, "seen": False}, "task": {"trials": 1}}
    results = aif.run(puck(**tables, targets=[{"position": [0.1, 0, -0.1]}]))
    results.save(tmp_path / "out")
    again = aif.run(tmp_path / "out/scene.toml")
    assert results.trace["contact_force"].any()
    assert (again.trace["contact_force"] == results.trace["contact_force"]).all()


BALL_AT = {"position": [0, 0, 0.4], "radius": 0.1}


@pytest.mark.parametrize(
    ("model", "tables", "message"),
    [
        ("kuka", {"obstacles": [BALL_AT]}, "obstacles.0: the link that joint 'lbr_iiwa_joint_"),
        ("kuka", {"table": {"height": 0.6}}, "table: the hand starts .* mm inside it. Move it"),
        ("kuka", {"obstacles": [BALL_AT | {"size": [1, 1, 1]}]}, "obstacles.0: give either"),
        ("kuka", {"obstacles": [{"position": [1, 1, 1], "size": [1]}]}, "Give three"),
        ("kuka", {"obstacles": [BALL_AT] * 101}, "at most 100"),
        ("kuka", {"table": {"height": 0, "size": [1, 1]}}, "table: give both"),
        ("human", {"table": {"height": -1}}, "table is for robots"),
    ],
)
def test_bad_things_are_refused(model, tables, message):
    with pytest.raises(aif.InputError, match=message):
        aif.Simulation(scene(model, **tables))


def test_a_scene_with_nothing_to_touch_loads_no_meshes():
    code = (
        "import sys, reflex_aif; results = reflex_aif.run('one-reach');"
        "assert not results.trace['contact_force'].any(); assert 'trimesh' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
