"""Ranking by a feature that a part contains: the best window of its straight-on views, slid until it fits."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from sketchretrieval.describe import detail, orientation
from sketchretrieval.describe.record import DETAIL_SCALE
from sketchretrieval.parts import Box, Pose
from sketchretrieval.render.shade import to_picture
from sketchretrieval.search.index import Index, Ranked
from sketchretrieval.sketch.frame import MARGIN, TURNS, frame, unpack

_CANDIDATES = 60
_SIZE = 64  # Of the sketch's line image: about what a feature measures on a view.
_FINE = 8
_CLOSE = 0.8
_MOVES = np.array([*product((0, -1, 1), repeat=3)], np.float32)


def rank(index: Index, strokes: Sequence[np.ndarray], top: int, among: np.ndarray | None = None) -> list[Ranked]:
    """The `top` shapes, each with the place of the feature in its pose."""
    field = detail.field(frame(strokes, _SIZE))
    whole = np.array([[0.5, 0.5, 1]], np.float32) * _SIZE / orientation.CELL
    coarse, fine = (
        detail.vectors(np.concatenate([orientation.turned(detail.pool(field, whole, grid), t) for t in range(TURNS)]))
        for grid in (detail.GRID, _FINE)
    )
    hits = index.nearest("details", coarse / DETAIL_SCALE, max(top, _CANDIDATES), among)
    found = []
    for place, (shape, row, turn, score) in enumerate(zip(*(column.tolist() for column in hits), strict=True)):
        view, *window = index.array(shape, "windows")[row].tolist()
        if place < _CANDIDATES:
            score, window = _slide(detail.field(unpack(index.array(shape, "faces_on")[int(view)])), window, fine[turn])
        found.append((place >= _CANDIDATES, -score, shape, Pose(int(view), turn), window))
    ranked: list[Ranked] = []
    for _, cost, shape, pose, window in sorted(found)[:top]:
        score = min(max(-cost, 0.0), ranked[-1].score if ranked else 1.0)
        box = _box(to_picture(index.arrays_of(shape), pose), window)
        ranked.append(Ranked(shape, score, Pose(pose.view, pose.turn, place=box), score >= _CLOSE))
    return ranked


def _slide(field: np.ndarray, window: list[float], wanted: np.ndarray) -> tuple[float, list[float]]:
    best = np.array(window, np.float32)
    for step in (0.1, 0.04):
        tried = best + _MOVES * (step * best[2] * np.array([1, 1, 1.5], np.float32))
        cosines = detail.vectors(detail.pool(field, tried, _FINE)) @ wanted
        best = tried[cosines.argmax()]
    return float(cosines.max()), best.tolist()


def _box(to_thumbnail: np.ndarray, window: list[float]) -> Box:
    *centre, side = np.array(window) * orientation.CELL / (detail.SIZE - MARGIN)
    x, y = to_thumbnail @ (np.array(centre) - 0.5 * detail.SIZE / (detail.SIZE - MARGIN)) + 0.5
    left, top, right, bottom = np.clip([x - side / 2, y - side / 2, x + side / 2, y + side / 2], 0, 1).tolist()
    return left, top, right, bottom
