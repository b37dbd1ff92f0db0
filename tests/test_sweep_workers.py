"""The same bytes from any workers, whoever is killed. Every server listens on loopback alone."""

import contextlib
import json
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from chains import snake

import reflex_aif as aif
from reflex_aif.analysis import cluster

VARY, SEEDS, RUNS = {"world.payload": [0, 0.1]}, 8, 16
SCENE = """
arm = {model = "snake.urdf", start = [0.3, 0.5, 0.2, 0.6]}
proprioception.noise = 0.0002
task.trials = 2
targets = [{position = [0.3, 0.2, 0.8], radius = 0.05, reward_probability = 0.5}]
"""
MESH = '<visual><geometry><mesh filename="skin.obj"/></geometry></visual></link>'
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def write_scene(folder):
    folder.mkdir(exist_ok=True)
    (folder / "snake.urdf").write_text(snake(4).replace("</link>", MESH, 1))
    (folder / "skin.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    (folder / "mine.toml").write_text(SCENE)
    return folder / "mine.toml"


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("one-job")
    rows = aif.sweep(write_scene(folder), VARY, SEEDS, jobs=1, out=folder / "out").rows
    assert len({row["mean_endpoint_error"] for row in rows} - {None}) == RUNS
    return (folder / "out/sweep.csv").read_bytes()


@pytest.fixture
def start(tmp_path):
    """Starts `python -m` with these words, and ends it after the test."""
    started = []

    def launch(*words):
        line, pipe = [sys.executable, "-m", *map(str, words)], subprocess.PIPE
        started.append(subprocess.Popen(line, cwd=tmp_path, stdout=pipe, stderr=pipe, text=True))
        return started[-1]

    yield launch
    for process in started:
        process.kill()
        process.communicate()


def until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


def saved(out):
    return sum(path.read_bytes().count(b"\n") for path in out.glob("*.jsonl"))


def two_jobs(start, tmp_path):
    """Start the sweep, and wait for two more runs. Gives it and its workers."""
    before = saved(tmp_path / "out")
    words = ["--vary", "world.payload=0,0.1", "--seeds", SEEDS, "--jobs", 2, "--no-figure"]
    process = start("reflex_aif", "sweep", write_scene(tmp_path), *words, "--out", "out")
    until(lambda: saved(tmp_path / "out") >= before + 2)
    children = psutil.Process(process.pid).children()
    return process, [child for child in children if "popen_loky" in " ".join(child.cmdline())]


def test_two_jobs_interrupted_then_killed_then_short_of_a_worker(start, tmp_path, expected):
    out = tmp_path / "out"
    process, _ = two_jobs(start, tmp_path)
    process.send_signal(signal.SIGINT)
    said, complaints = process.communicate(timeout=60)
    assert process.returncode == 130 and "Traceback" not in complaints
    assert "To resume, give the same command with --out out" in said
    assert json.loads((out / "summary.json").read_text())["status"] == "interrupted"
    assert set((out / "sweep.csv").read_bytes().splitlines()) < set(expected.splitlines())

    process, workers = two_jobs(start, tmp_path)
    process.kill()
    process.communicate(timeout=60)  # the pipes close only when its workers have ended too

    process, workers = two_jobs(start, tmp_path)
    workers[0].kill()
    assert saved(out) < RUNS - 2
    _, complaints = process.communicate(timeout=120)
    assert process.returncode == 0, complaints
    assert "Resuming" in complaints and "Traceback" not in complaints
    assert (out / "sweep.csv").read_bytes() == expected
    assert saved(out) == RUNS  # none was done twice

    (tmp_path / "snake.urdf").write_text(snake(4, length=1.1))
    with pytest.raises(aif.InputError, match="different sweep"):
        aif.sweep(tmp_path / "mine.toml", VARY, SEEDS, out=out)


def test_a_dask_cluster_that_loses_a_worker_then_its_scheduler(
    start, tmp_path, expected, monkeypatch
):
    note = tmp_path / "scheduler.json"
    scheduler = start("dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", note)
    until(lambda: note.exists() and note.read_text().endswith("}"))
    address = json.loads(note.read_text())["address"]
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "WORKER_WITHIN", 0.2)
        with pytest.raises(aif.InputError, match="no workers"):
            aif.sweep("one-reach", scheduler=address)
    worker = ["dask", "worker", address, *LOOPBACK, "--nthreads", 1, "--no-nanny"]
    workers = [start(*worker), start(*worker)]
    with cluster._connected(address) as client:
        client.wait_for_workers(2, timeout=120)

    def begin(name):
        scene, out = write_scene(tmp_path / "home"), tmp_path / name
        sweep = pool.submit(aif.sweep, scene, VARY, SEEDS, scheduler=address, out=out)
        until(lambda: sweep.done() or saved(out) >= 2)
        shutil.rmtree(tmp_path / "home")  # the workers cannot be reading the arm from here
        return sweep

    with ThreadPoolExecutor(1) as pool:
        begin("whole").result(120)
        assert (tmp_path / "whole/sweep.csv").read_bytes() == expected

        group = ("centre-out", 2, {"task.trials": 1})
        there, here = aif.run_group(*group, scheduler=address), aif.run_group(*group, jobs=1)
        assert there.trials["endpoint_error"].tolist() == here.trials["endpoint_error"].tolist()

        words = ["tendon-tap", "--seeds", 2, "--no-figure", "--scheduler", address]
        assert "1 of 1" in start("reflex_aif", "reproduce", *words).communicate(timeout=120)[0]

        sweep = begin("maimed")
        workers[0].kill()
        assert saved(tmp_path / "maimed") < RUNS - 2
        sweep.result(120)
        assert (tmp_path / "maimed/sweep.csv").read_bytes() == expected

        with monkeypatch.context() as patch:
            patch.setattr(cluster, "__version__", "0.0")
            with pytest.raises(aif.InputError, match=f"it has reflex-aif {aif.__version__}"):
                aif.sweep("one-reach", scheduler=address)

        monkeypatch.setattr(cluster, "ANSWER_WITHIN", 2)
        sweep = begin("headless")
        scheduler.kill()
        with pytest.raises(aif.ReflexAifError, match="stopped answering"):
            sweep.result(120)
    assert (tmp_path / "headless/sweep.csv").read_text().count("finished") >= 2


def test_a_silent_scheduler_and_a_missing_extra_are_explained(monkeypatch):
    monkeypatch.setattr(cluster, "ANSWER_WITHIN", 0.5)
    with contextlib.closing(socket.create_server(("127.0.0.1", 0))) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(aif.InputError, match="no Dask scheduler answered"):
            aif.sweep("one-reach", scheduler=address)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(aif.InputError, match=r"\.\[cluster\]"):
            aif.sweep("one-reach", scheduler=address)
