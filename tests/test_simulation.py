"""The main job and the Python API."""

import copy
import pickle
import signal

import numpy as np
import pytest
from helpers import reaching

import reflex_aif as aif
from reflex_aif.baselines import OperationalSpace


@pytest.fixture(scope="module")
def main_job():
    return aif.run()


def test_the_main_job_hits_and_finds_the_best_target(main_job):
    assert main_job.summary["trials"] == 100
    assert main_job.summary["hits"] >= 99
    assert np.argmax(main_job.summary["pulls"]) == 2


def test_rewards_come_from_one_draw_a_trial(main_job):
    payoff = np.array([0.2, 0.5, 0.8])[main_job.trials["target"]]
    paid = np.random.default_rng(0).random(100) < payoff
    np.testing.assert_array_equal(main_job.trials["reward"], paid & main_job.trials["hit"])


def test_the_judged_error_is_the_recorded_one(main_job):
    for trial in (0, 1, 99):
        target = main_job.scene.targets[main_job.trials["target"][trial]].position
        error = np.linalg.norm(main_job.reach(trial)["hand_position"][-1] - target)
        assert error == pytest.approx(main_job.trials["endpoint_error"][trial])


def test_the_classroom_rule_locks_on_in_the_arm_as_it_does_alone():
    trials = aif.run("three-targets", {"chooser.rule": "variance"}).trials
    assert trials["target"].tolist() == [0, 1, 1, 1, 1, 2, 1, 1, 1, 0, 2] + [1] * 89
    assert trials["alpha"][-1].tolist() == [1, 45, 1]
    assert trials["beta"][-1].tolist() == [3, 53, 3]


def test_a_miss_never_pays():
    trials = aif.run(reaching([[2.0, 0, 0.5]] * 3)).trials
    assert trials["hit"].tolist() == trials["reward"].tolist() == [0, 0, 0]


@pytest.mark.parametrize("ticks", [0, 1, 5000])
def test_results_are_read_back_whole(tmp_path, ticks):
    with aif.Simulation() as simulation:
        simulation.step(ticks)
        results = simulation.results()
    loaded = aif.load_results(results.save(tmp_path))
    assert (loaded.scene, loaded.summary) == (results.scene, results.summary)
    np.testing.assert_equal(loaded.trials, results.trials)
    np.testing.assert_equal(loaded.trace, results.trace)


@pytest.mark.parametrize("name", ["summary.json", "trials.csv", "trace.npz"])
@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short"])
def test_damaged_results_are_named(tmp_path, name, content):
    aif.run("one-reach").save(tmp_path)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(aif.InputError, match=name):
        aif.load_results(tmp_path)


@pytest.mark.parametrize("first", [0, 1])
def test_two_simulations_stepped_in_turn_and_closed_in_any_order_are_undisturbed(first):
    scenes = ["one-reach", aif.load_scene("one-reach", {"world.payload": 2})]
    simulations = [aif.Simulation(scene) for scene in scenes]
    for _ in range(600):
        for simulation in simulations:
            simulation.step()
    simulations[first].close()
    with aif.Simulation() as newcomer, simulations[1 - first] as survivor:
        simulations[first].close()
        with pytest.raises(aif.InputError, match="closed"):
            simulations[first].step()
        newcomer.step(10)
        np.testing.assert_equal(survivor.run().trace, aif.run(scenes[1 - first]).trace)


@pytest.mark.parametrize("rate", [1, 60, 333, 1000])
def test_the_trace_keeps_its_rate(rate):
    time = aif.run("three-targets", {"task.trials": 5, "record.rate": rate}).trace["time"]
    np.testing.assert_allclose(time, np.arange(len(time)) / rate, atol=5.1e-4)
    assert abs(len(time) - 10.5 * rate) <= 1


def test_a_divergence_carries_the_finished_trials():
    class FailsLater(aif.ActiveInference):
        def act(self, senses):
            return super().act(senses) * (np.nan if self.state.brain.ticks > 4500 else 1)

    with pytest.raises(aif.DivergenceError, match=r"diverged at 4\.5") as caught:
        aif.run(controller=FailsLater)
    assert caught.value.results.summary["status"] == "diverged"
    assert caught.value.results.trials["hit"].tolist() == [1, 1]


def test_the_saved_scene_holds_the_parameters_that_the_controller_ran_with():
    def brisk(arm):
        return aif.ActiveInference(arm, goal_rate=12)

    results = aif.run("one-reach", {"controller.reflex_precision": 0.2}, controller=brisk)
    assert (results.scene.controller.goal_rate, results.scene.controller.reflex_precision) == (
        12,
        0.2,
    )
    np.testing.assert_equal(aif.run(results.scene).trials, results.trials)


def test_a_scene_of_the_users_own_is_never_overwritten(tmp_path):
    (tmp_path / "scene.toml").write_text("# mine")
    with pytest.raises(aif.InputError, match="of your own"):
        aif.run("one-reach").save(tmp_path, overwrite=True)
    assert (tmp_path / "scene.toml").read_text() == "# mine"


def test_interventions_take_effect_and_repeat_from_the_saved_scene(tmp_path):
    moved = [0.4, -0.2, 0.6]
    changes = [
        (300, "world.payload", 2),
        (117, "targets.0.position", moved),
        (900, "push", [0, 20, 0]),
        (100, "push", [0, 0, 0]),
        (1, "controller.reflex_precision", 0.7),
    ]
    with aif.Simulation(reaching([[0.5, 0.3, 0.5]] * 2)) as simulation:
        for wait, key, value in changes:
            simulation.step(wait)
            simulation.intervene(key, value)
        for key, value in [
            ("push", [1, 2]),
            ("targets.2.position", moved),
            ("seed", 1),
            ("world.payload", -1),
        ]:
            with pytest.raises(aif.InputError):
                simulation.intervene(key, value)
        results = simulation.run()
        assert simulation.controller.parameters.reflex_precision == 0.7
    np.testing.assert_allclose(results.reach(0)["hand_position"][-1], moved, atol=2e-3)
    assert results.trace["believed_payload"][-1] == pytest.approx(2, rel=0.2)
    again = aif.run(results.save(tmp_path) / "scene.toml")
    assert again.scene == results.scene
    np.testing.assert_equal(again.trace, results.trace)


@pytest.mark.parametrize("kind", [aif.ActiveInference, OperationalSpace])
@pytest.mark.parametrize("twin", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copied_controller_acts_as_its_original_does(kuka, kind, twin):
    still, torques = aif.Senses(kuka.start, np.zeros(7)), []
    for controller in (twin(original := kind(kuka)), original):
        controller.reach([0.5, 0.3, 0.5], 0.6)
        torques.append([controller.act(still) for _ in range(50)])
    np.testing.assert_array_equal(*torques)
    assert abs(torques[0][-1] - torques[0][0]).max() > 1


@pytest.mark.parametrize("method", ["reach", "act"])
def test_a_run_that_is_cut_off_keeps_its_trials_and_cannot_go_on(method):
    with aif.Simulation("three-targets", OperationalSpace) as simulation:
        simulation.step(2100)
        setattr(simulation.controller, method, lambda *_: signal.raise_signal(signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            simulation.run()
        delattr(simulation.controller, method)
        with pytest.raises(aif.InputError, match="cut off"):
            simulation.run()
        assert (simulation.results().status, simulation.trials_judged) == ("interrupted", 1)


def test_a_subclass_hears_only_of_real_reaches():
    goals = []

    class Listening(aif.ActiveInference):
        def reach(self, target, duration):
            goals.append(target)
            super().reach(target, duration)

    assert aif.run(changes={"task.trials": 1}, controller=Listening).summary["hits"] == 1
    assert len(goals) == 2  # out and back


def test_a_running_trace_cannot_be_edited_nor_a_guest_be_tuned():
    with aif.Simulation("one-reach", OperationalSpace) as simulation:
        simulation.step(100)
        with pytest.raises(ValueError, match="read-only"):
            simulation.results().trace["joint_position"] *= 2
        with pytest.raises(aif.InputError, match="not yours"):
            simulation.intervene("controller.reflex_precision", 0)
        assert simulation.run().trace["joint_position"].flags.writeable
