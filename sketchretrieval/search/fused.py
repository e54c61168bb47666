"""The default ranking: every cue, by measured weights, and what this user is likely to want."""

from collections.abc import Sequence

import numpy as np

from sketchretrieval.describe.network import TURNED
from sketchretrieval.search import habits, projections, viewpoint, weights
from sketchretrieval.search.cues import Views
from sketchretrieval.search.index import Hits, Index, Ranked
from sketchretrieval.search.query import Query, Scope
from sketchretrieval.search.readings import Readings, read
from sketchretrieval.search.shortlist import CANDIDATES, Shortlist, by_shape, nearest, shortlist
from sketchretrieval.sketch.frame import TURNS

_LIKE, _UNLIKE = 24.0, 12.0  # Logits for a unit of encoder cosine with the marked view.
_ALIKE = 0.7  # "Not this" leaves views alone that are less like the marked one.
_FAVOURITES = 8  # Further candidates.


def rank(index: Index, query: Query, scope: Scope) -> list[Ranked]:
    """The best shapes. Their order does not depend on how many are asked for."""
    assert query.sketch
    drawing, among = read(query.sketch), scope.among
    readings = drawing.readings
    count = viewpoint.CANDIDATES if query.sketch.shaded else CANDIDATES
    hits = nearest(index, readings, max(scope.top, count), among)
    if not len(hits.shape):
        return []

    def allowed(shapes: Sequence[int]) -> np.ndarray:
        return (
            np.array(shapes, np.int64)[np.isin(shapes, index.shapes if among is None else among)]
            if shapes
            else hits.shape[:0]
        )

    favour = habits.favour(index, scope.history, scope.project)
    recalled, sureness = habits.recall(index, scope.history, readings)
    liked, disliked = ([_matched_code(index, one, readings) for one in marked] for marked in (scope.like, scope.unlike))
    pinned = np.concatenate(
        [allowed([*recalled, *scope.like]), *(_neighbours(index, readings, code, among) for code in liked)]
    )
    candidates = [hits.shape[:count], pinned, *projections.candidates(index, drawing, among)]
    if favour:
        candidates.append(nearest(index, readings, _FAVOURITES, np.sort(allowed([*favour]))).shape)
    shapes = np.unique(np.concatenate(candidates))
    views = Views.of(index, shapes)
    known = np.array([favour.get(shape, 0.0) for shape in shapes.tolist()], np.float32)[
        np.searchsorted(shapes, views.shapes)
    ]
    if query.sketch.shaded:
        poses = viewpoint.redrawn(index, views, readings, query.sketch, known, pinned)
        logits = weights.weigh(poses.cues, weights.REDRAWN) + poses.known
    else:
        poses = shortlist(index, views, readings, known + projections.sized(index, views, drawing), pinned)
        logits = weights.weigh(poses.cues, weights.DEFAULT) + poses.known
        logits += projections.explained(index, poses, logits, drawing)

    best, logits = by_shape(poses.shapes, logits + _feedback(poses, liked, disliked))
    _lift(logits, np.isin(poses.shapes[best], recalled), sureness)
    _lift(logits, np.isin(poses.shapes[best], scope.like), 1.0)
    order = np.argsort(-logits, kind="stable")
    ranked = [
        Ranked(int(poses.shapes[i]), score, readings.pose(poses.rows[i], poses.readings[i]), score >= weights.CLOSE)
        for i, score in zip(best[order], weights.score(logits[order]).tolist(), strict=True)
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


def _matched_code(index: Index, shape: int, readings: Readings) -> np.ndarray:
    """The code of the shape's view that is most like the sketch, turned to lie as the sketch does."""
    codes = Views.of(index, np.array([shape])).codes[:, TURNED].reshape(-1, TURNED.shape[1])
    return codes[(codes @ readings.codes[::TURNS].T).max(axis=1).argmax()]


def _neighbours(index: Index, readings: Readings, code: np.ndarray, among: np.ndarray | None) -> np.ndarray:
    return nearest(index, readings._replace(codes=code[TURNED], maps=readings.maps[:TURNS]), 12, among, 1.0).shape


def _feedback(poses: Shortlist, liked: list[np.ndarray], disliked: list[np.ndarray]) -> np.ndarray:
    """What "more like this" and "not this" add to each pose's logit."""
    added = np.zeros(len(poses.shapes))
    for code in liked:
        added += _LIKE * ((poses.codes @ code[TURNED].T).max(axis=1) - _ALIKE) / len(liked)
    for code in disliked:
        added -= _UNLIKE * np.maximum((poses.codes @ code[TURNED].T).max(axis=1) - _ALIKE, 0)
    return added
