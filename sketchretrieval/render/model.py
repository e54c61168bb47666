"""A mesh made ready for drawing: in its own frame, of unit size, with normals that hide its facets."""

from typing import NamedTuple

import numpy as np
from numba import njit

from sketchretrieval.errors import InputError
from sketchretrieval.parts import Mesh
from sketchretrieval.render.upright import own_frame

CREASE = np.cos(np.radians(33))
MOST_FACES = 16_000
_MOST_NEIGHBOURS = 64


class Model(NamedTuple):
    """`vertices` (n, 3) lie within the unit sphere, and `normals` (m, 3, 3) belong to the corners of `faces` (m, 3).

    `placement` (3, 4) takes the mesh's homogeneous coordinates to the model's.
    """

    vertices: np.ndarray
    faces: np.ndarray
    normals: np.ndarray
    placement: np.ndarray


def prepare(mesh: Mesh) -> Model:
    """Centre, scale and straighten a mesh, and thin it out if it is finer than any view can show."""
    vertices, faces = _used(np.asarray(mesh.vertices, np.float64), np.asarray(mesh.faces))
    if not len(faces) or not np.isfinite(vertices).all() or not np.ptp(vertices, axis=0).any():
        raise InputError("the shape has no surface to draw")
    axes = own_frame(vertices, _areas(vertices, faces))
    turned = vertices @ axes.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    scale, centre = 2 / np.linalg.norm(high - low), (low + high) / 2
    model = smooth((turned - centre) * scale, faces, scale * np.column_stack([axes, -centre]))
    if not len(model.faces):
        raise InputError("the shape has no surface to draw")
    return thin(model, MOST_FACES)


def smooth(vertices: np.ndarray, faces: np.ndarray, placement: np.ndarray) -> Model:
    """Join a unit-sized mesh's coincident vertices, and average normals across edges flatter than CREASE."""
    vertices, faces, _ = _weld(vertices, faces, 1e-5)
    corners = faces.ravel()
    starts = np.concatenate([[0], np.cumsum(np.bincount(corners, minlength=len(vertices)))])
    normals = _corner_normals(_areas(vertices, faces), np.argsort(corners, kind="stable"), starts)
    return Model(vertices.astype(np.float32), faces, normals.reshape(-1, 3, 3), placement)


def thin(model: Model, most: int) -> Model:
    """Cluster vertices on ever coarser grids until `most` faces are left. They keep the fine mesh's normals."""
    cell = 1 / 256
    while len(model.faces) > most:
        vertices, faces, kept = _weld(model.vertices, model.faces, cell)
        model = Model(vertices.astype(np.float32), faces, model.normals[kept], model.placement)
        cell *= max(1.2, min(2.0, (len(faces) / most) ** 0.5))
    return model


def _used(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    used = np.zeros(len(vertices), bool)
    used[faces] = True
    return vertices[used], (np.cumsum(used, dtype=np.int32) - 1)[faces]


def _weld(vertices: np.ndarray, faces: np.ndarray, cell: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    keys = np.rint((vertices + 2) / cell).astype(np.int64) @ (1, 1 << 20, 1 << 40)
    _, merged, counts = np.unique(keys, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(merged, column) for column in vertices.T]) / counts[:, None]
    a, b, c = merged[faces].T
    kept = (a != b) & (b != c) & (c != a)
    return means, merged[faces[kept]].astype(np.int32), kept


def _areas(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Each face's normal, as long as twice its area."""
    first = vertices[faces[:, 0]]
    return np.cross(vertices[faces[:, 1]] - first, vertices[faces[:, 2]] - first)


@njit(cache=True, nogil=True)
def _corner_normals(areas: np.ndarray, corners: np.ndarray, starts: np.ndarray) -> np.ndarray:
    # Neighbours count whichever way they are wound, because real meshes mix windings.
    normals = np.zeros((len(corners), 3), np.float32)
    for vertex in range(len(starts) - 1):
        first, last = starts[vertex], starts[vertex + 1]
        for i in range(first, last):
            face = corners[i] // 3
            ax, ay, az = areas[face, 0], areas[face, 1], areas[face, 2]
            x, y, z = ax, ay, az
            least = CREASE**2 * (ax * ax + ay * ay + az * az)
            for j in range(max(first, i - _MOST_NEIGHBOURS), min(last, i + _MOST_NEIGHBOURS)):
                other = corners[j] // 3
                bx, by, bz = areas[other, 0], areas[other, 1], areas[other, 2]
                dot = ax * bx + ay * by + az * bz
                if other != face and dot * dot > least * (bx * bx + by * by + bz * bz):
                    sign = 1.0 if dot > 0 else -1.0
                    x, y, z = x + sign * bx, y + sign * by, z + sign * bz
            length = (x * x + y * y + z * z) ** 0.5 + 1e-30
            normals[corners[i], 0] = x / length
            normals[corners[i], 1] = y / length
            normals[corners[i], 2] = z / length
    return normals
