"""What makes it active inference, point by point.

The first point, one generative model, is in test_free_energy.py. The last, that no phenomenon is
scripted, is in test_experiments.py.
"""

import copy

import numpy as np
import pytest
from helpers import scaled, step
from plant import plant, reaches, tour
from trials import reflex_share, typical, weighing

import reflex_aif as aif
from reflex_aif.descending import Prediction
from reflex_aif.spine.reflex import reflex
from reflex_aif.world.hardware import HardwareSection, hardware_of
from reflex_aif.world.world import World

TARGET = [0.45, 0.33, 0.73]


class TestBeliefsAreCoupledAndUncertain:
    def test_motion_alone_teaches_the_load(self):
        body = plant("panda", payload=1.5)
        controller = aif.ActiveInference(body.arm)
        before = controller.beliefs["payload"]
        list(reaches(body, controller, tour(body.arm, 3, seed=0)))
        after = controller.beliefs["payload"]
        assert after.sd < 0.3 < before.sd
        assert after.mean == pytest.approx(1.5, abs=0.3)

    @pytest.mark.parametrize("model", ["kuka", "panda"])
    def test_the_truth_lies_in_the_interval_about_as_often_as_is_claimed(self, model):
        runs = [weighing(model, seed) for seed in range(10)]
        assert np.mean([abs(b.mean - truth) < 1.645 * b.sd for truth, b in runs]) >= 0.8
        assert max(belief.sd for _, belief in runs) < 0.3


class TestPrecisionIsInferred:
    def test_each_channel_has_its_own(self):
        noise = {
            "position": np.geomspace(2e-5, 2e-4, 7),
            "velocity": np.geomspace(0.02, 0.002, 7),
            "force": np.geomspace(0.05, 0.5, 7),
        }
        hardware = {f"hardware__{sense}_noise": sd.tolist() for sense, sd in noise.items()}
        with aif.Simulation(typical([TARGET], **hardware)) as simulation:
            simulation.run()
            inferred = simulation.controller.noise
        for sense in ("position", "velocity"):
            np.testing.assert_allclose(inferred[sense], noise[sense], rtol=0.35)
        assert inferred["force"][-1] == pytest.approx(0.5, rel=0.35)

    def test_a_sense_that_turns_noisy_loses_its_weight(self):
        fault = {"time": 1.0, "sense": "velocity", "joint": 1, "kind": "noisy", "size": 0.5}
        with aif.Simulation(typical([TARGET] * 2, faults=[fault])) as simulation:
            simulation.step(990)
            precision = simulation.controller.state.prediction.velocity_precision
            before = precision.diagonal()[:2].copy()
            simulation.step(300)
            sound, noisy = precision.diagonal()[:2] / before
            assert noisy < 0.1 < 0.5 < sound
            assert simulation.run().trials["hit"].all()

    def test_scaling_all_precisions_together_changes_behaviour(self):
        def torque(scale):
            precisions = {
                "controller.sensory_precision": 1e4 * scale,
                "controller.prior_precision": 1e6 * scale,
            }
            return aif.run("one-reach", precisions).trace["torque"]

        assert abs(torque(1) - torque(1 / 1024)).max() > 0.5


class TestPredictionsAndNotCommands:
    def test_only_predictions_and_precisions_descend(self):
        afferents = {"position", "velocity", "force", "coming_position", "coming_velocity"}
        others = set(Prediction.layout.names) - afferents
        assert all(name.endswith("_precision") for name in others)

    def test_they_and_the_afferents_give_the_whole_drive(self):
        with aif.Simulation("one-reach") as simulation:
            simulation.step(500)
            state = simulation.controller.state
            spine = copy.deepcopy(simulation.controller).state.spine
            for _ in range(20):
                senses = copy.deepcopy(simulation.world.senses)
                simulation.step()
                reflex(spine, state.prediction, senses.signals, senses.age)
                spine.ticks += 1
                np.testing.assert_allclose(simulation.world.drive, spine.drive[:7], atol=1e-9)

    def test_with_no_reflex_precision_there_is_no_drive(self):
        assert not aif.run("one-reach", {"controller.reflex_precision": 0}).trace["torque"].any()


class TestReflexesDoWhatTheBrainCannotYetPredict:
    def test_they_carry_the_first_reach_and_then_the_errors_shrink(self):
        assert reflex_share(aif.run(changes={"task.trials": 1}), 0) >= 0.2
        results = aif.run(typical([TARGET] * 8))
        first, last = (
            abs(reach["predicted_joint_position"] - reach["sensed_joint_position"]).max()
            for reach in map(results.reach, (0, -1))
        )
        assert last < first / 4
        assert reflex_share(results, -1) < reflex_share(results, 0) / 2

    def test_without_them_the_first_reach_misses(self):
        results = aif.run(changes={"task.trials": 1, "lesions.reflex_gain": 0})
        assert results.summary["hits"] == 0
        assert not results.trace["reflex_torque"].any()
        assert results.trace["torque"].any()


class TestForcePredictionsAreOptional:
    def test_the_arm_gets_there_without_them(self):
        scene = typical([TARGET], controller__force_predictions=False, task__window=3)
        assert aif.run(scene).summary["hits"] == 1

    def test_they_are_inverse_dynamics(self, kuka):
        exact = typical([TARGET], hardware__profile="ideal", controller__learning=False)
        with aif.Simulation(exact) as simulation:
            world, prediction = simulation.world, simulation.controller.state.prediction
            simulation.step(451)
            predicted = prediction.force[:7].copy()
            simulation.step(4)  # it is of the torque that is needed a little later
            q, v = world.joint_position, world.joint_velocity
            simulation.step()
            needed = kuka.inverse_dynamics(q, v, 1000 * (world.joint_velocity - v))
        assert abs(needed - kuka.inverse_dynamics(q, 0 * v, 0 * v)).max() > 3
        np.testing.assert_allclose(predicted, needed + kuka.damping * v, atol=0.5)


class TestGoalsArePriors:
    def test_setting_one_chooses_no_posture(self):
        """So an arm that is knocked on its way ends elsewhere, with its hand in the same place."""
        pulse = [{"time": 0.1, "duration": 0.3, "torque": [0, 0, 150, 0, 0, 0, 0]}]
        ends = []
        for pulses in ([], pulse):
            results = aif.run(typical([TARGET], pulses=pulses, task__window=1.5))
            assert results.trials["endpoint_error"][0] < 1e-3
            ends.append(results.reach(0)["joint_position"][-1])
        assert abs(ends[0] - ends[1]).max() > 0.005


class TestTheBrainKnowsOnlyItsSenses:
    def test_a_twin_that_is_given_only_those_acts_the_same(self, kuka):
        twin = aif.ActiveInference(kuka)
        with aif.Simulation(typical([TARGET], camera={}, world__payload=1)) as simulation:
            for tick in range(800):
                if tick == 300:
                    twin.reach(TARGET, 0.6)
                drive = twin.act(simulation.world.senses)
                simulation.step()
                np.testing.assert_array_equal(drive, simulation.world.drive)


class TestNoGainsForEachArm:
    @pytest.mark.parametrize(("size", "weight"), [(0.3, 0.03), (3, 30)])
    def test_the_defaults_serve_typical_hardware_of_any_size(self, kuka, size, weight):
        arm = scaled(kuka, size, weight)
        world = World(arm, 0.001, hardware=hardware_of(arm, HardwareSection(profile="typical")))
        controller = aif.ActiveInference(arm)
        controller.reach(size * np.array(TARGET), 0.6)
        for _ in range(1500):
            step(world, controller.act(world.senses))
        world.close()
        assert np.linalg.norm(world.hand_position / size - TARGET) < 1e-3
