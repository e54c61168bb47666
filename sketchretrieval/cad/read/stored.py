"""The shapes, meshes, placements and colours in an FCStd archive, as FreeCAD's own values."""

import re
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import FreeCAD
import Mesh
import numpy as np
import Part

from sketchretrieval.cad.archive import Archive, Stored
from sketchretrieval.cad.pieces import Colour, matrix_of
from sketchretrieval.errors import InputError

_LAST_LINE = re.compile(rb"\n\s*\n([-+ie]\d+ \d+|\*)\s")  # Names the top shape, or none.


def shape(archive: Archive, stored: Stored, prop: str = "Shape") -> Any:
    """The shape, with the object's placement in it. It is null if none is stored."""
    try:
        return brep(archive.data(stored, prop), binary=stored.text(prop, "file").endswith(".bin"))
    except InputError as error:
        raise InputError(f"the stored shape of “{stored.label}” is damaged") from error


def brep(data: bytes, binary: bool = False) -> Any:
    """The shape in the kernel's own format, without the triangles that may be stored along with it."""
    result = Part.Shape()
    if data and not binary and not _LAST_LINE.search(data[-200:] + b" "):
        raise InputError("it is cut short, or not a BREP file")  # The kernel would say nothing, or never return.
    try:
        if data and binary:
            with TemporaryDirectory() as folder:
                path = Path(folder, "shape.bin")
                path.write_bytes(data)
                result.importBinary(str(path))
        elif data:
            result.importBrepFromString(data.decode("latin-1"), False)
    except (Part.OCCError, RuntimeError, ValueError) as error:
        raise InputError("it is damaged: FreeCAD cannot read its geometry") from error
    return result if result.isNull() or b"\nTriangulations 0" in data else result.cleaned()


def mesh(archive: Archive, stored: Stored) -> Any:
    """The mesh, with the object's placement applied to its points."""
    result = Mesh.Mesh()
    result.read(Stream=BytesIO(archive.data(stored, "Mesh")), Format="BMS")
    result.transform(FreeCAD.Matrix(*placement(stored).flat))
    return result


def placement(stored: Stored) -> np.ndarray:
    """The object's placement, as a 4 x 4 matrix."""
    return rigid(stored.numbers("Placement", "Px", "Py", "Pz", "Q0", "Q1", "Q2", "Q3") or [0, 0, 0, 0, 0, 0, 1])


def scale(stored: Stored) -> np.ndarray:
    """A link's scale, which is applied before its placement, as a 4 x 4 matrix."""
    factors = stored.numbers("ScaleVector", "valueX", "valueY", "valueZ") if is_link(stored) else []
    return np.diag([*(factors or [1, 1, 1]), 1.0])


def rigid(numbers: Any) -> np.ndarray:
    """A 4 x 4 matrix from a position followed by a quaternion."""
    return matrix_of(FreeCAD.Placement(FreeCAD.Vector(*numbers[:3]), FreeCAD.Rotation(*numbers[3:])))


def is_link(stored: Stored) -> bool:
    """Links, their arrays and elements, and the Python objects that are built on them, such as Assembly4's."""
    if stored.references("SourceObject") and "LinkedObject" in stored.properties:
        return True
    return "LinkTransform" in stored.properties and not stored.text("Shape", "file")


def colours(archive: Archive, stored: Stored) -> list[Colour]:
    """No colour, one, or one a face. Each is packed as RGBA; from FreeCAD 1.0 it is the second field of a material."""
    view = archive.views.get(stored.name)
    if view is None:
        return []
    packed = (
        archive.rows(view, "ShapeAppearance", "<u4", 6)[:, 1].tolist()
        or archive.rows(view, "DiffuseColor", "<u4", 1)[:, 0].tolist()
        or [int(number) for number in view.numbers("ShapeColor", "value")]
    )
    return [((rgba >> 24) / 255, (rgba >> 16 & 255) / 255, (rgba >> 8 & 255) / 255) for rgba in packed]
