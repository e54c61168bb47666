"""The grey image that the encoder and the orientation map read."""

import numpy as np
from numba import njit

CANVAS = 96
_BORDER = 5
_STRETCH = 0.35
_MOST_STRETCH = 1.9


def canvases(images: np.ndarray) -> np.ndarray:
    """(n, h, w) line images as (n, CANVAS, CANVAS) ink from 0 to 1.

    The ink fills the canvas, and its short side is stretched part of the way to its long one: people get proportions
    wrong, and slender parts would otherwise use few pixels.
    """
    return _splat(np.array(images, order="C"))


@njit(cache=True, nogil=True, fastmath=True)
def _splat(images: np.ndarray) -> np.ndarray:
    count, height, width = images.shape
    grey = np.zeros((count, CANVAS, CANVAS), np.float32)
    xs, ys = np.zeros(height * width + 1, np.int64), np.zeros(height * width + 1, np.int64)
    for n in range(count):
        ink = 0
        for y in range(height):
            for x in range(width):
                if images[n, y, x]:
                    xs[ink], ys[ink] = x, y
                    ink += 1
        left, right, top, bottom = width, 0, ys[0], ys[max(ink - 1, 0)]
        for i in range(ink):
            left, right = min(left, xs[i]), max(right, xs[i])
        long = max(right - left, bottom - top, 1)
        scale = (CANVAS - 1 - 2 * _BORDER) / long
        sx = scale * min((long / max(right - left, 1)) ** _STRETCH, _MOST_STRETCH)
        sy = scale * min((long / max(bottom - top, 1)) ** _STRETCH, _MOST_STRETCH)
        weight = 1.3 * (sx * sy) ** 0.5
        for i in range(ink):
            u = (xs[i] - (left + right) / 2) * sx + (CANVAS - 1) / 2
            v = (ys[i] - (top + bottom) / 2) * sy + (CANVAS - 1) / 2
            for y in range(int(v), int(v) + 2):
                for x in range(int(u), int(u) + 2):
                    grey[n, y, x] = min(grey[n, y, x] + weight * (1 - abs(u - x)) * (1 - abs(v - y)), 1.0)
    return grey
