"""A part as one object with no history: a Part feature, a mesh, or the base of a new Body."""

from collections.abc import Sequence

import FreeCAD
import Mesh
import numpy as np
import Part

from sketchretrieval.cad.aliases import Document, DocumentObject, Shape
from sketchretrieval.cad.pieces import Colour, Piece, transformed
from sketchretrieval.errors import InputError

SOLID_TRIANGLES = 25_000  # Sewing this many into a solid takes a quarter of a minute, and FreeCAD then crawls.


def add_mesh(document: Document, pieces: Sequence[Piece]) -> DocumentObject:
    """`pieces` must all be meshes."""
    mesh = Mesh.Mesh()
    for geometry, matrix in pieces:
        one = geometry.native.copy()
        one.transform(FreeCAD.Matrix(*matrix.flat))
        mesh.addMesh(one)
    obj = document.addObject("Mesh::Feature", "Mesh")
    obj.Mesh = mesh
    if obj.ViewObject and pieces[0].geometry.colours:
        obj.ViewObject.ShapeColor = pieces[0].geometry.colours[0]
    return obj


def add_shape(document: Document, pieces: Sequence[Piece]) -> DocumentObject:
    shapes = [transformed(_shape(piece), piece.matrix) for piece in pieces]
    shape = Part.makeCompound(shapes)
    if len(shape.Solids) == 1 and len(shape.Solids[0].Faces) == len(shape.Faces):
        shape = shape.Solids[0]
    obj = document.addObject("Part::Feature", "Shape")
    obj.Shape = shape
    if obj.ViewObject:
        _paint(obj, [(len(one.Faces), piece.geometry.colours) for one, piece in zip(shapes, pieces, strict=True)])
    return obj


def add_body(document: Document, pieces: Sequence[Piece]) -> DocumentObject:
    base = add_shape(document, pieces)
    if base.Shape.ShapeType != "Solid":
        raise InputError(f"a Body starts from one solid, and this part has {len(base.Shape.Solids)}")
    # A Body takes its base without that base's placement, so the placement has to move to the Body.
    body = document.addObject("PartDesign::Body", "Body")
    body.Placement, base.Placement = base.Placement, FreeCAD.Placement()
    body.BaseFeature = base
    base.Visibility = False
    if body.ViewObject:
        body.ViewObject.ShapeColor = base.ViewObject.ShapeColor
    return body


def _shape(piece: Piece) -> Shape:
    """A mesh becomes one flat face a triangle, and a solid if it is closed."""
    geometry = piece.geometry
    if not geometry.is_mesh:
        return geometry.native
    if geometry.native.CountFacets > SOLID_TRIANGLES:
        raise InputError(f"a mesh of over {SOLID_TRIANGLES:,} triangles is too fine for a solid; insert it as a copy")
    shape = Part.Shape()
    shape.makeShapeFromMesh(geometry.native.Topology, 1e-6, True)
    if not geometry.volume:
        return shape
    solids = [Part.Solid(shell) for shell in shape.Shells]
    if not np.isclose(sum(solid.Volume for solid in solids), geometry.volume, rtol=1e-3):
        raise InputError("this mesh has hollows or faults that keep it from becoming a solid; insert it as a copy")
    return Part.makeCompound(solids)


def _paint(obj: DocumentObject, runs: list[tuple[int, Sequence[Colour]]]) -> None:
    """Each run is a number of faces and their colours: none, one, or one a face."""
    default = [obj.ViewObject.ShapeColor[:3]]
    colours = [one for count, run in runs for one in (run if len(run) == count else [(run or default)[0]] * count)]
    obj.ViewObject.ShapeColor = tuple(colours[0])
    if len(set(colours)) > 1:
        obj.ViewObject.DiffuseColor = colours
