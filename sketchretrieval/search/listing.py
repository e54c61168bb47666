"""The ranking with no drawing: by how well the words fit, then by what this user inserts most, then by file."""

from collections import Counter

import numpy as np

from sketchretrieval.render.shade import resting_pose
from sketchretrieval.search.index import Index, Ranked
from sketchretrieval.search.query import Query, Scope

_USED = 200  # The parts whose use is looked up.


def rank(index: Index, query: Query, scope: Scope) -> list[Ranked]:
    shapes, scores = index.passing(query.filters)
    uses = np.zeros(len(shapes))
    for key, count in Counter(choice.key for choice in scope.history).most_common(_USED):
        uses[np.isin(shapes, index.shapes_of(key))] += count
    order = np.lexsort((-uses, -scores.round(2)))
    if scope.among is not None:
        order = order[np.isin(shapes[order], scope.among)]
    found = zip(shapes[order[: scope.top]].tolist(), scores[order].tolist(), strict=False)
    return [Ranked(shape, score, resting_pose(index.arrays_of(shape))) for shape, score in found]
