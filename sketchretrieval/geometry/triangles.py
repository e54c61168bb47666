"""Arithmetic on triangle meshes. Needs no FreeCAD."""

from collections.abc import Sequence

import numpy as np

from sketchretrieval import limits
from sketchretrieval.parts import Mesh


def moved(mesh: Mesh, matrix: np.ndarray) -> Mesh:
    """`mesh` under a 4 x 4 transform. A mirror image still faces outward."""
    faces = mesh.faces if np.linalg.det(matrix[:3, :3]) > 0 else mesh.faces[:, ::-1]
    return Mesh(mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3], faces)


def joined(placed: Sequence[tuple[Mesh, np.ndarray]]) -> Mesh:
    """Several meshes, each under its own 4 x 4 transform, as one."""
    limits.require(sum(len(mesh.faces) for mesh, _ in placed), limits.TRIANGLES, "triangles")
    meshes = [moved(mesh, matrix) for mesh, matrix in placed]
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    faces = np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)])
    return Mesh(np.concatenate([mesh.vertices for mesh in meshes]), faces.astype(np.int32))


def welded(mesh: Mesh) -> Mesh:
    """`mesh` with each point once, in the order in which its triangles first use them."""
    points, numbers = distinct_rows(mesh.vertices)
    faces = numbers[mesh.faces]
    used, first = np.unique(faces, return_index=True)
    order = used[np.argsort(first)]
    numbers[order] = np.arange(len(order))
    return Mesh(points[order], numbers[faces])


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, and the number of each row among them: `np.unique` along an axis, several times faster."""
    order = np.lexsort(rows.T)
    ordered = rows[order]
    new = np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)]
    numbers = np.empty(len(rows), np.intp)
    numbers[order] = new.cumsum() - 1
    return ordered[new], numbers


def corners(mesh: Mesh) -> np.ndarray:
    """The lowest and the highest corner of the bounding box, as (2, 3)."""
    return np.array([mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)])


def area_vectors(mesh: Mesh) -> np.ndarray:
    """Each triangle's normal, as long as its area: (m, 3)."""
    a, b, c = (mesh.vertices[index] for index in mesh.faces.T)
    return np.cross(b - a, c - a) / 2


def centre(mesh: Mesh) -> tuple[float, float, float]:
    """The centroid of the surface."""
    areas = np.linalg.norm(area_vectors(mesh), axis=1)
    x, y, z = (areas @ _midpoints(mesh) / max(areas.sum(), np.finfo(float).tiny)).tolist()
    return x, y, z


def enclosed_volume(mesh: Mesh) -> float:
    """The volume inside `mesh`, or 0 if it is open. Vertices need not be shared.

    Over a closed surface the normals cancel, and the integral of position times normal is the volume times the
    identity (the divergence theorem). An open one fails either test, however it lies.
    """
    areas = area_vectors(mesh)
    flux = (_midpoints(mesh) - mesh.vertices.mean(axis=0)).T @ areas
    volume = np.trace(flux) / 3
    balanced = np.abs(areas.sum(axis=0)).max() <= 1e-3 * np.abs(areas).sum()
    isotropic = np.abs(flux - volume * np.eye(3)).max() <= 1e-2 * abs(volume)
    return float(abs(volume)) if balanced and isotropic else 0.0


def _midpoints(mesh: Mesh) -> np.ndarray:
    a, b, c = (mesh.vertices[index] for index in mesh.faces.T)
    return (a + b + c) / 3
