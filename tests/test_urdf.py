"""The URDFs that people have: what loads, what is refused, and the keys that help."""

import re

import numpy as np
import pybullet
import pytest
import trimesh
from chains import joint, link, robot, snake, words
from helpers import command, reaching, step
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

import reflex_aif as aif
from reflex_aif.arm.meshes import BUNDLED_URDF, bundle, find_mesh
from reflex_aif.arm.urdf import read_urdf
from reflex_aif.view.motion.shapes import load_body
from reflex_aif.world.world import World

Y, ALONG = (0, 1, 0), (0.3, 0, 0)
ROD = 1.0, (0.15, 0, 0), (0.00075, 0.0075, 0.0075)
PLAIN = robot(
    [
        '<link name="base"></link><link name="hand"/>',
        link("upper", *ROD),
        link("fore", *ROD),
        joint("shoulder", "revolute", "base", "upper", (0, 0, 0), Y),
        joint("elbow", "revolute", "upper", "fore", ALONG, Y),
        joint("tip", "fixed", "fore", "hand", ALONG),
    ]
)
ELBOW = f'<origin xyz="{words(ALONG)}" rpy="0 0 0"/>'
LIMITS = 'lower="-3.0" upper="3.0"'
LIMIT = f'{LIMITS} effort="1000" velocity="10"'


@pytest.fixture
def load(tmp_path):
    def loaded(text, **keys):
        (tmp_path / "arm.urdf").write_text(text)
        return aif.load_arm(tmp_path / "arm.urdf", **keys)

    return loaded


def edited(old, new, text=PLAIN):
    assert old in text
    return text.replace(old, new, 1)


def added(*parts, text=PLAIN):
    return edited("</robot>", f"{''.join(parts)}</robot>", text)


def fixed_to(parent, part):
    return added(part, joint("mount", "fixed", parent, "part", (0, 0, 0)))


def shape(geometry, kind="visual", at="0 0 0"):
    return f'<{kind}><origin xyz="{at}"/><geometry>{geometry}</geometry></{kind}>'


def in_upper(extra):
    return edited("<inertial>", f"{extra}<inertial>")


def test_a_quaternion_turns_as_scipy_says(load):
    turn = [0.2, -1.0, 0.6, 1.4]  # not of unit length
    arm = load(edited(ELBOW, f'<origin xyz="0.3 0 0" quat_xyzw="{words(turn)}"/>'))
    expected = ALONG + Rotation.from_quat(turn).apply(ALONG)
    np.testing.assert_allclose(arm.hand_position([0, 0]), expected, atol=1e-12)


IMPOSSIBLE = link("part", 1, (0, 0, 0), (1, 1, 1)).replace('ixy="0"', 'ixy="3"')
HARMLESS = {
    "absent mesh": in_upper(shape('<mesh filename="gone.stl"/>')),
    "find": in_upper(shape('<mesh filename="file://$(find arm)/gone.stl"/>', "collision")),
    "stray prefix": added('<gazebo><sensor:camera name="c"/></gazebo>'),
    "macro in gazebo": added('<gazebo><xacro:camera rate="${rate}"/></gazebo>'),
    "unused property": added('<xacro:property name="a" value="${pi}"/>'),
    "bad inertia on the base": fixed_to("base", IMPOSSIBLE),
    "macro on the base": added(
        '<link name="imu"/><joint name="m" type="fixed"><parent link="base"/><child link="imu"/>'
        '<origin xyz="$(optenv IMU 0 0 0)"/></joint>'
    ),
    "round-off": fixed_to("fore", link("part", 0, (0, 0, 0), (0, -1e-20, 0))),
    "contact": in_upper('<contact><lateral_friction value="1"/></contact>'),
    "drake": added(
        '<drake:joint name="x"/>', text=edited(LIMITS, f'{LIMITS} drake:acceleration="2"')
    ),
    "joint extras": edited(
        ELBOW,
        f'{ELBOW}<calibration rising="0"/><safety_controller k_velocity="1"/>'
        '<dynamics spring_stiffness="0" springReference="0" K="7000" mu_viscous="16"/>',
    ),
    "closing null": PLAIN + "\0",
}


@pytest.mark.parametrize("case", HARMLESS)
def test_what_the_physics_does_not_use_changes_nothing_even_in_a_copy(load, tmp_path, case):
    plain, arm = load(PLAIN), load(HARMLESS[case])
    copy = load(bundle(tmp_path / "arm.urdf")[BUNDLED_URDF].decode())
    for other in arm, copy:
        for name in ("offset", "axes", "mass", "centre", "inertia", "damping", "start"):
            np.testing.assert_allclose(getattr(other, name), getattr(plain, name), atol=1e-15)


FAULTS = {
    "attribute": (edited(ELBOW, '<origin xzy="0.3 0 0"/>'), "'elbow'.*'xzy'. Did you mean 'xyz'"),
    "damping": (edited(ELBOW, f'{ELBOW}<dynamics dampng="1"/>'), "Did you mean 'damping'"),
    "joint tag": (edited(ELBOW, '<orgin xyz="0.3 0 0"/>'), "<orgin>.*Did you mean <origin>"),
    "link tag": (PLAIN.replace("inertial>", "intertial>", 2), "'upper'.*Did you mean <inertial>"),
    "inertial tag": (edited("<inertial><origin", "<inertial><origen"), "Did you mean <origin>"),
    "misplaced": (edited(ELBOW, f'{ELBOW}<damping value="1"/>'), "Did you mean <dynamics>"),
    "as text": (edited(ELBOW, "<origin>0.3 0 0</origin>"), "as attributes"),
    "macro in a link": (in_upper("<xacro:rod/>"), "unexpanded xacro"),
    "two turns": (edited(ELBOW, '<origin rpy="0 0 0" quat_xyzw="0 0 0 1"/>'), "both rpy and"),
    "no quaternion": (edited(ELBOW, '<origin quat_xyzw="0 0 0 0"/>'), "zero length"),
    "rpy in degrees": (edited(ELBOW, '<origin rpy="0 90 0"/>'), "'elbow'.*degrees.*1.571"),
    "limit in degrees": (edited(LIMITS, 'lower="-170" upper="170"'), "'shoulder'.*degrees"),
    "millimetres": (PLAIN.replace(words(ALONG), "300 0 0"), "millimetres"),
    "grams": (PLAIN.replace('value="1.0"', 'value="1000"'), "Is that in grams"),
    "kg mm²": (PLAIN.replace('"0.0075"', '"7500"'), "inertias.*millimetres"),
    "bad inertia": (fixed_to("fore", IMPOSSIBLE), "'part' has an <inertia> that no body"),
    "zero range": (edited(LIMITS, 'lower="0" upper="0"'), "CAD exporters"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_what_would_be_silently_wrong_is_refused(load, fault):
    text, cause = FAULTS[fault]
    with pytest.raises(aif.InputError, match=f"arm.urdf.*{cause}"):
        load(text)


@pytest.mark.parametrize("most", [6.283, 10, 31.416, 100, 1000, 1e16])
def test_wide_limits_in_radians_are_kept(load, most):
    assert load(PLAIN.replace(LIMITS, f'lower="{-most}" upper="{most}"')).upper[0] == most


def test_a_two_tonne_arm_is_not_taken_for_grams(load):
    arm = load(re.sub(r'mass value="[^"]*"', 'mass value="500"', snake(4, length=3.0)))
    assert arm.mass.sum() == 2000


@pytest.mark.parametrize(
    ("limit", "upper", "effort", "speed"),
    [
        (LIMIT, 3, 1000, 10),
        (f'{LIMITS} effort="-1" velocity="-1"', 3, np.inf, np.inf),
        (LIMITS, 3, np.inf, np.inf),
        ('lower="1" upper="-1"', np.inf, np.inf, np.inf),
        ('lower="0" upper="0" effort="0" velocity="0"', np.inf, np.inf, np.inf),
    ],
)
def test_a_limit_that_was_not_entered_is_none(load, limit, upper, effort, speed):
    arm = load(edited(LIMIT, limit))
    assert (-arm.lower[0], arm.upper[0]) == (upper, upper)
    assert (arm.effort[0], arm.speed[0]) == (effort, speed)


def test_find_is_resolved_as_a_package_is(tmp_path):
    for folder in ("arm/meshes", "other/urdf"):
        (tmp_path / folder).mkdir(parents=True)
    (mesh := tmp_path / "arm/meshes/a.stl").touch()
    path = tmp_path / "other/urdf/arm.urdf"
    for name in ("$(find arm)", "file://$(find arm)", "package://arm"):
        path.write_text(in_upper(shape(f'<mesh filename="{name}/meshes/a.stl"/>')))
        assert find_mesh(read_urdf(path).xml.find(".//mesh"), path) == mesh


def test_a_file_url_is_read_as_the_system_writes_it(tmp_path):
    (mesh := tmp_path / "upper arm.stl").touch()
    (path := tmp_path / "arm.urdf").write_text(
        in_upper(shape(f'<mesh filename="{mesh.as_uri()}"/>'))
    )
    assert find_mesh(read_urdf(path).xml.find(".//mesh"), path) == mesh


GIMBAL = added(
    '<link name="yoke"/>',
    joint("swivel", "revolute", "base", "yoke", (0, 0, 0)),
    text=edited('parent link="base"', 'parent link="yoke"'),
)


@pytest.mark.filterwarnings("ignore:.*no body can have")
@pytest.mark.parametrize(
    "text", [GIMBAL, GIMBAL.replace('"0.00075"', '"-0.0012"')], ids=["", "slip"]
)
def test_the_engine_moves_a_universal_joint_by_the_equations_of_motion(load, text):
    arm, drive = load(text, start=[0.1, 0.3, -1.2]), np.array([0.5, -2.0, -0.5])

    def slope(_, state):
        q, v = np.split(state, 2)
        return [*v, *np.linalg.solve(arm.mass_matrix(q), drive - arm.inverse_dynamics(q, v, 0 * v))]

    exact = solve_ivp(slope, (0, 0.2), [*arm.start, 0, 0, 0], rtol=1e-8).y[:3, -1]
    world = World(arm)
    for _ in range(200):
        step(world, drive)
    assert arm.mass[0] == 0
    engine = world.engine
    moments = pybullet.getDynamicsInfo(engine.body, 1, physicsClientId=engine.client)[2]
    np.testing.assert_allclose(moments, np.linalg.eigvalsh(arm.inertia[1]))
    np.testing.assert_allclose(world.joint_position - arm.start, exact - arm.start, rtol=0.02)


def test_an_arm_with_a_universal_joint_reaches(load, tmp_path):
    load(GIMBAL)
    scene = reaching([[0.4, 0.15, 0.2]], tmp_path / "arm.urdf", arm__start=[0, 0.3, -1.2])
    assert aif.run(scene).trials["endpoint_error"][0] < 1e-3


def test_what_is_doubtful_but_can_run_is_pointed_out(load):
    with pytest.warns(UserWarning, match="'upper' has an <inertia> that no body can have"):
        load(edited('"0.00075"', '"-0.0012"'))
    with pytest.warns(UserWarning, match="'upper' has length but no mass"):
        load(re.sub("<inertial>.*?</inertial>", "", PLAIN, count=1))
    with pytest.warns(UserWarning, match="'elbow' has a <mimic>"):
        load(edited(ELBOW, f'{ELBOW}<mimic joint="shoulder"/>'))


BOX = '<box size="0.3 0.1 0.1"/>'
BOXES = edited(
    '"base">',
    f'"base">{shape(BOX)}',
    re.sub("<inertial>.*?</inertial>", shape(BOX, at="0.15 0 0"), PLAIN),
)


def test_mass_is_spread_evenly_over_boxes_and_meshes(load, tmp_path):
    trimesh.creation.box([300, 100, 100]).export(tmp_path / "box.stl")
    text = BOXES.replace(BOX, '<mesh filename="box.stl" scale="0.001 0.001 0.001"/>', 2)
    arm = load(text, mass=6.0)
    across = 2.0 * (0.3**2 + 0.1**2) / 12
    exact = load(PLAIN.replace('"1.0"', '"2"').replace('"0.0075"', f'"{across}"'))
    np.testing.assert_allclose(arm.mass, [2, 2])
    np.testing.assert_allclose(arm.mass_matrix([0.2, 1]), exact.mass_matrix([0.2, 1]))


def test_mass_goes_to_rods_when_the_meshes_are_absent(load):
    with pytest.warns(UserWarning, match="without the shapes of 'base', 'upper', 'fore'"):
        arm = load(BOXES.replace(BOX, '<mesh filename="gone.stl"/>'), mass=6.0)
    np.testing.assert_allclose(arm.mass, [3, 3])


def test_mass_does_not_replace_a_files_own(load):
    with pytest.raises(aif.InputError, match=r"world\.mass_scale"):
        load(PLAIN, mass=6.0)


def test_the_chain_starts_at_the_base(load):
    floating = edited('type="revolute"', 'type="floating"')
    with pytest.raises(aif.InputError, match=r'arm\.base = "upper"'):
        load(floating)
    arm = load(floating, base="upper")
    assert arm.joint_names == ("elbow",)
    np.testing.assert_allclose(arm.hand_position([np.pi / 2]), [0.3, 0, -0.3], atol=1e-12)
    with pytest.raises(aif.InputError, match=r"arm\.base.*Did you mean 'upper'"):
        load(PLAIN, base="uper")


@pytest.mark.filterwarnings("ignore:.*cannot be read")
def test_base_mass_and_an_absent_mesh_are_saved_and_drawn(load, tmp_path):
    gone = shape('<mesh filename="package://gone/a.stl"/>')
    text = edited('<link name="hand"/>', f'<link name="hand">{gone}</link>', BOXES)
    text = text.replace('"fore">', f'"fore">{gone}').replace(
        gone + shape(BOX, at="0.15 0 0"), gone + shape(BOX, "collision", "0.15 0 0")
    )
    load(text, mass=6.0)
    scene = reaching([[0.3, 0, 0.3]], tmp_path / "arm.urdf", arm__base="upper", arm__mass=6.0)
    aif.run(scene).save(tmp_path / "out")
    (tmp_path / "arm.urdf").unlink()
    saved = aif.load_results(tmp_path / "out").scene.arm
    arm = aif.load_arm(**dict(saved))
    np.testing.assert_allclose(arm.mass, [2])
    body = load_body(arm)
    assert body.unreadable == ["hand"]
    assert sorted(body.links) == [-1, 0]


def test_only_the_tips_are_suggested_with_the_likeliest_first(load):
    text = fixed_to("fore", '<link name="part"/>').replace('"hand"', '"tool0"')
    with pytest.raises(aif.InputError, match=r"likely tips are: tool0, part$"):
        load(text)


@pytest.mark.parametrize("effort", [0.3, 2.0])
def test_the_automatic_start_can_be_held(load, effort):
    shoulder, elbow = load(PLAIN.replace('effort="1000"', f'effort="{effort}"')).start
    forearm = 9.81 * 0.15 * np.cos(shoulder + elbow)
    assert max(abs(forearm), abs(forearm + 9.81 * 0.45 * np.cos(shoulder))) < effort


@pytest.mark.parametrize("limits", ["", 'lower="-100" upper="100"'])
def test_a_start_in_degrees_is_refused_where_no_limit_would_catch_it(load, limits):
    assert load(edited(LIMITS, limits), start=[6.28, 1]).start[0] == 6.28
    with pytest.raises(aif.InputError, match=r"arm.start has 45.*degrees.*0\.7854"):
        load(edited(LIMITS, limits), start=[45, 1])


@pytest.mark.parametrize(
    ("angles", "cause"),
    [([0, 90, 0], r"degrees.*1\.571"), ([0, 1], "roll, pitch and yaw"), ([0, np.nan, 0], "finite")],
)
def test_a_bad_base_rpy_is_refused_in_python_too(angles, cause):
    with pytest.raises(aif.InputError, match=f"arm.base_rpy.*{cause}"):
        aif.load_arm(base_rpy=angles)


@pytest.mark.parametrize(
    "words",
    [
        "run",
        "sweep --vary task.movement_time=0.5,0.6 --jobs 2 --no-figure",
        "compare --generations 0 --only reflex-aif --no-figure",
    ],
)
def test_the_command_line_gives_a_warning_as_one_note(tmp_path, words):
    (tmp_path / "arm.urdf").write_text(edited(ELBOW, f'{ELBOW}<mimic joint="shoulder"/>'))
    scene = 'arm.model = "arm.urdf"\ntask.trials = 1\ntargets = [{position = [0.4, 0, 0.2]}]'
    (tmp_path / "scene.toml").write_text(scene)
    outcome = command(*words.split(), "scene.toml", cwd=tmp_path)
    assert outcome.returncode == 0, outcome.stderr
    assert [line for line in outcome.stderr.splitlines() if "mimic" in line] == [
        "Note: arm.urdf: joint 'elbow' has a <mimic>, but here has a motor of its own."
    ]
