"""A part's own axes, for parts that were saved askew."""

import numpy as np

_SAMPLE = 4000
_DIRECTIONS = 6


def own_frame(vertices: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """A rotation whose rows are the part's axes: the identity unless another frame clearly suits it better.

    `areas` (m, 3) are face normals scaled by area. A frame suits a machined part when faces lie square to it, and a
    free-form one when its box is small.
    """
    areas = areas[:: len(areas) // (8 * _SAMPLE) + 1]
    points = vertices[:: len(vertices) // _SAMPLE + 1]
    weights = np.linalg.norm(areas, axis=1)
    normals = areas / (weights[:, None] + 1e-300)
    weights = weights / (weights.sum() + 1e-300)
    principal = _principal(points - points.mean(axis=0))
    frames = [np.eye(3), principal, _principal(normals * np.sqrt(weights)[:, None])]
    directions = _commonest(normals, weights)
    for first in directions[:2]:
        for second in [*directions, *principal]:
            if abs(first @ second) < 0.05:
                third = np.cross(first, second)
                third /= np.linalg.norm(third)
                frames.append(np.array([first, np.cross(third, first), third]))

    cosines = np.abs(normals @ np.concatenate(frames).T)
    squareness = (weights @ ((cosines > 0.9995) + 0.5 * (cosines < 0.02))).reshape(-1, 3).sum(axis=1)
    best = int(squareness.argmax())
    if squareness[best] > 1.25 * squareness[0] + 0.2:
        return _nearest_upright(frames[best])
    if squareness[0] < 0.3 and _box(points @ principal.T) < 0.6 * _box(points):
        return _nearest_upright(principal)
    return frames[0]


def _principal(vectors: np.ndarray) -> np.ndarray:
    return np.linalg.eigh(vectors.T @ vectors)[1].T


def _box(points: np.ndarray) -> float:
    sides = np.ptp(points, axis=0)
    return float(np.prod(sides + 0.02 * sides.max()))


def _commonest(normals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The normal directions that hold the most area, opposites counted together."""
    signed = normals * np.sign(normals @ (0.59, 0.31, 0.74))[:, None]
    keys = np.rint(signed * 200).astype(np.int64) @ (1, 1 << 10, 1 << 20)
    _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    area = np.bincount(groups, weights)
    order = np.argsort(-area)[:_DIRECTIONS]
    return signed[first[order[area[order] > 0]]]


def _nearest_upright(axes: np.ndarray) -> np.ndarray:
    """The same three lines, named so that Z and then Y stay as near as they can to the file's."""
    z = int(np.abs(axes[:, 2]).argmax())
    y = max((row for row in range(3) if row != z), key=lambda row: abs(axes[row, 1]))
    new_z, new_y = (axes[row] * np.copysign(1, axes[row, column]) for row, column in ((z, 2), (y, 1)))
    return np.array([np.cross(new_y, new_z), new_y, new_z])
