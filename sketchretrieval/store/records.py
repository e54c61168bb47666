"""Shapes' records in the store."""

import sqlite3
from collections.abc import Iterable, Mapping

import numpy as np

from sketchretrieval.errors import InputError
from sketchretrieval.geometry.fingerprint import Fingerprint
from sketchretrieval.methods.record import TABLES
from sketchretrieval.store import blobs
from sketchretrieval.store.blobs import Blob, DamagedBlob


class NotInIndex(InputError):
    """An update has removed a shape since the caller saw it."""


def encode(record: Mapping[str, np.ndarray]) -> dict[str, Blob]:
    """`lines` comes compressed. The searched tables shrink little, and a search reads hundreds of them."""
    return {name: blobs.encode(np.asarray(array), name not in (*TABLES, "lines")) for name, array in record.items()}


def save(db: sqlite3.Connection, shape: int, record: Mapping[str, Blob]) -> None:
    rows = [(shape, name, *blob) for name, blob in record.items()]
    db.executemany("INSERT OR REPLACE INTO arrays VALUES (?, ?, ?, ?, ?)", rows)


def load(db: sqlite3.Connection, shape: int) -> dict[str, Blob]:
    """A whole record as it is stored, checked."""
    rows = db.execute("SELECT name, form, checksum, data FROM arrays WHERE shape = ?", (shape,))
    return {name: blobs.checked(*blob) for name, *blob in rows}


def array(db: sqlite3.Connection, shape: int, name: str) -> np.ndarray:
    row = db.execute("SELECT form, checksum, data FROM arrays WHERE shape = ? AND name = ?", (shape, name)).fetchone()
    if row:
        return blobs.decode(*row)
    if not db.execute("SELECT 1 FROM shapes WHERE shape = ?", (shape,)).fetchone():
        raise NotInIndex("That part is no longer in the index.")
    if db.execute("SELECT 1 FROM arrays WHERE name = ?", (name,)).fetchone():
        raise DamagedBlob("an array is missing")
    raise KeyError(name)


def arrays(db: sqlite3.Connection, shapes: np.ndarray, name: str) -> list[np.ndarray]:
    return [array(db, shape, name) for shape in shapes.tolist()]


def fingerprint(db: sqlite3.Connection, shape: int) -> Fingerprint:
    grid, (size, twist) = array(db, shape, "fingerprint"), array(db, shape, "fingerprint axes")
    key, exact, volume = db.execute("SELECT key, exact, volume FROM shapes WHERE shape = ?", (shape,)).fetchone()
    return Fingerprint(key, bool(exact), volume, size, twist, grid)


def ids(rows: Iterable[tuple[int]]) -> np.ndarray:
    """The ids that a query selects, ascending and each once."""
    return np.unique(np.fromiter((row[0] for row in rows), np.int64))


def sweep(db: sqlite3.Connection, condition: str, *parameters: object) -> None:
    """Delete the shapes that meet a condition and belong to no part."""
    unused = f"SELECT shape FROM shapes WHERE {condition} AND shape NOT IN (SELECT shape FROM parts)"
    found = db.execute(unused, parameters).fetchall()
    db.executemany("DELETE FROM arrays WHERE shape = ?", found)
    db.executemany("DELETE FROM shapes WHERE shape = ?", found)
