"""The place on a user's Body where a feature is to be rebuilt."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy as np
from FreeCAD import Placement, Rotation, Vector

from sketchretrieval.cad.aliases import DocumentObject, Shape
from sketchretrieval.cad.measure.solids import patches
from sketchretrieval.cad.pieces import matrix_of
from sketchretrieval.errors import InputError
from sketchretrieval.geometry.solid import Patch, across, frame, unit

Lines: TypeAlias = list[np.ndarray]  # Each is (n, 3).


class Seat:
    """A face or edge of a Body's tip, and a frame there, all in the Body's own coordinates.

    The frame's Z leads out of the material. Its X follows a flat face's longest straight edge, or a cylinder's axis,
    before it is turned by `turn` degrees, which on a cylinder is rounded to half turns. It lies at the point nearest
    to `point`, or in the middle of the face.
    """

    def __init__(self, body: DocumentObject, name: str, point: Sequence[float] | None = None, turn: float = 0) -> None:
        if body is None or not body.isDerivedFrom("PartDesign::Body"):
            raise InputError("a feature can be rebuilt only on a face of a PartDesign Body")
        if body.Tip is None or body.Tip.Shape.isNull():
            raise InputError(f"“{body.Label}” has no solid yet")
        self.body, self.name, self.turn = body, name, turn
        self.element: Shape = None
        with suppress(Exception):  # FreeCAD's versions differ in what they raise for an unknown name.
            self.element = body.Tip.Shape.getElement(name)
        if self.element is None or self.element.isNull() or not self.element.Edges:
            raise InputError(f"“{body.Label}” has no face or edge named {name}")
        self._point = np.array(self.element.CenterOfMass if point is None else point, dtype=float)
        self._patch = next(iter(patches(self.element)), None)
        self.flat = bool(self.element.Faces and self.element.findPlane())

    @property
    def cylinder(self) -> Patch | None:
        return self._patch if self._patch and self._patch.surface == "cylinder" else None

    @property
    def frame(self) -> Placement:
        if shaft := self.cylinder:
            spoke = across(self._point - shaft.origin, shaft.axis)
            out = unit(spoke) if spoke.round(6).any() else shaft.middle
            origin, x, z = self._point - spoke + shaft.radius * out, shaft.axis, -out if shaft.hollow else out
        elif self.flat:
            z, middle = np.array(self.element.normalAt(*self.element.ParameterRange[::2])), self.element.CenterOfMass
            chords = [(np.array(edge.discretize(2)), edge.Length) for edge in self.element.OuterWire.Edges]
            straight = [end - start for (start, end), size in chords if np.linalg.norm(end - start) > size - 1e-6]
            straight = [unit(way) * np.sign(way[np.abs(way).argmax()]) * np.linalg.norm(way) for way in straight]
            x = max(straight, key=lambda way: (np.linalg.norm(way).round(4), *way.round(4)), default=frame(z)[0])
            origin = np.array(middle) + across(self._point - np.array(middle), z)
        else:
            raise InputError(f"{self.name} is neither a flat nor a cylindrical face")
        upright = Rotation(Vector(*x), Vector(), Vector(*z), "ZXY")
        turn = 180 * round(self.turn / 180) if self.cylinder else self.turn
        return Placement(Vector(*origin), upright * Rotation(Vector(0, 0, 1), turn))

    @property
    def rim(self) -> Lines:
        """The edges of the face, or the edge."""
        return [np.array(edge.discretize(33)) for edge in self.element.Edges if not edge.Degenerated]

    @property
    def reach(self) -> np.ndarray:
        """The lowest and highest corner of the face, (2, 3), in the frame."""
        points = np.concatenate(moved(self.rim, matrix_of(self.frame.inverse())))
        return np.array([points.min(axis=0), points.max(axis=0)])

    def require_flat(self) -> None:
        if not self.flat:
            raise InputError(f"{self.name} is not flat; pick a planar face")

    def attach(self, sketch: DocumentObject, base: DocumentObject, placement: Placement) -> None:
        """Hang a sketch on the flat face of `base`, the tip that it was picked on, so that it lies at `placement`."""
        sketch.AttachmentSupport, sketch.MapMode = [(base, self.name)], "FlatFace"
        sketch.AttachmentOffset = Placement()
        sketch.positionBySupport()
        sketch.AttachmentOffset = sketch.Placement.inverse() * placement
        sketch.positionBySupport()


def moved(lines: Lines, matrix: np.ndarray) -> Lines:
    return [line @ matrix[:3, :3].T + matrix[:3, 3] for line in lines]
