"""Every method that the panel can call."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from sketchretrieval.errors import InputError
from sketchretrieval.gui.backend.drawings import Readers, to_drawing, to_sketch
from sketchretrieval.gui.backend.keeping import Keeper
from sketchretrieval.gui.backend.values import (
    Details,
    Feature,
    Features,
    Picture,
    Profile,
    Progress,
    Query,
    Results,
    Tile,
)
from sketchretrieval.gui.ink import Drawing, normalised
from sketchretrieval.library.filters import Filters
from sketchretrieval.library.home import Home
from sketchretrieval.library.library import Library, merged
from sketchretrieval.library.profiles import Profiles
from sketchretrieval.library.records import Gone
from sketchretrieval.parts import Box, Match, Part, Pose
from sketchretrieval.render import shade
from sketchretrieval.sketch.frame import MARGIN, SIZE
from sketchretrieval.sketch.trace import trace

TRACE_SIZE = 384
WARM_UP = Query(((0j, 1 + 0j, 1 + 1j, 0j),), top=1)


class Engine(Keeper, Readers):
    def __init__(self, config: Path, data: Path, report: Callable[[Progress], None]) -> None:
        super().__init__(Home(config, data), report)
        self._profiles = Profiles(self.home)
        self._tile_picture = lru_cache(maxsize=512)(self.picture)
        self._warm = False

    def search(self, query: Query) -> Results:
        rankings, refusals = [], []
        for folder, library in self.libraries.items():
            if query.folder in ("", folder):
                try:
                    rankings.append(_matches(library, query))
                except InputError as error:  # One library that cannot be used must not hide the others.
                    refusals.append(error)
        if refusals and not rankings:
            raise refusals[0]
        tiles = []
        for match in merged(rankings, query.top):
            with suppress(Gone):  # Its file has changed this very moment; the panel will ask again.
                tiles.append(self._tile(match, query))
        if tiles and not self._warm:
            # A listing has come first. Load and compile the ranking too, while the user reaches for the pen.
            self._warm = True
            threading.Thread(target=self.search, args=(replace(WARM_UP, user=query.user),), daemon=True).start()
        return Results(query, tiles)

    def picture(self, part: Part, pose: Pose, size: int, spin: tuple[float, float] = (0.0, 0.0)) -> Picture:
        return Picture(size, self.library_of(part).thumbnail(part, pose, size, spin).tobytes())

    def family(self, part: Part) -> list[Part]:
        return self.library_of(part).family(part)

    def details(self, tile: Tile, drawing: Drawing) -> Details:
        library = self.library_of(tile.part)
        left, top, right, bottom = tile.pose.place or (MARGIN / SIZE,) * 2 + (1 - MARGIN / SIZE,) * 2
        centre, scale = complex(left + right - 1, top + bottom - 1) / 2, max(right - left, bottom - top)
        flipped = shade.is_flipped(library.arrays(tile.part), tile.pose)
        overlay = tuple(
            tuple(centre + scale * (-point.conjugate() if flipped else point) for point in stroke)
            for stroke in normalised(() if tile.score is None else drawing)
        )
        return Details(overlay, tuple(library.used_in(tile.part)))

    def features(self, tile: Tile, known: Sequence[Any] | None) -> Features:
        """`known` is for an unsaved part, whose features only the window can list."""
        from sketchretrieval.cad import reuse

        arrays = self.library_of(tile.part).arrays(tile.part)
        features = []
        for feature in reuse.features(tile.part) if known is None else known:
            corners = np.array(list(product(*zip(*feature.box, strict=True))))
            seen = np.clip(shade.locate(arrays, tile.pose, corners), 0, 1)
            (left, top), (right, bottom) = seen.min(axis=0).tolist(), seen.max(axis=0).tolist()
            features.append(Feature(feature.name, feature.label, feature.kind, (left, top, right, bottom)))
        overlaps = [_overlap(feature.place, tile.pose.place) for feature in features] if tile.pose.place else []
        return Features(tuple(features), int(np.argmax(overlaps)) if any(overlaps) else None)

    def trace(self, part: Part, pose: Pose) -> Drawing:
        return self.read_strokes(trace(self.library_of(part).lines(part, pose, TRACE_SIZE)))

    def learn(self, drawing: Drawing, part: Part, user: str) -> None:
        self.library_of(part).learn(to_sketch(drawing), part, user)

    def profiles(self) -> list[Profile]:
        known = self._profiles
        found = [Profile(name, len(known.history(name)), known.paused(name)) for name in known.names()]
        if known.notices:
            raise InputError(known.notices.pop())
        return found

    def recent(self, user: str, count: int) -> list[Drawing]:
        """The sketches that a profile learned last, newest first."""
        return [to_drawing(choice.sketch) for choice in reversed(self._profiles.history(user)[-count:])]

    def edit_profile(self, action: str, name: str, *arguments: object) -> str:
        """Call a method of `Profiles`. Returns the name of the profile concerned."""
        return getattr(self._profiles, action)(name, *arguments) or name

    def _tile(self, match: Match, query: Query) -> Tile:
        part, pose = match.part, match.pose
        score = match.score if query.drawing or query.model is not None else None
        family = {(size.path, size.object): size for size in (self.family(part) if query.fold else [part])}
        chosen = next((family[key] for size in query.sizes if (key := (size.path, size.object)) in family), part)
        if chosen.shape != part.shape:  # The pose and the score were those of the size that matched.
            part, pose, score = chosen, shade.resting_pose(self.library_of(chosen).arrays(chosen)), None
        return Tile(part, pose, self._tile_picture(part, pose, query.pixels), score, match.close, len(family))


def _matches(library: Library, query: Query) -> list[Match]:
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


def _overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
    return shared and shared / (sum((right - left) * (bottom - top) for left, top, right, bottom in (a, b)) - shared)
