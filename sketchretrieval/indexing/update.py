"""Bringing an index up to date with its folder."""

import json
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import TypeVar

from sketchretrieval.errors import InputError
from sketchretrieval.geometry.families import series
from sketchretrieval.indexing import jobs
from sketchretrieval.indexing.changes import READER, Changes, changes, skipping_reader
from sketchretrieval.indexing.known_files import KnownFiles
from sketchretrieval.indexing.pipeline import Pipeline, Task
from sketchretrieval.indexing.scan import size_in
from sketchretrieval.indexing.workers import Limits, Pool, Workers
from sketchretrieval.store import entering, files, packs
from sketchretrieval.store.catalogue import Row
from sketchretrieval.store.database import Cancelled, Store, get, put
from sketchretrieval.store.snapshot import Progress

T = TypeVar("T")

HELD = 14 * 24 * 3600  # Seconds for which the shapes of an unsaved document outlive a crash.
FILE_COST = 300_000  # A file takes about as long as this many more bytes of it would.
UNLIMITED = Limits(seconds=24 * 3600, memory=1 << 50)

_log = logging.getLogger(__name__)


class Pace:
    """Reports files done and seconds left, which it works out from the files' sizes."""

    def __init__(self, sizes: Sequence[int], progress: Progress | None) -> None:
        self._progress = progress or (lambda done, total, left: None)
        self._done, self._total = 0, len(sizes)
        self._work, self._left = 0, sum(sizes) + FILE_COST * len(sizes)
        self._start = time.monotonic()
        self._progress(0, self._total, None)

    def step(self, size: int) -> None:
        self._done += 1
        self._work += size + FILE_COST
        self._left -= size + FILE_COST
        self._progress(self._done, self._total, (time.monotonic() - self._start) * self._left / self._work)


class Update:
    """One run, made while holding the store's update lock. `local` is where the inverted lists are made."""

    def __init__(self, store: Store, pool: Pool, local: Workers, limits: Limits, cancel: threading.Event) -> None:
        self.read = self.described = 0
        self._store, self._pool, self._local = store, pool, local
        self._limits, self._cancel = limits, cancel

    def folder(
        self, root: Path, only: str | None, donors: Sequence[Store], progress: Progress | None, first: Collection[str]
    ) -> None:
        if only is None:
            self._store.check()
        found = changes(self._store, root, only)
        if "" in found.scan.away:
            raise InputError(f"{root}: {found.scan.away['']}. Its index is kept.")
        with self._store.writing(visible=False) as db:
            entering.sweep_unfinished(db)
            if only is None:
                put(db, "drives", json.dumps(found.scan.drives))
                put(db, "away", json.dumps(found.scan.away))
            # An assembly stays due even if this run ends between its components and itself.
            files.mark_due(db, found.outdated)
        found.changed += found.unread
        pace = Pace([size_in(found.scan.stamps[file]) for file in found.changed], progress)
        entered, skipping = 0, skipping_reader()

        def enter(task: Task) -> None:
            nonlocal entered
            assert task.content
            with self._store.writing() as db:
                entering.enter(
                    db, task.file, task.stamp, READER if task.placed else skipping, task.content, task.placed
                )
            _log.debug("%s: %s", task.file, task.content.reason or f"{len(task.placed)} parts")
            pace.step(size_in(task.stamp))
            entered += 1
            if entered % packs.LOOSE == 0:
                self._result(self._local.submit(UNLIMITED, jobs.pack, self._store.folder))

        self._take(self._tasks(root, found, donors, first), enter)
        self._tidy()

    def unsaved(self, file: str, path: Path) -> list[Row]:
        """Describe a copy of an open document, and return its parts without entering them."""
        rows: list[Row] = []

        def enter(task: Task) -> None:
            stem = PurePosixPath(file).stem
            placed = [
                (
                    part._replace(facts=replace(part.facts, label=stem)) if part.facts.label == path.stem else part,
                    shape,
                )
                for part, shape in task.placed
            ]
            with self._store.writing(visible=False) as db:
                entering.hold(db, [shape for _, shape in placed], time.time() + HELD)
                rows.extend(entering.rows_of(db, file, placed))

        with self._store.writing(visible=False) as db:
            entering.sweep_unfinished(db)
        self._take(iter([Task(file, path, "")]), enter)
        return rows

    def _take(self, tasks: Iterator[Task], enter: Callable[[Task], None]) -> None:
        pipeline = Pipeline(self._store, self._pool, self._limits, self._cancel, enter)
        try:
            pipeline.run(tasks)
        finally:
            self.read, self.described = pipeline.read, pipeline.described

    def _tasks(self, root: Path, found: Changes, donors: Sequence[Store], first: Collection[str]) -> Iterator[Task]:
        """First the files that are known by their content; then the others, in a useful order."""
        stamps = found.scan.stamps
        sizes = {file: size_in(stamps[file]) for file in found.changed}
        known_files = KnownFiles([self._store, *donors] if sizes else [], sizes.values(), READER)
        unknown = []
        for file in found.changed:
            if self._cancel.is_set():
                raise Cancelled
            if content := known_files.content(file, root / file, sizes[file]):
                yield Task(file, root / file, stamps[file], content)
            else:
                unknown.append(file)
        if found.gone:
            with self._store.writing() as db:
                entering.remove(db, found.gone)
        for file in in_order({file: sizes[file] for file in unknown}, first):
            yield Task(file, root / file, stamps[file])

    def _tidy(self) -> None:
        with self._store.writing(visible=False) as db:
            generation = get(db, "generation")
            if get(db, "tidied") == generation:
                return
            entering.sweep_unused(db, time.time())
            due = packs.plan(db)
        if due:
            self._result(self._local.submit(UNLIMITED, jobs.pack, self._store.folder))
        self._store.shrink()
        with self._store.writing(visible=False) as db:
            put(db, "tidied", get(db, "generation"))

    def _result(self, future: "Future[T]") -> T:
        while wait([future], 0.05).not_done:
            if self._cancel.is_set():
                raise Cancelled
        if future.exception() and not self._store.exists():
            raise self._store.damaged()
        return future.result()


def in_order(sizes: dict[str, int], first: Collection[str]) -> list[str]:
    """The files of the open project, then one size of each family, then the rest; largest first, so no core idles.

    Meshes wait for solids, and exports for their sources, so that a part is described once, from the best.
    """
    stems = {file: PurePosixPath(file).stem.casefold() for file in sizes}
    ranks = {file: entering.richness(file) for file in sizes}
    richest: Counter[str] = Counter()
    for file, stem in stems.items():
        richest[stem] = max(richest[stem], ranks[file])
    order = sorted(sizes, key=lambda file: (not ranks[file], richest[stems[file]] - ranks[file], -sizes[file]))
    leading = {series(file, "", alone=True): file for file in reversed(order)}.values()
    tiers = dict.fromkeys(leading, 1) | dict.fromkeys(first, 0)
    return sorted(order, key=lambda file: tiers.get(file, 2))
