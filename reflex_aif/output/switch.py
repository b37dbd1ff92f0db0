"""Changing a folder's results from the old files to the new, so that a kill never mixes them.

The folder itself is never renamed: it may be a mount point or someone's current folder, and may
hold the user's files. Instead each name becomes a link through one pointer, which leads to the old
files. One rename turns the pointer to the new files, and then each link gives way to its file.

Where there are no links, as on Windows, the old files move out and the new ones in. summary.json
is the first out and the last in, so a folder that has one is whole. `settle` undoes half a move.
"""

import contextlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from reflex_aif.output.disk import file_names, with_parents
from reflex_aif.output.manifest import SUMMARY, digest, listed

WORK = ".reflex-aif-saving"
NEW = f"{WORK}/new"
_LINKED, _MOVED, _POINTER, _SPARE = (f"{WORK}/{n}" for n in ("linked", "moved", "now", "spare"))


def switch(folder: Path, old: set[str]) -> None:
    """Put the files in NEW in the place of those named `old`. However it ends, `settle` next."""
    new = file_names(folder / NEW)
    if _point_at_old(folder, old):
        for name in sorted(old.union(new)):
            _link(folder, name, "../" * name.count("/") + f"{_POINTER}/{name}")
        _link(folder, _POINTER, Path(NEW).name)
        return
    (folder / _MOVED).mkdir()
    for name in sorted(old, key=lambda name: name != SUMMARY):
        (folder / name).replace(with_parents(folder / _MOVED / name))
    for name in sorted(new, key=lambda name: name == SUMMARY):
        (folder / NEW / name).replace(with_parents(folder / name))


def settle(folder: Path) -> None:
    """Leave plain files, all old or all new, wherever a switch stopped. It can be repeated."""
    names = {name for side in (_LINKED, _MOVED, NEW) for name in file_names(folder / side)}
    if (folder / _POINTER).is_symlink():
        for name in sorted(names):
            path, source = folder / name, folder / _POINTER / name
            if path.is_symlink() and WORK in path.readlink().parts:
                if source.exists():
                    source.replace(path)
                else:
                    path.unlink()
    elif (folder / _MOVED).exists() and (folder / NEW / SUMMARY).exists():
        _move_back(folder)
    else:
        names = set(file_names(folder / _MOVED))
    _prune(folder, names)


def _point_at_old(folder: Path, old: set[str]) -> bool:
    if os.name == "nt":  # a link to a folder cannot be replaced in one step
        return False
    try:
        for name in old:
            with_parents(folder / _LINKED / name).hardlink_to(folder / name)
        (folder / _POINTER).symlink_to(Path(_LINKED).name)
    except OSError:
        return False
    return True


def _link(folder: Path, name: str, target: str) -> None:
    (folder / _SPARE).symlink_to(target)
    (folder / _SPARE).replace(with_parents(folder / name))


def _move_back(folder: Path) -> None:
    for name, expected in listed(folder / NEW).items():
        path, home = folder / name, folder / NEW / name
        if not home.exists() and path.is_file() and digest(path) == expected:
            path.replace(home)
    for name in sorted(file_names(folder / _MOVED), key=lambda name: name == SUMMARY):
        if not os.path.lexists(folder / name):
            (folder / _MOVED / name).replace(with_parents(folder / name))
    shutil.rmtree(folder / _MOVED)


def _prune(folder: Path, names: Iterable[str]) -> None:
    """Remove those of the files' folders that are now empty."""
    for parent in sorted({p for name in names for p in Path(name).parents[:-1]}, reverse=True):
        with contextlib.suppress(OSError):
            (folder / parent).rmdir()
