"""The lines that a person would draw, found in a z-buffer (Liu 2013, section IV).

Silhouettes, occluding contours and sharp edges are jumps between neighbouring pixels. Liu adds suggestive contours and
apparent ridges and gives no thresholds; here both take their image-space forms, valleys of n.v and ridges of the
screen-space change of the smooth normal. Facets and seams get no line, since the smooth normal does not jump there.
"""

import numpy as np
from numba import njit

from sketchretrieval.render.model import Model
from sketchretrieval.render.raster import DEPTH, EMPTY, FACING, NORMAL, SLOPE, WIRE, Raster, project, rasterise
from sketchretrieval.sketch.frame import SIZE

SUGGESTIVE, RIDGE, SHARP, OCCLUDING, SILHOUETTE = range(1, 6)

_STEP = 0.45  # Pixels of depth that two faces' slopes cannot explain.
_SHARP = 0.45  # Change of the unit normal from one pixel to the next.
_RIDGE = 0.085  # The same, averaged over the window.
_VALLEY = 0.06  # Rise of n.v on either side.
_WINDOW = 3


def draw(model: Model, camera: np.ndarray, size: int = SIZE, framed: bool = True) -> np.ndarray:
    """A boolean line image with hidden lines removed."""
    return classify(_raster(model, camera, size, framed)) > 0


def hidden(model: Model, camera: np.ndarray, size: int = SIZE) -> np.ndarray:
    """The lines of the faces that look away from the eye: bores and pockets, which a draughtsman would dash."""
    away = model.normals[:, 0] @ camera[2] > 0
    return draw(model._replace(faces=model.faces[away], normals=model.normals[away]), camera, size)


def silhouette(model: Model, camera: np.ndarray, size: int = SIZE) -> np.ndarray:
    """The pixels that the model covers."""
    return _raster(model, camera, size, True).face != EMPTY


def classify(raster: Raster) -> np.ndarray:
    """Each pixel's kind of line, from SUGGESTIVE to SILHOUETTE, or 0."""
    return _classify(raster.face.ravel(), raster.surface.reshape(-1, 7), len(raster.face)).reshape(raster.face.shape)


def _raster(model: Model, camera: np.ndarray, size: int, framed: bool) -> Raster:
    return rasterise(model, project(model, camera, size, framed), camera[2], size)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _classify(face: np.ndarray, surface: np.ndarray, size: int) -> np.ndarray:
    count = size * size
    kinds = np.zeros(count, np.uint8)
    # Per axis, how far the normal turns from a pixel to the next; a large negative where the surface breaks or ends.
    bend = np.zeros((2, count + (_WINDOW + 4) * size), np.float32)
    for p in range(size, count - size):
        here = face[np.uint32(p)]
        if here == EMPTY:
            continue
        if here == WIRE:
            if max(face[p - 1], face[p + 1], face[p - size], face[p + size]) < 0:
                kinds[p] = SILHOUETTE
            continue
        i = np.uint32(p)
        for axis in range(2):
            stride = size if axis else 1
            j, before = np.uint32(p + stride), np.uint32(p - stride)
            if face[before] < 0:
                kinds[i], bend[axis, before] = SILHOUETTE, -1e3
            if face[j] < 0:
                kinds[i], bend[axis, i] = SILHOUETTE, -1e3
                continue
            x, y = surface[i, NORMAL] - surface[j, NORMAL], surface[i, NORMAL + 1] - surface[j, NORMAL + 1]
            z = surface[i, NORMAL + 2] - surface[j, NORMAL + 2]
            bend[axis, i] = np.sqrt(x * x + y * y + z * z)
            if face[j] != here:
                rise = surface[j, DEPTH] - surface[i, DEPTH]
                one, other = surface[i, SLOPE + axis], surface[j, SLOPE + axis]
                if rise > max(one, other) + _STEP or rise < min(one, other) - _STEP:
                    nearer = i if rise > 0 else j
                    kinds[nearer], bend[axis, i] = max(kinds[nearer], OCCLUDING), -1e3

    for p in range((_WINDOW + 1) * size, count):
        for axis in range(2):
            turn = bend[axis, np.uint32(p)]
            if turn < 0.03 or kinds[p]:
                continue
            stride = size if axis else 1
            last, following = abs(bend[axis, p - stride]), abs(bend[axis, p + stride])
            if turn > _SHARP and turn > last and turn >= following:
                kinds[p] = SHARP
                continue
            mean = mean_before = mean_after = np.float32(0)
            peak = turn
            for k in range(-_WINDOW, _WINDOW + 1):
                q, weight = p + k * stride, np.float32((_WINDOW + 1 - abs(k)) / (_WINDOW + 1) ** 2)
                mean += weight * bend[axis, np.uint32(q)]
                mean_before += weight * bend[axis, np.uint32(q - stride)]
                mean_after += weight * bend[axis, np.uint32(q + stride)]
                peak = max(peak, bend[axis, np.uint32(q)])
            if min(mean_before, mean_after) < 0 or peak > _SHARP or turn < 0.7 * bend[1 - axis, p]:
                continue
            flanks = bend[axis, p - (_WINDOW + 1) * stride] + bend[axis, p + (_WINDOW + 1) * stride]
            if mean > _RIDGE and mean > mean_before and mean >= mean_after and mean > 0.8 * flanks:
                kinds[p] = RIDGE
                continue
            facing = surface[p, FACING]
            if facing < 0.5 and facing < surface[p - stride, FACING] and facing <= surface[p + stride, FACING]:
                sides = min(surface[p - _WINDOW * stride, FACING], surface[p + _WINDOW * stride, FACING])
                if sides > facing + _VALLEY:
                    kinds[p] = SUGGESTIVE
    return kinds
