"""What differs between two parts: their hand, their dimensions, and their features."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sketchretrieval.errors import InputError
from sketchretrieval.geometry import twins
from sketchretrieval.geometry.feature import Feature
from sketchretrieval.geometry.sameness import same
from sketchretrieval.geometry.surface import Surface
from sketchretrieval.library.library import Library
from sketchretrieval.parts import Part
from sketchretrieval.store import copies

SAME = 0.005  # Millimetres.
MOVED = 1e-3  # Of the length. A change elsewhere shifts the centre, from which places are measured, by less.
ASKEW = 0.9  # A part is stored askew if another box round it has less than this share of the volume.


class Differences(NamedTuple):
    """`dimensions` has Length, Width, Thickness and Volume where they differ, each with the two values."""

    dimensions: dict[str, tuple[float, float]]
    only_first: list[str]  # Names of features.
    only_second: list[str]
    moved: list[str]  # Features that both have, in other places.
    mirrored: bool = False  # Whether each is exactly the other's mirror image; nothing else is then listed.


class Examined:
    """A part of a library, with what comparing it needs, each found once."""

    def __init__(self, library: Library, part: Part) -> None:
        self.library, self.part = library, part

    @cached_property
    def surface(self) -> Surface | None:
        """None in an index from before surfaces were kept."""
        with self.library.index.store.reading() as db:
            return copies.surface_of(db, self.part.shape)

    @cached_property
    def features(self) -> list[Feature] | None:
        """None where they are not known: of a mesh, or of a file that has changed or cannot be read here."""
        try:
            return None if self.part.kind == "mesh" else self.library.features(self.part)
        except InputError:
            return None

    @cached_property
    def size(self) -> list[float]:
        """Longest first. A part that is stored askew is measured square to its largest faces."""
        size = self.part.size
        square = twins.squared_size(self.surface) if self.surface else size
        return sorted(square if np.prod(square) < ASKEW * np.prod(size) else size, reverse=True)

    def distances(self, name: str) -> np.ndarray:
        """Of the axes of the features of that name from the part's centre, which no move of the part changes."""
        frames = np.concatenate([feature.frames for feature in self.features or () if feature.name == name])
        return np.sort(np.linalg.norm(np.cross(frames[:, :3, 3] - self.part.centre, frames[:, :3, 2]), axis=1))


def differences(first: Examined, second: Examined) -> Differences:
    """Between two parts. Copies have none."""
    if first.surface and second.surface:
        is_copy = same(first.surface, second.surface)
        if is_copy or same(twins.mirrored(first.surface), second.surface):
            return Differences({}, [], [], [], mirrored=not is_copy)
    named = zip(("Length", "Width", "Thickness"), first.size, second.size, strict=True)
    dimensions = {name: (one, other) for name, one, other in named if abs(one - other) > SAME}
    if abs(first.part.volume - second.part.volume) > 1e-5 * first.part.volume:
        dimensions["Volume"] = first.part.volume, second.part.volume
    if first.features is None or second.features is None:
        return Differences(dimensions, [], [], [])
    a, b = (Counter(feature.name for feature in features) for features in (first.features, second.features))
    moved = [name for name in a if _is_moved(first, second, name)] if a == b and dimensions.keys() <= {"Volume"} else []
    return Differences(dimensions, list((a - b).elements()), list((b - a).elements()), moved)


def _is_moved(first: Examined, second: Examined, name: str) -> bool:
    here, there = first.distances(name), second.distances(name)
    return len(here) == len(there) and bool(abs(here - there).max() > MOVED * first.size[0])
