"""Ranking by what fits a site, from the shanks, bores and hole patterns that are measured on each shape."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sketchretrieval.describe.descriptor import Array, Descriptor
from sketchretrieval.geometry import fits, mates
from sketchretrieval.render.shade import resting_pose
from sketchretrieval.search import habits
from sketchretrieval.search.index import Index, Ranked
from sketchretrieval.search.query import Query, Scope
from sketchretrieval.search.words.matching import Sizes
from sketchretrieval.search.words.terms import Measure

MATES = Descriptor(
    "mates",
    int(mates.VERSION),
    "mesh",
    {"mates": Array(np.uint8, ("byte of a geometry.mates.MATES",))},
    lambda subject: {"mates": mates.describe(subject.mesh).view(np.uint8)},
)
COMPONENT = 0.9  # What remains of the score of a part that is only a piece of its file, as a bearing's ring is.
HABIT = 0.004  # A part that the user has taken before wins a near tie, and no more.
LOOKS = 0.3  # With a sketch, what a resemblance adds to a fit.


def rows_of(index: Index, shapes: np.ndarray) -> np.ndarray:
    """The `geometry.mates.MATES` of some shapes."""
    return np.frombuffer(b"".join(map(bytes, index.arrays(shapes, "mates"))), mates.MATES)


def rank(
    by_sketch: Callable[[Index, Query, Scope], list[Ranked]], index: Index, query: Query, scope: Scope
) -> list[Ranked]:
    """The shapes that fit, best first. A sketch chooses among them."""
    assert query.site
    table = _table(index)
    scores = fits.scores(query.site, table) * np.where(np.isin(index.shapes, index.components), COMPONENT, 1)
    if scope.among is not None:
        scores[~np.isin(index.shapes, scope.among)] = 0
    rows, poses = np.flatnonzero(scores), {}
    favoured = habits.favour(index, scope.history, scope.project)
    order = scores + HABIT * np.isin(index.shapes, list(favoured))
    if query.sketch and len(rows):
        good = rows[scores[rows] >= fits.GOOD]
        rows = good if len(good) >= scope.top else rows
        looks = by_sketch(index, replace(query, site=None), scope._replace(top=200, among=index.shapes[rows]))
        poses = {ranked.shape: ranked.pose for ranked in looks}
        alike = np.array([ranked.score for ranked in looks])
        order[np.searchsorted(index.shapes, list(poses))] += LOOKS * alike / max(alike.max(), 1e-9)
    rows = rows[np.argsort(-order[rows], kind="stable")[: scope.top]]
    found = zip(index.shapes[rows].tolist(), scores[rows].tolist(), fits.reasons(query.site, table[rows]), strict=True)
    return [
        Ranked(shape, score, poses.get(shape) or resting_pose(index.arrays_of(shape)), score >= fits.GOOD, reason)
        for shape, score, reason in found
    ]


def measured(index: Index) -> Sizes:
    """What typed sizes are matched against, by shape."""
    table = _table(index)
    columns = {
        Measure.INNER: table["inners"],
        Measure.OUTER: table["outers"],
        Measure.LENGTH: np.column_stack([mates.screw_length(table) * mates.is_screw(table), table["flats"]]),
        Measure.THREAD: np.where(mates.is_screw(table), table["shank"], table["bore"])[:, None],
        Measure.HOLES: table["holes"][:, None],
    }
    values = np.hstack(list(columns.values()))
    rows, places = np.nonzero(values)
    measures = np.repeat(list(columns), [column.shape[1] for column in columns.values()])
    return Sizes(index.shapes[rows], measures[places], values[rows, places])


def _table(index: Index) -> np.ndarray:
    return index.once("table of mates", lambda: rows_of(index, index.shapes))
