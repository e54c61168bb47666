"""The table of rankers. A new kind of query, or a new method, is one row here and one module."""

from collections.abc import Callable
from functools import partial

from sketchretrieval.errors import InputError
from sketchretrieval.methods import fitting
from sketchretrieval.methods.detail import ranking as detail
from sketchretrieval.methods.liu import words as liu
from sketchretrieval.methods.zhang import ranking as zhang
from sketchretrieval.search import fused, listing, similar
from sketchretrieval.search.index import Index, Ranked
from sketchretrieval.search.query import Kind, Query, Scope

Ranker = Callable[[Index, Query, Scope], list[Ranked]]


def _similar(index: Index, query: Query, scope: Scope) -> list[Ranked]:
    assert query.model
    return similar.rank(index, {"views": query.model("views")}, scope.top, scope.among)


RANKERS: dict[tuple[Kind, str], Ranker] = {  # A method with no row for some kind of query uses that of "fused".
    ("sketch", "fused"): fused.rank,
    ("sketch", "words"): liu.rank_sketch,
    ("sketch", "skeleton"): zhang.rank_sketch,
    ("sketch", "encoder"): partial(fused.rank_by_one_cue, 1.0),
    ("sketch", "orientation"): partial(fused.rank_by_one_cue, 0.0),
    ("sketch", "detail"): detail.rank,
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
