"""summary.json, whose list of digests tells this program's files from the user's."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from reflex_aif import __version__
from reflex_aif.output.disk import file_names, whole_file

FORMAT_VERSION = 1
SUMMARY, REPORT = "summary.json", "report.png"
SWEEP_JOURNALS = f"sweep-{'[0-9a-f]' * 16}.jsonl"  # they grow, so are known by name

_SCENE = ("scene.toml", "arm/robot.urdf", "arm/mesh-[0-9]*")
# Release 0.1 listed no files. A key of its summary tells the command, and so what that wrote.
_UNLISTED = {
    "pulls": (*_SCENE, "trials.csv", "trace.npz"),
    "participants": (*_SCENE, "trials.csv", "participants.csv"),
    "vary": (*_SCENE, "sweep.csv"),
    "generations": (*_SCENE, "comparison.csv", "gains.toml"),
    "rules": ("runs.csv",),
    "experiments": ("checks.csv", "index.html"),
}


def write_summary(folder: Path, figures: Mapping[str, Any]) -> None:
    summary = {"format_version": FORMAT_VERSION, "version": __version__, **figures}
    (folder / SUMMARY).write_bytes(_encoded(summary))


def seal(folder: Path) -> None:
    """Add the digest of every file in a folder to its summary."""
    files = {name: digest(folder / name) for name in file_names(folder)}
    (folder / SUMMARY).write_bytes(_sealed(_read(folder), files))


def enlist(path: Path) -> None:
    """Count a report drawn into a results folder among its results, to be replaced with them."""
    if path.name == REPORT and (files := listed(path.parent)):
        with whole_file(path.parent / SUMMARY) as draft:
            draft.write_bytes(_sealed(_read(path.parent), files | {REPORT: digest(path)}))


def listed(folder: Path) -> dict[str, str]:
    """The digests by name. There are none if the summary itself was changed."""
    files = (summary := _read(folder)).get("files")
    whole = isinstance(files, dict) and (folder / SUMMARY).read_bytes() == _sealed(summary, files)
    return summary["files"] if whole else {}


def own_files(folder: Path) -> set[str]:
    """Those that this program wrote, and that are as it left them."""
    files = listed(folder)
    same = {n for n in _plain(folder, files) if n == SUMMARY or digest(folder / n) == files[n]}
    return same | _plain(folder, (path.name for path in folder.glob(SWEEP_JOURNALS)))


def unlisted_files(folder: Path) -> set[str]:
    """Those that release 0.1 wrote. Nothing can tell whether they were edited since."""
    summary = _read(folder)
    kind = next((key for key in _UNLISTED if key in summary), None)
    if kind is None or "files" in summary or not {"format_version", "version"} <= summary.keys():
        return set()
    patterns = [SUMMARY, *_UNLISTED[kind]]
    if kind == "rules" and summary.get("runs") in (0, 1):
        patterns.append("trials.csv")
    names = [p.relative_to(folder).as_posix() for each in patterns for p in folder.glob(each)]
    pictures = [f"{name}.png" for name in summary[kind]] if kind == "experiments" else [REPORT]
    drawn = {n for n in _plain(folder, pictures) if b"Matplotlib" in (folder / n).read_bytes()}
    return _plain(folder, names) | drawn


def obstacles(folder: Path, names: list[str], replaceable: set[str]) -> list[str]:
    """What of the user's stands where these files would go."""
    found = {name for name in names if os.path.lexists(folder / name)} - replaceable
    for parent in {parent for name in names for parent in Path(name).parents[:-1]}:
        if (path := folder / parent).is_symlink() or path.is_file():
            found.add(parent.as_posix())
    return sorted(found)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _plain(folder: Path, names: Iterable[str]) -> set[str]:
    """The names that are ordinary files inside the folder, reached through no link."""
    real = folder.resolve()
    paths = {name: real / name for name in names}
    return {n for n, p in paths.items() if p.is_file() and p.resolve() == p and real in p.parents}


def _read(folder: Path) -> dict[str, Any]:
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return summary if isinstance(summary, dict) else {}


def _sealed(summary: dict[str, Any], files: dict[str, str]) -> bytes:
    """The summary's own digest is of its text with that digest left empty."""
    own = hashlib.sha256(_encoded(summary | {"files": files | {SUMMARY: ""}})).hexdigest()
    return _encoded(summary | {"files": files | {SUMMARY: own}})


def _encoded(summary: dict[str, Any]) -> bytes:
    return (json.dumps(summary, indent=2) + "\n").encode()
