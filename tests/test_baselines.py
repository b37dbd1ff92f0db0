"""The baselines against their own equations, in real PyBullet where a body is needed."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from helpers import reachable_targets, reaching
from scipy.linalg import expm

import reflex_aif as aif
from reflex_aif.analysis.measures import measure
from reflex_aif.baselines import (
    AIC,
    AdaptiveComputedTorque,
    OperationalSpace,
    ReAIC,
    UnbiasedAIC,
)

TARGET = (0.5, 0.3, 0.5)
UNFILTERED = {"position_smoothing": 0.0, "velocity_smoothing": 0.0}


def planned(arm, target, count=1500):
    """The shared reference's postures, a row a millisecond."""
    controller, senses = UnbiasedAIC(arm), aif.Senses(arm.start, np.zeros(arm.joints))
    controller.reach(target, 0.6)
    position, postures = controller.state.tracking.reference.position, []
    for _ in range(count):
        controller.act(senses)
        postures.append(position[: arm.joints].copy())
    return np.array(postures)


def holding(controller, offset, count):
    """The torque beyond gravity's, with the arm held at an offset from its goal."""
    arm = controller.schema
    q, still = arm.start + offset, np.zeros(arm.joints)
    torques = [controller.act(aif.Senses(q, still)) for _ in range(count)]
    return np.array(torques) - arm.inverse_dynamics(q, still, still)


@pytest.mark.parametrize("kind", [OperationalSpace, AdaptiveComputedTorque])
@pytest.mark.parametrize("model", ["kuka", "panda"])
def test_a_true_model_follows_the_path_to_microns_despite_delay(kind, model):
    targets = reachable_targets(aif.load_arm(model), 3, seed=1, far=0.25)
    scene = reaching(targets, model, proprioception__delay=0.02, record__rate=1000)
    assert measure(aif.run(scene, controller=partial(kind, delay=0.02))).rms_path_error < 1e-5


def test_the_reference_keeps_to_the_rated_speeds(kuka):
    def fastest(arm):
        postures = planned(arm, TARGET, 3000)
        assert np.linalg.norm(arm.hand_position(postures[-1]) - TARGET) < 1e-4
        return 1e3 * abs(np.diff(postures, axis=0)).max()

    assert fastest(replace(kuka, speed=np.full(7, 0.5))) <= 0.5001 < 0.5 * fastest(kuka)


def test_the_lead_makes_up_for_the_motors_lag():
    scene = reaching([TARGET], hardware__lag=0.01, record__rate=1000)
    late, led = (
        measure(aif.run(scene, controller=partial(OperationalSpace, lead=lead))).rms_path_error
        for lead in (0.0, 0.01)
    )
    assert led < 0.1 * late


def test_smoothing_keeps_the_velocitys_noise_from_the_torque():
    scene = reaching([TARGET], hardware__velocity_noise=0.02, record__rate=1000)
    raw, smooth = (
        measure(aif.run(scene, controller=partial(OperationalSpace, velocity_smoothing=seconds)))
        for seconds in (0.0, 0.004)
    )
    assert smooth.torque_change < 0.25 * raw.torque_change


def test_the_other_joints_make_up_for_one_at_its_limit(kuka):
    assert planned(kuka, TARGET)[:, 0].max() > 0.2
    narrow = replace(kuka, upper=np.r_[0.1, kuka.upper[1:]])
    postures = planned(narrow, TARGET)
    assert 0.09 < postures[:, 0].max() <= 0.1
    assert np.linalg.norm(kuka.hand_position(postures[-1]) - TARGET) < 1e-5


@pytest.mark.parametrize("seed", range(5))
def test_the_reference_to_any_goal_stays_in_range_and_calms_down(kuka, seed):
    postures = planned(kuka, np.random.default_rng(seed).normal(0, 1.5, 3), 4000)
    assert (kuka.lower <= postures).all() and (postures <= kuka.upper).all()
    speeds = 1e3 * abs(np.diff(postures, axis=0))
    assert speeds.max() <= 12.001
    assert speeds[-100:].max() < 0.2


@pytest.mark.parametrize(("kind", "k"), [(AIC, 1.0), (ReAIC, 4.0)])
def test_aic_action_is_the_solution_of_the_published_equations(kuka, kind, k):
    rate, action, pv, p0, p1, offset = 11.67, 700.0, 1.0, 0.2, 0.1, 0.01
    gains = {"belief_rate": rate, "action_rate": action, "velocity_precision": pv}
    gains |= {"goal_precision": p0, "goal_rate_precision": p1, **UNFILTERED}
    controller = kind(kuka, **gains, **({"attraction": k} if kind is ReAIC else {}))
    mu, mu1, mu2, _, q = np.eye(5)  # linear in (μ, μ′, μ″, u, q), with v = 0
    e0, e1 = mu1 + k * mu, mu2 + k * mu1
    flow = [
        mu1 - rate * (-(q - mu) + p0 * e0),
        mu2 - rate * (pv * mu1 + p0 * e0 + p1 * e1),
        -rate * p1 * e1,
        -action * (-pv * mu1 + q - mu),
        0 * q,
    ]
    exact = (expm(np.array(flow)) @ (offset * q))[3]
    assert holding(controller, offset, 1000)[-1] == pytest.approx(np.full(7, exact), rel=5e-3)


def test_the_unbiased_beliefs_settle_on_the_senses_and_drive_a_pid(kuka):
    stiffness = np.arange(1.0, 8.0)
    controller = UnbiasedAIC(kuka, stiffness=stiffness, integral=3.0, **UNFILTERED)
    torque = holding(controller, 0.01, 1000)[-1]
    assert controller.state.position[:7] == pytest.approx(np.full(7, 0.01))
    assert torque == pytest.approx(-0.01 * (stiffness + 3.0), rel=1e-3)


def test_operational_space_gives_the_hand_the_acceleration_it_asks_for(kuka):
    offset = np.random.default_rng(0).normal(0, 0.01, 7)
    gains = {"stiffness": 400.0, "integral": 0.0, "regularisation": 0.0, "rotor_inertia": 0.5}
    controller = OperationalSpace(kuka, **gains, **UNFILTERED)
    q, torque = kuka.start + offset, holding(controller, offset, 1)[0]
    hand = kuka.jacobian(q) @ np.linalg.solve(kuka.mass_matrix(q) + 0.5 * np.eye(7), torque)
    wanted = 400 * (kuka.hand_position(kuka.start) - kuka.hand_position(q))
    assert hand == pytest.approx(wanted, abs=1e-6)


def test_adaptive_torque_finds_the_payload_and_the_links_mass(kuka):
    scene = reaching(reachable_targets(kuka, 6, seed=0), world__payload=2, world__mass_scale=1.2)
    still = dict.fromkeys(("bias_rate", "rotor_rate", "friction_rate", "viscosity_rate"), 0.0)
    adaptive = partial(AdaptiveComputedTorque, mass_rate=1000.0, payload_rate=2500.0, **still)
    with aif.Simulation(scene, adaptive) as simulation:
        simulation.run()
        assert simulation.controller.state.estimate == pytest.approx([2.0, 0.2], rel=0.02)


def test_adaptive_torque_finds_a_joints_rotor_friction_and_viscosity(kuka):
    truth = {"rotor_inertia": 2.0, "friction": 1.5, "viscosity": 2.5}
    scene = reaching(
        reachable_targets(kuka, 16, seed=0), **{f"hardware__{k}": v for k, v in truth.items()}
    )
    still = dict.fromkeys(("bias_rate", "payload_rate", "mass_rate"), 0.0)
    adaptive = partial(AdaptiveComputedTorque, viscosity_rate=150.0, **still)
    with aif.Simulation(scene, adaptive) as simulation:
        simulation.run()
        found = {name: simulation.controller.state.drives[name][0] for name in truth}
    found["viscosity"] += kuka.damping[0]
    assert found == pytest.approx(truth, rel=0.15)


def test_adaptive_torques_feedback_grows_with_the_inertia_it_has_adapted(kuka):
    offset = 0.01 * np.eye(7)[6]
    light, heavy = (
        holding(AdaptiveComputedTorque(kuka, rotor_inertia=rotor), offset, 1)[0, 6]
        for rotor in (0.0, 1.0)
    )
    own = kuka.mass_matrix(kuka.start)[6, 6]
    assert heavy / light == pytest.approx((own + 1) / own, rel=0.01)


def test_bad_gains_and_senses_are_named(kuka):
    with pytest.raises(aif.InputError, match="Did you mean 'stiffness'"):
        UnbiasedAIC(kuka, stifness=1.0)
    with pytest.raises(aif.InputError, match="each of 7 joints"):
        UnbiasedAIC(kuka, stiffness=[1.0, 2.0])
    with pytest.raises(aif.InputError, match="2 joints, not 7"):
        AIC(kuka).act(aif.Senses([0, 0], [0, 0]))
