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
def test_a_baseline_takes_a_pose_a_posture_and_a_moving_target(name):
    goals = [goal | {"radius": 0.02} for goal in (DOWN, POSTURE, MOVING, {"position": PLACE})]
    results = aif.run(scene(*goals, task__movement_time=1.5), controller=BASELINES[name])
    assert results.trials["hit"].all()
    assert abs(results.reach(2)["joint_position"][0] - KUKA.start).max() < 0.05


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


def test_an_agent_can_meet_a_pose_and_a_moving_target_from_its_observations():
    with drive(DOWN, MOVING) as env:
        observation, _ = env.reset(seed=0)
        policy, over, steps = ActiveInferencePolicy(env), False, []
        while not over:
            observation, reward, _, over, info = env.step(policy(observation))
            steps.append((observation, reward, info))
        assert env.unwrapped.results().summary["hits"] == 2
    first, second = (steps[k - 1] for k, step in enumerate(steps) if "hit" in step[2])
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
    with drive({"position": PLACE}) as plain, drive(MOVING | DOWN) as full:
        assert len(full.observation_space) == len(plain.observation_space) + 5
        check_env(full.unwrapped, skip_render_check=True)
    with pytest.raises(aif.InputError, match=r"targets\.0\.posture"):
        drive(POSTURE)
