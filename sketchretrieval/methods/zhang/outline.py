"""The region inside a drawing's outer boundary (Zhang 2019, 2.2, step 1).

Departure. A sketch's outline has gaps, which the paper does not mention. They are closed with the smallest of a few
discs that leaves little of the ink hanging outside the region.
"""

import numpy as np
import scipy

from sketchretrieval.render.distance import distance_to, halve
from sketchretrieval.sketch.frame import SIZE

SIDE = SIZE // 2
_GAPS = (1.5, 3.0, 5.0, 8.0, 12.0)  # Radii, in pixels of the region.
_HANGING = 0.15
_ROOM = 14


def enclosed(image: np.ndarray) -> np.ndarray:
    """The (SIDE, SIDE) region of a line image or silhouette whose boundary is closed: its largest piece, filled."""
    ink = halve(image)
    ink[SIDE // 2, SIDE // 2] |= not ink.any()
    return _largest(_filled(ink))


def closed(image: np.ndarray) -> np.ndarray:
    """The same for a sketch, whose boundary may have gaps."""
    ink = np.pad(halve(image), _ROOM)
    away = distance_to(ink)
    for radius in _GAPS:
        region = _largest(distance_to(~_filled(away <= radius)) > radius)
        body = distance_to(~region) >= 2
        if (distance_to(body)[ink] > 3).mean() <= _HANGING:
            break
    return region[_ROOM:-_ROOM, _ROOM:-_ROOM]


def _filled(ink: np.ndarray) -> np.ndarray:
    spaces, _ = scipy.ndimage.label(~ink)
    return spaces != spaces[0, 0]


def _largest(region: np.ndarray) -> np.ndarray:
    pieces, count = scipy.ndimage.label(region, np.ones((3, 3)))
    return region if count < 2 else pieces == 1 + np.bincount(pieces.ravel())[1:].argmax()
