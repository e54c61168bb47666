"""A library's vocabulary, and the word counts of its shapes.

The vocabulary is a file among the user's settings. The counts are a cache in SQLite: an entry that is missing, damaged
or from another vocabulary is counted again. None is held in memory, so a large library costs time and no more.
"""

import os
import sqlite3
import uuid
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary
from zipfile import BadZipFile

import numpy as np

from sketchretrieval.methods.liu import markov, rings
from sketchretrieval.methods.liu.vocabulary import Vocabulary, learn
from sketchretrieval.methods.papers import key_images
from sketchretrieval.search.index import Choice, Index
from sketchretrieval.sketch.frame import frame
from sketchretrieval.sketch.sketch import Sketch

FORMAT = 1
SETTLED = 5000  # A vocabulary learned from this many shapes is never outgrown.
A_FEW = 5
_DRAWINGS = 1000
_BATCH = 64
_TABLES = """
CREATE TABLE IF NOT EXISTS counts (shape INTEGER, vocabulary INTEGER, checksum INTEGER, data BLOB);
CREATE UNIQUE INDEX IF NOT EXISTS counts_by_shape ON counts (vocabulary, shape);
"""


class _Learned(NamedTuple):
    vocabulary: Vocabulary
    shapes: int  # How many the library had.
    newest: int  # The greatest of their ids.


class WordIndex:
    """The word counts of the shapes of `index`. Safe to use from several threads and processes."""

    def __init__(self, index: Index, vocabulary: Vocabulary, cache: Path) -> None:
        self.index = index
        self.vocabulary = vocabulary
        self._cache = cache
        self._name = zlib.crc32(vocabulary.words.tobytes())
        self._row = np.dtype([("view", "<i2"), ("vector", "u1", (len(vocabulary.words),))])
        self._drawn: WeakKeyDictionary[Sketch, np.ndarray] = WeakKeyDictionary()
        self._profile: tuple[Sequence[Choice], np.ndarray | None] = ((), None)

    def entries(self, shapes: np.ndarray) -> list[np.ndarray]:
        """For each of a few hundred shapes at most, a row for each representative view: its `view` and `vector`."""
        ids = [int(shape) for shape in shapes]
        marks = ", ".join("?" * len(ids))
        query = f"SELECT shape, checksum, data FROM counts WHERE vocabulary = ? AND shape IN ({marks})"
        found = {}
        with self._database() as database:
            for shape, checksum, data in database.execute(query, (self._name, *ids)):
                if isinstance(data, bytes) and zlib.crc32(data) == checksum:
                    found[shape] = data
        missing = {shape: self._count(shape) for shape in ids if shape not in found}
        if missing:
            with self._database() as database:
                database.executescript(_TABLES)
                rows = [(shape, self._name, zlib.crc32(data), data) for shape, data in missing.items()]
                database.executemany("INSERT OR REPLACE INTO counts VALUES (?, ?, ?, ?)", rows)
        return [np.frombuffer(found.get(shape) or missing[shape], self._row) for shape in ids]

    def refresh(self) -> np.ndarray:
        """Forget the shapes that are gone, and return those that are not counted yet."""
        known = np.empty(0, np.int64)
        with self._database() as database:
            rows = database.execute("SELECT shape FROM counts WHERE vocabulary = ?", (self._name,))
            known = np.fromiter((shape for (shape,) in rows), np.int64)
            gone = [(self._name, shape) for shape in np.setdiff1d(known, self.index.shapes).tolist()]
            if gone:
                database.executemany("DELETE FROM counts WHERE vocabulary = ? AND shape = ?", gone)
            if not len(known):
                database.execute("DELETE FROM counts WHERE vocabulary != ?", (self._name,))
        return np.setdiff1d(self.index.shapes, known)

    def count(self, shapes: np.ndarray) -> None:
        """Count shapes ahead of the search that would."""
        for start in range(0, len(shapes), _BATCH):
            self.entries(shapes[start : start + _BATCH])

    def important(self, history: Sequence[Choice]) -> np.ndarray | None:
        """The mask of the words that matter to the user with this history, or None if it is empty."""
        if not history:
            return None
        seen, mask = self._profile
        if history is not seen:
            counts = np.sum([self._words_of(choice.sketch) for choice in history[-markov.LATEST :]], axis=0)
            mask = markov.important(counts, self.vocabulary.transitions)
            self._profile = history, mask
        return mask

    def _words_of(self, sketch: Sketch) -> np.ndarray:
        if sketch not in self._drawn:
            self._drawn[sketch] = self.vocabulary.counts([frame(sketch.strokes)])[0].astype(np.int16)
        return self._drawn[sketch]

    def _count(self, shape: int) -> bytes:
        views = self.index.array(shape, "key_views")
        rows = np.empty(len(views), self._row)
        rows["view"] = views
        vectors = self.vocabulary.vectors(self.vocabulary.counts(key_images(partial(self.index.array, shape))))
        rows["vector"] = np.rint(vectors * (255 / np.maximum(vectors.max(axis=1, keepdims=True), 1e-9)))
        return rows.tobytes()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """A transaction. If it fails, as on a full disk, the counts are only not kept."""
        self._cache.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._cache, timeout=10)) as database:
            try:
                with database:
                    yield database
            except sqlite3.DatabaseError as error:
                damaged = error.sqlite_errorcode & 255 in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
            else:
                return
        if damaged:
            with suppress(OSError):
                self._cache.unlink()


def open_words(index: Index, config_folder: Path, data_folder: Path) -> WordIndex:
    """The word index of a library, with a vocabulary that fits it. Both folders belong to that library alone."""
    path = config_folder / f"vocabulary-{FORMAT}.npz"
    learned = _load(path)
    if not len(index.shapes):
        vocabulary = Vocabulary(np.zeros((1, rings.BINS), np.float32), np.ones(1, np.float32))
    elif learned is None or _outgrown(learned, index.shapes):
        vocabulary = learn(_drawings(index))
        _save(path, _Learned(vocabulary, len(index.shapes), int(index.shapes[-1])))
    else:
        vocabulary = learned.vocabulary
    return WordIndex(index, vocabulary, data_folder / f"vectors-{FORMAT}.sqlite")


def _outgrown(learned: _Learned, shapes: np.ndarray) -> bool:
    """Whether the shapes that came later outnumber those learned from."""
    later = max(int(np.count_nonzero(shapes > learned.newest)), len(shapes) - learned.shapes)
    return learned.shapes < SETTLED and later > max(learned.shapes, A_FEW)


def _drawings(index: Index) -> list[np.ndarray]:
    """An even sample of the representative views, in an order that does not depend on which file was read first."""
    shapes = index.shapes[:: (len(index.shapes) - 1) // _DRAWINGS + 1]
    drawings: list[np.ndarray] = []
    for shape in shapes.tolist():
        images = key_images(partial(index.array, shape))
        order = np.random.default_rng(np.count_nonzero(images)).permutation(len(images))
        drawings.extend(images[order[: _DRAWINGS // len(shapes)]])
    return sorted(drawings, key=lambda image: zlib.crc32(image.tobytes()))


def _load(path: Path) -> _Learned | None:
    try:
        with open(path, "rb") as file, np.load(file) as saved:
            return _Learned(Vocabulary(saved["words"], saved["idf"]), int(saved["shapes"]), int(saved["newest"]))
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None


def _save(path: Path, learned: _Learned) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial_file = path.with_name(f"{uuid.uuid4().hex}.npz")
    try:
        words, idf = learned.vocabulary.words, learned.vocabulary.idf
        np.savez(partial_file, words=words, idf=idf, shapes=learned.shapes, newest=learned.newest)
        os.replace(partial_file, path)
    finally:
        partial_file.unlink(missing_ok=True)
