"""The default ranking: every cue, by measured weights, and what this user is likely to want."""

from collections.abc import Iterable

import numpy as np

from sketchretrieval.describe.network import TURNED
from sketchretrieval.search import feedback, habits, projections, viewpoint, weights
from sketchretrieval.search.cues import Views
from sketchretrieval.search.index import Hits, Index, Ranked
from sketchretrieval.search.query import Query, Scope
from sketchretrieval.search.readings import Readings, read
from sketchretrieval.search.shortlist import CANDIDATES, Shortlist, by_shape, nearest, shortlist
from sketchretrieval.sketch.frame import TURNS

_FAVOURITES = 8  # Further candidates.
_VARIETY = 2.0  # Logits for each e-fold of look-alikes that rank higher.
_DIFFERENT, _SAME = 0.85, 0.95  # Cosines between two views' codes.


def rank(index: Index, query: Query, scope: Scope) -> list[Ranked]:
    """The best shapes. Their order does not depend on how many are asked for."""
    assert query.sketch
    drawing, among, shaded = read(query.sketch), scope.among, query.sketch.shaded
    readings, count = drawing.readings, viewpoint.CANDIDATES if shaded else CANDIDATES
    hits = nearest(index, readings, max(scope.top, count), among)
    if not len(hits.shape):
        return []

    def allowed(shapes: Iterable[int]) -> np.ndarray:
        own = np.unique(np.fromiter(shapes, np.int64))
        return own if among is None or not len(own) else np.intersect1d(own, among)

    favour = habits.favour(index, scope.history, scope.project)
    # A drawing that says more than its looks can look like an earlier one and mean another size.
    recalled, sureness = habits.recall(index, () if shaded or drawing.unit else scope.history, readings)
    liked, disliked = (feedback.marked(index, shapes, readings) for shapes in (scope.like, scope.unlike))
    neighbours = [feedback.neighbours(index, readings, code, among) for code in liked]
    pinned = np.concatenate([allowed([*recalled, *scope.like]), *neighbours])
    used = [nearest(index, readings, _FAVOURITES, allowed(favour)).shape] if favour else []
    further = projections.candidates(index, drawing, among)
    shapes = np.unique(np.concatenate([hits.shape[:count], pinned, *used, *further]))
    views = Views.of(index, shapes)
    known = np.array([favour.get(shape, 0) for shape in shapes.tolist()], np.float32)[np.cumsum(views.rows == 0) - 1]
    if shaded:
        poses = viewpoint.redrawn(index, views, readings, query.sketch, known, pinned)
        logits = weights.weigh(poses.cues, weights.REDRAWN) + poses.known
    else:
        poses = shortlist(index, views, readings, known + projections.sized(index, views, drawing), pinned)
        logits = weights.weigh(poses.cues, weights.DEFAULT) + poses.known
        logits += projections.explained(index, poses, logits, drawing)

    best, logits = by_shape(poses.shapes, logits + feedback.logits(poses.codes, liked, disliked))
    _lift(logits, np.isin(poses.shapes[best], recalled), sureness)
    _lift(logits, np.isin(poses.shapes[best], scope.like), 1.0)
    close = (weights.score(logits) >= weights.CLOSE).tolist()
    if not shaded and not liked:
        logits -= _repeats(poses, best, logits)
    scores = weights.score(logits).tolist()
    ranked = [
        Ranked(
            int(poses.shapes[best[i]]), scores[i], readings.pose(poses.rows[best[i]], poses.readings[best[i]]), close[i]
        )
        for i in np.argsort(-logits, kind="stable")
    ]
    if scope.top > len(ranked):
        rest = Hits(*(column[~np.isin(hits.shape, poses.shapes)] for column in hits))
        ranked += [one._replace(score=one.score * ranked[-1].score, close=False) for one in _as_found(rest, readings)]
    return ranked[: scope.top]


def rank_by_one_cue(encoder: float, index: Index, query: Query, scope: Scope) -> list[Ranked]:
    """By the encoder alone, if its share is 1, or by the orientation map alone, if it is 0."""
    assert query.sketch
    readings = read(query.sketch).readings
    return _as_found(nearest(index, readings, scope.top, scope.among, encoder), readings)


def _as_found(hits: Hits, readings: Readings) -> list[Ranked]:
    """Hits in their own order, scored by their cosines."""
    return [
        Ranked(shape, min(max(score, 0.0), 1.0), readings.pose(row, reading))
        for shape, row, reading, score in zip(*(column.tolist() for column in hits), strict=True)
    ]


def _lift(logits: np.ndarray, chosen: np.ndarray, share: float) -> None:
    """Move the chosen logits that share of the way to the lead."""
    logits[chosen] += share * np.maximum(logits[~chosen].max(initial=-np.inf) + 1 - logits[chosen], 0)


def _repeats(poses: Shortlist, best: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """What each shape loses for looking like better ones, while the drawing is unfinished and no part stands out."""
    codes = np.take_along_axis(poses.codes[best], np.argsort(TURNED)[poses.readings[best] % TURNS], axis=1)
    same = ((codes @ codes.T - _DIFFERENT) / (_SAME - _DIFFERENT)).clip(0, 1)
    places = np.argsort(np.argsort(-logits, kind="stable"))
    doubt = 1 - 1 / np.exp(logits - logits.max()).sum()
    return _VARIETY * doubt * weights.unfinished(poses.cues) * np.log1p((same * (places < places[:, None])).sum(axis=1))
