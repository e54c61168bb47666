"""The views that Zhang 2019 compares, and the choice of candidates among them (2.1).

Departures. The 60 light-field views are 20 directions in 3 rolls. Opposite silhouettes are mirror images and the
histograms ignore roll and mirroring, so 10 are distinct. They miss a part's own axes by 21 degrees, so those 3 are
added. The 2D-3D alignment that picks 20% of the views is only cited in the paper; a signature of the silhouette that
ignores roll and mirroring stands in for it.
"""

import numpy as np

from sketchretrieval.render.views import camera

CANDIDATES = 0.2
_SECTORS = 32
_HARMONICS = 8


def _directions() -> np.ndarray:
    golden = (1 + 5**0.5) / 2
    cube = [(1, y, z) for y in (1, -1) for z in (1, -1)]
    rest = [np.roll((0, 1 / golden, sign * golden), shift) for sign in (1, -1) for shift in range(3)]
    return np.array([*np.eye(3), *cube, *rest])


CAMERAS = np.array([camera(direction, (0, 0, 1)) for direction in _directions()])


def signature(region: np.ndarray) -> np.ndarray:
    """How a region's area is spread around its centre: the magnitudes of the first harmonics, as uint8."""
    y, x = np.divmod(np.flatnonzero(region), region.shape[1])
    angle = np.arctan2(y - y.mean(), x - x.mean())
    sectors = np.bincount(((angle / (2 * np.pi) + 0.5) * _SECTORS).astype(int) % _SECTORS, minlength=_SECTORS)
    return np.rint(255 * np.abs(np.fft.rfft(sectors)[1 : _HARMONICS + 1]) / len(x)).astype(np.uint8)


def candidates(query: np.ndarray, signatures: np.ndarray) -> np.ndarray:
    """For (..., views, n) signatures, the indices of the 20% of the views that are most like the query's."""
    apart = np.abs(signatures.astype(np.int16) - query).sum(axis=-1)
    return np.argsort(apart, axis=-1, kind="stable")[..., : round(CANDIDATES * signatures.shape[-2])]
