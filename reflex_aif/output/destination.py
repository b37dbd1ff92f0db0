"""The folder that a job's results go to. Every command and `save` method publishes through it."""

import contextlib
import itertools
import os
import re
import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Self

from reflex_aif.errors import InputError
from reflex_aif.files import user_path
from reflex_aif.output.disk import file_names, flush, with_parents, writing
from reflex_aif.output.manifest import SUMMARY, obstacles, own_files, seal, unlisted_files
from reflex_aif.output.switch import NEW, WORK, settle, switch

_LOCK = "lock"


class Destination:
    """Enter it before the job spends any time: it refuses a folder that the job could not use.

    `names` are the files that the job will write. With no `out` the folder is a new `results/NAME`,
    or `results/NAME-2` and so on. It is held against other jobs until the `with` block ends.
    """

    def __init__(
        self,
        out: str | Path | None,
        names: Iterable[str],
        overwrite: bool,
        name: str = "",
        notify: Callable[[str], None] = warnings.warn,
    ) -> None:
        self._out, self._name, self._names = out, name, [SUMMARY, *names]
        self._overwrite, self._notify = overwrite, notify
        self._undrawn: Exception | None = None

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack, writing(self._out or "results"):
            self._home = home = _numbered(self._name) if self._out is None else user_path(self._out)
            if self._out is None or not home.exists():
                home.resolve().mkdir(parents=True, exist_ok=True)
                stack.callback(_remove_if_empty, home)
            stack.enter_context(_held(home))
            self._check_empty()
            self.expect(self._names)
            self._leave = stack.pop_all()
        self.folder = home  # where the results are: elsewhere only if they had to be set aside
        return self

    def __exit__(self, *_: object) -> None:
        self._leave.close()

    @contextlib.contextmanager
    def draft(self) -> Iterator[Path]:
        """Yield an empty folder to fill. Unless that fails, its files then become the results."""
        with writing(self._home):
            _tidy(self._home)
            (draft := self._home / NEW).mkdir(parents=True)
            yield draft
            seal(draft)
            for name in file_names(draft):
                flush(draft / name)
            self._publish(draft)
        if self._undrawn:
            self._notify(f"The results are in {self.folder}, but drawing them failed.")
            raise self._undrawn

    @contextlib.contextmanager
    def drawing(self) -> Iterator[None]:
        """A picture that cannot be drawn costs no results: its error waits until they are saved."""
        try:
            yield
        except (OSError, InputError):  # it cannot be written, so the save as a whole has failed
            raise
        except Exception as error:
            self._undrawn = error

    def expect(self, names: list[str]) -> None:
        """Refuse to write these files if the user's are in their way."""
        home = self._home
        if theirs := obstacles(home, names, own_files(home) | unlisted_files(home)):
            raise _refusal(home, theirs)

    def _check_empty(self) -> None:
        home = self._home
        if not self._overwrite and any(path.name != WORK for path in home.iterdir()):
            raise InputError(
                f"{home} already holds files. Choose another folder, or replace the results there "
                "with --overwrite (in Python, overwrite=True)"
            )

    def _publish(self, draft: Path) -> None:
        home, unlisted = self._home, unlisted_files(self._home)
        old = own_files(home) | unlisted if self._overwrite else set()
        if theirs := obstacles(home, file_names(draft), old):
            self._set_aside(draft, _clash(home, theirs))
            return
        if old & unlisted:
            self._keep_copies(unlisted)
        try:
            switch(home, old)
        except OSError as error:  # such as a table that is open in a spreadsheet, on Windows
            settle(home)
            self._set_aside(draft, f"the results in {home} cannot be replaced ({error.strerror})")
            return
        settle(home)
        self.folder, self._overwrite = home, True  # a sweep publishes again

    def _set_aside(self, draft: Path, why: str) -> None:
        self.folder = draft.rename(_unused(self._home / "new-results"))
        self._notify(f"Note: {why}. The new results are in {self.folder} instead.")

    def _keep_copies(self, names: set[str]) -> None:
        copies = self._home / WORK / "copies"
        for name in names:
            shutil.copy2(self._home / name, with_parents(copies / name))
        kept = copies.rename(_unused(self._home / "old-results"))
        self._notify(f"Note: the old results cannot be checked for edits, so {kept} keeps them.")


def publish(out: str | Path, write: Callable[[Path], None], overwrite: bool) -> Path:
    """Save results that are already in memory, and return where they are."""
    with Destination(out, (), overwrite) as destination, destination.draft() as draft:
        write(draft)
        destination.expect(file_names(draft))
    return destination.folder


def mend(folder: Path) -> None:
    """Bring back the results of a folder whose save was killed between two moves."""
    if (folder / WORK).is_dir() and not (folder / SUMMARY).exists():
        with writing(folder), _held(folder):
            pass


@contextlib.contextmanager
def _held(folder: Path) -> Iterator[None]:
    """The system drops the lock of a job that is killed, and the next one tidies up after it."""
    from filelock import FileLock, Timeout

    if (folder / WORK).is_symlink():
        raise _refusal(folder, [WORK])
    (folder / WORK).mkdir(exist_ok=True)
    try:
        (lock := FileLock(folder / WORK / _LOCK, thread_local=False)).acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"another job is writing to {folder}. Wait for it, or choose another folder"
        ) from None
    try:
        _tidy(folder)
        yield
    finally:
        try:
            with contextlib.suppress(OSError):
                _tidy(folder)
                (folder / WORK / _LOCK).unlink()
        finally:
            lock.release()
        _remove_if_empty(folder / WORK)


def _tidy(folder: Path) -> None:
    settle(folder)
    for path in (folder / WORK).glob("*"):
        if path.is_symlink():
            path.unlink()
        elif path.is_dir():
            shutil.rmtree(path)


def _clash(folder: Path, names: list[str]) -> str:
    return f"{folder} holds {', '.join(names[:8])}, of your own making or edited since it was saved"


def _refusal(folder: Path, names: list[str]) -> InputError:
    return InputError(
        f"{_clash(folder, names)}, which --overwrite never replaces. "
        "Choose another folder with --out, or rename what is in the way"
    )


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def _unused(path: Path) -> Path:
    others = (path.with_name(f"{path.name}-{count}") for count in itertools.count(2))
    return next(p for p in itertools.chain([path], others) if not os.path.lexists(p))


def _numbered(name: str) -> Path:
    stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:80] or "run"
    Path("results").mkdir(exist_ok=True)
    while True:
        with contextlib.suppress(FileExistsError):  # another job was quicker
            (path := _unused(Path("results", stem))).mkdir()
            return path
