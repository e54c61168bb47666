"""Searching, and the pictures of its results."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from sketchretrieval.service.drawing import Drawing
from sketchretrieval.service.protocol import Request

if TYPE_CHECKING:
    from sketchretrieval.geometry.site import Site
    from sketchretrieval.geometry.size_table import SizeTable
    from sketchretrieval.parts import Mesh, Part, Pose


class Picture(NamedTuple):
    size: int
    rgba: bytes


@dataclass(frozen=True, eq=False)
class Tile:
    part: Part
    pose: Pose
    picture: Picture
    score: float | None = None  # None where nothing was compared with this very part.
    close: bool = True
    sizes: int = 1
    reason: str = ""  # Why it fits the site.


class Folder(NamedTuple):
    """A library, or a folder in it. With no library, it is all of them."""

    library: str = ""
    path: str = ""
    parts: int = 0


class Family(NamedTuple):
    parts: list[Part]
    table: SizeTable


class Results(NamedTuple):
    query: Search
    tiles: list[Tile]
    folders: tuple[Folder, ...] = ()  # Those inside the query's, if it asked for them.
    blocking: str = ""  # As `Library.blocking`, when there are no tiles.


@dataclass(frozen=True, eq=False)
class Search(Request[Results]):
    lane = "search"

    drawing: Drawing = ()
    unit: float | None = None  # Millimetres to one unit of the drawing.
    shaded: bool = False
    site: Site | None = None
    model: Mesh | None = None  # For "Find similar", in place of a drawing.
    method: str = "fused"
    user: str = ""
    words: str = ""
    min_size: float | None = None
    max_size: float | None = None
    folder: Folder = field(default_factory=Folder)
    browsing: bool = False
    project: tuple[tuple[str, str], ...] = ()  # The source file and object of each part in the active document.
    like: tuple[Part, ...] = ()
    unlike: tuple[Part, ...] = ()
    sizes: tuple[Part, ...] = ()  # The sizes that the user chose for their families, newest first.
    fold: bool = True
    top: int = 12
    pixels: int = 96

    @property
    def filtered(self) -> bool:
        return bool(self.words.strip() or self.folder.library) or (self.min_size, self.max_size) != (None, None)


@dataclass(frozen=True)
class GetPicture(Request[Picture]):
    lane = "picture"

    part: Part
    pose: Pose
    size: int
    spin: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True)
class GetFamily(Request[Family]):
    """The sizes of a part, or those that pass the filters of a search."""

    part: Part
    search: Search = field(default_factory=Search)
