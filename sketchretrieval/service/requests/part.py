"""What the page about one match shows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from sketchretrieval.service.drawing import Drawing
from sketchretrieval.service.protocol import Request
from sketchretrieval.service.requests.searching import Tile

if TYPE_CHECKING:
    from sketchretrieval.cad.reuse.features import Feature
    from sketchretrieval.parts import Box, Part


class Details(NamedTuple):
    overlay: Drawing = ()  # The sketch as it lies on the tile's picture, which spans -0.5 to 0.5.
    used_in: tuple[Part, ...] = ()


class FeatureRow(NamedTuple):
    name: str
    label: str
    kind: str
    place: Box  # Where it lies on the tile's picture.


class Features(NamedTuple):
    features: tuple[FeatureRow, ...] = ()
    drawn: int | None = None  # The one at the place that a detail query matched.


@dataclass(frozen=True)
class GetDetails(Request[Details]):
    tile: Tile
    drawing: Drawing


@dataclass(frozen=True)
class GetFeatures(Request[Features]):
    lane = "features"

    tile: Tile
    known: Sequence[Feature] | None  # For an unsaved part, whose features only the window can list.
