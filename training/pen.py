"""Rendered lines -> pen strokes. A greedy walk: cruder than `sketch.trace`, and quick enough for a training set."""

import numpy as np
from numba import njit

from sketchretrieval.render.lines import SILHOUETTE

HIDDEN = SILHOUETTE + 1
START = 128


@njit(cache=True)
def walk(kinds: np.ndarray) -> np.ndarray:
    """Rows of (x, y, kind) for an image of line kinds; START is added to a stroke's first kind. Outlines come first."""
    left, size = kinds.copy(), len(kinds)
    rows = np.empty((size * size, 3), np.uint8)
    count = 0
    for low, high in ((SILHOUETTE, SILHOUETTE), (1, SILHOUETTE - 1), (HIDDEN, HIDDEN)):
        for pixel in range(size * size):
            y0, x0 = divmod(pixel, size)
            if not low <= left[y0, x0] <= high:
                continue
            first = count
            for backwards in range(2):
                x, y, hx, hy = x0, y0, 0.0, 0.0
                if backwards:
                    rows[first:count] = rows[first:count][::-1].copy()
                    count -= 1
                while True:
                    rows[count, 0], rows[count, 1], rows[count, 2] = x, y, kinds[y, x]
                    count += 1
                    left[y, x] = 0
                    best, bx, by = -2.0, 0, 0
                    for v in range(max(y - 2, 0), min(y + 3, size)):
                        for u in range(max(x - 2, 0), min(x + 3, size)):
                            if low <= left[v, u] <= high:
                                far = np.hypot(u - x, v - y)
                                merit = ((u - x) * hx + (v - y) * hy) / far - far
                                if merit > best - 0.6 * (best == -2.0):
                                    best, bx, by = merit, u - x, v - y
                    if bx == by == 0:
                        break
                    x, y = x + bx, y + by
                    hx, hy = 0.7 * hx + 0.3 * bx / np.hypot(bx, by), 0.7 * hy + 0.3 * by / np.hypot(bx, by)
            if count - first < 4:
                count = first
            else:
                rows[first, 2] += START
    return rows[:count].copy()
