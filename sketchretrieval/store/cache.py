"""The arrays that were read last."""

import sqlite3
import threading
from collections import Counter, OrderedDict
from contextlib import suppress

import numpy as np

from sketchretrieval.store import records
from sketchretrieval.store.database import Store

CACHE = 200 << 20  # Bytes of arrays.
READ_AHEAD_AFTER, READ_AHEAD_UP_TO = 30, 800  # Misses of one name, and shapes.


class ArrayCache:
    """Records never change, so this outlives the snapshots of one index."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._arrays: OrderedDict[tuple[int, str], np.ndarray] = OrderedDict()
        self._bytes = 0
        self._misses: Counter[str] = Counter()
        self._lock = threading.RLock()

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
                        with suppress(records.NotInIndex, records.Outdated):
                            self._load(db, (other, name))
                return self._load(db, key)

    def each(self, db: sqlite3.Connection, shapes: np.ndarray, name: str) -> list[np.ndarray]:
        """That array of several shapes, within the caller's transaction."""
        with self._lock:
            return [self._load(db, (shape, name)) for shape in shapes.tolist()]

    def put(self, shape: int, name: str, array: np.ndarray) -> np.ndarray:
        with self._lock:
            self._arrays[int(shape), name] = array
            self._bytes += array.nbytes + 400
            while self._bytes > CACHE and self._arrays:
                self._bytes -= self._arrays.popitem(last=False)[1].nbytes + 400
        return array

    def _load(self, db: sqlite3.Connection, key: tuple[int, str]) -> np.ndarray:
        array = self._arrays.get(key)
        return self.put(*key, records.array(db, *key)) if array is None else array
