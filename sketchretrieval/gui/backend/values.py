"""What passes between the panel and its backend. Importing this is cheap: it does not bring in numpy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from sketchretrieval.gui.ink import Drawing

if TYPE_CHECKING:
    from sketchretrieval.parts import Box, Mesh, Part, Pose


class Picture(NamedTuple):
    size: int
    rgba: bytes


@dataclass(frozen=True, eq=False)
class Query:
    drawing: Drawing = ()
    model: Mesh | None = None  # For "Find similar", in place of a drawing.
    method: str = "fused"
    user: str = ""
    words: str = ""
    min_size: float | None = None
    max_size: float | None = None
    folder: str = ""  # One library; empty for all.
    like: tuple[Part, ...] = ()
    unlike: tuple[Part, ...] = ()
    sizes: tuple[Part, ...] = ()  # The sizes that the user chose for their families, newest first.
    fold: bool = True
    top: int = 12
    pixels: int = 96

    @property
    def filtered(self) -> bool:
        return bool(self.words.strip() or self.folder) or (self.min_size, self.max_size) != (None, None)


@dataclass(frozen=True, eq=False)
class Tile:
    part: Part
    pose: Pose
    picture: Picture
    score: float | None = None  # None where nothing was compared with this very part.
    close: bool = True
    sizes: int = 1


class Results(NamedTuple):
    query: Query
    tiles: list[Tile]


class Shelf(NamedTuple):
    """The state of one library."""

    folder: str
    parts: int = 0
    status: str = ""  # As `Library.status`; empty until it is known.
    skipped: tuple[tuple[str, str], ...] = ()  # File and reason.
    notices: tuple[str, ...] = ()
    shared: bool = False


class Progress(NamedTuple):
    folder: str
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    building: bool = False  # The sample parts are being made, not indexed.


class Unsaved(NamedTuple):
    """An open document whose shapes are not in a library's files."""

    document: str
    file: str
    snapshot: str


class Details(NamedTuple):
    overlay: Drawing = ()  # The sketch as it lies on the tile's picture, which spans -0.5 to 0.5.
    used_in: tuple[Part, ...] = ()


class Feature(NamedTuple):
    name: str
    label: str
    kind: str
    place: Box  # Where it lies on the tile's picture.


class Features(NamedTuple):
    features: tuple[Feature, ...] = ()
    drawn: int | None = None  # The one at the place that a detail query matched.


class Profile(NamedTuple):
    name: str
    sketches: int
    paused: bool
