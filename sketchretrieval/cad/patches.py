"""The exact surfaces of a shape's faces, as plain values. `geometry.surface` says how they are laid out."""

import math
from collections.abc import Sequence

import FreeCAD  # noqa: F401  # Importing Part before it crashes.
import numpy as np
import Part

from sketchretrieval.cad.aliases import Face
from sketchretrieval.geometry.surface import above
from sketchretrieval.parts import Mesh, Patches

ASTRAY = 1e-4  # Of the size. A face whose own mesh leaves its patch by more is taken as freeform.


def patches_of(faces: Sequence[Face], segments: Sequence[Sequence[int]], mesh: Mesh) -> Patches:
    """`segments` lists the triangles of `mesh` that each of `faces` was given."""
    table: list[tuple[float, ...]] = []
    rows = np.full(len(mesh.faces), -1)
    for face, segment in zip(faces, segments, strict=False):
        if segment and (row := _row(face)):
            rows[list(segment)] = len(table)
            table.append(row)
    found, own = np.reshape(table, (-1, 10)), np.repeat(rows[rows >= 0], 3)
    heights = above(found[own], mesh.vertices[mesh.faces[rows >= 0].ravel()])[0]
    rows[np.isin(rows, own[abs(heights) > ASTRAY * np.ptp(mesh.vertices, axis=0).max()])] = -1
    return Patches(found, rows)


def _row(face: Face) -> tuple[float, ...] | None:
    try:
        surface = face.Surface
    except TypeError:  # FreeCAD has no class for it.
        return None
    match surface:
        case Part.Plane():
            return *surface.Position, *surface.Axis, 0, 1, 0, 0
        case Part.Cylinder():
            return *surface.Center, *surface.Axis, 1, 0, surface.Radius, 0
        case Part.Cone():
            cosine, sine = math.cos(surface.SemiAngle), math.sin(surface.SemiAngle)
            return *surface.Center, *surface.Axis, cosine, -sine, surface.Radius * cosine, 0
        case Part.Sphere():
            return *surface.Center, *surface.Axis, 0, 0, surface.Radius, 1
        case Part.Toroid():
            return *surface.Center, *surface.Axis, surface.MajorRadius, 0, surface.MinorRadius, 1
    return None
