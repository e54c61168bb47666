"""Answer the panel's requests until it closes the pipe.

A request is (number, lane, method, arguments) and a reply is (number, kind, value). Each lane has one thread, so its
requests run in order, and a long one does not hold up the other lanes. The lane "now" is ahead of every later request.
"""

import os
import pickle
import sys
import threading
import traceback
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from sketchretrieval.errors import InputError
from sketchretrieval.gui.backend import packages
from sketchretrieval.library.workers import ONE_THREAD

STOP_SECONDS = 3


def serve(config: Path, data: Path) -> None:
    # The pipes move to descriptors of their own, where neither a stray print nor a worker can reach them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    os.environ.update(ONE_THREAD)  # The cores belong to the workers, and a search's products are small.
    writing = threading.Lock()

    def reply(number: int, kind: str, value: object) -> None:
        message = pickle.dumps((number, kind, value))
        with writing:
            replies.write(message)
            replies.flush()

    if missing := packages.missing():
        reply(0, "missing", missing)
        return
    try:
        engine = import_module("sketchretrieval.gui.backend.engine").Engine(config, data, partial(reply, 0, "news"))
    except ImportError as error:
        reply(0, "missing", packages.broken(error))
        return

    def answer(number: int, method: str, arguments: tuple[Any, ...]) -> None:
        try:
            reply(number, "done", getattr(engine, method)(*arguments))
        except (InputError, OSError) as error:
            reply(number, "refused", str(error))
        except ImportError as error:
            reply(number, "missing", packages.broken(error))
        except Exception:
            reply(number, "failed", traceback.format_exc())

    lanes: defaultdict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
    try:
        while True:
            number, lane, method, arguments = pickle.load(requests)
            if lane == "now":
                answer(number, method, arguments)
            else:
                lanes[lane].submit(answer, number, method, arguments)
    except (EOFError, pickle.UnpicklingError):
        engine.cancel()
        threading.Timer(STOP_SECONDS, os._exit, [0]).start()
        for executor in lanes.values():
            executor.shutdown()
        os._exit(0)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), Path(sys.argv[2]))
