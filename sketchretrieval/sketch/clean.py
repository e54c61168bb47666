"""Other readings of a sketch: without what stands beside the part, and straightened."""

from collections.abc import Sequence

import numpy as np

from sketchretrieval.sketch.figures import boxes

_TOUCH = 0.03  # Strokes this close, as a share of the drawing's size, belong together.
_CHORD = 0.06
_BINS = 90


def main_figure(strokes: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The strokes that gather round the largest one. A word, a dimension or a second view that stands apart is left."""
    low, high = boxes(strokes)
    gap = _TOUCH * (high.max(axis=0) - low.min(axis=0)).max()
    inside = np.arange(len(strokes)) == (high - low + gap).prod(axis=1).argmax()
    for _ in range(50):
        touching = ((low <= high[inside].max(axis=0) + gap) & (high >= low[inside].min(axis=0) - gap)).all(axis=1)
        if touching.sum() == inside.sum():
            break
        inside = touching
    return [stroke for stroke, kept in zip(strokes, inside, strict=True) if kept]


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
