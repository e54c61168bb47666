"""What an open document holds at this moment, saved or not."""

import os
import zipfile
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

import FreeCAD  # noqa: F401  # Importing Part before it crashes.
import numpy as np
import Part

from sketchretrieval.cad.aliases import Document, DocumentObject, Shape
from sketchretrieval.cad.archive import ORIGIN, Archive
from sketchretrieval.cad.pieces import Geometry
from sketchretrieval.cad.views import view_data
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Mesh

_CURVE_POINTS = 64


def snapshot(document: Document, folder: Path) -> Path:
    """A file in `folder` that reads as `document` would if it were saved now. It is for reading, not for opening."""
    path = folder / f"{document.Name}.FCStd"
    partial = path.with_suffix(".partial")
    partial.write_bytes(_packed(document))
    return partial.replace(path)


def archive_of(document: Document) -> Archive:
    return Archive(_packed(document), Path(os.path.abspath(document.FileName or document.Name)))


def mesh_of(obj: DocumentObject) -> Mesh:
    """The triangles of any object that shows faces."""
    native = shape_of(obj)
    if native is None:
        raise InputError(f"“{obj.Label}” has no faces to compare")
    return Geometry(native.cleaned() if isinstance(native, Part.Shape) else native).mesh


def shape_of(obj: DocumentObject) -> Shape:
    """An object's mesh, or else its solids, or else its faces; None if it has none. Datum planes are left out."""
    target = obj.getLinkedObject()
    if target.isDerivedFrom("Mesh::Feature"):
        mesh = target.Mesh.copy()
        mesh.Placement = obj.Placement
        return mesh if mesh.CountFacets else None
    shape = Part.getShape(obj)
    found = [] if shape.isNull() else shape.Solids or [face for face in shape.Faces if not face.isInfinite()]
    # FreeCAD gives what lies in a container's folders twice.
    once = {
        (str(one.BoundBox), one.countElement("Edge"), *(str(end.Point) for end in one.Vertexes[:2])): one
        for one in found
    }
    return Part.makeCompound(list(once.values())) if found else None


def strokes_of(sketch: DocumentObject) -> list[np.ndarray]:
    """The curves of a Sketcher sketch, without its construction lines, as (n, 2) arrays with y pointing down."""
    curves = (curve for index, curve in enumerate(sketch.Geometry) if not sketch.getConstruction(index))
    edges = [curve.toShape() for curve in curves if not isinstance(curve, Part.Point)]
    if not edges:
        raise InputError(f"“{sketch.Label}” has no lines")
    return [np.array([(point.x, -point.y) for point in edge.discretize(_CURVE_POINTS)]) for edge in edges]


def _packed(document: Document) -> bytes:
    """`saveCopy` would tell every observer that the document was saved, and mark those that link to it as changed."""
    buffer = BytesIO()
    with zipfile.ZipFile(BytesIO(document.dumpContent(0))) as dump, zipfile.ZipFile(buffer, "w") as packed:
        for name in dump.namelist():
            if name == "Persistence.xml":
                packed.writestr("Document.xml", ElementTree.tostring(ElementTree.fromstring(dump.read(name))[0]))
            else:
                packed.writestr(name, dump.read(name))
        packed.writestr("GuiDocument.xml", view_data(document))
        if document.FileName:
            packed.comment = ORIGIN + os.fsencode(os.path.abspath(document.FileName))
    return buffer.getvalue()
