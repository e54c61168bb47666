"""Visual words, learned from a library by affinity propagation, and their inverse document frequency (Liu 2013, III.B).

Departures. Affinity propagation is quadratic, so it runs on k-means centres of a sample of the features, with
similarity -D^2; it still chooses the number of words. The frequency of III.D counts the drawings that contain a word,
since counting its occurrences makes every weight negative, and is taken once, from the drawings learned from.
A count is shared with the neighbouring words, and the tf-idf vector enters by its square root: with 500 features among
nearly 900 words, which of two alike words a feature falls to is chance.
"""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sketchretrieval import packages
from sketchretrieval.methods.liu import rings
from sketchretrieval.methods.liu.keyframes import exemplars

CENTRES = 1000
FEATURES_A_CENTRE = 12
PREFERENCE = 0.2  # The quantile of the centres' distances to their nearest that a further word has to save.
SHARING = 0.6  # The squared distance at which a share falls to 1 / e, in usual gaps between two words.


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """`words` (m, rings.BINS) are ring features, and `idf` (m,) their weights."""

    words: np.ndarray
    idf: np.ndarray

    def counts(self, images: Iterable[np.ndarray]) -> np.ndarray:
        """How often each word occurs in each of n line images, as (n, m)."""
        return _count(self.words, map(rings.features, images))

    def vectors(self, counts: np.ndarray) -> np.ndarray:
        """The tf-idf vectors of III.D for (n, m) counts."""
        return np.sqrt(counts.astype(np.float32) @ self.transitions * self.idf)

    @cached_property
    def transitions(self) -> np.ndarray:
        """P of III.C: the chance of word j where word i was drawn before, a Gaussian of their distance."""
        apart = _squared_distances(self.words)
        weights = np.exp(-np.minimum(apart / np.float32(SHARING * np.median(_gaps(apart)) + 1e-12), 40))
        return weights / weights.sum(axis=1, keepdims=True)


def learn(images: Sequence[np.ndarray]) -> Vocabulary:
    """The vocabulary of some line images, not all blank. The same images in the same order give the same words."""
    packages.require("sklearn")
    from sklearn.cluster import KMeans

    features = [rings.features(image) for image in images]
    sample = np.random.default_rng(0).permutation(np.concatenate(features))[: CENTRES * FEATURES_A_CENTRE]
    clusters = KMeans(max(len(sample) // FEATURES_A_CENTRE, 1), init="random", n_init=1, max_iter=5, random_state=0)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Number of distinct clusters")
        words = np.unique(clusters.fit(sample).cluster_centers_.round(5), axis=0)
    if len(words) > 2:
        apart = _squared_distances(words)
        words = words[exemplars(apart, float(np.quantile(_gaps(apart), PREFERENCE)))]
    containing = np.count_nonzero(_count(words, features), axis=0)
    return Vocabulary(words, np.log((len(images) + 1) / (containing + 0.5)).astype(np.float32))


def _squared_distances(words: np.ndarray) -> np.ndarray:
    lengths = np.einsum("ij,ij->i", words, words)
    return np.maximum(np.add.outer(lengths, lengths) - 2 * words @ words.T, 0)


def _gaps(apart: np.ndarray) -> np.ndarray:
    """Each word's squared distance to the nearest other."""
    second = min(1, len(apart) - 1)
    return np.partition(apart, second, axis=1)[:, second]


def _count(words: np.ndarray, drawings: Iterable[np.ndarray]) -> np.ndarray:
    # The nearest word has the greatest f.w - |w|^2 / 2, which one product gives when f ends in a 1.
    planes = np.vstack([words.T, -np.einsum("ij,ij->i", words, words) / 2])
    nearest = ((np.column_stack([f, np.ones(len(f), np.float32)]) @ planes).argmax(axis=1) for f in drawings)
    return np.array([np.bincount(found, minlength=len(words)) for found in nearest]).reshape(-1, len(words))
