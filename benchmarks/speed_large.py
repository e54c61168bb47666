"""Libraries of any size from the perturbed descriptors of real parts, and the exhaustive scan to compare with."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from sketchretrieval.library.library import Library
from sketchretrieval.methods import rankers
from sketchretrieval.methods.record import INDEXED, KEYS, TABLES
from sketchretrieval.search.index import Hits
from sketchretrieval.search.nearest import Table, merge
from sketchretrieval.search.query import Query, Scope
from sketchretrieval.sketch.sketch import Sketch
from sketchretrieval.store import packs, records
from sketchretrieval.store.catalogue import Row
from sketchretrieval.store.database import Store
from sketchretrieval.store.snapshot import Snapshot

FAMILY = 4  # Of one real part's likenesses, so many are the sizes of a family.
BLEND = 0.3  # Of another part's row that is added to each row.


def perturb(real: Library, folder: Path, count: int) -> None:
    """Index `count` made-up parts as the library in the empty `folder`.

    Each is a real part with every searched row blended with a random row of another; other arrays are copies.
    """
    random = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    source, store = (Store(real.home.store_of(path)) for path in (real.folder, folder.resolve()))
    with source.reading() as db:
        rows = list({row.shape: row for row in map(Row._make, db.execute("SELECT * FROM parts"))}.values())
        kept = {KEYS[name] for name in INDEXED}  # Not the surfaces, which only an update reads.
        stored = [{key: blob for key, blob in records.load(db, row.shape).items() if key in kept} for row in rows]
        tables = {name: [records.array(db, row.shape, name).astype(np.float32) for row in rows] for name in TABLES}
    pools = {name: np.concatenate(arrays) for name, arrays in tables.items()}
    store.discard()
    with store.writing():
        pass
    store.close()
    with closing(sqlite3.connect(store.path)) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        for shape in range(1, count + 1):
            base = shape % len(rows)
            changed = {name: _blend(tables[name][base], pools[name], random) for name in TABLES}
            records.save(db, shape, stored[base] | records.encode(changed))
            file = b"%d/%s" % (shape, rows[base].file)
            row = rows[base]._replace(
                file=file, shape=shape, key=str(shape), family=shape // (FAMILY * len(rows)) * len(rows) + base
            )
            db.execute("INSERT INTO shapes (shape, ready, held) VALUES (?, 1, 0)", (shape,))
            db.execute("INSERT INTO files VALUES (?, 0, '', ?, '', '')", (file, str(shape)))
            db.execute(f"INSERT INTO parts VALUES ({', '.join('?' * len(row))})", row)
        db.executescript("PRAGMA journal_mode = WAL")
    packs.build(store)


def _blend(rows: np.ndarray, pool: np.ndarray, random: np.random.Generator) -> np.ndarray:
    mixed = rows + BLEND * pool[random.integers(len(pool), size=len(rows))]
    mixed *= np.sqrt(np.einsum("ij,ij->i", rows, rows) / (np.einsum("ij,ij->i", mixed, mixed) + 1e-9))[:, None]
    return np.rint(mixed).clip(-127, 127).astype(np.int8)


class Exhaustive:
    """An `Index` that scores every row: read from the store for each search, or `held` in memory whatever it takes."""

    def __init__(self, library: Library, held: bool) -> None:
        self._index: Snapshot = library.index
        self._store = Store(library.home.store_of(library.folder))
        self._held: dict[tuple[str, int], Table] | None = {} if held else None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._index, name)

    def top_ten(self, sketch: Sketch) -> set[int]:
        query = Query(sketch)
        return {ranked.shape for ranked in rankers.ranker_for(query)(self, query, Scope(10))}

    def nearest(self, name: str, queries: np.ndarray, count: int, among: np.ndarray | None = None) -> Hits:
        prepared, found = queries.astype(np.float32), []
        for start in range(0, len(self.shapes), 2000):
            shapes = self.shapes[start : start + 2000]
            table = (self._held or {}).get((name, start))
            if table is None:
                with self._store.reading() as db:
                    table = Table(shapes, records.arrays(db, shapes, name))
                if self._held is not None:
                    self._held[name, start] = table
            found.append(table.nearest(prepared, count, np.isin(shapes, shapes if among is None else among)))
        return merge(found, count)
