"""Fully constrained profiles. Each function returns a way to draw one into a sketch."""

import math
from collections.abc import Callable

import FreeCAD  # noqa: F401  # Importing Part before it crashes.
import Part
from FreeCAD import Vector
from Sketcher import Constraint

from sketchretrieval.cad.aliases import DocumentObject

Profile = Callable[[DocumentObject], None]
Value = float | str  # A number, or the name of a dimension with an optional minus sign.
Corner = tuple[Value, Value] | tuple[Value, Value, float]

_START, _END, _CENTRE = 1, 2, 3
_ORIGIN = (-1, 1)
_Z = Vector(0, 0, 1)


def circle(diameter: float, x: float = 0, y: float = 0, name: str = "Diameter") -> Profile:
    def draw(sketch: DocumentObject) -> None:
        index = sketch.addGeometry(Part.Circle(Vector(x, y), _Z, diameter / 2))
        _dimension(sketch, Constraint("Diameter", index, diameter), name)
        _pin(sketch, (index, _CENTRE), x, y)

    return draw


def bolt_holes(diameter: float, *centres: tuple[float, float]) -> Profile:
    """Circles of one size."""

    def draw(sketch: DocumentObject) -> None:
        for x, y in centres:
            circle(diameter, x, y, "HoleDiameter")(sketch)

    return draw


def rectangle(width: float, height: float, x: float = 0, y: float = 0) -> Profile:
    """Centred on (x, y)."""

    def draw(sketch: DocumentObject) -> None:
        signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        sides = _loop(sketch, [(x + right * width / 2, y + up * height / 2, 0) for right, up in signs])
        sketch.addConstraint([Constraint("Vertical" if n % 2 else "Horizontal", side) for n, side in enumerate(sides)])
        _dimension(sketch, Constraint("Distance", sides[0], width), "Width")
        _dimension(sketch, Constraint("Distance", sides[1], height), "Height")
        middle = sketch.addGeometry(Part.Point(Vector(x, y)), True)
        sketch.addConstraint(Constraint("Symmetric", sides[0], _START, sides[2], _START, middle, _START))
        _pin(sketch, (middle, _START), x, y)

    return draw


def hexagon(across_flats: float, x: float = 0) -> Profile:
    def draw(sketch: DocumentObject) -> None:
        radius, angles = across_flats / math.sqrt(3), [math.radians(60 * step + 60) for step in range(6)]
        sides = _loop(sketch, [(x + radius * math.cos(angle), radius * math.sin(angle), 0) for angle in angles])
        around = sketch.addGeometry(Part.Circle(Vector(x, 0), _Z, radius), True)
        sketch.addConstraint([Constraint("PointOnObject", side, _START, around) for side in sides])
        sketch.addConstraint([Constraint("Equal", sides[0], side) for side in sides[1:]])
        sketch.addConstraint(Constraint("Horizontal", sides[0]))
        _dimension(sketch, Constraint("DistanceY", sides[3], _START, sides[0], _START, across_flats), "AcrossFlats")
        _pin(sketch, (around, _CENTRE), x, 0)

    return draw


def slot(length: float, width: float, x: float = 0, y: float = 0) -> Profile:
    """Centred on (x, y), along X; `length` runs between the centres of its round ends."""

    def draw(sketch: DocumentObject) -> None:
        left, right, radius = x - length / 2, x + length / 2, width / 2
        corners = [
            (left, y - radius, 0),
            (right, y - radius, radius),
            (right, y + radius, 0),
            (left, y + radius, radius),
        ]
        bottom, far, _, near = _loop(sketch, corners, "Tangent")
        sketch.addConstraint([Constraint("Horizontal", bottom), Constraint("Equal", near, far)])
        _dimension(sketch, Constraint("Distance", bottom, length), "SlotLength")
        _dimension(sketch, Constraint("Diameter", near, width), "SlotWidth")
        _pin(sketch, (near, _CENTRE), left, y)

    return draw


def outline(*corners: Corner, **dimensions: float) -> Profile:
    """A closed outline. A third number makes the side from that corner an arc of that radius; plus turns left."""

    def number(value: Value) -> float:
        if not isinstance(value, str):
            return value
        return -dimensions[value[1:]] if value.startswith("-") else dimensions[value]

    def draw(sketch: DocumentObject) -> None:
        points = [(number(corner[0]), number(corner[1]), corner[2] if len(corner) == 3 else 0) for corner in corners]
        sides = _loop(sketch, points)
        for index, side in enumerate(sides):
            if points[index][2]:
                sketch.addConstraint(Constraint("Radius", side, abs(points[index][2])))
            for axis, (letter, level) in enumerate((("X", "Vertical"), ("Y", "Horizontal"))):
                value, before = corners[index][axis], corners[index - 1][axis]
                if value == before and not points[index - 1][2]:
                    sketch.addConstraint(Constraint(level, sides[index - 1]))
                else:
                    name = value.lstrip("-") if isinstance(value, str) else ""
                    _offset(sketch, (side, _END if points[index][2] < 0 else _START), letter, points[index][axis], name)

    return draw


def _loop(sketch: DocumentObject, corners: list[tuple[float, float, float]], joint: str = "Coincident") -> list[int]:
    """Add the sides of a closed figure, joined end to start. The third number of a corner is as in `outline`."""
    sides, ends = [], []
    for (x, y, radius), following in zip(corners, corners[1:] + corners[:1], strict=True):
        start, end = Vector(x, y), Vector(*following[:2])
        # A sketch's arcs run anticlockwise, so one that bends to the right is entered by its end.
        first, last = (end, start) if radius < 0 else (start, end)
        if radius:
            chord = last - first
            rise = abs(radius) - math.sqrt(max(radius**2 - chord.Length**2 / 4, 0))
            curve = Part.Arc(first, (first + last) / 2 + chord.cross(_Z).normalize() * rise, last)
        else:
            curve = Part.LineSegment(start, end)
        sides.append(sketch.addGeometry(curve))
        ends.append((_END, _START) if radius < 0 else (_START, _END))
    sketch.addConstraint(
        [Constraint(joint, sides[n - 1], ends[n - 1][1], side, ends[n][0]) for n, side in enumerate(sides)]
    )
    return sides


def _pin(sketch: DocumentObject, point: tuple[int, int], x: float, y: float) -> None:
    _offset(sketch, point, "X", x, "")
    _offset(sketch, point, "Y", y, "")


def _offset(sketch: DocumentObject, point: tuple[int, int], axis: str, value: float, name: str) -> None:
    """Fix one coordinate of a point: on the other axis, or at a positive distance from the origin."""
    if not value:
        sketch.addConstraint(Constraint("PointOnObject", *point, -2 if axis == "X" else -1))
    else:
        ends = (*_ORIGIN, *point) if value > 0 else (*point, *_ORIGIN)
        _dimension(sketch, Constraint(f"Distance{axis}", *ends, abs(value)), name)


def _dimension(sketch: DocumentObject, constraint: Constraint, name: str) -> None:
    """The first dimension of a name carries it, and later ones follow that one."""
    first = next((other for other in sketch.Constraints if name and other.Name == name), None)
    index = sketch.addConstraint(constraint)
    if first is None and name:
        sketch.renameConstraint(index, name)
    elif first is not None and math.isclose(first.Value, constraint.Value):
        sketch.setExpression(f"Constraints[{index}]", f".Constraints.{name}")
