"""Comparing two results."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sketchretrieval.service.protocol import Request
from sketchretrieval.service.requests.searching import Picture, Tile

if TYPE_CHECKING:
    from sketchretrieval.library.comparing import Differences  # noqa: F401 - It is named in a string below.

Colour = tuple[int, int, int]


@dataclass(frozen=True)
class GetOverlay(Request[Picture]):
    """The lines of both at one scale, in the colours of the first, the second and both."""

    lane = "overlay"

    first: Tile
    second: Tile
    size: int
    colours: tuple[Colour, Colour, Colour]


@dataclass(frozen=True)
class GetDifferences(Request["Differences"]):
    lane = "differences"

    first: Tile
    second: Tile
