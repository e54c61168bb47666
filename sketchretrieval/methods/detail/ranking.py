"""Ranking by a feature that a part contains: the best window of its straight-on views, slid until it fits."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from sketchretrieval.describe import orientation
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.methods.detail import descriptor
from sketchretrieval.methods.detail.stored import DETAIL_SCALE
from sketchretrieval.parts import Box, Pose
from sketchretrieval.render.shade import to_picture
from sketchretrieval.search.align import align, soften
from sketchretrieval.search.index import Index, Ranked
from sketchretrieval.sketch.frame import MARGIN, TURNS, frame, turn_matrix, unpack

_CANDIDATES = 40
_SIZE = 64  # Of the sketch's line image: about what a feature measures on a view.
_FINE = 6
_CLOSE = 0.8
# The sketch and four parts of it, as centre x, y and side. The stored windows are sparse, and one of these fits one.
_CROPS = np.array([(0.5, 0.5, 1), *product((0.41, 0.59), (0.41, 0.59), [0.82])], np.float32)
_MOVES = 0.06 * np.array([*product((0, -1, 1), (0, -1, 1), (0, -1.5, 1.5))], np.float32)


def rank(index: Index, strokes: Sequence[np.ndarray], top: int, among: np.ndarray | None = None) -> list[Ranked]:
    """The `top` shapes, each with the place of the feature in its pose."""
    field, crops = descriptor.field(frame(strokes, _SIZE)), _CROPS * _SIZE / orientation.CELL
    queries = descriptor.turned_vectors(descriptor.pool(field, crops, descriptor.GRID)).reshape(
        -1, descriptor.DIMENSIONS
    )
    fine = descriptor.turned_vectors(descriptor.pool(field, crops[:1], _FINE))[0]
    hits = index.nearest("details", queries / DETAIL_SCALE, max(top, _CANDIDATES), among)
    if not len(hits.shape):
        return []
    crop, turns = np.divmod(hits.query, TURNS)
    stored = np.array([index.array(shape, "windows")[row] for shape, row in zip(hits.shape, hits.row, strict=True)])
    views, windows = stored[:, 0].astype(int), stored[:, 1:]
    windows[:, 2] /= _CROPS[crop, 2]
    for window, turn, (x, y, _) in zip(windows, turns, _CROPS[crop], strict=True):
        window[:2] -= turn_matrix(turn) @ (x - 0.5, y - 0.5) * window[2]

    best = min(len(views), _CANDIDATES)
    images = [unpack(index.array(hits.shape[i], "faces_on")[views[i]]) for i in range(best)]
    scores = hits.score.copy()
    for i, image in enumerate(images):
        windows[i] = _slide(descriptor.field(image), windows[i], fine[turns[i]])
    drawn = orientation.fields(canvases(frame(strokes)[None]))[0]
    seen = orientation.fields(
        np.concatenate([canvases(_cut(*pair)[None]) for pair in zip(images, windows, strict=False)])
    )
    fits = align(soften(np.array([orientation.turned(drawn, turn) for turn in turns[:best]])), soften(seen))
    scores[:best] = 0.6 * scores[:best] + fits @ (0.25, 0.15)
    scores[best:] *= scores[:best].min()

    ranked = []
    for i in np.argsort(-scores, kind="stable")[:top]:
        shape, pose, score = int(hits.shape[i]), Pose(int(views[i]), int(turns[i])), float(scores[i].clip(0, 1))
        place = _box(to_picture(index.arrays_of(shape), pose), windows[i])
        ranked.append(Ranked(shape, score, replace(pose, place=place), score >= _CLOSE))
    return ranked


def _slide(field: np.ndarray, window: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    tried = window + _MOVES * window[2]
    return tried[(descriptor.vectors(descriptor.pool(field, tried, _FINE)) @ wanted).argmax()]


def _cut(image: np.ndarray, window: np.ndarray) -> np.ndarray:
    """What a window holds, less the margin that a framed sketch has."""
    x, y, side = window * orientation.CELL
    half = side * (0.5 - (MARGIN - 1) / _SIZE)
    return image[max(round(y - half), 0) : max(round(y + half), 1), max(round(x - half), 0) : max(round(x + half), 1)]


def _box(to_thumbnail: np.ndarray, window: np.ndarray) -> Box:
    *centre, side = window * orientation.CELL / (descriptor.SIZE - MARGIN)
    x, y = to_thumbnail @ (np.array(centre) - 0.5 * descriptor.SIZE / (descriptor.SIZE - MARGIN)) + 0.5
    left, top, right, bottom = np.clip([x - side / 2, y - side / 2, x + side / 2, y + side / 2], 0, 1).tolist()
    return left, top, right, bottom
