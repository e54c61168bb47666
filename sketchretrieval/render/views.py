"""The viewpoints that people draw from, treating X, Y and Z alike.

A camera is a 3 x 3 matrix whose rows are the image's right, the image's down, and the direction away from the eye.
Quarter turns and mirror images are left out: the search turns the sketch instead.
"""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

STRAIGHT, SEE_THROUGH, RAISED, CORNER, OBLIQUE = range(5)
KIND_NAMES = ("straight-on", "with hidden lines", "raised", "three-quarter", "oblique")


def camera(direction: ArrayLike, up: ArrayLike) -> np.ndarray:
    """The orthographic camera that looks at the origin from `direction`, with `up` pointing up the image."""
    ahead = -np.asarray(direction, float) / np.linalg.norm(np.asarray(direction, float))
    right = np.cross(ahead, np.asarray(up, float))
    if np.linalg.norm(right) < 1e-9:
        right = np.cross(ahead, np.roll(np.asarray(up, float), -1))
    right /= np.linalg.norm(right)
    return np.array([right, np.cross(ahead, right), ahead])


def orbit(axis: int, azimuth: float, elevation: float) -> np.ndarray:
    """The camera at these angles in degrees about an axis, which points up the image."""
    turn, lift = np.radians([azimuth, elevation])
    direction = np.cos(turn) * np.cos(lift), np.sin(turn) * np.cos(lift), np.sin(lift)
    return camera(np.roll(direction, axis + 1), np.eye(3)[axis])


def oblique(front: np.ndarray, right: float, down: float) -> np.ndarray:
    """`front` with its face kept true and a unit of depth receding by `right` and `down`."""
    rows = front[:2] + np.outer([right, down], front[2])
    ahead = np.cross(rows[0], rows[1])
    return np.vstack([rows, ahead / np.linalg.norm(ahead)])


def _views() -> list[tuple[np.ndarray, int]]:
    fronts = [orbit(2, azimuth, 0) for azimuth in (270, 0, 90, 180)] + [orbit(1, 0, 0), orbit(1, 180, 0)]
    views = [(front, kind) for front in fronts for kind in (STRAIGHT, SEE_THROUGH)]
    for axis, quarter, elevation in product((2, 1, 0), range(0, 360, 90), (28, -28)):
        views.append((orbit(axis, quarter, elevation), RAISED))
        views += [(orbit(axis, quarter + azimuth, elevation), CORNER) for azimuth in (32, 58)]
    views += [(oblique(front, *recede), OBLIQUE) for front in fronts for recede in product((0.45, -0.45), (-0.4, 0.4))]
    return sorted(views, key=lambda view: view[1])


CAMERAS, KINDS = (np.array(column) for column in zip(*_views(), strict=True))
