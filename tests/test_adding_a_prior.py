"""The three steps of the development page, followed in a copy of the package."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```\w+\n(.*?)^```", re.DOTALL | re.MULTILINE)
BRIEFLY = ("task.trials=1", "task.hold_time=0", "task.window=0.7", "task.return_time=0.01")


def insert(path, before, text):
    source = path.read_text("utf-8")
    assert source.count(before) == 1
    path.write_text(source.replace(before, text + before), "utf-8")


def test_the_worked_example_keeps_the_hand_up(tmp_path):
    page = (ROOT / "docs/development.md").read_text("utf-8")
    prior, listing, key, command = BLOCK.findall(page)
    new, anatomy, parameters = (tmp_path / p for p in re.findall(r"`(reflex_aif/.*?)`", page))
    shutil.copytree(ROOT / "reflex_aif", tmp_path / "reflex_aif")
    shutil.copytree(ROOT / "scenes", tmp_path / "reflex_aif/scenes")

    new.write_text(prior, "utf-8")
    insert(anatomy, "\n\nclass Robot(", "from reflex_aif.brain.priors.height import Height\n")
    insert(anatomy, "\n\nclass Person(", f"    {listing}")
    insert(parameters, "\n\nclass Parameters(", f"    {key}")

    settings = [f"--set={setting}" for setting in (*BRIEFLY, "task.order=cycle")]
    words = [*command.split()[1:], *settings, "--no-figure", "--out=out"]
    uncompiled = os.environ | {"NUMBA_DISABLE_JIT": "1"}  # quicker, for so short a run
    subprocess.run(
        [sys.executable, "-m", "reflex_aif", *words], cwd=tmp_path, env=uncompiled, check=True
    )
    with np.load(tmp_path / "out/trace.npz") as trace:
        lowest = trace["hand_position"][:, 2].min()
    assert lowest == pytest.approx(0.55, abs=0.003)  # the target is at 0.5
