"""The grey image that the encoder and the orientation map read."""

import numpy as np

CANVAS = 96
_BORDER = 5
_STRETCH = 0.35
_MOST_STRETCH = 1.9


def canvases(images: np.ndarray) -> np.ndarray:
    """(n, h, w) line images as (n, CANVAS, CANVAS) ink from 0 to 1.

    The ink fills the canvas, and its short side is stretched part of the way to its long one: people get proportions
    wrong, and slender parts would otherwise use few pixels.
    """
    count, height, width = images.shape
    ink = np.flatnonzero(images)
    row = ink // width  # Of all the images' rows.
    column = ink + (row // height - row) * width  # Likewise.
    inked = np.zeros((2, count * max(height, width)), bool)
    inked[0, column] = inked[1, row] = True
    spans = [
        _span(marks[: count * side].reshape(count, side)) for marks, side in zip(inked, (width, height), strict=True)
    ]
    low, high = np.array(spans).transpose(1, 0, 2)[..., None]
    sides = np.maximum(high - low, 1)
    long = sides.max(axis=0)
    scales = (CANVAS - 1 - 2 * _BORDER) / long * np.minimum((long / sides) ** _STRETCH, _MOST_STRETCH)
    (right, x), (lower, y) = (
        np.modf(((np.arange(side) - middle) * scale + (CANVAS - 1) / 2).astype(np.float32))
        for side, middle, scale in zip((width, height), (low + high) / 2, scales, strict=True)
    )
    # Each pixel of ink is shared among the four that it falls between.
    weight = 1.3 * np.sqrt(scales.prod(axis=0), dtype=np.float32)
    at = ((y.astype(int) + CANVAS * np.arange(count)[:, None]) * CANVAS).take(row) + x.astype(int).take(column)
    grey, right = np.zeros(count * CANVAS**2, np.float32), right.take(column)
    for start, share in ((0, 1 - lower), (CANVAS, lower)):
        both = (weight * share).take(row)
        np.add.at(grey[start:], at, both - both * right)
        np.add.at(grey[start + 1 :], at, both * right)
    return grey.clip(0, 1, out=grey).reshape(count, CANVAS, CANVAS)


def _span(inked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return inked.argmax(axis=1), inked.shape[1] - 1 - inked[:, ::-1].argmax(axis=1)
