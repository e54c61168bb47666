"""The rotations about their centres that may lay one surface on another. None of them mirrors."""

from itertools import product

import numpy as np
import scipy

from sketchretrieval.geometry import triangles
from sketchretrieval.geometry.gaps import SIGHT
from sketchretrieval.geometry.surface import Surface
from sketchretrieval.render.symmetry import RIGHT_ANGLES

ROUND = 0.04  # Radii of gyration that differ by less than this share of the longest give no axis to rely on.


def plain(moving: Surface, fixed: Surface) -> np.ndarray:
    """(48, 3, 3): the right angles between the files' axes, and between the principal axes."""
    return np.r_[RIGHT_ANGLES, fixed.moments.axes.T @ RIGHT_ANGLES @ moving.moments.axes]


def apart(turns: np.ndarray, turn: np.ndarray, angle: float) -> np.ndarray:
    """Those of `turns` that differ from `turn` by more than a small `angle`."""
    return turns[np.einsum("aij,ij->a", turns, turn) < 3 - angle**2]


def swept(moving: Surface, fixed: Surface, anchors: np.ndarray) -> np.ndarray:
    """The rotations that match an axis of each surface, and then take an anchor to a vertex that lies as it does."""
    turns = []
    for ours, theirs in _axes(moving, fixed):
        start, end = _frame(ours), _frame(theirs)
        (x, y, z), (u, v, w) = start @ anchors.T, end @ fixed.mesh.vertices.T
        nearest = scipy.spatial.KDTree(np.c_[np.hypot(u, v), w]).query(np.c_[np.hypot(x, y), z], min(len(u), 12))[1]
        angles = (np.arctan2(v, u)[nearest] - np.arctan2(y, x)[:, None]).ravel() % (2 * np.pi)
        angles = angles[np.sort(np.unique(np.rint(angles / SIGHT), return_index=True)[1])]
        turns.append(
            end.T @ scipy.spatial.transform.Rotation.from_rotvec(np.outer(angles, [0, 0, 1])).as_matrix() @ start
        )
    return np.concatenate(turns)


def _axes(moving: Surface, fixed: Surface) -> list[tuple[np.ndarray, np.ndarray]]:
    """The principal axis that stands out most; and where none does, as in a cube, the normals of the largest faces."""
    gaps = -np.diff(moving.moments.spread)
    odd = 2 * int(gaps[1] > gaps[0])
    axes = [(moving.moments.axes[odd], sign * fixed.moments.axes[odd]) for sign in (1, -1)]
    if gaps.max() < ROUND * moving.moments.spread[0]:
        axes += product(main_normals(moving)[:1], main_normals(fixed)[:6])
    return axes


def main_normals(surface: Surface) -> np.ndarray:
    """The directions in which the surface faces, that with the most area first."""
    groups = triangles.distinct_rows(np.rint(surface.normals * 200 + 0.1))[1]
    sums = np.stack([np.bincount(groups, surface.areas * column) for column in surface.normals.T], axis=1)
    sizes = np.linalg.norm(sums, axis=1)
    order = np.argsort(-sizes)[: np.count_nonzero(sizes)]
    return sums[order] / sizes[order, None]


def _frame(axis: np.ndarray) -> np.ndarray:
    """A rotation that takes `axis` to Z."""
    across = np.cross(axis, np.eye(3)[abs(axis).argmin()])
    across /= np.linalg.norm(across)
    return np.array([across, np.cross(axis, across), axis])
