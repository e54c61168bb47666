"""Ranking by visual words, weighted by tf-idf and by the user's profile (Liu 2013, III.D and eq. 2).

Departures. A sketch is sampled in several orientations, which evens out where the Halton points fall, and is also tried
longer and shorter, since hands miss proportions. A cosine over an empty set of words is 0, and with no history there is
one plain cosine. A part scores as its best view.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from sketchretrieval.methods.liu import rings
from sketchretrieval.methods.liu.descriptor import key_images
from sketchretrieval.methods.liu.word_index import WordIndex, open_words
from sketchretrieval.methods.ordering import Comparison, compare_all, ranking
from sketchretrieval.search.index import Choice, Index, Ranked
from sketchretrieval.search.query import Query, Scope
from sketchretrieval.sketch.frame import frame, orient

W = 0.2
SQUEEZES = ((1, 1), (0.85, 1), (1, 0.85))  # Of the length and the width of the sketch's box.
_TURNS = (0, 2, 4, 6)


def rank_sketch(index: Index, query: Query, scope: Scope) -> list[Ranked]:
    assert query.sketch
    compare = _sketch_comparison(open_words(index), frame(query.sketch.strokes), scope.history)
    return ranking(compare, index, scope.top, scope.among)


def rank_model(index: Index, query: Query, scope: Scope) -> list[Ranked]:
    """A 3D model's matches are ranked by their mean rank over its representative views."""
    assert query.model
    words = open_words(index)
    queries = words.vocabulary.vectors(words.vocabulary.counts(key_images(query.model)))
    return ranking(_comparison(words, queries, scope.history), index, scope.top, scope.among)


def scores(words: WordIndex, image: np.ndarray, shapes: np.ndarray, history: Sequence[Choice] = ()) -> np.ndarray:
    """The similarity of each of some shapes to a sketch's line image."""
    return compare_all(_sketch_comparison(words, image, history), shapes)[0][0]


def similarity(queries: np.ndarray, views: np.ndarray, important: np.ndarray | None) -> np.ndarray:
    """Eq. 2 between (q, m) and (v, m) tf-idf vectors, as (q, v). `important` is the mask of the set I."""
    if important is None:
        return _cosines(queries, views)
    inside, outside = (
        _cosines(*(np.compress(mask, x, axis=1) for x in (queries, views))) for mask in (important, ~important)
    )
    return (1 - W) * inside + W * outside


def _cosines(queries: np.ndarray, views: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.outer(*(np.einsum("ij,ij->i", rows, rows) for rows in (queries, views))))
    return np.array([views @ query for query in queries]) / np.maximum(lengths, 1e-20)


def _squeezed(image: np.ndarray) -> Iterator[np.ndarray]:
    _, sides = rings.box(image)
    axes = sides / np.linalg.norm(sides, axis=1, keepdims=True)
    for factors in SQUEEZES:
        points = np.argwhere(image)[:, ::-1] @ (axes.T * factors @ axes)
        x, y = np.rint(points - points.min(axis=0)).astype(int).T
        squeezed = np.zeros((y.max() + 1, x.max() + 1), bool)
        squeezed[y, x] = True
        yield squeezed


def _sketch_comparison(words: WordIndex, image: np.ndarray, history: Sequence[Choice]) -> Comparison:
    counts = [words.vocabulary.counts(orient(form, turn) for turn in _TURNS).sum(axis=0) for form in _squeezed(image)]
    each = _comparison(words, words.vocabulary.vectors(np.array(counts)), history)

    def compare(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        similar, views = each(shapes)
        best = similar.argmax(axis=0)[None]
        return np.take_along_axis(similar, best, 0), np.take_along_axis(views, best, 0)

    return compare


def _comparison(words: WordIndex, queries: np.ndarray, history: Sequence[Choice]) -> Comparison:
    important = words.important(history)

    def compare(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        entries = [words.entry(shape) for shape in shapes.tolist()]
        sizes, rows = np.array([len(entry) for entry in entries]), np.concatenate(entries)
        padded = (np.cumsum(sizes) - sizes)[:, None] + np.minimum(np.arange(sizes.max()), sizes[:, None] - 1)
        by_view = similarity(queries, rows[:, 1:].astype(np.float32), important)[:, padded]
        return by_view.max(axis=2), rows[padded[np.arange(len(shapes)), by_view.argmax(axis=2)], 0]

    return compare
