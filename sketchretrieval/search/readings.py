"""A sketch as the search reads it: as drawn, a little tilted either way, and each of those in eight orientations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sketchretrieval.describe import encoder, orientation
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.network import TURNED
from sketchretrieval.describe.traits import looks
from sketchretrieval.sketch.clean import main_figure, main_tilt
from sketchretrieval.sketch.frame import TURNS, frame_points, tilt_matrix

_TILT = np.radians(17)


class Readings(NamedTuple):
    """Arrays with a row for each reading. Row `r` is the sketch in orientation `r % TURNS`."""

    codes: np.ndarray
    maps: np.ndarray
    fields: np.ndarray
    looks: np.ndarray  # As `describe.traits.looks` gives them.
    tilts: np.ndarray
    trimmed: np.ndarray  # Whether strokes that stand apart were left out.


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
        fields=orientation.all_turned(fields).reshape(-1, *fields.shape[1:]),
        looks=turned_looks,
        tilts=np.repeat([tilt for _, tilt in ways], TURNS),
        trimmed=np.repeat([kept is not strokes for kept, _ in ways], TURNS),
    )
