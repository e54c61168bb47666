"""Histograms of path length against disc radius, seen from a skeleton's ends, and their distance (Zhang 2019, 2.3).

Departures. Eq. 8 gives no parameters and no scale: lengths and radii are divided by the root of the area, the first and
last bins are open, a point is shared between the nearest bins, and a histogram sums to 1. Eq. 13 is asymmetric and
grows with the number of ends, so the two directed means are averaged.
"""

import numpy as np

from sketchretrieval.methods.zhang.skeleton import Skeleton

LENGTHS = np.geomspace(0.1, 5, 12)  # The bins' centres, in geometric sequence as in eq. 8.
RADII = np.geomspace(0.05, 0.58, 7)
MOST_ENDS = 8
LEVELS = 255


def histograms(skeleton: Skeleton) -> np.ndarray:
    """Eq. 6 and 7 for each end, as (ends, bins) uint8 shares of LEVELS. A comb's many ends are sampled."""
    scale = skeleton.area**-0.5
    paths = skeleton.paths[:: (len(skeleton.paths) - 1) // MOST_ENDS + 1]
    counts = _shares(paths * scale, LENGTHS).transpose(0, 2, 1) @ _shares((skeleton.radius - 0.5) * scale, RADII)
    return np.rint(counts.reshape(len(paths), -1) * (LEVELS / paths.shape[1])).astype(np.uint8)


def end_distances(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Eq. 9 to 12: the (m, n) distances between m and n histograms, scaled to run from 0 to about 1."""
    a, b = one.astype(np.float32)[:, None], other.astype(np.float32)[None]
    both = a + b
    z = 2 * both.max(axis=-1, keepdims=True)
    weights = np.cos(both * (np.float32(np.pi / 2) / np.maximum(z, 1)))
    return np.einsum("ijk,ijk->ij", weights, np.abs(a - b)) / weights.mean(axis=-1) / (2 * LEVELS)


def skeleton_distances(query: np.ndarray, ends: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Eq. 13 from one skeleton's histograms to several skeletons', which follow each other in `ends`, `counts` each."""
    distances = end_distances(query, ends)
    starts = np.cumsum(counts) - counts
    forward = np.minimum.reduceat(distances, starts, axis=1).mean(axis=0)
    return (forward + np.add.reduceat(distances.min(axis=0), starts) / counts) / 2


def _shares(values: np.ndarray, centres: np.ndarray) -> np.ndarray:
    place = np.interp(np.log(np.maximum(values, centres[0])), np.log(centres), np.arange(len(centres)))
    return np.maximum(1 - np.abs(place[..., None] - np.arange(len(centres))), 0)
