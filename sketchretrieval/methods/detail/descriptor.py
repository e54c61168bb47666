"""Descriptors of windows on a view, for finding a feature inside a part."""

from functools import cache

import numpy as np

from sketchretrieval.describe.orientation import DIRECTIONS, all_turned, fields, unit
from sketchretrieval.sketch.frame import TURNS

SIZE = 192  # Of the line images that windows are cut from.
GRID = 4
DIMENSIONS = DIRECTIONS * GRID**2
_SIDES = (10, 14, 19, 26, 36)  # In cells of the orientation field.
_MOST = 240


def field(image: np.ndarray) -> np.ndarray:
    return fields(image[None])[0]


def pool(field: np.ndarray, windows: np.ndarray, grid: int) -> np.ndarray:
    """A field within square windows (n, 3) of centre x, y and side, as (n, DIRECTIONS, grid, grid)."""
    low, high = (windows[:, :2] - windows[:, 2:] / 2).min(axis=0), (windows[:, :2] + windows[:, 2:] / 2).max(axis=0)
    size = min(int((high - low).max()) + 2, field.shape[-1])
    left, top = np.clip(low, 0, field.shape[-1] - size).astype(int).tolist()
    field, centres = field[:, top : top + size, left : left + size], windows[:, :2] - np.array([left, top], np.float32)
    places = (np.arange(size, dtype=np.float32) + 0.5 - centres[:, :, None]) / windows[:, 2:, None]
    cells = (np.arange(grid, dtype=np.float32)[:, None] + 0.5) / grid - 0.5
    inside = np.clip((0.5 - np.abs(places)) * windows[:, 2:, None] + 0.5, 0, 1)
    weights = np.exp(-0.5 * ((places[:, :, None] - cells) * (grid / 0.55)) ** 2) * inside[:, :, None]
    rows = (weights[:, 1].reshape(-1, size) @ field.transpose(1, 0, 2).reshape(size, -1)).reshape(
        len(windows), -1, size
    )
    pooled = (rows @ weights[:, 0].transpose(0, 2, 1)).reshape(-1, grid, DIRECTIONS, grid)
    return pooled.transpose(0, 2, 1, 3)


def vectors(pooled: np.ndarray) -> np.ndarray:
    roots = np.sqrt(pooled.reshape(len(pooled), -1))
    return unit(roots - roots.mean(axis=1, keepdims=True))


def turned_vectors(pooled: np.ndarray) -> np.ndarray:
    """`vectors` in all eight orientations, as (n, TURNS, dimensions)."""
    return all_turned(vectors(pooled).reshape(pooled.shape)).reshape(len(pooled), TURNS, -1)


def describe(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct windows of some line images, as rows of (image, x, y, side), and their unit vectors."""
    found, pooled = [], []
    for number, image in enumerate(images):
        strengths = field(image)
        windows = _windows(strengths.sum(axis=0) > 0)
        contents = pool(strengths, windows, GRID)
        shares = contents.sum(axis=(2, 3))
        crossing = np.minimum(shares, np.roll(shares, DIRECTIONS // 2, axis=1)).sum(axis=1) / shares.sum(axis=1)
        # A window that holds only parallel lines could be anywhere.
        varied = crossing >= min(0.05, crossing.max())
        found.append(np.insert(windows[varied], 0, number, axis=1))
        pooled.append(contents[varied])
    rows = turned_vectors(np.concatenate(pooled))
    kept = _spread(rows)
    return np.concatenate(found)[kept], rows[kept, 0]


def _windows(ink: np.ndarray) -> np.ndarray:
    """Sliding windows, each shrunk to the ink in it, as a sketch is framed by its ink."""
    size, (across, down) = len(ink), _sliding(len(ink))
    weights = ink.astype(np.float32)
    inked = np.stack([across & (down @ weights > 0), down & (across @ weights.T > 0)], axis=1)
    low, high = inked.argmax(axis=2), size - inked[:, :, ::-1].argmax(axis=2)
    windows = np.column_stack([(low + high) / 2, (high - low).max(axis=1)])[inked[:, 0].any(axis=1)]
    return np.unique(windows[windows[:, 2] >= min(6, windows[:, 2].max())], axis=0).astype(np.float32)


@cache
def _sliding(size: int) -> tuple[np.ndarray, np.ndarray]:
    """For each window, the columns and the rows of cells that it holds."""
    spans = [(0, size, 0, size)]
    for side in _SIDES:
        starts = np.linspace(0, size - side, round(3 * (size - side) / side) + 1).astype(int)
        spans += [(x, x + side, y, y + side) for x in starts for y in starts]
    left, right, top, bottom = np.array(spans).T[:, :, None]
    cells = np.arange(size)
    return (left <= cells) & (cells < right), (top <= cells) & (cells < bottom)


def _spread(rows: np.ndarray) -> list[int]:
    """At most _MOST rows, each the least like those before it however turned, until the rest are near copies."""
    kept: list[int] = []
    nearest, upright = np.full(len(rows), -1.0, np.float32), np.ascontiguousarray(rows[:, 0].T)
    while len(kept) < _MOST and nearest.min() < 0.97:
        kept.append(int(nearest.argmin()))
        np.maximum(nearest, (rows[kept[-1]] @ upright).max(axis=0), out=nearest)
    return kept
