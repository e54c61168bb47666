"""The plain values that pass between the readers, the index, the search and its callers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

Kind = Literal["body", "solid", "assembly", "surface", "mesh"]
Box = tuple[float, float, float, float]


class Mesh(NamedTuple):
    """Triangles, possibly a soup: `vertices` is (n, 3) float in millimetres and `faces` is (m, 3) int."""

    vertices: np.ndarray
    faces: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Facts:
    """What a file says about one of its parts."""

    object: str  # The object's internal name in an FCStd; elsewhere a name that is stable for the file's content.
    label: str
    kind: Kind
    size: tuple[float, float, float]  # Bounding box along X, Y and Z, in millimetres.
    volume: float  # Cubic millimetres; 0 for what encloses none.
    centre: tuple[float, float, float] = (0.0, 0.0, 0.0)  # Of the surface. A moved hole shifts it.
    seal: str = ""  # A digest of the geometry as it lies, by which an insertion knows that it is still the same.
    author: str = ""
    licence: str = ""
    uses: tuple[tuple[str, str], ...] = ()  # Components as (file, object); file is relative to this file's folder.
    named: bool = False  # The label was chosen by someone, though it equals `object`.
    main: bool = True  # It is what its file is about, and not one of several things in it.


class Patches(NamedTuple):
    """The exact surfaces under a solid's mesh."""

    table: np.ndarray  # (k, 10), as `geometry.surface` lays it out.
    rows: np.ndarray  # Each triangle's row of the table, or -1.


class Reading(NamedTuple):
    """One part as a reader returns it."""

    facts: Facts
    mesh: Mesh
    pieces: Sequence[Any] = ()  # The kernel's own shapes, as `cad.pieces.Piece`s. They never leave the reading process.
    patches: Patches | None = None


@dataclass(frozen=True, kw_only=True)
class Part(Facts):
    """An indexed part."""

    root: Path  # The library's folder.
    file: str  # Relative to `root`, with forward slashes.
    digest: str  # `file_digest` of the file when it was indexed.
    shape: int  # The key of its record in the library's index.
    also: tuple[str, ...] = ()  # Other files that hold the same part.
    document: str = ""  # For a shape that is not saved yet, the name of the open document that holds it.

    @property
    def path(self) -> Path:
        """Where its file is."""
        return self.root / self.file

    @property
    def name(self) -> str:
        """An object that was never renamed, such as "Body" or "Cut002", is better known by its file."""
        if self.named or self.label != self.object or self.document:
            return self.label
        return self.path.stem if self.main else f"{self.path.stem} ({self.label})"


@dataclass(frozen=True)
class Pose:
    """How a part looked when it matched: one of its stored views, turned to lie as the sketch does."""

    view: int = 0  # Row of the record's per-view arrays.
    turn: int = 0  # One of the eight orientations of `sketch.frame.orient`, applied to the sketch.
    tilt: float = 0.0  # Radians by which the sketch was straightened before that.
    place: Box | None = None  # For a detail: left, top, right and bottom on the thumbnail, from 0 to 1.


@dataclass(frozen=True)
class Match:
    """One result. `score` runs from 0 to 1, and `close` says whether the part resembles the query at all."""

    part: Part
    score: float
    pose: Pose = Pose()
    close: bool = True
    reason: str = ""  # For a site: why the part fits there.
