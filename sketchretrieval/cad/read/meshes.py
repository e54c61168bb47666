"""The parts of an STL, OBJ, OFF, PLY or 3MF file. Needs no FreeCAD."""

import re
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from sketchretrieval import limits, packages
from sketchretrieval.cad.read import polygons, threemf
from sketchretrieval.errors import InputError
from sketchretrieval.geometry import triangles
from sketchretrieval.parts import Facts, Mesh, Reading

WHOLE = "Mesh"


def read(path: Path) -> list[Reading]:
    """In millimetres. Only 3MF states a unit, or holds several parts; the others are taken as they are."""
    kind, data = path.suffix.lower(), path.read_bytes()
    if kind != ".3mf":
        reader = {".stl": _stl, ".obj": polygons.obj, ".off": polygons.off, ".ply": polygons.ply}[kind]
        return [_reading(reader(data), object=WHOLE, label=path.stem)]
    package = threemf.Package(data)
    items = package.items()
    if not items:
        raise InputError("it holds no triangles")
    credit = {"author": package.metadata("Designer"), "licence": package.metadata("LicenseTerms", "License")}
    if len(items) == 1:
        return [_reading(items[0].mesh, object=WHOLE, label=items[0].name or path.stem, **credit)]
    return [
        _reading(mesh, object=f"Object{number}", label=name or f"Object{number}", main=False, **credit)
        for number, (name, mesh) in enumerate(items, 1)
    ]


def load(path: Path, name: str = WHOLE) -> Mesh:
    """The triangles of the part whose `Facts.object` is `name`."""
    for facts, mesh, *_ in read(path):
        if facts.object == name:
            return mesh
    raise InputError(f"{path.name} now reads as other parts; index the library again")


def _reading(mesh: Mesh, **facts: Any) -> Reading:
    mesh = _sound(mesh)
    x, y, z = np.ptp(mesh.vertices, axis=0).tolist()
    volume, centre = triangles.enclosed_volume(mesh), triangles.centre(mesh)
    return Reading(Facts(kind="mesh", size=(x, y, z), volume=volume, centre=centre, **facts), mesh)


def _stl(data: bytes) -> Mesh:
    data = _checked_stl(data)
    packages.require("trimesh")
    from trimesh.exchange.stl import load_stl

    try:
        loaded = load_stl(BytesIO(data))
    except ValueError as error:
        raise InputError("it is damaged, or not a mesh in STL format") from error
    solids = [solid["vertices"] for solid in loaded.get("geometry", {"": loaded}).values()]
    corners = np.concatenate([np.empty((0, 3)), *solids])
    return Mesh(corners, np.arange(len(corners), dtype=np.int32).reshape(-1, 3))


def _checked_stl(data: bytes) -> bytes:
    """`data` as trimesh can take it, unless it is too large or has lost its end."""
    count = int.from_bytes(data[80:84], "little")
    if b"\0" in data[:4096] or len(data) == 84 + 50 * count:
        if len(data) < 84 + 50 * count:
            raise InputError("it is cut short, or not an STL file")
        limits.require(count, limits.TRIANGLES, "triangles")
        return data[: 84 + 50 * count]  # Some exporters pad the end.
    if b"solid" not in data[:4096].lower():
        raise InputError("it is not an STL file")
    if not re.search(rb"(?i)end\s*solid", data[-4096:]):
        raise InputError("it is cut short")
    # trimesh looks for its keywords anywhere, even in a solid's name, so it gets only the corners.
    corners = re.findall(rb"(?i)vertex[ \t]+[-+.\d]\S*[ \t]+\S+[ \t]+[^\s#]+", data)
    return b"\n".join([b"solid", *corners, b"endsolid"]).decode("ascii", "replace").encode()


def _sound(mesh: Mesh) -> Mesh:
    """Without the points that no triangle uses, which would spoil the size."""
    if not len(mesh.faces):
        raise InputError("it holds no triangles")
    limits.require(len(mesh.faces), limits.TRIANGLES, "triangles")
    used = np.zeros(len(mesh.vertices), bool)
    used[mesh.faces] = True
    mesh = Mesh(mesh.vertices[used], (np.cumsum(used, dtype=np.int32) - 1)[mesh.faces])
    if not (np.abs(mesh.vertices) < 1e15).all():
        raise InputError("it is damaged: some of its coordinates are not finite numbers")
    if not triangles.area_vectors(mesh).any():
        raise InputError("its triangles have no area")
    return mesh
