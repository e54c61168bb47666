"""The parts of a STEP, IGES or BREP file: all of it, and each distinct component of an assembly."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import FreeCAD
import Import
import Mesh
import numpy as np
import Part

from sketchretrieval import limits
from sketchretrieval.cad.aliases import DocumentObject, Shape
from sketchretrieval.cad.archive import unzip
from sketchretrieval.cad.documents import scratch
from sketchretrieval.cad.pieces import Geometry, Piece, corners_of, matrix_of, placed, reading
from sketchretrieval.cad.read import stored
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Kind, Reading

WHOLE = "Shape"
_END = 4096  # Bytes at either end of a file in which its header and its closing mark lie.


class Item(NamedTuple):
    label: str
    pieces: list[Piece]


def read(path: Path) -> list[Reading]:
    with _unpacked(path) as plain:
        found, author = _items(plain), _author(plain)
    whole = found.pop(WHOLE)
    uses = tuple(("", name) for name in found)
    kind = "assembly" if found else _kind(whole)
    return [
        reading(whole.pieces, kind, object=WHOLE, label=path.stem, author=author, uses=uses),
        *(
            reading(item.pieces, _kind(item), object=name, label=item.label or name, author=author, main=False)
            for name, item in found.items()
        ),
    ]


def items(path: Path) -> dict[str, Item]:
    """The whole, and after it an assembly's components, each once and in its own frame."""
    with _unpacked(path) as plain:
        return _items(plain)


def _items(path: Path) -> dict[str, Item]:
    try:
        pieces, labels = _read_brep(path) if path.suffix.lower() in (".brep", ".brp") else _import(path)
        pieces += _tessellated(path, pieces)
    except (Part.OCCError, RuntimeError, OSError) as error:
        raise InputError("it is damaged: FreeCAD cannot read its geometry") from error
    if not pieces:
        raise InputError("it holds no solid or surface")
    found = {WHOLE: Item(path.stem, pieces)}
    solids = [one for one, _ in pieces if (one.volume if one.is_mesh else one.native.countElement("Solid"))]
    # The importer numbers what has no name, or the name of the whole.
    nameless = re.compile(rf"(?i)({re.escape(path.stem)}|solid|compound|part__feature|open cascade.*)(\d{{3}})?")
    if len(solids) > 1:
        for number, geometry in enumerate(dict.fromkeys(solids), 1):
            label = labels.get(geometry, "")
            found[f"Component{number}"] = Item("" if nameless.fullmatch(label) else label, [Piece(geometry, np.eye(4))])
    return found


def _kind(item: Item) -> Kind:
    return "mesh" if all(piece.geometry.is_mesh for piece in item.pieces) else "solid"


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    """The file itself, or the STEP file inside a compressed one. The standard says zip, and FreeCAD writes gzip."""
    if path.suffix.lower() != ".stpz":
        yield path
        return
    data = path.read_bytes()
    try:
        if data.startswith(b"PK"):
            archive = unzip(data, "compressed STEP file")
            data = archive.read(max(archive.infolist(), key=lambda member: member.file_size))
        elif data.startswith(b"\x1f\x8b"):
            with gzip.open(path) as file:
                data = file.read(limits.FILE_BYTES + 1)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError("it is cut short or damaged") from error
    limits.require(len(data), limits.FILE_BYTES, "bytes or more when unpacked")
    with TemporaryDirectory() as folder:
        Path(folder, f"{path.stem}.step").write_bytes(data)
        yield Path(folder, f"{path.stem}.step")


def _tessellated(path: Path, exact: list[Piece]) -> list[Piece]:
    """What a STEP file gives only as triangles. The importer drops those faces, which have no edges."""
    if b"TESSELLATED_SHAPE_REPRESENTATION" not in path.read_bytes() or (whole := Part.read(str(path))).isNull():
        return []
    boxes = [corners_of(one.native.BoundBox.transformed(FreeCAD.Matrix(*matrix.flat))) for one, matrix in exact]
    loose = Part.makeCompound(whole.getChildShapes("Face", "Solid"))
    shapes = [*whole.Solids, Part.makeCompound([face for face in loose.Faces if not face.Edges])]
    pieces: list[Piece] = []
    originals: list[tuple[Shape, Geometry]] = []
    for shape in shapes:
        if not shape.Faces or shape.Edges:
            continue
        box = corners_of(shape.BoundBox)
        if any(np.abs(box - other).max() < 0.02 * shape.BoundBox.DiagonalLength for other in boxes):
            continue  # A preview of a solid that the file also holds.
        matrix = matrix_of(shape.Placement)
        if not (geometry := next((made for other, made in originals if other.isPartner(shape)), None)):
            shape.Placement = FreeCAD.Placement()
            originals.append((shape, geometry := Geometry(Mesh.Mesh(shape.tessellate(1.0)))))
        pieces.append(Piece(geometry, matrix))
    return pieces


def _check(path: Path) -> None:
    """The kernel reads what it can of a truncated file and says nothing, which would give half a part."""
    with open(path, "rb") as file:
        head = file.read(_END)
        file.seek(max(0, path.stat().st_size - _END))
        tail = file.read()
    if path.suffix.lower() in (".step", ".stp"):
        name, begins, ends = "a STEP", b"ISO-10303-21" in head, b"END-ISO-10303-21" in tail
    else:
        name, begins, ends = "an IGES", bool(re.search(rb"[SG][ 0]{6}1", head)), bool(re.search(rb"T[ 0]{6}1", tail))
    if not begins:
        raise InputError(f"it is not {name} file")
    if not ends:
        raise InputError("it is cut short")


def _read_brep(path: Path) -> tuple[list[Piece], dict[Geometry, str]]:
    shape = stored.brep(path.read_bytes())
    return ([Piece(Geometry(shape), np.eye(4))] if shape.Faces else []), {}


def _import(path: Path) -> tuple[list[Piece], dict[Geometry, str]]:
    """The importer keeps names, colours and repeats, which `Part.read` drops, and takes no longer."""
    _check(path)
    with scratch() as document:
        coloured = Import.insert(str(path), document.Name, importHidden=False, merge=False, useLinkGroup=True, mode=0)
        colours = {obj.Name: [colour[:3] for colour in faces] for obj, faces in coloured or ()}
        geometries, labels = {}, {}
        for obj in document.findObjects("Part::Feature"):
            if not obj.Shape.isNull() and obj.Shape.countElement("Face"):
                shape = Part.Shape(obj.Shape)
                shape.Placement = FreeCAD.Placement()
                geometries[obj.Name] = Geometry(shape, colours.get(obj.Name, ()))
                labels[geometries[obj.Name]] = obj.Label
        pieces = list(_pieces(document.RootObjects, geometries))
    return pieces, labels


def _pieces(objects: list[DocumentObject], geometries: dict[str, Geometry]) -> Iterator[Piece]:
    count = 0
    for obj in objects:
        target = obj.getLinkedObject()
        if target.Name in geometries:
            inner = [Piece(geometries[target.Name], np.eye(4))]
        else:
            inner = list(_pieces(getattr(target, "ElementList", []), geometries))
        count += len(inner)
        limits.require(count, limits.COMPONENTS, "components")
        yield from placed(inner, matrix_of(obj.Placement)) if inner else ()


def _author(path: Path) -> str:
    """From a STEP header, unless it holds only what an exporter puts there by default."""
    with open(path, "rb") as file:
        head = file.read(_END).decode("utf-8", "replace")
    head = re.sub(r"/\*.*?\*/|[\r\n]", "", head, flags=re.DOTALL)
    found = re.search(r"FILE_NAME\s*\(\s*'(?:[^']|'')*'\s*,\s*'[^']*'\s*,\s*\(\s*'((?:[^']|'')*)'", head)
    author = found[1].replace("''", "'").strip() if found else ""
    author = re.sub(
        r"\\X2\\((?:[0-9A-F]{4})+)\\X0\\", lambda m: bytes.fromhex(m[1]).decode("utf-16-be", "replace"), author
    )
    return "" if author.lower() in ("author", "freecad", "unknown", "open cascade", "none") else author
