"""Measuring a shape into the plain values of `geometry.solid`."""

import math
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from itertools import product

import FreeCAD
import numpy as np
import Part

from sketchretrieval.cad.aliases import Edge, Face, Shape, Vector
from sketchretrieval.geometry import surfaces
from sketchretrieval.geometry.solid import SMOOTH, Border, Curve, Patch, Solid, Surface, across, connected, merged, unit

_SURFACES: dict[type, Surface] = {
    Part.Plane: "plane",
    Part.Cylinder: "cylinder",
    Part.Cone: "cone",
    Part.Sphere: "sphere",
    Part.Toroid: "torus",
}
_GRID = list(product((0.03, 0.31, 0.66, 0.97), repeat=2))


def measure(shape: Shape) -> Solid:
    """All the patches and borders of `shape`, in the frame in which it is placed."""
    faces = shape.Faces
    sides = _sides(faces, range(len(faces)))
    found = _joined({index: _patch(index, face) for index, face in enumerate(faces)}, sides)
    owner = {face: number for number, patch in enumerate(found) for face in patch.faces}
    borders = []
    for index, edge in enumerate(shape.Edges):
        users = sides.get(edge.hashCode(), [])
        if len(users) == 2 and owner[users[0][0]] != owner[users[1][0]] and not edge.Degenerated:
            (left, edge), (right, _) = users
            normals = [partial(_normal, found[owner[side]], faces[side]) for side in (left, right)]
            borders.append(_border(index, edge, (owner[left], owner[right]), normals))
    return Solid(found, borders)


def patches(shape: Shape, wanted: Collection[Surface] = ("plane", "cylinder")) -> list[Patch]:
    """The quick way: only patches that the file itself stores as `wanted` surfaces, and no borders.

    Adjoining faces of one plane stay apart.
    """
    faces = shape.Faces
    found = {i: _patch(i, face) for i, face in enumerate(faces) if _SURFACES.get(type(_surface(face))) in wanted}
    return _joined(found, _sides(faces, [index for index, patch in found.items() if patch.sweep and not patch.full]))


def _sides(faces: list[Face], indices: Sequence[int]) -> dict[int, list[tuple[int, Edge]]]:
    """By the hash of an edge, the faces that it bounds, each with the edge as it runs there."""
    sides: dict[int, list[tuple[int, Edge]]] = {}
    for index in indices:
        for edge in faces[index].Edges:
            sides.setdefault(edge.hashCode(), []).append((index, edge))
    return sides


def _joined(found: dict[int, Patch], sides: dict[int, list[tuple[int, Edge]]]) -> list[Patch]:
    touching = {(users[0][0], users[1][0]) for users in sides.values() if len(users) == 2}
    groups = connected(found, ((a, b) for a, b in touching if found[a].same_surface(found[b])))
    return [merged([found[index] for index in group]) for group in groups]


def _surface(face: Face) -> object:
    with suppress(TypeError):  # FreeCAD has no class for some of the kernel's surfaces.
        return face.Surface
    return None


def _patch(index: int, face: Face) -> Patch:
    surface: Shape = _surface(face)
    kind = _SURFACES.get(type(surface))
    if kind is None:
        return _free_form(index, face, surface)
    left, right, low, high = face.ParameterRange
    u, v = (left + right) / 2, (low + high) / 2
    point, normal = _array(face.valueAt(u, v)), _array(face.normalAt(u, v))
    if kind == "plane":
        return Patch((index,), kind, point, normal)
    origin, axis = _array(surface.Apex if kind == "cone" else surface.Center), _array(surface.Axis)
    if kind == "sphere":
        return Patch((index,), kind, origin, axis, surface.Radius, hollow=bool((point - origin) @ normal < 0))
    middle = unit(across(point - origin, axis))
    radius, tube, slope, span = 0.0, 0.0, 0.0, (0.0, 0.0)
    if kind == "torus":
        radius, tube = surface.MajorRadius, surface.MinorRadius
        outwards = point - origin - radius * middle
    else:
        if kind == "cone":
            axis, slope = axis * math.copysign(1, (point - origin) @ axis), abs(surface.SemiAngle)
        else:
            radius = surface.Radius
        ends = [float((_array(face.valueAt(u, end)) - origin) @ axis) for end in (low, high)]
        outwards, span = middle, (min(ends), max(ends))
    hollow, sweep = bool(outwards @ normal < 0), min(right - left, math.tau)
    return Patch((index,), kind, origin, axis, radius, tube, slope, hollow, span, sweep, middle)


def _free_form(index: int, face: Face, surface: Shape) -> Patch:
    left, right, low, high = face.ParameterRange
    places = [(left + u * (right - left), low + v * (high - low)) for u, v in _GRID]
    with suppress(Part.OCCError, np.linalg.LinAlgError):
        points = np.array([_array(face.valueAt(*place)) for place in places])
        normals = np.array([_array(face.normalAt(*place)) for place in places])
        if patch := surfaces.fitted(index, points, normals):
            rims = [np.array(edge.discretize(17)) for edge in face.Edges if not edge.Degenerated]
            return patch if patch.surface == "plane" else surfaces.bounded(patch, rims)
        direction = np.linalg.svd(normals, full_matrices=False)[2][2]
        if np.abs(normals @ direction).max() < 1e-3:
            return Patch((index,), "extrusion", points[0], direction)
    if isinstance(surface, Part.SurfaceOfRevolution):
        return Patch((index,), "revolution", _array(surface.Location), unit(_array(surface.Direction)))
    return Patch((index,), "other", _array(face.valueAt(*places[5])), np.array([0.0, 0.0, 1.0]))


def _border(index: int, edge: Edge, patches: tuple[int, int], normals: Sequence[Callable[[Vector], Vector]]) -> Border:
    """`edge` is as it runs in the first of `patches`."""
    first, last = edge.ParameterRange
    curve: Shape = None
    with suppress(TypeError):
        curve = edge.Curve
    count = 2 if isinstance(curve, Part.Line | Part.LineSegment) else 9 if isinstance(curve, Part.Circle) else 13
    points = np.array([tuple(edge.valueAt(first + (last - first) * step / (count - 1))) for step in range(count)])
    way = -1 if edge.Orientation == "Reversed" else 1
    bend = 0.0
    with suppress(Part.OCCError, TypeError):
        halfway = edge.valueAt((first + last) / 2)
        near, far = (normal(halfway) for normal in normals)
        bend = math.copysign(near.getAngle(far), way * near.cross(far).dot(edge.tangentAt((first + last) / 2)))
    corners = (edge.firstVertex().hashCode(), edge.lastVertex().hashCode())[::way]
    kind: Curve
    kind, radius, centre = ("circle", curve.Radius, _array(curve.Center)) if count == 9 else surfaces.traced(points)
    points = points[:: way * (len(points) - 1 if kind == "line" else 1)]
    return Border(index, *patches, kind, points, corners, bend * (abs(bend) > SMOOTH), edge.Length, radius, centre)


def _normal(patch: Patch, face: Face, point: Vector) -> Vector:
    """The kernel walks all of a face's edges for each normal, which is too slow for a perforated plate or tube."""
    if patch.surface == "plane":
        return FreeCAD.Vector(*patch.axis)
    if patch.surface == "cylinder":
        return FreeCAD.Vector(*unit(across(_array(point) - patch.origin, patch.axis))) * (-1 if patch.hollow else 1)
    return face.normalAt(*face.Surface.parameter(point))


def _array(vector: Vector) -> np.ndarray:
    return np.array((vector.x, vector.y, vector.z))
