"""The muscles, against closed forms, finite differences and the conservation of energy."""

import numpy as np
import pytest
from helpers import step
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

import reflex_aif as aif
from reflex_aif.arm.muscles import HUMAN, Muscles, Stretch, activate, strength, stretch
from reflex_aif.brain.recruitment import Recruitment, share_out
from reflex_aif.world.muscular import MuscularWorld

MUSCLES = HUMAN.fill(Muscles.new()[0])
POSTURES = st.tuples(st.floats(0.1, 2.2), st.floats(0.1, 2.6)).map(np.array)


def stretched(q, v=(0.0, 0.0)):
    state = Stretch.new()[0]
    stretch(MUSCLES, np.array(q), np.array(v), state)
    return state


def test_lengths_follow_the_published_polynomials():
    lengths = HUMAN.lengths(np.array([np.pi / 2 + 0.5, 1.0]))
    assert lengths[0] == pytest.approx(0.151 - 0.03 * 0.5)
    assert lengths[4] == pytest.approx(0.3329 - 0.03 * 0.5 - 0.016 - 0.0057)


@given(POSTURES)
def test_moment_arms_and_speeds_are_the_derivatives_of_length(q):
    slopes = np.transpose(
        [(HUMAN.lengths(q + d) - HUMAN.lengths(q - d)) / 2e-6 for d in 1e-6 * np.eye(2)]
    )
    state = stretched(q, (0.7, -1.1))
    np.testing.assert_allclose(state.arms[:6, :2], slopes, atol=1e-8)
    np.testing.assert_allclose(state.speed[:6], slopes @ (0.7, -1.1), atol=1e-8)


@pytest.mark.parametrize("m", range(6))
def test_force_follows_hills_curves(m):
    peak, optimal = HUMAN.peak_force[m], HUMAN.optimal_length[m]
    rest, fastest = optimal + HUMAN.tendon_length[m], 10 * optimal
    assert strength(MUSCLES, m, rest, 0.0) == pytest.approx((peak, 0))
    assert strength(MUSCLES, m, rest + 0.6 * optimal, 0.0) == pytest.approx(
        (peak * np.exp(-0.8), peak)
    )
    for share in (0.1, 0.5, 1.0):  # (F + a)(v + b) = (F₀ + a) b
        force = strength(MUSCLES, m, rest, -share * fastest)[0]
        assert (force / peak + 0.25) * (share + 0.25) == pytest.approx(1.25 * 0.25)
    assert strength(MUSCLES, m, rest, 1e6)[0] == pytest.approx(1.4 * peak, rel=1e-5)
    up, down = (strength(MUSCLES, m, rest, v)[0] - peak for v in (1e-7, -1e-7))
    assert up == pytest.approx(-down, rel=1e-4)


@given(st.integers(0, 5), st.floats(0, 1), st.floats(-50, 50))
def test_a_muscle_only_pulls(m, length, speed):
    assert min(strength(MUSCLES, m, length, speed)) >= 0


@pytest.mark.parametrize(("start", "excitation", "ticks"), [(0.0, 1.0, 15), (1.0, 0.0, 50)])
def test_activation_has_its_time_constants(start, excitation, ticks):
    activation = start
    for _ in range(ticks):
        activation = activate(activation, excitation, 0.0, 1e-3)
    assert abs(activation - excitation) == pytest.approx(1 / np.e, rel=0.04)


def world(start=None, noise=0.0):
    arm = aif.load_arm("human", start=start)
    return MuscularWorld(arm, HUMAN, 0.0, 0.0, np.random.SeedSequence(0), noise, 0.08)


def test_noise_grows_in_proportion_to_the_drive():
    def spread(excitation):
        body, seen = world(noise=0.3), []
        for _ in range(1500):
            step(body, np.full(6, excitation))
            seen.append(body.flesh.activation[0])
        return np.std(seen[200:])

    assert spread(0.2) / spread(0.05) == pytest.approx(4, rel=0.1)


@pytest.mark.parametrize("start", [(0.3, 2.3), (2.1, 0.4), (1.0, 1.2)])
def test_passive_motion_never_gains_energy(start):
    body, energies = world(start), []
    for _ in range(3000):
        q, before = body.joint_position, body.joint_velocity
        step(body, np.zeros(6))
        v = (before + body.joint_velocity) / 2  # the engine's velocity lags half a step
        strain = np.maximum((HUMAN.lengths(q) - HUMAN.tendon_length) / HUMAN.optimal_length - 1, 0)
        stored = HUMAN.peak_force * HUMAN.optimal_length * strain**3 / (3 * 0.6**2)
        energies.append(v @ body.arm.mass_matrix(q) @ v / 2 + stored.sum())
    assert abs(body.joint_position - start).max() > 0.01
    assert max(energies) <= energies[0] * 1.002  # the integrator's own error


@given(POSTURES, st.tuples(st.floats(-10, 10), st.floats(-10, 10)).map(np.array))
def test_recruitment_finds_the_least_effort_that_gives_the_torque(q, torque):
    plan = Recruitment.new()[0]
    plan.stretch = stretched(q)
    share_out(plan, MUSCLES, torque, 0.02, 1.0)
    arms, least, peak = plan.stretch.arms[:6, :2], plan.least[:6], HUMAN.peak_force
    np.testing.assert_allclose(-arms.T @ plan.force[:6], torque, atol=1e-5)
    best = minimize(
        lambda x: x @ x,
        np.full(6, 0.1),
        bounds=[(0, None)] * 6,
        constraints={"type": "eq", "fun": lambda x: -arms.T @ (least + peak * x) - torque},
        tol=1e-12,
    )
    np.testing.assert_allclose((plan.force[:6] - least) / peak, best.x, atol=1e-4)
