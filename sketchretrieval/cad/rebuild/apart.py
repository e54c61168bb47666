"""Running the kernel in a process of its own, which can be cancelled and whose crash or hang costs only the answer.

Starting it takes longer than most jobs, so it is kept for a while after each.
"""

import atexit
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from sketchretrieval.cad import paths
from sketchretrieval.errors import InputError

Result = TypeVar("Result")
# Called often with the share of the work that is done. It cancels the work by raising.
Progress = Callable[[float], None]

_TICK = 0.02  # Seconds.
_IDLE = 120.0  # Seconds without a job, after which the process ends.
# Where a process can be stopped by the time that it has had, a busy machine gives the same answer, only later.
_TIMED = hasattr(signal, "setitimer")
_PATIENCE = 10 if _TIMED else 1

_waiting: list[tuple[subprocess.Popen[bytes], threading.Timer]] = []


class Stopped(InputError):
    """The job failed, crashed, or ran out of time."""


def unwatched(share: float) -> None:
    """The `Progress` of a caller that only waits."""


def run(job: Callable[..., Result], *arguments: object, seconds: float, progress: Progress = unwatched) -> Result:
    """The result of a module's function. An `InputError` that it raises is raised here."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        process, answered, start = _kept() or _started(), Path(folder, "answered"), time.monotonic()
        try:
            Path(folder, "asked").write_bytes(pickle.dumps((job, arguments, seconds)))
            assert process.stdin
            process.stdin.write(pickle.dumps(folder))
            while not answered.exists():
                if process.poll() is not None or (spent := time.monotonic() - start) > _PATIENCE * seconds:
                    raise Stopped("FreeCAD's geometry kernel crashed on it, or took too long")
                progress(spent / (spent + 3))
                time.sleep(_TICK)
        except BaseException:
            _end(process)
            raise
        answer = pickle.loads(answered.read_bytes())
    timer = threading.Timer(_IDLE, dismiss)
    timer.daemon = True
    _waiting.append((process, timer))
    timer.start()
    if isinstance(answer, InputError):
        raise answer
    return answer


@atexit.register
def dismiss() -> None:
    """End the process that waits for a job, if there is one."""
    if process := _kept():
        _end(process)


def _kept() -> subprocess.Popen[bytes] | None:
    try:
        process, timer = _waiting.pop()  # Only one thread can get it.
    except IndexError:
        return None
    timer.cancel()
    return process if process.poll() is None else None


def _started() -> subprocess.Popen[bytes]:
    python, environment = paths.python_command()
    return subprocess.Popen(
        [python, "-P", "-c", f"import {__name__} as apart; apart.serve()"],
        bufsize=0,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _end(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()


def serve() -> None:
    """Do the job in each folder that standard input names, until it closes."""
    import FreeCAD  # noqa: F401  # Importing Part before it crashes.

    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        asked = Path(pickle.load(sys.stdin.buffer), "asked")
        job, arguments, seconds = pickle.loads(asked.read_bytes())
        if _TIMED:
            signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            answer = job(*arguments)
        except InputError as error:
            answer = InputError(str(error))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            answer = Stopped(f"{error!r} in {Path(place.filename).name}, line {place.lineno}")
        asked.write_bytes(pickle.dumps(answer))
        asked.replace(asked.with_name("answered"))
