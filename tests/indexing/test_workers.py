import ctypes
import os
import subprocess
import sys
import threading
import time
from contextlib import closing

import numpy as np
import pytest

from sketchretrieval import InputError, Library
from sketchretrieval.indexing.memory import resident
from sketchretrieval.indexing.workers import Limits, Refused, Workers
from tests.library.shapes import contents, first


@pytest.fixture
def workers():
    with closing(Workers(1)) as workers:
        yield workers


@pytest.mark.parametrize(
    ("limits", "job", "reason"),
    [
        (Limits(), (ctypes.string_at, 8, 8) if os.name == "posix" else (os.abort,), "crashed the reader"),
        (Limits(seconds=0.2), (time.sleep, 60), "longer than the limit of 0.2 s"),
        (Limits(memory=128 << 20), (exec, "import time; x = b'x' * (300 << 20); time.sleep(60)"), "more memory"),
        (Limits(), (int, "x"), "could not be processed .ValueError"),
    ],
)
def test_a_job_costs_only_itself(workers, limits, job, reason):
    with pytest.raises(Refused, match=reason):
        workers.submit(limits, *job).result()
    assert workers.submit(Limits(), abs, -3).result() == 3


def test_a_missing_package_is_not_the_fault_of_a_file(workers):
    with pytest.raises(InputError, match="No module named 'absent'") as raised:
        workers.submit(Limits(), exec, "import absent").result()
    assert not isinstance(raised.value, Refused)


def test_workers_use_one_thread_and_may_print(workers):
    assert workers.submit(Limits(), os.getenv, "OPENBLAS_NUM_THREADS").result() == "1"
    assert workers.submit(Limits(), os.write, 1, b"noise").result() == 5
    assert workers.submit(Limits(), np.ones, 10**6).result().sum() == 10**6


def test_closing_ends_a_busy_worker(workers):
    pid = workers.submit(Limits(), os.getpid).result()
    workers.submit(Limits(), time.sleep, 600)
    workers.close()
    assert resident(pid) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a busy worker ends with its job or its time limit")
def test_a_killed_parent_leaves_no_worker():
    script = (
        "import os, time; from sketchretrieval.indexing.workers import *; w = Workers(1);"
        "pid = w.submit(Limits(), os.getpid).result(); busy = w.submit(Limits(), time.sleep, 600);"
        "time.sleep(0.1); print(pid, flush=True); busy.result()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    for _ in range(200):
        time.sleep(0.05 * bool(resident(pid)))
    assert resident(pid) == 0


def test_files_past_the_time_limit_are_listed_and_not_retried(folder, home):
    for name in ("tee", "wedge", "arrow"):
        (folder / f"{name}.stl").unlink()
    library = Library(folder, home, limits=Limits(seconds=0.001))
    assert library.update(1).skipped == [("ell.stl", "it took longer than the limit of 0.001 s")]
    assert library.update(1).read == 0


def test_two_updates_at_once_share_the_work(folder, home):
    libraries, summaries = [Library(folder, home), Library(folder, home)], []
    threads = [threading.Thread(target=lambda each=each: summaries.append(each.update(2))) for each in libraries]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(summary.described for summary in summaries) == [0, 4]
    assert contents(libraries[0]) == contents(libraries[1])
    assert first(libraries[1], "tee").file == "tee.stl"
