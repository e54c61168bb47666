"""Answer the panel's requests, each of which comes with a number, until it closes the pipe."""

import logging
import os
import pickle
import sys
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from sketchretrieval.errors import InputError
from sketchretrieval.indexing.workers import ONE_THREAD
from sketchretrieval.service import packages
from sketchretrieval.service.protocol import NOW, Refusal, Reply, Request

STOP_SECONDS = 3


def serve(config: Path, data: Path) -> None:
    # The pipes move to descriptors of their own, where neither a stray print nor a worker can reach them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    os.environ.update(ONE_THREAD)  # The cores belong to the workers, and a search's products are small.
    writing = threading.Lock()

    def reply(number: int, kind: Any, value: object) -> None:
        message = pickle.dumps(Reply(number, kind, value))
        with writing:
            replies.write(message)
            replies.flush()

    class Forwarding(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            reply(0, "log", (record.levelno, self.format(record)))

    log = logging.getLogger("sketchretrieval")
    log.addHandler(Forwarding())
    log.setLevel(logging.DEBUG)
    if missing := packages.missing():
        reply(0, "missing", missing)
        return
    try:
        from sketchretrieval.service.engine import Engine
        from sketchretrieval.store.home import Home
    except ImportError as error:
        reply(0, "missing", packages.broken(error))
        return

    engine = Engine(Home(config, data), partial(reply, 0, "news"))

    def answer(number: int, request: Request[object]) -> None:
        try:
            reply(number, "done", engine.answer(request))
        except (InputError, OSError) as error:
            extra = getattr(error, "packages", ()), getattr(error, "pages", 0)
            reply(number, "refused", Refusal(getattr(error, "code", "system"), str(error), *extra))
        except ImportError as error:
            reply(number, "missing", packages.broken(error))
        except Exception as error:
            log.exception("%s failed.", type(request).__name__)
            reply(number, "refused", Refusal("failed", f"{type(error).__name__}: {error}"))

    lanes: defaultdict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
    try:
        while True:
            number, request = pickle.load(requests)
            if request.lane == NOW:
                answer(number, request)
            else:
                lanes[request.lane].submit(answer, number, request)
    except (EOFError, pickle.UnpicklingError):
        engine.cancel()
        threading.Timer(STOP_SECONDS, os._exit, [0]).start()
        for executor in lanes.values():
            executor.shutdown()
        os._exit(0)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), Path(sys.argv[2]))
