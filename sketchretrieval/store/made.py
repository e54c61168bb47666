"""Arrays that were made on demand. They are kept beside the index, which a search never writes to."""

import logging
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from sketchretrieval.store import blobs, records
from sketchretrieval.store.database import is_damage
from sketchretrieval.store.schema import ARRAYS

FILE = "made.sqlite"
_log = logging.getLogger(__name__)


class MadeArrays:
    """A cache: what is missing or damaged is made again, and on a full disk it is only not kept."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE
        self._db: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    def get(self, shape: int, key: str) -> np.ndarray | None:
        with suppress(blobs.DamagedBlob), self._open() as db:
            query = "SELECT form, checksum, data FROM arrays WHERE shape = ? AND name = ?"
            if row := db.execute(query, (shape, key)).fetchone():
                return blobs.decode(*row)
        return None

    def shapes_with(self, key: str) -> np.ndarray:
        with self._open() as db:
            return records.ids(db.execute("SELECT shape FROM arrays WHERE name = ?", (key,)))
        return records.ids(())

    def put(self, shape: int, arrays: Mapping[str, np.ndarray]) -> None:
        with self._open() as db:
            records.save(db, shape, {key: blobs.encode(array) for key, array in arrays.items()})

    def keep_only(self, shapes: np.ndarray) -> None:
        with self._open() as db:
            gone = np.setdiff1d(records.ids(db.execute("SELECT shape FROM arrays")), shapes)
            db.executemany("DELETE FROM arrays WHERE shape = ?", [(shape,) for shape in gone.tolist()])

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None

    __del__ = close

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            self._db = self._db or self._connect()
            try:
                with self._db:
                    yield self._db
            except sqlite3.DatabaseError as error:
                self._failed(error)

    def _connect(self) -> sqlite3.Connection:
        for path in (self._path, self._path, ":memory:"):  # The second time, a damaged file has gone.
            try:
                if isinstance(path, Path):
                    path.parent.mkdir(parents=True, exist_ok=True)
                self._db = sqlite3.connect(path, timeout=10, check_same_thread=False)
                self._db.executescript(f"PRAGMA synchronous = OFF; {ARRAYS}")
                break
            except (sqlite3.DatabaseError, OSError) as error:
                self._failed(error)
        assert self._db
        return self._db

    def _failed(self, error: Exception) -> None:
        _log.info("%s cannot be used: %s", self._path, error)
        self.close()
        if is_damage(error):
            with suppress(OSError):
                self._path.unlink()
