"""What is worked out from all the records, by a worker, after an update."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sketchretrieval.methods import rankers
from sketchretrieval.sketch.sketch import Sketch
from sketchretrieval.store import packs
from sketchretrieval.store.catalogue import Unsaved
from sketchretrieval.store.database import Store
from sketchretrieval.store.home import Home
from sketchretrieval.store.snapshot import Snapshot

if TYPE_CHECKING:
    from sketchretrieval.methods.liu.words import WordIndex


def words(index: Snapshot, home: Home, folder: Path) -> "WordIndex":
    """Liu's vocabulary and histograms, for the library whose own index is, or would be, in `folder`."""

    def load() -> "WordIndex":
        from sketchretrieval.methods.liu.words import open_words

        return open_words(index, home.vocabulary_of(folder), folder)

    return index.once("words", load)


def pack(folder: Path) -> None:
    packs.build(Store(folder))


def complete(folder: Path, home: Home) -> np.ndarray:
    """Make the pack and the vocabulary that are due, and return the shapes whose words are still to `count`.

    Also searches once, so that the first real search finds its kernels compiled.
    """
    pack(folder)
    index = _index(folder)
    if not len(index.shapes):
        return index.shapes
    square = Sketch([[(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]])
    rankers.rank(index, square, 1, among=index.shapes[:1], words=lambda: words(index, home, folder))
    return words(index, home, folder).refresh()


def count(folder: Path, home: Home, shapes: np.ndarray) -> None:
    words(_index(folder), home, folder).count(shapes)


def _index(folder: Path) -> Snapshot:
    store = Store(folder)
    with store.reading() as db:
        return Snapshot(store, db, Unsaved(), None)
