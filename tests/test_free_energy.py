"""One generative model: its free energy in true nats, against filters and optimisers of others."""

import numpy as np
import pytest
from helpers import reachable_targets, reaching
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear
from scipy.stats import multivariate_normal

import reflex_aif as aif
from reflex_aif.controller.assembly import causes
from reflex_aif.inference.errors import Errors, add_row, involve
from reflex_aif.inference.gaussian import Gaussian, age, declare, descend
from reflex_aif.inference.motion import Step, advance, doubt_forces

SEEDS = st.integers(0, 2**32 - 1)


def positive_definite(random, size):
    root = random.normal(size=(size, size))
    return root @ root.T / size + 0.1 * np.eye(size)


def gaussian(mean, covariance):
    belief = Gaussian.new()[0]
    declare(belief, mean, 0.0)
    belief.covariance[: len(mean), : len(mean)] = covariance
    return belief


def table(slopes, low, high, variance):
    errors = Errors.new()[0]
    for slope, *bounds in zip(slopes, low, high, variance, strict=True):
        row = add_row(errors, *bounds)
        for i in np.flatnonzero(slope):
            involve(errors, row, i, slope[i])
    return errors


def assert_is(belief, mean, covariance):
    n = belief.size
    np.testing.assert_allclose(belief.mean[:n], mean, atol=1e-8)
    np.testing.assert_allclose(belief.covariance[:n, :n], covariance, atol=1e-8)


@given(SEEDS, st.integers(1, 3), st.integers(1, 4), st.integers(1, 7))
def test_the_free_energy_is_minus_the_log_evidence_of_a_kalman_filter(seed, n, causes, rows):
    random, size, dt = np.random.default_rng(seed), 2 * n + causes, 0.05
    x, p = random.normal(size=size), positive_definite(random, size)
    belief, step = gaussian(x, p), Step.new()[0]
    y, w = random.normal(size=(n, size)), positive_definite(random, n)
    noise, theta, slack = random.uniform(0.01, 1, (3, n))
    step.seconds, step.mobility[:n, :n] = dt, w
    step.noise[:n], step.promptness[:n], step.slack[:n] = noise, theta, slack
    drifting = np.eye(size) + dt * np.eye(size, k=n) * (np.arange(size) < n)[:, None]
    by_force = np.vstack([np.diag(theta) * dt**2, dt * np.eye(n), np.zeros((causes, n))]) @ w
    transition = drifting - by_force @ y
    process = by_force * noise @ by_force.T + np.diag(np.pad(slack, (0, size - n)))
    for _ in range(5):
        drive = random.normal(size=n)
        step.acceleration[:n] = w @ (drive - y @ belief.mean[:size])
        doubt_forces(belief, table(y, *np.zeros((3, n))), step)
        advance(belief, n, step)
        x, p = transition @ x + by_force @ drive, transition @ p @ transition.T + process
        assert_is(belief, x, p)

        h = random.normal(size=(rows, size)) * (random.random((rows, size)) < 0.7)
        sensed, variance = random.normal(size=rows), random.uniform(0.01, 1, rows)
        s = h @ p @ h.T + np.diag(variance)
        evidence = multivariate_normal(h @ x, s).logpdf(sensed)
        assert descend(belief, table(h, sensed, sensed, variance)) == pytest.approx(-evidence)
        gain = p @ h.T @ np.linalg.inv(s)
        x, p = x + gain @ (sensed - h @ x), p - gain @ s @ gain.T
        assert_is(belief, x, p)


@given(SEEDS)
def test_an_ageing_belief_follows_an_ornstein_uhlenbeck_process(seed):
    random, belief = np.random.default_rng(seed), Gaussian.new()[0]
    usual, spread, lifetime = random.uniform(0.5, 2, (3, 3))
    for figures in zip(usual, spread, lifetime, strict=True):
        declare(belief, *figures)
    belief.mean[:3] = x = random.normal(size=3)
    belief.covariance[:3, :3] = p = positive_definite(random, 3)
    for _ in range(500):
        age(belief, 0.001)
    kept = np.exp(-0.5 / lifetime)
    np.testing.assert_allclose(belief.mean[:3], usual + kept * (x - usual), atol=3e-3)
    expected = np.outer(kept, kept) * p + np.diag(spread**2 * (1 - kept**2))
    np.testing.assert_allclose(belief.covariance[:3, :3], expected, rtol=5e-3, atol=1e-3)


@given(SEEDS, st.integers(1, 6), st.integers(1, 10))
def test_rows_with_a_range_reach_the_bounded_optimum(seed, size, rows):
    """Such a row is an error from a value that is free within the range."""
    random = np.random.default_rng(seed)
    x, p = random.normal(size=size), positive_definite(random, size)
    h, low = random.normal(size=(rows, size)), random.normal(-1, 1, rows)
    high, variance = low + random.uniform(0.1, 2, rows), 10 ** random.uniform(-3, 0, rows)
    descend(belief := gaussian(x, p), table(h, low, high, variance))
    prior, weight = np.linalg.inv(np.linalg.cholesky(p)), np.diag(variance**-0.5)
    system = np.block([[prior, np.zeros((size, rows))], [weight @ h, -weight]])
    bounds = np.r_[np.full(size, -np.inf), low], np.r_[np.full(size, np.inf), high]
    best = lsq_linear(system, np.r_[prior @ x, np.zeros(rows)], bounds, "bvls", tol=1e-14)
    np.testing.assert_allclose(belief.mean[:size], best.x[:size], atol=1e-6)


def certain_of(*names):
    """Builds a controller whose model lacks these causes."""

    def build(arm):
        controller = aif.ActiveInference(arm)
        belief = controller.state.brain.belief
        for name, _, own in causes(controller.anatomy):
            if name in names:
                belief.covariance[own] = belief.covariance[:, own] = belief.drift[own] = 0.0
        return controller

    return build


def evidence_for_a_payload(payload, seed, hardware, *lacking):
    """In nats. A rival without that cause gets the same senses, and a copy of the same drive."""
    arm = aif.load_arm("kuka")
    scene = reaching(
        reachable_targets(arm, 1, seed), world__payload=payload, hardware=hardware, seed=seed
    )
    with aif.Simulation(scene, certain_of(*lacking)) as simulation:
        ours, rival = simulation.controller.state.brain, certain_of("payload", *lacking)(arm)
        other, total = rival.state.brain, 0.0
        for tick in range(1500):
            other.expected.motion[:], other.travelled[:] = ours.expected.motion, ours.travelled
            other.expected.acceleration[:], other.gap[:] = ours.expected.acceleration, ours.gap
            rival.act(simulation.world.senses)
            simulation.step()
            other.efference.sent[:] = ours.efference.sent
            total += (other.surprise - ours.surprise) * (tick % ours.period == 0)
    return total


@pytest.mark.parametrize("seed", range(3))
def test_a_model_with_a_payload_has_the_lower_free_energy_only_if_there_is_one(seed):
    """The needless cause costs a few nats, which friction's guesses about sticking would swamp."""
    smooth = {"position_noise": 3e-5, "velocity_noise": 0.006}
    known = "friction", "rotor_inertia", "viscosity", "lag", "dead_time"
    assert evidence_for_a_payload(0.7, seed, smooth, *known) > 5
    assert evidence_for_a_payload(0.0, seed, smooth, *known) < 0


def test_a_heavy_payload_wins_on_typical_hardware_too():
    assert evidence_for_a_payload(2.0, 0, {"profile": "typical"}) > 20


def test_the_trace_records_that_same_free_energy():
    with aif.Simulation("one-reach") as simulation:
        simulation.step(523)
        recorded = simulation.results().trace["free_energy"][-1]
        brain = simulation.controller.state.brain
        assert recorded == simulation.controller.free_energy
        assert recorded == pytest.approx(brain.surprise + brain.expected.conflict)


@given(SEEDS)
def test_beliefs_that_are_raised_to_their_least_are_conditioned_on_it_together(seed):
    random = np.random.default_rng(seed)
    mean, covariance = random.normal(size=12), positive_definite(random, 12)
    belief = gaussian(mean, covariance)
    belief.least[:8] = 0.0
    descend(belief, Errors.new()[0])
    assert (belief.mean[:8] >= 0).all()
    held = np.flatnonzero(belief.mean[:8] < 1e-9)
    pull = np.linalg.solve(covariance[np.ix_(held, held)], -mean[held])
    assert_is(belief, mean + covariance[:, held] @ pull, covariance)
