"""A part's geometry as placed pieces, and the mesh, size and volume that follow from them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import FreeCAD
import MeshPart
import numpy as np
import Part

from sketchretrieval.cad.aliases import Placement, Shape
from sketchretrieval.cad.patches import patches_of
from sketchretrieval.errors import InputError
from sketchretrieval.geometry import surface, triangles
from sketchretrieval.geometry.sameness import seal
from sketchretrieval.parts import Facts, Kind, Mesh, Patches, Reading

BoundBox: TypeAlias = Any  # FreeCAD.BoundBox
Colour = tuple[float, float, float]

DEFLECTION = 1 / 500  # Of the diagonal: about half a pixel in the largest view.
ANGLE = 0.6  # Radians. The kernel halves it along an edge, which keeps facets under the renderer's crease angle.
COARSEST_ANGLE = 2.1
HOLES = 300  # Meshing a face takes time that grows with the square of its holes; past this many, they get coarser.


class Geometry:
    """One `Part.Shape` with faces, or one `Mesh.Mesh`. However often it is placed, it is measured once.

    Meshing attaches triangles to the shape, so it must have none yet and belong to no open document.
    """

    def __init__(self, native: Shape, colours: Sequence[Colour] = ()) -> None:
        self.native = native
        self.colours = colours  # None, one, or one a face.
        self.is_mesh = not isinstance(native, Part.Shape)

    @property
    def mesh(self) -> Mesh:
        return self._tessellation[0]

    @cached_property
    def patches(self) -> Patches:
        """The exact surface under each triangle of `mesh`."""
        mesh, segments = self._tessellation
        return patches_of([] if self.is_mesh else self.native.Faces, segments, mesh)

    @cached_property
    def _tessellation(self) -> tuple[Mesh, list[list[int]]]:
        """The mesh, and the triangles of each face."""
        if self.is_mesh:
            return _arrays(self.native), []
        box = self._quick_box
        if not box.isValid() or box.DiagonalLength > 1e50:
            raise InputError("its shape is infinite")
        holes = self.native.countElement("Wire") - self.native.countElement("Face")
        angle = min(ANGLE * max(1, holes / HOLES), COARSEST_ANGLE)
        # Meshes hold single precision, which a small part far from the origin would not survive.
        centred = transformed(self.native, matrix_of(FreeCAD.Placement(-box.Center, FreeCAD.Rotation())))
        made = MeshPart.meshFromShape(centred, box.DiagonalLength * DEFLECTION, angle, False, True)
        vertices, faces = _arrays(made)
        return Mesh(vertices + np.array(box.Center), faces), list(map(made.getSegment, range(made.countSegments())))

    @cached_property
    def volume(self) -> float:
        if self.is_mesh:
            return triangles.enclosed_volume(self.mesh)
        return sum((abs(solid.Volume) for solid in self.native.Solids), 0.0)

    def reach(self, matrix: np.ndarray) -> np.ndarray:
        """The corners, (2, 3), of the bounding box under `matrix`: of the true surface, which bulges past its mesh."""
        box = triangles.corners(triangles.moved(self.mesh, matrix))
        if self.is_mesh:
            return box
        slack = 2 * DEFLECTION * np.linalg.norm(box[1] - box[0])
        # The kernel's quick box is never too small, so on a side where the mesh touches it both are right.
        unsure = np.abs(corners_of(self._quick_box.transformed(FreeCAD.Matrix(*matrix.flat))) - box) > 1e-3 * slack
        if unsure.any():
            faces = transformed(self.native, matrix).Faces
            boxes = np.array([corners_of(face.BoundBox) for face in faces])
            outermost = np.array([boxes[:, 0].argmin(axis=0), boxes[:, 1].argmax(axis=0)])
            for index in set(outermost[unsure]):
                exact = corners_of(faces[index].optimalBoundingBox(False, False))
                box = np.where(unsure & (outermost == index) & (np.abs(exact - box) < slack), exact, box)
        return box

    @cached_property
    def _quick_box(self) -> BoundBox:
        """Taken before meshing: afterwards the kernel answers with the box of the triangles."""
        return self.native.BoundBox


class Piece(NamedTuple):
    """A geometry, and the 4 x 4 transform that puts it in its place."""

    geometry: Geometry
    matrix: np.ndarray


def reading(pieces: Sequence[Piece], kind: Kind, **facts: Any) -> Reading:
    """`pieces` as one part. A solid `kind` gives way to "surface" where they enclose nothing."""
    pieces = [piece for piece in pieces if len(piece.geometry.mesh.faces)]
    if not pieces:
        raise InputError("its faces are too damaged to be drawn")
    mesh = mesh_of(pieces)
    ends = np.cumsum([len(piece.geometry.mesh.vertices) for piece in pieces])
    outermost = np.searchsorted(ends, [*mesh.vertices.argmin(axis=0), *mesh.vertices.argmax(axis=0)], side="right")
    boxes = np.concatenate([pieces[index].geometry.reach(pieces[index].matrix) for index in set(outermost)])
    x, y, z = np.ptp(boxes, axis=0).tolist()
    volume = volume_of(pieces)
    kind = "surface" if kind in ("body", "solid") and not volume else kind
    measured = Facts(kind=kind, size=(x, y, z), volume=volume, centre=triangles.centre(mesh), seal=seal(mesh), **facts)
    return Reading(measured, mesh, pieces, _patches(pieces))


def surface_of(pieces: Sequence[Piece]) -> surface.Surface:
    """`pieces` as the test of sameness takes them."""
    is_solid = any(not geometry.is_mesh and geometry.native.countElement("Solid") for geometry, _ in pieces)
    return surface.Surface.of(mesh_of(pieces), _patches(pieces), is_solid)


def mesh_of(pieces: Sequence[Piece]) -> Mesh:
    return triangles.joined([(piece.geometry.mesh, piece.matrix) for piece in pieces])


def volume_of(pieces: Sequence[Piece]) -> float:
    return float(sum(piece.geometry.volume * abs(np.linalg.det(piece.matrix)) for piece in pieces))


def placed(pieces: Sequence[Piece], matrix: np.ndarray) -> list[Piece]:
    return [Piece(piece.geometry, matrix @ piece.matrix) for piece in pieces]


def transformed(shape: Shape, matrix: np.ndarray) -> Shape:
    """`shape` under `matrix`, which may scale it. Under a rigid move the two share their geometry."""
    return shape.transformed(FreeCAD.Matrix(*matrix.flat), checkScale=True)


def matrix_of(placement: Placement) -> np.ndarray:
    return np.reshape(placement.toMatrix().A, (4, 4))


def corners_of(box: BoundBox) -> np.ndarray:
    return np.array([[box.XMin, box.YMin, box.ZMin], [box.XMax, box.YMax, box.ZMax]])


def _patches(pieces: Sequence[Piece]) -> Patches | None:
    if all(piece.geometry.is_mesh for piece in pieces):
        return None
    return surface.placed([(piece.geometry.patches, piece.matrix) for piece in pieces])


def _arrays(mesh: Shape) -> Mesh:
    points, facets = mesh.Topology
    vertices = np.array([(point.x, point.y, point.z) for point in points]).reshape(-1, 3)
    return Mesh(vertices, np.array(facets, dtype=np.int32).reshape(-1, 3))
