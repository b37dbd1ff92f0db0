import csv
import json
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from reflex_aif.chooser import RULES, Bandit, Chooser, Payoffs, Uniform, run_bandit
from reflex_aif.cli.main import main
from reflex_aif.output.switch import NEW
from reflex_aif.view.bandit import plot_beliefs, plot_choices, save_bandit_report
from reflex_aif.view.style import figure

PAYOFFS = [0.2, 0.5, 0.8]


@pytest.fixture
def command(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(arguments):
        monkeypatch.setattr(sys, "argv", ["reflex-aif", "bandit", *arguments.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code

    return run


def read(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def win_stay(policy, targets, draw):
    """A user's rule: stay while the hits keep paying, and otherwise move on."""
    return int(np.argmin(targets["beta"]))


@pytest.mark.parametrize("change_rate", [0, "infer"])
@pytest.mark.parametrize("rule", [*RULES, win_stay])
def test_the_compiled_loop_equals_a_loop_over_the_chooser(rule, change_rate):
    world = {"seed": 7, "switch_rate": 0.002}
    results = run_bandit(PAYOFFS, 4200, rule=rule, change_rate=change_rate, **world)
    run, payoffs, regret = results.first_run, Payoffs(PAYOFFS, **world), [0.0]
    chooser = Chooser(3, rule, seed=7, trials=4200, change_rate=change_rate)
    luck = np.random.default_rng(7)
    for trial in run.trial:
        target = chooser.choose()
        truth = payoffs.take(1)[0]
        reward = luck.random() < truth[target]
        regret.append(regret[-1] + truth.max() - truth[target])
        chooser.update(target, reward)
        assert (run.target[trial], run.reward[trial]) == (target, reward)
        for name in ("alpha", "beta", "pragmatic", "epistemic"):
            assert getattr(run, name)[trial].tolist() == getattr(chooser, name).tolist()
    assert results.mean_curve == pytest.approx(np.array(regret)[results.curve_trials])


def test_the_curve_ends_at_the_mean_regret_and_its_standard_error():
    results = run_bandit(PAYOFFS, 100, 300, "variance")
    assert results.regret == pytest.approx(results.pulls @ [0.6, 0.3, 0])
    assert results.mean_curve[-1] == pytest.approx(results.regret.mean())
    assert results.curve_error[-1] == pytest.approx(stats.sem(results.regret))
    assert results.locked[results.pulls[:, 2] < 5].all()
    assert not results.locked[results.pulls[:, 2] > 85].any()


def test_sharing_a_job_among_processes_changes_nothing(monkeypatch):
    monkeypatch.setattr("reflex_aif.chooser.bodiless.bandit._WORTH_SHARING", 0.0)
    monkeypatch.setattr("reflex_aif.chooser.bodiless.bandit._BATCH", 0.002)
    alone, shared = (run_bandit(Uniform(3), 200, 60, switch_rate=0.01, jobs=n) for n in (1, 2))
    assert alone.pulls.tolist() == shared.pulls.tolist()
    assert alone.curve_error.tolist() == shared.curve_error.tolist()


def test_each_run_equals_a_single_run_with_its_seed():
    singles = [run_bandit(PAYOFFS, seed=seed).pulls[0].tolist() for seed in range(5, 15)]
    assert run_bandit(PAYOFFS, runs=10, seed=5).pulls.tolist() == singles


@pytest.mark.parametrize("seed", [0, 2000, 4000])
def test_efe_loses_at_most_three_and_a_half_rewards(seed):
    assert run_bandit(PAYOFFS, 100, 2000, seed=seed).regret.mean() <= 3.5


@pytest.mark.parametrize("payoffs", [[0, 1], [1, 1, 0], [0, 0], [0.5, 0.5], [0.3]])
@pytest.mark.parametrize("rule", RULES)
def test_certain_equal_and_lone_payoffs_cost_next_to_nothing(payoffs, rule):
    results = run_bandit(payoffs, 20_000, rule=rule, epsilon=0)
    assert results.regret[0] <= (20 if rule == "one-step" else 4)
    assert not results.locked[0]
    assert np.isfinite([results.first_run.pragmatic, results.first_run.epistemic]).all()


def test_a_hundred_targets_are_searched_and_drawn(tmp_path):
    results = run_bandit(np.linspace(0, 1, 100), 1000)
    assert results.pulls[0].argmax() >= 90
    save_bandit_report(results, tmp_path / "report.png")


def test_memory_does_not_grow_with_runs_times_trials():
    run_bandit(PAYOFFS, 1)
    tracemalloc.start()
    results = run_bandit(PAYOFFS, 10_000, 200, "variance")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert results.pulls.sum() == 2_000_000
    assert peak < 6e6


def test_a_long_history_is_thinned_but_keeps_the_last_trial():
    results = run_bandit(PAYOFFS, 1_000_000, rule="variance")
    run = results.first_run
    assert run.alpha.size < 510_000
    assert (run.alpha[-1] + run.beta[-1] - 2).tolist() == results.pulls[0].tolist()


def test_a_run_cut_short_is_not_counted():
    job = Bandit(PAYOFFS, 5000, 3, "efe", 0)
    assert job.results().pulls.shape == (0, 3)
    blocks = job.play()
    assert next(blocks) == len(job.results().first_run.trial) < 5000
    assert job.results().pulls.shape == (0, 3)
    assert [next(blocks), next(blocks)] == [5000, 10_000]
    assert job.results().pulls.sum(axis=1).tolist() == [5000, 5000]


def test_panels_show_the_credible_band_rare_choices_and_names_as_text(tmp_path):
    chosen = np.zeros(10_000, int)
    chosen[7777] = 1
    with figure(tmp_path / "panels.png", 8, 4) as canvas:
        left, right = canvas.subplots(1, 2)
        names = ["_a", r"$\oops$"]
        plot_beliefs(left, [[3, 1]] * 2, [[5, 1]] * 2, [0, 0], [0.4, 0.5], names=names)
        plot_choices(right, chosen, np.ones(10_000), 2, names=names)
    band = left.collections[0].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == pytest.approx(stats.beta(3, 5).interval(0.9))
    assert [text.get_text() for text in left.get_legend().get_texts()] == names
    assert 7777 in right.collections[0].get_offsets()[:, 0]


def test_the_command_writes_the_test_vector(command):
    assert command("--rule variance") == 0
    folder = Path("results/bandit")
    trials = read(folder / "trials.csv")
    assert "".join(row["target"] for row in trials) == "01111211102" + "1" * 89
    assert [float(trials[-1][f"beta_{i}"]) for i in range(3)] == [3, 53, 3]
    assert float(trials[0]["epistemic_2"]) == pytest.approx(5 / 12)
    assert read(folder / "runs.csv") == [
        {"run": "0", "regret": "30", "pulls_0": "2", "pulls_1": "96", "pulls_2": "2"}
        | {"locked": "1", "rule": "variance"}
    ]
    assert json.loads((folder / "summary.json").read_text())["mean_regret"] == pytest.approx(30)
    assert (folder / "report.png").read_bytes().startswith(b"\x89PNG")


def test_rules_are_compared_on_the_same_payoffs_and_luck(command, capsys):
    world = "--uniform 4 --switch-rate 0.02 --set chooser.change_rate=infer --trials 60"
    assert command(f"{world} --rule efe,Thompson --runs 30 --out many") == 0
    assert "Locked on" in capsys.readouterr().out
    rows = read("many/runs.csv")
    assert [row["rule"] for row in rows] == ["efe"] * 30 + ["thompson"] * 30
    regret = np.array([float(row["regret"]) for row in rows]).reshape(2, 30)
    second = json.loads(Path("many/summary.json").read_text())["rules"][1]
    assert second["paired_standard_error"] == pytest.approx(stats.sem(regret[1] - regret[0]))
    assert command(f"{world} --rule efe,thompson --out one --no-figure") == 0
    trials = read("one/trials.csv")
    for ours, theirs in zip(trials[:60], trials[60:], strict=True):
        assert ours["probability_0"] == theirs["probability_0"]
        assert ours["target"] != theirs["target"] or ours["reward"] == theirs["reward"]


def test_results_are_replaced_only_when_asked_and_then_wholly(command):
    assert command("--out o --trials 1") == 0
    Path("o/notes.txt").write_text("mine")
    assert command("--out o") == 2
    assert command("--out o --overwrite --rule nope") == 2
    assert len(read("o/trials.csv")) == 1
    assert command("--out o --overwrite --runs 3 --no-figure") == 0
    assert {path.name for path in Path("o").iterdir()} == {"notes.txt", "runs.csv", "summary.json"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--probabilities 0.2,1.5", "target 1 has 1.5"),
        ("--probabilities nan", "target 0 has nan"),
        ("--probabilities 0.2,,x", "'0.2,,x'"),
        ("--trials 0", "trials is 0"),
        ("--trials 99999999999", "10,000,000"),
        ("--trials 9000000", "too large"),
        ("--runs 99999999999", "runs is 99999999999"),
        ("--rule eff", "Did you mean 'efe'"),
        ("--seed -1", "--seed"),
        ("--rule efe,efe", "twice"),
        ("--uniform 3 --probabilities 0.5", "Give one"),
        ("--uniform 0", "from 1 to 1,000"),
        ("--change 50", "TRIAL:P,P"),
        ("--change 50:0.1,0.2", "from trial 50 must be a flat list of 3"),
        ("--change 100:0,0,1", "trials are 0 to 99"),
        ("--switch-rate 2", "switch_rate is 2"),
        ("--reverse-every 0", "reverse_every is 0"),
        ("--set seed=3", "unknown key 'seed'"),
        ("--set epsilon=2", "epsilon is 2"),
        ("--jobs 0", "jobs is 0"),
    ],
)
def test_bad_input_exits_with_two_and_writes_nothing(command, capsys, arguments, message):
    assert command(arguments) == 2
    assert message in capsys.readouterr().err
    assert not list(Path().iterdir())


def test_ctrl_c_keeps_the_finished_trials(tmp_path):
    arguments = ["bandit", "--trials", "3000000", "--no-figure", "--out", str(tmp_path)]
    table = tmp_path / NEW / "trials.csv"
    with subprocess.Popen(
        [sys.executable, "-m", "reflex_aif", *arguments],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (table.exists() and table.stat().st_size > 10_000):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    rows = read(tmp_path / "trials.csv")
    assert int(rows[-1]["trial"]) == len(rows) - 1
    assert rows[-1]["rule"] == "efe"
    assert json.loads((tmp_path / "summary.json").read_text())["interrupted"]
