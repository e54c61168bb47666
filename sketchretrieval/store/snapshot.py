"""A library's index at one moment, as the rankings see it: `search.index.Index`."""

import sqlite3
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np

from sketchretrieval.search.filters import Filters
from sketchretrieval.search.index import Hits
from sketchretrieval.search.nearest import Table, leaders, merge
from sketchretrieval.search.products import Queries
from sketchretrieval.store import catalogue, packs, records
from sketchretrieval.store.catalogue import Unsaved
from sketchretrieval.store.database import Store, get

T = TypeVar("T")

CACHE = 200 << 20  # Bytes of arrays.
READ_AHEAD_AFTER, READ_AHEAD_UP_TO = 30, 800  # Misses of one name, and shapes.
RESCORED = 3  # Candidates that are scored exactly, for each hit asked for.
FEW = 600  # So few packed shapes pass a filter that all of them are scored.


class ArrayCache:
    """Records never change, so this outlives the snapshots of one index."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._arrays: OrderedDict[tuple[int, str], np.ndarray] = OrderedDict()
        self._bytes = 0
        self._misses: Counter[str] = Counter()
        self._lock = threading.Lock()

    def get(self, shape: int, name: str, shapes: np.ndarray) -> np.ndarray:
        """An array. If searches keep asking a small library for `name`, that of all its `shapes` is read at once."""
        key = int(shape), name
        with self._lock:
            if key in self._arrays:
                self._arrays.move_to_end(key)
                return self._arrays[key]
            self._misses[name] += 1
            with self._store.reading() as db:
                if self._misses[name] == READ_AHEAD_AFTER and len(shapes) <= READ_AHEAD_UP_TO:
                    for other in shapes.tolist():
                        with suppress(records.NotInIndex):
                            self._load(db, (other, name))
                return self._load(db, key)

    def each(self, db: sqlite3.Connection, shapes: np.ndarray, name: str) -> list[np.ndarray]:
        """That array of several shapes, within the caller's transaction."""
        with self._lock:
            return [self._load(db, (shape, name)) for shape in shapes.tolist()]

    def _load(self, db: sqlite3.Connection, key: tuple[int, str]) -> np.ndarray:
        array = self._arrays.get(key)
        if array is None:
            array = self._arrays[key] = records.array(db, *key)
            self._bytes += array.nbytes + 400
            while self._bytes > CACHE:
                self._bytes -= self._arrays.popitem(last=False)[1].nbytes + 400
        return array


def state(db: sqlite3.Connection) -> tuple[str, int]:
    """Which index this is, and how often it has changed."""
    return get(db, "identity"), get(db, "generation")


class Snapshot:
    """Holds the shapes' ids and nothing else until it is asked; what is still true of `before` is taken over."""

    def __init__(self, store: Store, db: sqlite3.Connection, unsaved: Unsaved, before: "Snapshot | None") -> None:
        self.state = state(db)
        self.unsaved = unsaved
        self.shapes = catalogue.shapes(db, unsaved, Filters())
        self._store = store
        self._known: dict[object, Any] = {}
        self._locks: dict[object, threading.Lock] = {}
        before = before if before and before.state[0] == self.state[0] else None
        self._cache: ArrayCache = before._cache if before else ArrayCache(store)
        self._tables: dict[str, list[Table]] = dict(before._tables) if before else {}
        kept = before._packs if before else {}
        self._packs: dict[int, packs.Pack] = {n: kept.get(n) or packs.Pack.load(db, n) for n in packs.numbers(db)}
        self._packed = np.concatenate([self.shapes[:0], *(pack.shapes for pack in self._packs.values())])
        self._loose = self.shapes[~np.isin(self.shapes, self._packed)]
        self._among: tuple[Filters, np.ndarray] | None = None

    def array(self, shape: int, name: str) -> np.ndarray:
        return self._cache.get(shape, name, self.shapes)

    def arrays_of(self, shape: int) -> Callable[[str], np.ndarray]:
        return partial(self.array, shape)

    def shapes_of(self, key: str) -> Sequence[int]:
        def look_up() -> list[int]:
            with self._store.reading() as db:
                found = np.array(catalogue.shapes_of(db, self.unsaved, key), np.int64)
            return found[self.holds(found)].tolist()

        return self.once(("key", key), look_up)

    def nearest(self, name: str, queries: np.ndarray, count: int, among: np.ndarray | None = None) -> Hits:
        queries = np.atleast_2d(queries).astype(np.float32)
        if not len(queries):
            return merge([], count)
        pool = self.shapes if among is None else np.intersect1d(self.shapes, among)
        tables = [(table, np.isin(table.shapes, pool)) for table in self.once(name, lambda: self._loose_tables(name))]
        if self._packs:
            with self._store.reading() as db:
                if len(found := self._candidates(db, name, queries, RESCORED * count, pool)):
                    tables.append((Table(found, self._cache.each(db, found, name)), np.ones(len(found), np.bool_)))
        prepared = Queries.of(queries)
        return merge([table.nearest(prepared, count, allowed) for table, allowed in tables], count)

    def holds(self, shapes: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.shapes, shapes, "right") > np.searchsorted(self.shapes, shapes)

    def among(self, filters: Filters) -> np.ndarray | None:
        """The shapes that pass the filters; None for all. The answer is kept, since it is asked after every stroke."""
        if not filters:
            return None
        last = self._among
        if last is None or last[0] != filters:
            with self._store.reading() as db:
                last = self._among = filters, np.intersect1d(catalogue.shapes(db, self.unsaved, filters), self.shapes)
        return last[1]

    def once(self, key: object, make: Callable[[], T]) -> T:
        """Something that is worked out once for this state of the index."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._known:
                self._known[key] = make()
            return self._known[key]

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
            with self._store.reading() as db:
                tables = [*tables, Table(missing, records.arrays(db, missing, name))]
        self._tables[name] = tables
        return tables

    def _candidates(
        self, db: sqlite3.Connection, name: str, queries: np.ndarray, count: int, pool: np.ndarray
    ) -> np.ndarray:
        """The packed shapes that are worth an exact score."""
        allowed = [(pack, np.isin(pack.shapes, pool)) for pack in self._packs.values()]
        if sum(np.count_nonzero(mask) for _, mask in allowed) <= max(count, FEW):
            return np.sort(np.concatenate([pack.shapes[mask] for pack, mask in allowed]))
        found = [pack.candidates(db, name, queries, count, mask) for pack, mask in allowed]
        shapes, estimates = map(np.concatenate, zip(*found, strict=True))
        return np.sort(shapes[leaders(estimates, count)])
