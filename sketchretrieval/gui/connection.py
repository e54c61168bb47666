"""The window's end of the pipe to the backend. No call waits; answers arrive later, on the interface thread."""

import contextlib
import itertools
import logging
import pickle
import subprocess
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, NamedTuple

from PySide import QtCore

from sketchretrieval.cad import paths
from sketchretrieval.gui.widgets import tr
from sketchretrieval.service.protocol import Answer, Refusal, Request

Refused = Callable[[Refusal], object]


class _Pending(NamedTuple):
    request: Request[Any]
    done: Callable[[Any], object] | None
    refused: Refused | None


class Connection(QtCore.QObject):
    news = QtCore.Signal(object)  # What the backend reports unasked.
    problem = QtCore.Signal(object)  # A refusal that its caller does not handle.
    missing = QtCore.Signal(object)  # {package: what it said}
    stopped = QtCore.Signal(str)
    _received = QtCore.Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.process: subprocess.Popen[bytes] | None = None
        self._numbers = itertools.count(1)
        self._sent: dict[Any, _Pending] = {}  # By number.
        self._waiting: dict[Any, _Pending] = {}  # By lane.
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
            [python, "-P", "-m", "sketchretrieval.service", paths.config_dir(), paths.data_dir()],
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
        self, request: Request[Answer], done: Callable[[Answer], object] | None = None, refused: Refused | None = None
    ) -> None:
        """Ask, after the earlier requests of the same lane."""
        self._send(_Pending(request, done, refused))

    def latest(
        self, request: Request[Answer], done: Callable[[Answer], object], refused: Refused | None = None
    ) -> None:
        """Ask in a lane of the request's own. While one runs only the newest waits, so a backlog cannot grow."""
        if self.running(request.lane):
            self._waiting[request.lane] = _Pending(request, done, refused)
        else:
            self.call(request, done, refused)

    def disown(self, *owners: object) -> None:
        """Drop the answers that are due to methods of these objects."""
        for table in self._sent, self._waiting:
            for key, pending in table.items():
                if getattr(pending.done, "__self__", None) in owners:
                    table[key] = pending._replace(done=None)

    def running(self, lane: str) -> bool:
        return any(pending.request.lane == lane for pending in self._sent.values())

    def _send(self, pending: _Pending) -> None:
        if self.process:
            number = next(self._numbers)
            self._sent[number] = pending
            self._writer.submit(_write, self.process.stdin, (number, pending.request))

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
        elif kind == "log":
            logging.getLogger(__name__).log(*value)
        elif kind == "missing":
            self.stop()
            self.missing.emit(value)
        elif kind == "stopped":
            self.stop()
            self.stopped.emit(value.strip().rpartition("\n")[2])
        else:
            request, done, refused = self._sent.pop(number)
            if request.lane in self._waiting:
                self._send(self._waiting.pop(request.lane))
            if kind == "refused" and value.code == "failed":
                value = value._replace(message=tr("Something went wrong: {cause}").format(cause=value.message))
            if callback := done if kind == "done" else refused or self.problem.emit:
                callback(value)


def _write(pipe: Any, message: object) -> None:
    """Send a message, or close the pipe if there is none. The reading thread reports a backend that has gone."""
    with contextlib.suppress(OSError):
        if message is None:
            pipe.close()
        else:
            pipe.write(pickle.dumps(message))
            pipe.flush()
