"""An alignment that tolerates distortion: each patch of one drawing may slide a little to fit the other."""

import numpy as np
from numba import njit

from sketchretrieval.describe.orientation import CELLS, pooling

_REACH = 2  # Cells that a patch may slide.
_BLOCK = 3  # A patch is 2 x 2 blocks of this many cells.
_STIFFNESS = 0.012


def soften(fields: np.ndarray) -> np.ndarray:
    """Orientation fields (n, directions, CELLS, CELLS) as `align` compares them: blurred, rooted, directions last."""
    blur = pooling(CELLS, CELLS, 0.55)
    soft = np.sqrt(blur @ fields @ blur.T)
    soft /= np.sqrt(np.square(soft).sum(axis=(1, 2, 3), keepdims=True)) + 1e-9
    return np.ascontiguousarray(soft.transpose(0, 2, 3, 1))


def align(drawn: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """For pairs of softened fields, (n, 2): how well the view explains the sketch, and the sketch the view."""
    return np.column_stack([_explained(drawn, seen), _explained(seen, drawn)])


def _explained(fixed: np.ndarray, sliding: np.ndarray) -> np.ndarray:
    count, cells, _, directions = fixed.shape
    padded = np.zeros((count, cells + 2 * _REACH, cells + 2 * _REACH, directions), np.float32)
    padded[:, _REACH:-_REACH, _REACH:-_REACH] = sliding
    return _slide(fixed.reshape(count, cells, -1), padded.reshape(count, cells + 2 * _REACH, -1), directions)


@njit(cache=True, nogil=True, fastmath=True)
def _slide(fixed: np.ndarray, sliding: np.ndarray, directions: int) -> np.ndarray:
    count, cells, width = fixed.shape
    blocks, run = cells // _BLOCK, _BLOCK * directions
    result = np.zeros(count)
    products, squares, own = np.zeros((3, width), np.float32)
    sums = np.zeros((3, blocks + 2, blocks + 2), np.float32)
    best = np.zeros((blocks + 1, blocks + 1), np.float32)
    for n in range(count):
        for shift in range((2 * _REACH + 1) ** 2):
            dy, dx = divmod(shift, 2 * _REACH + 1)
            for row in range(blocks):
                for y in range(row * _BLOCK, (row + 1) * _BLOCK):
                    one, other, keep = fixed[n, y], sliding[n, y + dy, dx * directions :], np.float32(y % _BLOCK > 0)
                    for i in range(width):
                        products[i] = keep * products[i] + one[i] * other[i]
                        squares[i] = keep * squares[i] + other[i] * other[i]
                        own[i] = keep * own[i] + one[i] * one[i]
                for column in range(blocks):
                    a = b = c = np.float32(0)
                    for i in range(np.uint32(column * run), np.uint32((column + 1) * run)):
                        a, b, c = a + products[i], b + squares[i], c + own[i]
                    sums[0, row + 1, column + 1], sums[1, row + 1, column + 1], sums[2, row + 1, column + 1] = a, b, c
            cost = _STIFFNESS * ((dy - _REACH) ** 2 + (dx - _REACH) ** 2)
            for y in range(blocks + 1):
                for x in range(blocks + 1):
                    a = sums[0, y, x] + sums[0, y + 1, x] + sums[0, y, x + 1] + sums[0, y + 1, x + 1]
                    b = sums[1, y, x] + sums[1, y + 1, x] + sums[1, y, x + 1] + sums[1, y + 1, x + 1]
                    c = sums[2, y, x] + sums[2, y + 1, x] + sums[2, y, x + 1] + sums[2, y + 1, x + 1]
                    fit = c * (a / np.sqrt(b * c + np.float32(1e-12)) - cost)
                    best[y, x] = max(best[y, x], fit) if shift else fit
        for y in range(blocks + 1):
            for x in range(blocks + 1):
                result[n] += best[y, x] / 4
    return result
