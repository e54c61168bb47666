"""The one engine behind the panel, the command line and the Python API."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from sketchretrieval.geometry.feature import Feature
from sketchretrieval.geometry.mates import MATES
from sketchretrieval.geometry.site import Site
from sketchretrieval.geometry.size_table import SizeTable, size_table
from sketchretrieval.library import features, models, results
from sketchretrieval.library.folder import IndexedFolder, retried
from sketchretrieval.methods import fitting
from sketchretrieval.methods.rankers import ranker_for
from sketchretrieval.parts import Match, Mesh, Part, Pose
from sketchretrieval.render import shade
from sketchretrieval.search.filters import Filters
from sketchretrieval.search.index import Choice
from sketchretrieval.search.query import Query, Scope
from sketchretrieval.sketch.frame import SIZE
from sketchretrieval.sketch.sketch import Sketch
from sketchretrieval.store import catalogue
from sketchretrieval.store.home import StrPath
from sketchretrieval.store.records import NotInIndex, Outdated


class Library(IndexedFolder):
    """An indexed folder and the questions that it answers. Any thread may ask, also during an update."""

    def find(self, query: Query) -> list[Match]:
        """The matches of any query, best first. `search`, `similar` and `fits` are short forms of this."""
        history = () if query.user is None else self.profiles.history(query.user)

        def attempt() -> list[Match]:
            index = self.index
            with index.store.reading():
                return results.matches(self.folder, index, query, history)

        return retried(attempt, NotInIndex)

    def search(
        self,
        sketch: Sketch | None,
        top: int = 10,
        *,
        method: str = "fused",
        user: str | None = None,
        filters: Filters | None = None,
        like: Iterable[Part] = (),
        unlike: Iterable[Part] = (),
        fold: bool = False,
    ) -> list[Match]:
        """The parts most like a sketch, or without one those that fit the filters. `fold` keeps one of a family."""
        feedback: dict[str, Any] = {"like": tuple(like), "unlike": tuple(unlike)}
        return self.find(Query(sketch, None, filters or Filters(), top, method, user, fold=fold, **feedback))

    def similar(
        self,
        model: StrPath | Mesh | Part,
        top: int = 10,
        *,
        method: str = "fused",
        user: str | None = None,
        filters: Filters | None = None,
        fold: bool = False,
    ) -> list[Match]:
        """The parts most like a model: a CAD or mesh file, a mesh, or an indexed part."""
        return self.find(Query(None, self.arrays(model), filters or Filters(), top, method, user, fold=fold))

    def fits(
        self,
        site: Site,
        top: int = 10,
        *,
        sketch: Sketch | None = None,
        user: str | None = None,
        filters: Filters | None = None,
        fold: bool = False,
    ) -> list[Match]:
        """The parts that fit a hole, shaft, pocket or face, each with its `reason`. A sketch chooses among them."""
        return self.find(Query(sketch, None, filters or Filters(), top, user=user, fold=fold, site=site))

    def part(self, file: str, name: str) -> Part | None:
        """The part that is this object of this file, if the index holds it."""

        def look_up() -> Part | None:
            with self._catalogue() as known:
                return known.at(file, name)

        return self.index.once(("part", file, name), look_up)

    def blocking(self, filters: Filters) -> str:
        """Why no part passes the filters: the word or typed size to leave out, "size" for the bounds, or ""."""
        return self.index.listing.blocking(filters)

    def folders(self, parent: str = "") -> dict[str, int]:
        """The folders directly in one of the library's, each with the number of distinct parts under it."""
        return self.index.listing.folders(parent)

    def learn(self, sketch: Sketch | None, part: Part, user: str) -> None:
        """Tell a profile that its user took this part, and which sketch meant it, if any did."""
        self.profiles.add(user, self.choice(sketch, part))

    def choice(self, sketch: Sketch | None, part: Part) -> Choice:
        """What `learn` would add to a profile."""
        with self._catalogue() as known:
            return Choice(sketch, catalogue.choice_key(known.entry(part)), time.time())

    def likeliest(self, sketch: Sketch, parts: Sequence[Part]) -> Part:
        """Which of a few parts a sketch shows."""
        shapes, query = {part.shape: part for part in parts}, Query(sketch)
        if len(shapes) == 1:
            return parts[0]
        return shapes[ranker_for(query)(self.index, query, Scope(1, np.array(sorted(shapes))))[0].shape]

    def arrays(self, model: StrPath | Mesh | Part) -> Callable[[str], np.ndarray]:
        """The arrays that describe a part, a mesh or a file, by name."""
        if isinstance(model, Part):
            return self.index.arrays_of(model.shape)
        return models.record_of(model, self.limits).__getitem__

    def thumbnail(self, part: Part, pose: Pose, size: int, spin: tuple[float, float] = (0.0, 0.0)) -> np.ndarray:
        """A shaded (size, size, 4) RGBA picture."""
        return shade.thumbnail(self.arrays(part), pose, size, spin)

    def lines(self, part: Part, pose: Pose, size: int = SIZE) -> np.ndarray:
        """The line image that goes with the thumbnail."""
        return shade.matched_lines(self.arrays(part), pose, size)

    def family(self, part: Part, filters: Filters | None = None) -> list[Part]:
        """The sizes in which a part comes, itself included, smallest first; or those of them that pass the filters."""
        passes = partial(self.index.listing.passes, filters) if filters else None
        with self._catalogue() as known:
            return known.family(part, passes)

    def size_table(self, sizes: Sequence[Part]) -> SizeTable:
        """The sizes of a family in rows and columns, by their measured dimensions."""
        try:
            measured = fitting.rows_of(self.index, np.array([part.shape for part in sizes]))
        except Outdated:
            measured = np.zeros(len(sizes), MATES)
        return size_table(np.array([part.size for part in sizes]), measured)

    def features(self, part: Part) -> list[Feature]:
        """The holes, cutouts, pockets, slots, steps, grooves, bosses, chamfers and rounds of a solid."""
        return features.features(part, self.limits)

    def used_in(self, part: Part) -> list[Part]:
        """The assemblies that hold any copy of a part."""
        with self._catalogue() as known:
            return known.used_in(part)


def search_all(libraries: Sequence[Library], sketch: Sketch | None, top: int = 10, **options: Any) -> list[Match]:
    """`Library.search` over several libraries; a file that several hold is shown once."""
    return merged([library.search(sketch, top, **options) for library in libraries], top)


def merged(rankings: Sequence[list[Match]], top: int) -> list[Match]:
    """The best of several libraries' matches. One library's own order stands."""
    ranked: list[tuple[float, Match]] = []
    for ranking in rankings:
        ranked += zip(np.minimum.accumulate([match.score for match in ranking]), ranking, strict=True)
    best: dict[tuple[str, str], Match] = {}
    for _, match in sorted(ranked, key=lambda pair: -pair[0]):
        best.setdefault((match.part.digest, match.part.object), match)
    return list(best.values())[:top]
