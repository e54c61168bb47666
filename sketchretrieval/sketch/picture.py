"""A picture file -> strokes."""

import io

import cv2
import numpy as np
from PIL import Image

from sketchretrieval.errors import InputError
from sketchretrieval.sketch.trace import trace


def strokes(data: bytes) -> list[np.ndarray]:
    try:
        grey = np.asarray(Image.open(io.BytesIO(data)).convert("L"))
    except OSError as error:
        raise InputError("not a picture") from error
    scale = 600 / max(grey.shape)
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA)
    _, ink = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    return trace(ink > 0, 4)
