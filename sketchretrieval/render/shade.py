"""Pictures of an indexed part, lying as the sketch that it matched."""

import numpy as np

from sketchretrieval.parts import Pose
from sketchretrieval.render import lines, preview
from sketchretrieval.render.preview import Arrays
from sketchretrieval.render.raster import EMPTY, WIRE, project, rasterise
from sketchretrieval.render.views import CORNER
from sketchretrieval.sketch.frame import SIZE, fit, tilt_matrix, turn_matrix

_STEEL = (176, 194, 216)
_LIGHT = np.array([-0.35, -0.6, 0.72], np.float32)


def resting_pose(array: Arrays) -> Pose:
    """A three-quarter pose, for a part that is shown without having matched a drawing."""
    return Pose(int(np.argmax(array("kinds") == CORNER)))


def is_flipped(array: Arrays, pose: Pose) -> bool:
    """Whether pictures show the sketch's mirror image, left for right. A handed part is never shown mirrored."""
    return pose.turn >= 4 and not array("symmetric")[0]


def thumbnail(array: Arrays, pose: Pose, size: int, spin: tuple[float, float] = (0.0, 0.0)) -> np.ndarray:
    """A shaded (size, size, 4) RGBA picture. `spin` turns the part by radians to the right and down."""
    model, camera = preview.load(array), _camera(array, pose, spin)
    raster = rasterise(model, project(model, camera, 2 * size), camera, 2 * size)
    covered, dark = raster.face != EMPTY, (raster.face == WIRE) | (lines.classify(raster) >= lines.SHARP)
    lit = (0.6 + 0.55 * np.tensordot(_LIGHT, raster.normal, 1)).clip(0.49, 1.15)
    # Four pixels of the raster make one of the picture.
    rows = np.array([np.where(dark, np.float32(0.2), lit) * covered, covered, dark], np.float32)
    rows = rows[:, ::2] + rows[:, 1::2]
    total, count, edges = rows[..., ::2] + rows[..., 1::2]
    grey = total / count.clip(1) * (1 - edges.clip(max=1) / 4)
    return np.dstack([*(grey * tint for tint in _STEEL), (96 * count).clip(max=255)]).astype(np.uint8)


def matched_lines(array: Arrays, pose: Pose, size: int = SIZE) -> np.ndarray:
    """The line image that goes with `thumbnail`."""
    return lines.draw(preview.load(array), _camera(array, pose), size)


def locate(array: Arrays, pose: Pose, points: np.ndarray, spin: tuple[float, float] = (0.0, 0.0)) -> np.ndarray:
    """Where (n, 3) points, in the millimetres of the part's file, fall on its thumbnail, from 0 to 1."""
    across = _camera(array, pose, spin)[:2].T
    scale, offset = fit(preview.load(array).vertices @ across)
    placement = array("placement")
    return ((points @ placement[:, :3].T + placement[:, 3]) @ across * scale + offset + 0.5) / SIZE


def to_picture(array: Arrays, pose: Pose) -> np.ndarray:
    """The 2 x 2 matrix from the stored view's coordinates to the picture's."""
    flip = turn_matrix(4 * is_flipped(array, pose))
    return flip @ tilt_matrix(-pose.tilt) @ turn_matrix(pose.turn).T


def _camera(array: Arrays, pose: Pose, spin: tuple[float, float] = (0.0, 0.0)) -> np.ndarray:
    camera = array("cameras")[pose.view].astype(float)
    camera[:2] = to_picture(array, pose) @ camera[:2]
    for axis, angle in enumerate(spin):
        if angle:
            # An oblique projection is no rigid view, so a part that is turned gets square axes first.
            left, _, right = np.linalg.svd(camera)
            camera = left @ right
            camera[[axis, 2]] = tilt_matrix(angle) @ camera[[axis, 2]]
    return camera
