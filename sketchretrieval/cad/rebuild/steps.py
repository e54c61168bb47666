"""The steps of a history as plain values. A frame is a 4 x 4 transform from a sketch to its Body."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np


class Side(NamedTuple):
    """A line, an arc about `centre`, or a whole circle, which ends where it starts. Points are arrays of two."""

    start: np.ndarray
    end: np.ndarray
    centre: np.ndarray | None = None
    clockwise: bool = False

    @property
    def radius(self) -> float:
        return 0.0 if self.centre is None else math.dist(self.start, self.centre)

    @property
    def sweep(self) -> float:
        """Radians by which it turns left."""
        if self.centre is None:
            return 0.0
        way = -1 if self.clockwise else 1
        first, last = (math.atan2(*(point - self.centre)[::-1]) for point in (self.start, self.end))
        return way * ((way * (last - first)) % math.tau or math.tau)

    def at(self, share: float) -> np.ndarray:
        """The point that is this `share` of the way along."""
        if self.centre is None:
            return self.start + share * (self.end - self.start)
        point = complex(*(self.start - self.centre)) * np.exp(1j * share * self.sweep)
        return self.centre + np.array([point.real, point.imag])


Loop = tuple[Side, ...]  # Closed: each side starts where the one before it ends.


class Row(NamedTuple):
    """Copies along one of the Body's axes (0 to 2), the last of them `length` further on."""

    copies: int  # With the original.
    axis: int
    length: float


class Ring(NamedTuple):
    """Copies spread evenly round one of the Body's axes."""

    copies: int
    axis: int


@dataclass(kw_only=True, eq=False)
class Named:
    label: str = ""
    driven: dict[str, str] = field(default_factory=dict)  # By property of the feature, the dimension that sets it.


@dataclass(kw_only=True, eq=False)
class Sketched(Named):
    """A step that adds or removes what a sketch sweeps."""

    frame: np.ndarray
    loops: tuple[Loop, ...]
    adds: bool = False
    repeat: Row | Ring | None = None

    @property
    def span(self) -> float:
        """How far it reaches along the frame's Z."""
        return 0.0

    def placed(self, point: np.ndarray, height: float = 0.0) -> np.ndarray:
        """A point of the sketch in the Body's coordinates."""
        return self.frame[:3] @ (*point, height, 1)


@dataclass(kw_only=True, eq=False)
class Prism(Sketched):
    """A pad or pocket, from the sketch to `length` along the frame's Z, which may be negative."""

    length: float
    through: bool = False

    @property
    def span(self) -> float:
        return self.length


@dataclass(kw_only=True, eq=False)
class Turn(Sketched):
    """A revolution or groove, all the way round the frame's Y."""


@dataclass(kw_only=True, eq=False)
class Holes(Sketched):
    """A hole at each of `loops`, which are circles of one size. The frame's Z points out of the material."""

    depth: float  # To the shoulder.
    through: bool = False
    head_diameter: float = 0.0  # Of a counterbore, a countersink, or the one on top of the other.
    head_depth: float = 0.0  # Of a counterbore.
    head_angle: float = 0.0  # Of a countersink, in degrees.
    tip_angle: float = 0.0  # None for a flat bottom.

    @property
    def diameter(self) -> float:
        return 2 * self.loops[0][0].radius

    @property
    def span(self) -> float:
        return -self.depth


@dataclass(kw_only=True, eq=False)
class Blend(Named):
    """A fillet or chamfer on the edges that are nearest to `places`, (n, 3)."""

    kind: Literal["Fillet", "Chamfer"]
    size: float
    places: np.ndarray


Step = Sketched | Blend


def circle(centre: np.ndarray, radius: float) -> Loop:
    start = centre + np.array([radius, 0.0])
    return (Side(start, start, centre),)


def frame_at(origin: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """The frame whose X, Y and Z are the rows of `axes`."""
    frame = np.eye(4)
    frame[:3, :3], frame[:3, 3] = axes.T, origin
    return frame
