"""Perception, learning and action all descend the one function `free_energy`."""

import numpy as np
import pytest
from helpers import derivatives, reaching
from reflex_aif.brain.load import NOISE_RATE

import reflex_aif as aif
from reflex_aif import descending
from reflex_aif.controller.nervous_system import free_energy

TARGET = [0.45, 0.33, 0.73]
N = 7


def mid_reach(target=TARGET, **changes):
    """The controller's state just before and just after a tick that updates the beliefs."""
    hard = {"world__payload": 1.5, "proprioception__delay": 0.02, "proprioception__noise": 5e-4}
    with aif.Simulation(reaching([target], **hard | changes)) as simulation:
        simulation.step(700)
        before = simulation.controller.state.copy()
        simulation.step()
        return before, simulation.controller.state


@pytest.fixture(scope="module")
def states():
    return mid_reach()


@pytest.mark.parametrize("order", [0, 1])
def test_position_and_velocity_beliefs_take_a_newton_step(states, order):
    state = states[1].copy()
    posture = state.brain.posture
    taken = posture.belief[order, :N] - posture.prior[order, :N]
    posture.belief[order] = posture.prior[order]
    slope, curvature = derivatives(state, posture.belief[order, :N], 1e-3)
    assert abs(taken).min() > 0
    np.testing.assert_allclose(taken, -slope / curvature, rtol=1e-5)


@pytest.mark.parametrize("target", [TARGET, [0.2, 0.0, 0.3]], ids=["free", "against limits"])
def test_the_acceleration_belief_is_where_the_gradient_vanishes(target):
    before, state = mid_reach(target)
    intention = state.brain.intention
    assert intention.excess[3 + N : 3 + 3 * N].any() == (target != TARGET)
    after, _ = derivatives(state, intention.belief[:N], 1e-5)
    intention.belief[:] = before.brain.intention.belief
    earlier, _ = derivatives(state, intention.belief[:N], 1e-5)
    assert abs(after).max() < 1e-5 * abs(earlier).max()


def test_the_load_belief_is_the_closed_form_posterior_and_a_minimum(states):
    state = states[1].copy()
    load = state.brain.load
    p = load.causes
    y, weights = load.regressor[:N, :p], 1 / load.noise[:N]
    prior_precision = np.linalg.inv(load.prior_covariance[:p, :p])
    covariance = np.linalg.inv(prior_precision + y.T * weights @ y)
    step = covariance @ (y.T * weights) @ (load.force[:N] - y @ load.prior[:p])
    np.testing.assert_allclose(load.belief[:p] - load.prior[:p], step, rtol=1e-5, atol=1e-12)
    np.testing.assert_allclose(load.covariance[:p, :p], covariance, rtol=1e-5, atol=1e-12)

    spread = np.sqrt(covariance.diagonal())
    after, _ = derivatives(state, load.belief[:p], 0.01 * spread)
    load.belief[:] = load.prior
    earlier, _ = derivatives(state, load.belief[:p], 0.01 * spread)
    assert abs(after * spread).max() < 1e-6 * abs(earlier * spread).max()


def test_the_believed_noise_follows_its_natural_gradient(states):
    state, old = states[1].copy(), states[0].brain.load.noise[:N]
    load = state.brain.load
    taken = load.noise[:N] - old
    load.belief[:], load.noise[:N] = load.prior, old
    slope, _ = derivatives(state, load.noise[:N], 1e-4 * old)
    fisher_information = 1 / (2 * old**2)
    np.testing.assert_allclose(taken, -NOISE_RATE * slope / fisher_information, rtol=1e-4)


@pytest.mark.parametrize("precision", [0.1, 1.0])
def test_action_is_the_gradient_through_the_afferents(precision):
    before, state = mid_reach(controller__reflex_precision=precision)
    taken = state.spine.drive[:N] - before.spine.drive[:N]
    state.spine.drive[:] = before.spine.drive
    gradient = (
        descending.POSITION_PER_DRIVE * derivatives(state, state.sensed[0, :N], 1e-3)[0]
        + descending.VELOCITY_PER_DRIVE * derivatives(state, state.sensed[1, :N], 1e-2)[0]
        + derivatives(state, state.spine.drive[:N], 0.1)[0]
    )
    np.testing.assert_allclose(taken, -gradient / descending.DRIVE_PRECISION, rtol=1e-5, atol=1e-8)


def test_the_trace_records_that_same_function():
    with aif.Simulation(reaching([TARGET], record__rate=1000)) as simulation:
        simulation.step(523)
        recorded = simulation.results().trace["free_energy"][-1]
        assert recorded == pytest.approx(free_energy(simulation.controller.state))
