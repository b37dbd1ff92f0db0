"""A save leaves the old folder or the new one, and never touches the user's files."""

import errno
import itertools
import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import command
from typer.testing import CliRunner

import reflex_aif as aif
from reflex_aif.cli.main import app, main
from reflex_aif.output.destination import Destination, mend, publish
from reflex_aif.output.disk import write_files
from reflex_aif.output.manifest import write_summary
from reflex_aif.output.switch import WORK

FORMAT_1 = Path(__file__).parent / "released" / "format-1"
OLD = {"both.csv": b"old", "same.csv": b"same", "old.csv": b"old", "arm/old.obj": b"old"}
NEW = {"both.csv": b"new", "same.csv": b"same", "new.csv": b"new", "arms/1/new.obj": b"new"}
MINE = {"runs.csv": b"mine", "notes/today.txt": b"mine"}
CALLS = ("open", "os.rename", "os.link", "os.symlink", "os.remove", "os.mkdir", "os.rmdir")


def contents(folder):
    paths = (p for p in folder.rglob("*") if p.is_file() and WORK not in p.parts)
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths}


def save(folder, files):
    return publish(folder, lambda d: write_files(d, files) or write_summary(d, {}), True)


def invoke(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def in_child(work):
    """Its exit status: 0 if `work` returned something true, and 1 if not."""
    if not (child := os.fork()):
        try:
            os._exit(0 if work() else 1)
        finally:
            os._exit(2)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def fill_the_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGINT, None])
def test_a_fault_at_any_call_leaves_the_old_folder_or_the_new(tmp_path, fault, links):
    old, new = (contents(save(tmp_path / n, f)) | MINE for n, f in (("old", OLD), ("new", NEW)))
    write_files(tmp_path / "old", MINE)
    folder, seen = tmp_path / "out", []

    def save_until(last):
        calls = itertools.count()

        def watch(event, arguments):
            changes = event in CALLS and (event != "open" or arguments[2] & os.O_ACCMODE)
            if changes and next(calls) == last:
                signal.raise_signal(fault) if fault else fill_the_disk()
            if event == "os.symlink" and not links:
                raise PermissionError(errno.EPERM, "this disk has no links")

        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.fsync = lambda _: None  # it only takes time
        sys.addaudithook(watch)
        save(folder, NEW)
        return next(calls) <= last

    for last in itertools.count():
        shutil.copytree(tmp_path / "old", folder)
        undisturbed = in_child(lambda last=last: save_until(last)) == 0
        if not links and not (folder / "summary.json").exists():
            mend(folder)
        found = {k: v for k, v in contents(folder).items() if not k.startswith("new-results/")}
        assert found in (old, new), last
        seen.append(found == new)
        with Destination(folder, [], overwrite=True):  # the next job tidies up
            pass
        assert {k: v for k, v in contents(folder).items() if k in old | new} == found
        assert not any(p.is_symlink() or p.name == WORK for p in folder.rglob("*"))
        shutil.rmtree(folder)
        if undisturbed:
            break
    assert seen[-1] and seen.count(False) > 20 and seen.count(True) > 3


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("limit", [300, 60_000])  # too small for a table, and for the picture
@pytest.mark.parametrize("words", ["run one-reach", "bandit --trials 20"])
def test_a_file_that_does_not_fit_leaves_the_old_folder(tmp_path, words, limit):
    assert invoke(*words.split(), "--out", tmp_path).exit_code == 0  # and every cache is written
    before = contents(tmp_path)

    def fails():
        sys.dont_write_bytecode = True  # Python would keep a file that the limit had cut short
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        outcome = invoke(*words.split(), "--out", tmp_path, "--overwrite", "--seed", 1)
        return f"cannot write to {tmp_path}" in str(outcome.exception)

    assert in_child(fails) == 0
    assert contents(tmp_path) == before
    assert not (tmp_path / WORK).exists()


@pytest.mark.parametrize("name", ["report.png", "scene.toml", "summary.json"])
def test_a_file_that_the_user_made_or_edited_is_refused_before_the_run(tmp_path, name, monkeypatch):
    aif.run("one-reach").save(tmp_path)
    with (tmp_path / name).open("a") as file:
        file.write("\n")
    before = contents(tmp_path)
    monkeypatch.setattr("reflex_aif.cli.run._hurry", lambda *_: pytest.fail("it ran"))
    assert name in str(invoke("run", "--out", tmp_path, "--overwrite").exception)
    assert contents(tmp_path) == before


def test_a_late_clash_sets_the_results_aside(tmp_path):
    with Destination(tmp_path, NEW, False) as destination:
        (tmp_path / "new.csv").write_text("mine")
        with pytest.warns(match="new.csv.*new-results"), destination.draft() as draft:
            write_files(draft, NEW)
    assert (tmp_path / "new.csv").read_text() == "mine"
    assert contents(destination.folder).items() >= NEW.items()


def test_a_second_job_is_refused_the_same_new_folder(tmp_path):
    with Destination(tmp_path / "out", [], False):
        second = command("bandit", "--out", "out", "--overwrite", cwd=tmp_path)
    assert (second.returncode, "another job" in second.stderr) == (2, True)


def test_the_current_folder_and_a_link_stay_what_they_are(tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to("real")
    monkeypatch.chdir(save(tmp_path / "link", OLD))
    assert contents(save(".", NEW)).keys() == {*NEW, "summary.json"}
    assert (tmp_path / "link").is_symlink() and Path().samefile(tmp_path / "real")


def test_no_file_is_reached_through_the_users_link(tmp_path):
    folder = save(tmp_path / "out", OLD)
    (folder / "arm").rename(tmp_path / "mine")
    (folder / "arm").symlink_to(tmp_path / "mine")
    save(folder, NEW)
    assert (tmp_path / "mine/old.obj").exists()
    with pytest.raises(aif.InputError, match="holds arm,"):
        save(folder, {"arm/robot.urdf": b""})


@pytest.mark.parametrize("name", ["own-urdf", "group", "sweep", "bandit"])
def test_the_first_releases_results_are_replaced_and_a_copy_kept(tmp_path, name):
    folder = shutil.copytree(FORMAT_1 / name, tmp_path / name)
    write_files(folder, mine := {"report.png": b"mine", "gains.toml": b"mine"})
    with pytest.warns(match="old-results"):
        save(folder, NEW)
    kept = {f"old-results/{k}": v for k, v in contents(FORMAT_1 / name).items() if "jsonl" not in k}
    assert contents(folder) | {"summary.json": b""} == NEW | mine | kept | {"summary.json": b""}


def test_a_report_drawn_into_the_folder_is_replaced_with_it(tmp_path):
    results = aif.run("one-reach")
    aif.save_report(results, results.save(tmp_path) / "report.png")
    assert not (results.save(tmp_path, overwrite=True) / "report.png").exists()


def test_the_arm_that_was_simulated_is_saved_and_drawn(tmp_path):
    source = shutil.copytree(FORMAT_1 / "own-urdf", tmp_path / "source")
    results = aif.run(source / "scene.toml")
    shutil.rmtree(source)
    aif.save_report(results, tmp_path / "report.png")
    assert aif.run(results.save(tmp_path / "out") / "scene.toml").summary == results.summary
    assert (tmp_path / "out/arm/mesh-0.obj").exists()


def test_a_sweep_keeps_every_arm(tmp_path):
    models = []
    for name in "ab":
        urdf = shutil.copytree(FORMAT_1 / "own-urdf/arm", tmp_path / name) / "robot.urdf"
        (urdf.parent / "mesh-0.obj").write_text(f"# {name}")
        models.append(str(urdf))
    out = tmp_path / "out"
    aif.sweep(FORMAT_1 / "own-urdf/scene.toml", {"arm.model": models}, jobs=1, out=out)
    arms = json.loads((out / "summary.json").read_text())["arms"]
    assert [((out / arms[m]).parent / "mesh-0.obj").read_text() for m in models] == ["# a", "# b"]


def test_closing_the_terminal_keeps_the_finished_trials(tmp_path):
    ours, theirs = pty.openpty()
    words = ["run", "--set", "task.trials=20000", "--set", "record.rate=1", "--out", "out"]
    line = [sys.executable, "-m", "reflex_aif", *words, "--no-figure"]
    terminal = {"stdout": theirs, "stderr": theirs, "env": os.environ | {"TERM": "xterm"}}
    heed = lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(line, cwd=tmp_path, preexec_fn=heed, **terminal) as process:
        os.close(theirs)
        while b"Trials" not in os.read(ours, 9999):
            pass
        os.close(ours)
        time.sleep(0.5)
        for _ in range(2):  # from the shell, and from the system
            process.send_signal(signal.SIGHUP)
            time.sleep(0.001)
        assert process.wait(60) == 130
    assert aif.load_results(tmp_path / "out").summary["trials"] > 0


def test_a_picture_that_runs_out_of_memory_costs_no_trials(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("reflex_aif.view.report.draw_report", lambda *_: bytearray(2**60))
    monkeypatch.setattr(
        "reflex_aif.cli.main.gc", type("gc", (), {"set_threshold": id, "freeze": int})
    )
    monkeypatch.setattr(sys, "argv", ["reflex-aif", "run", "one-reach", "--out", str(tmp_path)])
    with pytest.raises(SystemExit, match="1"):
        main()
    assert "not enough memory" in capsys.readouterr().err
    assert aif.load_results(tmp_path).status == "finished"


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(shutil.copytree(FORMAT_1 / "own-urdf", tmp_path / "here"))
    assert invoke("scenes", "one-reach", "--out", "~/mine.toml").exit_code == 0
    assert "already exists" in str(invoke("scenes", "push", "--out", "~/mine.toml").exception)
    assert aif.load_scene("~/mine.toml") == aif.load_scene("one-reach")
    aif.run("~/here/scene.toml", {"arm.model": "~/here/arm/robot.urdf"}).save("~/out")
    assert aif.load_arm("~/here/arm/robot.urdf").joints == 2
    aif.save_report(aif.load_results("~/out"), "~/report.svg")
    assert (tmp_path / "report.svg").exists() and not Path("~").exists()


def test_a_saved_scene_runs_into_its_own_folder_until_it_is_edited(tmp_path):
    scene = aif.run("one-reach").save(tmp_path / "d") / "scene.toml"
    words = "run", scene, "--out", "d", "--overwrite", "--no-figure"
    assert command(*words, cwd=tmp_path).returncode == 0
    scene.write_text(edited := scene.read_text() + "# my remark\n")
    outcome = command(*words, cwd=tmp_path)
    assert (outcome.returncode, scene.read_text()) == (2, edited)
    assert "Choose another folder with --out" in outcome.stderr
