"""A page -> the mask of its drawing at a standard size, and the width of the pen."""

import cv2
import numpy as np
from scipy import ndimage

from sketchretrieval.errors import InputError
from sketchretrieval.sketch.masks import pieces_of
from sketchretrieval.sketch.paper import BLANK, NO_DRAWING

SIDE = 560  # Of the drawing, when it is traced.
WEAK, STRONG = 0.12, 0.3  # Of the boldest ink. A line may fade to the first if it reaches the second somewhere.
MOST_LINE = 150 * SIDE
_MARGIN = 0.13  # Of the sheet: where punched holes, bindings and headers are.
_SPECK = 0.15  # Of the largest mark. Smaller ones count only near the rest.
_THICKEST = 0.09  # Of the drawing. Wider ink is a filled shape.
_MERGED = 0.8  # Ink deeper than this many pen widths is more than one stroke.


def find(contrast: np.ndarray, paper: np.ndarray | None) -> tuple[np.ndarray, float]:
    """The ink as a boolean image, with filled shapes hollowed out, and the pen's width in its pixels.

    `paper` is the mask of the sheet in a photo, which has stray marks.
    """
    boldest = _boldest(contrast, paper)
    drawing = _drawing(contrast, boldest, paper)
    left, top, width, height = cv2.boundingRect(drawing)
    if max(width, height) < max(5, 0.08 * max(contrast.shape)) and drawing.sum() > 0.6 * max(width, height) ** 2:
        raise InputError("the picture holds a single dot; draw the part's outline")
    crop = np.pad((np.minimum(contrast, 1.2 * boldest) * drawing)[top : top + height, left : left + width], 2)
    scale = SIDE / max(crop.shape)
    size = max(round(crop.shape[1] * scale), 1), max(round(crop.shape[0] * scale), 1)
    crop = cv2.resize(crop, size, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA)
    crop = cv2.GaussianBlur(np.pad(crop, 4), (0, 0), 0.8)
    # Half of the darkest nearby keeps neighbouring lines apart, and a faint line as whole as a bold one.
    ink = (crop > 0.45 * cv2.dilate(crop, _disc(3))) & (crop > 0.5 * WEAK * crop.max())
    ink = cv2.dilate(ink.view(np.uint8), _disc(1)) > 0  # Mends the breaks of a thin line.
    return _hollowed(_without_pinholes(ink))


def _disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def _boldest(contrast: np.ndarray, paper: np.ndarray | None) -> float:
    """The contrast of a firm line. A ballpoint's blots and the crossings of its lines are darker."""
    middle = _middle(paper)
    central = contrast[middle] if paper is not None and contrast[middle].max() > STRONG * contrast.max() else contrast
    bold = np.quantile(central[central > 0.25 * central.max()], 0.9)
    return float(bold if paper is None else np.quantile(central[central > 0.2 * bold], 0.8))


def _drawing(contrast: np.ndarray, boldest: float, paper: np.ndarray | None) -> np.ndarray:
    """The uint8 mask of the marks that belong to the drawing."""
    pieces, stats = pieces_of(contrast > WEAK * boldest)
    kept = np.bincount(pieces[contrast > STRONG * boldest], minlength=len(stats)) > 0
    if not kept[1:].any():
        raise InputError(BLANK)
    low, size = stats[:, :2], stats[:, 2:4]
    if paper is not None:
        kept &= ~_lone_specks(kept, pieces)
    sure = kept & (size.max(axis=1) > _SPECK * size[kept].max())
    if paper is not None:
        inner = sure & (np.bincount(pieces[_middle(paper)].ravel(), minlength=len(stats)) > 0)
        if inner.any():  # A drawing that fills the sheet has its outline in the margin, in the same ink as the rest.
            inked = ndimage.mean(contrast, pieces, np.flatnonzero(sure))
            alike = np.zeros_like(sure)
            alike[sure] = np.abs(np.log(inked / np.median(inked[inner[sure]]))) < 0.4
            first, last = low[inner].min(axis=0), (low + size)[inner].max(axis=0)
            slack = 0.15 * (last - first).max()
            sure = inner | (alike & ((low + size >= first - slack) & (low <= last + slack)).all(axis=1))
    for _ in range(3):
        first, last = low[sure].min(axis=0), (low + size)[sure].max(axis=0)
        slack = (0.25 if paper is None else 0.05) * (last - first).max()
        near = ((low + size >= first - slack) & (low <= last + slack)).all(axis=1)
        sure |= kept & near & (size.max(axis=1) < _SPECK * (last - first).max())
        sure |= kept & ((low >= first - slack) & (low + size <= last + slack)).all(axis=1)
    return sure.view(np.uint8)[pieces]


def _lone_specks(kept: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """Which pieces are dirt or crumbs of ruling. The crumbs of a faint line lie close to each other."""
    marked, reach = kept[pieces], 1 + max(pieces.shape) // 350
    groups, stats = pieces_of(cv2.dilate(marked.view(np.uint8), _disc(reach)))
    sizes = stats[:, 2:4].max(axis=1) - 2 * reach
    return np.bincount(pieces[marked], (sizes < 0.015 * sizes[1:].max())[groups[marked]], len(kept)) > 0


def _middle(paper: np.ndarray | None) -> tuple[slice, ...]:
    if paper is None:
        return ()
    left, top, width, height = cv2.boundingRect(paper.view(np.uint8))
    down, across = int(_MARGIN * height), int(_MARGIN * width)
    return np.s_[top + down : top + height - down, left + across : left + width - across]


def _without_pinholes(ink: np.ndarray) -> np.ndarray:
    """Pencil leaves the paper's grain white, and each such hole would become a loop."""
    holes, stats = pieces_of(~ink, connectivity=4)
    return ink | (stats[:, cv2.CC_STAT_AREA] < 8)[holes]


def _hollowed(ink: np.ndarray) -> tuple[np.ndarray, float]:
    depth = cv2.distanceTransform(ink.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    crest = depth[ink & (depth >= cv2.dilate(depth, np.ones((3, 3), np.uint8)) - 0.5)]
    if not 0 < len(crest) < 2 * MOST_LINE:
        raise InputError(NO_DRAWING)
    pen = 2 * float(np.quantile(crest, 0.4))
    if pen > _THICKEST * SIDE or len(crest) * pen < 0.3 * np.count_nonzero(ink):
        pen = 3.0
    return ink & (depth <= max(_MERGED * pen, 4)), pen
