"""The contract: sound controllers meet it, and each broken one fails where it is broken."""

import pickle
from functools import partial

import numpy as np
import pytest
from chains import snake

import reflex_aif as aif
from reflex_aif.baselines import BASELINES
from reflex_aif.testing import PROPERTIES, ContractError, check_controller

ONE = {"arms": "kuka", "hardware": "ideal"}


class ComputedTorque:
    """Inverse kinematics, a minimum-jerk path for the joints, and PD through the arm's inertia."""

    def __init__(self, arm, rate=20.0):
        self.arm, self.rate, self.ticks = arm, rate, 0
        self.start = self.goal = arm.start
        self.onset, self.duration = 0, 1.0

    def reach(self, target, duration):
        arm, q = self.arm, self.goal
        for _ in range(50):
            step = np.linalg.pinv(arm.jacobian(q)) @ (target - arm.hand_position(q))
            q = self.allowed(q + 0.5 * step)
        self.start, self.goal, self.onset, self.duration = self.goal, q, self.ticks, duration

    def allowed(self, q):
        return q.clip(self.arm.lower, self.arm.upper)

    def act(self, senses):
        q, v = senses.position, senses.velocity
        s, way = min((self.ticks - self.onset) / 1000 / self.duration, 1.0), self.goal - self.start
        self.ticks += 1
        position = self.start + way * s**3 * (10 - 15 * s + 6 * s**2)
        velocity = way * 30 * s**2 * (1 - s) ** 2 / self.duration
        wanted = way * 60 * s * (1 - s) * (1 - 2 * s) / self.duration**2
        wanted += self.rate**2 * (position - q) + 2 * self.rate * (velocity - v)
        return self.arm.inverse_dynamics(q, v, wanted) + self.arm.damping * velocity


class Limp(ComputedTorque):
    def act(self, senses):
        return np.zeros(self.arm.joints)


class Weightless(ComputedTorque):
    def act(self, senses):
        still = np.zeros(self.arm.joints)
        return super().act(senses) - self.arm.inverse_dynamics(senses.position, still, still)


class Deaf(ComputedTorque):
    def reach(self, target, duration):
        pass


class Reckless(ComputedTorque):
    def allowed(self, q):
        return q


class Greedy(ComputedTorque):
    def act(self, senses):
        torque = super().act(senses)
        torque[0] += 1.5 * self.arm.effort[0] * (self.ticks == 50)
        return torque


class Unseeded(ComputedTorque):
    def act(self, senses):
        return super().act(senses) + np.random.default_rng().normal(0, 1e-6)


class Trusting(ComputedTorque):
    """It holds wherever it finds itself, until it is given a goal."""

    def act(self, senses):
        if not self.onset:
            self.start = self.goal = senses.position
        return super().act(senses)


class Stiff(ComputedTorque):
    def act(self, senses):
        return super().act(senses).clip(-self.arm.effort, self.arm.effort)


def failures(factory, **options):
    with pytest.raises(ContractError) as caught:
        check_controller(factory, **ONE | options)
    return caught.value.failures


def test_our_controller_meets_the_contract_with_much_to_spare():
    tight = {f"{name}.error": 1e-3 for name in ("reach", "delay", "load", "push")}
    findings = check_controller(aif.ActiveInference, tolerances=tight | {"limits.range": 0})
    assert len({(f.property, f.arm, f.hardware) for f in findings}) == len(PROPERTIES) * 3 * 2


def test_a_textbook_controller_meets_it():
    check_controller(ComputedTorque, hardware="typical")


@pytest.mark.parametrize("name", BASELINES)
def test_each_baseline_meets_it_with_its_guessed_gains(name):
    hunts = {"reach.error": 0.05, "delay.error": 0.05}  # its integral gain is tied to its stiffness
    check_controller(BASELINES[name], arms="kuka", tolerances=hunts if name == "aic" else {})


@pytest.mark.parametrize(
    ("factory", "broken"),
    [
        (Deaf, {"reach.error", "delay.error", "load.error"}),
        (Reckless, {"limits.range"}),
        (Greedy, {"limits.effort"}),
        (partial(Stiff, rate=80), {"delay.diverged"}),
        (partial(ComputedTorque, rate=6), {"load.error"}),
        (Trusting, {"push.error"}),
        (Unseeded, {"repeat.difference"}),
    ],
)
def test_a_broken_controller_fails_only_where_it_is_broken(factory, broken):
    assert {f"{f.property}.{f.figure}" for f in failures(factory)} == broken


@pytest.mark.parametrize("factory", [Limp, Weightless])
def test_an_arm_that_is_not_held_up_fails_to_hold_still(factory):
    assert failures(factory, properties="still")[0].figure == "drift"


def test_a_failure_gives_the_arm_the_hardware_the_figure_and_the_limit():
    with pytest.raises(AssertionError) as caught:
        check_controller(Deaf, arms="panda", properties="reach", tolerances={"reach.error": 0.01})
    ideal, typical = caught.value.failures
    assert 0.1 < ideal.value < 0.3
    assert str(pickle.loads(pickle.dumps(caught.value))).splitlines() == [
        "the controller fails reach",
        f"  reach.error on panda, ideal hardware: {ideal.value:.3g} m, and the limit is 0.01",
        f"  reach.error on panda, typical hardware: {typical.value:.3g} m, and the limit is 0.01",
    ]


@pytest.mark.parametrize(
    ("act", "figure", "words"),
    [
        (lambda *_: np.full(7, np.nan), "diverged", "nan"),
        (lambda *_: None, "raised", "should return 7 numbers"),
        (lambda *_: 1 / 0, "raised", "ZeroDivisionError"),
    ],
)
def test_rubbish_and_exceptions_are_named_failures(act, figure, words):
    found = failures(type("Broken", (Deaf,), {"act": act}))
    assert [(f.property, f.figure) for f in found] == [(name, figure) for name in PROPERTIES]
    assert words in found[0].failure


def test_it_takes_a_urdf_and_hardware_of_ones_own(tmp_path):
    (path := tmp_path / "snake.urdf").write_text(snake(4))
    own = {"arms": {"model": str(path), "start": [0.5] * 4}, "properties": "reach"}
    check_controller(ComputedTorque, **own, hardware={"friction": 0.0})
    assert failures(ComputedTorque, **own, hardware={"friction": 1e3})[0].figure == "error"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"properties": ["reech"]}, "Did you mean 'reach'"),
        ({"properties": []}, "nothing would be checked"),
        ({"tolerances": {"reach.eror": 1}}, "Did you mean 'reach.error'"),
        ({"tolerances": {"reach.error": np.nan}}, "Give a number"),
        ({"arms": "kukka"}, "Did you mean 'kuka'"),
        ({"arms": "human"}, "arms with motors"),
        ({"hardware": {"friction": [1, 2]}}, "7 joints"),
    ],
)
def test_a_bad_argument_is_not_blamed_on_the_controller(options, words):
    with pytest.raises(aif.InputError, match=words):
        check_controller(aif.ActiveInference, **options)
