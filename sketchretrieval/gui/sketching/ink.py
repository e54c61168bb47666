"""Edits to the strokes on the canvas."""

import cmath
import math
from collections.abc import Iterator
from itertools import groupby, pairwise

from sketchretrieval.service.drawing import Drawing, Stroke, bounds

SNAP_STEP = math.radians(15)
SNAP_REACH = math.radians(4)
CIRCLE_POINTS = 64


class Ink:
    """A drawing with its undo history."""

    def __init__(self) -> None:
        self.drawing: Drawing = ()
        self.past: list[Drawing] = []
        self.future: list[Drawing] = []

    def set(self, drawing: Drawing) -> None:
        if drawing != self.drawing:
            self.past.append(self.drawing)
            self.future.clear()
            self.drawing = drawing

    def undo(self) -> None:
        if self.past:
            self.future.append(self.drawing)
            self.drawing = self.past.pop()

    def redo(self) -> None:
        if self.future:
            self.past.append(self.drawing)
            self.drawing = self.future.pop()


def straighten(stroke: Stroke) -> Stroke:
    """What a gesture with Shift means: a circle if it curls back towards its start, otherwise a line."""
    start, chord = stroke[0], stroke[-1] - stroke[0]
    centre, extent = bounds(stroke)
    short, long = sorted((extent.real, extent.imag))
    if abs(chord) < 0.7 * long and short > 0.5 * long:
        radius = (short + long) / 4
        return tuple(centre + cmath.rect(radius, math.tau * i / CIRCLE_POINTS) for i in range(CIRCLE_POINTS + 1))
    angle = cmath.phase(chord)
    snapped = round(angle / SNAP_STEP) * SNAP_STEP
    return start, start + cmath.rect(abs(chord), snapped if abs(snapped - angle) < SNAP_REACH else angle)


def erase(drawing: Drawing, start: complex, end: complex, radius: float) -> Drawing:
    """The drawing without the ink that a round eraser meets on its way from `start` to `end`."""
    path = end - start

    def rubbed(point: complex) -> bool:
        return distance(point, start, end) < radius

    kept: list[Stroke] = []
    for stroke in drawing:
        centre, extent = bounds(stroke)
        near = abs(centre - start) < abs(extent) / 2 + abs(path) + radius
        runs = [(gone, tuple(run)) for gone, run in groupby(_dense(stroke, radius / 3), rubbed)] if near else []
        if any(gone for gone, _ in runs):
            kept += [run for gone, run in runs if not gone and len(run) > 1]
        else:
            kept.append(stroke)
    return tuple(kept)


def distance(point: complex, start: complex, end: complex) -> float:
    """From a point to a piece of line."""
    along = min(max(((point - start) / (end - start)).real, 0), 1) if end != start else 0
    return abs(point - start - along * (end - start))


def _dense(stroke: Stroke, step: float) -> Iterator[complex]:
    yield stroke[0]
    for start, end in pairwise(stroke):
        count = math.ceil(abs(end - start) / step)
        yield from (start + (end - start) * (i + 1) / count for i in range(count))
