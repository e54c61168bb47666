"""The size that fits."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sketchretrieval.service.protocol import Request

if TYPE_CHECKING:
    from sketchretrieval.geometry.site import Site
    from sketchretrieval.parts import Match, Part  # noqa: F401


@dataclass(frozen=True)
class GetFittingSize(Request["Match | None"]):
    """The member of a part's family that fits a site best."""

    part: Part
    site: Site
