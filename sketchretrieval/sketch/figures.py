"""The separate views of a drawing."""

from collections.abc import Sequence

import numpy as np
import scipy

GAP = 0.02  # Strokes this close, as a share of the drawing's size, belong together.
_CELLS = 2  # To a gap.


def figures(strokes: Sequence[np.ndarray], gap: float = GAP) -> list[list[np.ndarray]]:
    """The groups of strokes whose boxes stand apart, the one with the largest box first. No stroke is left out."""
    low, high = boxes(strokes)
    cell = gap * (high.max(axis=0) - low.min(axis=0)).max() / _CELLS or 1.0
    cells = (np.hstack([low, high]) - np.tile(low.min(axis=0), 2)) // cell + (0, 0, _CELLS, _CELLS)
    corners = cells.astype(int)
    covered = np.zeros(corners[:, 2:].max(axis=0), bool)
    areas = [np.s_[left:right, top:bottom] for left, top, right, bottom in corners.tolist()]
    while True:
        for area in areas:
            covered[area] = True
        labels, count = scipy.ndimage.label(covered)
        if count == len(areas):
            break
        areas = scipy.ndimage.find_objects(labels)
    owners = labels[corners[:, 0], corners[:, 1]]
    order = np.argsort(-np.bincount(labels.ravel())[1:], kind="stable") + 1
    return [[strokes[index] for index in np.flatnonzero(owners == label).tolist()] for label in order]


def boxes(strokes: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest corner of each stroke, both (n, 2)."""
    points, starts = np.concatenate(strokes), np.cumsum([0, *map(len, strokes[:-1])])
    return np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
