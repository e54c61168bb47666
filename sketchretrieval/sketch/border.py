"""The frame and title block of an engineering drawing, found as the field that they leave for the views."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sketchretrieval.sketch.lines import are_holes, extent, sampled

_SIDE = 500
_BORDER = 3
_PAPERS = [(148, 210), (210, 297), (297, 420), (420, 594), (594, 841), (841, 1189)]
_PAPERS += [(216, 279), (216, 356), (279, 432), (432, 559), (559, 864), (864, 1118)]


def is_paper(size: np.ndarray) -> bool:
    """Whether a width and a height in millimetres are those of an ISO or ANSI sheet."""
    return bool((np.abs(np.sort(size) / _PAPERS - 1) < 0.02).all(axis=1).any())


class Field(NamedTuple):
    """A grid over the sheet: the regions between its level and upright lines, and the mask of the field."""

    origin: np.ndarray
    cell: float
    regions: np.ndarray
    mask: np.ndarray

    @classmethod
    def around(cls, points: np.ndarray) -> "Field | None":
        """The field, if the (n, 2) points of a drawing's lines enclose one that takes most of it."""
        size = np.ptp(points, axis=0)
        if size.min() <= 0.5 * size.max():
            return None
        ink = np.zeros(np.rint(size / size.max() * _SIDE).astype(int) + 2 * _BORDER + 1, bool)
        grid = cls(points.min(axis=0), size.max() / _SIDE, ink, ink)
        ink[grid.cells(points)] = True
        ink = ndimage.maximum_filter(ink, 2)
        regions, _ = ndimage.label(~np.logical_or(*(ndimage.grey_opening(ink, run) for run in ((1, 8), (8, 1)))))
        areas = np.bincount(regions.ravel()) / regions.size
        for label, box in enumerate(ndimage.find_objects(regions)[1:], 2):  # The first lies outside everything.
            spans = np.sort(np.array(regions[box].shape) / regions.shape)
            if areas[label] > 0.25 and spans[0] > 0.55 and spans[1] > 0.8:
                mask = ndimage.binary_fill_holes(ndimage.grey_closing(regions == label, 5))
                return grid._replace(regions=regions, mask=mask) if mask[box].mean() > 0.7 else None
        return None

    def cells(self, points: np.ndarray) -> tuple[np.ndarray, ...]:
        cells = np.rint((points - self.origin) / self.cell) + _BORDER
        return tuple(cells.clip(0, np.array(self.mask.shape) - 1).astype(int).T)

    def holds(self, points: np.ndarray) -> np.ndarray:
        return self.mask[self.cells(points)]

    def has_boxes(self) -> bool:
        """Whether there are boxes beside the field, as a title block and the zones of a frame make."""
        return bool(np.count_nonzero(np.unique(self.regions[~self.mask]) > 1) >= 3)

    def is_titled(self, writing: np.ndarray, least: int) -> bool:
        """Whether that many of the places of `writing` lie among such boxes."""
        return self.has_boxes() and (self.regions[self.cells(writing[~self.holds(writing)])] != 1).sum() >= least

    def is_true(self) -> bool:
        """Whether the field's top and left side are straighter than a hand draws them."""
        for mask in (self.mask, self.mask.T):
            edge = mask.argmax(axis=1)[mask.any(axis=1)]
            places = np.arange(len(edge))
            usual = np.abs(edge - np.median(edge)) < 0.03 * _SIDE
            if (np.abs(np.polyval(np.polyfit(places[usual], edge[usual], 1), places) - edge) < 1).mean() < 0.6:
                return False
        return True


def in_field(strokes: Sequence[np.ndarray], writing: np.ndarray, paper: np.ndarray | None) -> np.ndarray | None:
    """Which strokes lie in the field, or None if there is no frame. `writing` holds the (n, 2) places of text.

    A plate has a rectangle round it too. So a frame either has writing in its boxes, or follows the edge of a sheet of
    `paper`, which is given as its width and height.
    """
    size = extent(strokes)
    share = 0 if paper is None else (size / paper).min()
    if share < 0.8 and not len(writing):
        return None
    points, owners, _ = sampled(strokes, size.max() / _SIDE / 2)
    if (field := Field.around(points)) is None:
        return None
    kept = np.bincount(owners, field.holds(points)) > 0.7 * np.bincount(owners)
    bare = share > 0.88 and not are_holes(list(compress(strokes, kept)), size.min())
    return kept if kept.any() and (bare or (share > 0.8 and field.has_boxes()) or field.is_titled(writing, 3)) else None
