"""Going back to an indexed part's source, and making sure that it still is the shape that was shown."""

import math
from collections.abc import Sequence
from pathlib import Path

import FreeCAD
import Mesh
import numpy as np

from sketchretrieval.cad import documents, live
from sketchretrieval.cad.aliases import Document, DocumentObject
from sketchretrieval.cad.archive import Archive
from sketchretrieval.cad.pieces import Geometry, Piece, mesh_of, surface_of
from sketchretrieval.cad.read import exchange, fcstd, formats
from sketchretrieval.cad.read.scene import Node, Scene
from sketchretrieval.digest import file_digest
from sketchretrieval.errors import InputError
from sketchretrieval.geometry import sameness, triangles
from sketchretrieval.parts import Part

_NOTES = {
    "SourceFile": "The file that this was taken from",
    "SourceObject": "Its name in that file",
    "SourceAuthor": "The author that the file names",
    "SourceLicence": "The licence that the file names",
}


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


def open_document(part: Part) -> Document:
    """The document that holds an unsaved part."""
    document = FreeCAD.listDocuments().get(part.document)
    if document is None:
        raise InputError(f"the document that held “{part.label}” has been closed")
    return document


def object_in(document: Document, part: Part) -> DocumentObject:
    """A part's object in its own document. The whole of an A2plus assembly has none."""
    obj = document.getObject(part.object)
    if obj is None:
        raise InputError(f"this FreeCAD finds no “{part.label}” in {document.Label}")
    return obj


def record(obj: DocumentObject, part: Part) -> None:
    """Note on `obj` where it came from. The path starts at the library, so it gives away no home directory."""
    file = f"{part.root.name}/{part.file}".lstrip("/")
    _note(obj, SourceFile=file, SourceObject=part.object, SourceAuthor=part.author, SourceLicence=part.licence)


def credit(originals: Sequence[DocumentObject], copies: Sequence[DocumentObject], top: DocumentObject) -> None:
    """Note author and licence on the copies of what the assembly `top` links, since those become parts of their own."""
    linked = {obj.getLinkedObject() for obj in originals if obj.getLinkedObject() is not obj} - {top}
    for original, copy in zip(originals, copies, strict=True):
        if original in linked and "SourceLicence" not in original.PropertiesList:
            home = original.Document
            _note(copy, SourceAuthor=home.CreatedBy or home.Company, SourceLicence=home.License)


def pieces_in(archive: Archive, name: str, scene: Scene | None = None) -> list[Piece]:
    """The geometry of an object of a file; none if there is no such object."""
    return fcstd.pieces_of(scene or Scene(), Node(archive, archive.objects[name])) if name in archive.objects else []


def displayed(obj: DocumentObject) -> list[Piece]:
    """The geometry that an object shows at this moment, with the unsaved edits of every document that it links."""
    return pieces_in(live.archive_of(obj.Document), obj.Name, _OpenScene())


def same(first: Sequence[Piece], second: Sequence[Piece], within: float = 0.0) -> bool:
    """Whether two geometries agree everywhere as they lie, to modelling precision and `within` millimetres more."""
    return bool(first and second) and sameness.same_in_place(surface_of(first), surface_of(second), within)


class _OpenScene(Scene):
    def open(self, path: Path) -> Archive:
        if path not in self._archives and (document := documents.find(path)):
            self._archives[path] = live.archive_of(document)
        return super().open(path)


def _note(obj: DocumentObject, **values: str) -> None:
    for name, value in values.items():
        # A link answers for the properties of its target as well, and would write to those.
        if not hasattr(obj, name) or obj.getPropertyByName(name, 2)[0] is not obj:
            obj.addProperty("App::PropertyString", name, "Source", _NOTES[name])
        setattr(obj, name, value)


def _is_sealed(part: Part, pieces: Sequence[Piece]) -> bool:
    """An index from before seals has only the centre to go by."""
    mesh = mesh_of(pieces)
    if part.seal:
        return sameness.seal(mesh) == part.seal
    return math.dist(triangles.centre(mesh), part.centre) <= 1e-6 * math.hypot(*part.size)


def _imported(part: Part) -> list[Piece]:
    if part.path.suffix.lower() not in formats.MESHES:
        item = exchange.items(part.path).get(part.object)
        return item.pieces if item else []
    from sketchretrieval.cad.read import meshes  # trimesh takes a while to import.

    vertices, faces = meshes.load(part.path, part.object)
    return [Piece(Geometry(Mesh.Mesh(vertices[faces].reshape(-1, 3).tolist())), np.eye(4))]
