"""Greatest products of queries with int8 rows: exactly, and through inverted lists of shortened rows.

The lists follow Jegou, Douze and Schmid's inverted file. Rows are grouped around centres, and each is kept as the
leading principal components of its difference from its centre. A query visits the lists with the best centres and
estimates its product with their rows; the caller then scores the best few shapes exactly.
"""

import math
import warnings
from typing import NamedTuple

import numpy as np

from sketchretrieval.search.index import Hits

SHORT = 0.3  # The share of a row's components that is kept.
REACH = 0.4  # How much of a list's radius its best row gains on its centre; measured on sketches.
ROUNDS = 8  # Of k-means.
BLOCK = 200_000  # Components that are made floats at a time, few enough to stay in the processor's cache.


class Table:
    """The rows of some shapes, end to end."""

    def __init__(self, shapes: np.ndarray, arrays: list[np.ndarray]) -> None:
        self.shapes = shapes
        self.rows = np.concatenate(arrays)
        self.sizes = np.array([len(array) for array in arrays])

    def nearest(self, queries: np.ndarray, count: int, allowed: np.ndarray) -> Hits:
        """An exhaustive search of the shapes that `allowed` marks."""
        chosen = np.flatnonzero(allowed & (self.sizes > 0))
        if not len(chosen):
            return merge([], count)
        sizes = self.sizes[chosen]
        rows = self.rows if sizes.sum() == len(self.rows) else self.rows[np.repeat(allowed, self.sizes)]
        found, starts = _products(rows, queries), np.cumsum(sizes) - sizes
        by_row = found.max(axis=0)
        scores = np.maximum.reduceat(by_row, starts)
        best = leaders(scores, count)
        row = np.array([by_row[starts[i] : starts[i] + sizes[i]].argmax() for i in best.tolist()], np.int64)
        return Hits(self.shapes[chosen[best]], row, found[:, starts[best] + row].argmax(axis=0), scores[best])


def _products(rows: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The (queries, rows) products with int8 rows."""
    step = BLOCK // rows.shape[1] + 1
    found, floats = np.empty((len(queries), len(rows)), np.float32), np.empty((step, rows.shape[1]), np.float32)
    columns = np.ascontiguousarray(queries.T, np.float32)
    for start in range(0, len(rows), step):
        block = floats[: len(rows) - start]
        block[:] = rows[start : start + step]
        found[:, start : start + step] = (block @ columns).T
    return found


def leaders(score: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` greatest finite scores, best first, and in their order where they are equal."""
    found = np.flatnonzero(score > -np.inf)
    if len(found) > count > 0:
        found = found[score[found] >= np.partition(score[found], -count)[-count]]
    return found[np.argsort(-score[found], kind="stable")[:count]]


def merge(found: list[Hits], count: int) -> Hits:
    """The best of several searches over different shapes."""
    if not found:
        none = np.zeros(0, np.int64)
        return Hits(none, none, none, none.astype(np.float32))
    joined = Hits(*map(np.concatenate, zip(*found, strict=True)))
    order = np.lexsort((joined.shape, -joined.score))[:count]
    return Hits(*(column[order] for column in joined))


class Quantiser(NamedTuple):
    """Centres in two levels, so that placing a row takes two small comparisons, and the basis of the short rows."""

    branches: np.ndarray  # (b, dims)
    centres: np.ndarray  # (b * leaves, dims)
    basis: np.ndarray  # (dims, short), scaled so that short rows fill a byte.

    @classmethod
    def train(cls, sample: np.ndarray, total: int) -> "Quantiser":
        """Learn from a sample of `total` rows."""
        fan = int(np.clip(1.5 * total**0.25, 2, 64))
        short = min(sample.shape[1], 16 * math.ceil(SHORT * sample.shape[1] / 16))
        random = np.random.default_rng(0)
        rows = sample.astype(np.float32)
        branches = _kmeans(rows[:: max(len(rows) // (200 * fan), 1)], fan, random)
        branch = _closest(rows, branches)
        groups = [rows[branch == number] for number in range(fan)]
        leaves = [_kmeans(group if len(group) else branches, fan, random) for group in groups]
        residuals = np.concatenate(
            [group - own[_closest(group, own)] for group, own in zip(groups, leaves, strict=True)]
        )
        variances, vectors = np.linalg.eigh((residuals.T @ residuals).astype(np.float64) / len(residuals))
        spread = np.sqrt(np.maximum(variances[::-1][:short], 1e-3))
        basis = vectors[:, ::-1][:, :short] * (127 / 6 / spread)
        return cls(branches, np.concatenate(leaves), basis.astype(np.float32))

    def encode(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's list and its short form."""
        values = rows.astype(np.float32)
        fan = len(self.branches)
        branch = _closest(values, self.branches)
        lists = np.empty(len(rows), np.int32)
        for number in range(fan):
            chosen = np.flatnonzero(branch == number)
            lists[chosen] = number * fan + _closest(values[chosen], self.centres[number * fan : (number + 1) * fan])
        codes = values @ self.basis - (self.centres @ self.basis)[lists]
        return lists, np.clip(np.rint(codes), -127, 127).astype(np.int8)

    def shorten(self, queries: np.ndarray) -> np.ndarray:
        """Queries whose product with a short row estimates theirs with the row's difference from its centre."""
        return queries @ (self.basis / np.square(self.basis).sum(axis=0))

    def radius(self, codes: np.ndarray) -> float:
        """How far the short rows of a list typically lie from its centre."""
        squares = np.square(codes[:: len(codes) // 100 + 1], dtype=np.float32) @ (1 / np.square(self.basis).sum(axis=0))
        return float(np.sqrt(squares.mean())) if len(codes) else 0.0

    def visits(
        self, queries: np.ndarray, sizes: np.ndarray, radii: np.ndarray, rows: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The most promising lists, enough to hold `rows` rows, and the (lists, queries) products of their centres."""
        products = self.centres @ queries.T
        order = np.argsort(-products.max(axis=1) - REACH * np.linalg.norm(queries, axis=1).max() * radii)
        order = order[sizes[order] > 0]
        chosen = np.sort(order[: np.searchsorted(np.cumsum(sizes[order]), rows) + 1])
        return chosen, products[chosen]


def _closest(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    products = rows @ centres.T
    products -= np.square(centres).sum(axis=1) / 2
    return products.argmax(axis=1)


def _kmeans(rows: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    from scipy.cluster.vq import kmeans2  # Slow to import, and a search does not need it.

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")
        return kmeans2(rows, rows[random.choice(len(rows), count, replace=len(rows) < count)], ROUNDS, minit="matrix")[
            0
        ]
