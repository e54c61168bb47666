"""Small copies of line images, and their distance transforms, as both papers use them."""

import numpy as np
import scipy


def halve(images: np.ndarray) -> np.ndarray:
    """Boolean images (..., h, w) at half their size, with no line lost."""
    rows = images[..., ::2, :] | images[..., 1::2, :]
    return rows[..., ::2] | rows[..., 1::2]


def distance_to(images: np.ndarray) -> np.ndarray:
    """Each pixel's Euclidean distance to the nearest set pixel of its (..., n, n) image, or n if none is set."""
    size = images.shape[-1]
    distances = np.full(images.shape, size, np.float32)
    for image, distance in zip(images.reshape(-1, size, size), distances.reshape(-1, size, size), strict=True):
        if image.any():
            distance[:] = scipy.ndimage.distance_transform_edt(~image)
    return distances
