"""The table of rankers. A new kind of query, or a new method, is one row here and one module."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sketchretrieval.errors import InputError
from sketchretrieval.methods import fitting
from sketchretrieval.methods.detail import ranking as detail
from sketchretrieval.methods.liu import words as liu
from sketchretrieval.methods.zhang import ranking as zhang
from sketchretrieval.search import fused, listing, shortlist, similar
from sketchretrieval.search.index import Index, Ranked
from sketchretrieval.search.query import Kind, Query, Scope
from sketchretrieval.search.readings import read

Ranker = Callable[[Index, Query, Scope], list[Ranked]]


def _strokes(query: Query) -> tuple[np.ndarray, ...]:
    assert query.sketch
    return query.sketch.strokes


def _fused(index: Index, query: Query, scope: Scope) -> list[Ranked]:
    return fused.rank(index, read(_strokes(query)), scope.top, scope.history, scope.among, scope.like, scope.unlike)


def _one_cue(encoder: float, index: Index, query: Query, scope: Scope) -> list[Ranked]:
    readings = read(_strokes(query))
    return fused.as_found(shortlist.nearest(index, readings, scope.top, scope.among, encoder), readings)


def _similar(index: Index, query: Query, scope: Scope) -> list[Ranked]:
    assert query.model
    return similar.rank(index, {"views": query.model("views")}, scope.top, scope.among)


RANKERS: dict[tuple[Kind, str], Ranker] = {  # A method with no row for some kind of query uses that of "fused".
    ("sketch", "fused"): _fused,
    ("sketch", "words"): liu.rank_sketch,
    ("sketch", "skeleton"): zhang.rank_sketch,
    ("sketch", "encoder"): partial(_one_cue, 1.0),
    ("sketch", "orientation"): partial(_one_cue, 0.0),
    ("sketch", "detail"): lambda index, query, scope: detail.rank(index, _strokes(query), scope.top, scope.among),
    ("model", "fused"): _similar,
    ("model", "words"): liu.rank_model,
    ("model", "skeleton"): zhang.rank_model,
    ("site", "fused"): partial(fitting.rank, lambda *asked: ranker_for(asked[1])(*asked)),
    ("words", "fused"): listing.rank,
}
METHODS = tuple(dict.fromkeys(method for _, method in RANKERS))


def ranker_for(query: Query) -> Ranker:
    if query.method not in METHODS:
        raise InputError(f"There is no method {query.method!r}; choose from {', '.join(METHODS)}.")
    return RANKERS.get((query.kind, query.method)) or RANKERS[query.kind, "fused"]
