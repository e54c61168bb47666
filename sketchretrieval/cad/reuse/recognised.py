"""Reusing a feature that was recognised in a solid, as native features on a fully constrained sketch."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from FreeCAD import Matrix, Placement, Rotation, Vector

from sketchretrieval.cad.aliases import DocumentObject
from sketchretrieval.cad.pieces import matrix_of
from sketchretrieval.cad.rebuild.steps import Holes, Sketched, Turn
from sketchretrieval.cad.rebuild.write import Writer
from sketchretrieval.cad.reuse import replay
from sketchretrieval.cad.reuse.layout import Repeat, layout
from sketchretrieval.cad.reuse.seat import Lines, Seat, moved
from sketchretrieval.geometry.feature import Feature


class Recognised:
    """A `Feature`. A chamfer or round goes on the seat's edges, and everything else into or onto its face."""

    def __init__(self, feature: Feature) -> None:
        self.feature, self.label = feature, feature.name
        self._blend = {"chamfer": "Chamfer", "round": "Fillet"}.get(feature.kind)

    def lines(self, seat: Seat) -> Lines:
        """Its outlines and their repeats, in the coordinates of the seat's Body."""
        if self._blend:
            return seat.rim
        step, repeats, _ = layout(self.feature, seat)
        lines = moved(_lines(step), step.frame)
        for repeat in repeats:
            lines = [line for copy in range(repeat.copies) for line in moved(lines, _move(repeat, copy, seat))]
        return moved(lines, matrix_of(seat.frame))

    def build(self, seat: Seat, notify: Callable[[str], None]) -> DocumentObject:
        base, writer, sizes = seat.body.Tip, Writer(seat.body), self.feature.dimensions
        if self._blend:
            settings = {"Radius": sizes["radius"]} if "radius" in sizes else {"Size": sizes["size"]}
            if abs(sizes.get("angle", 45) - 45) > 0.1:
                settings |= {"ChamferType": 1, "Size2": sizes["size"] * math.tan(math.radians(sizes["angle"]))}
            return writer.feature(self._blend, "", Base=(base, [seat.name]), **settings)
        step, repeats, left_out = layout(self.feature, seat)
        frame = matrix_of(seat.frame) @ step.frame
        new = writer.add(replace(step, frame=frame, label=self.feature.kind.title()))
        sketch = new.Profile[0]
        if seat.flat:
            seat.attach(sketch, base, Placement(Matrix(*frame.flat)))
        if "taper_angle" in sizes:
            new.Tapered, new.TaperedAngle = True, 90 - sizes["taper_angle"] / 2
        if repeats:
            replay.repeat(seat.body, [new], [_pattern(repeat, step, sketch, seat) for repeat in repeats]).Refine = True
        if left_out:
            notify(f"Left out, because they would not lie on the face: {left_out} of the {len(self.feature.frames)}.")
        return new


def _pattern(repeat: Repeat, step: Sketched, sketch: DocumentObject, seat: Seat) -> DocumentObject:
    """A pattern that follows the sketch, not yet in the Body."""
    kind = "LinearPattern" if repeat.way in "XY" else "PolarPattern"
    pattern = seat.body.Document.addObject(f"PartDesign::{kind}", kind)
    pattern.Occurrences, extent = repeat.copies, abs(repeat.pitch) * (repeat.copies - 1)
    if repeat.way == "axis":
        inwards = Placement(Matrix(*step.frame.flat)).inverse()
        axis = replay.Line(inwards.multVec(_axis_point(seat)), inwards.Rotation.multVec(Vector(1, 0, 0)))
        pattern.Axis = replay.datum(sketch, axis)
    else:
        way = step.frame["XYZ".index(repeat.way), :3] * repeat.pitch
        pattern.Reversed = bool(way[np.abs(way).argmax()] < 0)
        setattr(
            pattern, "Axis" if repeat.way == "Z" else "Direction", (sketch, [f"{'HVN'[np.abs(way).argmax()]}_Axis"])
        )
    if repeat.way in "XY":
        pattern.Length = extent
    else:
        pattern.Angle = 360 if math.isclose(extent + abs(repeat.pitch), math.tau) else math.degrees(extent)
    return pattern


def _axis_point(seat: Seat) -> Vector:
    """Where the axis of the seat's cylinder passes, in the seat's frame."""
    assert seat.cylinder
    return Vector(0, 0, seat.cylinder.radius * (1 if seat.cylinder.hollow else -1))


def _move(repeat: Repeat, copy: int, seat: Seat) -> np.ndarray:
    way, amount = Vector(*np.eye(3)["XYZ".find(repeat.way) * (repeat.way != "axis")]), float(copy * repeat.pitch)
    if repeat.way in "XY":
        return matrix_of(Placement(way * amount, Rotation()))
    centre = Vector() if repeat.way == "Z" else _axis_point(seat)
    return matrix_of(Placement(Vector(), Rotation(way, math.degrees(amount)), centre))


def _lines(step: Sketched) -> Lines:
    """In the frame of its sketch."""
    sides = [side for loop in step.loops for side in loop]
    lines = [
        np.array([[*side.at(share), 0] for share in np.linspace(0, 1, 33 if side.radius else 2)]) for side in sides
    ]
    if isinstance(step, Turn):
        turns = np.linspace(0, math.tau, 49)
        return lines + [
            np.c_[x * np.cos(turns), np.full(49, y), x * np.sin(turns)] for x, y in (s.start for s in sides)
        ]
    heads = []
    if isinstance(step, Holes) and step.head_diameter:
        heads = [line + (step.head_diameter / step.diameter - 1) * (line - line[:-1].mean(axis=0)) for line in lines]
    if getattr(step, "through", False):
        return lines + heads
    down = np.array([0, 0, step.span])
    return lines + heads + [line + down for line in lines] + [np.array([line[0], line[0] + down]) for line in lines]
