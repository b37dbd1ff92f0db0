"""What the commands print. Users' text is shown as it is, never run as markup or escape codes."""

import contextlib
import errno
import functools
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any, TextIO, cast

from reflex_aif.errors import TableWarning, UrdfWarning
from reflex_aif.output.text import printable

# Ctrl-C, a request to terminate, a closed terminal, and Ctrl-Break on Windows.
_STOPS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]


class _Outlet:
    """A stream whose terminal or pipe may be gone. That must not end a job with work to save."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            if error.errno not in (errno.EIO, errno.EPIPE):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def say(text: str) -> None:
    _Outlet(sys.stdout).write(_printable(text) + "\n")


def complain(text: str) -> None:
    _Outlet(sys.stderr).write(_printable(text) + "\n")


def show_warnings_as_notes() -> None:
    """Each is shown once, however often its arm is loaded."""
    usual, note = warnings.showwarning, functools.cache(complain)

    def show(message: Warning | str, *details: Any, **more: Any) -> None:
        if isinstance(message, UrdfWarning | TableWarning):
            note(f"Note: {message}.")
        else:
            usual(message, *details, **more)

    warnings.showwarning = show


def _printable(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


@contextlib.contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Show a progress bar on stderr. Call the yielded function with the count done so far."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(file=cast(TextIO, _Outlet(sys.stderr)))
    with Progress(*columns, console=console, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)


@contextlib.contextmanager
def polite_stop(at_once: bool = False) -> Iterator[threading.Event]:
    """Make a request to stop set the event, so that a job can save its work.

    A second request gives up the work. A hang-up never does: the shell and the system each send
    one. With `at_once`, the first request raises KeyboardInterrupt too.
    """
    stop = threading.Event()

    def ask(number: int, _: object) -> None:
        again = stop.is_set()
        stop.set()
        if signal.Signals(number).name != "SIGHUP" if again else at_once:
            raise KeyboardInterrupt

    heeded = [s for s in _STOPS if s.name != "SIGHUP" or signal.getsignal(s) != signal.SIG_IGN]
    before = {number: signal.signal(number, ask) for number in heeded}  # nohup stays in force
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextlib.contextmanager
def announcing_compilation() -> Iterator[None]:
    """Say so, once, if Numba has to compile instead of loading from its cache."""
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: object) -> None:
            if not self.said:
                complain("Compiling to machine code. This happens once, and takes 10 to 30 s.")
            self.said = True

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
