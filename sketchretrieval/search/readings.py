"""A sketch as the search reads it: as drawn, a little tilted either way, and each of those in eight orientations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sketchretrieval.describe import encoder, orientation
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.network import TURNED
from sketchretrieval.describe.traits import looks
from sketchretrieval.search.align import soften
from sketchretrieval.sketch.clean import main_figure, main_tilt
from sketchretrieval.sketch.frame import TURNS, frame_points, tilt_matrix

_TILT = np.radians(17)
_LINE = 3  # Pixels across a line on a canvas.


class Readings(NamedTuple):
    """Arrays with a row for each reading. Row `r` is the sketch in orientation `r % TURNS`."""

    codes: np.ndarray
    maps: np.ndarray
    fields: np.ndarray  # Softened.
    looks: np.ndarray  # As `describe.traits.looks` gives them.
    tilts: np.ndarray
    trimmed: np.ndarray  # Whether strokes that stand apart were left out.
    inner: float  # The share of the ink, as drawn, that lies inside the outline.


def read(strokes: Sequence[np.ndarray]) -> Readings:
    figure = main_figure(strokes)
    ways = [(strokes, 0.0), (strokes, _TILT), (strokes, -_TILT)]
    if len(figure) < len(strokes):
        ways.append((figure, 0.0))
    if abs(tilt := main_tilt(figure)) > 1.5 * _TILT:
        ways.append((strokes, tilt))
    images = np.array(
        [frame_points(np.concatenate(kept) @ tilt_matrix(tilt).T, np.cumsum([*map(len, kept)])) for kept, tilt in ways]
    )
    grey = canvases(images)
    fields = orientation.fields(grey)
    turned_looks = looks(images).repeat(TURNS, axis=0)
    turned_looks[1::2, 0] *= -1
    return Readings(
        codes=encoder.encode(grey)[:, TURNED].reshape(len(turned_looks), -1),
        maps=orientation.turned_maps(fields).reshape(len(turned_looks), -1),
        fields=orientation.all_turned(soften(fields)).reshape(-1, *fields.shape[1:]),
        looks=turned_looks,
        tilts=np.repeat([tilt for _, tilt in ways], TURNS),
        trimmed=np.repeat([kept is not strokes for kept, _ in ways], TURNS),
        inner=_inner(grey[0]),
    )


def _inner(grey: np.ndarray) -> float:
    """The share of a canvas's ink that has another line on all four sides of it."""
    inked, places = grey > 0.25, np.arange(len(grey))
    inside = np.ones_like(inked)
    for axis, place in enumerate((places[:, None], places)):
        before, after = (lines.argmax(axis=axis, keepdims=True) for lines in (inked, np.flip(inked, axis)))
        inside &= (place >= before + _LINE) & (place < len(places) - after - _LINE)
    return float(grey[inside].sum() / grey.sum())
