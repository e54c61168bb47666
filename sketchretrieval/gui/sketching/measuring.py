"""What a number that is typed on a stroke measures: a circle's diameter, or the straight run under the pointer."""

from itertools import pairwise
from typing import NamedTuple

from sketchretrieval.gui.sketching.ink import distance
from sketchretrieval.service.drawing import Drawing, Stroke, bounds

ROUND = 0.1  # A circle's points lie within this share of its radius from it, on average.
STRAIGHT = 0.03  # Of a stroke's size: a lesser bulge is the hand's, and no corner.


class Span(NamedTuple):
    stroke: Stroke
    start: complex
    end: complex
    diameter: bool = False


def span_at(drawing: Drawing, point: complex) -> Span | None:
    """The span of the stroke that is nearest to a point."""
    strokes = [stroke for stroke in drawing if len(set(stroke)) > 1]
    if not strokes:
        return None
    stroke = min(strokes, key=lambda stroke: min(distance(point, *piece) for piece in pairwise(stroke)))
    centre, extent = bounds(stroke)
    corners = _corners(stroke, STRAIGHT * abs(extent))
    radius = (extent.real + extent.imag) / 4
    wobble = sum(abs(abs(at - centre) / radius - 1) for at in stroke) / len(stroke)
    if abs(stroke[0] - stroke[-1]) < radius and len(corners) > 7 and wobble < ROUND:
        return Span(stroke, centre - radius, centre + radius, diameter=True)
    runs = [run for run in pairwise(corners) if run[0] != run[1]]
    return Span(stroke, *min(runs, key=lambda run: distance(point, *run)))


def _corners(stroke: Stroke, slack: float) -> list[complex]:
    """Douglas and Peucker's simplification."""
    at = max(range(len(stroke)), key=lambda at: distance(stroke[at], stroke[0], stroke[-1]))
    if distance(stroke[at], stroke[0], stroke[-1]) <= slack:
        return [stroke[0], stroke[-1]]
    return _corners(stroke[: at + 1], slack)[:-1] + _corners(stroke[at:], slack)
