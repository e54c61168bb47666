"""Bringing an index up to date with its folder."""

import json
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import TypeVar

from sketchretrieval.errors import InputError
from sketchretrieval.indexing import derived
from sketchretrieval.indexing.changes import Changes, changes, reader
from sketchretrieval.indexing.known_files import KnownFiles
from sketchretrieval.indexing.pipeline import Pipeline, Task
from sketchretrieval.indexing.scan import size_in
from sketchretrieval.indexing.workers import Limits, Pool, Workers
from sketchretrieval.store import entering, packs, records
from sketchretrieval.store.catalogue import Row
from sketchretrieval.store.database import Cancelled, Store, get, put
from sketchretrieval.store.home import Home
from sketchretrieval.store.schema import to_key

T = TypeVar("T")
Progress = Callable[[int, int, float | None], None]

HELD = 14 * 24 * 3600  # Seconds for which the shapes of an unsaved document outlive a crash.
FILE_COST = 300_000  # A file takes about as long as this many more bytes of it would.
WORTH_A_WORKER = 100  # Shapes whose words are to be counted.
UNLIMITED = Limits(seconds=24 * 3600, memory=1 << 50)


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
    """One run, made while holding the store's update lock. `local` is where the derived data is made."""

    def __init__(
        self, store: Store, home: Home, pool: Pool, local: Workers, limits: Limits, cancel: threading.Event
    ) -> None:
        self.read = self.described = 0
        self._store, self._home, self._pool, self._local = store, home, pool, local
        self._limits, self._cancel = limits, cancel

    def folder(self, root: Path, only: str | None, donors: Sequence[Store], progress: Progress | None) -> None:
        if only is None:
            self._store.check()
        found = changes(self._store, root, only)
        if "" in found.scan.away:
            raise InputError(f"{root}: {found.scan.away['']}. Its index is kept.")
        with self._store.writing(visible=False) as db:
            records.sweep(db, "NOT ready")
            if only is None:
                put(db, "drives", json.dumps(found.scan.drives))
                put(db, "away", json.dumps(found.scan.away))
            # An assembly stays due even if this run ends between its components and itself.
            db.executemany("UPDATE files SET stamp = '' WHERE file = ?", [(to_key(file),) for file in found.outdated])
        found.changed += found.unread
        pace = Pace([size_in(found.scan.stamps[file]) for file in found.changed], progress)
        entered = 0

        def enter(task: Task) -> None:
            nonlocal entered
            assert task.content
            with self._store.writing() as db:
                entering.enter(db, task.file, task.stamp, reader(not task.placed), task.content, task.placed)
            pace.step(size_in(task.stamp))
            entered += 1
            if entered % packs.LOOSE == 0:
                self._result(self._local.submit(UNLIMITED, derived.pack, self._store.folder))

        self._take(self._tasks(root, found, donors), enter)
        self._tidy()

    def unsaved(self, file: str, path: Path) -> list[Row]:
        """Describe a copy of an open document, and return its parts without entering them."""
        rows: list[Row] = []

        def enter(task: Task) -> None:
            stem = PurePosixPath(file).stem
            placed = [
                (
                    piece._replace(facts=replace(piece.facts, label=stem)) if piece.facts.label == path.stem else piece,
                    shape,
                )
                for piece, shape in task.placed
            ]
            with self._store.writing(visible=False) as db:
                held = [(time.time() + HELD, shape) for _, shape in placed]
                db.executemany("UPDATE shapes SET held = ? WHERE shape = ?", held)
                rows.extend(entering.rows_of(db, file, placed))

        with self._store.writing(visible=False) as db:
            records.sweep(db, "NOT ready")
        self._take(iter([Task(file, path, "")]), enter)
        return rows

    def _take(self, tasks: Iterator[Task], enter: Callable[[Task], None]) -> None:
        pipeline = Pipeline(self._store, self._pool, self._limits, self._cancel, enter)
        try:
            pipeline.run(tasks)
        finally:
            self.read, self.described = pipeline.read, pipeline.described

    def _tasks(self, root: Path, found: Changes, donors: Sequence[Store]) -> Iterator[Task]:
        """First the files that are known by their content; then the others, largest first so that no core idles."""
        stamps = found.scan.stamps
        sizes = {file: size_in(stamps[file]) for file in found.changed}
        known_files = KnownFiles([self._store, *donors] if sizes else [], sizes.values(), reader())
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
        # Meshes wait for solids, and exports for their sources, so that a part is described once, from the best.
        stems = {file: PurePosixPath(file).stem.casefold() for file in unknown}
        richest: Counter[str] = Counter()
        for file, stem in stems.items():
            richest[stem] = max(richest[stem], entering.richness(file))
        ranks = {file: entering.richness(file) for file in unknown}
        unknown.sort(key=lambda file: (not ranks[file], richest[stems[file]] - ranks[file], -sizes[file]))
        for file in unknown:
            yield Task(file, root / file, stamps[file])

    def _tidy(self) -> None:
        with self._store.writing(visible=False) as db:
            generation = get(db, "generation")
            if get(db, "tidied") == generation:
                return
            records.sweep(db, "held < ?", time.time())
        places = self._store.folder, self._home
        new = self._result(self._local.submit(UNLIMITED, derived.complete, *places))
        shares = min(self._local.size, math.ceil(len(new) / WORTH_A_WORKER))
        for future in [self._local.submit(UNLIMITED, derived.count, *places, new[i::shares]) for i in range(shares)]:
            self._result(future)
        with self._store.writing(visible=False) as db:
            for _ in range(db.execute("PRAGMA freelist_count").fetchone()[0]):
                db.execute("PRAGMA incremental_vacuum(1)")
            put(db, "tidied", get(db, "generation"))

    def _result(self, future: "Future[T]") -> T:
        while wait([future], 0.05).not_done:
            if self._cancel.is_set():
                raise Cancelled
        if future.exception() and not self._store.exists():
            raise self._store.give_up("was damaged")
        return future.result()
