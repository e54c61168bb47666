"""A part's drawing for the tests of every format, and what it means to read as it."""

import numpy as np
from scipy.spatial import KDTree

from sketchretrieval.sketch.lines import bounds, length, sampled


def circle(x, y, radius):
    turn = np.linspace(0, 2 * np.pi, 41) % (2 * np.pi)
    return np.column_stack([x + radius * np.cos(turn), y + radius * np.sin(turn)])


def box(left, top, right, bottom):
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)], float)


OUTLINE = np.array([(0, 0), (120, 0), (120, 50), (95, 80), (0, 80), (0, 0)], float)
PLATE = [OUTLINE, box(60, 15, 105, 40), circle(28, 40, 16), *(circle(x, y, 4) for x in (10, 80) for y in (8, 70))]


def likeness(strokes, wanted):
    """With both fitted to their boxes: the share of each within 1.5% of the other, and the ratio of their lengths."""
    fitted = []
    for drawing in (strokes, wanted):
        corners = bounds(drawing)
        fitted.append([(stroke - corners.mean(axis=0)) / np.ptp(corners, axis=0).max() for stroke in drawing])
    one, other = (sampled(drawing, 0.002).points for drawing in fitted)
    near = min((KDTree(a).query(b)[0] < 0.015).mean() for a, b in ((one, other), (other, one)))
    return near, sum(map(length, fitted[0])) / sum(map(length, fitted[1]))


def assert_reads_as(sketch, wanted):
    near, ratio = likeness(sketch.strokes, wanted)
    assert near > 0.95 and 0.9 < ratio < 1.1, (near, ratio)
