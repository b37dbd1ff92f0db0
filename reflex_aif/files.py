"""Reading the files that users bring."""

import os
from pathlib import Path

from reflex_aif.errors import InputError
from reflex_aif.limits import MAX_FILE_BYTES

BACKSLASH = 'In a path write / for each backslash, as in "arms/robot.urdf". Windows takes that too'


def user_path(path: str | Path) -> Path:
    """With `~` expanded, which no shell does in a file, in Python or after `=`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111, as that one raises for "~draft.toml"


def read_limited(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        cure = BACKSLASH if "\\" in path.as_posix() else "Check the path"
        raise InputError(f"cannot read {path}: {reason}. {cure}") from None
    if len(content) > limit:
        raise InputError(f"{path} is over the limit of {limit // 10**6} MB for a file")
    return content
