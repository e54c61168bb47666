"""The skeleton strength map of a region, and its critical points (Zhang 2019, 2.2.1 to 2.2.3).

Departures. Eq. 1 is masked to the region, since it is also 1 outside. Eq. 3 diverges as printed; it is gradient vector
flow, u_t = mu lap(u) - (u - fx)(fx^2 + fy^2). The flux of eq. 5 is negative on the axis, so the strength is
max(0, -flux). Non-maximal suppression lets a pixel tie with one of its two neighbours, and looks across the ridge along
the nearest of four directions; diagonal ridges come out two pixels wide, and are thinned.
"""

from typing import NamedTuple

import numpy as np
import scipy

from sketchretrieval.render.distance import distance_to
from sketchretrieval.sketch.thin import thin

SIGMA = 1.0
MU = 0.2
STEPS = 4
FLOOR = 0.05  # Weaker maxima are the pixel grid's.
SLOPE = 0.85  # So are those where the distance still rises this steeply.

_ACROSS = ((0, 1), (1, 1), (1, 0), (1, -1))
_AROUND = (*_ACROSS, *((-y, -x) for y, x in _ACROSS))


class Stages(NamedTuple):
    """Arrays shaped like the (n, h, w) regions."""

    radius: np.ndarray  # The distance transform: the radius of the largest disc at each pixel.
    slope: np.ndarray  # |grad G * dt|, which is 1 - f of eq. 1.
    strength: np.ndarray  # Eq. 5.
    ridge: np.ndarray  # The strength's maxima.
    critical: np.ndarray


def stages(regions: np.ndarray) -> Stages:
    """Every stage for (n, h, w) boolean regions that do not touch the border."""
    radius = distance_to(~regions)
    signed = radius - distance_to(regions) + ~regions
    slope = np.hypot(*_gradient(scipy.ndimage.gaussian_filter(signed, (0, SIGMA, SIGMA), truncate=2.5)))
    u, v = _diffuse(*_gradient(np.where(regions, 1 - slope, np.float32(0))))
    inflow = np.stack([_inflow(u, v, y, x) for y, x in _ACROSS])
    strength = np.maximum(inflow.sum(axis=0), 0) * regions
    maxima = _suppress(strength, inflow) & (slope < SLOPE)
    ridge = thin(maxima.reshape(-1, maxima.shape[-1])).reshape(maxima.shape)
    return Stages(radius, slope, strength, ridge, _critical(ridge, slope, radius))


def _shifted(images: np.ndarray, y: int, x: int) -> np.ndarray:
    """The neighbour at (y, x) of each pixel. Borders wrap around, where there is nothing to see."""
    return np.roll(images.ravel(), -(y * images.shape[-1] + x)).reshape(images.shape)


def _gradient(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (_shifted(images, 0, 1) - _shifted(images, 0, -1)) / 2, (
        _shifted(images, 1, 0) - _shifted(images, -1, 0)
    ) / 2


def _diffuse(fx: np.ndarray, fy: np.ndarray) -> np.ndarray:
    """Eq. 3 by finite differences, from the field of eq. 2."""
    field = start = np.stack([fx, fy])
    hold = fx * fx + fy * fy
    keep, pull = 1 - 4 * MU - hold, start * hold
    for _ in range(STEPS):
        field = keep * field + pull + MU * sum(_shifted(field, y, x) for y, x in _AROUND[::2])
    return field


def _inflow(u: np.ndarray, v: np.ndarray, y: int, x: int) -> np.ndarray:
    """What two opposite neighbours add to eq. 5."""
    along = (u * x + v * y) / float(np.hypot(x, y))
    return _shifted(along, -y, -x) - _shifted(along, y, x)


def _suppress(strength: np.ndarray, inflow: np.ndarray) -> np.ndarray:
    pixels = np.flatnonzero(strength > FLOOR)
    steps = np.array(_ACROSS) @ (strength.shape[-1], 1)
    step = steps[(inflow.reshape(4, -1)[:, pixels] / np.hypot(*np.array(_ACROSS).T)[:, None]).argmax(axis=0)]
    flat = strength.ravel()
    ridge = np.zeros(strength.shape, bool)
    ridge.flat[pixels] = (flat[pixels] > flat[pixels - step]) & (flat[pixels] >= flat[pixels + step])
    return ridge


def _critical(ridge: np.ndarray, slope: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Each piece's ends and its point of least slope, and the centre of each region's largest disc."""
    critical = ridge & (sum(_shifted(ridge, y, x).view(np.uint8) for y, x in _AROUND) <= 1)
    pieces, _ = scipy.ndimage.label(ridge.reshape(-1, ridge.shape[-1]), np.ones((3, 3)))
    pixels = np.flatnonzero(ridge)
    pixels = pixels[np.argsort(slope.flat[pixels], kind="stable")]
    critical.flat[pixels[np.unique(pieces.flat[pixels], return_index=True)[1]]] = True
    centres = (radius - slope / 2).reshape(len(ridge), -1).argmax(axis=1)
    critical.reshape(len(ridge), -1)[np.arange(len(ridge)), centres] = True
    return critical & (radius > 0)
