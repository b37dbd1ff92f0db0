"""The cache of machine code: shared safely, and never needed inside the installation."""

import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

import reflex_aif

PROGRAM = [sys.executable, "-m", "reflex_aif", "bandit", "--rule", "variance", "--no-figure"]


def start(folder, cache, name):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    command = [*PROGRAM, "--out", name]
    return subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True)


def test_parallel_first_runs_agree_and_leave_a_cache_outside_the_package(tmp_path):
    first = [start(tmp_path, tmp_path / "cache", name) for name in "ab"]
    assert any(["Compiling" in process.communicate()[1] for process in first])  # noqa: C419
    assert "Compiling" not in start(tmp_path, tmp_path / "cache", "c").communicate()[1]
    assert len({(tmp_path / name / "trials.csv").read_bytes() for name in "abc"}) == 1
    assert not list(Path(reflex_aif.__file__).parent.rglob("*.nb[ic]"))


# A package of the same name that holds only compiled.py, so that a test can edit its modules.
USER = """from reflex_aif.compiled import compiled
{statement}

@compiled
def answer():
    return {value} + 1000.5
"""
CALL = """
import importlib, sys
for name in sys.argv[1:]:
    answer = importlib.import_module("reflex_aif.part." + name).answer
    print(name, answer() - 1000.5, "loaded" if answer.stats.cache_hits else "compiled")
"""
FORMS = {
    "from reflex_aif.gains import GAIN": "GAIN",
    "from reflex_aif.gains import *": "GAIN",
    "from reflex_aif import gains": "gains.GAIN",
    "from reflex_aif import gains as g": "g.GAIN",
    "from reflex_aif import (  # (two)\n    part,\n    gains,\n)": "gains.GAIN",
    "from reflex_aif import part, \\\n    gains": "gains.GAIN",
    "import reflex_aif.gains": "reflex_aif.gains.GAIN",
    "import math, reflex_aif.gains as g": "g.GAIN",
    "import math; from reflex_aif import gains": "gains.GAIN",
    "if True:\n    from reflex_aif.gains import GAIN": "GAIN",
    "from .. import gains": "gains.GAIN",
    "from ..gains import GAIN": "GAIN",
    "from . import relay": "relay.GAIN",
    "from .relay import GAIN": "GAIN",
    "from reflex_aif.outer import GAIN": "GAIN",
}


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "reflex_aif"
    for name, text in {
        "__init__.py": "",
        "gains.py": "GAIN = 1\ndef cycle():\n    import reflex_aif.part.relay",
        "part/__init__.py": "",
        "part/relay.py": "from reflex_aif.gains import GAIN",
        "part/apart.py": USER.format(statement="", value=7),
        "outer/__init__.py": "from ..part.relay import GAIN",
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    shutil.copy(Path(reflex_aif.__file__).with_name("compiled.py"), folder)
    return folder


def call(package, names):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "cache")}
    command = [sys.executable, "-c", CALL, *names]
    printed = subprocess.check_output(command, cwd=package.parent, env=environment, text=True)
    return dict(line.split(" ", 1) for line in printed.splitlines())


def test_an_edit_recompiles_what_imports_it_in_any_way_and_nothing_else(package):
    names = [f"form{i}" for i in range(len(FORMS))]
    for name, (statement, value) in zip(names, FORMS.items(), strict=True):
        (package / "part" / f"{name}.py").write_text(USER.format(statement=statement, value=value))
    call(package, [*names, "apart"])
    gains = package / "gains.py"
    gains.write_text(gains.read_text().replace("1", "22"))
    expected = dict.fromkeys(names, "22.0 compiled") | {"apart": "7.0 loaded"}
    assert call(package, [*names, "apart"]) == expected


def test_a_damaged_cache_is_rebuilt(package):
    right, wrong = (struct.pack("d", x) for x in (1007.5, 1008.5))
    damages = {
        "empty": lambda content: b"",
        "truncated": lambda content: content[: len(content) // 2],
        "zeroed": lambda content: bytes(len(content)),
        "garbled": lambda content: content[::-1],
        "miscounting": lambda content: content.replace(right, wrong),  # valid code, and wrong
    }
    for name in damages:
        shutil.copy(package / "part/apart.py", package / "part" / f"{name}.py")
    call(package, damages)
    for name, damage in damages.items():
        for file in (package.parent / "cache").rglob(f"{name}.*"):
            file.write_bytes(damage(file.read_bytes()))
    assert call(package, damages) == dict.fromkeys(damages, "7.0 compiled")
    assert call(package, damages) == dict.fromkeys(damages, "7.0 loaded")


def test_a_cache_that_can_be_neither_read_nor_written_stops_nothing(package):
    call(package, ["apart"])
    [file] = (package.parent / "cache").rglob("apart.*")
    file.unlink()
    file.mkdir()
    assert call(package, ["apart"]) == {"apart": "7.0 compiled"}
    assert list(file.parent.iterdir()) == [file]
