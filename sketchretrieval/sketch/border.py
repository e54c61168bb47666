"""The frame and title block of an engineering drawing, found as the field that they leave for the views."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from sketchretrieval.sketch.lines import bounds, sampled

_SIDE = 500
_PAPERS = [(148, 210), (210, 297), (297, 420), (420, 594), (594, 841), (841, 1189)]
_PAPERS += [(216, 279), (216, 356), (279, 432), (432, 559), (559, 864), (864, 1118)]


def is_paper(size: np.ndarray) -> bool:
    """Whether a width and a height in millimetres are those of an ISO or ANSI sheet."""
    return bool((np.abs(np.sort(size) / _PAPERS - 1) < 0.02).all(axis=1).any())


def in_field(strokes: Sequence[np.ndarray], writing: np.ndarray, fills_paper: bool) -> np.ndarray | None:
    """Which strokes lie in the field, or None if there is no frame. `writing` holds the (n, 2) places of text.

    A plate has a rectangle round it too. So a frame either runs round a sheet of paper, or has writing in its cells.
    """
    low, high = bounds(strokes)
    cell = (high - low).max() / _SIDE
    if (high - low).min() < 0.5 * (high - low).max() or not cell:
        return None
    points, owners, _ = sampled(strokes, cell / 2)
    cells = tuple(np.rint((points - low) / cell).astype(int).T + 3)
    ink = np.zeros(np.rint((high - low) / cell).astype(int) + 7, bool)
    ink[cells] = True
    ink = ndimage.maximum_filter(ink, 2)
    rules = np.logical_or(*(ndimage.grey_opening(ink, run) for run in ((1, 8), (8, 1))))
    regions, _ = ndimage.label(~rules)
    areas = np.bincount(regions.ravel()) / regions.size
    for label, box in enumerate(ndimage.find_objects(regions)[1:], 2):  # The first lies outside everything.
        spans = np.sort(np.array(regions[box].shape) / regions.shape)
        if areas[label] > 0.25 and spans[0] > 0.55 and spans[1] > 0.8:
            break
    else:
        return None
    field = ndimage.binary_fill_holes(ndimage.grey_closing(regions == label, 5))
    kept = np.bincount(owners, field[cells]) > 0.7 * np.bincount(owners)
    written = np.rint((writing - low) / cell).astype(int).clip(0, np.array(field.shape) - 4) + 3
    titled = np.count_nonzero(~field[tuple(written.T)] & (regions[tuple(written.T)] != 1)) >= 3
    return kept if kept.any() and field[box].mean() > 0.7 and (fills_paper or titled) else None
