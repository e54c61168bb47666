"""The default ranking: every cue, by measured weights, as this user draws."""

from collections.abc import Sequence

import numpy as np

from sketchretrieval.describe.network import TURNED
from sketchretrieval.parts import Pose
from sketchretrieval.search import habits, weights
from sketchretrieval.search.cues import Views
from sketchretrieval.search.index import Choice, Hits, Index, Ranked
from sketchretrieval.search.readings import Readings
from sketchretrieval.search.shortlist import CANDIDATES, Shortlist, by_shape, nearest, shortlist
from sketchretrieval.sketch.frame import TURNS

_LIKE, _UNLIKE = 24.0, 12.0  # Logits for a unit of encoder cosine with the marked view.
_ALIKE = 0.7  # "Not this" leaves views alone that are less like the marked one.


def rank(
    index: Index,
    readings: Readings,
    top: int,
    history: Sequence[Choice] = (),
    among: np.ndarray | None = None,
    like: Sequence[int] = (),
    unlike: Sequence[int] = (),
) -> list[Ranked]:
    """The `top` shapes. Their order does not depend on `top`."""
    allowed = index.shapes if among is None else among
    hits = nearest(index, readings, max(top, CANDIDATES), among)
    if not len(hits.shape):
        return []
    learned = habits.of(history)
    key, sureness = learned.recall(readings)
    recalled = np.array(index.shapes_of(key) if sureness else (), np.int64)
    liked, disliked = ([_matched_code(index, shape, readings) for shape in marked] for marked in (like, unlike))
    pinned = np.concatenate(
        [recalled, np.array(like, np.int64), *(_neighbours(index, readings, code, among) for code in liked)]
    )
    poses = shortlist(
        index, hits.shape[:CANDIDATES], readings, pinned[np.isin(pinned, allowed)] if len(pinned) else pinned
    )

    best, logits = by_shape(
        poses.shapes, weights.weigh(poses.cues, learned.weights) + _feedback(poses, liked, disliked)
    )
    _lift(logits, np.isin(poses.shapes[best], recalled), sureness)
    _lift(logits, np.isin(poses.shapes[best], like), 1.0)
    order = np.argsort(-logits, kind="stable")
    scores = weights.score(logits[order])
    ranked = [
        Ranked(int(poses.shapes[i]), score, pose(readings, poses.rows[i], poses.readings[i]), score >= weights.CLOSE)
        for i, score in zip(best[order], scores.tolist(), strict=True)
    ]
    if top > len(ranked):
        rest = Hits(*(column[~np.isin(hits.shape, poses.shapes)] for column in hits))
        ranked += [one._replace(score=one.score * ranked[-1].score, close=False) for one in as_found(rest, readings)]
    return ranked[:top]


def as_found(hits: Hits, readings: Readings) -> list[Ranked]:
    """Hits in their own order, scored by their cosines."""
    return [
        Ranked(shape, min(max(score, 0.0), 1.0), pose(readings, row, reading))
        for shape, row, reading, score in zip(*(column.tolist() for column in hits), strict=True)
    ]


def pose(readings: Readings, row: int, reading: int) -> Pose:
    return Pose(int(row), int(reading) % TURNS, float(readings.tilts[reading]))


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
