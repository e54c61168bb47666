"""The parts of a STEP, IGES or BREP file: all of it, and each distinct component of an assembly."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import FreeCAD
import Import
import numpy as np
import Part

from sketchretrieval import limits
from sketchretrieval.cad.documents import scratch
from sketchretrieval.cad.pieces import Geometry, Piece, matrix_of, placed, reading
from sketchretrieval.cad.read import stored
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Reading

WHOLE = "Shape"
_END = 4096  # Bytes at either end of a file in which its header and its closing mark lie.


class Item(NamedTuple):
    label: str
    pieces: list[Piece]


def read(path: Path) -> list[Reading]:
    found, author = items(path), _author(path)
    whole = found.pop(WHOLE)
    uses = tuple(("", name) for name in found)
    return [
        reading(
            whole.pieces, "assembly" if found else "solid", object=WHOLE, label=whole.label, author=author, uses=uses
        ),
        *(reading(item.pieces, "solid", object=name, label=item.label, author=author) for name, item in found.items()),
    ]


def items(path: Path) -> dict[str, Item]:
    """The whole, and after it an assembly's components, each once and in its own frame."""
    try:
        pieces, labels = _read_brep(path) if path.suffix.lower() in (".brep", ".brp") else _import(path)
    except (Part.OCCError, RuntimeError, OSError) as error:
        raise InputError("it is damaged: FreeCAD cannot read its geometry") from error
    if not pieces:
        raise InputError("it holds no solid or surface")
    found = {WHOLE: Item(path.stem, pieces)}
    solids = [piece.geometry for piece in pieces if piece.geometry.native.countElement("Solid")]
    if len(solids) > 1:
        for number, geometry in enumerate(dict.fromkeys(solids), 1):
            found[f"Component{number}"] = Item(labels[geometry], [Piece(geometry, np.eye(4))])
    return found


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


def _pieces(objects: list[Any], geometries: dict[str, Geometry]) -> Iterator[Piece]:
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
