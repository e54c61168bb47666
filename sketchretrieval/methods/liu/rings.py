"""Ring features: how much ink lies at each distance from points spread over a drawing (Liu 2013, III.A and eq. 1).

Departures. The minimum-area box is searched in steps of one degree instead of by rotating calipers, and has a least
width. A disc with no ink cannot be normalised and is dropped. Eq. 1 is a similarity as printed; the distance here is
sqrt((f1 - f2)' M (f1 - f2)) with sigma = 1, which gives the paper's worked values. With M = C C', that is the Euclidean
distance between the vectors f C, so features are kept in that form.
"""

import numpy as np
from numba import njit

SAMPLES = 500
BINS = 20
RADIUS = 1 / 5  # Of the box's diagonal.
SIGMA = 1.0
LEAST_WIDTH = 0.05  # Of the box's length.


def _halton(base: int) -> np.ndarray:
    places = float(base) ** np.arange(12)
    return (np.arange(1, SAMPLES + 1)[:, None] // places % base) @ (1 / (places * base))


def _root_of_metric() -> np.ndarray:
    apart = np.subtract.outer(np.arange(BINS), np.arange(BINS))
    return np.linalg.cholesky(np.exp(-(apart**2) / (2 * SIGMA**2)) / (2 * np.pi * SIGMA**2)).astype(np.float32)


_HALTON = np.column_stack([_halton(2), _halton(3)])
_ROOT = _root_of_metric()
_ANGLES = np.radians(np.arange(180))
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)


def features(image: np.ndarray) -> np.ndarray:
    """The (at most SAMPLES, BINS) features of a line image. Euclidean distances between them are those of eq. 1."""
    if not image.any():
        return np.empty((0, BINS), np.float32)
    counts = histograms(image, *samples(image))
    return embed(counts[counts.any(axis=1)])


def embed(counts: np.ndarray) -> np.ndarray:
    """Ring counts (..., BINS) as unit vectors, times the root of eq. 1's matrix."""
    return (counts / np.sqrt(np.einsum("...i,...i", counts, counts))[..., None]) @ _ROOT


def box(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The minimum-area box around the ink: a corner (x, y), and its two sides as rows, the longer first."""
    rows = np.flatnonzero(image.any(axis=1))
    left, right = image[rows].argmax(axis=1), image.shape[1] - 1 - image[rows, ::-1].argmax(axis=1)
    along = np.column_stack([np.r_[left, right], np.r_[rows, rows]]).astype(np.float32) @ _DIRECTIONS.T
    low, high = along.min(axis=0) - 0.5, along.max(axis=0) + 0.5
    extent = high - low
    best = int((extent[:90] * extent[90:]).argmin())
    axes = [best, best + 90] if extent[best] >= extent[best + 90] else [best + 90, best]
    sides = np.maximum(extent[axes], LEAST_WIDTH * extent[axes[0]])
    return (low[axes] + high[axes] - sides) / 2 @ _DIRECTIONS[axes], sides[:, None] * _DIRECTIONS[axes]


def samples(image: np.ndarray) -> tuple[np.ndarray, float]:
    """The Halton points (SAMPLES, 2) inside the box, and the radius of their discs."""
    corner, sides = box(image)
    return corner + _HALTON @ sides, RADIUS * float(np.linalg.norm(sides))


def histograms(image: np.ndarray, centres: np.ndarray, radius: float) -> np.ndarray:
    """The ink pixels in each of BINS rings around each centre."""
    ys, xs = (values.astype(np.float32) for values in np.divmod(np.flatnonzero(image), image.shape[1]))
    spans = np.searchsorted(ys, (centres[:, 1:] + np.array([-radius, radius])).astype(np.float32))
    return _count(xs, ys, centres.astype(np.float32), spans, np.float32(radius))


@njit(cache=True, nogil=True, fastmath=True)
def _count(xs: np.ndarray, ys: np.ndarray, centres: np.ndarray, spans: np.ndarray, radius: np.float32) -> np.ndarray:
    counts = np.empty((len(centres), BINS), np.float32)
    ring, tally = np.empty(len(xs), np.int32), np.empty(3 * BINS, np.int32)
    scale, last = np.float32(BINS) / radius, np.float32(3 * BINS - 1)
    for i in range(len(centres)):
        x, y, first, count = centres[i, 0], centres[i, 1], spans[i, 0], spans[i, 1] - spans[i, 0]
        for j in range(count):  # A loop of its own, so that it is vectorised.
            dx, dy = xs[np.uint64(first + j)] - x, ys[np.uint64(first + j)] - y
            ring[j] = np.int32(min(np.sqrt(dx * dx + dy * dy) * scale, last))
        for k in range(3 * BINS):
            tally[k] = 0
        for j in range(count):
            tally[np.uint32(ring[j])] += 1
        for k in range(BINS):
            counts[i, k] = tally[k]
    return counts
