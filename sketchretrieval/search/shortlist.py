"""From a whole library to the few poses that are worth every cue."""

from typing import NamedTuple

import numpy as np

from sketchretrieval.describe.record import SCALE
from sketchretrieval.search import cues
from sketchretrieval.search.cues import Views
from sketchretrieval.search.index import Hits, Index
from sketchretrieval.search.readings import Readings
from sketchretrieval.search.weights import QUICK, Cues, weigh

CANDIDATES = 80  # Shapes that get the quick cues.
SHAPES = 40  # Of those, the ones that are aligned.
POSES = 64
_SECOND_THOUGHTS = 0.3  # The logit by which each further view of a shape starts behind.


class Shortlist(NamedTuple):
    """Poses, each a view of a shape and a reading of the sketch, with the view's code and the pose's cues."""

    shapes: np.ndarray
    rows: np.ndarray
    readings: np.ndarray
    codes: np.ndarray
    cues: Cues


def nearest(index: Index, readings: Readings, count: int, among: np.ndarray | None, encoder: float = 0.8) -> Hits:
    """The shapes with the best mean of two cosines: `encoder` is that cue's share, the rest the orientation map's."""
    queries = np.hstack([encoder * readings.codes, (1 - encoder) * readings.maps]) / SCALE
    return index.nearest("views", queries.astype(np.float32), count, among)


def shortlist(index: Index, shapes: np.ndarray, readings: Readings, pinned: np.ndarray) -> Shortlist:
    """The best pose of each of the best `shapes` and of all the `pinned` ones, then the runners-up."""
    views = Views.of(index, np.union1d(shapes, pinned))
    quick = cues.quick(views, readings)
    logits = weigh(quick, QUICK)
    reading, best = logits.argmax(axis=1), logits.max(axis=1)
    order = np.lexsort((-best, views.shapes))
    place = np.arange(len(order)) - np.searchsorted(views.shapes[order], views.shapes[order])
    merit = best[order] - place * _SECOND_THOUGHTS
    ranked = np.argsort(-merit, kind="stable")
    firsts, others = order[ranked[place[ranked] == 0]], order[ranked[place[ranked] > 0]]
    firsts = firsts[(np.arange(len(firsts)) < SHAPES) | np.isin(views.shapes[firsts], pinned)]
    kept = np.concatenate([firsts, others[np.isin(views.shapes[others], views.shapes[firsts])][: POSES - SHAPES]])
    found = {name: np.broadcast_to(cue, logits.shape)[kept, reading[kept]] for name, cue in quick.items()}
    found |= cues.aligned(index, views.shapes[kept], views.rows[kept], readings.fields[reading[kept]])
    return Shortlist(views.shapes[kept], views.rows[kept], reading[kept], views.codes[kept], found)


def by_shape(shapes: np.ndarray, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each shape's best pose, and its logit: all its poses count, the best by far the most."""
    order = np.lexsort((-logits, shapes))
    starts = np.flatnonzero(np.diff(shapes[order], prepend=-1))
    return order[starts], np.logaddexp.reduceat(2.0 * logits[order].astype(float), starts) / 2
