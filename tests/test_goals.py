"""Goals in a user's own loop, on a body in MuJoCo."""

import numpy as np
import pytest
from plant import plant
from scipy.spatial.transform import Rotation

import reflex_aif as aif
from reflex_aif.controller.imagination import run_on


class Loop:
    def __init__(self, model="panda", seed=0, **parameters):
        self.body = plant(model, seed=seed)
        self.arm, self.home = self.body.arm, self.body.hand
        self.controller = aif.ActiveInference(self.arm, **parameters)
        self.run(300)

    def run(self, count, each=lambda tick: None):
        """The hand's position at each tick."""
        hands = []
        for tick in range(count):
            each(tick)
            hands.append(self.body.hand)
            self.body.step(self.controller.act(self.body.senses()))
        return np.array(hands)

    def degrees_from(self, rpy):
        hand = Rotation.from_matrix(self.arm.hand_rotation(self.body.data.qpos))
        return np.degrees((hand * Rotation.from_euler("xyz", rpy).inv()).magnitude())


def distance(a, b):
    return np.linalg.norm(a - b, axis=-1)


def speeds(hands):
    return 1000 * distance(hands[1:], hands[:-1])


def circle(home, count):
    """10 cm of radius at 0.5 Hz: the position and velocity at each tick."""
    angle = np.pi * np.arange(count) / 1000
    sin, cos = np.sin(angle), np.cos(angle)
    return home + 0.1 * np.c_[0 * sin, sin, cos - 1], 0.1 * np.pi * np.c_[0 * sin, cos, -sin]


@pytest.mark.parametrize(
    ("gaps", "with_velocity", "bound"),
    [
        ([10], True, 5e-4),
        ([10], False, 5e-4),
        ([7, 31, 2, 18, 53], True, 5e-4),
        ([100], True, 2e-3),
    ],
)
def test_a_streamed_circle_is_tracked(gaps, with_velocity, bound):
    loop = Loop()
    places, velocities = circle(loop.home, 4000)
    due = {0, *np.cumsum(np.resize(gaps, 4000)).tolist()}

    def stream(tick):
        if tick in due:
            loop.controller.follow(places[tick], velocities[tick] if with_velocity else None)

    errors = distance(loop.run(4000, stream), places)[1000:]
    assert np.sqrt(np.mean(errors**2)) < bound


def test_a_stream_that_jumps_is_joined_smoothly():
    loop = Loop()
    there = loop.home + np.array([0, 0.2, 0])
    hands = loop.run(
        1600, lambda k: k % 10 or loop.controller.follow(there if k > 400 else loop.home)
    )
    assert distance(hands[-1], there) < 1e-3
    assert speeds(hands).max() < 0.8 and hands[:, 1].max() < there[1] + 0.002


def test_a_stream_that_stalls_stops_the_hand_and_can_resume():
    loop, velocity = Loop(), np.array([0, 0.2, 0])

    def place(tick):
        return loop.home + velocity * tick / 1000

    loop.run(801, lambda k: k % 10 or loop.controller.follow(place(k), velocity))
    hands = loop.run(800)
    assert distance(hands[-1], place(800)) < 0.03 and speeds(hands)[-200:].max() < 0.01
    hands = loop.run(700, lambda k: k % 10 or loop.controller.follow(place(800 + k), velocity))
    assert distance(hands[-1], place(1499)) < 1e-3 and speeds(hands).max() < 0.5


def test_a_streamed_orientation_is_tracked():
    loop = Loop()
    start = loop.arm.hand_rpy(loop.arm.start)

    def rpy(tick):
        return start + np.array([0.2, 0, 0.5]) * tick / 1000

    loop.run(1200, lambda k: k % 10 or loop.controller.follow(loop.home, rpy=rpy(k)))
    assert loop.degrees_from(rpy(1200)) < 0.5 and distance(loop.body.hand, loop.home) < 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_a_target_seen_late_and_noisily_is_met(seed):
    loop, random = Loop(seed=seed), np.random.default_rng(seed)
    places = np.outer(np.arange(1500) / 1000, [0, -0.2, 0]) + np.add(loop.home, [0, 0.2, -0.1])

    def see(tick):
        if tick >= 80 and (tick - 80) % 33 == 0:
            loop.controller.see_target(random.normal(places[tick - 80], 0.001), 0.08, 0.001)

    loop.controller.pursue(0.8)
    assert distance(loop.run(1500, see), places)[850:].max() < 0.005  # the delay alone is 16 mm


def test_via_points_are_passed_in_order_and_at_speed():
    loop = Loop()
    *via, end = loop.home + np.array([[0.05, 0.1, 0.08], [0, 0.2, -0.08], [0.05, 0.3, 0]])
    loop.controller.reach(end, 2.0, via=via)
    hands = loop.run(2300)
    passed = [distance(hands, point).argmin() for point in via]
    assert passed[0] < passed[1] and distance(hands[passed], np.array(via)).max() < 1e-3
    assert speeds(hands)[passed].min() > 0.3 * speeds(hands).max()
    assert distance(hands[-1], end) < 1e-3


@pytest.mark.parametrize("model", ["panda", "kuka", "xarm6"])
def test_poses_from_the_whole_of_the_joints_ranges_are_reached_and_so_are_postures(model):
    loop, random = Loop(model), np.random.default_rng(1)
    arm, controller = loop.arm, loop.controller
    for _ in range(6):
        q = random.uniform(np.maximum(arm.lower, -np.pi), np.minimum(arm.upper, np.pi))
        place, rpy = arm.hand_position(q), arm.hand_rpy(q)
        seconds = controller.time_needed(place, 1.0, rpy)
        controller.reach(place, 1.0, rpy)
        loop.run(round(1000 * seconds) + 400)
        assert distance(loop.body.hand, place) < 1e-3 and loop.degrees_from(rpy) < 0.5
        seconds = controller.time_to_posture(arm.start, 1.0)
        controller.reach_posture(arm.start, 1.0)
        loop.run(round(1000 * seconds) + 400)
        assert abs(loop.body.data.qpos - arm.start).max() < 0.005


@pytest.mark.parametrize("model", ["kuka", "xarm6"])
@pytest.mark.parametrize("duration", [0.01, 0.1])
def test_a_hasty_turn_of_the_wrist_is_slowed_to_its_rated_speed(model, duration):
    arm = aif.load_arm(model)
    controller, q = aif.ActiveInference(arm), arm.start + 2.5 * np.eye(arm.joints)[-1]
    least = 1.875 * 2.5 / arm.speed[-1]  # the peak of a minimum-jerk turn
    posing = controller.time_to_posture(q, duration)
    turning = controller.time_needed(arm.hand_position(q), duration, arm.hand_rpy(q))
    assert [posing, turning] == pytest.approx([least, least], rel=0.1)


def test_a_pose_is_not_crept_to_past_a_singularity():
    arm, slowest = aif.load_arm("panda"), 0.0
    for q in np.random.default_rng(1).uniform(arm.lower, arm.upper, (20, arm.joints)):
        controller, place, rpy = aif.ActiveInference(arm), arm.hand_position(q), arm.hand_rpy(q)
        seconds = controller.time_needed(place, 0.6, rpy)
        controller.reach(place, 0.6, rpy)
        end = controller.anticipate(seconds + 0.25).clip(arm.lower, arm.upper)
        slowest = max(slowest, seconds / controller.time_to_posture(end, 0.6))
    assert 1.2 < slowest < 2.15


def test_only_the_first_posture_after_a_goal_out_of_reach_is_unhurried():
    arm = aif.load_arm("kuka")
    controller, q = aif.ActiveInference(arm), arm.start + 2.5 * np.eye(7)[6]
    controller.reach([3, 0, 0])
    controller.reach_posture(q, 0.6)
    assert abs(controller.anticipate(0.65) - q).max() > 0.5
    controller.reach_posture(q, 0.6)
    assert abs(controller.anticipate(0.65) - q).max() < 1e-3


def test_a_whole_number_of_seconds_compiles_nothing_new():
    arm = aif.load_arm("kuka")
    aif.ActiveInference(arm).reach([0.5, 0.3, 0.4], 2)
    aif.ActiveInference(arm).reach_posture(arm.start, 2)
    assert {str(types[2]) for types in run_on.signatures} == {"float64"}


def test_the_position_wins_over_a_streamed_orientation_that_is_impossible():
    loop, place, inward = Loop("kuka"), [0.8, 0, 0.4], [0, -np.pi / 2, 0]
    hands = loop.run(3000, lambda k: k % 10 or loop.controller.follow(place, rpy=inward))
    assert distance(hands[-300:], place).max() < 1e-3 and loop.degrees_from(inward) > 20


def test_a_way_that_was_timed_is_not_searched_again_unless_something_has_changed(monkeypatch):
    arm, target, searches = aif.load_arm("kuka"), [0.42, 0.54, 0.5], []
    controller = aif.ActiveInference(arm)
    search = controller._best_way
    monkeypatch.setattr(controller, "_best_way", lambda way: searches.append(way) or search(way))
    for change, count in [(dict, 1), (lambda: controller.tune(goal_rate=30), 2)]:
        searches.clear()
        controller.time_needed(target)
        change()
        controller.reach(target)
        assert len(searches) == count
    controller.time_needed(target)
    controller.reach([0.5, -0.2, 0.5])
    assert distance(arm.hand_position(controller.anticipate(1)), [0.5, -0.2, 0.5]) < 1e-3


@pytest.mark.parametrize(
    ("model", "call", "words"),
    [
        ("kuka", lambda c: c.reach([0.5, 0, 0.5], rpy=[0, 0]), "rpy"),
        ("kuka", lambda c: c.reach([0.5, 0, 0.5], force=[0, 0, np.nan]), "force"),
        ("kuka", lambda c: c.reach([0.5, 0, 0.5], force=[0, 0, 1e9]), "beyond this arm's motors"),
        ("kuka", lambda c: c.reach([0.5, 0, 0.5], via=[0.5, 0, 0.6]), "via"),
        ("kuka", lambda c: c.reach([0.5, 0, 0.5], via=np.ones((33, 3))), "at most 32"),
        ("kuka", lambda c: c.reach_posture([0, 0]), "7 joints"),
        ("kuka", lambda c: c.reach_posture([9] + [0] * 6), "lbr_iiwa_joint_1"),
        ("kuka", lambda c: c.reach_posture([0] * 7, 0), "duration"),
        ("kuka", lambda c: c.follow([0.5, 0, 0.5], "fast"), "velocity"),
        ("kuka", lambda c: c.see_target([0.5, 0, 0.5], age=-1), "age"),
        ("kuka", lambda c: c.anticipate("soon"), "seconds"),
        ("kuka", lambda c: c.foresee([0.5, 0, 0.5], 0.6, np.inf), "window"),
        ("kuka", lambda c: c.pursue(np.inf), "duration"),
        ("kuka", lambda c: c.tune(hand_stiffness=-1), "hand_stiffness"),
        ("human", lambda c: c.tune(hand_stiffness=100), "hand_stiffness needs a robot"),
        ("human", lambda c: c.reach([0, 0.4, 0], rpy=[0, 0, 0]), "needs a robot"),
        ("human", lambda c: c.reach([0, 0.4, 0], force=[1, 0, 0]), "needs a robot"),
        ("human", lambda c: c.follow([0, 0.4, 0]), "needs a robot"),
        ("human", lambda c: c.pursue(), "needs a robot"),
    ],
)
def test_a_bad_goal_is_refused(model, call, words):
    with pytest.raises(aif.InputError, match=words):
        call(aif.ActiveInference(aif.load_arm(model)))
