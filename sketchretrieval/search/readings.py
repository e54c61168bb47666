"""A sketch as the search reads it: as drawn, a little tilted either way, and each of those in eight orientations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sketchretrieval.describe import encoder, orientation
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.measures import loops
from sketchretrieval.describe.network import TURNED
from sketchretrieval.parts import Pose
from sketchretrieval.search.align import soften
from sketchretrieval.sketch.clean import main_tilt
from sketchretrieval.sketch.figures import GAP, boxes, figures
from sketchretrieval.sketch.frame import TURNS, frame_points, tilt_matrix, turn_matrix
from sketchretrieval.sketch.sketch import Sketch

Strokes = Sequence[np.ndarray]

_TILT = np.radians(17)
_SQUARE = np.radians(4)  # A drawing that leans less is only read as it lies.
_LINE = 3  # Pixels across a line on a canvas.
_MOST_VIEWS = 4
_LEAST_VIEW = 0.1  # Of the main figure's length.
_IN_LINE = 0.7  # The least overlap of two views that are projected from each other.
_TURNS = np.array([turn_matrix(turn) for turn in range(TURNS)])


class Readings(NamedTuple):
    """Arrays with a row for each reading. Row `r` is the sketch in orientation `r % TURNS`."""

    codes: np.ndarray
    maps: np.ndarray
    fields: np.ndarray  # Softened.
    loops: np.ndarray
    sides: np.ndarray  # Width and height, in the sketch's unit.
    tilts: np.ndarray
    trimmed: np.ndarray  # Whether strokes that stand apart were left out.
    inner: float  # The share of the main figure's ink that lies inside the outline.
    images: np.ndarray  # Only of the rows that are not turned.

    def pose(self, row: int, reading: int) -> Pose:
        return Pose(int(row), int(reading) % TURNS, float(self.tilts[reading]))


class Drawing(NamedTuple):
    """The readings of a sketch, and those of each further view of the part that stands beside its main figure."""

    readings: Readings
    others: list[Readings]
    depth: float | None  # Of the main figure, where a view in line with it shows that.
    unit: float | None


def read(sketch: Sketch) -> Drawing:
    strokes = sketch.strokes
    main, *rest = figures(strokes) if _has_gap(strokes) else [strokes]
    others, depth = _further_views(main, rest, sketch.unit is not None)
    lean, tilts = main_tilt(main), [0.0]
    if sketch.shaded:
        tilts = np.radians(range(-30, 60, 15)).tolist()
    elif not others and abs(lean) > _SQUARE:
        tilts += [_TILT, -_TILT]
    ways: list[tuple[Strokes, float]] = [(strokes, tilt) for tilt in tilts] + [(main, 0.0)] * bool(rest)
    # What has a real size is measured along its own sides, so even a slight lean counts.
    if not sketch.shaded and abs(lean) > (0.01 if sketch.unit else 1.5 * _TILT):
        ways.append((main if others else strokes, lean))
    return Drawing(_read(ways, len(strokes)), [_read([(view, 0.0)], len(view)) for view in others], depth, sketch.unit)


def _has_gap(strokes: Strokes) -> bool:
    """Whether a blank band runs across or down the drawing. Most have none, and need not be taken apart."""
    low, high = (np.sort(corners, axis=0) for corners in boxes(strokes))
    return bool((low[1:] - high[:-1] > GAP * (high[-1] - low[0]).max()).any())


def _further_views(main: Strokes, rest: Sequence[Strokes], ruled: bool) -> tuple[list[Strokes], float | None]:
    """The figures that could be other views, and not words or marks; and the depth that the first in line shows."""
    if not rest:
        return [], None
    points = [np.concatenate(figure) for figure in (main, *rest)]
    low, high = np.array([[one.min(axis=0), one.max(axis=0)] for one in points]).swapaxes(0, 1)
    sides = high - low
    overlap = (np.minimum(high, high[0]) - np.maximum(low, low[0])) / (np.maximum(sides, sides[0]) + 1e-30)
    in_line = [i for i in range(1, len(points)) if overlap[i].max() > _IN_LINE and sides[i].all()]
    depth = float(sides[in_line[0], overlap[in_line[0]].argmin()]) if in_line else None
    large = [i for i in range(1, len(points)) if sides[i].max() > _LEAST_VIEW * sides[0].max() and sides[i].all()]
    views = list(dict.fromkeys(in_line + large)) if in_line or ruled else []
    return [rest[i - 1] for i in views[: _MOST_VIEWS - 1]], depth


def _read(ways: Sequence[tuple[Strokes, float]], whole: int) -> Readings:
    """Each of `ways` is some of a drawing's `whole` number of strokes, and a tilt."""
    lines = [(np.concatenate(kept) @ tilt_matrix(tilt).T, np.cumsum([*map(len, kept)])) for kept, tilt in ways]
    images, count = np.array([frame_points(*line) for line in lines]), TURNS * len(ways)
    grey, found = canvases(images), loops(images).repeat(TURNS, axis=0)
    fields, trimmed = orientation.fields(grey), np.array([len(kept) < whole for kept, _ in ways])
    found[..., :2] = found[..., :2] @ np.tile(_TURNS.swapaxes(1, 2), (len(ways), 1, 1))
    return Readings(
        codes=encoder.encode(grey)[:, TURNED].reshape(count, -1),
        maps=orientation.turned_maps(fields).reshape(count, -1),
        fields=orientation.all_turned(soften(fields)).reshape(-1, *fields.shape[1:]),
        loops=found,
        sides=np.concatenate([abs(_TURNS) @ np.ptp(points, axis=0) for points, _ in lines]),
        tilts=np.repeat([tilt for _, tilt in ways], TURNS),
        trimmed=trimmed.repeat(TURNS),
        inner=_inner(grey[trimmed.argmax()]),
        images=images,
    )


def _inner(grey: np.ndarray) -> float:
    """The share of a canvas's ink that has another line on all four sides of it."""
    inked, places = grey > 0.25, np.arange(len(grey))
    inside = np.ones_like(inked)
    for axis, place in enumerate((places[:, None], places)):
        before, after = (lines.argmax(axis=axis, keepdims=True) for lines in (inked, np.flip(inked, axis)))
        inside &= (place >= before + _LINE) & (place < len(places) - after - _LINE)
    return float(grey[inside].sum() / grey.sum())
