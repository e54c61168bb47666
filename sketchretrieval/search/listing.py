"""The ranking with no drawing: by how well the words fit, then by what this user uses most, then by file."""

import numpy as np

from sketchretrieval.render.shade import resting_pose
from sketchretrieval.search import habits
from sketchretrieval.search.index import Index, Ranked
from sketchretrieval.search.query import Query, Scope


def rank(index: Index, query: Query, scope: Scope) -> list[Ranked]:
    shapes, scores = index.passing(query.filters)
    favour, uses = habits.favour(index, scope.history, scope.project), np.zeros(len(shapes))
    used = np.isin(shapes, list(favour))
    uses[used] = [favour[shape] for shape in shapes[used].tolist()]
    order = np.lexsort((-uses, -scores.round(2)))
    if scope.among is not None:
        order = order[np.isin(shapes[order], scope.among)]
    found = zip(shapes[order[: scope.top]].tolist(), scores[order].tolist(), strict=False)
    return [Ranked(shape, score, resting_pose(index.arrays_of(shape))) for shape, score in found]
