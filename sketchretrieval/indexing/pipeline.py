"""Files into the store: read each in a worker, describe the shapes that are new, and enter each file as it is whole."""

import queue
import sqlite3
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from sketchretrieval.digest import file_digest
from sketchretrieval.indexing import jobs
from sketchretrieval.indexing.workers import Limits, Pool, Refused
from sketchretrieval.parts import Mesh
from sketchretrieval.store import copies, entering, records
from sketchretrieval.store.blobs import Blob
from sketchretrieval.store.content import Content, NewPart
from sketchretrieval.store.database import Cancelled, Store

Placed = list[tuple[NewPart, int]]


@dataclass(eq=False)
class Task:
    """A file to take in. `content` is given when it is known from a copy, and otherwise read from `path`."""

    file: str
    path: Path
    stamp: str
    content: Content | None = None
    placed: Placed = field(default_factory=list)
    awaited: set[int] = field(default_factory=set)


class Pipeline:
    """One run. All writing happens on the thread that calls `run`; `enter` receives each finished task."""

    def __init__(
        self, store: Store, pool: Pool, limits: Limits, cancel: threading.Event, enter: Callable[[Task], None]
    ) -> None:
        self.read = self.described = 0
        self._store, self._pool, self._limits, self._cancel, self._enter = store, pool, limits, cancel, enter
        self._finished: queue.SimpleQueue[tuple[Callable[[Any], None], Future[Any]]] = queue.SimpleQueue()
        self._running = 0
        self._meshes: deque[tuple[int, Mesh, str, dict[str, Blob]]] = deque()
        self._waiting: dict[int, list[Task]] = {}  # By the shapes that are not described yet.
        self._heirs: dict[int, int] = {}  # Shapes described from a mesh, and those of the solids that replace them.

    def run(self, tasks: Iterable[Task]) -> None:
        upcoming = iter(tasks)
        while True:
            if self._cancel.is_set():
                raise Cancelled
            room = self._running < 2 * self._pool.size  # A worker that finishes finds its next job waiting.
            if room and self._meshes:
                shape, *arguments = self._meshes.popleft()
                self._submit(partial(self._described, shape), jobs.describe, *arguments)
            elif room and (task := next(upcoming, None)):
                if task.content:
                    self._place(task, task.content)
                else:
                    self._submit(partial(self._was_read, task), jobs.read, task.path)
            elif self._running:
                self._take_one()
            else:
                return

    def _submit(self, then: Callable[[Any], None], job: Callable[..., object], *arguments: object) -> None:
        self._running += 1
        future = self._pool.submit(self._limits, job, *arguments)
        future.add_done_callback(lambda done: self._finished.put((then, done)))

    def _take_one(self) -> None:
        try:
            then, future = self._finished.get(timeout=0.05)
        except queue.Empty:
            return
        self._running -= 1
        error = future.exception()
        then(error if isinstance(error, Refused) else future.result())

    def _was_read(self, task: Task, content: Content | Refused) -> None:
        self.read += 1
        if isinstance(content, Refused):
            try:
                content = Content(file_digest(task.path), reason=str(content))
            except OSError:
                content = Content("", reason=str(content))
        self._place(task, content)

    def _place(self, task: Task, content: Content) -> None:
        """Give each part a shape: that of a copy, or a new one."""
        task.content = content
        with self._store.writing(visible=False) as db:
            task.placed = [(part, self._shape_for(db, part, task.path.suffix)) for part in content.parts]
        task.awaited = {shape for _, shape in task.placed if shape in self._waiting}
        for shape in task.awaited:
            self._waiting[shape].append(task)
        if not task.awaited:
            self._finish(task)

    def _shape_for(self, db: sqlite3.Connection, part: NewPart, suffix: str) -> int:
        """A solid replaces the meshes that were made from it. Of an outdated shape, only what it lacks is made."""
        found = copies.copies_of(db, part.fingerprint)
        shape, stored = 0, {}
        if found and (found[0][1] or not part.fingerprint.exact):
            shape = found[0][0]
            if shape in self._waiting or records.is_whole(stored := records.load(db, shape)):
                return shape
            if not part.mesh or copies.fingerprint(db, shape).key != part.key:  # It may lie otherwise than this copy.
                shape, stored = 0, {}
        if not shape:
            shape = entering.reserve(db, part.fingerprint)
            self._heirs = dict.fromkeys((old for old, _ in found), shape) | self._heirs
        if part.mesh:
            records.save(db, shape, part.arrays)
            self._waiting[shape] = []
            self._meshes.append((shape, part.mesh, suffix, stored | part.arrays))
        else:
            self._save(db, shape, part.arrays)
        return shape

    def _described(self, shape: int, record: dict[str, Blob] | Refused) -> None:
        self.described += 1
        with self._store.writing(visible=False) as db:
            if isinstance(record, Refused):
                records.drop(db, shape)
                self._heirs = {old: new for old, new in self._heirs.items() if shape not in (old, new)}
            else:
                self._save(db, shape, record)
        for task in self._waiting.pop(shape):
            if isinstance(record, Refused) and task.content:
                labels = ", ".join(part.facts.label for part, own in task.placed if own == shape)
                task.content.reason = f"{labels} cannot be drawn: {record}"
                task.placed = [(part, own) for part, own in task.placed if own != shape]
            task.awaited.discard(shape)
            if not task.awaited:
                self._finish(task)

    def _save(self, db: sqlite3.Connection, shape: int, record: dict[str, Blob]) -> None:
        entering.finish(db, shape, record, [old for old, new in self._heirs.items() if new == shape])

    def _finish(self, task: Task) -> None:
        heirs = {old: new for old, new in self._heirs.items() if new not in self._waiting}
        task.placed = [(part, heirs.get(shape, shape)) for part, shape in task.placed]
        self._enter(task)
        task.content, task.placed = None, []  # The meshes can go.
