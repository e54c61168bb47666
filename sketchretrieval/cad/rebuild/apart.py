"""Running the kernel in a process of its own, which can be cancelled and whose crash or hang costs only the answer."""

import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from sketchretrieval.cad import paths
from sketchretrieval.errors import InputError

Result = TypeVar("Result")
# Called often with the share of the work that is done. It cancels the work by raising.
Progress = Callable[[float], None]

_TICK = 0.03  # Seconds.
# Where a process can be stopped by the time that it has had, a busy machine gives the same answer, only later.
_TIMED = hasattr(signal, "setitimer")
_PATIENCE = 10 if _TIMED else 1


class Stopped(InputError):
    """The process crashed, or ran out of time."""


def unwatched(share: float) -> None:
    """The `Progress` of a caller that only waits."""


def run(job: Callable[..., Result], *arguments: object, seconds: float, progress: Progress = unwatched) -> Result:
    """The result of a module's function. An `InputError` that it raises is raised here."""
    python, environment = paths.python_command()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        asked, answered, log = (Path(folder, name) for name in ("asked", "answered", "log"))
        asked.write_bytes(pickle.dumps((job, arguments, seconds)))
        with log.open("wb") as output:
            process = subprocess.Popen(
                [python, "-P", "-m", __name__, asked, answered],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        try:
            start = time.monotonic()
            while not answered.exists() and process.poll() is None:
                if (spent := time.monotonic() - start) > _PATIENCE * seconds:
                    raise Stopped("it took too long")
                progress(spent / (spent + 3))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_TICK)
        finally:
            process.kill()
            process.wait()
        if not answered.exists():
            cause = log.read_text(errors="replace").strip().rpartition("\n")[2] if process.returncode == 1 else ""
            raise Stopped(cause or "FreeCAD's geometry kernel crashed on it, or took too long")
        answer = pickle.loads(answered.read_bytes())
    if isinstance(answer, InputError):
        raise answer
    return answer


def _serve(asked: Path, answered: Path) -> None:
    import FreeCAD  # noqa: F401  # Importing Part before it crashes.

    job, arguments, seconds = pickle.loads(asked.read_bytes())
    if _TIMED:
        signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        answer = job(*arguments)
    except InputError as error:
        answer = InputError(str(error))
    asked.write_bytes(pickle.dumps(answer))
    asked.replace(answered)


if __name__ == "__main__":
    _serve(*map(Path, sys.argv[1:]))
