"""Sending jobs to the workers of a Dask scheduler."""

import asyncio
import contextlib
import importlib.metadata
import importlib.util
import itertools
import pickle
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any, TypeVar

from reflex_aif import __version__
from reflex_aif.errors import InputError, ReflexAifError, missing_extra

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

ANSWER_WITHIN = 10.0  # s, for the scheduler
WORKER_WITHIN = 30.0  # s, for a worker to join a cluster that has none

_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>[0-9]{1,5})")


def check_cluster(address: str) -> None:
    with _connected(address):
        pass


def cluster_outcomes(
    work: Callable[[Job], Outcome],
    jobs: Sequence[Job],
    address: str,
    give_up: Callable[[], Outcome],
) -> Iterator[tuple[int, Outcome]]:
    """Keep a few jobs a worker under way. Dask itself runs a dead worker's jobs again."""
    with _connected(address) as client:
        import cloudpickle
        from distributed import KilledWorker

        unsent, under_way, remote = iter(range(len(jobs))), dict[Any, int](), _remote()
        news = threading.Event()
        while True:
            room = 3 * _threads(client, address, ReflexAifError) - len(under_way)
            for index in itertools.islice(unsent, max(room, 0)):
                parcel = cloudpickle.dumps((work, jobs[index]))
                future = client.submit(remote, parcel, __version__, pure=False)
                future.add_done_callback(lambda _: news.set())
                under_way[future] = index
            if not under_way:
                return
            news.wait(1)
            news.clear()
            for future in [future for future in under_way if future.done()]:
                try:
                    outcome = future.result(timeout=ANSWER_WITHIN)
                except TimeoutError:
                    continue  # its worker died before handing it over
                except KilledWorker:
                    outcome = give_up()
                except ImportError as error:
                    raise InputError(
                        f"a worker of {address} cannot do the job: {error}. "
                        f"Install reflex-aif {__version__} on every worker"
                    ) from None
                yield under_way.pop(future), outcome


def _remote() -> Callable[[bytes, str], Any]:
    """A nested function travels whole, so the scheduler never has to import this package."""

    def reflex_aif_job(parcel: bytes, version: str) -> Any:
        if (found := importlib.metadata.version("reflex-aif")) != version:
            raise ImportError(f"it has reflex-aif {found}")
        work, job = pickle.loads(parcel)
        return work(job)

    return reflex_aif_job


@contextlib.contextmanager
def _connected(address: str) -> Iterator[Any]:
    if importlib.util.find_spec("distributed") is None:
        raise InputError(missing_extra("--scheduler, unlike --jobs,", "cluster", "distributed"))
    if not (parts := _ADDRESS.fullmatch(str(address))) or not 0 < int(parts["port"]) < 2**16:
        raise InputError(f"--scheduler is {address!r}. Give one such as tcp://127.0.0.1:8786")
    import dask.config
    from distributed import Client

    settings = {
        "distributed.comm.timeouts.connect": ANSWER_WITHIN,
        "distributed.admin.large-graph-warning-threshold": "1 GB",  # meshes are large
    }
    with dask.config.set(settings):
        try:
            with ThreadPoolExecutor(1) as aside:  # a notebook's own thread has an event loop
                aside.submit(asyncio.run, _greet(address)).result()
            client = Client(address, timeout=ANSWER_WITHIN, set_as_default=False)
        except Exception as error:  # whatever else listens there may say anything
            raise InputError(
                f"no Dask scheduler answered at {address} within {ANSWER_WITHIN:g} s "
                f"({str(error) or 'timed out'}). "
                "Check the address, or start one with `dask scheduler --host HOST`"
            ) from None
        try:
            _threads(client, address, InputError)
            yield client
        except (OSError, CancelledError):
            raise ReflexAifError(
                f"the Dask scheduler at {address} stopped answering. Start it again"
            ) from None
        finally:
            with contextlib.suppress(OSError):
                client.close()


async def _greet(address: str) -> None:
    """A `Client` would wait for ever on a port that accepts the call and says nothing."""
    from distributed import Security, rpc

    credentials = Security().get_connection_args("client")
    async with asyncio.timeout(ANSWER_WITHIN), rpc(address, connection_args=credentials) as there:
        await there.ncores()


def _threads(client: Any, address: str, fault: type[ReflexAifError]) -> int:
    """How many jobs the cluster can run at once. Wait a while if that is none."""
    deadline = time.monotonic() + WORKER_WITHIN
    while not (count := sum(client.nthreads(callback_timeout=ANSWER_WITHIN).values())):
        if time.monotonic() > deadline:
            raise fault(
                f"the Dask scheduler at {address} has had no workers for {WORKER_WITHIN:g} s. "
                f"Start some with `dask worker {address} --nthreads 1`"
            )
        time.sleep(0.2)
    return int(count)
