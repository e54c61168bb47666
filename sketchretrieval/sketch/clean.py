"""How far a sketch is tilted on its page."""

from collections.abc import Sequence

import numpy as np

_CHORD = 0.06
_BINS = 90


def main_tilt(strokes: Sequence[np.ndarray]) -> float:
    """The turn, in radians, that would bring the drawing's main direction square to the page."""
    points = np.concatenate(strokes) @ (1, 1j)
    owner = np.repeat(np.arange(len(strokes)), [len(stroke) for stroke in strokes])
    steps = np.abs(np.diff(points, prepend=points[0])) * (np.diff(owner, prepend=0) == 0)
    run = np.cumsum(steps)
    # Chords, not steps: a mouse's steps only run in eight directions.
    chord = _CHORD * max(np.ptp(points.real), np.ptp(points.imag))
    earlier = np.maximum(np.searchsorted(run, run - chord) - 1, np.searchsorted(owner, owner))
    angles = np.angle(points - points[earlier])
    votes = np.bincount(np.rint(angles * 2 / np.pi * _BINS).astype(int) % _BINS, steps, _BINS)
    offsets = (np.arange(_BINS) + _BINS // 2) % _BINS - _BINS // 2
    votes = np.fft.irfft(np.fft.rfft(votes) * np.fft.rfft(np.exp(-0.5 * (offsets / 3.5) ** 2)))
    return float(-offsets[votes.argmax()] * np.pi / 2 / _BINS)
