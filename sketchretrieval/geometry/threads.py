"""Screw sizes, and how well a hole suits each."""

from typing import NamedTuple

import numpy as np

# Diameter, coarse pitch, tap drill, and the close, normal and loose clearance holes of ISO 273 or ASME B18.2.8.
_METRIC = [
    (1.6, 0.35, 1.25, 1.7, 1.8, 2.0),
    (2, 0.4, 1.6, 2.2, 2.4, 2.6),
    (2.5, 0.45, 2.05, 2.7, 2.9, 3.1),
    (3, 0.5, 2.5, 3.2, 3.4, 3.6),
    (3.5, 0.6, 2.9, 3.7, 3.9, 4.2),
    (4, 0.7, 3.3, 4.3, 4.5, 4.8),
    (5, 0.8, 4.2, 5.3, 5.5, 5.8),
    (6, 1, 5, 6.4, 6.6, 7),
    (8, 1.25, 6.8, 8.4, 9, 10),
    (10, 1.5, 8.5, 10.5, 11, 12),
    (12, 1.75, 10.2, 13, 13.5, 14.5),
    (14, 2, 12, 15, 15.5, 16.5),
    (16, 2, 14, 17, 17.5, 18.5),
    (18, 2.5, 15.5, 19, 20, 21),
    (20, 2.5, 17.5, 21, 22, 24),
    (22, 2.5, 19.5, 23, 24, 26),
    (24, 3, 21, 25, 26, 28),
    (27, 3, 24, 28, 30, 32),
    (30, 3.5, 26.5, 31, 33, 35),
    (36, 4, 32, 37, 39, 42),
    (42, 4.5, 37.5, 43, 45, 48),
    (48, 5, 43, 50, 52, 56),
    (56, 5.5, 50.5, 58, 62, 66),
    (64, 6, 58, 66, 70, 74),
]
_INCH = [
    (0.112, 1 / 40, 0.089, 0.120, 0.128, 0.144),
    (0.164, 1 / 32, 0.136, 0.180, 0.196, 0.213),
    (0.190, 1 / 24, 0.1495, 0.206, 0.221, 0.238),
    (0.25, 1 / 20, 0.201, 0.266, 0.281, 0.297),
    (0.3125, 1 / 18, 0.257, 0.328, 0.344, 0.359),
    (0.375, 1 / 16, 0.3125, 0.391, 0.406, 0.422),
    (0.5, 1 / 13, 0.4219, 0.531, 0.562, 0.609),
]
_SIZES = np.array(sorted([*_METRIC, *(tuple(25.4 * size for size in row) for row in _INCH)]))
_EXACT = 0.021


class Suit(NamedTuple):
    """For each shank, how a hole takes it."""

    clear: np.ndarray  # From 0, if it does not pass or rattles, to 1 in its normal clearance hole.
    nominal: np.ndarray  # The hole has the shank's own diameter: a pin's, or a thread drawn at full size.
    tapped: np.ndarray  # The hole is the core of its thread.
    drilled: np.ndarray  # And is exactly its tap drill.


def suit(shanks: np.ndarray, hole: float | np.ndarray) -> Suit:
    """A modelled thread may be a little under its size."""
    sizes = _SIZES[np.searchsorted((_SIZES[1:, 0] + _SIZES[:-1, 0]) / 2, shanks)].T
    known = (shanks > 0.96 * sizes[0]) & (shanks < sizes[0] + _EXACT)
    full, pitch, drill, close, normal, loose = np.where(known, sizes, np.nan)
    ratio = hole / np.maximum(shanks, 1e-3)
    other = np.where((ratio > 0.999) & (ratio < 1.3), 0.9 - 0.6 * np.abs(ratio - 1.09), 0)
    metric = np.abs(full * 10 - np.rint(full * 10)) + (np.rint(full * 10) % 5 != 0) * (full > 2) < 1e-6
    standard = [np.abs(size - hole) < _EXACT for size in (normal, close, loose)]
    clear = np.select(standard, [1.0, 0.97, 0.91], other) * np.where(metric, 1, 0.96)
    nominal = (np.abs(shanks - hole) < _EXACT) | (np.abs(full - hole) < _EXACT)
    tapped = (hole > full - 1.23 * pitch - _EXACT) & (hole < full - pitch + 0.11)
    return Suit(clear, nominal, tapped, np.abs(drill - hole) < _EXACT)
