"""A place in a design where a part could go, as plain values."""

import math
from dataclasses import dataclass
from importlib import import_module
from typing import Literal, NamedTuple, SupportsFloat

Point = tuple[float, float, float]


class Step(NamedTuple):
    """One diameter of a hole or shaft. Depths count from the site's origin, against its axis."""

    diameter: float
    top: float  # Where its countersink or chamfer begins.
    bottom: float
    sink: float = 0.0  # The diameter of that countersink,
    slope: float = 0.0  # and its depth for each millimetre inward.
    own: bool = True  # Otherwise it is a hole in another part, behind the hole or around the shaft.


class Circle(NamedTuple):
    """On a flat face, about the site's origin."""

    place: complex
    diameter: float  # At the face.
    drill: float  # Of a hole, at its narrowest; 0 for a boss.


@dataclass(frozen=True)
class Site:
    """A hole, a shaft, a shaped pocket or a flat face. Lengths are in millimetres, and places are global."""

    kind: Literal["hole", "shaft", "pocket", "face"]
    origin: Point = (0.0, 0.0, 0.0)  # The mouth of a hole, the free end of a shaft, the floor of a pocket.
    axis: Point = (0.0, 0.0, 1.0)  # Toward where a part comes from.
    steps: tuple[Step, ...] = ()  # From the origin down. A pocket's are those of the hole in its floor.
    chosen: int = 0  # The step that was selected.
    room: float = math.inf  # The depth at which the axis meets material.
    threaded: bool = False  # A shaft is a screw's, or a hole is declared tapped.
    sides: int = 0  # Of a pocket,
    flats: float = 0.0  # its width across them,
    depth: float = 0.0  # and its depth.
    circles: tuple[Circle, ...] = ()  # The holes and bosses of a face.

    @staticmethod
    def of(obj: object, element: str) -> "Site":
        """The site at an edge or face of a FreeCAD object, such as "Edge3". An `InputError` says why there is none."""
        return import_module("sketchretrieval.cad.measure.sites").site_of(obj, element)

    @property
    def blind(self) -> bool:
        """Whether the last step ends in a floor, flat or as a drill leaves it."""
        return bool(self.steps) and self.room < self.steps[-1].bottom + 0.7 * self.steps[-1].diameter

    @property
    def name(self) -> str:
        """Such as "Ø6.6 hole"."""
        if self.kind == "pocket":
            return f"{mm(self.flats)} mm {'hexagon' if self.sides == 6 else 'square'} pocket"
        if self.kind == "face":
            return f"face with {sum(circle.drill > 0 for circle in self.circles)} holes"
        return f"Ø{mm(self.steps[self.chosen].diameter)} {self.kind}"


def mm(length: SupportsFloat) -> str:
    """A length as a drawing would give it."""
    return f"{round(float(length), 2) + 0:g}"
