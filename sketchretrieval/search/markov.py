"""The words that matter to a user, from the sketches they have drawn (Liu 2013, III.C and III.D).

Departures. The paper's transition weights are symmetric, so its stationary distribution is the same whatever the user
draws. Here the walk restarts at the user's counts, pi = a lambda0 + (1 - a) pi P, and P is a Gaussian of the distance
between words. Only the latest sketches are counted.
"""

import numpy as np

from sketchretrieval.describe.vocabulary import squared_distances

RESTART = 0.5
IMPORTANT = 0.3
LATEST = 100
_STEPS = 20  # Each leaves (1 - RESTART) of the error.


def transitions(words: np.ndarray) -> np.ndarray:
    """P: the chance of drawing word j where word i was meant. Its width is the usual gap between two words."""
    apart = squared_distances(words)
    gap = np.median(np.sort(apart, axis=1)[:, min(1, len(words) - 1)])
    weights = np.exp(-np.minimum(apart / (2 * gap + 1e-12), 50))
    return weights / weights.sum(axis=1, keepdims=True)


def stationary(counts: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The distribution that the walk settles in. As in the paper, a word that was never drawn counts once."""
    start = (np.maximum(counts, 1) / np.maximum(counts, 1).sum()).astype(chances.dtype)
    settled = start
    for _ in range(_STEPS):
        settled = RESTART * start + (1 - RESTART) * (settled @ chances)
    return settled


def important(counts: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The set I as a mask: the top 30% of the words by the stationary distribution."""
    mask = np.zeros(len(counts), bool)
    mask[np.argsort(-stationary(counts, chances), kind="stable")[: round(IMPORTANT * len(counts))]] = True
    return mask
