"""The arm keeps clear of what it sees and of itself, as PyBullet's own meshes judge."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import reaching
from meshes import RADIUS, Judge, past_ball

import reflex_aif as aif
from reflex_aif.arm.catalogue import urdf_path
from reflex_aif.arm.cover import cover
from reflex_aif.misses import Miss

ROBOTS = ("kuka", "panda", "xarm6")


def imagined(controller, seconds):
    return [controller.anticipate(t) for t in np.linspace(0, seconds, 40)]


def covered_gap(arm, q, point):
    first, spheres, _ = cover(arm)
    frames = np.repeat([np.eye(4), *arm.link_frames(q)], np.diff(first), axis=0)
    centres = np.einsum("sij,sj->si", frames[:, :3, :3], spheres[:, :3]) + frames[:, :3, 3]
    return (np.linalg.norm(centres - point, axis=1) - spheres[:, 3]).min()


@pytest.mark.parametrize("model", ROBOTS)
def test_the_spheres_hold_the_meshes_and_little_more(model):
    random, excess = np.random.default_rng(0), []
    with Judge(model) as judge:
        arm = judge.arm
        while len(excess) < 100:
            q = arm.start + random.normal(0, 0.3, arm.joints)
            point = arm.link_origins(q)[random.integers(2, arm.joints)] + random.normal(0, 0.1, 3)
            if 0 < (gap := judge.gap([q], point, 0.02)) < 0.05:
                excess.append(gap - (covered_gap(arm, q, point) - 0.02))
    assert min(excess) > -0.003
    assert np.median(excess) < 0.015


@pytest.mark.parametrize("model", ROBOTS)
def test_a_reach_goes_round_a_ball_and_back(model):
    with Judge(model) as judge:
        for target, centre in judge.cases(2, seed=1):
            results = past_ball(model, target, centre)
            assert results.trials["endpoint_error"][0] < 0.001
            assert judge.gap(results.trace["joint_position"][::2], centre) > 0.002
            hand = results.trace["hand_position"]
            assert np.linalg.norm(hand[-1] - hand[0]) < 0.01


def test_the_prior_alone_keeps_a_path_that_is_forced_through_the_ball_clear():
    with Judge("kuka") as judge:
        [(target, centre)] = judge.cases(1, seed=2)
        gaps = {}
        for cut in (False, True):
            controller = aif.ActiveInference(judge.arm)
            controller.see_obstacles(balls=[(*centre, RADIUS)])
            controller.reach(target, 1.0, via=[centre])
            controller.anatomy.clearance.watching = not cut
            gaps[cut] = judge.gap(imagined(controller, 1.5), centre)
    assert gaps[True] < -0.02 and gaps[False] > 0.002


def test_the_elbow_gives_way_while_the_hand_keeps_to_its_path():
    with Judge("kuka") as judge:
        arm, target, centre = judge.arm, (0.45, 0.45, 0.55), (0.08, 0.25, 0.74)
        blind, seeing = aif.ActiveInference(arm), aif.ActiveInference(arm)
        seeing.see_obstacles(balls=[(*centre, RADIUS)])
        for controller in (blind, seeing):
            controller.reach(target, 1.5)
        bumped, clear = imagined(blind, 2.0), imagined(seeing, 2.0)
        assert judge.gap(bumped, centre) < 0 < judge.gap(clear, centre)
    apart = [
        arm.hand_position(a) - arm.hand_position(b) for a, b in zip(bumped, clear, strict=True)
    ]
    assert np.abs(apart).max() < 0.002


def test_the_arm_keeps_clear_of_itself():
    with Judge("xarm6") as judge:
        folded = (0, 0.6, -0.2, 0, 1.3, 0)
        blind, seeing = aif.ActiveInference(judge.arm), aif.ActiveInference(judge.arm)
        seeing.see_obstacles()
        for controller in (blind, seeing):
            controller.reach_posture(folded, 1.0)
        assert judge.own_gap(imagined(blind, 2.0)) < 0 < judge.own_gap(imagined(seeing, 2.0))


def test_where_the_way_is_blocked_the_arm_stops_short_and_says_so():
    results = aif.run("obstacle")
    assert list(results.trials["miss_cause"]) == [Miss.NONE, Miss.BLOCKED]
    assert results.summary["misses"] == {"blocked": 1}
    box, reach = results.scene.obstacles[1], results.reach(1)
    with Judge("kuka") as judge:
        assert 0 < judge.gap(reach["joint_position"], box.position, size=box.size) < 0.04
    last = reach["hand_position"][reach["time"] > reach["time"][-1] - 0.2]
    assert np.ptp(last, axis=0).max() < 0.001


def test_blocked_lasts_until_the_next_goal_and_imagining_does_not_set_it():
    arm = aif.load_arm("kuka")
    controller, inside = aif.ActiveInference(arm), (0.5, 0.4, 0.5)
    controller.see_obstacles(balls=[(*inside, 0.1)])
    controller.foresee(inside, 0.6, 1.0)
    assert not controller.blocked
    controller.reach(inside)
    assert controller.blocked
    controller.reach((2.0, -1.0, 0.6))  # out of reach, with nothing in the way
    assert not controller.blocked


@pytest.mark.parametrize("model", ROBOTS)
def test_a_table_under_the_base_changes_nothing(model):
    arm = aif.load_arm(model)
    target = np.add(arm.hand_position(arm.start), (0, 0.2, -0.1))
    bare = aif.run(reaching([target], model))
    tabled = aif.run(reaching([target], model, table={"height": 0.0}))
    assert np.abs(tabled.trace["joint_position"] - bare.trace["joint_position"]).max() < 1e-3


def test_above_a_table_a_pose_that_a_limit_bars_is_reached_by_another_posture():
    arm, q = aif.load_arm("kuka"), np.array([1.8, -0.7, -1.5, 0.9, -0.1, -1.5, -2.5])
    place, rpy, missed = arm.hand_position(q), arm.hand_rpy(q), {}
    for via in ([place], []):  # with a via-point it keeps to the direct way
        controller = aif.ActiveInference(arm)
        controller.see_obstacles(boxes=[(0, 0, -0.05, 3, 3, 0.1)])
        controller.reach(place, 1.0, rpy, via=via)
        end = controller.anticipate(controller.time_needed(place, 1.0, rpy, via) + 0.3)
        missed[len(via)] = abs(arm.hand_rotation(end) - arm.hand_rotation(q)).max()
    assert missed[1] > 0.1 and missed[0] < 0.002
    assert np.linalg.norm(arm.hand_position(end) - place) < 0.001


def test_a_detour_is_given_more_time():
    with Judge("kuka") as judge:
        [(target, centre)] = judge.cases(1, seed=1)
    controller = aif.ActiveInference(judge.arm)
    straight = controller.time_needed(target)
    controller.see_obstacles(balls=[(*centre, RADIUS)])
    assert controller.time_needed(target) > 1.1 * straight
    controller.see_obstacles()
    assert controller.time_needed(target) == straight


def test_links_with_no_shapes_are_covered_as_rods(tmp_path):
    robot = ElementTree.parse(urdf_path("kuka"))
    for link in robot.iter("link"):
        link[:] = link.findall("inertial")
    robot.write(tmp_path / "bare.urdf")
    arm = aif.load_arm(tmp_path / "bare.urdf")
    elbow, wrist = arm.link_origins(arm.start)[[3, 5]]
    for point in np.linspace(elbow, wrist, 20):
        assert -0.05 < covered_gap(arm, arm.start, point) < -0.015


def test_the_hand_may_touch_a_seen_table_only_to_exert_a_force_on_it():
    target = {"position": [0.45, 0.1, 0.2], "rpy": [np.pi, 0, 0]}
    scene = {"arm": {"model": "xarm6"}, "task": {"trials": 1}}
    scene["table"] = {"height": 0.2, "position": [0.5, 0.1], "size": [0.2, 0.3]}
    pressing = aif.run(scene | {"targets": [target | {"force": [0, 0, -10]}]}).trials
    assert pressing["contacts"][0] and pressing["miss_cause"][0] != Miss.BLOCKED
    near = aif.run(scene | {"targets": [target | {"radius": 0.002}]}).trials
    assert not near["contacts"][0] and near["miss_cause"][0] == Miss.BLOCKED


def test_a_scene_with_nothing_to_see_reads_no_mesh():
    code = "import sys, reflex_aif; reflex_aif.run('one-reach'); sys.exit('trimesh' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("model", "things", "words"),
    [
        ("kuka", {"balls": [0.5, 0, 0.5, 0.1]}, "a list in which each is x, y, z and a radius"),
        ("kuka", {"balls": [(0.5, 0, 0.5, 0)]}, "more than zero"),
        ("kuka", {"boxes": [(0.5, 0, 0.5, 0.1)]}, "three sizes"),
        ("kuka", {"boxes": [(np.nan, 0, 0, 1, 1, 1)]}, "finite"),
        ("kuka", {"balls": [(2, 0, 0, 0.1)] * 102}, "the limit is 101"),
        ("human", {}, "needs a robot"),
    ],
)
def test_bad_obstacles_are_refused(model, things, words):
    with pytest.raises(aif.InputError, match=words):
        aif.ActiveInference(aif.load_arm(model)).see_obstacles(**things)
