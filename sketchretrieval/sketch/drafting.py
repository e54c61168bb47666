"""An engineering drawing taken apart: frame, title block, dimensions, hatching and notes go, and the views stay."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from sketchretrieval.sketch import border, dimensions
from sketchretrieval.sketch.figures import figures
from sketchretrieval.sketch.lines import Line, Note, anchored, bounds, extent, is_straight, length, points_of, within
from sketchretrieval.sketch.sketch import Sketch

REACH = 0.0008  # Of the sheet. Lines this close meet.
_LETTER = 0.022  # Of the sheet. What stands alone and is no larger is writing or a symbol.
_BOLDER = 1.2
_DETAIL = re.compile(r"\s*(d[eé]tail|detalle|dettaglio|einzelheit)\s+\w\b", re.IGNORECASE)


def sketch_of(
    lines: Sequence[Line], notes: Sequence[Note], millimetre: float | None, page: np.ndarray | None = None
) -> Sketch:
    """The views of a drawing that has a frame or dimensions, at the size that these give; otherwise all its lines.

    `millimetre` is the length of one on the paper, and `page` the paper's width and height.
    """
    size = float(extent(points_of(lines)).max())
    paper = page if page is not None and millimetre and border.is_paper(page / millimetre) else None
    field = border.in_field(points_of(lines), np.reshape([note.place for note in notes], (-1, 2)), paper)
    if field is not None:
        lines = list(compress(lines, field))
    elif page is not None:
        size = float(page.max())
    arrows = [dimensions.arrow(line, size) for line in lines]
    heads = np.array([arrow for arrow in arrows if arrow], complex).reshape(-1, 2)
    measured = dimensions.spans(heads)
    shafts = np.array([_is_shaft(line.points, heads) for line in lines])
    if field is None and not (len(measured) and shafts.any()):
        return Sketch(points_of(lines))
    if not len(heads) and _is_freehand(points_of(lines), size):
        return Sketch(points_of(lines))
    drawn = [line for line, arrow, shaft in zip(lines, arrows, shafts, strict=True) if not arrow and not shaft]
    return Sketch(views(drawn, notes, size) or points_of(lines), dimensions.unit(measured, notes, size, millimetre))


def views(lines: Sequence[Line], notes: Sequence[Note], size: float, reach: float = REACH) -> list[np.ndarray]:
    """The visible edges of the views, among the lines in the field of a sheet whose longer side is `size`."""
    solid = [line for line in lines if not line.dashed and not line.filled]
    if not solid:
        return []
    strokes, widths = points_of(solid), np.array([line.width for line in solid])
    everything = _outlines(_without_hatching(strokes, size), size, reach)
    found = everything
    for width in _pens(strokes, widths):
        bold = list(compress(strokes, widths >= width))
        outlines = _outlines(bold, size, reach, gapped=True)
        if outlines and _spread(outlines) > 0.4 * _spread(everything):
            found = [list(compress(bold, within(bold, bounds(view), reach * size))) for view in outlines]
            break
    found = [view for view in found if not _is_table(view, notes)]
    for note in notes:
        if _DETAIL.match(note.text) and len(found) > 1:  # An enlarged piece would pass for the whole part.
            gaps = [np.linalg.norm(note.place.clip(*bounds(view)) - note.place) for view in found]
            found = [view for view, gap in zip(found, gaps, strict=True) if gap > min(*gaps, 0.06 * size)]
    return list({id(stroke): stroke for view in found for stroke in view}.values())


def _is_freehand(strokes: Sequence[np.ndarray], size: float) -> bool:
    """Whether much of the line is loose and winding. In a draughtsman's drawing, what is loose is straight."""
    lengths = np.array([length(stroke) for stroke in strokes])
    winding = np.array([len(stroke) > 8 for stroke in strokes]) & (lengths > 2 * _LETTER * size)
    return bool(lengths[winding & ~anchored(strokes, REACH * size)].sum() > 0.3 * lengths.sum())


def _is_shaft(stroke: np.ndarray, heads: np.ndarray) -> bool:
    """Whether an end of a line runs along an arrowhead, up to its tip or its base."""
    for end, before in (stroke[[0, 1]] @ (1, 1j), stroke[[-1, -2]] @ (1, 1j)) if len(stroke) > 1 and len(heads) else ():
        place, way = (end - heads[:, 0]) / heads[:, 1], (end - before) / heads[:, 1]
        along = (np.abs(way.imag) < 0.03 * np.abs(way.real)) & (np.abs(way) > 1.1)
        if (along & (np.abs(place.imag) < 0.05) & (np.abs(place.real + 0.5) < 0.6)).any():
            return True
    return False


def _pens(strokes: Sequence[np.ndarray], widths: np.ndarray) -> list[float]:
    """The widths that may be that of the visible edges, boldest first: all but the finest, which annotates."""
    steps = np.unique(widths)
    lengths = np.array([length(stroke) for stroke in strokes])
    bolder = steps[1:][steps[1:] > _BOLDER * steps[:-1]][::-1][:6]
    return [width for width in bolder if lengths[widths >= width].sum() > 0.05 * lengths.sum()]


def _outlines(strokes: Sequence[np.ndarray], size: float, reach: float, gapped: bool = False) -> list[list[np.ndarray]]:
    """The figures that the strokes without loose ends make. If `gapped`, also outlines that are nearly closed."""
    kept = anchored(strokes, reach * size) if strokes else np.zeros(0, bool)
    closed = _apart(list(compress(strokes, kept)), size)
    # One gap unravels a whole outline, which then lies among the rest as a long, winding figure.
    for group in _apart(list(compress(strokes, ~kept)), size) if gapped else ():
        if extent(group).min() > 2 * _LETTER * size and sum(map(length, group)) > 1.6 * extent(group).sum():
            closed.append(group)
    return closed


def _apart(strokes: Sequence[np.ndarray], size: float) -> list[list[np.ndarray]]:
    groups = figures(strokes, 0.003 * size / max(extent(strokes).max(), 0.01 * size)) if strokes else []
    return [group for group in groups if extent(group).max() > _LETTER * size]


def _spread(groups: Sequence[Sequence[np.ndarray]]) -> float:
    return sum(float(extent(group).sum()) for group in groups)


def _without_hatching(strokes: Sequence[np.ndarray], size: float) -> list[np.ndarray]:
    """Hatching is slanted straight lines, of which each has a parallel neighbour at one same short distance."""
    starts, ends = (np.array([stroke[end] for stroke in strokes]) @ (1, 1j) for end in (0, -1))
    degrees = np.rint(np.angle(ends - starts, deg=True) / 5).astype(int) * 5 % 180
    slanted = np.array([is_straight(stroke) for stroke in strokes]) & (np.abs(degrees % 90 - 45) <= 30)
    slanted &= np.abs(ends - starts) > 0.004 * size
    hatched = np.zeros(len(strokes), bool)
    for angle in np.unique(degrees[slanted]):
        family = np.flatnonzero(slanted & (degrees == angle))
        offsets = (
            (starts + ends)[family] / 2 / np.exp(1j * np.median(np.angle((ends - starts)[family] ** 2) / 2))
        ).imag
        order = np.argsort(offsets)
        gaps = np.diff(offsets[order])
        steps = np.flatnonzero((gaps > 0.001 * size) & (gaps < 0.02 * size))
        even = steps[np.abs(gaps[steps] / np.median(gaps[steps]) - 1) < 0.1] if len(steps) else steps
        if len(even) >= max(5, 0.6 * len(steps)):
            rows = offsets[order][np.union1d(even, even + 1)]
            hatched[family] = np.abs(offsets[:, None] - rows).min(axis=1) < 0.001 * size
    return list(compress(strokes, ~hatched))


def _is_table(view: Sequence[np.ndarray], notes: Sequence[Note]) -> bool:
    """Whether a figure is only level and upright lines, with words between them."""
    box = bounds(view)
    words = sum(bool(re.search(r"[^\W\d]{3}", n.text)) and (n.place.clip(*box) == n.place).all() for n in notes)
    steps = np.abs(np.concatenate([np.diff(stroke, axis=0) for stroke in view]))
    return bool(words >= 3 and len(view) > 1 and steps.min(axis=1).sum() < 0.1 * steps.sum())
