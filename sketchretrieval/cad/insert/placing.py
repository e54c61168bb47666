"""Where an inserted part goes: into a hole, onto a face, at a point, or beside what exists.

Each answer is a `FreeCAD.Placement` that moves the part from where its source has it to global coordinates.
"""

import math
from collections.abc import Sequence
from typing import Any

import FreeCAD
import numpy as np
import Part
from FreeCAD import Placement, Rotation, Vector

from sketchretrieval.cad import live
from sketchretrieval.cad.pieces import Piece, corners_of, mesh_of, transformed
from sketchretrieval.geometry import triangles
from sketchretrieval.parts import Mesh

_GAP = 0.2  # Beside what exists, as a share of the part's largest side.
_THREAD = 1.3  # A screw's shank is up to this much wider than the hole that is tapped for it.


def move(pieces: Sequence[Piece], document: Any, target: tuple[Any, str] | None, at: Any) -> Any:
    """None if the document is empty and no place is asked for."""
    mesh = mesh_of(pieces)
    element = selected(*target) if target else None
    if isinstance(element, Part.Edge) and isinstance(element.Curve, Part.Circle) and target:
        return _into_circle(pieces, mesh, element, _outward(element, *target))
    if isinstance(element, Part.Face) and (normal := plane_normal(element)):
        middle = element.Placement.Base if element.isInfinite() else element.CenterOfMass  # A datum plane has none.
        point = middle if at is None else Vector(*at).projectToPlane(middle, normal)
        return _between(*_foot(mesh), point, normal)
    low, high = triangles.corners(mesh)
    if at is not None:
        return Placement(Vector(*at) - Vector(*(low + high)[:2] / 2, low[2]), Rotation())
    taken = _occupied(document)
    if taken is None:
        return None
    corner = np.array([taken[1, 0] + _GAP * (high - low).max(), *taken[0, 1:]])
    return Placement(Vector(*corner - low), Rotation())


def selected(obj: Any, subname: str, whole: bool = False) -> Any:
    """The face or edge that a selection names, or the `whole` shape that it is on, in global coordinates."""
    shape = Part.getShape(obj, subname, needSubElement=not whole)
    if shape.isNull():
        return None
    shape.Placement = frame_of(obj.getParentGeoFeatureGroup()) * shape.Placement
    return shape


def frame_of(container: Any) -> Any:
    """The global placement of a container's contents; None stands for the document itself."""
    return Placement() if container is None else frame_of(container.getParentGeoFeatureGroup()) * container.Placement


def plane_normal(face: Any) -> Any:
    """The direction out of the material, or None if the face is not flat."""
    return face.normalAt(*face.ParameterRange[::2]) if face.findPlane() else None


def _between(origin: Any, axis: Any, point: Any, normal: Any) -> Any:
    turn = Rotation(Vector(*axis), normal)
    return Placement(point - turn.multVec(Vector(*origin)), turn)


def _foot(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """The middle of the side that a part stands on, and its up: the bottom, unless another side is far flatter."""
    low, high = triangles.corners(mesh)
    areas = np.linalg.norm(triangles.area_vectors(mesh), axis=1)
    ups = np.array([(0, 0, 1), (0, 0, -1), (0, 1, 0), (0, -1, 0), (1, 0, 0), (-1, 0, 0)], float)
    heights = mesh.vertices @ ups.T
    grounded = heights <= heights.min(axis=0) + 1e-4 * np.linalg.norm(high - low)
    contact = areas @ grounded[mesh.faces].all(axis=1)
    side = int(np.argmax(contact >= contact.max() / 10))
    middle = (low + high) / 2
    return middle + ups[side] * (heights[:, side].min() - middle @ ups[side]), ups[side]


def _outward(circle: Any, obj: Any, subname: str) -> Any:
    """The circle's axis, pointing out of the flat face that it bounds, or else away from the middle of its solid."""
    axis, centre = circle.Curve.Axis, circle.Curve.Center
    owner = selected(obj, subname, whole=True)
    for face in owner.Faces:
        normal = plane_normal(face)
        level = normal and abs(normal * axis) > 0.999 and abs((face.CenterOfMass - centre) * axis) < 1e-5
        if level and face.distToShape(circle)[0] < 1e-5:
            return normal
    return axis if (centre - owner.BoundBox.Center) * axis >= 0 else -axis


def _into_circle(pieces: Sequence[Piece], mesh: Mesh, circle: Any, normal: Any) -> Any:
    """Slide the part along its axis into the circle, by the end that goes deeper, until it comes to rest."""
    radius = circle.Curve.Radius
    origin, axis = _axis(pieces, mesh, radius)
    heights = (mesh.vertices - origin) @ axis
    radii = np.linalg.norm(mesh.vertices - origin - np.outer(heights, axis), axis=1)
    length = np.ptp(heights)
    for opening in (1.001 * radius, _THREAD * radius):
        ends = [(_rest(sign * heights, radii, mesh.faces, opening), sign) for sign in (1, -1)]
        (depth, height), sign = max(ends, key=lambda end: round(end[0][0] / length, 3) if length else 0)
        if depth > 0.2 * length:
            break
    else:
        height, sign = heights.min(), 1  # A nut or a washer: it does not enter, and lies on the rim.
    return _between(origin + sign * height * axis, sign * axis, circle.Curve.Center, normal)


def _rest(heights: np.ndarray, radii: np.ndarray, faces: np.ndarray, opening: float) -> tuple[float, float]:
    """How deep a part sinks into a round opening, and the height on it that meets the rim. A pin sinks half way."""
    wide = radii > opening
    if not wide.any():
        return np.ptp(heights) / 2, (heights.min() + heights.max()) / 2
    start, end = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    crossing = wide[start] & ~wide[end]
    start, end = start[crossing], end[crossing]
    share = (radii[start] - opening) / (radii[start] - radii[end])
    height = np.concatenate([heights[wide], heights[start] + share * (heights[end] - heights[start])]).min()
    return height - heights.min(), height


def _axis(pieces: Sequence[Piece], mesh: Mesh, radius: float) -> tuple[np.ndarray, np.ndarray]:
    """A point and a direction: of the part's circle that is nearest in size, or else along its roundest section."""
    shapes = (transformed(piece.geometry.native, piece.matrix) for piece in pieces if not piece.geometry.is_mesh)
    edges = (edge for shape in shapes for edge in shape.Edges if not edge.Degenerated)
    circles = [
        edge.Curve for edge in edges if isinstance(edge.Curve, Part.Circle) and edge.Length > 3 * edge.Curve.Radius
    ]
    if circles:
        circle = min(circles, key=lambda circle: round(abs(math.log(circle.Radius / radius)), 3))
        origin, axis = np.array(circle.Center), np.array(circle.Axis)
        return origin, axis * np.sign(axis[np.abs(axis).argmax()])
    low, high = triangles.corners(mesh)
    x, y, z = high - low
    return (low + high) / 2, np.eye(3)[2 - np.argmin([abs(x - y), abs(x - z), abs(y - z)])]


def _occupied(document: Any) -> np.ndarray | None:
    """The corners of the box around everything that is visible. A container's own shape omits its meshes."""
    box = FreeCAD.BoundBox()
    for obj in document.Objects:
        if _on_display(obj) and not _is_container(obj) and (shape := live.shape_of(obj)) is not None:
            box.add(shape.BoundBox.transformed(frame_of(obj.getParentGeoFeatureGroup()).toMatrix()))
    return corners_of(box) if box.isValid() else None


def _on_display(obj: Any) -> bool:
    """A Body stands for its features."""
    owner = obj.getParentGeoFeatureGroup()
    return obj.Visibility and (owner is None or (_is_container(owner) and _on_display(owner)))


def _is_container(obj: Any) -> bool:
    return obj.isDerivedFrom("App::Part") or obj.isDerivedFrom("App::DocumentObjectGroup")
