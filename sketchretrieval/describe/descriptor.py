"""What the index keeps about a shape comes in descriptors, each with a name, typed arrays and a version of its own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from sketchretrieval.describe.distinct import Distinct, distinct
from sketchretrieval.parts import Mesh
from sketchretrieval.render import preview
from sketchretrieval.render.model import Model, prepare

Record = Mapping[str, np.ndarray]  # A shape's arrays by name.


class Subject:
    """The shape that is being described: the arrays that it has so far and, while it is indexed, its mesh."""

    def __init__(self, array: Callable[[str], np.ndarray], mesh: Mesh | None = None, up: int = 2) -> None:
        self.array = array
        self.up = up  # The axis that points upwards in its file.
        self.drawn: Distinct | None = None
        self._mesh = mesh

    @property
    def mesh(self) -> Mesh:
        assert self._mesh is not None, "only a descriptor whose source is the mesh may ask for it"
        return self._mesh

    @cached_property
    def model(self) -> Model:
        """Without the mesh, this is the stored preview."""
        return preview.load(self.array) if self._mesh is None else prepare(self._mesh)

    def draw(self) -> Distinct:
        self.drawn = distinct(self.model)
        return self.drawn


class Array(NamedTuple):
    """The type of one array of a descriptor. `axes` names each of its axes."""

    dtype: DTypeLike | type[np.integer]
    axes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Descriptor:
    """Raise `version` when `make` would give arrays that cannot stand in for the stored ones; only it is made again.

    `source` says when it is made. "mesh": at indexing. "record": at indexing too, but other descriptors' arrays
    suffice, so an older index gets it on first use. "demand": from those arrays, and only on first use.
    """

    name: str
    version: int
    source: Literal["mesh", "record", "demand"]
    arrays: Mapping[str, Array]
    make: Callable[[Subject], Record]
    needs: tuple["Descriptor", ...] = ()  # It is also made again when one of these is.

    @cached_property
    def edition(self) -> str:
        own = [f"{self.name}{self.version}"] * (self.version > 1)
        return "+".join(filter(None, [*own, *(other.edition for other in self.needs)]))

    def key(self, name: str) -> str:
        """The name under which one of its arrays is stored. Arrays of another edition have another, and are ignored."""
        return f"{name}@{self.edition}" if self.edition else name

    def of(self, subject: Subject) -> Record:
        made = self.make(subject)
        for name, (dtype, axes) in self.arrays.items():
            if not np.issubdtype(made[name].dtype, dtype) or made[name].ndim != len(axes):
                raise TypeError(f"the array {name} is {made[name].dtype} {made[name].shape}, not {dtype} {axes}")
        return made


def quantise(vectors: np.ndarray, scale: float) -> np.ndarray:
    return np.clip(np.rint(vectors * scale), -127, 127).astype(np.int8)
