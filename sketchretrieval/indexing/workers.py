"""Jobs in processes of FreeCAD's own Python, each under a time and a memory limit, so that a file costs only itself."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from sketchretrieval.cad.paths import python_command
from sketchretrieval.errors import InputError
from sketchretrieval.indexing.memory import resident

T = TypeVar("T")

WATCH_EVERY = 0.1  # Seconds.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


@dataclass(frozen=True)
class Limits:
    """What reading one file, or describing one part, may take."""

    seconds: float = 300.0
    memory: int = 4 << 30


class Refused(InputError):
    """A job failed through its input, and would fail again."""


class Crashed(Refused):
    pass


class Pool(Protocol):
    size: int

    def submit(self, limits: Limits, job: Callable[..., T], *arguments: object) -> "Future[T]": ...

    def close(self) -> None: ...


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Workers:
    """Processes that are started as jobs need them and kept until `close`."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._threads = ThreadPoolExecutor(size, "sketchretrieval")
        self._lock = threading.Lock()
        self._all: set[_Process] = set()
        self._idle: list[_Process] = []
        self._closed = False
        atexit.register(self.close)

    def submit(self, limits: Limits, job: Callable[..., T], *arguments: object) -> "Future[T]":
        return self._threads.submit(self._run, limits, job, arguments)

    def close(self) -> None:
        """End every process now, whatever it is doing."""
        atexit.unregister(self.close)
        with self._lock:
            self._closed = True
        for process in list(self._all):
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        while self._all:
            self._all.pop().close()

    def _run(self, limits: Limits, job: Callable[..., T], arguments: tuple[object, ...]) -> T:
        task = pickle.dumps((job, arguments))
        try:
            return self._attempt(task, limits)
        except Crashed:  # An earlier file, or a kill from outside, may have been the cause.
            return self._attempt(task, limits, fresh=True)

    def _attempt(self, task: bytes, limits: Limits, fresh: bool = False) -> Any:
        with self._lock:
            if self._closed:
                raise InputError("Indexing was stopped.")
            process = self._idle.pop() if self._idle and not fresh else _Process()
            self._all.add(process)
        try:
            return process.run(task, limits)
        finally:
            # The kernel keeps what a large file made it take, which must not count against the next one.
            if process.alive and resident(process.pid) < limits.memory / 2:
                self._idle.append(process)
            else:
                self._all.discard(process)
                process.close()


def once(limits: Limits, job: Callable[..., T], *arguments: object) -> T:
    """One job in a process of its own."""
    with closing(Workers(1)) as workers:
        return workers.submit(limits, job, *arguments).result()


class _Process:
    def __init__(self) -> None:
        python, environment = python_command()
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        try:
            self._popen = subprocess.Popen(
                [python, "-P", "-m", "sketchretrieval.indexing.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**environment, **ONE_THREAD},
                creationflags=flags,
            )
        except OSError as error:
            raise InputError(f"A worker process could not start: {error}") from error
        self.pid = self._popen.pid
        self.kill = self._popen.kill
        self._started = False
        self._verdict = ""

    @property
    def alive(self) -> bool:
        return self._popen.poll() is None and not self._verdict

    def run(self, task: bytes, limits: Limits) -> Any:
        assert self._popen.stdin and self._popen.stdout and self._popen.stderr
        finished = threading.Event()
        try:
            if not self._started:
                pickle.load(self._popen.stdout)
                self._started = True
            threading.Thread(target=self._watch, args=(limits, finished), daemon=True).start()
            pickle.dump((task, limits.seconds), self._popen.stdin)
            self._popen.stdin.flush()
            outcome, value = pickle.load(self._popen.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.kill()
            code = self._popen.wait()
            if not self._started and (complaint := self._popen.stderr.read().decode(errors="replace").strip()):
                raise InputError(f"A worker process could not start: {complaint.splitlines()[-1]}") from None
            raise (
                Refused(self._verdict) if self._verdict else Crashed(f"it crashed the reader (code {code})")
            ) from None
        finally:
            finished.set()
        if outcome == "done":
            return value
        raise Refused(value) if outcome == "refused" else InputError(f"A worker process cannot work: {value}")

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._popen:
            pass

    def _watch(self, limits: Limits, finished: threading.Event) -> None:
        deadline = time.monotonic() + limits.seconds
        while not finished.wait(WATCH_EVERY):
            if time.monotonic() > deadline:
                self._verdict = f"it took longer than the limit of {limits.seconds:g} s"
            elif resident(self.pid) > limits.memory:
                self._verdict = f"it needed more memory than the limit of {limits.memory / (1 << 30):.3g} GB"
            if self._verdict:
                self.kill()
                return
