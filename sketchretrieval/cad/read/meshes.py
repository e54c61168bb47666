"""The one part of an STL, OBJ, OFF, PLY or 3MF file. Needs no FreeCAD."""

import re
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from sketchretrieval import limits
from sketchretrieval.cad.archive import unzip
from sketchretrieval.errors import InputError
from sketchretrieval.geometry import triangles
from sketchretrieval.parts import Facts, Mesh, Reading

_FACE_COUNT = re.compile(rb"(?:OFF\s*\d+|element face)\s+(\d+)")
_MILLIMETRES = {"micron": 1e-3, "centimeter": 10.0, "inch": 25.4, "foot": 304.8, "meter": 1000.0}


def read(path: Path) -> list[Reading]:
    mesh = load(path)
    x, y, z = np.ptp(mesh.vertices, axis=0).tolist()
    volume, centre = triangles.enclosed_volume(mesh), triangles.centre(mesh)
    facts = Facts(object="Mesh", label=path.stem, kind="mesh", size=(x, y, z), volume=volume, centre=centre)
    return [Reading(facts, mesh)]


def load(path: Path) -> Mesh:
    """All of a file's triangles, in millimetres. Only 3MF states a unit; the others are taken as they are."""
    kind = path.suffix.lower()[1:]
    data = _checked(path.read_bytes(), kind)
    try:
        # From memory, so that no material or texture file that it names is looked for.
        scene: Any = trimesh.load(BytesIO(data), kind, force="scene", process=False, skip_materials=True)
        placed = [(scene.geometry[name], matrix) for matrix, name in map(scene.graph.get, scene.graph.nodes_geometry)]
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # Each of trimesh's parsers fails in its own ways.
        raise InputError(f"it is damaged, or not a mesh in {kind.upper()} format") from error
    placed = [(mesh, matrix) for mesh, matrix in placed if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces)]
    if not placed:
        raise InputError("it holds no triangles")
    # trimesh passes over the missing end of a text file, but OFF and PLY say how many faces are to come.
    promised = _FACE_COUNT.search(re.sub(rb"#.*", b"", data[:4096])) if kind in ("off", "ply") else None
    if promised and len(placed[0][0].faces) < int(promised[1]):
        raise InputError("it is cut short")
    for mesh, _ in placed:
        if mesh.faces.min() < 0 or mesh.faces.max() >= len(mesh.vertices):
            raise InputError("it is damaged: its faces name points that it does not have")
    with np.errstate(invalid="ignore", over="ignore"):
        whole = triangles.joined([(Mesh(np.asarray(m.vertices), np.asarray(m.faces)), matrix) for m, matrix in placed])
    return _sound(Mesh(whole.vertices * _MILLIMETRES.get(placed[0][0].units, 1.0), whole.faces))


def _checked(data: bytes, kind: str) -> bytes:
    """`data` as trimesh can take it, unless it is too large or has lost its end."""
    if kind == "3mf":
        unzip(data, "3MF file")
        return data
    if kind == "ply":
        return data
    if kind == "stl":
        count = int.from_bytes(data[80:84], "little")
        if b"\0" in data[:4096] or len(data) == 84 + 50 * count:
            if len(data) < 84 + 50 * count:
                raise InputError("it is cut short, or not an STL file")
            limits.require(count, limits.TRIANGLES, "triangles")
            return data[: 84 + 50 * count]  # Some exporters pad the end.
        if b"solid" not in data[:4096].lower():
            raise InputError("it is not an STL file")
        if b"endsolid" not in data[-4096:].lower():
            raise InputError("it is cut short")
    # Only names and comments go beyond ASCII, in whatever encoding; this also drops a byte order mark.
    return data.decode("ascii", "ignore").encode()


def _sound(mesh: Mesh) -> Mesh:
    """Without the points that no triangle uses, which would spoil the size."""
    used = np.zeros(len(mesh.vertices), bool)
    used[mesh.faces] = True
    mesh = Mesh(mesh.vertices[used], (np.cumsum(used, dtype=np.int32) - 1)[mesh.faces])
    if not (np.abs(mesh.vertices) < 1e15).all():
        raise InputError("it is damaged: some of its coordinates are not finite numbers")
    if not triangles.area_vectors(mesh).any():
        raise InputError("its triangles have no area")
    return mesh
