"""A scanned or photographed engineering drawing -> its views."""

import cv2
import numpy as np

from sketchretrieval.sketch import border, drafting
from sketchretrieval.sketch.lines import Line
from sketchretrieval.sketch.trace import branches

SIDE = 2400  # At this size an A3 sheet's fine and bold lines differ.
_LETTERS = 15  # A title block has more.


def field(contrast: np.ndarray) -> np.ndarray | None:
    """The mask of where the views are, if the page has a ruler-straight frame and a title block."""
    ink = (contrast > 0.06 * contrast.max()).view(np.uint8)
    _, _, stats, centres = cv2.connectedComponentsWithStats(ink)
    letters = centres[stats[:, 2:4].max(axis=1) < 0.02 * max(ink.shape)]
    if len(letters) < _LETTERS:
        return None
    rows, columns = np.nonzero(ink)
    if (found := border.Field.around(np.column_stack([columns, rows]))) is None:
        return None
    if not found.is_titled(letters, _LETTERS) or not found.is_true():
        return None
    mask = np.zeros(ink.shape, bool)
    mask[rows, columns] = found.holds(np.column_stack([columns, rows]))
    return mask


def views(contrast: np.ndarray, inside: np.ndarray) -> list[np.ndarray]:
    """The visible edges among the marks `inside` the field."""
    contrast = contrast * inside
    ink = contrast > 0.45 * cv2.dilate(contrast, np.ones((5, 5), np.uint8))
    ink &= contrast > 0.15 * contrast.max()
    if not (strokes := branches(ink, 3)):
        return []
    spread = cv2.GaussianBlur(contrast, (0, 0), 1.5)
    weights = np.array([np.median(spread[tuple(np.rint(stroke).astype(int).T[::-1])]) for stroke in strokes])
    bold = weights > _between_pens(weights, np.array([len(stroke) for stroke in strokes]))
    bold = _bridged(strokes, bold)
    lines = [Line(stroke, 1.0 + wide) for stroke, wide in zip(strokes, bold, strict=True)]
    return drafting.views(lines, [], max(contrast.shape), 1.2 / max(contrast.shape))


def _bridged(strokes: list[np.ndarray], bold: np.ndarray) -> np.ndarray:
    """A branch that closes a gap between two bold ones is bold too, and only came out faint."""
    ends = np.unique([stroke[end] for stroke in strokes for end in (0, -1)], axis=0, return_inverse=True)[1]
    ends = ends.reshape(-1, 2)
    return bold | (np.bincount(ends[bold].ravel(), minlength=ends.max() + 1)[ends] == 1).all(axis=1)


def _between_pens(weights: np.ndarray, lengths: np.ndarray) -> float:
    """The weight that parts the fine lines from the bold ones, or 0 if the long lines are all alike."""
    along = np.repeat(weights, lengths * (lengths > 10))
    if not len(along):
        return 0.0
    along = along.clip(*np.quantile(along, (0.05, 0.9)))
    cut = along.mean()
    for _ in range(10):
        fine, bold = along[along <= cut], along[along > cut]
        if not len(fine) or not len(bold) or bold.mean() < 1.15 * fine.mean():
            return 0.0
        cut = (fine.mean() + bold.mean()) / 2
    return float(cut)
