"""Shapes' records in the store."""

import json
import sqlite3
from collections.abc import Iterable, Mapping

import numpy as np

from sketchretrieval.errors import InputError
from sketchretrieval.methods.record import INDEXED, KEYS, TABLES
from sketchretrieval.store import blobs
from sketchretrieval.store.blobs import Blob


class NotInIndex(InputError):
    """An update has removed a shape since the caller saw it."""

    code = "not in index"


class Outdated(InputError):
    """A shape was indexed by a version that did not make this array."""

    code = "outdated"


def encode(record: Mapping[str, np.ndarray]) -> dict[str, Blob]:
    """`lines` comes compressed. The searched tables shrink little, and a search reads hundreds of them."""
    return {
        KEYS.get(name, name): blobs.encode(np.asarray(array), name not in (*TABLES, "lines"))
        for name, array in record.items()
    }


def decode(stored: Mapping[str, Blob]) -> dict[str, np.ndarray]:
    """The arrays of today's descriptors that a stored record holds, by name."""
    return {name: blobs.decode(*stored[key]) for name, key in KEYS.items() if key in stored}


def is_whole(stored: Mapping[str, Blob]) -> bool:
    return all(KEYS[name] in stored for name in INDEXED)


def outdated(db: sqlite3.Connection) -> np.ndarray:
    """The shapes that lack an array which indexing makes today."""
    held = "SELECT count(*) FROM json_each(?) CROSS JOIN arrays ON arrays.shape = shapes.shape AND name = value"
    keys = [KEYS[name] for name in INDEXED]
    return ids(db.execute(f"SELECT shape FROM shapes WHERE ready AND ({held}) < ?", (json.dumps(keys), len(keys))))


def shapes_with(db: sqlite3.Connection, key: str) -> np.ndarray:
    return ids(db.execute("SELECT shape FROM shapes JOIN arrays USING (shape) WHERE name = ?", (key,)))


def save(db: sqlite3.Connection, shape: int, record: Mapping[str, Blob]) -> None:
    """Store arrays, in place of any other editions of them."""
    names = [(shape, key.partition("@")[0]) for key in record]
    db.executemany("DELETE FROM arrays WHERE shape = ?1 AND (name = ?2 OR name BETWEEN ?2 || '@' AND ?2 || 'A')", names)
    db.executemany("INSERT INTO arrays VALUES (?, ?, ?, ?, ?)", [(shape, key, *blob) for key, blob in record.items()])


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
    raise Outdated("This needs an index made by this version; update the library.")


def arrays(db: sqlite3.Connection, shapes: np.ndarray, name: str) -> list[np.ndarray]:
    return [array(db, shape, name) for shape in shapes.tolist()]


def ids(rows: Iterable[tuple[int]]) -> np.ndarray:
    """The ids that a query selects, ascending and each once."""
    return np.unique(np.fromiter((row[0] for row in rows), np.int64))


def drop(db: sqlite3.Connection, shape: int) -> None:
    sweep(db, "shape = ?", shape)


def sweep(db: sqlite3.Connection, condition: str, *parameters: object) -> None:
    """Delete the shapes that meet a condition and belong to no part."""
    unused = f"SELECT shape FROM shapes WHERE {condition} AND shape NOT IN (SELECT shape FROM parts)"
    found = db.execute(unused, parameters).fetchall()
    db.executemany("DELETE FROM arrays WHERE shape = ?", found)
    db.executemany("DELETE FROM shapes WHERE shape = ?", found)
