"""Files, pictures and views that become the drawing on the canvas."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from sketchretrieval.service.drawing import Drawing
from sketchretrieval.service.protocol import Request

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from sketchretrieval.parts import Part, Pose


class Imported(NamedTuple):
    """A drawing with a longer side of 1, and the millimetres to one unit of it where its real size is known."""

    drawing: Drawing
    unit: float | None = None
    shaded: bool = False  # As `Sketch.shaded`.


class Read(Request[Imported]):
    lane = "drawings"


@dataclass(frozen=True)
class ReadFile(Read):
    path: str
    page: int | None = None  # From 1; a file that needs one is refused with the code "several pages".


@dataclass(frozen=True)
class ReadStrokes(Read):
    strokes: Sequence[ArrayLike]
    unit: float | None = None


@dataclass(frozen=True)
class ReadSvg(Read):
    data: bytes


@dataclass(frozen=True)
class ReadPixels(Read):
    width: int
    height: int
    rgba: bytes


@dataclass(frozen=True)
class TraceView(Read):
    part: Part
    pose: Pose
