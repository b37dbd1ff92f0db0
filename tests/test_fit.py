"""Fitting tables of reaches and choices: the search, the likelihood, and the command."""

import csv
import json
import signal
import subprocess
import sys
import time
import warnings
from dataclasses import dataclass, replace

import numpy as np
import pytest
from helpers import command
from matplotlib.figure import Figure
from scipy.stats import multivariate_normal, norm

import reflex_aif as aif
from reflex_aif.fitting import noise
from reflex_aif.fitting.fit import Fitting
from reflex_aif.fitting.model import Parameter
from reflex_aif.fitting.reaching import MODELS
from reflex_aif.fitting.results import fitted_changes
from reflex_aif.fitting.search import WIDENING, Search
from reflex_aif.tables.reaching import read_reaching
from reflex_aif.tables.reading import read_table
from reflex_aif.view.fit import draw_fit_report

SCHEDULE = {
    "target_deg": np.resize([45, 135, 225, 315], 240),
    "rotation_deg": np.repeat([0, 0, 0, -60], [20, 80, 40, 100]),
    "clamp_deg": np.repeat([np.nan, 8, np.nan], [20, 80, 140]),
}
NONE_HIDDEN = np.zeros(240, bool)


def simulated(people, schedule=SCHEDULE):
    group = aif.run_group(schedule, people, {"seed": 3}, body=False)
    columns = ("participant", *schedule, "hand_angle_deg", "reported_aim_deg")
    return group, {key: group.trials[key] for key in columns}


@pytest.fixture(scope="module")
def person():
    return read_reaching(simulated(1)[1])[0]


def middle(name):
    return [parameter.median for parameter in MODELS[name].parameters]


@dataclass
class Line:
    parameters = (Parameter("a", 1.0, 2.0, "linear"), Parameter("b", 0.0, 3.0, "linear"))
    correlation = np.array([[1, 0.5], [0.5, 1]])


def test_the_search_finds_the_posterior_of_a_linear_gaussian_model():
    design = np.column_stack([np.linspace(0, 1, 30), np.full(30, 0.01)])
    y = design @ [2.0, 1.0] + np.random.default_rng(0).normal(size=30)
    search = Search(
        Line(), lambda v: {"log_likelihood": norm.logpdf(y, design @ v)}, np.ones(30, bool)
    )
    found = search.estimate(search.mode())
    prior = np.linalg.inv(Line.correlation * np.outer([2, 3], [2, 3]))
    covariance = np.linalg.inv(prior + design.T @ design)
    assert found.values == pytest.approx(covariance @ (design.T @ y + prior @ [1, 0]), abs=0.05)
    half = (found.high[0] - found.low[0]) / 2
    assert half == pytest.approx(WIDENING * 1.645 * covariance[0, 0] ** 0.5, rel=0.01)
    assert found.revealed == [True, False]


def test_the_filter_gives_the_likelihood_of_the_gaussian_process(monkeypatch):
    for name, value in {"WILD": 0.0, "ROUGHNESS": 0.0}.items():  # these run as plain Python
        monkeypatch.setattr(noise, name, value)
    rows = read_reaching({"target_deg": np.arange(12) * 50 % 360})[0].rows
    state, y = noise.Straying.new()[0], np.random.default_rng(0).normal(0, 3, 12)
    state.noise, state.drift, total = 2.0, 0.7, 0.0
    noise.begin(state)
    for trial, angle in zip(rows, y, strict=True):
        noise.face(state, trial)
        total += noise.take_in(state, state.hand, angle - noise.expected(state, state.hand), 2, 1)[
            0
        ]
        noise.wander(state, 0.0)
    t, kept = np.arange(12), noise.RETENTION
    variance = 4 * kept ** (2 * t) + 0.49 * (1 - kept ** (2 * t)) / (1 - kept**2)
    apart = np.radians(rows["target_deg"][:, None] - rows["target_deg"])
    alike = 0.7 + sum(np.cos(k * apart) for k in range(1, 5)) / 4
    covariance = alike * variance[np.minimum.outer(t, t)] * kept ** abs(t - t[:, None])
    assert total == pytest.approx(multivariate_normal(cov=covariance + 4 * np.eye(12)).logpdf(y))


def test_with_nothing_observed_two_rates_follow_the_textbook_recursion(person):
    blank = replace(person, hand_angle_deg=np.full(240, np.nan))
    table = MODELS["two-rate"].replay(blank, NONE_HIDDEN)([0.6, 0.2, 0.99, 0.02, 3, 0.5])
    x, expected = np.zeros(2), []
    for turn, clamp in zip(SCHEDULE["rotation_deg"], SCHEDULE["clamp_deg"], strict=True):
        expected.append(x.sum())
        x = x * [0.6, 0.99] - np.multiply([0.2, 0.02], x.sum() + turn if np.isnan(clamp) else clamp)
    assert table["predicted_deg"] == pytest.approx(expected)
    assert np.isnan(table["log_likelihood"]).all()


def test_with_nothing_observed_ours_is_the_simulated_person(person):
    blank = replace(person, hand_angle_deg=np.full(240, np.nan))
    table = MODELS["reflex-aif"].replay(blank, NONE_HIDDEN)(middle("reflex-aif"))
    steady = aif.run_group(SCHEDULE, changes={"controller.planning_noise_deg": 0}, body=False)
    assert table["predicted_deg"] == pytest.approx(steady.trials["hand_angle_deg"])


@pytest.mark.parametrize("name", MODELS)
def test_a_prediction_uses_only_earlier_trials_that_are_not_hidden(person, name):
    def predicted(person, hidden):
        return MODELS[name].replay(person, hidden)(middle(name))["predicted_deg"]

    at = np.arange(240) == 150
    moved = replace(person, hand_angle_deg=person.hand_angle_deg + 5 * at)
    change = predicted(moved, NONE_HIDDEN) - predicted(person, NONE_HIDDEN)
    assert np.flatnonzero(change)[0] == 151
    assert np.array_equal(predicted(moved, at), predicted(person, at))


def test_simulated_people_are_recovered_and_the_right_model_is_picked():
    group, table = simulated(8)
    fits = aif.fit(table, jobs=1).fits
    assert (fits["bic"].reshape(8, 3).argmin(axis=1) == 0).all()
    covered = []
    for name in ("adaptation_rate", "reluctance", "planning_noise_deg"):
        true = np.array([person.changes[f"controller.{name}"] for person in group.participants])
        assert np.corrcoef(np.log([true, fits[name][::3]]))[0, 1] > 0.85
        covered += [(fits[f"{name}_low"][::3] < true) & (true < fits[f"{name}_high"][::3])]
    assert np.mean(covered) > 0.7


def test_a_clamp_alone_cannot_reveal_the_aim():
    clamp = {"target_deg": np.resize([45, 135], 100), "clamp_deg": np.full(100, 8)}
    fits = aif.fit(simulated(1, clamp)[1], "reflex-aif").fits
    assert (fits["reluctance_revealed"], fits["adaptation_rate_revealed"]) == ([0], [1])
    assert fits["reluctance_high"] / fits["reluctance_low"] > 100


def test_missing_trials_and_wild_outliers_do_not_spoil_a_fit():
    table = simulated(1)[1]
    spoilt = table["hand_angle_deg"].copy()
    spoilt[::7], spoilt[5::24] = np.nan, np.resize([170, -120, 95], 10)
    clean, dirty = (aif.fit(t, "reflex-aif") for t in (table, table | {"hand_angle_deg": spoilt}))
    for name in ("adaptation_rate", "reluctance", "planning_noise_deg"):
        assert dirty.fits[name] == pytest.approx(clean.fits[name], rel=0.2)
    assert np.isfinite(dirty.predictions["predicted_deg"]).all()


def test_reports_of_the_aim_count_as_data():
    table = simulated(1, SCHEDULE | {"report_aim": np.isnan(SCHEDULE["clamp_deg"])})[1]
    unheard = table | {"reported_aim_deg": np.full(240, np.nan)}
    fits = [aif.fit(t, "reflex-aif").fits for t in (table, unheard)]
    heard, deaf = (np.log(f["reluctance_high"] / f["reluctance_low"]) for f in fits)
    assert heard < 0.7 * deaf


def written(path, people=2, trials=120):
    table = simulated(people, {k: v[-trials:] for k, v in SCHEDULE.items()})[1]
    order = np.argsort(np.resize(np.arange(trials), people * trials), kind="stable")  # interleaved
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        rows = csv.writer(file, delimiter=";")
        rows.writerows([["A title"], ["Subject", "Target_Deg", "rotation_deg", "hand"]])
        for i in order:
            angles = (table[k][i] for k in ("target_deg", "rotation_deg", "hand_angle_deg"))
            name = ("=ann", "bo", "cy")[table["participant"][i] % 3] + "'" * (
                table["participant"][i] // 3
            )
            rows.writerow([name, *(f"{angle:.2f}".replace(".", ",") for angle in angles)])
    return "--column", "participant=subject", "--column", "hand_angle_deg=hand"


def test_the_command_fits_a_laboratorys_file_and_puts_a_person_in_the_body(tmp_path):
    columns = written(tmp_path / "lab.csv", trials=60)
    fitting = "fit", "lab.csv", *columns, "--model", "Reflex-AIF,pea", "--recovery", "--jobs", "1"
    done = command(*fitting, "--out", "a", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    fits, predictions = (
        list(csv.DictReader((tmp_path / "a" / name).read_text().splitlines()))
        for name in ("fits.csv", "predictions.csv")
    )
    assert [(row["participant"], row["model"]) for row in fits] == [
        (name, model) for name in ("'=ann", "bo") for model in ("reflex-aif", "pea")
    ]
    assert [row["participant"] for row in predictions] == ["'=ann", "bo"] * 120
    bic = 5 * np.log(60) - 2 * float(fits[0]["log_likelihood"])
    assert float(fits[0]["bic"]) == pytest.approx(bic)
    recovery = json.loads((tmp_path / "a" / "summary.json").read_text())["recovery"]
    assert sum(recovery["pea"]["picked"].values()) == 2
    assert (tmp_path / "a" / "report.png").stat().st_size > 50_000

    names = {"participant": "subject", "hand_angle_deg": "hand"}
    again = aif.fit(tmp_path / "lab.csv", ["reflex-aif"], columns=names, jobs=1)
    assert again.fits["reluctance"].tolist() == [float(row["reluctance"]) for row in fits[::2]]

    body = "run", "lab.csv", *columns, "--participant", "bo", "--fit", "a", "--no-figure"
    assert command(*body, "--out", "b", cwd=tmp_path).returncode == 0
    assert (
        aif.load_results(tmp_path / "b").scene.controller.reluctance == again.fits["reluctance"][1]
    )


def test_ctrl_c_keeps_those_who_are_done(tmp_path):
    columns = written(tmp_path / "lab.csv", people=150)
    line = [sys.executable, "-m", "reflex_aif", "fit", "lab.csv", *columns, "--no-figure"]
    with subprocess.Popen([*line, "--jobs", "1", "--out", "a"], cwd=tmp_path) as process:
        while not (tmp_path / "a").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
    summary = json.loads((tmp_path / "a" / "summary.json").read_text())
    assert (process.returncode, summary["status"]) == (130, "interrupted")
    assert 0 < summary["finished"] < 150


def test_a_person_with_no_data_keeps_the_priors_and_is_left_out_of_the_comparison(tmp_path):
    table = simulated(2, {k: v[-40:] for k, v in SCHEDULE.items()})[1]
    table["hand_angle_deg"][:40] = np.nan
    done = aif.fit(table, ["reflex-aif", "pea"], jobs=1, recovery=True)
    assert np.isnan(done.fits["bic"]).tolist() == [True, True, False, False]
    assert done.fits["adaptation_rate"][0] == pytest.approx(1)
    assert sum(own["best_by_bic"] for own in done.summary["models"].values()) == 1
    aif.save_fit_report(done, done.save(tmp_path) / "report.png")


@pytest.mark.parametrize(
    ("columns", "models", "words"),
    [
        ({}, None, "no column hand_angle_deg"),
        ({"hand_angle_deg": np.nan}, None, "is empty"),
        ({"hand_angle_deg": 3, "curl": 15}, None, "not of forces"),
        ({"hand_angle_deg": 3}, "efe", "two-rate"),
    ],
)
def test_a_table_that_cannot_be_fitted_is_refused(columns, models, words):
    with pytest.raises(aif.InputError, match=words):
        Fitting(read_table({"target_deg": [90, 90]} | columns), models)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"choice": [0, 1], "won": [1, 0]}, "target and reward for choices.*choice, won"),
        ({"target": [0, 1], "reward": np.nan}, "reward is empty"),
        ({"target": np.arange(50_001) % 2, "reward": 1}, "a participant with 50,001 trials"),
    ],
)
def test_a_table_of_choices_that_cannot_be_fitted_is_refused(table, words):
    with pytest.raises(aif.InputError, match=words):
        aif.fit(table)


@pytest.fixture(scope="module")
def choices():
    """Two people whose choices differ only in how the targets are numbered."""
    target = np.resize([0, 0, 0, 1, 0, 0, 2, 2], 40)
    table = {"participant": np.repeat(["007", "张伟"], 40), "target": [*target, *(target + 1) % 3]}
    return aif.fit(table | {"reward": np.tile(target == 0, 2)}, "efe", recovery=True, jobs=1)


def drawn(fit):
    draw_fit_report(canvas := Figure(), fit)
    return canvas.axes


def test_the_report_of_choices_can_be_read(choices, tmp_path):
    *panels, people = drawn(choices)
    dots = people.lines[0].get_ydata()
    assert dots[:40] == pytest.approx(dots[40:])
    for axis in (axis for axes in panels for axis in (axes.xaxis, axes.yaxis)):
        low, high = axis.get_view_interval()
        assert sum(low <= tick <= high for tick in axis.get_majorticklocs()) >= 2
    with warnings.catch_warnings(action="error"):
        aif.save_fit_report(choices, tmp_path / "report.png")


def test_the_report_draws_reported_aims_and_passes_over_a_group_with_no_data():
    table = {"group": [*"aaab"], "target_deg": 0, "hand_angle_deg": [1, 2, 3, np.nan]}
    done = aif.fit(table | {"reported_aim_deg": [0, 1, 0, np.nan]}, "reflex-aif", jobs=1)
    assert [axes.get_ylabel() for axes in drawn(done)] == ["Hand angle (°)", "Reported aim (°)", ""]


def test_a_fitted_person_goes_only_into_a_scene_that_uses_the_fit(choices, tmp_path):
    table = {"participant": "007", "target_deg": 0, "hand_angle_deg": [1, 2, 3]}
    reaches = aif.fit(table, "pea,reflex-aif", jobs=1)  # the first has no body
    for done, right, wrong in ((choices, "reversal", "rotation"), (reaches, "rotation", "cue")):
        folder = done.save(tmp_path / right)
        assert fitted_changes(folder, "007", aif.load_scene(right)) == done.changes("007")
        with pytest.raises(aif.InputError, match=f"is a fit of .* such as .*{right}"):
            fitted_changes(folder, "007", aif.load_scene(wrong))
