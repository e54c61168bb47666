"""The line image that sketches and rendered views share: SIZE x SIZE booleans, one-pixel lines, centred and filled."""

from collections.abc import Sequence
from functools import cache

import numpy as np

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
    starts = np.rint(points * scale + offset).T
    moves = np.diff(starts, append=0)
    moves[:, ends - 1] = 0
    steps = np.abs(moves).max(axis=0).clip(1).astype(int)
    line, step = runs(steps)
    x, y = np.rint(starts.take(line, 1) + moves.take(line, 1) * step / steps[line]).astype(int)
    image = np.zeros((size, size), bool)
    image[y, x] = True
    return image


def runs(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of these lengths laid end to end: the run that each item belongs to, and its place in that run."""
    run = np.arange(len(lengths)).repeat(lengths)
    return run, np.arange(len(run)) - (np.cumsum(lengths) - lengths)[run]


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
