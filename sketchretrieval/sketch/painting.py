"""Shapes painted one over another, as in SVG and PDF -> the lines that a viewer shows, less the paper."""

from collections.abc import Iterator, Sequence
from itertools import compress, product
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from sketchretrieval.sketch.figures import boxes
from sketchretrieval.sketch.lines import (
    Colour,
    Line,
    are_holes,
    area,
    bounds,
    extent,
    is_straight,
    length,
    points_of,
    sampled,
    within,
)

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
_SIDE = 1200  # Pixels across the drawing, when it is painted to see what shows.
_RIM = 2  # A line this many pixels inside a shape's edge is not yet hidden by it.
_ALIKE = 16  # Colours that differ by less are one.
_SPOT = 24  # Pixels. A smaller spot of ink, such as an arrowhead, hides nothing.

Rings = Sequence[np.ndarray]


class Shape(NamedTuple):
    """Subpaths with one paint. It shows only inside each of `clips`, and hides what is under it if `opaque`."""

    rings: Rings
    stroke: Colour | None
    fill: Colour | None
    width: float = 0.0
    dashed: bool = False
    opaque: bool = True
    even_odd: bool = False
    clips: tuple[Rings, ...] = ()


def visible(shapes: Sequence[Shape], page: np.ndarray | None) -> list[Line]:
    """The lines that show, in painting order. `page` holds the lowest and the highest corner of the page."""
    if not shapes:
        return []
    box = bounds([ring for shape in shapes for ring in shape.rings]) if page is None else page
    shapes, ground = _without_paper(shapes, box, page is not None)
    lines = list(_showing(shapes, box, ground)) if shapes else []
    return _without_ruling(lines, box) if lines else []


def _alike(one: Colour | None, other: Colour) -> bool:
    return one is not None and max(abs(a - b) for a, b in zip(one, other, strict=True)) < _ALIKE


def _is_box(rings: Rings, share: float = 0.999) -> bool:
    return len(rings) == 1 and abs(area(rings[0])) >= share * extent(rings).prod()


def _without_paper(shapes: Sequence[Shape], box: np.ndarray, paged: bool) -> tuple[Sequence[Shape], Colour]:
    """A filled rectangle as large as the page is the paper, unless it is a plate on a page fitted to it."""
    light = [_alike(shape.stroke, WHITE) for shape in shapes if shape.stroke]
    ground: Colour = BLACK if sum(light) > len(light) / 2 and not any(shape.fill for shape in shapes) else WHITE
    size, kept = box[1] - box[0], []
    for index, shape in enumerate(shapes):
        large = paged and shape.fill and (np.ptp(bounds(shape.rings).clip(*box), axis=0) >= 0.94 * size).all()
        if not (large and _is_box(shape.rings, 0.95)) or _is_plate(shape, shapes[index + 1 :], ground, size.min()):
            kept.append(shape)
        elif shape.opaque and shape.fill:
            kept, ground = [], shape.fill
    return kept, ground


def _is_plate(shape: Shape, later: Sequence[Shape], ground: Colour, side: float) -> bool:
    """Whether a rectangle shows, and all that lies on it are openings, drawn in the way that it is."""
    outlined = not _alike(shape.stroke or ground, ground)
    if not outlined and (_alike(shape.fill, ground) or not all(other.fill for other in later)):
        return False
    punched = not _alike(shape.fill, ground) and all(_alike(other.fill, ground) for other in later)
    return are_holes(
        [_closed(ring) if other.fill else ring for other in later for ring in other.rings], np.inf if punched else side
    )


def _closed(ring: np.ndarray) -> np.ndarray:
    return ring if len(ring) < 3 or (ring[0] == ring[-1]).all() else np.vstack([ring, ring[:1]])


class _Canvas:
    """The shapes painted so far: for each pixel the number, from 1, of the last one that covers it."""

    def __init__(self, box: np.ndarray, ground: Colour, count: int) -> None:
        self.pixel = max(float((box[1] - box[0]).max()), 1e-30) / _SIDE
        self.origin, self.ground = box[0] - 4 * _RIM * self.pixel, ground
        self.size = ((box[1] - self.origin) / self.pixel).astype(int) + 4 * _RIM
        self.top = np.zeros(self.size[::-1], np.int32)
        self.washed = np.zeros(self.size[::-1], bool)  # Under a translucent fill, against which any colour shows.
        self.colours = np.tile(np.array(ground, np.int16), (count + 1, 1))

    def paint(self, number: int, shape: Shape, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which points on a shape's edge may show, and which of them only as the border between two colours."""
        shown, borders = np.ones(len(points), bool), np.zeros(len(points), bool)
        slack, plain = _RIM * self.pixel, _alike(shape.stroke or self.ground, self.ground)
        clips = [clip for clip in shape.clips if not (_is_box(clip) and within(shape.rings, bounds(clip), slack).all())]
        rubs = plain and not shape.fill  # An eraser, or a light line on a dark shape.
        fills = shape.fill and (
            _alike(shape.fill, self.ground) or np.ptp(boxes(shape.rings), axis=0).max() > _SPOT * self.pixel
        )
        if not (clips or rubs or fills):
            return shown, borders
        pen = round(min(shape.width / self.pixel, _SIDE))
        cells = self.cells(points).clip(_RIM, self.size - _RIM - 1)
        window = (bounds([cells]) + np.array([[-1], [1]]) * (pen + 2 * _RIM)).clip(0, self.size)
        place, (x, y) = np.s_[window[0, 1] : window[1, 1], window[0, 0] : window[1, 0]], cells.T
        inside = np.logical_and.reduce([self._mask(clip, window) != 0 for clip in clips])
        if clips:
            shown = _around(inside, cells - window[0]).any(axis=0)
        if rubs:
            shown &= (np.abs(self.colours[self.top[y, x]] - self.ground) >= _ALIKE).any(axis=1)
            self.top[place][(self._mask(shape.rings, window, pen) != 0) & inside] = number
        elif fills and shape.fill:
            turns = self._mask(shape.rings, window)
            cover = ((turns & 1 if shape.even_odd else turns) != 0) & inside
            if shape.opaque:
                self.top[place][cover], self.colours[number] = number, shape.fill
                borders = plain & ~self.washed[y, x]
            else:
                self.washed[place] |= cover
        return shown, borders

    def uncovered(self, points: np.ndarray, numbers: np.ndarray, borders: np.ndarray) -> np.ndarray:
        """Which points of the shapes with those numbers show, now that all is painted."""
        cells = self.cells(points).clip(_RIM, self.size - _RIM - 1)
        shown = _around(self.top, cells).min(axis=0) <= numbers
        beside = np.vstack([_around(self.top, cells[borders], reach) for reach in (1, _RIM)])
        shown[borders] &= np.ptp(self.colours[beside], axis=0).max(axis=1) >= _ALIKE
        return shown

    def cells(self, points: np.ndarray) -> np.ndarray:
        return np.rint((points - self.origin) / self.pixel).clip(-1e6, 1e6).astype(int)

    def _mask(self, rings: Rings, window: np.ndarray, pen: int | None = None) -> np.ndarray:
        """For each pixel of a window, how often the rings go round it, or a pen that follows them over it."""
        turns = np.zeros((window[1] - window[0])[::-1], np.int8)
        for ring in rings:
            cells = self.cells(np.vstack([ring, ring[-1:]])) - window[0]
            low, high = (bounds([cells]) + np.array([[-1], [1]]) * (1 + (pen or 0))).clip(0, turns.shape[::-1])
            patch = Image.new("L", (high - low).tolist())
            if pen is None:
                ImageDraw.Draw(patch).polygon((cells - low).ravel().tolist(), 1)
            else:
                ImageDraw.Draw(patch).line((cells - low).ravel().tolist(), 1, pen, "curve")
            way = -1 if pen is None and area(ring) < 0 else 1
            turns[low[1] : high[1], low[0] : high[0]] += way * np.asarray(patch).view(np.int8)
        return turns


def _around(image: np.ndarray, cells: np.ndarray, reach: int = _RIM) -> np.ndarray:
    """An image's values at and round each of (n, 2) pixels, as (9, n)."""
    x, y = cells.T
    return np.array([image[y + down, x + across] for down, across in product((-reach, 0, reach), repeat=2)])


def _showing(shapes: Sequence[Shape], page: np.ndarray, ground: Colour) -> Iterator[Line]:
    rings = [ring if shape.stroke else _closed(ring) for shape in shapes for ring in shape.rings]
    canvas = _Canvas(bounds(rings).clip(*page), ground, len(shapes))
    points, owners, corners = sampled(rings, canvas.pixel)
    numbers = np.repeat(np.arange(len(shapes)) + 1, [len(shape.rings) for shape in shapes])[owners]
    edges = zip(shapes, np.split(points, np.flatnonzero(np.diff(numbers)) + 1), strict=True)
    shown, borders = np.hstack([canvas.paint(number, shape, edge) for number, (shape, edge) in enumerate(edges, 1)])
    shown &= (np.abs(points - points.clip(*page)) <= _RIM * canvas.pixel).all(axis=1)
    shown &= canvas.uncovered(points, numbers, borders)
    cuts = np.flatnonzero(np.diff(owners) | np.diff(shown)) + 1
    for start, end in zip([0, *cuts], [*cuts, len(points)], strict=True):
        kept = corners[start:end].copy()
        if shown[start] and (end - start > 4 * _RIM or kept.sum() == len(rings[owners[start]])):
            shape, kept[[0, -1]] = shapes[numbers[start] - 1], True
            yield Line(points[start:end][kept], shape.width, shape.stroke or ground, shape.dashed, not shape.stroke)


def _without_ruling(lines: list[Line], page: np.ndarray) -> list[Line]:
    """Ruling is many straight lines from margin to margin, or many dots, in a pen of their own."""
    size, strokes = page[1] - page[0], points_of(lines)
    ends = (np.array([stroke[[0, -1]] for stroke in strokes]) - page[0]) / np.maximum(size, 1e-30)
    thin = np.array([is_straight(s) or extent([s]).min() < 0.003 * size.max() for s in strokes])
    spans = np.array([extent([stroke]) for stroke in strokes])
    crossing = thin & ((spans > 0.8 * size).any(axis=1) | (np.abs(ends - 0.5).max(axis=2) > 0.46).all(axis=1))
    dots = np.array([length(stroke) < 0.02 * size.max() for stroke in strokes]) & (
        spans.max(axis=1) < 0.006 * size.max()
    )
    pens = np.unique(
        [(round(line.width, 3), *line.colour, line.filled) for line in lines], axis=0, return_inverse=True
    )[1]
    pens, ruling = pens.ravel(), np.zeros(len(lines), bool)
    for pen in np.flatnonzero(np.bincount(pens) >= 6):
        own = pens == pen
        central = np.count_nonzero(own & crossing & (np.abs(ends.mean(axis=1) - 0.5).max(axis=1) < 0.4))
        if central >= (6 if crossing[own].mean() > 0.8 else 18):
            ruling |= crossing
        elif dots[own].all() and own.sum() >= 100 and (extent(list(compress(strokes, own))) > 0.7 * size).all():
            ruling |= own
    rest = list(compress(lines, ~ruling))
    return rest if rest and (extent(points_of(rest)) < 0.97 * size).any() else lines
