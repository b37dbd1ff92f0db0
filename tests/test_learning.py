"""What the arm learns, measured from the true hand."""

import numpy as np
import pytest

import reflex_aif as aif
from reflex_aif.analysis.measures import measure


def clamped(degrees, trials=24, **changes):
    blocks = [{"trials": trials, "clamp_deg": degrees, "targets": [2]}]
    return aif.run("error-clamp", {"blocks": blocks, **changes}).trials


def test_a_clamp_drives_the_hand_the_other_way_whatever_its_size_and_with_no_aim():
    small, large, opposite = clamped(7.5), clamped(45), clamped(-7.5)
    drift = small["hand_angle_deg"][-4:].mean()
    assert drift < -15
    assert large["hand_angle_deg"][-4:].mean() == pytest.approx(drift, rel=0.1)
    assert opposite["hand_angle_deg"][-4:].mean() == pytest.approx(-drift, rel=0.1)
    assert not large["aim_deg"].any()


def test_the_drift_ends_where_proprioception_balances_vision():
    """θ / θ₀ = e / √(e² + e₀²), less a little for what is forgotten between reaches."""
    changes = {"controller.adaptation_limit_deg": 10, "controller.adaptation_rate": 2}
    drift = -clamped(3.5, 40, **changes)["hand_angle_deg"][-16:].mean()
    assert drift == pytest.approx(10 * 3.5 / np.hypot(3.5, 2), abs=1)


@pytest.mark.parametrize("seed", range(3))
def test_the_kuka_mends_wrong_masses_within_ten_reaches(seed):
    changes = {
        "world.mass_scale": np.random.default_rng(seed).uniform(0.7, 1.3, 7).tolist(),
        "hardware.profile": "ideal",
        "proprioception.delay": 0.02,
        "record.rate": 1000,
        "targets": [{"position": [0.5, 0.3, 0.5]}],
    }
    errors = measure(aif.run("wrong-masses", changes)).error_by_trial
    off = measure(aif.run("wrong-masses", changes | {"controller.learning": False})).error_by_trial
    assert errors[9] < errors[0]  # most of it is learnt within the first reach
    assert errors[9] < off[9] / 3
    assert off[9] > off[0] / 2
