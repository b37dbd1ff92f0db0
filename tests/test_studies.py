"""The studies of a turned cursor: one seed passes, and each check fails without its effect."""

import functools
import re
from pathlib import Path

import numpy as np
import pytest

from reflex_aif.experiments import clamp_size, evoked_recovery, rotation
from reflex_aif.experiments.catalogue import EXPERIMENTS
from reflex_aif.experiments.page import save_figure
from reflex_aif.experiments.people import FOUR, PEOPLE, Protocol, plain, turned, unseen
from reflex_aif.experiments.reproduction import Finding


@functools.cache
def measured(name):
    return {key: value[None] for key, value in EXPERIMENTS[name].simulate(0).items()}


def copied(source, to):
    return lambda data: {to: data[source]}


def scaled(key, factor, trials=slice(None)):
    def spoil(data):
        angles = data[key].copy()
        angles[..., trials] *= factor
        return {key: angles}

    return spoil


def alike(key, trials=slice(None)):
    """The first of two conditions is made the same as the second."""

    def spoil(data):
        angles = data[key].copy()
        angles[:, :, 0, trials] = angles[:, :, 1, trials]
        return {key: angles}

    return spoil


# For each check of a study, in order: a change to the data that must make it fail.
SPOILERS = {
    "rotation": [
        copied("off", "hand"),
        lambda d: {"aim": d["implicit"], "implicit": d["aim"]},
        scaled("aim", 0),
        scaled("hand", 0, rotation.WASHOUT.span(2)),
        scaled("body", 0.5),
        scaled("body", 0.5),
        copied("hand", "no_map"),
        copied("hand", "off"),
    ],
    "spontaneous-recovery": [copied("fast_only", "hand"), copied("hand", "fast_only")],
    "generalisation": [
        scaled("change", 0.1),
        copied("untuned", "change"),
        copied("change", "untuned"),
    ],
    "error-clamp": [
        copied("no_map", "hand"),
        scaled("hand", 0, slice(-8, None)),
        scaled("body", 0),
        copied("hand", "no_map"),
    ],
    "clamp-size": [copied("sharp", "drift"), copied("sharp", "drift"), copied("drift", "sharp")],
    "target-size": [copied("small", "large"), copied("large", "control_large")],
    "delayed-feedback": [
        copied("prompt", "delayed"),
        scaled("delayed", 0.8),
        copied("delayed", "control"),
    ],
    "savings": [copied("no_aim", "hand"), copied("hand", "no_aim")],
    "relearning": [copied("steady", "hand"), copied("hand", "steady")],
    "gradual": [alike("aim"), alike("hand"), copied("aim", "control_aim")],
    "evoked-recovery": [
        alike("hand"),
        alike("hand", evoked_recovery.LATER),
        copied("hand", "no_aim"),
        copied("hand", "naive"),
    ],
}


@pytest.mark.parametrize("name", SPOILERS)
def test_every_check_holds_on_one_seed_and_can_fail(name):
    judge, data = EXPERIMENTS[name].judge, measured(name)
    checks = judge(data)
    assert [check for check in checks if not check.holds] == []
    assert any(check.control for check in checks)
    for i, (check, spoil) in enumerate(zip(checks, SPOILERS[name], strict=True)):
        assert not judge(data | spoil(data))[i].holds, check.claim


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SPOILERS)
def test_one_seed_is_drawn(name, tmp_path):
    experiment, data = EXPERIMENTS[name], measured(name)
    assert all(np.isfinite(value).all() for value in data.values())
    save_figure(Finding(experiment, data, experiment.judge(data)), tmp_path / "figure.png")


@pytest.mark.parametrize("name", SPOILERS)
def test_the_manual_gives_each_claim_its_standing(name):
    page = (Path(__file__).parents[1] / "docs" / "studies.md").read_text("utf-8")
    rows = re.search(rf"^\| `{name}` .*\n(\| \|.*\n)*", page, re.MULTILINE)[0].splitlines()
    checks = EXPERIMENTS[name].judge(measured(name))
    standings = [check.standing for check in checks if not check.control]
    assert [row.split("|")[-2].strip(" *") for row in rows] == standings


def test_a_seed_has_the_same_people_in_every_protocol():
    short, long = (Protocol(FOUR, [plain(8), turned(trials, 45)]) for trials in (20, 40))
    hand = short.hand(3)
    assert len(np.unique(hand[:, -1])) == PEOPLE
    assert np.array_equal(hand, long.hand(3)[:, :28])
    assert not np.array_equal(hand, short.hand(4))


def test_spans_are_those_of_the_blocks():
    protocol = Protocol(FOUR, [plain(8), turned(20, 45), unseen(4)])
    assert [protocol.span(i) for i in (0, 1, -1)] == [slice(0, 8), slice(8, 28), slice(28, 32)]


def test_the_common_factor_forgives_a_scale_but_not_a_sign():
    assert clamp_size.scaled(2 * clamp_size.DRIFTS) == pytest.approx((0.5, 0))
    assert clamp_size.scaled(-clamp_size.DRIFTS)[1] > 10
