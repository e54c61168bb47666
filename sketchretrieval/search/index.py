"""What a ranking needs from a stored library, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from sketchretrieval.describe.descriptor import Descriptor, Record
from sketchretrieval.parts import Pose
from sketchretrieval.search.filters import Filters
from sketchretrieval.sketch.sketch import Sketch

T = TypeVar("T")

__all__ = ["Choice", "Hits", "Index", "Ranked", "Record"]


class Hits(NamedTuple):
    """Parallel arrays, best first: each shape once, with its best row and the query that gave that product."""

    shape: np.ndarray
    row: np.ndarray
    query: np.ndarray
    score: np.ndarray


class Ranked(NamedTuple):
    """One shape of a ranking, with the fields of `parts.Match`."""

    shape: int
    score: float
    pose: Pose
    close: bool = True
    reason: str = ""


@dataclass(frozen=True)
class Choice:
    """A part that a user took, and the sketch that led to it, if any: one entry of a profile's history."""

    sketch: Sketch | None
    key: str  # Names the chosen shape in any library that holds it.
    time: float = 0.0  # Seconds since 1970; 0 where the profile does not say.


class Index(Protocol):
    """A library's records at one moment."""

    @property
    def shapes(self) -> np.ndarray:
        """The ids of the distinct shapes, ascending."""

    @property
    def settings(self) -> Path:
        """A folder among the user's settings that belongs to this library alone."""

    @property
    def sizes(self) -> np.ndarray:
        """The sides of each shape's box in millimetres, (len(shapes), 3)."""

    @property
    def components(self) -> np.ndarray:
        """The shapes that no file is about: each is only one of several things in its files."""

    def arrays(self, shapes: np.ndarray, name: str) -> list[np.ndarray]:
        """That array of many shapes."""

    def array(self, shape: int, name: str, descriptor: Descriptor | None = None) -> np.ndarray:
        """One array of a shape's record, made first if need be. `descriptor` is for one that is not in the table."""

    def once(self, key: object, make: Callable[[], T]) -> T:
        """Something that is worked out once for this state of the index."""

    def passing(self, filters: Filters) -> tuple[np.ndarray, np.ndarray]:
        """The shapes that pass, in the order of their files, and from 0 to 1 how well the words fit each."""

    def arrays_of(self, shape: int) -> Callable[[str], np.ndarray]:
        """`array` for one shape."""

    def shapes_of(self, key: str) -> Sequence[int]:
        """The shapes that a `Choice.key` names here."""

    def nearest(self, name: str, queries: np.ndarray, count: int, among: np.ndarray | None = None) -> Hits:
        """The `count` shapes whose int8 array `name` has the greatest product of a row with one of `queries`."""
