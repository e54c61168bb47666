"""Ring features: how much ink lies at each distance from points spread over a drawing (Liu 2013, III.A and eq. 1).

Departures. The minimum-area box is searched in steps of one degree instead of by rotating calipers, and has a least
width. A disc with no ink cannot be normalised and is dropped. Eq. 1 is a similarity as printed; the distance here is
sqrt((f1 - f2)' M (f1 - f2)) with sigma = 1, which gives the paper's worked values. With M = C C', that is the Euclidean
distance between the vectors f C, so features are kept in that form.
"""

import numpy as np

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
    ink = np.array(np.divmod(np.flatnonzero(image), image.shape[1])[::-1]) * (BINS / radius)
    centres = centres * (BINS / radius)
    # |c - p|^2 as one product, in widths of a ring.
    left = np.column_stack([-2 * centres, np.square(centres).sum(axis=1), np.ones(len(centres))])
    right = np.vstack([ink, np.ones(ink.shape[1]), np.square(ink).sum(axis=0)])
    squares = left.astype(np.float32) @ right.astype(np.float32)
    inside = np.flatnonzero(squares < BINS**2)
    rings = inside // ink.shape[1] * BINS + np.sqrt(np.abs(squares.take(inside))).astype(int).clip(max=BINS - 1)
    return np.bincount(rings, minlength=len(centres) * BINS).reshape(-1, BINS).astype(np.float32)
