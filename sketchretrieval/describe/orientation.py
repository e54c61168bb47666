"""The orientation map: how much line runs in each direction at each place."""

from functools import cache

import numpy as np
from numba import njit

from sketchretrieval.describe.canvas import CANVAS
from sketchretrieval.sketch.frame import TURNS, orient, turn_matrix

DIRECTIONS = 6
CELL = 4
CELLS = CANVAS // CELL
_COARSE = 12
_WAVES = 7  # The map keeps the cosine waves with fewer half-periods than this, across and down together.
DIMENSIONS = DIRECTIONS * _WAVES * (_WAVES + 1) // 2

_ANGLES = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
_DOUBLED = np.array([np.cos(2 * _ANGLES), np.sin(2 * _ANGLES)], np.float32)


def fields(grey: np.ndarray) -> np.ndarray:
    """Gradient strength in (n, s, s) grey images, as (n, DIRECTIONS, s / CELL, s / CELL)."""
    return _gather(np.require(grey, np.float32, ["C", "W"]), _DOUBLED)


def turned_maps(fields: np.ndarray) -> np.ndarray:
    """Unit vectors (n, TURNS, DIMENSIONS) for the fields of canvases: blurred, square-rooted, their mean removed."""
    pooled = np.sqrt(pooling(CELLS, _COARSE, 0.6) @ fields @ pooling(CELLS, _COARSE, 0.6).T)
    pooled -= pooled.mean(axis=(1, 2, 3), keepdims=True)
    waves = unit((pooled.reshape(-1, _COARSE**2) @ _waves()).reshape(len(fields), DIMENSIONS))
    sources, signs = _turned_waves()
    return waves[:, sources] * signs


def all_turned(fields: np.ndarray) -> np.ndarray:
    """(n, DIRECTIONS, s, s) fields in all eight orientations, as (n, TURNS, DIRECTIONS, s, s)."""
    return np.stack([turned(fields, turn) for turn in range(TURNS)], axis=1)


def turned(fields: np.ndarray, turn: int) -> np.ndarray:
    """The fields that the images would have in another orientation."""
    return orient(fields[..., _SOURCES[turn], :, :], turn)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


@cache
def pooling(inputs: int, outputs: int, blur: float) -> np.ndarray:
    """The (outputs, inputs) matrix that resamples a row with a Gaussian `blur` output cells wide."""
    places = (np.arange(inputs) + 0.5) * outputs / inputs - 0.5
    return np.exp(-0.5 * ((places - np.arange(outputs)[:, None]) / blur) ** 2).astype(np.float32)


@cache
def _waves() -> np.ndarray:
    rows = unit(np.cos(np.pi * np.arange(_WAVES)[:, None] * (np.arange(_COARSE) + 0.5) / _COARSE))
    kept = [np.outer(rows[i], rows[j]).ravel() for i in range(_WAVES) for j in range(_WAVES - i)]
    return np.array(kept, np.float32).T


@cache
def _turned_waves() -> tuple[np.ndarray, np.ndarray]:
    """Turning a field only reorders its waves and flips some: for each turn and wave, its source and its sign."""
    each = (np.eye(DIMENSIONS).reshape(DIMENSIONS, DIRECTIONS, -1) @ _waves().T).reshape(
        DIMENSIONS, -1, _COARSE, _COARSE
    )
    moved = (all_turned(each).reshape(-1, _COARSE**2) @ _waves()).reshape(DIMENSIONS, TURNS, DIMENSIONS)
    return abs(moved).argmax(axis=0), np.rint(moved.sum(axis=0)).astype(np.float32)


def _sources(turn: int) -> np.ndarray:
    directions = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
    return np.abs(directions.T @ turn_matrix(turn) @ directions).argmax(axis=1)


_SOURCES = [_sources(turn) for turn in range(TURNS)]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _gather(grey: np.ndarray, doubled: np.ndarray) -> np.ndarray:
    count, size, _ = grey.shape
    field = np.zeros((count, DIRECTIONS, size // CELL, size // CELL), np.float32)
    cosines, sines, strengths = np.zeros(size, np.float32), np.zeros(size, np.float32), np.zeros(size, np.float32)
    band = np.zeros((DIRECTIONS, size), np.float32)  # The sums down one row of cells.
    for n in range(count):
        for y in range(1, size):
            if y < size - 1:
                above, row, below = grey[n, y - 1], grey[n, y], grey[n, y + 1]
                for x in range(size - 2):
                    falling, rising = below[x + 2] - above[x], above[x + 2] - below[x]
                    gx = falling + rising + np.float32(2) * (row[x + 2] - row[x])
                    gy = falling - rising + np.float32(2) * (below[x + 1] - above[x + 1])
                    square = gx * gx + gy * gy + np.float32(1e-12)
                    cosines[x + 1], sines[x + 1] = (gx * gx - gy * gy) / square, (gx + gx) * gy / square
                    strengths[x + 1] = np.sqrt(square) if square > np.float32(1e-3) else np.float32(0)
                for k in range(DIRECTIONS):
                    cosine, sine = doubled[0, k], doubled[1, k]
                    for x in range(size):
                        share = max(cosines[x] * cosine + sines[x] * sine, np.float32(0))
                        band[k, x] += strengths[x] * share * share
            if y % CELL == CELL - 1:
                for k in range(DIRECTIONS):
                    for x in range(size // CELL):
                        total = np.float32(0)
                        for i in range(CELL):
                            total += band[k, np.uint64(x * CELL + i)]
                        field[n, k, y // CELL, x] = total
                    for x in range(size):
                        band[k, x] = 0
    return field
