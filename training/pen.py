"""Rendered lines -> pen strokes in a plausible order. A greedy walk: cruder than `sketch.trace`, but quick."""

import numpy as np
from scipy import ndimage

from sketchretrieval.render.lines import SILHOUETTE

HIDDEN = SILHOUETTE + 1
START = 128
_FACES = 7
_MOVES = [complex(x, y) for y in range(-2, 3) for x in range(-2, 3) if x or y]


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


def _walk(kinds: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Follow the pixels of each turn, from 1 up, keeping as straight on as they allow."""
    rows = [np.empty((0, 3), np.uint8)]
    for turn in range(1, turns.max() + 1):
        pixels = (np.argwhere(turns == turn) @ (1j, 1)).tolist()
        left = set(pixels)
        for pixel in pixels:
            if pixel in left:
                left.remove(pixel)
                way = np.array([*_follow(pixel, left)[::-1], pixel, *_follow(pixel, left)])
                if len(way) >= 4:
                    x, y = way.real.astype(np.uint8), way.imag.astype(np.uint8)
                    rows.append(np.column_stack([x, y, kinds[y, x]]))
                    rows[-1][0, 2] += START
    return np.concatenate(rows)


def _follow(pixel: complex, left: set[complex]) -> list[complex]:
    """The pixels that lead on from one, which are taken out of those `left`."""
    way, heading = [], 0j
    while merits := {m: (heading / m).real * abs(m) - abs(m) for m in _MOVES if pixel + m in left}:
        move = max(merits, key=merits.__getitem__)
        if merits[move] <= -2.6:
            break
        pixel, heading = pixel + move, 0.7 * heading + 0.3 * move / abs(move)
        left.remove(pixel)
        way.append(pixel)
    return way
