"""Connected ink. `scipy.ndimage` labels it too, but takes longer to import than ten searches take to run."""

import numpy as np

from sketchretrieval.sketch.frame import runs


def islands(lines: np.ndarray) -> np.ndarray:
    """The island of each inked pixel of (..., h, w) images with a blank border. Both are in reading order."""
    at, width = np.flatnonzero(lines), lines.shape[-1]
    begins = np.diff(at, prepend=-2) > 1
    firsts, lasts = at[begins], at[np.roll(begins, -1)]
    # Each stretch of ink touches some consecutive ones in the next row.
    below = np.searchsorted(lasts, firsts + width - 1)
    upper, place = runs(np.searchsorted(firsts, lasts + width + 1, "right") - below)
    touching, root = np.array([upper, below[upper] + place]), np.arange(len(firsts))
    while (touching := touching[:, root[touching[0]] != root[touching[1]]]).size:
        roots = root[touching]
        np.minimum.at(root, roots.max(axis=0), roots.min(axis=0))
        while ((higher := root[root]) != root).any():
            root = higher
    return (np.cumsum(root == np.arange(len(root))) - 1)[root][np.cumsum(begins) - 1]
