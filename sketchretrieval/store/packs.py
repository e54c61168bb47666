"""Inverted lists for large libraries. They hold only short rows, and can be made again from the records.

A pack covers a fixed set of shapes. Newer shapes are searched exhaustively until there are enough for another pack,
which takes in the packs of no more than twice its size, so that a library has few and each shape is seldom repacked.
"""

import json
import sqlite3
from dataclasses import dataclass

import numpy as np

from sketchretrieval.methods.record import KEYS, TABLES
from sketchretrieval.search.nearest import Quantiser, Table, leaders
from sketchretrieval.store import blobs, records
from sketchretrieval.store.blobs import DamagedBlob
from sketchretrieval.store.database import Store

LOOSE = 800  # Shapes outside any pack.
SAMPLE = 150_000  # Rows from which the centres are learned.
SAMPLED_SHAPES = 4000
CHUNK = 400  # Shapes in memory at a time.
VISITED = 45  # A search reads so many short rows from a pack, times the root of the number that it holds.
TRIED = 8  # Of the queries, each list is scored with those that are nearest to its centre.


@dataclass(frozen=True)
class Pack:
    number: int
    shapes: np.ndarray
    quantisers: dict[str, Quantiser]
    sizes: dict[str, np.ndarray]  # Rows in each list.
    radii: dict[str, np.ndarray]

    @classmethod
    def load(cls, db: sqlite3.Connection, number: int) -> "Pack":
        quantisers = {
            name: Quantiser(*(_array(db, number, f"{KEYS[name]} {x}") for x in Quantiser._fields)) for name in TABLES
        }
        sizes, radii = ({name: _array(db, number, f"{KEYS[name]} {x}") for name in TABLES} for x in ("sizes", "radii"))
        return cls(number, _array(db, number, "shapes"), quantisers, sizes, radii)

    def candidates(
        self, db: sqlite3.Connection, name: str, queries: np.ndarray, count: int, allowed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The `count` allowed shapes with the best estimated products, and those estimates."""
        quantiser, sizes = self.quantisers[name], self.sizes[name]
        # A filter leaves fewer rows in each list, so more lists are needed.
        wanted = VISITED * np.sqrt(sizes.sum() / max(allowed.mean(), 0.1))
        lists, biases = quantiser.visits(queries, sizes, self.radii[name], int(wanted))
        short, tried = quantiser.shorten(queries), np.argsort(-biases, axis=1)[:, :TRIED]
        rows = db.execute(
            "SELECT key, owners, codes FROM json_each(?) CROSS JOIN lists ON pack = ? AND name = ? AND list = value",
            (json.dumps(lists.tolist()), self.number, name),
        )
        owners, estimates = [], []
        for at, own, codes in rows:
            size = sizes[lists[at]]
            if len(own) != 4 * size or len(codes) != size * short.shape[1]:
                raise DamagedBlob("an inverted list has the wrong length")
            products = short[tried[at]] @ np.frombuffer(codes, np.int8).reshape(size, -1).astype(np.float32).T
            estimates.append((products + biases[at, tried[at], None]).max(axis=0))
            owners.append(own)
        if len(owners) < len(lists):
            raise records.NotInIndex("The index changed during the search.")
        best = np.full(len(self.shapes), -np.inf, np.float32)
        if owners:
            np.maximum.at(best, np.frombuffer(b"".join(owners), np.int32) % len(best), np.concatenate(estimates))
        found = leaders(np.where(allowed, best, -np.inf), count)
        return self.shapes[found], best[found]


def numbers(db: sqlite3.Connection) -> list[int]:
    """The packs that are whole, and made from today's descriptors."""
    query = "SELECT pack FROM packs JOIN pack_arrays USING (pack) WHERE ready AND name IN (?, ?)"
    names = [f"{KEYS[name]} sizes" for name in TABLES]
    return records.ids(db.execute(f"{query} GROUP BY pack HAVING count(*) = 2", names)).tolist()


def drop_absent(db: sqlite3.Connection) -> None:
    """Take the rows of the shapes that are gone out of the lists, where a search only passes over them."""
    _delete_unusable(db)
    live = records.ids(db.execute("SELECT shape FROM parts"))
    for number in numbers(db):
        alive = np.isin(_array(db, number, "shapes"), live)
        for name in () if alive.all() else TABLES:
            sizes = _array(db, number, f"{KEYS[name]} sizes").copy()
            for at in np.flatnonzero(sizes).tolist():
                where, place = "WHERE pack = ? AND name = ? AND list = ?", (number, name, at)
                owners, codes = db.execute(f"SELECT owners, codes FROM lists {where}", place).fetchone()
                owners, codes = np.frombuffer(owners, np.int32), np.frombuffer(codes, np.int8).reshape(sizes[at], -1)
                kept = alive[owners]
                if not kept.all():
                    sizes[at], row = kept.sum(), (owners[kept].tobytes(), codes[kept].tobytes(), *place)
                    db.execute(f"UPDATE lists SET owners = ?, codes = ? {where}", row)
            _save(db, number, {f"{KEYS[name]} sizes": sizes})


def plan(db: sqlite3.Connection) -> tuple[np.ndarray, list[int]] | None:
    """The shapes of the next pack and the packs that it replaces, if one is due."""
    live = records.ids(db.execute("SELECT shape FROM parts"))
    packed = {number: _array(db, number, "shapes") for number in numbers(db)}
    alive = {number: shapes[np.isin(shapes, live)] for number, shapes in packed.items()}
    shapes = np.setdiff1d(live, np.concatenate([live[:0], *alive.values()]))
    replaced = [number for number in packed if 2 * len(alive[number]) < len(packed[number])]
    for name in TABLES if len(shapes) >= LOOSE else ():  # Those of an older edition wait until they are made again.
        shapes = np.intersect1d(shapes, records.shapes_with(db, KEYS[name]))
    if len(shapes) < LOOSE and not replaced:
        return None
    for number in sorted(alive, key=lambda number: len(alive[number])):
        if number in replaced or len(alive[number]) <= 2 * len(shapes):
            shapes = np.union1d(shapes, alive[number])
            replaced.append(number)
    return shapes, replaced


def build(store: Store) -> None:
    """Make the pack that is due, if any. It becomes visible in one step, when it is whole."""
    with store.reading() as db:
        due = plan(db)
    if due is None:
        return
    shapes, replaced = due
    with store.writing(visible=False) as db:
        _delete_unusable(db)
        number = db.execute("INSERT INTO packs (ready) VALUES (0)").lastrowid or 0
        _save(db, number, {"shapes": shapes})
    worthwhile = len(shapes) >= LOOSE
    for name in TABLES if worthwhile else ():
        _build_lists(store, number, name, shapes)
    with store.writing() as db:
        db.execute("UPDATE packs SET ready = 1 WHERE pack = ?", (number,))
        _delete(db, [(old,) for old in (replaced if worthwhile else [*replaced, number])])


def _build_lists(store: Store, number: int, name: str, shapes: np.ndarray) -> None:
    with store.reading() as db:
        quantiser = _train(db, name, shapes)
        count = len(quantiser.centres)
        chunks = []
        for start in range(0, len(shapes), CHUNK):
            table = Table(shapes[start : start + CHUNK], records.arrays(db, shapes[start : start + CHUNK], KEYS[name]))
            owners = np.repeat(np.arange(start, start + len(table.sizes), dtype=np.int32), table.sizes)
            lists, codes = quantiser.encode(table.rows)
            order = np.argsort(lists, kind="stable")
            bounds = np.searchsorted(lists[order], np.arange(count + 1, dtype=np.int32))
            chunks.append((bounds, owners[order], codes[order]))
    sizes, radii = np.zeros(count, np.int64), np.zeros(count, np.float32)
    for first in range(0, count, 128):  # Short transactions, so that the journal stays small.
        with store.writing(visible=False) as db:
            for at in range(first, min(first + 128, count)):
                owners = np.concatenate([owners[bounds[at] : bounds[at + 1]] for bounds, owners, _ in chunks])
                codes = np.concatenate([codes[bounds[at] : bounds[at + 1]] for bounds, _, codes in chunks])
                sizes[at], radii[at] = len(owners), quantiser.radius(codes)
                db.execute(
                    "INSERT INTO lists VALUES (?, ?, ?, ?, ?)", (number, name, at, owners.tobytes(), codes.tobytes())
                )
    arrays: dict[str, np.ndarray] = {**quantiser._asdict(), "sizes": sizes, "radii": radii}
    with store.writing(visible=False) as db:
        _save(db, number, {f"{KEYS[name]} {field}": array for field, array in arrays.items()})


def _train(db: sqlite3.Connection, name: str, shapes: np.ndarray) -> Quantiser:
    random = np.random.default_rng(0)
    chosen = np.sort(random.permutation(shapes)[:SAMPLED_SHAPES])
    sample, total = [], 0
    for shape in chosen.tolist():
        rows = records.array(db, shape, KEYS[name])
        sample.append(rows[random.permutation(len(rows))[: SAMPLE // len(chosen) + 1]])
        total += len(rows)
    return Quantiser.train(np.concatenate(sample), total * len(shapes) // len(chosen))


def _array(db: sqlite3.Connection, number: int, name: str) -> np.ndarray:
    row = db.execute(
        "SELECT form, checksum, data FROM pack_arrays WHERE pack = ? AND name = ?", (number, name)
    ).fetchone()
    if row is None:
        raise DamagedBlob("an array of the inverted lists is missing")
    return blobs.decode(*row)


def _save(db: sqlite3.Connection, number: int, arrays: dict[str, np.ndarray]) -> None:
    rows = [(number, name, *blobs.encode(array, compress=False)) for name, array in arrays.items()]
    db.executemany("INSERT OR REPLACE INTO pack_arrays VALUES (?, ?, ?, ?, ?)", rows)


def _delete_unusable(db: sqlite3.Connection) -> None:
    usable = numbers(db)
    _delete(db, [row for row in db.execute("SELECT pack FROM packs").fetchall() if row[0] not in usable])


def _delete(db: sqlite3.Connection, packs: list[tuple[int]]) -> None:
    for table in ("lists", "pack_arrays", "packs"):
        db.executemany(f"DELETE FROM {table} WHERE pack = ?", packs)
