"""Searching, and the pictures of its results."""

import threading
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from sketchretrieval.errors import InputError
from sketchretrieval.library.library import Library, merged
from sketchretrieval.parts import Match, Part
from sketchretrieval.render import shade
from sketchretrieval.search.filters import Filters
from sketchretrieval.service.answers.drawings import to_sketch
from sketchretrieval.service.engine import Engine, answers
from sketchretrieval.service.requests.searching import GetFamily, GetPicture, Picture, Results, Search, Tile
from sketchretrieval.store.records import NotInIndex

WARM_UP = Search(((0j, 1 + 0j, 1 + 1j, 0j),), top=1)


@answers(Search)
def search(engine: Engine, query: Search) -> Results:
    rankings, refusals = [], []
    for folder, library in engine.libraries.items():
        if query.folder in ("", folder):
            try:
                rankings.append(_matches(library, query))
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
    return Results(query, tiles)


@answers(GetPicture)
def picture(engine: Engine, asked: GetPicture) -> Picture:
    pixels = engine.library_of(asked.part).thumbnail(asked.part, asked.pose, asked.size, asked.spin)
    return Picture(asked.size, pixels.tobytes())


@answers(GetFamily)
def family(engine: Engine, asked: GetFamily) -> list[Part]:
    return engine.library_of(asked.part).family(asked.part)


_tile_picture = lru_cache(maxsize=512)(picture)


def _tile(engine: Engine, match: Match, query: Search) -> Tile:
    part, pose, library = match.part, match.pose, engine.library_of(match.part)
    score = match.score if query.drawing or query.model is not None else None
    sizes = {(size.path, size.object): size for size in (library.family(part) if query.fold else [part])}
    chosen = next((sizes[key] for size in query.sizes if (key := (size.path, size.object)) in sizes), part)
    if chosen.shape != part.shape:  # The pose and the score were those of the size that matched.
        part, pose, score = chosen, shade.resting_pose(library.arrays(chosen)), None
    return Tile(part, pose, _tile_picture(engine, GetPicture(part, pose, query.pixels)), score, match.close, len(sizes))


def _matches(library: Library, query: Search) -> list[Match]:
    filters = Filters(query.words, query.min_size, query.max_size)
    if query.model is not None:
        return library.similar(
            query.model, query.top, method=query.method, user=query.user, filters=filters, fold=query.fold
        )
    return library.search(
        to_sketch(query.drawing) if query.drawing else None,
        query.top,
        method=query.method,
        user=query.user,
        filters=filters,
        like=query.like,
        unlike=query.unlike,
        fold=query.fold,
    )
