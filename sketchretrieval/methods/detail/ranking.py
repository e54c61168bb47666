"""Ranking by a feature that a part contains: the best windows of its straight-on views, slid until they fit."""

from dataclasses import replace
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from sketchretrieval.describe.canvas import CANVAS
from sketchretrieval.describe.orientation import CELL, DIRECTIONS, all_turned, fields
from sketchretrieval.methods.detail import descriptor, motifs
from sketchretrieval.methods.detail.motifs import SIZE
from sketchretrieval.methods.detail.stored import DETAIL_SCALE
from sketchretrieval.parts import Box, Pose
from sketchretrieval.render.shade import to_picture
from sketchretrieval.search.align import align, soften
from sketchretrieval.search.index import Index, Ranked
from sketchretrieval.search.query import Query, Scope
from sketchretrieval.search.shortlist import leaders
from sketchretrieval.sketch.frame import MARGIN, TURNS, frame, turn_matrix, unpack

_CANDIDATES, _SLID, _ALIGNED = 80, 48, 20  # Shapes, windows and windows.
_OF_ONE_SHAPE = 3  # Windows, and as many motifs.
_CLOSE = 0.8
_WEIGHTS = np.array([0.07, 0.26, 0.12, 0.55])  # Of the stored window, the two slides and the alignment.
# The sketch, parts of it and a wider square, as centre x, y and side. The stored windows are sparse, and one of these
# fits one. The first _SCANNED search the whole library.
_NARROW = [*product((0.41, 0.59), repeat=2), (0.5, 0.5), (0.4, 0.5), (0.6, 0.5), (0.5, 0.4), (0.5, 0.6)]
_CROPS = np.array([(0.5, 0.5, 1), (0.5, 0.5, 1.15), *((x, y, 0.82) for x, y in _NARROW)], np.float32)
_SCANNED = 7
_MOVES = np.array([*product((0, -1, 1), (0, -1.3, 1.3))], np.float32)  # Along one axis: of the centre, and of the side.
_AROUND = (descriptor.SIZE - SIZE) // 2  # What a motif's picture needs on each side to be as large as a view.


class _Windows(NamedTuple):
    """Places where the sketch might lie, a row each. Lengths are in cells of the orientation field."""

    shapes: np.ndarray
    stored: np.ndarray  # Rows of the record's `windows`.
    turns: np.ndarray
    centres: np.ndarray
    sides: np.ndarray  # Width and height.
    scores: np.ndarray  # A column for each step so far.


def rank(index: Index, query: Query, scope: Scope) -> list[Ranked]:
    """The best shapes, each with the place of the feature in its pose."""
    assert query.sketch
    image = frame(query.sketch.strokes, SIZE)
    field = descriptor.field(image)
    queries = descriptor.turned_vectors(descriptor.pool(field, _CROPS * SIZE / CELL, descriptor.GRID))
    queries = queries.reshape(-1, descriptor.DIMENSIONS) / DETAIL_SCALE
    hits = index.nearest("details", queries[: _SCANNED * TURNS], max(scope.top, _CANDIDATES), scope.among)
    if not len(hits.shape):
        return []
    found = _fitted(index, _likeliest(index, hits.shape[:_CANDIDATES], queries), image, field)

    ranked: dict[int, Ranked] = {}
    scores = (found.scores @ _WEIGHTS).clip(0, 1)
    for i in np.argsort(-scores, kind="stable"):
        if (shape := int(found.shapes[i])) not in ranked:
            window = (
                found.stored[i, 1:] if found.stored[i, 0] % 1 else np.append(found.centres[i], found.sides[i].max())
            )
            pose = _pose(index, shape, found.stored[i, 0], found.turns[i], window)
            ranked[shape] = Ranked(shape, float(scores[i]), pose, bool(scores[i] >= _CLOSE))
    for shape, row, crop, score in zip(*(column.tolist() for column in hits), strict=True):
        if shape not in ranked and len(ranked) < scope.top:
            stored = index.array(shape, "windows")[row]
            pose = _pose(index, shape, stored[0], crop % TURNS, stored[1:])
            ranked[shape] = Ranked(shape, float(np.clip(score, 0, 1) * scores.min()), pose, False)
    return list(ranked.values())[: scope.top]


def _likeliest(index: Index, shapes: np.ndarray, queries: np.ndarray) -> _Windows:
    """Where the stored windows that are most like a crop say that the whole sketch lies."""
    tables = [index.array(shape, "details") for shape in shapes.tolist()]
    owners = shapes.repeat([len(table) for table in tables])
    products = queries @ np.concatenate(tables, dtype=np.float32).T
    stored = np.concatenate([index.array(shape, "windows") for shape in shapes.tolist()])
    row, query = leaders(products, 2 * owners + (stored[:, 0] % 1 > 0), _OF_ONE_SHAPE)[:_SLID].T
    stored, crops, turns = stored[row], _CROPS[query // TURNS], query % TURNS
    windows = np.where(
        stored[:, :1] % 1, motifs.WHOLE + np.array([_AROUND, _AROUND, 0], np.float32) / CELL, stored[:, 1:]
    )
    sides = windows[:, 2:] / crops[:, 2:]
    offsets = np.array(
        [turn_matrix(turn) @ (crop[:2] - 0.5) for turn, crop in zip(turns, crops, strict=True)], np.float32
    )
    return _Windows(
        owners[row], stored, turns, windows[:, :2] - offsets * sides, sides[:, [0, 0]], products[query, row, None]
    )


def _fitted(index: Index, found: _Windows, image: np.ndarray, field: np.ndarray) -> _Windows:
    """The best of the windows, slid twice and then aligned with the sketch's `image`."""

    @cache
    def view(shape: int, place: float) -> tuple[np.ndarray, np.ndarray]:
        lines = unpack(index.array(shape, "faces_on")[int(place)])
        lines = np.pad(motifs.picture_at(lines, place), _AROUND) if place % 1 else lines
        return lines, descriptor.field(lines).swapaxes(0, 1)

    for grid, step in ((6, 0.08), (8, 0.04)):
        wanted = descriptor.turned_vectors(descriptor.pool(field, motifs.WHOLE, grid))[0, found.turns]
        seen = np.array([one for _, one in map(view, found.shapes, found.stored[:, 0])])
        found = _slid(found, seen, wanted, grid, step)
        found = _Windows(*(column[np.argsort(-found.scores[:, -1], kind="stable")[:_ALIGNED]] for column in found))
    inked = 1 - (2 * MARGIN - 2) / SIZE
    lines = np.array([one for one, _ in map(view, found.shapes, found.stored[:, 0])], np.float32)
    drawn = all_turned(_enlarged(np.array([image], np.float32), motifs.WHOLE[:, :2], motifs.WHOLE[:, [2, 2]] * inked))[
        0
    ]
    # Other lines may run through a feature's square, so only how well the view explains the sketch counts.
    fits = align(drawn[found.turns], _enlarged(lines, found.centres, found.sides * inked))[:, :1]
    return found._replace(scores=np.hstack([found.scores, fits]))


def _slid(found: _Windows, seen: np.ndarray, wanted: np.ndarray, grid: int, step: float) -> _Windows:
    """Each window moved and stretched a step along each axis, if that makes its field more like the wanted vector."""
    count, size, moves = len(seen), seen.shape[-1], len(_MOVES)
    centres = found.centres[..., None] + step * found.sides[..., None] * _MOVES[:, 0]
    sides = found.sides[..., None] * (1 + step * _MOVES[:, 1])
    across, down = _sampling(centres, sides, grid, size, 0.55, 0).reshape(count, 2, -1, size).swapaxes(0, 1)
    pooled = down @ (seen.reshape(count, -1, size) @ across.swapaxes(1, 2)).reshape(count, size, -1)
    pooled = pooled.reshape(count, moves, grid, DIRECTIONS, moves, grid).transpose(0, 1, 4, 3, 2, 5)
    pooled = pooled.reshape(count, moves**2, -1)
    ones = np.ones(pooled.shape[-1], np.float32)
    squares, roots = pooled @ ones, np.sqrt(pooled, out=pooled)
    cosines = (roots @ wanted[..., None])[..., 0] / np.sqrt((squares - (roots @ ones) ** 2 / len(ones)).clip(1e-9))
    best = np.column_stack(np.divmod(cosines.argmax(axis=1), moves)[::-1])[..., None]
    centres, sides = (np.take_along_axis(tried, best, axis=2)[..., 0] for tried in (centres, sides))
    return found._replace(centres=centres, sides=sides, scores=np.column_stack([found.scores, cosines.max(axis=1)]))


def _enlarged(images: np.ndarray, centres: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """The softened fields of windows on grey images, each window filling a canvas."""
    across, down = _sampling(centres * CELL, sides * CELL, CANVAS, images.shape[-1], 0.8, 0.6).swapaxes(0, 1)
    return soften(fields(down @ images @ across.swapaxes(1, 2)))


def _sampling(centres: np.ndarray, sides: np.ndarray, cells: int, size: int, blur: float, least: float) -> np.ndarray:
    """The (..., cells, size) matrices that resample stretches of a row, blurred by `blur` cells or `least` items."""
    along, sides = np.arange(0.5, size, dtype=np.float32) - centres[..., None], sides[..., None]
    places = sides * (np.arange(0.5, cells, dtype=np.float32) / cells - 0.5)
    width = np.maximum(blur * sides / cells, least)[..., None]
    apart = np.square((along[..., None, :] - places[..., None]) / width).clip(max=40)
    return np.exp(-0.5 * apart) * (sides / 2 - abs(along) + 0.5).clip(0, 1)[..., None, :]


def _pose(index: Index, shape: int, place: float, turn: int, window: np.ndarray) -> Pose:
    pose = Pose(int(place), int(turn))
    return replace(pose, place=_box(to_picture(index.arrays_of(shape), pose), window))


def _box(to_thumbnail: np.ndarray, window: np.ndarray) -> Box:
    *centre, side = window * CELL / (descriptor.SIZE - MARGIN)
    x, y = to_thumbnail @ (np.array(centre) - 0.5 * descriptor.SIZE / (descriptor.SIZE - MARGIN)) + 0.5
    left, top, right, bottom = np.clip([x - side / 2, y - side / 2, x + side / 2, y + side / 2], 0, 1).tolist()
    return left, top, right, bottom
