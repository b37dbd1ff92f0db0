"""Writing single files, and putting a failure to write into words."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from reflex_aif.errors import InputError


@contextlib.contextmanager
def writing(place: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot write to {place}: {error.strerror or error}. "
            "Make room there, or choose another place"
        ) from None


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield where to write what then takes the place of `path`, in one step."""
    path = path.resolve()
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        yield (draft := Path(folder, path.name))
        flush(draft)
        draft.replace(path)


def flush(path: Path) -> None:
    """Wait for the disk. A network drive may say only now that it is full."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        with_parents(folder / name).write_bytes(content)


def with_parents(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def file_names(folder: Path) -> list[str]:
    """Of every file at any depth, relative to `folder`."""
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())
