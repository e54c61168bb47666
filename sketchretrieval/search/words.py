"""Ranking by visual words, weighted by tf-idf and by the user's profile (Liu 2013, III.D and eq. 2).

Departures. A word's count enters by its square root. A sketch is sampled in all eight orientations, which evens out
where the Halton points fall. A cosine over an empty set of words is 0, and with no history there is one plain cosine.
A part scores as its best view.
"""

from collections.abc import Sequence

import numpy as np

from sketchretrieval.describe.papers import key_images
from sketchretrieval.search.index import Choice, Ranked, Record
from sketchretrieval.search.ordering import Comparison, compare_all, ranking
from sketchretrieval.search.word_index import WordIndex, open_words
from sketchretrieval.sketch.frame import TURNS, orient

__all__ = ["WordIndex", "open_words", "rank", "rank_similar", "scores", "similarity"]

W = 0.2


def rank(
    words: WordIndex, image: np.ndarray, top: int, history: Sequence[Choice] = (), among: np.ndarray | None = None
) -> list[Ranked]:
    """The `top` shapes for a sketch's line image."""
    return ranking(_comparison(words, _counts(words, image), history), words.index, top, among)


def rank_similar(
    words: WordIndex, record: Record, top: int, history: Sequence[Choice] = (), among: np.ndarray | None = None
) -> list[Ranked]:
    """The `top` shapes for a 3D model, by their mean rank over its representative views."""
    queries = words.vocabulary.counts(key_images(record.__getitem__))
    return ranking(_comparison(words, queries, history), words.index, top, among)


def scores(words: WordIndex, image: np.ndarray, shapes: np.ndarray, history: Sequence[Choice] = ()) -> np.ndarray:
    """The similarity of each of some shapes to a sketch's line image."""
    return compare_all(_comparison(words, _counts(words, image), history), shapes)[0][0]


def similarity(queries: np.ndarray, views: np.ndarray, idf: np.ndarray, important: np.ndarray | None) -> np.ndarray:
    """Eq. 2 between (q, m) and (v, m) word counts, as (q, v). `important` is the mask of the set I."""
    parts = [(1.0, idf)] if important is None else [(1 - W, idf * important), (W, idf * ~important)]
    counts = views.astype(np.float32)
    roots = np.sqrt(counts)
    total = np.zeros((len(queries), len(views)), np.float32)
    for share, weights in parts:
        vectors = np.sqrt(queries, dtype=np.float32) * weights
        lengths = np.outer(np.linalg.norm(vectors, axis=1), np.sqrt(counts @ weights**2))
        total += share * ((vectors * weights) @ roots.T) / np.maximum(lengths, 1e-20)
    return total


def _counts(words: WordIndex, image: np.ndarray) -> np.ndarray:
    return words.vocabulary.counts(orient(image, turn) for turn in range(TURNS)).sum(axis=0, keepdims=True)


def _comparison(words: WordIndex, queries: np.ndarray, history: Sequence[Choice]) -> Comparison:
    important = words.important(history)

    def compare(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        entries = words.entries(shapes)
        sizes = np.array([len(entry) for entry in entries])
        rows = np.concatenate(entries)
        padded = (np.cumsum(sizes) - sizes)[:, None] + np.minimum(np.arange(sizes.max()), sizes[:, None] - 1)
        by_view = similarity(queries, rows["counts"], words.vocabulary.idf, important)[:, padded]
        return by_view.max(axis=2), rows["view"][padded[np.arange(len(shapes)), by_view.argmax(axis=2)]]

    return compare
