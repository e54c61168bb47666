"""From ranked shapes to matches: the richest copy of each, and if asked only one size of each family."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from sketchretrieval.parts import Match
from sketchretrieval.render.shade import resting_pose
from sketchretrieval.search.filters import Filters
from sketchretrieval.search.index import Ranked
from sketchretrieval.search.shortlist import SHAPES
from sketchretrieval.store.catalogue import Catalogue
from sketchretrieval.store.database import Store
from sketchretrieval.store.snapshot import Snapshot

Ranking = Callable[[int, np.ndarray | None], list[Ranked]]  # Of how many shapes, and among which.


def matches(
    store: Store, root: Path, index: Snapshot, rank: Ranking, top: int, filters: Filters, fold: bool
) -> list[Match]:
    """The best `top` matches. Families that crowd a ranking are set aside and the rest ranked again."""
    among = index.among(filters)
    found: dict[int, Match] = {}  # By family when folding, and otherwise by shape.
    asked = SHAPES if fold else top  # As many as one ranking looks at closely.
    while len(found) < top and len(index.shapes if among is None else among):
        ranking = rank(asked, among)
        shapes = [ranked.shape for ranked in ranking]
        with store.reading() as db:
            catalogue = Catalogue(db, root, index.unsaved)
            entries = catalogue.best(shapes, filters)
            for shape, score, pose, close in ranking:
                if entry := entries.get(shape):
                    found.setdefault(entry.family if fold else shape, Match(entry.part, score, pose, close))
            if not fold or len(ranking) < asked or len(found) >= top:
                break
            shown = np.union1d(catalogue.members(found), shapes)
        among = np.setdiff1d(index.shapes if among is None else among, shown)
    return sorted(found.values(), key=lambda match: -match.score)[:top] if fold else list(found.values())


def by_name(store: Store, root: Path, index: Snapshot, top: int, filters: Filters, fold: bool) -> list[Match]:
    """What the filters find without a sketch."""
    with store.reading() as db:
        catalogue = Catalogue(db, root, index.unsaved)
        shapes = catalogue.by_name(filters, top, fold)
        entries = catalogue.best(shapes, filters)
    return [Match(entries[shape].part, 1.0, resting_pose(index.arrays_of(shape))) for shape in shapes]
