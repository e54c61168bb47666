"""From a whole library to the few poses that are worth every cue."""

from typing import NamedTuple

import numpy as np

from sketchretrieval.describe.views import SCALE
from sketchretrieval.search import cues
from sketchretrieval.search.cues import Views
from sketchretrieval.search.index import Hits, Index
from sketchretrieval.search.readings import Readings
from sketchretrieval.search.weights import QUICK, Cues, Weights, weigh

CANDIDATES = 56  # Shapes that get the quick cues.
SHAPES = 24  # Of those, the ones whose likeliest pose is aligned.
_LOOK_ALIKES = 12  # Views that are aligned for their looks alone, however unlikely it is that anyone draws them.
_OF_ONE_SHAPE = 4


class Shortlist(NamedTuple):
    """Poses, each a view of a shape and a reading of the sketch, with the view's code and the pose's cues."""

    shapes: np.ndarray
    rows: np.ndarray
    readings: np.ndarray
    codes: np.ndarray
    cues: Cues
    known: np.ndarray  # Logits that need no weight: from size, use, and lines that coincide.


def nearest(index: Index, readings: Readings, count: int, among: np.ndarray | None, encoder: float = 0.8) -> Hits:
    """The shapes with the best mean of two cosines: `encoder` is that cue's share, the rest the orientation map's."""
    queries = np.hstack([encoder * readings.codes, (1 - encoder) * readings.maps]) / SCALE
    return index.nearest("views", queries.astype(np.float32), count, among)


def shortlist(
    index: Index, views: Views, readings: Readings, known: np.ndarray, pinned: np.ndarray, by: Weights = QUICK
) -> Shortlist:
    """The likeliest pose of each of the best shapes and the `pinned` ones, and the poses most like the sketch.

    `known` holds logits that broadcast to (readings, views).
    """
    quick = cues.quick(views, readings)
    likely = leaders(weigh(quick, by) + known, views.shapes, 1)
    likely = likely[(np.arange(len(likely)) < SHAPES) | np.isin(views.shapes[likely[:, 0]], pinned)]
    alike = leaders(quick["encoder"] + quick["orientation"], views.shapes, _OF_ONE_SHAPE)[:_LOOK_ALIKES]
    return compared(index, views, readings, quick, known, np.unique(np.concatenate([likely, alike]), axis=0))


def compared(
    index: Index, views: Views, readings: Readings, quick: Cues, known: np.ndarray, pairs: np.ndarray
) -> Shortlist:
    """Every cue for rows of a view and a reading."""
    view, reading = pairs.T

    def picked(values: np.ndarray) -> np.ndarray:
        return np.broadcast_to(values, quick["encoder"].shape)[reading, view]

    close, traced = cues.close(index, views.shapes[view], views.rows[view], readings, reading)
    found = {name: picked(cue) for name, cue in quick.items()} | close
    return Shortlist(views.shapes[view], views.rows[view], reading, views.codes[view], found, picked(known) + traced)


def by_shape(shapes: np.ndarray, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each shape's best pose, and the logit of all its poses together; the shapes are ascending."""
    order = np.lexsort((-logits, shapes))
    starts = np.flatnonzero(np.diff(shapes[order], prepend=shapes.min() - 1))
    return order[starts], np.logaddexp.reduceat(logits[order].astype(float), starts)


def leaders(scores: np.ndarray, shapes: np.ndarray, most: int) -> np.ndarray:
    """From (readings, views) scores, rows of a view and its best reading: best first, and `most` of a shape."""
    best = scores.max(axis=0)
    order = np.argsort(-best, kind="stable")
    grouped = np.argsort(shapes[order], kind="stable")
    owners = shapes[order[grouped]]
    views = order[np.sort(grouped[np.arange(len(order)) - np.searchsorted(owners, owners) < most])]
    return np.column_stack([views, scores[:, views].argmax(axis=0)])
