"""Searching, and the pictures of its results."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from sketchretrieval.service.drawing import Drawing
from sketchretrieval.service.protocol import Request

if TYPE_CHECKING:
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


class Results(NamedTuple):
    query: Search
    tiles: list[Tile]


@dataclass(frozen=True, eq=False)
class Search(Request[Results]):
    lane = "search"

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


@dataclass(frozen=True)
class GetPicture(Request[Picture]):
    lane = "picture"

    part: Part
    pose: Pose
    size: int
    spin: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True)
class GetFamily(Request["list[Part]"]):
    part: Part
