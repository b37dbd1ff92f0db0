"""A run that goes wrong says so, and says why."""

import numpy as np
import pytest
from chains import joint, link, robot
from helpers import command, reaching

import reflex_aif as aif
from reflex_aif.experiments.base import ring

START = [0.3, -1.2]


def two_links(folder, length=0.3, mass=1.0, effort=30, travel=2.5, more=""):
    """Two equal rods that swing in a vertical plane."""
    parts, last = ['<link name="base"/>', '<link name="hand"/>'], "base"
    for i, name in enumerate(("upper", "fore")):
        moments = mass * length**2 / 12 * np.array([0.1, 1, 1])
        parts.append(link(name, mass, (length / 2, 0, 0), moments))
        where = (i * length, 0, 0), (0, 1, 0)
        parts.append(joint(f"j{i}", "revolute", last, name, *where, travel=travel, more=more))
        last = name
    parts.append(joint("tip", "fixed", last, "hand", (length, 0, 0)))
    (path := folder / "two.urdf").write_text(robot(parts).replace('"1000"', f'"{effort}"'))
    return path


@pytest.mark.parametrize(
    ("cause", "arm", "target", "changes"),
    [
        ("reach", {}, [0.7, 0, 0], {}),
        ("reach", {}, [0.4, 0.1, 0.2], {}),
        ("joint_limit", {"travel": 1.3}, [0.2, 0, 0.1], {}),
        ("strength", {"effort": 3}, [0.46, 0, 0.25], {}),
        ("strength", {}, [0.46, 0, 0.25], {"world__payload": 10}),
        ("time", {}, [0.46, 0, 0.25], {"task__window": 0.3}),
        (
            "outside_force",
            {},
            [0.46, 0, 0.25],
            {"pushes": [{"time": 0.96, "duration": 0.1, "force": [0, 0, -80]}]},
        ),
    ],
)
def test_a_miss_has_its_cause_in_the_summary(tmp_path, cause, arm, target, changes):
    scene = reaching([target], two_links(tmp_path, **arm), arm__start=START, **changes)
    assert aif.run(scene).summary["misses"] == {cause: 1}


def test_a_hit_has_none_and_a_controller_that_does_not_try_is_not_excused(tmp_path):
    scene = reaching([[0.46, 0, 0.25]], two_links(tmp_path), arm__start=START)
    assert aif.run(scene).summary["misses"] == {}
    assert aif.run(scene, {"task.instruction": "relax"}).summary["misses"] == {"other": 1}


def test_the_command_prints_the_cause_and_the_cure(tmp_path):
    done = command("run", "one-reach", "--set", "task.window=0.3", "--no-figure", cwd=tmp_path)
    assert "Missed 1: the hand was still on its way. Raise task.window" in done.stdout


def test_an_arm_that_flails_has_diverged():
    class Thrash:
        def __init__(self, arm):
            self.arm = arm

        def reach(self, target, duration):
            pass

        def act(self, senses):
            wanted = np.zeros(7)
            wanted[6] = 30 * np.sign(senses.velocity[6] - 15 * senses.position[6] + 1)
            error = 10 * (self.arm.start - senses.position) * (np.arange(7) < 6)
            a = 100 * (wanted + error - senses.velocity)
            inertial = self.arm.inverse_dynamics(senses.position, senses.velocity, a)
            return inertial + self.arm.damping * senses.velocity

    with pytest.raises(aif.DivergenceError, match="'lbr_iiwa_joint_7' is flailing") as caught:
        aif.run("one-reach", {"hardware.profile": "ideal"}, controller=Thrash)
    assert caught.value.results.status == "diverged"


@pytest.mark.parametrize("damping", [0.1, 10])
@pytest.mark.parametrize("length", [0.05, 0.1])
def test_a_light_arm_with_heavy_damping_runs(tmp_path, length, damping):
    drag = f'<dynamics damping="{damping}" friction="0.1"/>'
    path = two_links(tmp_path, length, mass=length, effort=0.3, more=drag)
    results = aif.run(reaching([[1.54 * length, 0, 0.84 * length]], path, arm__start=START))
    assert np.isfinite(results.trials["expected_effort"]).all()
    assert results.summary["misses"].keys() <= {"strength", "time"}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"arm.base_rpy": [0, 90, 0]}, r"base_rpy has 90.*degrees.*1\.571"),
        ({"payoffs.changes": [{"trial": 1, "probabilities": [1]}]}, "trials are 0 to 0"),
    ],
)
def test_a_slip_that_would_spoil_the_run_is_refused(changes, cause):
    with pytest.raises(aif.InputError, match=cause):
        aif.run("one-reach", changes)


def test_a_protocol_takes_its_targets_in_turn_unless_it_asks_to_choose():
    scene = {
        "arm": {"model": "human"},
        "blocks": [{"trials": 6}],
        "targets": [{"position": target.tolist()} for target in ring(0.1, [0, 90, 180])],
    }
    assert aif.run(scene).trials["target"].tolist() == [0, 1, 2] * 2
    assert aif.run(scene, {"task.order": "choose"}).trials["target"].tolist() != [0, 1, 2] * 2
