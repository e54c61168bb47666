"""Thinning to lines one pixel wide (Guo and Hall 1989, algorithm A1).

scikit-image has this, but cannot be imported beside FreeCAD, whose own `lazy_loader` hides the one that it needs.
"""

import numpy as np

_AROUND = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))  # Anticlockwise from the right.


def _removable() -> list[np.ndarray]:
    """For each of the two passes, whether a pixel goes, by the byte that its neighbours spell."""
    x = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(bool)
    sides, corners, next_sides = x[::2], x[1::2], np.roll(x[::2], -1, axis=0)
    pairs = np.minimum((sides | corners).sum(axis=0), (corners | next_sides).sum(axis=0))
    simple = ((~sides & (corners | next_sides)).sum(axis=0) == 1) & (pairs >= 2) & (pairs <= 3)
    return [simple & ~((x[1 + k] | x[2 + k] | ~x[(7 + k) % 8]) & x[k]) for k in (0, 4)]


_REMOVABLE = _removable()


def thin(ink: np.ndarray) -> np.ndarray:
    """The middle of a boolean image's lines, with the same pieces and holes."""
    padded = np.pad(np.asarray(ink, bool), 1)
    flat = padded.ravel()
    steps = np.array(_AROUND) @ (padded.shape[1], 1)
    pixels, before = np.flatnonzero(flat), -1
    while len(pixels) != before:
        before = len(pixels)
        for removable in _REMOVABLE:
            going = removable[np.packbits(flat[pixels[:, None] + steps].ravel(), bitorder="little")]
            flat[pixels[going]] = False
            pixels = pixels[~going]
    return flat.reshape(padded.shape)[1:-1, 1:-1]
