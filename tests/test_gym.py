"""The Gymnasium environments, against Gymnasium's checker and against plain runs of the scene."""

import copy
import itertools
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pybullet
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import reflex_aif as aif
from reflex_aif.gym import ActiveInferencePolicy

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

DRIVE, CHOICE = "ReflexAif/MotorDrive-v0", "ReflexAif/TargetChoice-v0"
BRIEF = {"task.trials": 2, "task.hold_time": 0, "task.window": 0.05, "task.return_time": 0.05}
NOISY = BRIEF | {"proprioception.noise": 1e-4}


def make(name, scene, changes=None, **options):
    return gymnasium.make(name, scene=scene, changes=changes, **options).unwrapped


def play(env, policy, observation):
    steps = [env.step(policy(observation))]
    while not any(steps[-1][2:4]):
        steps.append(env.step(policy(steps[-1][0])))
    return steps


@pytest.mark.parametrize("name", [DRIVE, CHOICE])
@pytest.mark.parametrize("scene", ["three-targets", "human-targets"])
def test_gymnasium_s_checker_passes(name, scene):
    with make(name, scene, NOISY) as env:
        check_env(env)


@pytest.mark.parametrize("name", [DRIVE, CHOICE])
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_each_of_a_vector_runs_as_it_would_alone(name, mode):
    options = {"ticks_per_step": 100} if name == DRIVE else {}
    envs = gymnasium.make_vec(name, 2, mode, scene="human-targets", changes=NOISY, **options)
    envs.reset(seed=5)
    envs.action_space.seed(0)
    actions = [envs.action_space.sample() for _ in range(5)]
    steps = [envs.step(action) for action in actions]
    envs.close()
    for i in range(2):
        with make(name, "human-targets", NOISY, **options) as env:
            env.reset(seed=5 + i)
            for k, (action, step) in enumerate(zip(actions, steps, strict=True)):
                alone = (env.reset()[0], 0, False, False) if k == 2 else env.step(action[i])
                assert data_equivalence({key: x[i] for key, x in step[0].items()}, alone[0], True)
                assert tuple(x[i] for x in step[1:4]) == alone[1:4]
                if "endpoint_error" in step[4]:
                    assert step[4]["endpoint_error"][i] == alone[4]["endpoint_error"]


@pytest.mark.parametrize("hold", [0, 0.1])
def test_the_same_picks_repeat_a_plain_run(hold):
    changes = {"task.trials": 5, "task.hold_time": hold, "chooser.effort_cost": 0.1}
    changes |= {"targets.1.radius": 1e-12}
    picks = itertools.cycle([2, 0, 1, 2, 0])
    plain = aif.run("three-targets", changes | {"seed": 3}, rule=lambda *_: next(picks))
    with make(CHOICE, "three-targets", changes) as env:
        steps = play(env, lambda _: next(picks), env.reset(seed=3)[0])
        assert env.results().status == "finished"
        np.testing.assert_array_equal(env.results().trace["torque"], plain.trace["torque"])
    trials, last = plain.trials, steps[-1][0]
    assert [s[1] for s in steps] == list(trials["reward"] - 0.1 * trials["effort"])
    assert steps[-1][2:4] == (True, False)
    paid = np.bincount(trials["target"], trials["reward"])
    np.testing.assert_allclose(5 * last["paid"], paid)
    np.testing.assert_allclose(5 * last["missed"], [0, 1, 0])
    np.testing.assert_allclose(5 * last["unpaid"], [2, 0, 2] - paid)


def test_actions_scale_and_senses_come_late(kuka):
    changes = BRIEF | {
        "hardware.profile": "ideal",
        "proprioception.delay": 0.007,
        "record.rate": 1000,
    }
    weight = kuka.inverse_dynamics(kuka.start, np.zeros(7), np.zeros(7))
    with make(DRIVE, "one-reach", changes, ticks_per_step=20) as env:
        env.reset(seed=0)
        observation, reward, *_, info = env.step(0.5 * weight / kuka.effort)
        env.step(np.zeros(7))
        trace = env.results().trace
    np.testing.assert_allclose(trace["torque"][:20], np.tile(0.5 * weight, (20, 1)))
    np.testing.assert_allclose(observation["position"], trace["joint_position"][13], atol=1e-6)
    np.testing.assert_allclose(observation["hand"], trace["hand_position"][13], atol=1e-6)
    slope = (trace["hand_position"][13] - trace["hand_position"][12]) / 1e-3
    np.testing.assert_allclose(observation["hand_velocity"], slope, atol=1e-4)
    distance = np.linalg.norm(trace["hand_position"][20] - [0.45, 0.33, 0.73])
    assert (info["distance"], reward) == pytest.approx((distance, 0.02 / (1 + distance / 0.05)))
    assert observation["time_left"] == pytest.approx(0.58)


def test_actions_span_the_excitations_and_max_torque():
    with make(DRIVE, "human-targets", BRIEF) as env:
        env.reset(seed=0)
        env.step([-1, 1, 0, 0.5, -1, -1])
        assert list(env.results().trace["muscle_excitation"][0]) == [0, 1, 0.5, 0.75, 0, 0]
    ideal, most = {"hardware.profile": "ideal"}, [1e3, 9, 9, 9, 1, 1, 0.1]
    with make(DRIVE, "one-reach", ideal, max_torque=most, ticks_per_step=1) as env:
        env.reset(seed=0)
        env.step(np.full(7, -0.5))
        assert list(-2 * env.results().trace["torque"][0]) == [300, 9, 9, 9, 1, 1, 0.1]


def test_seeds_change_the_noise_and_the_target():
    with make(DRIVE, "human-targets", NOISY) as env:
        firsts = [env.reset(seed=seed)[0] for seed in range(12)]
        firsts += [env.reset()[0], env.reset()[0]]
    assert len({first["position"].tobytes() for first in firsts}) == 14
    assert len({first["target"].tobytes() for first in firsts}) == 3


@pytest.mark.parametrize("scene", ["one-reach", "three-targets", "human-targets"])
@pytest.mark.parametrize("ticks", [1, 10, 20])
def test_our_controller_hits_from_the_observations_alone(scene, ticks):
    changes = {"task.trials": 1, "task.hold_time": 0.1, "task.return_time": 0.02}
    with make(DRIVE, scene, changes, ticks_per_step=ticks) as env:
        steps = play(env, ActiveInferencePolicy(env), env.reset(seed=0)[0])
    assert len(steps) == 1120 / ticks and steps[-1][2:4] == (False, True)
    assert [s[4]["endpoint_error"] < 0.003 for s in steps if "hit" in s[4]] == [True]


def test_divergence_ends_the_episode_and_says_so():
    thrown = BRIEF | {"pushes": [{"time": 0.01, "duration": 0.02, "force": [1e6, 1e6, 0]}]}
    thrown["hardware.profile"] = "ideal"  # rotors would take more than one step to run away
    for name, action in [(DRIVE, np.ones(7)), (CHOICE, 0)]:
        with make(name, "three-targets", thrown) as env:
            env.reset(seed=0)
            observation, reward, terminated, truncated, info = env.step(action)
            assert (reward, terminated, truncated, info["diverged"]) == (0, True, False, True)
            assert "rad/s" in info["failure"] and observation in env.observation_space
            with pytest.raises(aif.InputError, match="Call reset"):
                env.step(action)
            env.reset()


def test_no_engine_outlives_its_episode():
    def connected():
        return {i for i in range(64) if pybullet.isConnected(i)}

    before = connected()
    with make(DRIVE, "human-targets") as env:
        for _ in range(3):
            env.reset()
        assert len(connected() - before) == 1
    env.close()
    assert connected() <= before


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        (DRIVE, np.zeros(6), [None, "go", 0.0, [0] * 5, [[0] * 6], [np.nan] * 6, [1.01] * 6]),
        (CHOICE, np.array(1), [None, "left", -1, 3, 1.0, True, [1], [[0], [0, 1]]]),
    ],
)
def test_bad_actions_are_refused_and_cost_nothing(name, good, bad):
    with make(name, "human-targets", NOISY) as env:
        env.reset(seed=0)
        expected = env.step(good)
        env.reset(seed=0)
        for action in bad:
            with pytest.raises(aif.InputError, match=r"the action is .* should"):
                env.step(action)
        assert data_equivalence(env.step(good), expected, True)


@pytest.mark.parametrize(
    ("name", "scene", "options", "words"),
    [
        (DRIVE, "one-reach", {"ticks_per_step": 0}, "from 1 to 1,000"),
        (DRIVE, "one-reach", {"max_torque": 0}, "more than zero"),
        (DRIVE, "one-reach", {"max_torque": [1, 2]}, "7 joints"),
        (DRIVE, "human-targets", {"max_torque": 5}, "has muscles"),
        (CHOICE, "cue", {}, "its own agent"),
        (CHOICE, "centre-out", {}, "nothing to choose"),
        (CHOICE, "one-reach", {"changes": {"arm.model": "kukka"}}, "Did you mean 'kuka'"),
    ],
)
def test_bad_settings_are_refused(name, scene, options, words):
    with pytest.raises(aif.InputError, match=words):
        make(name, scene, **options)


def test_without_the_extra_it_says_how_to_install_it():
    code = "import sys; sys.modules['gymnasium'] = None; import reflex_aif.gym"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install ".[gym]"' in done.stderr


def test_a_rescaled_action_at_its_bound_is_that_bound():
    passed = 0
    with make(DRIVE, "human-targets", BRIEF, ticks_per_step=1) as env:
        for bounds in [(0.1, 0.7), (-0.3, 0.9), (0.2, 0.3), (5, 5.3), (100, 103)]:
            scaled = gymnasium.wrappers.RescaleAction(env, *np.float32(bounds))
            action = np.tile(np.float32(bounds), 3)
            passed += abs(scaled.action(action)).max() > 1
            scaled.reset(seed=0)
            scaled.step(action)
            excitation = env.results().trace["muscle_excitation"][0]
            np.testing.assert_allclose(excitation, [0, 1] * 3, atol=1e-5)
            assert 0 <= excitation.min() <= excitation.max() <= 1
    assert passed


@pytest.mark.parametrize("name", [DRIVE, CHOICE])
@pytest.mark.parametrize("scene", ["three-targets", "human-targets"])
@pytest.mark.parametrize("twin", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does(name, scene, twin):
    with gymnasium.make(name, scene=scene, changes=NOISY) as made, twin(made) as env:
        assert data_equivalence(env.reset(seed=3), made.reset(seed=3), True)
        action = np.full(env.action_space.shape, 1e-3) if name == DRIVE else np.array(1)
        env.step(action)
        action *= 2  # an agent may reuse its array
        with twin(env) as other:
            assert data_equivalence(other.step(action), env.step(action), True)
            env.close()
            with twin(env) as closed, pytest.raises(aif.InputError, match="Call reset"):
                closed.step(action)
            for each in (other, closed):
                traces = (e.unwrapped.results().trace["torque"] for e in (each, env))
                np.testing.assert_array_equal(*traces)
            assert data_equivalence(other.reset(), env.reset(), True)


@pytest.mark.parametrize("name", [DRIVE, CHOICE])
def test_an_environment_goes_to_a_spawned_process_and_back(name):
    """Processes are spawned on macOS and Windows."""
    with make(name, "human-targets", NOISY) as env:
        envs = gymnasium.vector.AsyncVectorEnv([lambda: copy.deepcopy(env)], context="spawn")
        envs.reset(seed=1)
        env.reset(seed=1)
        action = env.action_space.sample()
        assert envs.step(np.array([action]))[1][0] == env.step(action)[1]
        [back] = envs.get_attr("unwrapped")
        envs.close()
        with back:
            assert data_equivalence(back.step(action), env.step(action), True)
