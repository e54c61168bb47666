"""A drawing's arrowheads, and the scale that its dimensions give. Title blocks often state another."""

import re
from collections.abc import Sequence

import numpy as np

from sketchretrieval.sketch.lines import Line, Note, area, extent

_LONGEST = 0.035  # Of the sheet: an arrowhead.
_MOST = 1000
_SCALES = np.array([1, 2, 2.5, 3, 4, 5, 8, 10, 15, 20, 50, 100, 1 / 2, 1 / 3, 1 / 4, 1 / 5, 1 / 10, 1 / 20, 1.5, 2 / 3])
_LENGTH = re.compile(r"\s*(?:[Ø⌀∅ø]|%%[cC])?\s*(\d*[.,]?\d+)\s*(mm|[A-Za-z]{1,2}\d{1,2}\b.*|±.*)?\s*")


def arrow(line: Line, size: float) -> tuple[complex, complex] | None:
    """The tip of a small slender triangle, and the step to it from the middle of its base."""
    if not 3 <= len(line.points) <= 7 or not 0 < extent([line.points]).max() < _LONGEST * size:
        return None
    corners = np.unique(line.points @ (1, 1j))
    if len(corners) != 3:
        return None
    sides = np.abs(np.roll(corners, 1) - np.roll(corners, 2))
    (base, one, other), tip = np.sort(sides), corners[sides.argmin()]
    slender = base < 0.75 * one and other < 1.05 * one and abs(area(line.points)) > 0.03 * one**2
    return (tip, tip - (corners.sum() - tip) / 2) if slender else None


def spans(arrows: np.ndarray) -> np.ndarray:
    """The tips of each two arrows, given as (n, 2), that lie on one line and point opposite ways."""
    tips, steps = arrows[:_MOST].T
    ways = steps / np.abs(steps)
    offsets = (tips - tips[:, None]) / ways[:, None]
    paired = ((ways / ways[:, None]).real < -0.9995) & (
        np.abs(offsets.imag) < 0.1 * np.abs(steps) + 0.01 * np.abs(offsets)
    )
    return tips[np.argwhere(np.triu(paired & (np.abs(offsets) > 0)))]


def stated(text: str) -> float:
    """The length that a dimension's text gives, or 0."""
    return float(found[1].replace(",", ".")) if (found := _LENGTH.fullmatch(text)) else 0.0


def unit(measured: np.ndarray, notes: Sequence[Note], size: float, millimetre: float | None) -> float | None:
    """Millimetres of the part to one unit of the sheet, if the numbers beside the `measured` spans agree on it.

    `millimetre` is the length of one on the paper. Only a scale in common use tells millimetres from inches.
    """
    start, step = measured[:, 0], measured[:, 1] - measured[:, 0]
    votes = []
    for note in notes:
        if value := stated(note.text):
            place = (note.place @ (1, 1j) - start) / step * np.abs(step)
            beside = np.abs(place.real - np.abs(step) / 2) < np.abs(step) / 2 + 0.15 * size
            votes += (value / np.abs(step[beside & (np.abs(place.imag) < 0.025 * size)])).tolist()
    if not votes or not millimetre:
        return None
    options = np.concatenate([_SCALES, _SCALES / 25.4]) / millimetre
    counts = (np.abs(np.array(votes)[:, None] / options - 1) < 0.01).sum(axis=0)
    agreed = counts.max() >= (1 if len(votes) <= 2 else 2)
    return float(_SCALES[counts.argmax() % len(_SCALES)] / millimetre) if agreed else None
