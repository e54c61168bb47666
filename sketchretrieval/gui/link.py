"""The window's end of the pipe to the backend. No call waits; answers arrive later, on the interface thread."""

import contextlib
import itertools
import pickle
import subprocess
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, NamedTuple

import FreeCAD
from PySide import QtCore

from sketchretrieval.cad import paths
from sketchretrieval.gui.widgets import tr

Callback = Callable[[Any], object]


class Request(NamedTuple):
    method: str
    arguments: tuple[Any, ...]
    lane: str
    done: Callback | None
    refused: Callback | None


class Link(QtCore.QObject):
    news = QtCore.Signal(object)  # What the backend reports unasked.
    problem = QtCore.Signal(str)  # A refusal that its caller does not handle.
    missing = QtCore.Signal(object)  # {package: what it said}
    stopped = QtCore.Signal(str)
    _received = QtCore.Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.process: subprocess.Popen[bytes] | None = None
        self._numbers = itertools.count(1)
        self._sent: dict[Any, Request] = {}  # By number.
        self._waiting: dict[Any, Request] = {}  # By lane.
        self._writer = ThreadPoolExecutor(1)
        self._received.connect(self._deliver, QtCore.Qt.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._sent

    def start(self) -> None:
        self.stop()
        python, environment = paths.python_command()
        log = tempfile.TemporaryFile()  # noqa: SIM115 - The reading thread closes it.
        self.process = subprocess.Popen(
            [python, "-P", "-m", "sketchretrieval.gui.backend", paths.config_dir(), paths.data_dir()],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        threading.Thread(target=self._read, args=(self.process, log), daemon=True).start()

    def stop(self) -> None:
        """Close the pipe, on which the backend cancels its work and exits. It does so too if FreeCAD is killed."""
        if self.process:
            self._writer.submit(_write, self.process.stdin, None)
        self.process = None
        self._sent.clear()
        self._waiting.clear()

    def call(
        self,
        method: str,
        *arguments: object,
        lane: str = "chores",
        done: Callback | None = None,
        refused: Callback | None = None,
    ) -> None:
        """Call a method of `backend.engine.Engine`, after the earlier calls in the same lane."""
        self._send(Request(method, arguments, lane, done, refused))

    def latest(self, method: str, *arguments: object, done: Callback, refused: Callback | None = None) -> None:
        """Call in the method's own lane. While one call runs only the newest waits, so a backlog cannot grow."""
        request = Request(method, arguments, method, done, refused)
        if self.running(method):
            self._waiting[method] = request
        else:
            self._send(request)

    def disown(self, *owners: object) -> None:
        """Drop the answers that are due to methods of these objects."""
        for requests in self._sent, self._waiting:
            for key, request in requests.items():
                if getattr(request.done, "__self__", None) in owners:
                    requests[key] = request._replace(done=None)

    def running(self, lane: str) -> bool:
        return any(request.lane == lane for request in self._sent.values())

    def _send(self, request: Request) -> None:
        if self.process:
            number = next(self._numbers)
            self._sent[number] = request
            self._writer.submit(_write, self.process.stdin, (number, request.lane, request.method, request.arguments))

    def _read(self, process: Any, log: IO[bytes]) -> None:
        """Unpickling here also keeps the import of numpy off the interface thread."""
        with process.stdout, log:
            with contextlib.suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._received.emit((process, *pickle.load(process.stdout)))
            process.wait()
            log.seek(0)
            if process is self.process:
                self._received.emit((process, 0, "stopped", log.read().decode(errors="replace")))

    def _deliver(self, message: tuple[Any, int, str, Any]) -> None:
        process, number, kind, value = message
        if process is not self.process:
            return
        if kind == "news":
            self.news.emit(value)
        elif kind == "missing":
            self.stop()
            self.missing.emit(value)
        elif kind == "stopped":
            self.stop()
            self.stopped.emit(value.strip().rpartition("\n")[2])
        else:
            request = self._sent.pop(number)
            if request.lane in self._waiting:
                self._send(self._waiting.pop(request.lane))
            if kind == "failed":
                FreeCAD.Console.PrintError(value)
                value = tr("Something went wrong: {cause}").format(cause=value.strip().rpartition("\n")[2])
            callback = request.done if kind == "done" else request.refused or self.problem.emit
            if callback:
                callback(value)


def _write(pipe: Any, message: object) -> None:
    """Send a message, or close the pipe if there is none. The reading thread reports a backend that has gone."""
    with contextlib.suppress(OSError):
        if message is None:
            pipe.close()
        else:
            pipe.write(pickle.dumps(message))
            pipe.flush()
