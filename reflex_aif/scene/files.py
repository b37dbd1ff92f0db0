"""Loading and changing scenes."""

import codecs
import contextlib
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reflex_aif.arm.catalogue import ARMS
from reflex_aif.errors import InputError, unknown
from reflex_aif.files import BACKSLASH, read_limited, user_path
from reflex_aif.scene.builtin import built_in_scenes
from reflex_aif.scene.derived import thawed
from reflex_aif.scene.schema import Scene

Table = dict[str, Any]

_SAVED_BY_FIRST_RELEASE = re.compile(r"format_version = 1\s+seed = \d+\s+\[arm]")
_ALWAYS_SAVED = {"proprioception", "vision", "muscles", "lesions", "payoffs", "task", "record"}
_BACKSLASH_IN_QUOTES = re.compile(r'model\s*=\s*"[^"\n]*\\', re.IGNORECASE)


def load_scene(
    source: str | Path | Mapping[str, Any] | Scene = "three-targets",
    changes: Mapping[str, Any] | None = None,
) -> Scene:
    """A scene from a built-in's name, a TOML file, a dictionary of the same shape, or a scene.

    `changes` maps dotted keys to new values: {"task.trials": 20, "targets.0.radius": 0.02}.
    """
    if isinstance(source, Scene):
        label, table = "scene", source.model_dump(exclude_unset=True)
    elif isinstance(source, Mapping):
        label, table = "scene", dict(source)
    elif isinstance(source, str | Path):
        label, table = str(source), _read(source)
    else:
        raise InputError(f"a scene is a name, a path, a dictionary or a Scene, not {source!r}")
    try:
        for key, value in (changes or {}).items():
            table = _changed(table, key.strip().lower().split("."), value, key)
        scene = Scene.checked(table)
        if any(character in scene.arm.model for character in "\a\b\t\n\v\f\r"):
            raise InputError(
                f"arm.model is {scene.arm.model!r}, in which a backslash and the next letter "
                f"were read as one control character. {BACKSLASH}"
            )
    except InputError as error:
        raise InputError("\n".join(f"{label}: {line}" for line in str(error).split("\n"))) from None
    own_model = any(key.strip().lower() in ("arm", "arm.model") for key in changes or {})
    beside = (
        user_path(source).parent if isinstance(source, str | Path) and not own_model else Path()
    )
    model = scene.arm.model
    model = model.lower() if model.lower() in ARMS else str((beside / user_path(model)).absolute())
    return scene.model_copy(update={"arm": scene.arm.model_copy(update={"model": model})})


def _read(source: str | Path) -> Table:
    path, known = user_path(source), built_in_scenes()
    if isinstance(source, str) and source.lower() in known and not path.is_file():
        path = known[source.lower()]
    elif path.name == source and not path.suffix and not path.is_file():
        raise InputError(f"{unknown('scene', str(source), known)}, or a .toml file")
    elif path.suffix.lower() in (".csv", ".tsv"):
        raise InputError(
            f"{path} is a table, and this needs a scene. Play it with `reflex-aif run` or "
            "`run_group`. With --participant, the results have that person's scene.toml"
        )
    text = _text(path)
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path} nests too deeply. A scene needs three levels") from None
    except ValueError as error:
        hint = f". {BACKSLASH}" if _BACKSLASH_IN_QUOTES.search(text) else ""
        raise InputError(f"{path} is not valid TOML: {error}{hint}") from None
    if _SAVED_BY_FIRST_RELEASE.match(text) and table.keys() >= _ALWAYS_SAVED:
        with contextlib.suppress(InputError):  # the caller's changes may yet mend it
            return thawed(Scene.checked(table)).model_dump(exclude_unset=True)
    return table


def _text(path: Path) -> str:
    content = read_limited(path)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(
            f"{path} is not UTF-8 text but UTF-16, which PowerShell's > writes. Save it as UTF-8, "
            "or copy a built-in scene with: reflex-aif scenes NAME --out FILE"
        )
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it with that encoding") from None


def _changed(node: Any, steps: list[str], value: Any, key: str) -> Any:
    """A copy of `node` with `value` at the end of `steps`."""
    if not steps:
        return value
    step, *rest = steps
    if isinstance(node, list | tuple):
        if step not in map(str, range(len(node))):
            raise InputError(f"{key}: {step!r} should be an index from 0 to {len(node) - 1}")
        return [_changed(x, rest, value, key) if str(i) == step else x for i, x in enumerate(node)]
    if not isinstance(node, Mapping) or len(steps) > 8:
        raise InputError(f"{key}: there is no {step!r} inside that key")
    name = next((name for name in node if str(name).lower() == step), step)
    return {**node, name: _changed(node.get(name, {}), rest, value, key)}


def parse_value(text: str) -> Any:
    """A value as typed on the command line: TOML if it is that, and otherwise plain text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text.strip()
