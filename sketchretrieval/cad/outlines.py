"""A selected sketch or flat face as strokes, in millimetres."""

import FreeCAD
import numpy as np

from sketchretrieval.cad import live
from sketchretrieval.cad.aliases import DocumentObject
from sketchretrieval.errors import InputError

_POINTS = 48  # On an edge.


def strokes_of(obj: DocumentObject, element: str) -> list[np.ndarray]:
    """The lines of the Sketcher sketch that holds `element`, or the edges of the face that it names, with y down."""
    owner = obj.getSubObjectList(element)[-1] if element else obj
    if owner.isDerivedFrom("Sketcher::SketchObject"):
        return live.strokes_of(owner)
    face = obj.getSubObject(element)
    if getattr(face, "ShapeType", "") != "Face" or not face.findPlane():
        raise InputError("Select a Sketcher sketch or a flat face first.")
    straight = [edge for edge in face.OuterWire.Edges if edge.Curve.isDerivedFrom("Part::GeomLine")]
    along = max(straight, key=lambda edge: edge.Length).Curve.Direction if straight else FreeCAD.Vector()
    flat = FreeCAD.Rotation(along, FreeCAD.Vector(), face.normalAt(0, 0), "ZXY").inverted()
    return [
        np.array([flat.multVec(point) for point in edge.discretize(_POINTS)])[:, :2] * (1, -1) for edge in face.Edges
    ]
