"""A library's index at one moment, as the rankings see it: `search.index.Index`."""

import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sketchretrieval.describe.descriptor import Descriptor, Subject
from sketchretrieval.methods import fitting
from sketchretrieval.methods.record import KEYS, MAKERS
from sketchretrieval.search.filters import Filters
from sketchretrieval.search.index import Hits
from sketchretrieval.search.nearest import Table, leaders, merge
from sketchretrieval.search.words.matching import SYNONYMS, Sizes
from sketchretrieval.store import catalogue, packs, records
from sketchretrieval.store.cache import ArrayCache
from sketchretrieval.store.catalogue import Unsaved
from sketchretrieval.store.database import Store, get
from sketchretrieval.store.listing import Listing
from sketchretrieval.store.made import MadeArrays

T = TypeVar("T")
Progress = Callable[[int, int, float | None], None]  # Done, in all, and seconds left.

RESCORED = 0.58  # Candidates that are scored exactly, for each hit asked for and each digit of the library's size.
FEW = 200  # So few packed shapes pass a filter that all of them are scored.


class Surroundings(NamedTuple):
    """What a snapshot has of its user, whoever owns the index."""

    config: Path
    settings: Path
    made: MadeArrays
    progress: Progress  # Told of the shapes that are described on demand.


def state(db: sqlite3.Connection) -> tuple[str, int]:
    """Which index this is, and how often it has changed."""
    return get(db, "identity"), get(db, "generation")


class Snapshot:
    """Holds the shapes' ids and nothing else until it is asked; what is still true of `before` is taken over."""

    def __init__(
        self, store: Store, db: sqlite3.Connection, unsaved: Unsaved, around: Surroundings, before: "Snapshot | None"
    ) -> None:
        self.state = state(db)
        self.unsaved = unsaved
        self.shapes = catalogue.shapes(db, unsaved)
        self.settings = around.settings
        self.store, self._around = store, around
        self._known: dict[object, Any] = {}
        self._locks: dict[object, threading.Lock] = {}
        before = before if before and before.state[0] == self.state[0] else None
        self._cache: ArrayCache = before._cache if before else ArrayCache(store)
        self._tables: dict[str, list[Table]] = dict(before._tables) if before else {}
        kept = before._packs if before else {}
        self._packs: dict[int, packs.Pack] = {n: kept.get(n) or packs.Pack.load(db, n) for n in packs.numbers(db)}
        self._packed = np.concatenate([self.shapes[:0], *(pack.shapes for pack in self._packs.values())])
        self._loose = self.shapes[~np.isin(self.shapes, self._packed)]
        self._among = Filters(), self.shapes
        self._masks: tuple[np.ndarray | None, list[tuple[packs.Pack, np.ndarray]]] = None, []

    def array(self, shape: int, name: str, descriptor: Descriptor | None = None) -> np.ndarray:
        try:
            return self._cache.get(shape, descriptor.key(name) if descriptor else KEYS[name], self.shapes)
        except records.Outdated:
            descriptor = descriptor or MAKERS[name]
            if descriptor.source not in ("record", "demand"):
                raise
        key = descriptor.key(name)
        self.once(("made", descriptor.name, descriptor.edition), partial(self._make_all, descriptor, key))
        kept = self._around.made.get(int(shape), key)
        return self._cache.put(shape, key, self._make(int(shape), descriptor)[key] if kept is None else kept)

    def arrays_of(self, shape: int) -> Callable[[str], np.ndarray]:
        return partial(self.array, shape)

    def arrays(self, shapes: np.ndarray, name: str) -> list[np.ndarray]:
        """That array of many shapes, which is not worth keeping one by one."""
        try:
            with self.store.reading() as db:
                return records.arrays(db, shapes, KEYS[name])
        except records.Outdated:
            return [self.array(shape, name) for shape in shapes.tolist()]

    def shapes_of(self, key: str) -> Sequence[int]:
        def look_up() -> list[int]:
            with self.store.reading() as db:
                found = np.array(catalogue.shapes_of(db, self.unsaved, key), np.int64)
            return found[self.holds(found)].tolist()

        return self.once(("key", key), look_up)

    def nearest(self, name: str, queries: np.ndarray, count: int, among: np.ndarray | None = None) -> Hits:
        queries = np.atleast_2d(queries).astype(np.float32)
        if not len(queries):
            return merge([], count)
        pool = self.shapes if among is None else among
        tables = [(table, np.isin(table.shapes, pool)) for table in self.once(name, lambda: self._loose_tables(name))]
        if self._packs:
            rescored = round(count * max(2, RESCORED * np.log10(len(self._packed))))
            with self.store.reading() as db:
                if len(found := self._candidates(db, name, queries, rescored, among)):
                    tables.append((Table(found, self._cache.each(db, found, KEYS[name])), np.ones(len(found), bool)))
        return merge([table.nearest(queries, count, allowed) for table, allowed in tables], count)

    def holds(self, shapes: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.shapes, shapes, "right") > np.searchsorted(self.shapes, shapes)

    @cached_property
    def listing(self) -> Listing:
        with self.store.reading() as db:
            return Listing(db, self.unsaved, self._measured, self._around.config / SYNONYMS.name)

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.listing.sides_of(self.shapes)

    @cached_property
    def components(self) -> np.ndarray:
        with self.store.reading() as db:
            return catalogue.components(db)

    def passing(self, filters: Filters) -> tuple[np.ndarray, np.ndarray]:
        return self.listing.passing(filters)

    def among(self, filters: Filters) -> np.ndarray:
        """The shapes that pass, ascending. The answer is kept, since it is asked after every stroke."""
        last = self._among
        if last[0] != filters:
            last = self._among = filters, np.intersect1d(self.passing(filters)[0], self.shapes)
        return last[1]

    def once(self, key: object, make: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._known:
                self._known[key] = make()
            return self._known[key]

    def _measured(self) -> Sizes:
        try:
            return fitting.measured(self)
        except records.Outdated:  # Until the next update, only the parts' boxes are known.
            return Sizes(*np.zeros((3, 0)))

    def _make(self, shape: int, descriptor: Descriptor) -> dict[str, np.ndarray]:
        made = {descriptor.key(name): array for name, array in descriptor.of(Subject(self.arrays_of(shape))).items()}
        self._around.made.put(shape, made)
        return made

    def _make_all(self, descriptor: Descriptor, key: str) -> None:
        self._around.made.keep_only(self.shapes)
        with self.store.reading() as db:
            stored = records.shapes_with(db, key)
        due = np.setdiff1d(self.shapes, np.union1d(stored, self._around.made.shapes_with(key))).tolist()
        start = time.monotonic()
        for done, shape in enumerate(due, 1):
            self._make(shape, descriptor)
            self._around.progress(done, len(due), (time.monotonic() - start) * (len(due) - done) / done)

    def _loose_tables(self, name: str) -> list[Table]:
        """The unpacked shapes in memory. While an update runs, only the new arrivals are read."""
        tables = self._tables.get(name, [])
        held = np.concatenate([self.shapes[:0], *(table.shapes for table in tables)])
        if np.isin(held, self._packed).any() or len(held) > 2 * len(self._loose):
            tables, held = [], held[:0]
        missing = np.setdiff1d(self._loose, held)
        while tables and 0 < len(tables[-1].shapes) <= len(missing):
            missing = np.union1d(missing, np.intersect1d(tables[-1].shapes, self._loose))
            tables = tables[:-1]
        if len(missing):
            tables = [*tables, Table(missing, self.arrays(missing, name))]
        self._tables[name] = tables
        return tables

    def _candidates(
        self, db: sqlite3.Connection, name: str, queries: np.ndarray, count: int, among: np.ndarray | None
    ) -> np.ndarray:
        """The packed shapes that are worth an exact score."""
        pool = self.shapes if among is None else among
        kept = self._masks
        if kept[0] is not pool:
            kept = pool, [(pack, np.isin(pack.shapes, pool)) for pack in self._packs.values()]
            self._masks = kept if pool is self.shapes or pool is self._among[1] else self._masks
        allowed = kept[1]
        if sum(np.count_nonzero(mask) for _, mask in allowed) <= max(count, FEW):
            return np.sort(np.concatenate([pack.shapes[mask] for pack, mask in allowed]))
        found = [pack.candidates(db, name, queries, count, mask) for pack, mask in allowed]
        shapes, estimates = map(np.concatenate, zip(*found, strict=True))
        return np.sort(shapes[leaders(estimates, count)])
