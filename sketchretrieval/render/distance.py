"""Distance transforms of many small images, for which SciPy's overhead per call would be most of the cost."""

import numpy as np
from numba import njit


def halve(images: np.ndarray) -> np.ndarray:
    """Boolean images (..., h, w) at half their size, with no line lost."""
    rows = images[..., ::2, :] | images[..., 1::2, :]
    return rows[..., ::2] | rows[..., 1::2]


def distance_to(images: np.ndarray) -> np.ndarray:
    """Each pixel's exact Euclidean distance to the nearest set pixel, for boolean (..., n, n) images with n <= 128."""
    size = images.shape[-1]
    squares = (np.subtract.outer(np.arange(size), np.arange(size)) ** 2).astype(np.int16)
    stack = np.ascontiguousarray(images).reshape(-1, size, size)
    return np.sqrt(_squared(stack, squares), dtype=np.float32).reshape(images.shape)


@njit(cache=True, nogil=True)
def _squared(images: np.ndarray, squares: np.ndarray) -> np.ndarray:
    count, size, _ = images.shape
    result = np.empty(images.shape, np.int16)
    along = np.empty((size, size), np.int16)
    for i in range(count):
        for y in range(size):
            gap = size
            for x in range(size):
                gap = 0 if images[i, y, x] else min(gap + 1, size)
                along[y, x] = gap
            for x in range(size - 1, -1, -1):
                gap = min(gap + 1, along[y, x])
                along[y, x] = gap * gap
                result[i, y, x] = gap * gap
        for y in range(size):
            best = result[i, y]
            for other in range(size):
                row, square = along[other], squares[y, other]
                for x in range(size):
                    best[x] = min(best[x], np.int16(row[x] + square))
    return result
