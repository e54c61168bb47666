"""A mesh made ready for drawing: in its own frame, of unit size, with normals that hide its facets."""

from typing import NamedTuple

import numpy as np

from sketchretrieval.errors import InputError
from sketchretrieval.parts import Mesh
from sketchretrieval.render.upright import own_frame
from sketchretrieval.sketch.frame import runs

CREASE = float(np.cos(np.radians(33)))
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
    axes = own_frame(vertices, areas(vertices, faces))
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
    normals = _corner_normals(areas(vertices, faces), faces.ravel())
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


def areas(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Each face's normal, as long as twice its area."""
    first = vertices[faces[:, 0]]
    return np.cross(vertices[faces[:, 1]] - first, vertices[faces[:, 2]] - first)


def _corner_normals(sides: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """At each corner, the direction of the sum of the `sides` about its vertex that lie within CREASE of its own.

    Neighbours count whichever way they are wound, because real meshes mix windings.
    """
    order, counts = np.argsort(corners, kind="stable"), np.bincount(corners)
    # Vertices with about as many faces are done together, each as a small matrix. A large fan is done in parts.
    _, place = runs(counts)
    fan = np.cumsum(place % _MOST_NEIGHBOURS == 0) - 1
    widths = 2 ** np.ceil(np.log2(np.bincount(fan).clip(8))).astype(int)
    normals = np.zeros((len(corners), 3), np.float32)
    for width in set(widths.tolist()):
        among = np.flatnonzero(widths[fan] == width)
        slots = (np.cumsum(widths == width) - 1)[fan[among]], place[among] % _MOST_NEIGHBOURS
        around = np.zeros((slots[0][-1] + 1, width, 3), np.float32)
        around[slots] = sides[order[among] // 3]
        units = unit(around)
        cosines = units @ units.swapaxes(1, 2).copy()
        signs = (cosines > CREASE).view(np.int8) - (cosines < -CREASE).view(np.int8)
        normals[order[among]] = (signs.astype(np.float32) @ around)[slots]
    return unit(normals)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Vectors along the last axis, scaled to length 1 unless they have none."""
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-36)[..., None]
