"""A scene as files that stand alone: scene.toml, and a copy of a user's arm."""

import contextlib
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tomli_w

from reflex_aif.arm.catalogue import ARMS
from reflex_aif.arm.meshes import BUNDLED_URDF, bundle
from reflex_aif.errors import UrdfWarning
from reflex_aif.output.disk import write_files
from reflex_aif.scene.derived import derived_values
from reflex_aif.scene.schema import Scene

ArmFiles = Mapping[str, bytes]  # a user's URDF and meshes, as they were when a job began

_HEADING = "# A key in a comment is derived from others, and shows the value that this run had.\n"


def read_arm_files(scene: Scene) -> ArmFiles:
    return {} if scene.arm.model in ARMS else bundle(Path(scene.arm.model))


@contextlib.contextmanager
def with_arm_files(scene: Scene, files: ArmFiles) -> Iterator[Scene]:
    """Yield the scene with these files for its arm, whatever has become of the originals."""
    if not files:
        yield scene
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(action="ignore", category=UrdfWarning),  # the originals gave them
    ):
        write_files(Path(folder), files)
        arm = scene.arm.model_copy(update={"model": str(Path(folder, BUNDLED_URDF))})
        yield scene.model_copy(update={"arm": arm})


def scene_files(scene: Scene, arm_files: ArmFiles) -> dict[str, bytes]:
    """Plain defaults are written out, as a later release may change them."""
    table = {k: v for k, v in scene.model_dump(exclude_none=True).items() if v != ()}
    files = {f"arm/{name}": data for name, data in (arm_files or read_arm_files(scene)).items()}
    if files:
        table["arm"]["model"] = f"arm/{BUNDLED_URDF}"
    derived = derived_values(scene)

    def lines(place: str, section: dict[str, Any]) -> str:
        texts = {f"{place}.{key}": _assignment(key, value) for key, value in section.items()}
        return "".join(f"# {text}" if key in derived else text for key, text in texts.items())

    text = _HEADING + lines("", {k: v for k, v in table.items() if not isinstance(v, dict | tuple)})
    for name, value in table.items():
        if isinstance(value, dict):
            text += f"\n[{name}]\n{lines(name, value)}"
        elif isinstance(value, tuple):
            text += "".join(f"\n[[{name}]]\n{lines(f'{name}.{i}', x)}" for i, x in enumerate(value))
    return {"scene.toml": text.encode()} | files


def _assignment(key: str, value: Any) -> str:
    return f"{key} = {_inline(value)}\n"


def _inline(value: Any) -> str:
    """tomli_w would spread a list over several lines."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_inline(x)}' for key, x in value.items())} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"x": value}).removeprefix("x = ").removesuffix("\n")
