"""The measures against closed forms, and each judge against data that lack its effect."""

import functools

import numpy as np
import pytest

from reflex_aif.experiments import reaching, speed_accuracy, stretch
from reflex_aif.experiments.catalogue import EXPERIMENTS
from reflex_aif.experiments.measures import onset
from reflex_aif.experiments.page import save_figure
from reflex_aif.experiments.reproduction import Finding


@functools.cache
def measured(name):
    """One seed; or three, where the scatter of a person's plans would hide the result."""
    runs = [EXPERIMENTS[name].simulate(seed) for seed in range(3 if name == "force-field" else 1)]
    return {key: np.stack([run[key] for run in runs]) for key in runs[0]}


def ideal_stretch():
    emg = np.zeros((1, 2, stretch.BEFORE + stretch.AFTER))
    emg[..., stretch.BEFORE + 25 :] = 0.01
    control = emg.copy()
    emg[:, 0, stretch.BEFORE + 55 :] = 0.03
    return {"emg": emg, "control": control}


def ideal_attenuation():
    progress = np.clip(np.linspace(0, 3, 301) / np.array([[0.7], [10]]), 0, 1)
    return {"progress": progress[None], "matched": np.outer([1.49, 1], [1, 2, 3])[None]}


def fitts_errors(slope):
    """Errors for which the time needed is exactly 0.1 s + slope × index."""
    index = (speed_accuracy.TIMES[:, None] - 0.1) / slope
    return (speed_accuracy.DISTANCES / 2**index)[None, ..., None]


IDEAL = {
    "stretch": ideal_stretch,
    "attenuation": ideal_attenuation,
    "speed-accuracy": lambda: {"error": fitts_errors(0.1), "control": fitts_errors(0.02)},
}


def passing(name):
    """One seed of the model, or textbook data where one seed of it does not pass."""
    return IDEAL[name]() if name in IDEAL else measured(name)


def rows(key, order):
    return lambda data: {key: data[key][:, order]}


def copied(source, to):
    return lambda data: {to: data[source]}


def at_steady_speed(data):
    ends = data["paths"][:, :, -1:]
    return {"paths": ends * np.linspace(0, 1, 50)[:, None]}


def bowed(data):
    paths = data["paths"]
    across = np.cross(paths[:, :, -1:] - paths[:, :, :1], [0, 0, 1])
    return {"paths": paths + 0.1 * across * np.sin(np.linspace(0, np.pi, paths.shape[2]))[:, None]}


# For each check of an experiment, in order: a change to the data that must make it fail.
SPOILERS = {
    "reaching": [
        lambda d: {"error": d["error"] + 0.005},
        bowed,
        at_steady_speed,
        rows("emg", [1, 0]),
        copied("paths", "control_paths"),
    ],
    "tendon-tap": [
        lambda d: {"response": np.roll(d["response"], 30, axis=-1) * (np.arange(120) >= 30)},
        rows("response", [2, 1, 0]),
        lambda d: {"control": d["response"][:, 0]},
    ],
    "stretch": [rows("emg", [1, 0]), copied("emg", "control")],
    "target-jump": [
        copied("control", "paths"),
        rows("paths", [0, 0, 0]),
        copied("paths", "control"),
    ],
    "vibration": [
        copied("elbow", "felt_elbow"),
        rows("elbow", [0, 2, 1]),
        rows("shift", [0, 0, 2]),
        rows("shift", [0, 1, 0]),
    ],
    "seen-and-felt": [
        lambda d: {key: value[:, [0, 2, 2, 2]] for key, value in d.items()},
        lambda d: {"real": -d["real"]},
        lambda d: {key: value[:, [1, 1, 2, 3]] for key, value in d.items()},
    ],
    "attenuation": [rows("progress", [0, 0]), rows("matched", [1, 1]), rows("matched", [0, 0])],
    "deafferentation": [
        rows("error", [0, 1, 0, 1]),
        rows("error", [0, 1, 3, 3]),
        rows("error", [0, 3, 2, 3]),
    ],
    "delay-compensation": [
        rows("beyond", [0, 0, 2]),
        rows("beyond", [0, 0, 2]),
        rows("pushed", [0, 2, 2]),
        rows("beyond", [0, 1, 1]),
    ],
    "speed-accuracy": [lambda d: {"error": 0 * d["error"] + 1e-4}, copied("error", "control")],
    "force-field": [
        copied("first", "last"),
        lambda d: {"error": abs(d["error"])},
        copied("first", "after"),
        copied("last", "off_last"),
        lambda d: {"channel": d["channel"] + [0, 0, 0.3, 0]},
        lambda d: {"lasting": d["channel"][:, :2]},
        lambda d: {"tone": np.maximum.accumulate(d["tone"], axis=1)},
        lambda d: {"unbraced": d["tone"][:, :3]},
    ],
}


@pytest.mark.parametrize("name", SPOILERS)
def test_every_check_can_hold_and_can_fail(name):
    judge, data = EXPERIMENTS[name].judge, passing(name)
    checks = judge(data)
    assert [check for check in checks if not check.holds] == []
    assert any(check.control for check in checks)
    assert len(checks) == len(SPOILERS[name])
    for i, spoil in enumerate(SPOILERS[name]):
        assert not judge(data | spoil(data))[i].holds, checks[i].claim


@pytest.mark.parametrize(
    ("name", "built_in", "verdict"),
    [
        ("tendon-tap", [0, 1], "built in"),
        ("target-jump", [0, 1, 2], "built in"),
        ("attenuation", [0, 1, 2], "built in"),
        ("stretch", [0, 1], "built in"),
        ("force-field", [4, 6], "partly built in"),
        ("vibration", [0], "partly built in"),
        ("reaching", [1, 2, 3], "partly built in"),
        ("deafferentation", [], "holds"),
    ],
)
def test_a_result_that_follows_from_a_parameter_is_called_built_in(name, built_in, verdict):
    experiment, data = EXPERIMENTS[name], passing(name)
    checks = experiment.judge(data)
    assert [i for i, check in enumerate(checks) if check.built_in] == built_in
    assert Finding(experiment, data, checks).verdict == verdict


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SPOILERS)
def test_one_seed_is_judged_and_drawn(name, tmp_path):
    experiment, data = EXPERIMENTS[name], measured(name)
    assert all(np.isfinite(value).all() for value in data.values())
    save_figure(Finding(experiment, data, experiment.judge(data)), tmp_path / "figure.png")


def test_the_deviation_of_a_semicircle_is_half_its_chord():
    angle = np.linspace(0, np.pi, 101)
    path = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    assert reaching.deviation(path) == pytest.approx(0.5)


def test_peak_over_mean_speed_of_minimum_jerk():
    t = np.linspace(0, 1, 100_001)
    cut = (1 - np.sqrt(1 - np.sqrt(0.05))) / 2  # where 16 t² (1 − t)² is 0.05
    travelled = 1 - 2 * (10 * cut**3 - 15 * cut**4 + 6 * cut**5)
    expected = 1.875 * (1 - 2 * cut) / travelled
    assert reaching.peak_over_mean(30 * t**2 * (1 - t) ** 2) == pytest.approx(expected, rel=1e-4)


def test_needed_times_recover_a_known_law():
    times = speed_accuracy.needed_times(fitts_errors(0.1))
    assert times == pytest.approx(0.1 + 0.1 * speed_accuracy.INDICES)


def test_a_target_that_is_never_hit_fails_fitts_law():
    data = {"error": fitts_errors(0.2), "control": fitts_errors(0.02)}
    assert not any(check.holds for check in speed_accuracy.judge(data))


def test_a_response_that_never_comes_has_no_onset():
    assert onset(np.zeros(5), 0.1) == np.inf
    assert onset(np.arange(5.0), 1.5) == 2
