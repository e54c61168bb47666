"""What the page about one match shows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from sketchretrieval.service.drawing import Drawing
from sketchretrieval.service.protocol import Request
from sketchretrieval.service.requests.searching import GetPicture, Picture, Tile

if TYPE_CHECKING:
    import numpy as np

    from sketchretrieval.cad.reuse.operations import Operation
    from sketchretrieval.geometry.feature import Listed
    from sketchretrieval.parts import Part


class Details(NamedTuple):
    overlay: Drawing = ()  # The sketch as it lies on the tile's picture, which spans -0.5 to 0.5.
    used_in: tuple[Part, ...] = ()


class Features(NamedTuple):
    rows: tuple[Listed, ...] = ()
    drawn: int | None = None  # The one at the place that a detail query matched.


class View(NamedTuple):
    picture: Picture
    projection: np.ndarray  # (4, 2): takes a point of the part, and a 1, to its place on the picture, from 0 to 1.


@dataclass(frozen=True)
class GetDetails(Request[Details]):
    tile: Tile
    drawing: Drawing


@dataclass(frozen=True)
class GetFeatures(Request[Features]):
    lane = "features"

    tile: Tile
    unsaved: tuple[list[bytes], list[Operation]] | None  # Its shapes and history, which only the window can read.


@dataclass(frozen=True)
class GetView(Request[View]):
    lane = "picture"

    picture: GetPicture
