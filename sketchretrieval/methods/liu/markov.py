"""The words that matter to a user, from the sketches they have drawn (Liu 2013, III.C and III.D).

Departures. The paper's transition weights are symmetric, so its stationary distribution is the same whatever the user
draws. Here the walk restarts at the user's counts, pi = a lambda0 + (1 - a) pi P, and P is a Gaussian of the distance
between words (`Vocabulary.transitions`). Only the latest sketches are counted.
"""

import numpy as np

RESTART = 0.5
IMPORTANT = 0.3
LATEST = 100
_STEPS = 20  # Each leaves (1 - RESTART) of the error.


def stationary(counts: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """The distribution that the walk settles in. As in the paper, a word that was never drawn counts once."""
    start = (np.maximum(counts, 1) / np.maximum(counts, 1).sum()).astype(transitions.dtype)
    settled = start
    for _ in range(_STEPS):
        settled = RESTART * start + (1 - RESTART) * (settled @ transitions)
    return settled


def important(counts: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """The set I as a mask: the top 30% of the words by the stationary distribution."""
    mask = np.zeros(len(counts), bool)
    mask[np.argsort(-stationary(counts, transitions), kind="stable")[: round(IMPORTANT * len(counts))]] = True
    return mask
