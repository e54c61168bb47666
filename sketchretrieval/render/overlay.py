"""Two shapes laid over each other: at one scale, and turned to lie alike."""

import numpy as np
import scipy

from sketchretrieval.render import lines, preview
from sketchretrieval.render.model import Model
from sketchretrieval.render.symmetry import RIGHT_ANGLES
from sketchretrieval.sketch.frame import MARGIN

_SAMPLES = 400


def overlay(first: preview.Arrays, second: preview.Arrays, camera: np.ndarray, size: int) -> np.ndarray:
    """Their line images (2, size, size) about one centre. `camera` is the first one's."""
    models = preview.load(first), preview.load(second)
    points = [model.vertices / np.linalg.norm(model.placement[0, :3]) for model in models]
    cameras = camera, camera @ _closest_turn(*points)
    extents = [np.ptp(own @ view[:2].T, axis=0).max() for own, view in zip(points, cameras, strict=True)]
    drawn = zip(models, cameras, extents, strict=True)
    return np.array([_centred(model, view, extent / max(extents), size) for model, view, extent in drawn])


def _closest_turn(fixed: np.ndarray, moving: np.ndarray) -> np.ndarray:
    tree, sample = scipy.spatial.KDTree(fixed), moving[:: len(moving) // _SAMPLES + 1]
    return min(RIGHT_ANGLES, key=lambda turn: round(tree.query(sample @ turn.T)[0].mean(), 3))


def _centred(model: Model, camera: np.ndarray, share: float, size: int) -> np.ndarray:
    margin = round((1 - max(share, 0.1)) * (size - 2 * MARGIN) / 2)
    return np.pad(lines.draw(model, camera.astype(np.float32), size - 2 * margin), margin)
