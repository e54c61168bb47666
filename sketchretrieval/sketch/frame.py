"""The line image that sketches and rendered views share: SIZE x SIZE booleans, one-pixel lines, centred and filled."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numba import njit

SIZE = 128
MARGIN = 3
TURNS = 8


def fit(points: np.ndarray, size: int = SIZE) -> tuple[float, np.ndarray]:
    """The scale and offset that put (n, 2) points in a frame, whose pixel centres are whole numbers."""
    low, high = points.min(axis=0), points.max(axis=0)
    scale = (size - 1 - 2 * MARGIN) / max(float((high - low).max()), 1e-30)
    return scale, (size - 1) / 2 - scale * (low + high) / 2


def frame(strokes: Sequence[np.ndarray], size: int = SIZE) -> np.ndarray:
    """Draw polylines as a framed line image."""
    return frame_points(np.concatenate(strokes), np.cumsum([len(stroke) for stroke in strokes]), size)


def frame_points(points: np.ndarray, ends: np.ndarray, size: int = SIZE) -> np.ndarray:
    """`frame` for polylines that lie end to end in one array and stop before the indices `ends`."""
    scale, offset = fit(points, size)
    return _draw(np.ascontiguousarray(points * scale + offset, np.float64), ends.astype(np.int64), size)


def orient(images: np.ndarray, turn: int) -> np.ndarray:
    """One of the eight orientations of (..., h, w) images: mirrored if `turn` >= 4, then turned anticlockwise."""
    return np.rot90(images[..., ::-1] if turn >= 4 else images, turn % 4, axes=(-2, -1))


@cache
def turn_matrix(turn: int) -> np.ndarray:
    """The 2 x 2 matrix that moves column vectors (x right, y down, from the centre) as `orient` moves pixels."""
    mirror = np.diag([-1.0 if turn >= 4 else 1.0, 1.0])
    return np.linalg.matrix_power(np.array([[0.0, 1.0], [-1.0, 0.0]]), turn % 4) @ mirror


def tilt_matrix(angle: float) -> np.ndarray:
    """The 2 x 2 matrix that turns column vectors clockwise on the page by `angle` radians."""
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def pack(images: np.ndarray) -> np.ndarray:
    """Line images at one bit a pixel."""
    return np.packbits(images, axis=-1)


def unpack(packed: np.ndarray) -> np.ndarray:
    return np.unpackbits(packed, axis=-1).view(np.bool_)


@njit(cache=True, nogil=True)
def _draw(points: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    image = np.zeros((size, size), np.bool_)
    start = 0
    for end in ends:
        for i in range(start, end):
            j = min(i + 1, end - 1)
            x, y = round(points[i, 0]), round(points[i, 1])
            dx, dy = round(points[j, 0]) - x, round(points[j, 1]) - y
            steps = max(abs(dx), abs(dy), 1)
            for step in range(steps + 1):
                image[round(y + dy * step / steps), round(x + dx * step / steps)] = True
        start = end
    return image
