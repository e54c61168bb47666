"""OBJ, OFF and PLY, whose faces may have any number of corners. VTK, which FreeCAD ships, reads and divides them."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from sketchretrieval import packages
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Mesh

_OFF_HEADER = re.compile(rb"(?:(?:ST)?C?N?OFF\s*)?(\d+) (\d+)(?: \d+)?\n")
_NUMBER = rb"(?:u?(?:char|short|int(?:8|16|32)?)|float(?:32|64)?|double)"
_ELEMENT = re.compile(rb"element (\S+) (\d+)\n((?:property (?:list %b )?%b \S+\n)*)" % (_NUMBER, _NUMBER))
_SOUND_HEADER = re.compile(rb"ply\nformat (ascii|binary_(little|big)_endian) 1\.0\n(%b)+" % _ELEMENT.pattern)
_POINTS = re.compile(rb"element vertex \d+\n(?:(?:property .*\n)*?property \S+ [xyz]\n){3}")
_CORNERS = b"vertex_indices\n"
_SLACK = 1 << 16


def obj(data: bytes) -> Mesh:
    """VTK gets only the points and the faces' corners, so that a fault in a texture or a normal costs nothing."""
    text = re.sub(rb"/\S*", b"", _tidy(data).replace(b"\\\n", b""))
    return _read(b"\n".join([*re.findall(rb"(?m)^(?:v(?: \S+){1,3}|f(?: \S+){3,})", text), b""]), "OBJ")


def off(data: bytes) -> Mesh:
    """As OBJ, since the libraries' own OFF readers fill in concave faces, and FreeCAD 1.0's VTK has none."""
    text = _tidy(data)
    if not (header := _OFF_HEADER.match(text)):
        raise InputError("it is not an OFF file, or is a binary or four-dimensional one")
    (points, faces), rows = map(int, header.groups()), text[header.end() :].splitlines()
    corners = [row.split() for row in rows[points : points + faces]]
    if len(corners) < faces or any(len(row) <= int(row[0]) for row in corners):
        raise InputError("it is cut short")
    lines = [b" ".join([b"v", *row.split()[:3]]) for row in rows[:points]]
    outlines = (row[1 : int(row[0]) + 1] for row in corners if int(row[0]) > 2)
    lines += [b"f" + b" %d" * len(outline) % tuple([int(index) + 1 for index in outline]) for outline in outlines]
    return _read(b"\n".join([*lines, b""]), "OBJ")


def ply(data: bytes) -> Mesh:
    """VTK crashes where a header is unsound or the data ends early, so it is given neither.

    It can still crash on a corner far past the last point, which a worker reports like a crash of the kernel.
    """
    header, *rest = re.split(rb"end_header[^\r\n]*(?:\r?\n|\r)", data, maxsplit=1)
    header = b"".join(re.findall(rb"(?m)^(?:ply|format|element|property)\b.*\n", _tidy(header)))
    header = header.replace(b"vertex_index\n", _CORNERS)
    if not rest or not _SOUND_HEADER.fullmatch(header) or not _POINTS.search(header):
        raise InputError("it is not a PLY file, or its header is damaged")
    elements = [(name, int(count), fields) for name, count, fields in _ELEMENT.findall(header)]
    if not any(name == b"face" and count and _CORNERS in fields for name, count, fields in elements):
        raise InputError("it holds no triangles, only points or strips")
    if [name for name, count, _ in elements if count][:2] != [b"vertex", b"face"]:
        raise InputError("it is a kind of PLY file that cannot be read: it does not begin with its points and faces")
    if b"format ascii" in header:
        body = _tidy(rest[0])
        rows = iter(body.splitlines())
        is_whole = all(_is_full(next(rows, b""), fields) for _, count, fields in elements for _ in range(count))
    else:  # Zeros past the end are read as faces with no corners.
        is_whole = len(rest[0]) >= sum(count * fields.count(b"\n") for _, count, fields in elements)
        body = rest[0] + bytes(8 * len(rest[0]) + _SLACK)
    if not is_whole:
        raise InputError("it is cut short")
    return _read(header + b"end_header\n" + body, "PLY")


def _tidy(text: bytes) -> bytes:
    """Lines of fields with one space between: no comments, indents, blank lines or byte order mark."""
    lines = re.sub(rb"#[^\r\n]*", b"", text.decode("ascii", "ignore").encode()).splitlines()
    return b"".join(b" ".join(fields) + b"\n" for fields in map(bytes.split, lines) if fields)


def _is_full(row: bytes, fields: bytes) -> bool:
    """Whether a row of text has a value for each property, and for each entry that a list promises."""
    values, needed = row.split(), 0
    for field in fields.splitlines():
        needed += 1 + (int(values[needed]) if b" list " in field and values[needed:] else 0)
    return needed <= len(values) and bool(values)


def _read(data: bytes, kind: str) -> Mesh:
    packages.require("vtkmodules")
    from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
    from vtkmodules.vtkIOGeometry import vtkOBJReader
    from vtkmodules.vtkIOPLY import vtkPLYReader

    reader = vtkOBJReader() if kind == "OBJ" else vtkPLYReader()
    usual, complaints = vtkOutputWindow.GetInstance(), vtkStringOutputWindow()
    with TemporaryDirectory() as folder:
        Path(folder, "mesh").write_bytes(data)
        reader.SetFileName(str(Path(folder, "mesh")))
        vtkOutputWindow.SetInstance(complaints)  # VTK raises nothing, and on Windows it would open a window.
        reader.Update()
        vtkOutputWindow.SetInstance(usual)
    surface = reader.GetOutput()
    if complaints.GetOutput():
        cause = " ".join(complaints.GetOutput().partition("): ")[2].partition("\n")[0].split())
        raise InputError(f"it is damaged or cut short: {re.sub(r' (at|in) .*', '', cause)}")
    if not surface.GetNumberOfPolys():
        raise InputError("it holds no triangles")
    starts, corners = (
        np.array(surface.GetPolys().GetOffsetsArray()),
        np.array(surface.GetPolys().GetConnectivityArray()),
    )
    counts = np.diff(starts)
    if not counts[-1]:
        raise InputError("it is cut short")
    if corners.min() < 0 or corners.max() >= surface.GetNumberOfPoints():
        raise InputError("it is damaged: its faces name points that it does not have")
    divided = _divided(surface, np.flatnonzero(counts > 3))
    faces = np.concatenate([corners[np.repeat(counts == 3, counts)], divided]).astype(np.int32)
    return Mesh(np.array(surface.GetPoints().GetData(), float), faces.reshape(-1, 3))


def _divided(surface: Any, polygons: np.ndarray) -> np.ndarray:
    """The corners of the triangles that fill some faces. VTK's usual filter drops one that runs around a hole."""
    from vtkmodules.vtkCommonCore import vtkIdList
    from vtkmodules.vtkCommonDataModel import vtkCellArray
    from vtkmodules.vtkFiltersGeneral import vtkContourTriangulator

    outline, made = vtkIdList(), vtkCellArray()
    for index in polygons.tolist():
        surface.GetPolys().GetCellAtId(index, outline)
        vtkContourTriangulator.TriangulatePolygon(outline, surface.GetPoints(), made)
    return np.array(made.GetConnectivityArray() if made.GetNumberOfCells() else (), int)
