"""The same jobs on a Dask cluster, whose machines must see the library at the same path."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from sketchretrieval.errors import InputError
from sketchretrieval.indexing.changes import READER
from sketchretrieval.indexing.workers import Limits, Workers, cores
from sketchretrieval.methods.record import KEYS

T = TypeVar("T")

CONNECT_SECONDS = 10
VERSION = " ".join([READER, *KEYS.values()])

_local = threading.Lock()
_workers: list[Workers] = []  # On each Dask worker: the processes that keep a crash or a hang away from it.


class Cluster:
    """A `workers.Pool` on the scheduler at `address`. Dask reruns the jobs of a worker that is lost."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("A scheduler needs Dask: install the package 'distributed'.") from None
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"The Dask scheduler at {address} cannot be reached: {error}") from error
        self._executor = self._client.get_executor(pure=False)
        self.size = max(sum(self._client.nthreads().values()), 1)

    def submit(self, limits: Limits, job: Callable[..., T], *arguments: object) -> "Future[T]":
        answer: Future[T] = Future()

        def relay(done: "Future[T]") -> None:
            try:
                answer.set_result(done.result())
            except InputError as error:
                answer.set_exception(error)
            except Exception as error:  # Dask's own: a lost scheduler, or a job that outlived too many workers.
                answer.set_exception(InputError(f"The Dask cluster failed: {error!r}"))

        self._executor.submit(_isolated, VERSION, limits, job, *arguments).add_done_callback(relay)
        return answer

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


def _isolated(version: str, limits: Limits, job: Callable[..., T], *arguments: object) -> T:
    if version != VERSION:
        raise InputError("A Dask worker has another version of Sketch Retrieval.")
    with _local:
        if not _workers:
            _workers.append(Workers(cores()))
    return _workers[0].submit(limits, job, *arguments).result()
