"""Rendered lines -> pen strokes in a plausible order. A greedy walk: cruder than `sketch.trace`, but quick."""

import numpy as np
from numba import njit
from scipy import ndimage

from sketchretrieval.render.lines import SILHOUETTE

HIDDEN = SILHOUETTE + 1
START = 128
_FACES = 7


def outline_first(kinds: np.ndarray) -> np.ndarray:
    """Rows of (x, y, kind) for an image of line kinds. START is added to the kind of a stroke's first point."""
    return _walk(kinds, np.array([0, 2, 2, 2, 2, 1, 3], np.uint8)[kinds])


def face_by_face(kinds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same for someone who draws round the largest face, then round the next."""
    regions, count = ndimage.label((kinds == 0) | (kinds == HIDDEN))
    sizes = np.bincount(regions.ravel()) * np.exp(rng.normal(0, 0.4, count + 1))
    sizes[[0, regions[0, 0]]] = 0
    ranks = np.full(count + 1, _FACES + 1, np.uint8)
    largest = np.argsort(-sizes)[: min(_FACES, count - 1)]
    ranks[largest] = np.arange(1, len(largest) + 1)
    turns = ndimage.minimum_filter(ranks[regions], 3) * (kinds > 0)
    turns[kinds == HIDDEN] = _FACES + 2
    return _walk(kinds, turns)


def simplified(kinds: np.ndarray, covered: np.ndarray, blur: float) -> np.ndarray:
    """Line kinds whose outline closes narrow gaps and rounds off what is small."""
    blob = ndimage.gaussian_filter(covered.astype(np.float32), blur) > 0.22
    blob[[0, -1]] = blob[:, [0, -1]] = False
    inner = kinds * (kinds != SILHOUETTE) * ndimage.minimum_filter(blob, 2 * int(blur) + 3)
    stray = kinds * ~ndimage.maximum_filter(blob, 3)
    return np.where(blob & ~ndimage.binary_erosion(blob), SILHOUETTE, inner + stray).astype(np.uint8)


@njit(cache=True)
def _walk(kinds: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Follow the pixels of each turn, from 1 up, keeping as straight on as they allow."""
    left, size = turns.copy(), len(kinds)
    rows = np.empty((size * size, 3), np.uint8)
    count = 0
    for turn in range(1, turns.max() + 1):
        for y0, x0 in np.argwhere(turns == turn):
            if not left[y0, x0]:
                continue
            first = count
            for backwards in range(2):
                x, y, heading = x0, y0, 0j
                if backwards:
                    rows[first:count] = rows[first:count][::-1].copy()
                    count -= 1
                while True:
                    rows[count, 0], rows[count, 1], rows[count, 2] = x, y, kinds[y, x]
                    count += 1
                    left[y, x] = 0
                    best, step = -2.6, 0j
                    for v in range(max(y - 2, 0), min(y + 3, size)):
                        for u in range(max(x - 2, 0), min(x + 3, size)):
                            if left[v, u] == turn:
                                move = complex(u - x, v - y)
                                merit = (move * heading.conjugate()).real / abs(move) - abs(move)
                                if merit > best:
                                    best, step = merit, move
                    if step == 0:
                        break
                    x, y, heading = x + int(step.real), y + int(step.imag), 0.7 * heading + 0.3 * step / abs(step)
            if count - first < 4:
                count = first
            else:
                rows[first, 2] += START
    return rows[:count].copy()
