import os
import signal

import pytest

from sketchretrieval import Library
from tests.library.shapes import contents, part, save, star

distributed = pytest.importorskip("distributed")


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_that_loses_a_worker_makes_the_local_index(folder, tmp_path):
    for number in range(8):
        save(star(number), folder / f"star{number}.stl")
    save(part("ell"), folder / "copy" / "ell.stl")
    (folder / "empty.obj").touch()
    local, remote = Library(folder, tmp_path / "local"), Library(folder, tmp_path / "remote")
    local.update()
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        victim = cluster.workers[0].pid

        def progress(done, total, seconds_left):
            if done == 3:
                os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))

        summary = remote.update(progress=progress, scheduler=cluster.scheduler_address)
    assert (summary.parts, summary.described) == (13, 12)
    assert contents(remote) == contents(local)
