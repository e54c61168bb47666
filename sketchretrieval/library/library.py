"""The one engine behind the panel, the command line and the Python API."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from sketchretrieval.errors import InputError
from sketchretrieval.indexing import derived
from sketchretrieval.library import models, results
from sketchretrieval.library.folder import IndexedFolder, retried
from sketchretrieval.methods import rankers
from sketchretrieval.parts import Match, Mesh, Part, Pose
from sketchretrieval.render import shade
from sketchretrieval.search import habits
from sketchretrieval.search.filters import Filters
from sketchretrieval.search.index import Choice, Ranked, Record
from sketchretrieval.sketch.frame import SIZE
from sketchretrieval.sketch.sketch import Sketch
from sketchretrieval.store import catalogue
from sketchretrieval.store.home import StrPath
from sketchretrieval.store.records import NotInIndex
from sketchretrieval.store.snapshot import Snapshot


class Library(IndexedFolder):
    """An indexed folder and the questions that it answers. Any thread may ask, also during an update."""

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
        """The parts most like a sketch, or without one those that pass the filters. `fold` keeps one of a family."""
        if sketch is None:
            return retried(
                lambda: results.by_name(self._store, self.folder, self.index, top, filters or Filters(), fold),
                NotInIndex,
            )
        like, unlike = list(like), list(unlike)

        def rank(index: Snapshot, top: int, **options: Any) -> list[Ranked]:
            own = [
                [p.shape for p in parts if p.root == self.folder and p.shape in index.shapes]
                for parts in (like, unlike)
            ]
            return rankers.rank(index, sketch, top, like=own[0], unlike=own[1], **options)

        return self._ranked(rank, top, method, user, filters, fold)

    def similar(
        self,
        model: StrPath | Mesh | Part | Record,
        top: int = 10,
        *,
        method: str = "fused",
        user: str | None = None,
        filters: Filters | None = None,
        fold: bool = False,
    ) -> list[Match]:
        """The parts most like a model: a CAD or mesh file, a mesh, an indexed part, or what `query.record_of` made."""
        record = self.record(model) if isinstance(model, Part) else models.record_of(model, self.limits)
        return self._ranked(
            lambda index, top, **options: rankers.rank_similar(index, record, top, **options),
            top,
            method,
            user,
            filters,
            fold,
        )

    def learn(self, sketch: Sketch, part: Part, user: str) -> None:
        """Tell a profile that this sketch meant this part."""
        self.profiles.add(user, self.choice(sketch, part))

    def choice(self, sketch: Sketch, part: Part) -> Choice:
        with self._catalogue() as known:
            key = catalogue.choice_key(known.entry(part))
        return Choice(sketch, key, habits.observe(self.index, sketch, part.shape))

    def likeliest(self, sketch: Sketch, parts: Sequence[Part]) -> Part:
        """Which of a few parts a sketch shows."""
        shapes = {part.shape: part for part in parts}
        if len(shapes) == 1:
            return parts[0]
        words = partial(derived.words, index := self.index, self.home, self._own.folder)
        return shapes[rankers.rank(index, sketch, 1, among=np.array(sorted(shapes)), words=words)[0].shape]

    def record(self, part: Part) -> Record:
        """All the stored arrays of a part."""
        return models.stored(self._store, part.shape)

    def arrays(self, part: Part) -> Callable[[str], np.ndarray]:
        """A part's arrays by name, read as they are asked for."""
        return self.index.arrays_of(part.shape)

    def thumbnail(self, part: Part, pose: Pose, size: int, spin: tuple[float, float] = (0.0, 0.0)) -> np.ndarray:
        """A shaded (size, size, 4) RGBA picture."""
        return shade.thumbnail(self.arrays(part), pose, size, spin)

    def lines(self, part: Part, pose: Pose, size: int = SIZE) -> np.ndarray:
        """The line image that goes with the thumbnail."""
        return shade.matched_lines(self.arrays(part), pose, size)

    def family(self, part: Part) -> list[Part]:
        """The sizes in which a part comes, itself included, smallest first."""
        with self._catalogue() as known:
            return known.family(part)

    def used_in(self, part: Part) -> list[Part]:
        with self._catalogue() as known:
            return known.used_in(part)

    def _ranked(
        self,
        rank: Callable[..., list[Ranked]],
        top: int,
        method: str,
        user: str | None,
        filters: Filters | None,
        fold: bool,
    ) -> list[Match]:
        if method not in rankers.METHODS:
            raise InputError(f"There is no method {method!r}; choose from {', '.join(rankers.METHODS)}.")
        history = () if user is None else self.profiles.history(user)

        def attempt() -> list[Match]:
            index = self.index
            words = partial(derived.words, index, self.home, self._own.folder)

            def ranking(count: int, among: np.ndarray | None) -> list[Ranked]:
                return rank(index, count, method=method, history=history, among=among, words=words)

            return results.matches(self._store, self.folder, index, ranking, top, filters or Filters(), fold)

        return retried(attempt, NotInIndex)


def search_all(libraries: Sequence[Library], query: Sketch | None, top: int = 10, **options: Any) -> list[Match]:
    """`Library.search` over several libraries; a file that several hold is shown once."""
    return merged([library.search(query, top, **options) for library in libraries], top)


def merged(rankings: Iterable[list[Match]], top: int) -> list[Match]:
    """The best of several libraries' matches."""
    best: dict[tuple[str, str], Match] = {}
    for match in sorted((match for ranking in rankings for match in ranking), key=lambda match: -match.score):
        best.setdefault((match.part.digest, match.part.object), match)
    return list(best.values())[:top]
