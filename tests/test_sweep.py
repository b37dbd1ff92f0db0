"""A sweep's rows, its refusals, and its memory on disk."""

import csv
import json
import os
import signal
from functools import partial

import numpy as np
import pytest
from helpers import command
from hypothesis import given
from hypothesis import strategies as st

import reflex_aif as aif
from reflex_aif.analysis import sweep_plan
from reflex_aif.analysis.parallel import outcomes
from reflex_aif.cli.sweep import varied
from reflex_aif.view.sweep import save_sweep


def table(folder):
    with (folder / "sweep.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def small(out, **options):
    return aif.sweep("one-reach", {"world.payload": [0, 1]}, **{"jobs": 1, "out": out} | options)


@pytest.mark.parametrize("scene", ["three-targets", "human-targets"])
def test_rows_are_those_of_single_runs_in_a_fixed_order(scene):
    changes = {"task.trials": 3, "seed": 4, "proprioception.noise": 0.0005}
    rows = aif.sweep(scene, {"World.Payload": np.array([0.5, 0])}, 2, changes, jobs=1).rows
    assert [(r["world.payload"], r["seed"]) for r in rows] == [(0.5, 4), (0.5, 5), (0, 4), (0, 5)]
    for row in rows:
        alone = aif.run(scene, changes | {k: row[k] for k in ("world.payload", "seed")})
        assert row["mean_endpoint_error"] == alone.trials["endpoint_error"].mean()
        assert row["rewards"] == alone.trials["reward"].sum()
        chances = np.array([target.reward_probability for target in alone.scene.targets])
        assert row["regret"] == pytest.approx((chances.max() - chances) @ alone.summary["pulls"])


def test_a_diverged_run_is_a_row_and_text_stays_text(tmp_path):
    names = 'targets.0.name==1+1,"$a,\\rb$"'
    words = ["--vary", "controller.reflex_precision=1,500", "--vary", names, "--jobs", 1]
    words += ["--set", "hardware.profile=ideal"]  # rotors would keep it from diverging
    outcome = command("sweep", "one-reach", *words, cwd=tmp_path)
    assert outcome.returncode == 1, outcome.stderr
    rows = table(folder := tmp_path / "results/sweep-one-reach")
    assert [row["status"] for row in rows] == ["finished"] * 2 + ["diverged"] * 2
    assert [row["targets.0.name"] for row in rows[:2]] == ["'=1+1", "$a,\\rb$"]
    assert rows[2]["reason"] in outcome.stdout and rows[2]["reason"]
    assert rows[2]["mean_endpoint_error"] == ""
    assert json.loads((folder / "summary.json").read_text())["diverged"] == 2
    assert aif.load_scene(folder / "scene.toml").targets == aif.load_scene("one-reach").targets
    assert (folder / "report.png").read_bytes().startswith(b"\x89PNG")


def test_a_failed_run_is_a_row_and_is_tried_again(tmp_path, monkeypatch):
    def exhausted(*_):
        raise MemoryError("no room")

    with monkeypatch.context() as patch:
        patch.setattr(sweep_plan, "run", exhausted)
        save_sweep(small(tmp_path), tmp_path / "report.png")
    assert {row["reason"] for row in table(tmp_path)} == {"MemoryError: no room"}
    assert small(tmp_path).summary["finished"] == 2


@pytest.mark.parametrize("keys", [0, 3])
def test_the_figure_takes_any_number_of_keys(tmp_path, keys):
    vary = {"chooser.rule": ["efe", "thompson"], "world.payload": [0, 1]}
    vary["targets.0.position"] = [[0.5, 0, 0.5], [0.5, 0.1, 0.5]]
    save_sweep(aif.sweep("one-reach", vary if keys else None, jobs=1), tmp_path / "a.png")
    assert (tmp_path / "a.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"vary": {"world.paylod": [1]}}, "Did you mean 'payload'"),
        ({"vary": {"world.payload": [0, -1, 2]}}, "world.payload is -1"),
        ({"vary": {"world.payload": [1, 1]}}, "only once"),
        ({"vary": {"world.payload": []}}, "one or more"),
        ({"vary": {"chooser.rule": "efe"}}, "list of values"),
        ({"vary": {"world.mass_scale": [1, [1, 2], 2]}}, "world.mass_scale"),
        ({"vary": {"arm.model": ["kuka", "gone.urdf"]}}, "gone.urdf"),
        ({"vary": {"seed": [1, 2]}}, "--seeds"),
        ({"vary": {"task.trials": range(1, 10**12)}}, "limits"),
        ({"seeds": 10**20}, "limits"),
        ({"seeds": 0}, "seeds is 0"),
        ({"jobs": 0}, "jobs is 0"),
        ({"scheduler": ""}, "tcp://"),
        ({"scheduler": "", "jobs": 2}, "--jobs or --scheduler"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, options, cause):
    with pytest.raises(aif.InputError, match=cause):
        aif.sweep("one-reach", out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@given(
    st.lists(
        st.recursive(st.integers(-99, 99) | st.text("a ,[]{}='\"\\"), st.lists, max_leaves=5),
        min_size=1,
    )
)
def test_values_survive_the_command_line(values):
    assert varied(["key=" + ",".join(map(json.dumps, values))]) == {"key": values}


def test_bare_text_needs_no_quotes_and_slips_are_refused():
    assert varied(["k=Bob's, Ann's,{a=1,b='x,'}"]) == {"k": ["Bob's", "Ann's", {"a": 1, "b": "x,"}]}
    for slip in (["k"], ["k="], ["=1"], ["k=1,,2"], ["k=[1,2"], ["k=1", "k=2"]):
        with pytest.raises(aif.InputError):
            varied(slip)


def test_a_journal_cut_anywhere_resumes_with_only_the_missing_runs(tmp_path, monkeypatch):
    small(tmp_path)
    (journal,) = tmp_path.glob("*.jsonl")
    whole, expected = journal.read_bytes(), (tmp_path / "sweep.csv").read_bytes()
    second, ran = whole.rindex(b"\n"), []
    monkeypatch.setattr(sweep_plan, "run", lambda *given: ran.append(1) or aif.run(*given))
    for cut, missing in [(0, 2), (second - 1, 2), (second, 1), (second + 30, 1), (-1, 1)]:
        journal.write_bytes(whole[:cut])
        (tmp_path / "sweep.csv").unlink()
        ran.clear()
        small(tmp_path, overwrite=cut == -1)
        small(tmp_path)
        assert (len(ran), (tmp_path / "sweep.csv").read_bytes()) == (missing, expected)
    small(tmp_path, overwrite=True)
    assert len(ran) == 1 + 2


def test_different_sweeps_are_never_mixed(tmp_path):
    small(tmp_path)
    before = table(tmp_path)
    for other in ({"seeds": 2}, {"changes": {"seed": 1}}, {"changes": {"world.mass_scale": 2}}):
        with pytest.raises(aif.InputError, match="different sweep"):
            small(tmp_path, **other)
    assert table(tmp_path) == before
    small(tmp_path, seeds=2, overwrite=True)
    assert len(table(tmp_path)) == 4
    aif.run("one-reach").save(tmp_path, overwrite=True)
    assert list(tmp_path.glob("sweep*")) == []
    with pytest.raises(aif.InputError, match="already holds files"):
        small(tmp_path)


def test_a_job_that_kills_its_worker_costs_only_itself():
    def work(job):
        return os.kill(os.getpid(), signal.SIGKILL) if job == 1 else job**2

    assert sorted(outcomes(work, range(4), 2, lost=-1)) == [(0, 0), (1, -1), (2, 4), (3, 9)]


def test_a_users_controller_is_swept_and_never_resumed(tmp_path):
    soft = partial(aif.ActiveInference, reflex_precision=0.5, force_predictions=False)
    for row in small(tmp_path, controller=soft).rows:
        alone = aif.run("one-reach", {"world.payload": row["world.payload"]}, soft)
        assert row["mean_endpoint_error"] == alone.summary["mean_endpoint_error"] > 1e-5
    with pytest.raises(aif.InputError, match="your own"):
        small(tmp_path, controller=soft)


def test_each_block_of_a_protocol_has_its_columns(tmp_path):
    changes = {"blocks": [{"trials": 1}, {"trials": 6, "rotation_deg": 30, "targets": [0, 1]}]}
    aif.sweep("rotation", {"blocks.1.rotation_deg": [-30, 30]}, 1, changes, jobs=1, out=tmp_path)
    left, right = (float(row["hand_angle_deg_1"]) for row in table(tmp_path))
    assert right == aif.run("rotation", changes).trials["hand_angle_deg"][-2:].mean()
    assert right < -3 < 3 < left
