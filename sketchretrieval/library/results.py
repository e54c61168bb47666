"""From a query to its matches: the richest copy of each ranked shape, and if asked only one size of each family."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from sketchretrieval.methods.rankers import ranker_for
from sketchretrieval.parts import Match, Part
from sketchretrieval.search.index import Choice
from sketchretrieval.search.query import Query, Scope
from sketchretrieval.search.shortlist import SHAPES
from sketchretrieval.store.catalogue import Catalogue
from sketchretrieval.store.snapshot import Snapshot


def matches(root: Path, index: Snapshot, query: Query, history: Sequence[Choice]) -> list[Match]:
    """The best matches. Families that crowd a ranking are set aside and the rest ranked again."""
    rank, fold, top = ranker_for(query), query.fold, query.top
    scope = _scope(root, index, query, history)
    passes = partial(index.listing.passes, query.filters) if query.filters else None
    found: dict[int, Match] = {}  # By family when folding, and otherwise by shape.
    while len(found) < top and len(among := index.shapes if scope.among is None else scope.among):
        ranking = rank(index, query, scope)
        shapes = [ranked.shape for ranked in ranking]
        with index.store.reading() as db:
            catalogue = Catalogue(db, root, index.unsaved)
            entries = catalogue.best(shapes, passes)
            for shape, *rest in ranking:
                if entry := entries.get(shape):
                    found.setdefault(entry.family if fold else shape, Match(entry.part, *rest))  # type: ignore[arg-type]
            if not fold or len(ranking) < scope.top or len(found) >= top:
                break
            scope = scope._replace(among=among[~np.isin(among, np.union1d(catalogue.members(found), shapes))])
    if fold and query.kind in ("sketch", "model"):
        return sorted(found.values(), key=lambda match: -match.score)[:top]
    return list(found.values())[:top]


def _scope(root: Path, index: Snapshot, query: Query, history: Sequence[Choice]) -> Scope:
    def own(parts: Sequence[Part]) -> list[int]:
        shapes = np.array([part.shape for part in parts if part.root == root], np.int64)
        return shapes[index.holds(shapes)].tolist()

    among, unlike = index.among(query.filters) if query.filters else None, own(query.unlike)
    if unlike:
        among = np.setdiff1d(index.shapes if among is None else among, unlike)
    top = SHAPES if query.fold else query.top  # As many as one ranking looks at closely.
    return Scope(top, among, history, own(query.like), unlike, own(query.project))
