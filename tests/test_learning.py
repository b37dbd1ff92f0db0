"""What the arm learns, measured from the true hand."""

import numpy as np
import pytest

import reflex_aif as aif
from reflex_aif.analysis.measures import measure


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
