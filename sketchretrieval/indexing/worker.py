"""A worker process: runs the jobs that arrive on standard input, one at a time, until its parent goes."""

import ctypes
import faulthandler
import os
import pickle
import signal
import sys

from sketchretrieval.errors import InputError

PR_SET_PDEATHSIG = 1
GRACE = 5.0  # Seconds past a job's limit after which a worker that nobody has killed ends itself.


def serve() -> None:
    """Say that the process is up, then answer each pickled (task, seconds)."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if sys.platform != "win32":
        os.nice(15)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The geometry kernel prints as it pleases, so the answers get a channel of their own.
    with open(os.dup(1), "wb") as answers, open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
        answer: tuple[str, object] = ("done", None)
        while True:
            pickle.dump(answer, answers)
            answers.flush()
            try:
                task, seconds = pickle.load(sys.stdin.buffer)
            except (EOFError, pickle.UnpicklingError):
                os._exit(0)
            # This watchdog needs no interpreter lock, which a hung kernel would hold.
            faulthandler.dump_traceback_later(seconds + GRACE, exit=True, file=nowhere)
            answer = _run(task)
            faulthandler.cancel_dump_traceback_later()


def _run(task: bytes) -> tuple[str, object]:
    """("done", result); ("refused", reason) for the input's fault; ("unfit", reason) for the installation's."""
    try:
        job, arguments = pickle.loads(task)
        return "done", job(*arguments)
    except InputError as error:
        return "refused", str(error)
    except MemoryError:
        return "refused", "it needs more memory than there is"
    except (ImportError, OSError) as error:
        return "unfit", str(error)
    except Exception as error:  # Whatever a file provokes in a reader, it costs only that file.
        return "refused", " ".join(f"it could not be processed ({type(error).__name__}: {error})".split())


if __name__ == "__main__":
    serve()
