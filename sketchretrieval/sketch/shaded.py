"""A screenshot of a shaded 3D view -> the part's silhouette and its edges.

The background is the widest smooth stretch of the picture, which also tells the view from the window around it. The
part is what differs from that, less the navigation cube and the axis cross in the corners.
"""

import cv2
import numpy as np

from sketchretrieval.sketch.lines import length
from sketchretrieval.sketch.masks import pieces_of
from sketchretrieval.sketch.trace import trace

_SMOOTH = 3  # The most that neighbouring pixels of a background differ, of 255.
_APART = 5  # The least that the part differs from the background, and
_CREASE = 1.5  # that a pixel on an edge differs from the mean around it.
_CORNER = 0.3  # Of the view.
_SHORTEST = 0.025  # Of the part: an edge.
_SQUARE = np.ones((3, 3), np.uint8)


def strokes(pixels: np.ndarray) -> list[np.ndarray] | None:
    """The lines of the part, with the silhouette first, or None if the picture shows no shaded solid."""
    if not _has_breadth(pixels):
        return None
    smooth = _strongest(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _SQUARE)) <= _SMOOTH
    for axis in (1, 0, 1):
        pane = _pane(smooth, axis)
        pixels, smooth = pixels[pane], smooth[pane]
    if (found := _view(smooth)) is None:
        return None
    view, seed = pixels[found[0]], found[1]
    apart = _strongest(cv2.absdiff(view.astype(np.float32), _background(view, seed).astype(np.float32)))
    if np.quantile(apart[seed], 0.7) > 1.5:  # A camera's noise, or its uneven light.
        return None
    ripple = 0.25 * _ripples(apart)
    differing = _above(apart, _APART, 0.6 * ripple)
    if ripple:
        differing = cv2.morphologyEx(differing.view(np.uint8), cv2.MORPH_CLOSE, _SQUARE) > 0
    part = _part(differing)
    left, top, width, height = cv2.boundingRect(part)
    strays = (differing > part)[tuple(slice(side // 5, -side // 5) for side in part.shape)].sum()
    if strays > (200 if part.sum() > part[2:-2, 2:-2].sum() else 0.25 * part.sum()):
        return None  # A drawing, beside a dark band or a blot.
    box = np.s_[max(top - 4, 0) : top + height + 4, max(left - 4, 0) : left + width + 4]
    view, part = view[box], part[box]
    if not _is_solid(view, part):
        return None
    colours = view.astype(np.float32)
    creases = _above(_strongest(cv2.absdiff(colours, cv2.blur(colours, (3, 3)))), _CREASE + 4 * ripple, 0.08 + ripple)
    edges = cv2.morphologyEx(creases.view(np.uint8), cv2.MORPH_CLOSE, _SQUARE)
    rims, filled = _rims(part, edges)
    inner = trace(cv2.bitwise_and(edges, cv2.erode(filled, _SQUARE, iterations=3)), 6)
    return rims + [stroke for stroke in inner if length(stroke) > _SHORTEST * max(width, height)]


def _strongest(image: np.ndarray) -> np.ndarray:
    return np.maximum.reduce(cv2.split(image))


def _has_breadth(pixels: np.ndarray) -> bool:
    """A quick look for anything broader than a line that differs from the middle colour of its row."""
    few = np.ascontiguousarray(pixels[::3, ::3])
    rows = np.median(few[:, ::4], axis=1, keepdims=True).astype(np.uint8).repeat(few.shape[1], axis=1)
    return bool(cv2.erode((_strongest(cv2.absdiff(few, rows)) > _APART).view(np.uint8), _SQUARE).sum() > 20)


def _pane(smooth: np.ndarray, axis: int) -> tuple[slice, ...]:
    """The room between a window's toolbars, or between its docks, whose borders run right across it."""
    borders = np.flatnonzero(np.pad(smooth.mean(axis=axis) < 0.12, 1, constant_values=True))
    widest = np.diff(borders).argmax()
    room = slice(borders[widest], borders[widest + 1] - 1)
    if not 0.4 < (room.stop - room.start) / smooth.shape[1 - axis] < 0.95:
        return ()
    return (room,) if axis else np.s_[:, room]


def _view(smooth: np.ndarray) -> tuple[tuple[slice, slice], np.ndarray] | None:
    """The 3D view's place in the picture, and the mask of pixels in it that are surely background."""
    regions, stats = pieces_of(smooth, connectivity=4)
    if len(stats) < 2 or smooth.mean() < 0.4:
        return None
    for region in 1 + np.argsort(-stats[1:, 2] * stats[1:, 3])[:3]:
        left, top, width, height, area = stats[region]
        box = np.s_[top : top + height, left : left + width]
        seed, inset = regions[box] == region, min(width, height) // 100
        sides = [side.mean() for side in (seed[inset], seed[-1 - inset], seed[:, inset], seed[:, -1 - inset])]
        if np.mean(sides) > 0.75 and min(sides) > 0.4 and area > 0.3 * seed.size > 0.09 * smooth.size:
            return box, seed
    seed = np.isin(regions, regions[[0, 0, -1, -1], [0, -1, 0, -1]]) & smooth  # The picture is cropped to the part.
    return (np.s_[:, :], seed) if seed.mean() > 0.02 else None


def _background(view: np.ndarray, seed: np.ndarray) -> np.ndarray:
    """A smooth surface through the colours of the seed, and a correction for each row, for gradients with a bend."""
    y, x = (np.vander(np.linspace(-1, 1, side), 3).astype(np.float32) for side in seed.shape)
    rows, columns = (index * 6 for index in np.nonzero(seed[::6, ::6]))
    radius = np.hypot(y[:, 1, None], x[:, 1])  # For a radial gradient.
    terms = np.column_stack([(y[rows, :, None] * x[columns, None]).reshape(-1, 9), radius[rows, columns]])
    colours = view[rows, columns]
    near = np.ones(len(rows), bool)
    for _ in range(3):  # The seed may have run into a face of the background's colour.
        weights = np.linalg.lstsq(terms[near], colours[near].astype(np.float32), rcond=1e-3)[0]
        errors = np.abs(terms @ weights - colours).max(axis=1, initial=0)
        near = errors <= 1 + 2 * np.median(errors) if len(errors) else near
    surface = cv2.merge([y @ channel[:9].reshape(3, 3) @ x.T + channel[9] * radius for channel in weights.T])
    rest = (view[:, ::6] - surface[:, ::6]).clip(-12, 12) * seed[:, ::6, None]
    bends = rest.sum(axis=1) / np.maximum(seed[:, ::6].sum(axis=1), 1)[:, None]
    return surface + cv2.medianBlur(bends[:, None].astype(np.float32), 5)


def _ripples(apart: np.ndarray) -> bool:
    """Whether JPEG or scaling has disturbed the background beside the part."""
    bold = (apart > 30).view(np.uint8)
    beside = (cv2.dilate(bold, _SQUARE, iterations=4) > cv2.dilate(bold, _SQUARE)) & (apart < 15)
    return bool(beside.any() and ((apart[beside] > 2).mean() > 0.25))


def _above(values: np.ndarray, least: float, share: float) -> np.ndarray:
    """Where values exceed both `least` and a share of the greatest nearby, which ripples do not."""
    return values > np.maximum(least, share * cv2.dilate(values, np.ones((13, 13), np.uint8)))


def _part(differing: np.ndarray) -> np.ndarray:
    """The uint8 mask of the largest piece, and of the others that are neither specks nor in a corner or on a side."""
    pieces, stats = pieces_of(differing)
    size, broad = np.array(differing.shape[::-1]), cv2.erode(differing.view(np.uint8), _SQUARE) > 0
    areas = np.bincount(pieces[broad], minlength=len(stats))  # A window's lines and words have none.
    low, high = stats[:, :2] / size, (stats[:, :2] + stats[:, 2:4]) / size
    cornered = ((high < _CORNER) | (low > 1 - _CORNER)).all(axis=1)
    main = (areas * np.where(cornered, 0.1, 1)).argmax()
    beside = cornered | ((low < 0.01) | (high > 0.99)).any(axis=1)
    inside = ((low >= low[main]) & (high <= high[main])).all(axis=1) & ~cornered
    kept = (areas > areas[main] * np.where(inside, 0.002, 0.05)) & (inside | ~beside)
    kept[main] = areas[main] > 0
    return kept.view(np.uint8)[pieces]


def _is_solid(view: np.ndarray, part: np.ndarray) -> bool:
    """Whether a mask has breadth and several shades, unlike a pen's line, a filled shape and a sheet of paper."""
    core = cv2.erode(part, _SQUARE, iterations=2) > 0
    if min(part.shape) < 16 or core.sum() < max(200, 0.4 * part.sum()):
        return False
    colours = view[core][:: 1 + core.sum() // 20_000].astype(int)
    usual = np.median(colours, axis=0)
    other = (np.abs(colours - usual).max(axis=1) > 3).mean()
    outline = max(cv2.findContours(part, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    corners = cv2.approxPolyDP(outline, 0.004 * max(part.shape), True)
    sheet = len(corners) <= 4 and part.sum() > 0.98 * cv2.contourArea(outline) and usual.min() > 200 and other < 0.5
    depth = cv2.distanceTransform(part, cv2.DIST_L2, 3)
    crest = depth[(depth >= cv2.dilate(depth, _SQUARE)) & (depth > 0)]
    pen = depth.max() < min(0.04 * max(part.shape), 2 * np.median(crest)) and part.sum() < 0.5 * cv2.contourArea(
        outline
    )
    return bool(other > 0.004 and not sheet and not pen)


def _rims(part: np.ndarray, edges: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """The outlines of the mask, and the mask less the holes that are only faces in the background's colour."""
    contours, ((*family,),) = cv2.findContours(part, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    rims, filled = [], part.copy()
    for contour, (*_, parent) in zip(contours, family, strict=True):
        x, y = contour[:, 0].T
        if len(contour) > _SHORTEST * max(part.shape) and (parent < 0 or edges[y, x].mean() > 0.9):
            ring = cv2.approxPolyDP(contour, 0.8, True)[:, 0].astype(float)
            rims.append(np.vstack([ring, ring[:1]]))
        elif parent >= 0:
            cv2.drawContours(filled, [contour], 0, 1, cv2.FILLED)
    return sorted(rims, key=length, reverse=True), filled
