"""The lines that a person would draw, found in a z-buffer (Liu 2013, section IV).

Silhouettes, occluding contours and sharp edges are jumps between neighbouring pixels. Liu adds suggestive contours and
apparent ridges and gives no thresholds; here both take their image-space forms, valleys of n.v and ridges of the
screen-space change of the smooth normal. Facets and seams get no line, since the smooth normal does not jump there.
"""

from collections.abc import Callable

import numpy as np

from sketchretrieval.render.model import Model, areas, unit
from sketchretrieval.render.raster import EMPTY, WIRE, Raster, project, rasterise
from sketchretrieval.render.views import camera
from sketchretrieval.sketch.frame import SIZE

SUGGESTIVE, RIDGE, SHARP, OCCLUDING, SILHOUETTE = range(1, 6)

_STEP = 0.45  # Pixels of depth that two faces' slopes cannot explain.
_SHARP = 0.45  # Change of the unit normal from one pixel to the next.
_RIDGE = 0.085  # The same, averaged over the window.
_VALLEY = 0.06  # Rise of n.v on either side.
_WINDOW = 3
_BREAK = np.float32(-1e3)
_PIXELS = 35_000  # In a batch of views, which then stays in the processor's cache.
_AROUND = np.array([camera(corner, (0, 0, 1)) for corner in ((3, 4, 5), (3, -4, -5), (-3, 4, -5), (-3, -4, 5))])


def draw(model: Model, cameras: np.ndarray, size: int = SIZE) -> np.ndarray:
    """Boolean line images (..., size, size) with hidden lines removed. Many cameras at once take less time."""
    return _images(model, cameras, size, _visible(model, cameras), classify)


def hidden(model: Model, cameras: np.ndarray, size: int = SIZE) -> np.ndarray:
    """The lines of the faces that look away from the eye: bores and pockets, which a draughtsman would dash."""
    return _images(model, cameras, size, cameras[..., 2, :] @ model.normals[:, 0].T > 0, classify)


def silhouette(model: Model, cameras: np.ndarray, size: int = SIZE) -> np.ndarray:
    """The pixels that the model covers."""
    return _images(model, cameras, size, _visible(model, cameras), lambda raster: raster.face != EMPTY)


def classify(raster: Raster) -> np.ndarray:
    """Each pixel's kind of line, from SUGGESTIVE to SILHOUETTE, or 0.

    The views lie flat, so that a neighbour is an offset; what wraps round is their blank border.
    """
    face, depth, normal = raster.face.ravel(), raster.depth.ravel(), raster.normal.reshape(3, -1)
    strides, covered = (1, raster.face.shape[-1]), face >= 0
    suggestive, ridge, sharp, nearer, near = np.zeros((5, len(face)), bool)
    # Per axis, how far the normal turns from a pixel to the next; _BREAK where the surface breaks or ends.
    bends = np.zeros((2, len(face)), np.float32)
    inside = covered.copy()
    for stride, slope, bend in zip(strides, raster.slope.reshape(2, -1), bends, strict=True):
        here, there = slice(-stride), slice(stride, None)
        change = normal[:, here] - normal[:, there]
        change *= change
        np.sqrt(change[0] + change[1] + change[2], out=bend[here])
        rise = depth[there] - depth[here]
        one, other = rise - slope[here], rise - slope[there]
        falls, climbs = (one > _STEP) & (other > _STEP), (one < -_STEP) & (other < -_STEP)
        np.copyto(bend[here], _BREAK, where=falls | climbs)
        for side, opposite, jump in ((here, there, falls), (there, here, climbs)):
            nearer[side] |= jump
            near[side] |= covered[opposite]
            inside[side] &= covered[opposite]
    for stride, bend, across in zip(strides, bends, bends[::-1], strict=True):
        turn = np.abs(bend)
        sharp[stride:-stride] |= (bend[stride:-stride] > _SHARP) & _peaks(turn, stride)
        ridges, valleys = _soft_lines(bend, across, normal[2], stride)
        ridge[ridges] = suggestive[valleys] = True
    kinds = np.zeros(len(face), np.uint8)
    for kind, found in enumerate((suggestive, ridge, sharp, nearer, (covered ^ inside) | (face == WIRE) & ~near), 1):
        np.maximum(kinds, found.view(np.uint8) * np.uint8(kind), out=kinds)
    return kinds.reshape(raster.face.shape)


def _soft_lines(bend: np.ndarray, across: np.ndarray, facing: np.ndarray, stride: int) -> tuple[np.ndarray, np.ndarray]:
    """The pixels of apparent ridges and of suggestive contours, as met along one axis."""
    total = bend
    for gap in (stride, stride, 2 * stride, 2 * stride):  # The window's weights: 1, 2, 3, 4, 3, 2, 1.
        total = total[:-gap] + total[gap:]
    edge, weight = (_WINDOW + 1) * stride, (_WINDOW + 1) ** 2
    ridges = _peaks(total, stride) & (total[stride:-stride] > _RIDGE * weight)
    valleys = _peaks(-facing[edge - stride : stride - edge], stride) & (facing[edge:-edge] < 0.5)
    found = np.flatnonzero((ridges | valleys) & (bend[edge:-edge] >= 0.03))
    at = found + edge
    window = bend[at + stride * np.arange(-_WINDOW - 1, _WINDOW + 2)[:, None]]
    gentle = (window.min(axis=0) >= 0) & (window[1:-1].max(axis=0) <= _SHARP) & (bend[at] >= 0.7 * across[at])
    ridges = ridges[found] & (total[found + stride] > 0.8 * weight * (window[0] + window[-1]))
    sides = np.minimum(facing[at - _WINDOW * stride], facing[at + _WINDOW * stride])
    return at[gentle & ridges], at[gentle & valleys[found] & (sides > facing[at] + _VALLEY)]


def _peaks(values: np.ndarray, stride: int) -> np.ndarray:
    """Whether each value but the outermost exceeds its two neighbours. Of two equals, the first counts."""
    rises = values[stride:] > values[:-stride]
    return rises[:-stride] > rises[stride:]


def _visible(model: Model, cameras: np.ndarray) -> np.ndarray:
    """The faces that each camera may see. For many views, it pays to find out whether any face shows its back."""
    outward = unit(areas(model.vertices, model.faces))
    visible = cameras[..., 2, :].astype(np.float32) @ outward.T < 1e-3
    if cameras.size > 2 * _AROUND.size:
        seen = rasterise(model, project(model, _AROUND, 48), _AROUND, 48).face
        view, y, x = np.nonzero(seen >= 0)
        if ((_AROUND[:, 2] @ outward.T)[view, seen[view, y, x]] > 0.05).sum() < 0.002 * len(view):
            return visible
    return np.ones_like(visible)


def _images(
    model: Model, cameras: np.ndarray, size: int, among: np.ndarray, ink: Callable[[Raster], np.ndarray]
) -> np.ndarray:
    """Each view is drawn lying on its long side, with others of its height, and with no blank rows."""
    images = np.zeros((*cameras.shape[:-2], size, size), bool)
    flat, cameras, among = images.reshape(-1, size, size), cameras.reshape(-1, 3, 3), among.reshape(-1, among.shape[-1])
    points = project(model, cameras, size)
    margins = points[:, :2].min(axis=2).astype(int) - 1
    tall, margins = margins[:, 0] > margins[:, 1], margins.max(axis=1)
    points[tall, :2] = points[tall, 1::-1]
    order = np.argsort(margins)
    while len(order):
        margin = int(margins[order[0]])
        batch, order = np.split(order, [_PIXELS // (size * (size - 2 * margin)) + 1])
        lying = points[batch] - np.array([[0], [margin], [0]], np.float32)
        drawn = ink(rasterise(model, lying, cameras[batch], size, size - 2 * margin, among[batch]))
        flat[batch, margin : size - margin] = drawn
    flat[tall] = flat[tall].swapaxes(1, 2)
    return images
