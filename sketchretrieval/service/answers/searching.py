"""Searching, and the pictures of its results."""

import threading
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from sketchretrieval.errors import InputError
from sketchretrieval.library.library import Library, merged
from sketchretrieval.parts import Match
from sketchretrieval.render import shade
from sketchretrieval.search.filters import Filters
from sketchretrieval.search.query import Query
from sketchretrieval.service.answers.drawings import to_sketch
from sketchretrieval.service.engine import Engine, answers
from sketchretrieval.service.requests.searching import (
    Family,
    Folder,
    GetFamily,
    GetPicture,
    Picture,
    Results,
    Search,
    Tile,
)
from sketchretrieval.store.records import NotInIndex

WARM_UP = Search(((0j, 1 + 0j, 1 + 1j, 0j),), top=1)


@answers(Search)
def search(engine: Engine, query: Search) -> Results:
    searched = {name: library for name, library in engine.libraries.items() if query.folder.library in ("", name)}
    rankings, refusals, folders, blocking = [], [], [], set()
    for name, library in searched.items():
        try:
            rankings.append(library.find(_query(library, query)))
            if not rankings[-1] and library.count:
                blocking.add(library.blocking(_filters(query)))
            if query.browsing and len(searched) > 1:
                folders.append(Folder(name, "", library.count))
            elif query.browsing:
                folders += [Folder(name, *found) for found in library.folders(query.folder.path).items()]
        except InputError as error:  # One library that cannot be used must not hide the others.
            refusals.append(error)
    if refusals and not rankings:
        raise refusals[0]
    tiles = []
    for match in merged(rankings, query.top):
        with suppress(NotInIndex):  # Its file has changed this very moment; the panel will ask again.
            tiles.append(_tile(engine, match, query))
    if tiles and not engine.warm:
        # A listing has come first. Load the ranking too, while the user reaches for the pen.
        engine.warm = True
        threading.Thread(target=search, args=(engine, replace(WARM_UP, user=query.user)), daemon=True).start()
    return Results(query, tiles, tuple(folders), "" if tiles else min(blocking, default=""))


@answers(GetPicture)
def picture(engine: Engine, asked: GetPicture) -> Picture:
    pixels = engine.library_of(asked.part).thumbnail(asked.part, asked.pose, asked.size, asked.spin)
    return Picture(asked.size, pixels.tobytes())


@answers(GetFamily)
def family(engine: Engine, asked: GetFamily) -> Family:
    library = engine.library_of(asked.part)
    sizes = library.family(asked.part, _filters(asked.search)) or [asked.part]
    return Family(sizes, library.size_table(sizes))


_tile_picture = lru_cache(maxsize=512)(picture)


def _tile(engine: Engine, match: Match, query: Search) -> Tile:
    part, pose, library = match.part, match.pose, engine.library_of(match.part)
    score, reason = match.score if query.drawing or query.model is not None else None, match.reason
    sizes = {(size.path, size.object): size for size in (library.family(part, _filters(query)) if query.fold else [])}
    chosen = next((sizes[key] for size in query.sizes if (key := (size.path, size.object)) in sizes), part)
    if chosen.shape != part.shape:  # The pose, score and reason were those of the size that matched.
        part, pose, score, reason = chosen, shade.resting_pose(library.arrays(chosen)), None, ""
    shown = _tile_picture(engine, GetPicture(part, pose, query.pixels))
    return Tile(part, pose, shown, None if query.site else score, match.close, max(1, len(sizes)), reason)


def _filters(asked: Search) -> Filters:
    return Filters(asked.words, asked.min_size, asked.max_size, asked.folder.path)


def _query(library: Library, asked: Search) -> Query:
    start = f"{library.folder.name}/"
    used = (library.part(file.removeprefix(start), name) for file, name in asked.project if file.startswith(start))
    return Query(
        to_sketch(asked.drawing, asked.unit, asked.shaded) if asked.drawing else None,
        None if asked.model is None else library.arrays(asked.model),
        _filters(asked),
        asked.top,
        asked.method,
        asked.user or None,
        like=asked.like,
        unlike=asked.unlike,
        project=[part for part in used if part],
        fold=asked.fold,
        site=asked.site,
    )
