"""The baselines and the Gymnasium environment, with goals that are more than a point."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy.spatial.transform import Rotation
from test_goals import circle, distance, speeds
from test_targets import DOWN, HOME, KUKA, MOVING, OVER, PLACE, POSTURE, scene

import reflex_aif as aif
from reflex_aif.baselines import BASELINES, OperationalSpace
from reflex_aif.gym import ActiveInferencePolicy


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_takes_a_pose_a_posture_a_moving_target_and_via_points(name):
    goals = [goal | {"radius": 0.02} for goal in (DOWN, POSTURE, MOVING, OVER, {"position": PLACE})]
    results = aif.run(scene(*goals, task__movement_time=1.5), controller=BASELINES[name])
    assert results.trials["hit"].all()
    assert abs(results.reach(2)["joint_position"][0] - KUKA.start).max() < 0.05


def test_a_baseline_passes_via_points_at_speed():
    via = [[0.55, 0.1, 0.7], [0.5, 0.2, 0.5]]
    curve = scene(OVER | {"via": via}, task__movement_time=1.5, record__rate=1000)
    hands = aif.run(curve, controller=OperationalSpace).reach(0)["hand_position"]
    passed = [distance(hands, point).argmin() for point in via]
    assert distance(hands[passed], via).max() < 1e-3
    assert speeds(hands)[passed].min() > 0.3 * speeds(hands).max()


def test_operational_space_control_exerts_a_force_and_lets_go_smoothly():
    changes = {"task.trials": 1, "hardware.profile": "ideal", "targets.0.force": [0, 0, -20]}
    changes |= {"targets.0.position": [0.55, 0.25, 0.36], "task.window": 2.5, "record.rate": 1000}
    results = aif.run("press", changes, controller=OperationalSpace)
    assert results.summary["hits"] == 1
    assert results.reach(0)["contact_force"][-50:, 2].mean() == pytest.approx(20, abs=1)
    end = len(results.reach(0)["time"]) + round(1000 * results.trials["onset_time"][0])
    assert speeds(results.trace["hand_position"][end : end + 40]).max() < 0.03


def test_a_law_with_no_force_says_so():
    with pytest.raises(aif.InputError, match=r"targets\.0\.force.*AIC"):
        aif.Simulation("press", BASELINES["aic"])


def streamed(places, velocities=None, rpy=lambda tick: None):
    """The hand's path, and the last posture, with a sample every 10 ms where it is not NaN."""
    still = scene({"position": HOME.tolist()}, task__hold_time=10)
    with aif.Simulation(still, OperationalSpace) as run:
        hands = []
        for tick, place in enumerate(places):
            if tick % 10 == 0 and not np.isnan(place[0]):
                velocity = None if velocities is None else velocities[tick]
                run.controller.follow(place, velocity, rpy(tick))
            hands.append(run.world.hand_position)
            run.step()
        return np.array(hands), run.world.joint_position


def test_a_baseline_follows_a_streamed_pose():
    places, velocities = circle(HOME, 2000)

    def rpy(tick):
        return KUKA.hand_rpy(KUKA.start) + np.array([0, 0, 5e-4 * tick])

    hands, q = streamed(places, velocities, rpy)
    assert distance(hands, places)[600:].max() < 5e-4
    off = Rotation.from_matrix(KUKA.hand_rotation(q)) * Rotation.from_euler("xyz", rpy(2000)).inv()
    assert np.degrees(off.magnitude()) < 0.3


def test_a_baseline_joins_a_stream_that_jumps_and_stops_when_it_stalls():
    places = HOME + np.outer(np.arange(2500) / 1000, [0, 0.1, 0])
    places[500:, 2] -= 0.2
    places[1501:] = np.nan
    hands, _ = streamed(places)
    assert distance(hands[1500], places[1500]) < 1e-3 and speeds(hands).max() < 0.8
    assert distance(hands[-1], places[1500]) < 0.02 and speeds(hands)[-100:].max() < 1e-3


def test_a_comparison_refuses_a_reach_that_is_not_straight():
    with pytest.raises(aif.InputError, match=r"targets\.0\.via"):
        aif.compare(scene(OVER), generations=0)


def drive(*targets):
    return gymnasium.make("ReflexAif/MotorDrive-v0", scene=scene(*targets), ticks_per_step=2)


def hit_all(env):
    """Our policy's episode: the last step before each trial is judged, and all the steps."""
    with env:
        observation, _ = env.reset(seed=0)
        policy, over, steps = ActiveInferencePolicy(env), False, []
        while not over:
            observation, reward, _, over, info = env.step(policy(observation))
            steps.append((observation, reward, info))
        assert env.unwrapped.results().trials["hit"].all()
    return [steps[k - 1] for k, step in enumerate(steps) if "hit" in step[2]], steps


def test_an_agent_can_meet_a_posture_and_via_points_from_its_observations():
    (posed, curved), steps = hit_all(drive(POSTURE, OVER))
    assert posed[0]["target_is_posture"] == 1 and curved[0]["target_is_posture"] == 0
    assert np.allclose(posed[0]["target_posture"], POSTURE["posture"])
    assert [posed[1], curved[1]] == pytest.approx([0.002, 0.002], rel=0.02)
    (first, _, _), (_, reward, _), *_, (last, _, _) = (s for s in steps if s[0]["via_left"])
    [via] = np.array(OVER["via"])
    assert np.allclose(first["target_via"], via) and distance(last["hand"], via) < 0.015
    route = distance(HOME, via) + distance(via, PLACE)
    assert reward == pytest.approx(0.002 / (1 + route / 0.05), rel=0.01)


def test_an_agent_can_exert_a_force_and_is_paid_for_it():
    changes = {"task.trials": 1, "targets.0.force": [0, 0, -25]}
    env = gymnasium.make(
        "ReflexAif/MotorDrive-v0", scene="press", changes=changes, ticks_per_step=2
    )
    [(pressing, reward, _)], steps = hit_all(env)
    assert pressing["target_force"].tolist() == [0, 0, -25] and reward > 0.8 * 0.002
    in_the_air = [s[1] for s in steps if s[0]["target_force"].any() and s[0]["time_left"] > 0.2]
    assert 0 < max(in_the_air[1:]) < 0.002 / 3


def test_our_policy_sees_the_scenes_obstacles():
    hit_all(
        gymnasium.make(
            "ReflexAif/MotorDrive-v0",
            scene="obstacle",
            changes={"task.trials": 1},
            ticks_per_step=4,
        )
    )


def test_an_agent_can_meet_a_pose_and_a_moving_target_from_its_observations():
    (first, second), _ = hit_all(drive(DOWN, MOVING))
    down = Rotation.from_euler("xyz", DOWN["rpy"]).as_matrix().ravel()
    assert np.allclose([first[0]["target_rotation"], first[0]["hand_rotation"]], down, atol=0.01)
    seen, _, info = second
    assert seen["target_moves"] == 1 and 0.08 <= seen["target_age"] < 0.115
    assert np.allclose(seen["target_velocity"], MOVING["velocity"], atol=0.02)
    assert info["distance"] < 0.005 and distance(seen["target"], seen["hand"]) > 0.01


def test_the_reward_falls_with_the_error_of_orientation():
    rpy = KUKA.hand_rpy(KUKA.start) + np.radians([0, 0, 20])
    turn = scene({"position": HOME.tolist(), "rpy": rpy.tolist()}, task__hold_time=0)
    with gymnasium.make("ReflexAif/MotorDrive-v0", scene=turn, ticks_per_step=1) as env:
        env.reset(seed=0)
        assert env.step(np.zeros(7))[1] == pytest.approx(0.0005, rel=0.01)


def test_the_observations_are_those_that_the_scene_calls_for():
    rest = POSTURE, OVER | {"force": [0, 0, -10]}
    with drive({"position": PLACE}) as plain, drive(MOVING | DOWN, *rest) as full:
        assert len(full.observation_space) == len(plain.observation_space) + 10
        check_env(full.unwrapped, skip_render_check=True)
