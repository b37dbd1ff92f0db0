"""The declared dependencies, each used once. CI also runs this file on their lowest versions."""

import functools
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import av
import gymnasium
import numpy as np
import pytest
import trimesh
from distributed import LocalCluster
from gymnasium.utils.env_checker import check_env
from packaging.requirements import Requirement
from PIL import Image

import reflex_aif as aif
from reflex_aif.view.motion.video import Film

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
REQUIRED = [Requirement(line) for line in PROJECT["dependencies"]]
BRIEF = {"task.trials": 1}


def command(folder, *words):
    program = [sys.executable, "-m", "reflex_aif", *words]
    return subprocess.run(program, cwd=folder, capture_output=True, text=True)


def test_conda_is_given_the_bounds_of_the_project():
    text = (ROOT / "environment.yml").read_text("utf-8").partition("dependencies:")[2]
    listed = re.findall(r"^  - (?!python=|pip:?$|pybullet$)(.*)", text, re.MULTILINE)
    assert listed and {Requirement(line) for line in listed} <= set(REQUIRED)


@pytest.mark.parametrize(
    ("system", "machine", "python", "accepted"),
    [
        ("darwin", "arm64", "3.13", True),
        ("win32", "AMD64", "3.13", True),
        ("linux", "x86_64", "3.12", True),
        ("linux", "x86_64", "3.11", False),
    ],
)
def test_pybullet_3_2_5_is_refused_only_as_a_wheel(system, machine, python, accepted):
    where = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    bounds = [r for r in REQUIRED if r.name == "pybullet"]
    bounds = [r for r in bounds if not r.marker or r.marker.evaluate(where)]
    assert all("3.2.5" in r.specifier for r in bounds) == accepted


def test_the_main_job_saves_a_whole_folder_and_a_film(tmp_path):
    done = command(tmp_path, "run", "--set", "task.trials=1", "--out", "a", "--video", "a.mp4")
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    expected = aif.run("three-targets", BRIEF).trace
    with np.load(tmp_path / "a/trace.npz") as trace:
        np.testing.assert_equal(dict(trace), dict(expected))
    assert aif.load_results(tmp_path / "a").summary["hits"] == 1
    assert np.asarray(Image.open(tmp_path / "a/report.png")).std() > 10
    with av.open(str(tmp_path / "a.mp4")) as film:
        assert sum(1 for _ in film.decode(video=0)) > 10


@pytest.mark.parametrize(
    ("words", "status", "shown"),
    [
        (["run", "--help"], 0, " [default: three-targets]"),
        (["run", "--sett"], 2, "--set"),
        (["view"], 2, "Missing"),
    ],
)
def test_the_command_line_explains_itself(tmp_path, words, status, shown):
    done = command(tmp_path, *words)
    assert done.returncode == status
    assert shown in " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize("kind", ["stl", "obj", "dae"])
def test_a_mesh_is_drawn(tmp_path, kind):
    trimesh.creation.box([0.1, 0.05, 0.03]).export(tmp_path / f"m.{kind}")
    (tmp_path / "arm.urdf").write_text(
        f"""<robot name="r"><link name="base"/><link name="hand"/>
        <link name="bar"><visual><geometry><mesh filename="m.{kind}"/></geometry></visual>
          <inertial><mass value="1"/><inertia ixx="0.1" iyy="0.1" izz="0.1"/></inertial></link>
        <joint name="j" type="continuous"><parent link="base"/><child link="bar"/>
          <axis xyz="0 0 1"/></joint>
        <joint name="tip" type="fixed"><parent link="bar"/><child link="hand"/>
          <origin xyz="0.5 0 0"/></joint></robot>"""
    )
    scene = {"arm": {"model": str(tmp_path / "arm.urdf")}, "targets": [{"position": [0.4, 0.3, 0]}]}
    stage = Film(aif.run(scene, BRIEF), Path("unwritten.gif"), None, None).stage
    size = np.ptp(stage.links[0].corners.reshape(-1, 3), axis=0)
    np.testing.assert_allclose(size, [0.1, 0.05, 0.03], atol=1e-6)


def test_gymnasium_accepts_an_environment():
    with gymnasium.make(
        "reflex_aif.gym:ReflexAif/MotorDrive-v0", scene="one-reach", max_torque=0.1
    ) as env:
        check_env(env.unwrapped)


def test_a_sweep_is_the_same_on_two_cores_and_on_a_cluster(tmp_path):
    sweep = functools.partial(aif.sweep, "three-targets", {"world.payload": [0, 1]}, 1, BRIEF)
    here = sweep(jobs=2, out=tmp_path / "sweep").rows
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster:
        there = sweep(scheduler=cluster.scheduler_address).rows
    assert [row["status"] for row in here] == ["finished"] * 2
    assert [r["mean_endpoint_error"] for r in there] == [r["mean_endpoint_error"] for r in here]


def test_a_bad_key_is_named():
    with pytest.raises(aif.InputError, match="Did you mean 'trials'"):
        aif.load_scene("three-targets", {"task.trails": 1})
