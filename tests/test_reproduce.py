"""`reflex-aif reproduce`: its files, exit statuses, refusals and interruption."""

import base64
import csv
import dataclasses
import json
import os
import re
import signal
import subprocess
import sys

import pytest
from helpers import command
from typer.testing import CliRunner

from reflex_aif.cli.main import app
from reflex_aif.errors import DivergenceError, InputError
from reflex_aif.experiments.base import Check
from reflex_aif.experiments.catalogue import EXPERIMENTS
from reflex_aif.experiments.reproduction import reproduce, select

TAP = EXPERIMENTS["tendon-tap"]


def invoke(*words, out):
    line = ["reproduce", "--seeds", "1", "--jobs", "1", "--out", str(out), *words]
    return CliRunner().invoke(app, line)


def test_it_writes_one_page_that_holds_its_figure(tmp_path):
    done = invoke("Tendon-Tap", "tendon-tap", "--seed", "7", out=tmp_path)
    assert done.exit_code == 0, done.output
    assert "1 of 1, on seed 7" in done.output
    files = {"index.html", "tendon-tap.png", "checks.csv", "summary.json"}
    assert {path.name for path in tmp_path.iterdir()} == files
    page = (tmp_path / "index.html").read_text("utf-8")
    assert base64.b64encode((tmp_path / "tendon-tap.png").read_bytes()).decode() in page
    summary = json.loads((tmp_path / "summary.json").read_bytes())
    assert (summary["holds"], summary["seeds"], summary["status"]) == (True, [7], "finished")
    with (tmp_path / "checks.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    checks = summary["experiments"]["tendon-tap"]["checks"]
    assert [row["ours"] for row in rows] == [check["ours"] for check in checks]
    assert [row["holds"] + row["control"] for row in rows] == ["10", "10", "11"]
    assert [row["verdict"] for row in rows] == ["built in", "built in", "holds"]
    assert [bool(row["built_in"]) for row in rows] == [True, True, False]


def test_results_are_replaced_only_when_asked_and_leave_nothing_stale(tmp_path):
    assert invoke("tendon-tap", out=tmp_path).exit_code == 0
    (tmp_path / "notes.txt").write_text("mine")
    assert isinstance(invoke("tendon-tap", out=tmp_path).exception, InputError)
    assert invoke("tendon-tap", "--overwrite", "--no-figure", out=tmp_path).exit_code == 0
    files = {"index.html", "checks.csv", "summary.json", "notes.txt"}
    assert {path.name for path in tmp_path.iterdir()} == files


def test_a_failing_check_is_shown_and_exits_with_1(tmp_path, monkeypatch):
    check = Check("a < b & c", "more", "less", False, reason="it is too small")
    monkeypatch.setitem(EXPERIMENTS, TAP.name, dataclasses.replace(TAP, judge=lambda _: [check]))
    done = invoke("tendon-tap", "--no-figure", out=tmp_path)
    assert done.exit_code == 1
    assert "Failing: tendon-tap" in done.output
    page = (tmp_path / "index.html").read_text("utf-8")
    assert "a &lt; b &amp; c" in page
    assert check.reason in page and check.reason in done.output
    assert json.loads((tmp_path / "summary.json").read_bytes())["holds"] is False


@pytest.mark.parametrize(
    ("holds", "built_in", "word"),
    [(True, "", "holds"), (True, "A timer", "built in"), (False, "A timer", "FAILS")],
)
def test_what_is_built_in_says_so_everywhere_and_can_still_fail(
    holds, built_in, word, tmp_path, monkeypatch
):
    check = Check("It is late", "20 ms", "25 ms", holds, built_in=built_in)
    monkeypatch.setitem(EXPERIMENTS, TAP.name, dataclasses.replace(TAP, judge=lambda _: [check]))
    done = invoke("tendon-tap", "--no-figure", out=tmp_path)
    assert done.exit_code == (0 if holds else 1)
    assert f"(tendon-tap): {word}\n  {word:8}  It is late" in done.output
    page = (tmp_path / "index.html").read_text("utf-8")
    assert set(re.findall(r'<b class="[^"]*">(.*?)</b>', page)) == {word}
    assert ("A timer" in page) == ("A timer" in done.output) == bool(built_in)
    with (tmp_path / "checks.csv").open(encoding="utf-8") as file:
        [row] = csv.DictReader(file)
    assert (row["holds"], row["built_in"], row["verdict"]) == (str(int(holds)), built_in, word)
    summary = json.loads((tmp_path / "summary.json").read_bytes())["experiments"][TAP.name]
    assert summary["verdict"] == summary["checks"][0]["verdict"] == word


@pytest.mark.parametrize(
    ("keys", "standing"),
    [
        ({}, "fitted"),
        ({"predicted": True}, "predicted"),
        ({"predicted": True, "built_in": "A timer"}, "built in"),
    ],
)
def test_a_result_is_a_prediction_only_if_declared_so(keys, standing, tmp_path, monkeypatch):
    checks = [Check("Late", "20", "25", True, **keys), Check("Not", "0", "0", True, control=True)]
    monkeypatch.setitem(EXPERIMENTS, TAP.name, dataclasses.replace(TAP, judge=lambda _: checks))
    done = invoke("tendon-tap", "--no-figure", out=tmp_path)
    assert f"1 {standing}" in done.output
    assert ("standing: predicted" in done.output) == (standing == "predicted")
    assert ("standing: fitted" in done.output) == (standing == "fitted")
    page = (tmp_path / "index.html").read_text("utf-8")
    assert f"<td>{standing}</td>" in page and f"</a> ({standing})" in page
    with (tmp_path / "checks.csv").open(encoding="utf-8") as file:
        assert [row["standing"] for row in csv.DictReader(file)] == [standing, "control"]
    summary = json.loads((tmp_path / "summary.json").read_bytes())["experiments"][TAP.name]
    assert summary["checks"][0]["standing"] == standing


def test_a_divergence_fails_only_its_own_experiment():
    def diverge(seed):
        raise DivergenceError("too fast")

    broken, sound = reproduce(
        [dataclasses.replace(TAP, simulate=diverge), TAP], range(1), 1
    ).findings
    assert (broken.holds, broken.checks[0].ours, sound.holds) == (False, "seed 0: too fast", True)


def test_an_unknown_name_is_refused_before_any_folder_is_made(tmp_path):
    done = command("reproduce", "tendon-tab", cwd=tmp_path)
    assert done.returncode == 2
    assert "Did you mean 'tendon-tap'?" in done.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("option", ["--seeds=0", "--seeds=201", "--jobs=0", "--seed=-1"])
def test_bad_counts_are_refused(option, tmp_path):
    assert invoke(option, out=tmp_path / "new").exit_code == 2
    assert not any(tmp_path.iterdir())


def test_all_are_listed_and_run_by_default(tmp_path):
    listed = [line.split()[0] for line in invoke("--list", out=tmp_path).output.splitlines()]
    assert listed == [experiment.name for experiment in select([])] == list(EXPERIMENTS)


def test_stopping_keeps_the_experiments_that_have_all_their_seeds():
    counts = []
    experiments = [TAP, dataclasses.replace(TAP, name="again")]
    found = reproduce(experiments, range(2), 1, counts.append, lambda: len(counts) == 3)
    assert ([f.experiment.name for f in found.findings], found.unfinished) == (
        [TAP.name],
        ["again"],
    )


@pytest.mark.skipif(os.name != "posix", reason="sends a signal to a process group")
def test_ctrl_c_saves_what_is_finished(tmp_path):
    words = ["reproduce", "tendon-tap", "vibration", "deafferentation", "speed-accuracy"]
    options = ["--seeds=2", "--jobs=2", "--out=out", "--no-figure"]
    with subprocess.Popen(
        [sys.executable, "-m", "reflex_aif", *words, *options],
        cwd=tmp_path,
        env=os.environ | {"FORCE_COLOR": "1", "TERM": "xterm"},  # so that progress is drawn live
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        shown = b""
        while not any(b"%d/8" % count in shown for count in (3, 4, 5)):
            more = process.stderr.read1()
            assert more
            shown += more
        os.killpg(process.pid, signal.SIGINT)
        _, rest = process.communicate()
    assert process.returncode == 130
    assert b"Traceback" not in rest
    assert b"Warning" not in rest
    summary = json.loads((tmp_path / "out" / "summary.json").read_bytes())
    assert "tendon-tap" in summary["experiments"]
    assert "speed-accuracy" in summary["unfinished"]
