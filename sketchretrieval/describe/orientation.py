"""The orientation map: how much line runs in each direction at each place."""

from functools import cache

import numpy as np

from sketchretrieval.describe.canvas import CANVAS
from sketchretrieval.sketch.frame import TURNS, orient, turn_matrix

DIRECTIONS = 6
CELL = 4
CELLS = CANVAS // CELL
_COARSE = 12
_WAVES = 7  # The map keeps the cosine waves with fewer half-periods than this, across and down together.
DIMENSIONS = DIRECTIONS * _WAVES * (_WAVES + 1) // 2

_ANGLES = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
_BATCH = 4  # Keeps the work in the processor's cache.


def fields(grey: np.ndarray) -> np.ndarray:
    """Gradient strength in (n, s, s) grey images with a blank border, as (n, DIRECTIONS, s / CELL, s / CELL)."""
    grey = np.asarray(grey, np.float32)
    return np.ascontiguousarray(np.concatenate([_gathered(grey[i : i + _BATCH]) for i in range(0, len(grey), _BATCH)]))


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


def _gathered(grey: np.ndarray) -> np.ndarray:
    """A gradient of length g, at an angle a to a direction, adds g max(0, cos 2a)^2 to it.

    The images lie flat, so that a neighbour is an offset; what wraps round is their blank border.
    """
    size, flat = grey.shape[-1], grey.ravel()
    boxes = flat[:-1] + flat[1:]
    boxes = boxes[:-size] + boxes[size:]
    # Sobel's gradient, along the two diagonals.
    falling, rising = boxes[size + 1 :] - boxes[: -size - 1], boxes[1:-size] - boxes[size:-1]
    doubled = np.zeros((DIRECTIONS // 2, len(flat)), np.float32)  # g^2 cos 2a / 4.
    first, second, third = doubled[:, size + 1 : -size - 1]
    np.multiply(falling, rising, out=first)
    falling *= falling
    rising *= rising
    np.subtract(falling, rising, out=second)
    second *= 3**0.5 / 4
    second += first / 2
    np.subtract(second, first, out=third)
    falling += rising
    falling += 1e-12
    falling *= np.sqrt(falling)
    signed = np.abs(doubled)
    signed[:, size + 1 : -size - 1] *= np.reciprocal(falling, out=falling)
    signed *= doubled
    # The other three directions are square to these, and take what is negative.
    rows, columns = np.full(CELL, 8**0.5, np.float32), _cells(size)
    both, lead = (rows @ part.reshape(-1, CELL, size) @ columns for part in (np.abs(signed, out=doubled), signed))
    return np.abs([both + lead, both - lead]).reshape(DIRECTIONS, len(grey), size // CELL, -1).swapaxes(0, 1)


@cache
def _cells(size: int) -> np.ndarray:
    return np.eye(size // CELL, dtype=np.float32).repeat(CELL, axis=0)
