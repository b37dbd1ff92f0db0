"""Running many jobs: on this machine's cores, or on a Dask cluster."""

import contextlib
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor
from multiprocessing import parent_process
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar, cast

from reflex_aif.analysis.cluster import check_cluster, cluster_outcomes
from reflex_aif.checks import check_whole
from reflex_aif.errors import InputError, ReflexAifError, UrdfWarning
from reflex_aif.limits import MAX_WORKERS

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

LOST = "its worker died on every try, perhaps for want of memory"


def check_workers(workers: int | None, scheduler: str | None = None) -> None:
    """Refuse workers that cannot be had, before any time is spent or any file is replaced."""
    if workers is not None:
        check_whole("jobs", workers, 1, MAX_WORKERS)
    if scheduler is not None:
        if workers is not None:
            raise InputError("a cluster brings its own workers. Give --jobs or --scheduler")
        check_cluster(scheduler)


def outcomes(
    work: Callable[[Job], Outcome],
    jobs: Sequence[Job],
    workers: int | None = None,
    scheduler: str | None = None,
    lost: Outcome | None = None,
) -> Generator[tuple[int, Outcome], None, None]:
    """Yield each job's index and outcome as it finishes. By default there is a worker a core.

    With the address of a Dask `scheduler`, its workers are used instead. A job whose worker dies
    is tried again. If that keeps happening its outcome is `lost`, or without one it is an error.
    """

    def give_up() -> Outcome:
        if lost is None:
            raise ReflexAifError(f"a run could not be finished: {LOST}")
        return lost

    if scheduler is not None:
        yield from cluster_outcomes(work, jobs, scheduler, give_up)
        return
    from joblib import cpu_count

    # One worker means this process, where a job that might be lost should not run unasked.
    count = min(int(workers or cpu_count()), max(len(jobs), 1 if lost is None else 2))
    left = dict.fromkeys(range(len(jobs)))
    while left:
        try:
            for index, outcome in _pooled(work, jobs, list(left), count):
                del left[index]
                yield index, outcome
        except BrokenExecutor:
            # One death ends the whole pool. Run alone, each job that was under way shows if it
            # is the cause. Jobs start in order, so they are the first that are left.
            for index in list(left)[:count]:
                del left[index]
                try:
                    yield from _pooled(work, jobs, [index], count)
                except BrokenExecutor:
                    yield index, give_up()


def gather(
    finishing: Iterable[Outcome], advance: Callable[[int], None], stopped: Callable[[], bool]
) -> list[Outcome]:
    """All that finishes before Ctrl-C, or until `stopped()`. `advance` is told the count."""
    done: list[Outcome] = []
    with contextlib.suppress(KeyboardInterrupt):
        for outcome in finishing:
            done.append(outcome)
            advance(len(done))
            if stopped():
                break
    return done


def process_pool(workers: int | None, **options: Any) -> Any:
    """joblib's `Parallel`, with processes that leave signals to this one and die with it."""
    from joblib import Parallel, parallel_config

    with parallel_config("loky", initializer=_follow, initargs=(os.getpid(),)):
        return Parallel(workers or -1, **options)


def _pooled(
    work: Callable[[Job], Outcome], jobs: Sequence[Job], indices: Iterable[int], count: int
) -> Generator[tuple[int, Outcome], None, None]:
    from joblib import delayed

    pool = process_pool(count, return_as="generator_unordered", batch_size=1)
    finishing = pool(delayed(_numbered)(work, i, jobs[i]) for i in indices)
    try:
        for numbered in finishing:  # noqa: UP028, as `yield from` would close it with a warning
            yield numbered
    finally:
        with warnings.catch_warnings(action="ignore"):  # of work dropped on purpose
            finishing.close()


def _numbered(work: Callable[[Job], Outcome], index: int, job: Job) -> tuple[int, Outcome]:
    return index, work(job)


def _follow(parent: int) -> None:
    def watch() -> None:
        if sys.platform == "win32":  # where an orphan keeps its parent's id
            cast(BaseProcess, parent_process()).join()
        else:  # where loky gives a worker no handle to wait on
            while os.getppid() == parent:
                time.sleep(1)
        os._exit(1)

    warnings.simplefilter("ignore", UrdfWarning)  # the parent has given them
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
