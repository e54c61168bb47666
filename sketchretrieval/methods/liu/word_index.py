"""A library's vocabulary, and the word counts of its shapes. The vocabulary is a file among the user's settings."""

import os
import uuid
import zlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary
from zipfile import BadZipFile

import numpy as np

from sketchretrieval.describe.descriptor import Array, Descriptor, Record, Subject
from sketchretrieval.methods.liu import markov, rings
from sketchretrieval.methods.liu.descriptor import KEY_VIEWS, key_images
from sketchretrieval.methods.liu.vocabulary import Vocabulary, learn
from sketchretrieval.search.index import Choice, Index
from sketchretrieval.sketch.frame import frame
from sketchretrieval.sketch.sketch import Sketch

FORMAT = 1
SETTLED = 5000  # A vocabulary learned from this many shapes is never outgrown.
A_FEW = 5
_DRAWINGS = 1000


class _Learned(NamedTuple):
    vocabulary: Vocabulary
    shapes: int  # How many the library had.
    newest: int  # The greatest of their ids.


class WordIndex:
    """The word counts of the shapes of `index`: a descriptor whose version is the vocabulary."""

    def __init__(self, index: Index, vocabulary: Vocabulary) -> None:
        self.index = index
        self.vocabulary = vocabulary
        arrays = {"words": Array(np.uint8, ("representative", "the stored view to show, then each word's weight"))}
        version = 2 + zlib.crc32(vocabulary.words.tobytes())
        self._counts = Descriptor("vocabulary", version, "demand", arrays, self._count, (KEY_VIEWS,))
        self._drawn: WeakKeyDictionary[Sketch, np.ndarray] = WeakKeyDictionary()
        self._profile: tuple[Sequence[Choice], np.ndarray | None] = ((), None)

    def entry(self, shape: int) -> np.ndarray:
        return self.index.array(shape, "words", self._counts)

    def important(self, history: Sequence[Choice]) -> np.ndarray | None:
        """The mask of the words that matter to the user with this history, or None if it has no sketch."""
        seen, mask = self._profile
        if history is not seen:
            counts = [self._words_of(sketch) for sketch in [c.sketch for c in history if c.sketch][-markov.LATEST :]]
            mask = markov.important(np.sum(counts, axis=0), self.vocabulary.transitions) if counts else None
            self._profile = history, mask
        return mask

    def _words_of(self, sketch: Sketch) -> np.ndarray:
        if sketch not in self._drawn:
            self._drawn[sketch] = self.vocabulary.counts([frame(sketch.strokes)])[0].astype(np.int16)
        return self._drawn[sketch]

    def _count(self, subject: Subject) -> Record:
        vectors = self.vocabulary.vectors(self.vocabulary.counts(key_images(subject.array)))
        weights = np.rint(vectors * (255 / np.maximum(vectors.max(axis=1, keepdims=True), 1e-9)))
        return {"words": np.column_stack([subject.array("key_views"), weights]).astype(np.uint8)}


def open_words(index: Index) -> WordIndex:
    """The word index of a library, with a vocabulary that fits it."""
    return index.once("words", lambda: WordIndex(index, _vocabulary(index)))


def _vocabulary(index: Index) -> Vocabulary:
    path = index.settings / f"vocabulary-{FORMAT}.npz"
    learned = _load(path)
    if not len(index.shapes):
        vocabulary = Vocabulary(np.zeros((1, rings.BINS), np.float32), np.ones(1, np.float32))
    elif learned is None or _outgrown(learned, index.shapes):
        vocabulary = learn(_drawings(index))
        _save(path, _Learned(vocabulary, len(index.shapes), int(index.shapes[-1])))
    else:
        vocabulary = learned.vocabulary
    return vocabulary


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
