"""Lines that remember their pen, and the measures of them that reading a sheet needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from sketchretrieval.sketch.figures import boxes

Colour = tuple[int, ...]

_MOST_SAMPLES = 1_000_000
_ALONG = np.linspace(0, 1, 11)[1:]
CUBIC = np.column_stack([(1 - _ALONG) ** 3, 3 * _ALONG * (1 - _ALONG) ** 2, 3 * _ALONG**2 * (1 - _ALONG), _ALONG**3])


class Line(NamedTuple):
    """An (n, 2) polyline with y down. `filled` marks the edge of a filled shape that no pen went round."""

    points: np.ndarray
    width: float = 0.0
    colour: Colour = (0, 0, 0)
    dashed: bool = False
    filled: bool = False


class Note(NamedTuple):
    """A piece of text, and a point in or beside it."""

    text: str
    place: np.ndarray


class Samples(NamedTuple):
    """Points at short steps along polylines, the index of the polyline of each, and which are its own corners."""

    points: np.ndarray
    owners: np.ndarray
    corners: np.ndarray


def points_of(lines: Sequence[Line]) -> list[np.ndarray]:
    return [line.points for line in lines]


def bounds(strokes: Sequence[np.ndarray]) -> np.ndarray:
    """The lowest and the highest corner of the box around all the strokes, as (2, 2)."""
    points = np.concatenate(strokes)
    return np.array([points.min(axis=0), points.max(axis=0)])


def extent(strokes: Sequence[np.ndarray]) -> np.ndarray:
    """The width and height of the box around all the strokes."""
    return np.ptp(bounds(strokes), axis=0)


def within(strokes: Sequence[np.ndarray], box: np.ndarray, slack: float = 0.0) -> np.ndarray:
    low, high = boxes(strokes)
    return ((low >= box[0] - slack) & (high <= box[1] + slack)).all(axis=1)


def length(stroke: np.ndarray) -> float:
    return float(np.abs(np.diff(stroke @ (1, 1j))).sum())


def is_straight(stroke: np.ndarray) -> bool:
    return length(stroke) < 1.01 * np.linalg.norm(stroke[-1] - stroke[0])


def is_closed(stroke: np.ndarray) -> bool:
    return bool(np.linalg.norm(stroke[-1] - stroke[0]) < 0.01 * length(stroke))


def area(ring: np.ndarray) -> float:
    """The area inside a ring, with a sign for the way round."""
    x, y = (ring - ring[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def are_holes(strokes: Sequence[np.ndarray], side: float) -> bool:
    """Whether strokes are only the openings of a plate with that shorter side, and no drawing in their own right."""
    if not strokes or not all(map(is_closed, strokes)):
        return not strokes
    low, high = boxes(strokes)
    sizes, centres = (high - low).max(axis=1), (low + high) / 2
    largest = sizes.argmax()
    inside = within(strokes, bounds([strokes[largest]])) & (sizes < 0.95 * sizes[largest])
    if sizes[largest] > 0.5 * side:
        return not inside.any() and abs(area(strokes[largest])) > 0.98 * length(strokes[largest]) ** 2 / (4 * np.pi)
    return bool((np.abs(centres[inside] - centres[largest]) < 0.02 * sizes[largest]).all())  # A counterbore.


def sampled(strokes: Sequence[np.ndarray], step: float) -> Samples:
    """No two samples are more than `step` apart, unless that would take over a million."""
    points = np.concatenate(strokes)
    owners = np.repeat(np.arange(len(strokes)), [len(stroke) for stroke in strokes])
    moves = np.diff(points, axis=0, append=points[-1:]) * (np.diff(owners, append=-1) == 0)[:, None]
    lengths = np.hypot(*moves.T)
    counts = (lengths / max(step, lengths.sum() / _MOST_SAMPLES)).astype(int) + 1
    source = np.repeat(np.arange(len(points)), counts)
    shares = (np.arange(len(source)) - (np.cumsum(counts) - counts)[source]) / counts[source]
    return Samples(points[source] + shares[:, None] * moves[source], owners[source], shares == 0)


def anchored(strokes: Sequence[np.ndarray], reach: float) -> np.ndarray:
    """Which strokes are left once those with a loose end are taken away, again and again. Outlines stay."""
    points, owners, _ = sampled(strokes, reach)
    ends = np.array([stroke[end] for stroke in strokes for end in (0, -1)])
    distances, nearest = KDTree(points).query(ends, 24, distance_upper_bound=reach)
    rows, columns = np.nonzero(np.isfinite(distances))
    touched = owners[nearest[rows, columns]]
    other = touched != rows // 2
    touches = sparse.csr_array((np.ones(other.sum()), (rows[other], touched[other])), (len(ends), len(strokes)))
    closed = np.array([is_closed(stroke) for stroke in strokes])
    kept, before = np.ones(len(strokes), bool), 0
    while before != (before := kept.sum()):
        kept &= closed | (touches @ kept > 0).reshape(-1, 2).all(axis=1)
    return kept
