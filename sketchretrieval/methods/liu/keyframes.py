"""The few views that represent a part (Liu 2013, IV.A and IV.B).

Views are played as a video, in a zigzag over the sphere around the part's principal axes. A frame whose content has
changed enough from every keyframe so far becomes one, and affinity propagation picks the representatives among those.

Departures. Every other meridian is reversed, since the path of footnote 3 jumps. The sufficient content change (SCC)
divides by #Pi + #Pj, not by their product. Frames are compared as they are framed for matching, not at one scale.
The threshold has a floor, or noise would pick a sphere's keyframes. The video opens with the straight-on views and
keeps those that are keyframes: people draw them most, and clustering would merge them into their neighbours.
"""

import warnings

import numpy as np

from sketchretrieval import packages
from sketchretrieval.render.distance import distance_to, halve
from sketchretrieval.render.model import Model
from sketchretrieval.render.views import camera

LEAST_CHANGE = 0.5  # Pixels of the halved frame.
STILL = 2.0  # A video that never changes by this much, as a sphere's, has one keyframe.
PREFERENCE = 0.03  # The quantile of the keyframes' distances that a further representative has to save.


def principal_axes(model: Model) -> np.ndarray:
    """The rows of the PCA pose, from the longest axis to the shortest, by exact moments of the surface."""
    a, b, c = (model.vertices[corner].astype(np.float64) for corner in model.faces.T)
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    area /= area.sum() or 1
    centre = area @ (a + b + c) / 3
    moments = sum((points.T * area) @ points for points in (a, b, c, a + b + c)) / 12 - np.outer(centre, centre)
    return np.linalg.eigh(moments)[1].T[::-1]


def sphere(axes: np.ndarray, step: float) -> np.ndarray:
    """Cameras every `step` degrees of longitude and latitude, in zigzag order from the top view: 2,592 for 5."""
    cameras = []
    for meridian, longitude in enumerate(np.radians(np.arange(0, 360, step))):
        outward = np.cos(longitude) * axes[0] + np.sin(longitude) * axes[1]
        for angle in np.radians(np.arange(0, 180, step))[:: -1 if meridian % 2 else 1]:
            cos, sin = np.cos(angle), np.sin(angle)
            cameras.append(camera(cos * axes[2] + sin * outward, sin * axes[2] - cos * outward))
    return np.array(cameras)


def zigzag(axes: np.ndarray, cameras: np.ndarray, step: float = 30) -> np.ndarray:
    """The order in which the path of `sphere` passes any other set of cameras."""
    x, y, z = axes @ -cameras[:, 2].T
    meridian = np.where(z > 0.999, 0, np.degrees(np.arctan2(y, x)) % 360 // step)
    return np.lexsort((np.where(meridian % 2, z, -z), meridian))


def content_change(frames: np.ndarray) -> np.ndarray:
    """SCC between every two of (n, h, w) line images: the mean distance from a pixel of one to the other's lines."""
    small = halve(frames)
    ink = small.reshape(len(frames), -1).astype(np.float32)
    sums = ink @ distance_to(small).reshape(len(frames), -1).T
    pixels = ink.sum(axis=1)
    return (sums + sums.T) / np.maximum(np.add.outer(pixels, pixels), 1)


def keyframes(change: np.ndarray) -> np.ndarray:
    """The first frame, and each that differs from all before it by a tenth of the greatest change from the first."""
    greatest = change[0].max()
    similar = change <= (max(greatest / 10, LEAST_CHANGE) if greatest > STILL else STILL)
    covered = np.zeros(len(change), bool)
    kept = []
    for frame in range(len(change)):
        if not covered[frame]:
            kept.append(frame)
            covered |= similar[frame]
    return np.array(kept)


def exemplars(distances: np.ndarray, cost: float) -> np.ndarray:
    """The points that affinity propagation picks, where each costs as much as this distance to one would."""
    packages.require("sklearn")
    from sklearn.cluster import affinity_propagation

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="sklearn")  # Exemplars that have not settled serve as well.
        chosen, _ = affinity_propagation(
            -distances, preference=-cost, damping=0.6, convergence_iter=6, max_iter=60, random_state=0
        )
    return np.asarray(chosen, int) if len(chosen) else np.arange(len(distances))


def representatives(frames: np.ndarray, opening: int = 0) -> np.ndarray:
    """The indices of the representative few among a video's frames. Keyframes among the `opening` ones all stay."""
    change = content_change(frames)
    keys = keyframes(change)
    if len(keys) <= 2:
        return keys
    among = change[np.ix_(keys, keys)]
    chosen = exemplars(among, float(np.quantile(among[np.triu_indices(len(keys), 1)], PREFERENCE)))
    return np.union1d(keys[chosen], keys[keys < opening])
