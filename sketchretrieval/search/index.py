"""What a ranking needs from a stored library, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from sketchretrieval.parts import Pose
from sketchretrieval.sketch.sketch import Sketch

Record = Mapping[str, np.ndarray]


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


@dataclass(frozen=True)
class Choice:
    """A sketch and the part that its user took for it: one entry of a profile's history."""

    sketch: Sketch
    key: str  # Names the chosen shape in any library that holds it.
    evidence: Mapping[str, object]  # JSON values from `search.habits.observe`.


class Index(Protocol):
    """A library's records at one moment."""

    @property
    def shapes(self) -> np.ndarray:
        """The ids of the distinct shapes, ascending."""

    def array(self, shape: int, name: str) -> np.ndarray:
        """One array of a shape's record."""

    def arrays_of(self, shape: int) -> Callable[[str], np.ndarray]:
        """`array` for one shape."""

    def shapes_of(self, key: str) -> Sequence[int]:
        """The shapes that a `Choice.key` names here."""

    def nearest(self, name: str, queries: np.ndarray, count: int, among: np.ndarray | None = None) -> Hits:
        """The `count` shapes whose int8 array `name` has the greatest product of a row with one of `queries`."""
