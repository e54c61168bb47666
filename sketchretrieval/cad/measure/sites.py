"""The site at a selected edge or face."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import FreeCAD
import numpy as np
import Part

from sketchretrieval.cad.aliases import Document, DocumentObject, Edge, Face, Shape, Target, Vector
from sketchretrieval.cad.measure import layout
from sketchretrieval.errors import InputError
from sketchretrieval.geometry import survey
from sketchretrieval.geometry.site import Site
from sketchretrieval.geometry.survey import Survey
from sketchretrieval.geometry.turned import Turned, frame_at
from sketchretrieval.parts import Mesh

NEAR = 1e-3


def site_of(obj: DocumentObject, element: str, without: Collection[DocumentObject] = ()) -> Site:
    """As `Site.of`, as though the objects `without` were not there."""
    found = Surveyor(obj.Document, without).survey((obj, element))
    if found is None or (found.site.kind == "face" and not found.site.circles):
        raise InputError("select a hole, a shaft, a nut's pocket, or a face with holes")
    return found.site


def plane_normal(face: Face) -> Vector:
    """The direction out of the material, or None if the face is not flat."""
    return face.normalAt(*face.ParameterRange[::2]) if face.findPlane() else None


def circle_of(edge: Edge) -> Part.Circle | None:
    """Also of a circle that a file holds as a spline."""
    if edge.Degenerated or edge.Length < NEAR or isinstance(edge.Curve, Part.Line | Part.LineSegment):
        return None
    if isinstance(edge.Curve, Part.Circle):
        return edge.Curve
    points = edge.discretize(8)
    if (points[2] - points[0]).cross(points[5] - points[0]).Length < NEAR**2:
        return None
    circle = Part.Circle(points[0], points[2], points[5])
    return circle if all(circle.value(circle.parameter(p)).distanceToPoint(p) < 5 * NEAR for p in points) else None


def rim_at(shape: Shape, vertex: Shape) -> Edge | None:
    """The circle that starts at a vertex, which a click near there picks in its place."""
    return next((edge for edge in shape.Edges if _touches(edge, [vertex.Point]) and circle_of(edge)), None)


class Surveyor:
    """Measures sites in a document that does not change meanwhile."""

    def __init__(self, document: Document, without: Collection[DocumentObject] = ()) -> None:
        self._document, self._without = document, set(without)
        self._known: dict[tuple, Survey | None] = {}
        self._hosts: dict[layout.Placed, _Host] = {}

    @cached_property
    def parts(self) -> list[tuple[layout.Placed, Shape]]:
        """Each visible part that has solids, with its shape."""
        shown = (part for part in layout.on_display(self._document) if self._without.isdisjoint(part.chain))
        return [(part, shape) for part in shown if not (shape := part.shape).isNull() and shape.countElement("Solid")]

    def survey(self, target: Target, at: Vector = None) -> Survey | None:
        """None if the selection is no site. `at` is the point on it that was meant, if it matters."""
        key = (*target, at is not None and tuple(at))
        if key not in self._known:
            self._known[key] = self._survey(target, at)
        return self._known[key]

    def _survey(self, target: Target, at: Vector) -> Survey | None:
        element, owner = layout.selected(*target), layout.placed(*target)
        if isinstance(element, Part.Vertex):
            element = rim_at(owner.shape, element)
        if not isinstance(element, Part.Edge | Part.Face) or element.isInfinite():
            return None
        if (host := self._hosts.get(owner) or self._host(owner, element)) is None:
            return None
        found = host.at_edge(element) if isinstance(element, Part.Edge) else host.at_face(element, at)
        if found and found.site.kind == "hole" and _declared_tapped(owner, found.site):
            return found._replace(site=replace(found.site, threaded=True))
        return found

    def _host(self, owner: layout.Placed, element: Shape) -> "_Host | None":
        """A sketch's circle stands for a hole in its plane."""
        if (mesh := layout.mesh_of(shape := owner.shape)) is not None:
            return self._hosts.setdefault(owner, _Host(owner, shape, mesh, self))
        if not isinstance(element, Part.Edge) or not (circle := circle_of(element)):
            return None
        rims = [Part.Wire(Part.makeCircle(size * circle.Radius, circle.Center, circle.Axis)) for size in (4, 1)]
        mesh = layout.mesh_of(shape := Part.makeFace(rims, "Part::FaceMakerBullseye"))
        return mesh and _Host(owner, shape, mesh, self)

    def near(self, origin: Vector, axis: Vector, radius: float) -> Iterator[tuple[layout.Placed, Shape]]:
        """The parts whose boxes come within `radius` of a line."""
        for part, shape in self.parts:
            box = shape.BoundBox
            box.enlarge(radius)
            if box.intersect(origin, axis):
                yield part, shape


class _Host:
    """The part that the selection is on."""

    def __init__(self, owner: layout.Placed, shape: Shape, mesh: Mesh, surveyor: Surveyor) -> None:
        self.owner, self.shape, self.surveyor, self.mesh = owner, shape, surveyor, mesh

    def at_edge(self, edge: Edge) -> Survey | None:
        circle = circle_of(edge)
        flats = self._flats_at(edge)
        if circle is None:
            return self._pocket_at(edge, flats) or self._along(edge)
        square = [(face, normal) for face, normal in flats if abs(normal * circle.Axis) > 0.9999]
        if not square:
            return self._round(circle.Center, _upward(circle.Axis), circle.Radius, 0)
        face, normal = square[0]
        pocket = self._pocket(face.OuterWire, normal)
        if pocket and pocket.site.flats < 5.2 * circle.Radius and _on_axis(pocket.site, circle.Center):
            return pocket
        return self._round(circle.Center, normal, circle.Radius, 1)

    def at_face(self, face: Face, at: Vector) -> Survey | None:
        circles = sorted(filter(None, map(circle_of, face.Edges)), key=lambda circle: circle.Radius)
        normal = plane_normal(face)
        if normal is None:
            surface = face.Surface
            if isinstance(surface, Part.Cylinder):
                point = FreeCAD.Vector(*at) if at is not None else face.CenterOfMass
                middle = surface.Center + surface.Axis * ((point - surface.Center) * surface.Axis)
                return self._round(middle, _upward(surface.Axis), surface.Radius, 0)
            return self._round(circles[0].Center, _upward(circles[0].Axis), circles[0].Radius, 0) if circles else None
        point = face.CenterOfMass if at is None else FreeCAD.Vector(*at).projectToPlane(face.CenterOfMass, normal)
        plain = survey.face(Turned(self.mesh, frame_at(np.array(point), np.array(normal))))
        inner = [wire for wire in face.Wires if not wire.isSame(face.OuterWire)]
        if len(inner) > 1:
            return plain
        if pocket := self._pocket(face.OuterWire, normal) or (inner and self._pocket(inner[0], normal)):
            return pocket
        rim = circle_of(face.OuterWire.Edges[0])
        if rim and abs(face.OuterWire.Length - math.tau * rim.Radius) < 0.01:  # A seat's floor, or a shaft's end.
            outer = self._round(rim.Center, normal, rim.Radius, 1)
            if outer.site.kind == "hole" or not inner:
                return outer
        if inner and (hole := circle_of(inner[0].Edges[0])):
            return self._round(hole.Center, normal, hole.Radius, 1)
        return (not inner and len(face.Edges) < 9 and self._pocket_at(face, self._flats_at(face))) or plain

    def _along(self, seam: Edge) -> Survey | None:
        """The cylinder that a line is the seam of."""
        for face in self._corners[0]:
            if isinstance(face.Surface, Part.Cylinder) and all(_touches(face, [end.Point]) for end in seam.Vertexes):
                return self.at_face(face, None) if np.ptp(face.ParameterRange[:2]) > 3 else None
        return None

    def _round(self, centre: Vector, axis: Vector, radius: float, way: int) -> Survey:
        frame = frame_at(np.array(centre), np.array(axis))
        near = (shape for part, shape in self.surveyor.near(centre, axis, radius) if not self.owner.is_(part))
        others = [Turned(mesh, frame) for shape in near if (mesh := layout.mesh_of(shape))]
        return survey.about(self._about(frame, 20 + 6 * radius), others, radius, way)

    def _flats_at(self, element: Shape) -> list[tuple[Face, Vector]]:
        """The flat faces that have a corner of `element`, each with its normal."""
        faces, numbers, points = self._corners
        corners = np.array([vertex.Point for vertex in element.Vertexes])
        touching = np.unique(numbers[(np.abs(points[:, None] - corners) < NEAR).all(axis=2).any(axis=1)])
        return [(faces[number], normal) for number in touching if (normal := plane_normal(faces[number]))]

    @cached_property
    def _corners(self) -> tuple[list[Face], np.ndarray, np.ndarray]:
        """The faces, and each corner of each with the face's number."""
        faces = self.shape.Faces
        rows = np.array([(number, *vertex.Point) for number, face in enumerate(faces) for vertex in face.Vertexes])
        return faces, rows[:, 0].astype(int), rows[:, 1:]

    @cached_property
    def _balls(self) -> tuple[np.ndarray, np.ndarray]:
        """The centre and radius of a ball around each triangle."""
        corners = self.mesh.vertices[self.mesh.faces]
        centres = corners.mean(axis=1)
        return centres, np.linalg.norm(corners - centres[:, None], axis=2).max(axis=1)

    def _about(self, frame: np.ndarray, reach: float) -> Turned:
        """Only the triangles near the axis, so that a hole costs the same in a plate of hundreds."""
        centres, radii = self._balls
        faces = self.mesh.faces[np.linalg.norm((centres - frame[:3, 3]) @ frame[:3, :2], axis=1) < reach + radii]
        used, faces = np.unique(faces, return_inverse=True)
        return Turned(Mesh(self.mesh.vertices[used], faces.reshape(-1, 3)), frame)

    def _pocket_at(self, element: Shape, flats: list[tuple[Face, Vector]]) -> Survey | None:
        corners = [vertex.Point for vertex in element.Vertexes]
        wires = ((wire, normal) for face, normal in flats for wire in face.Wires if _touches(wire, corners))
        return next(filter(None, (self._pocket(wire, normal) for wire, normal in wires)), None)

    def _pocket(self, wire: Shape, normal: Vector) -> Survey | None:
        """A hexagon or a square, or a hexagon that a slot leads into."""
        lines = [edge for edge in wire.Edges if isinstance(edge.Curve, Part.Line | Part.LineSegment)]
        if len(lines) not in (4, 5, 6):
            return None
        frame = frame_at(np.array(wire.CenterOfMass), np.array(normal))
        ends = (np.array([[v.Point for v in edge.Vertexes] for edge in lines]) - frame[:3, 3]) @ frame[:3, :2] @ (1, 1j)
        ways = 1j * (ends[:, 1] - ends[:, 0]) / np.abs(ends[:, 1] - ends[:, 0])
        distances = (ends[:, 0] * ways.conj()).real
        ways, distances = ways * np.sign(distances), np.abs(distances)
        for chosen in map(list, combinations(range(len(lines)), 4 if len(lines) == 5 else len(lines))):
            rows = np.column_stack([ways.real, ways.imag, np.ones(len(ways))])[chosen]
            x, y, half = np.linalg.lstsq(rows, distances[chosen], rcond=None)[0]
            sides = 4 if len(lines) == 4 else 6
            if (
                abs((ways[chosen] ** sides).mean()) > 0.9999
                and np.abs(rows @ (x, y, half) - distances[chosen]).max() < 0.01
            ):
                middle = frame_at((frame @ (x, y, 0, 1))[:3], np.array(normal), float(np.angle(ways[chosen[0]])))
                return survey.pocket(Turned(self.mesh, middle), sides, 2 * float(half))
        return None


def _touches(shape: Shape, corners: list[Vector]) -> bool:
    box = shape.BoundBox
    box.enlarge(1 + 0.02 * box.DiagonalLength)
    near = [corner for corner in corners if box.isInside(corner)]
    return any(vertex.Point.distanceToPoint(corner) < NEAR for corner in near for vertex in shape.Vertexes)


def _upward(axis: Vector) -> Vector:
    return axis if axis * FreeCAD.Vector(0.01, -0.1, 1) > 0 else -axis


def _on_axis(site: Site, point: Vector) -> bool:
    return point.distanceToLine(FreeCAD.Vector(*site.origin), FreeCAD.Vector(*site.axis)) < 0.1


def _declared_tapped(owner: layout.Placed, site: Site) -> bool:
    """Whether the Body has a threaded Hole feature of that diameter."""
    features = getattr(owner.chain[-1].getLinkedObject(), "Group", ())
    holes = (one for one in features if one.isDerivedFrom("PartDesign::Hole") and one.Threaded)
    return any(abs(hole.Diameter.Value - step.diameter) < 0.01 for hole in holes for step in site.steps if step.own)
