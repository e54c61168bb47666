"""The dimensions of a match, and how it looks with others."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sketchretrieval.cad.rebuild.offers import Offer
from sketchretrieval.service.protocol import Request
from sketchretrieval.service.requests.part import View
from sketchretrieval.service.requests.searching import GetPicture

if TYPE_CHECKING:
    import numpy as np

    from sketchretrieval.parts import Part


@dataclass(frozen=True)
class GetDimensions(Request[Offer | None]):
    """The answer is None for a document that would run code or open others, unless the user has `asked`."""

    lane = "dimensions"

    part: Part
    asked: bool = False


@dataclass(frozen=True)
class Resize(Request["dict[str, np.ndarray]"]):
    """For the arrays from which the part is drawn at that size. Values that give no valid solid are refused."""

    lane = "dimensions"

    part: Part
    plan: bytes
    dimensions: dict[str, float]


@dataclass(frozen=True)
class GetResizedView(Request[View]):
    lane = "picture"

    picture: GetPicture
    arrays: dict[str, np.ndarray]
