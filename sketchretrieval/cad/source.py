"""Going back to an indexed part's source, and making sure that it still is the shape that was shown."""

import math
from collections.abc import Sequence
from typing import Any

import FreeCAD
import Mesh
import numpy as np

from sketchretrieval.cad import live
from sketchretrieval.cad.archive import Archive
from sketchretrieval.cad.pieces import Geometry, Piece, mesh_of, surface_of
from sketchretrieval.cad.read import exchange, fcstd
from sketchretrieval.cad.read.scene import Node, Scene
from sketchretrieval.digest import file_digest
from sketchretrieval.errors import InputError
from sketchretrieval.geometry import sameness, triangles
from sketchretrieval.parts import Part


def is_native(part: Part) -> bool:
    """Whether a part comes from a FreeCAD document, and so can have a history and be linked."""
    return bool(part.document) or part.path.suffix.lower() == ".fcstd"


def shown(part: Part) -> list[Piece]:
    """The geometry that was indexed. If the source no longer holds it, an `InputError` says so."""
    if part.document:
        pieces = pieces_in(live.archive_of(open_document(part)), part.object)
    else:
        require_unchanged(part)
        pieces = pieces_in(Archive.read(part.path), part.object) if is_native(part) else _imported(part)
    # The digest vouches for neither an open document nor the files that an assembly links.
    unvouched = part.document or any(file for file, _ in part.uses)
    if not pieces or (unvouched and not _is_sealed(part, pieces)):
        raise InputError(f"“{part.label}” has changed since it was indexed; index the library again")
    return pieces


def require_unchanged(part: Part) -> None:
    try:
        digest = file_digest(part.path)
    except OSError as error:
        cause = "is gone" if isinstance(error, FileNotFoundError) else f"cannot be read ({error.strerror})"
        raise InputError(f"{part.file} {cause}; index the library again") from error
    if digest != part.digest:
        raise InputError(f"{part.file} has changed since it was indexed; index the library again")


def open_document(part: Part) -> Any:
    """The document that holds an unsaved part."""
    document = FreeCAD.listDocuments().get(part.document)
    if document is None:
        raise InputError(f"the document that held “{part.label}” has been closed")
    return document


def record(obj: Any, part: Part) -> None:
    """Note on `obj` where it came from. The path starts at the library, so it gives away no home directory."""
    facts = {
        "SourceFile": ("The file that this was taken from", f"{part.root.name}/{part.file}".lstrip("/")),
        "SourceObject": ("Its name in that file", part.object),
        "SourceAuthor": ("The author that the file names", part.author),
        "SourceLicence": ("The licence that the file names", part.licence),
    }
    for name, (meaning, value) in facts.items():
        if name not in obj.PropertiesList:
            obj.addProperty("App::PropertyString", name, "Source", meaning)
        setattr(obj, name, value)


def pieces_in(archive: Archive, name: str) -> list[Piece]:
    return fcstd.pieces_of(Scene(), Node(archive, archive.objects[name])) if name in archive.objects else []


def same(first: Sequence[Piece], second: Sequence[Piece], within: float = 0.0) -> bool:
    """Whether two geometries agree everywhere as they lie, to modelling precision and `within` millimetres more."""
    return bool(first and second) and sameness.same_in_place(surface_of(first), surface_of(second), within)


def _is_sealed(part: Part, pieces: Sequence[Piece]) -> bool:
    """An index from before seals has only the centre to go by."""
    mesh = mesh_of(pieces)
    if part.seal:
        return sameness.seal(mesh) == part.seal
    return math.dist(triangles.centre(mesh), part.centre) <= 1e-6 * math.hypot(*part.size)


def _imported(part: Part) -> list[Piece]:
    if part.kind != "mesh":
        item = exchange.items(part.path).get(part.object)
        return item.pieces if item else []
    from sketchretrieval.cad.read import meshes  # trimesh takes a while to import.

    vertices, faces = meshes.load(part.path)
    return [Piece(Geometry(Mesh.Mesh(vertices[faces].reshape(-1, 3).tolist())), np.eye(4))]
