import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchretrieval import Library
from sketchretrieval.methods.record import TABLES
from sketchretrieval.search.nearest import Table
from sketchretrieval.store import packs, records, snapshot
from sketchretrieval.store.database import Store


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.integers(1, 400), st.integers(1, 35), st.integers(0, 99))
def test_an_exhaustive_search_equals_the_plain_product(dims, count, seed):
    random = np.random.default_rng(seed)
    arrays = [random.integers(-128, 128, (rows, dims), dtype=np.int8) for rows in random.integers(0, 20, 12)]
    queries, allowed = random.integers(-127, 128, (count, dims)), random.random(12) < 0.8
    hits = Table(np.arange(12) * 3, arrays).nearest(queries, 5, allowed)
    best = [(-(rows @ queries.T).max(), 3 * at) for at, rows in enumerate(arrays) if allowed[at] and len(rows)]
    assert list(zip(-hits.score, hits.shape, strict=True)) == sorted(best)[:5]
    assert [arrays[shape // 3][row] @ queries[query] for shape, row, query, _ in zip(*hits, strict=True)] == list(
        hits.score
    )


class Vectors:
    """A store of made-up records: 20 rows each, scattered around 300 points of a 24-dimensional subspace."""

    def __init__(self, folder, home):
        self.library, self.random = Library(folder, home), np.random.default_rng(0)
        self.store = Store(self.library.home.store_of(self.library.folder))
        self.centres, self.basis = self.random.normal(size=(300, 24)), self.random.normal(size=(24, 160))
        self.rows = {}

    def draw(self, count):
        near = self.centres[self.random.integers(0, 300, count)] + 0.4 * self.random.normal(size=(count, 24))
        rows = near @ self.basis + 0.3 * self.random.normal(size=(count, 160))
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    def add(self, count):
        with self.store.writing() as db:
            for _ in range(count):
                shape = db.execute("INSERT INTO shapes (shape, ready) VALUES (?, 1)", (len(self.rows) + 1,)).lastrowid
                self.rows[shape] = np.rint(self.draw(20) * 300).astype(np.int8)
                records.save(db, shape, records.encode(dict.fromkeys(TABLES, self.rows[shape])))
                db.execute("INSERT INTO parts (shape) VALUES (?)", (shape,))
        packs.build(self.store)

    def remove(self, shapes):
        with self.store.writing() as db:
            db.executemany("DELETE FROM parts WHERE shape = ?", [(shape,) for shape in shapes])
            records.sweep(db, "1")
        self.rows = {shape: rows for shape, rows in self.rows.items() if shape not in shapes}
        packs.build(self.store)

    def packs(self):
        with self.store.reading() as db:
            return [len(packs.Pack.load(db, number).shapes) for number in packs.numbers(db)]

    def recall(self, among=None):
        shapes = np.array(list(self.rows) if among is None else among)
        rows, found = np.array([self.rows[shape] for shape in shapes], np.float32), []
        for _ in range(15):
            queries = self.draw(8)
            scores = (rows @ queries.T).max(axis=(1, 2))
            hits = self.library.index.nearest(TABLES[0], queries, 10, among)
            assert hits.score == pytest.approx(scores[np.searchsorted(shapes, hits.shape)], abs=0.05)
            found.append(np.isin(shapes[np.argsort(-scores)[:10]], hits.shape).mean())
        return np.mean(found)


def test_packs_grow_and_shrink_with_the_library_and_find_what_a_scan_finds(folder, home, monkeypatch):
    for name, value in {"LOOSE": 300, "SAMPLE": 8000}.items():
        monkeypatch.setattr(packs, name, value)
    monkeypatch.setattr(snapshot, "FEW", 100)
    vectors = Vectors(folder, home)
    for added, sizes in ((200, []), (800, [1000]), (300, [1000, 300]), (50, [1000, 300]), (250, [1600])):
        vectors.add(added)
        assert vectors.packs() == sizes
        assert vectors.recall() >= 0.98
    assert vectors.recall(np.arange(1, 1600, 3)) >= 0.98
    assert vectors.recall(np.arange(1, 1600, 30)) == 1
    for removed, sizes in ((range(1, 300), [1600]), (range(300, 1001), [600]), (range(1001, 1501), [])):
        vectors.remove(removed)
        assert vectors.packs() == sizes
        assert vectors.recall() >= 0.98
