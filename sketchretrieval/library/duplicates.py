"""A library's copies and near twins."""

import posixpath
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import scipy

from sketchretrieval.geometry import twins
from sketchretrieval.library.comparing import Differences, Examined, differences
from sketchretrieval.library.library import Library
from sketchretrieval.parts import Part
from sketchretrieval.store import copies
from sketchretrieval.store.catalogue import Catalogue


class Member(NamedTuple):
    """A part in a group, the assemblies that hold it, and for a twin how the group's first part and it differ."""

    part: Part
    used_in: list[Part]
    differences: Differences | None = None


class Duplicates(NamedTuple):
    """Groups of one part in several places, the richest source first; and groups of parts that are nearly one."""

    copies: list[list[Member]]
    twins: list[list[Member]]


def duplicates(library: Library) -> Duplicates:
    """The copies and near twins of an indexed library, large groups first. A twin stands for its copies as well."""
    index = library.index
    with index.store.reading() as db:
        entries = Catalogue(db, library.folder, index.unsaved).copies(None)
        pairs = [pair for pair in copies.alike(db, twins.SPREAD, twins.VOLUME) if set(pair) <= entries.keys()]
    places = {shape: [entry.part for entry in found] for shape, found in entries.items()}
    users = _users(library.parts)
    exact = [[Member(part, users[part.file, part.object]) for part in parts] for parts in places.values() if parts[1:]]
    near = [_compared(library, parts) for parts in _twins(library, pairs, places)]
    return Duplicates(*(sorted(groups, key=lambda one: (-len(one), one[0].part.file)) for groups in (exact, near)))


def _twins(library: Library, pairs: list[tuple[int, int]], places: dict[int, list[Part]]) -> list[list[Part]]:
    """The parts that a chain of twins joins."""
    groups = scipy.cluster.hierarchy.DisjointSet(places)
    surface = lru_cache(64)(lambda shape: Examined(library, places[shape][0]).surface)
    for pair in pairs:
        if not groups.connected(*pair):
            a, b = map(surface, pair)
            if a and b and twins.are_twins(a, b):
                groups.merge(*pair)
    return [[places[shape][0] for shape in group] for group in groups.subsets() if len(group) > 1]


def _compared(library: Library, parts: list[Part]) -> list[Member]:
    first, *rest = sorted(parts, key=lambda part: (part.file, part.object))
    known = Examined(library, first)
    others = (Member(part, library.used_in(part), differences(known, Examined(library, part))) for part in rest)
    return [Member(first, library.used_in(first)), *others]


def _users(parts: list[Part]) -> dict[tuple[str, str], list[Part]]:
    """The assemblies that hold each file's object itself, and so would miss it if it were retired."""
    users = defaultdict(list)
    for part in parts:
        for file, name in part.uses:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(part.file), file)) if file else part.file
            users[target, name].append(part)
    return users
