"""The evidence that a view, in some orientation, is what a sketch shows: one number a cue."""

from typing import NamedTuple

import numpy as np

from sketchretrieval.describe import network, orientation
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.traits import ASPECT, BREADTH, COPIES, INK, KIND, RICHNESS, UP
from sketchretrieval.describe.views import SCALE
from sketchretrieval.render.views import KIND_NAMES
from sketchretrieval.search.align import align, soften
from sketchretrieval.search.index import Index
from sketchretrieval.search.readings import Readings
from sketchretrieval.sketch.frame import TURNS, turn_matrix
from sketchretrieval.sketch.stack import taken

ALIGNED = ("sketch explained", "view explained")
_TYPICAL = 0.8  # Of a match's cosines, which count from here.
_BATCH = 16  # Keeps the canvases in the processor's cache.
_UPWARDS = np.array([turn_matrix(turn) @ (0, -1) for turn in range(TURNS)], np.float32)


class Views(NamedTuple):
    """The views of some shapes, end to end."""

    shapes: np.ndarray
    rows: np.ndarray  # Within the shape's record.
    codes: np.ndarray
    maps: np.ndarray
    traits: np.ndarray

    @classmethod
    def of(cls, index: Index, shapes: np.ndarray) -> "Views":
        tables = [index.array(shape, "views") for shape in shapes]
        vectors = np.multiply(np.concatenate(tables), 1 / SCALE, dtype=np.float32)
        return cls(
            np.repeat(shapes, [len(table) for table in tables]),
            np.concatenate([np.arange(len(table)) for table in tables]),
            vectors[:, : network.DIMENSIONS],
            vectors[:, network.DIMENSIONS :],
            np.concatenate([index.array(shape, "traits") for shape in shapes]).astype(np.float32),
        )


def quick(views: Views, readings: Readings) -> dict[str, np.ndarray]:
    """The cues that cost little, each broadcastable to (readings, views)."""
    traits, turns = np.ascontiguousarray(views.traits.T), np.arange(len(readings.tilts)) % TURNS
    drawn = readings.looks.astype(np.float32)
    squatter = (traits[ASPECT] - drawn[:, :1]) * np.tanh(4 * traits[ASPECT])
    plainer = traits[INK] - drawn[:, 1:]
    return {
        "constant": np.ones(1, np.float32),
        "encoder": readings.codes @ views.codes.T - _TYPICAL,
        "orientation": readings.maps @ views.maps.T - _TYPICAL,
        "upright": _UPWARDS[turns] @ traits[UP] > 0.8,
        "mirrored": turns[:, None] >= 4,
        "tilted": readings.tilts[:, None] != 0,
        "trimmed": readings.trimmed[:, None],
        "inner lines": np.full(1, readings.inner, np.float32),
        "squatter": np.clip(squatter, 0, 1),
        "slimmer": np.clip(-squatter, 0, 1),
        "plainer": np.clip(plainer, 0, 1.5),
        "busier": np.clip(-plainer, 0, 1.5),
        "broad": np.maximum(traits[BREADTH], -2),
        "rich": np.maximum(traits[RICHNESS], -1.5),
        "common": traits[COPIES],
        **{name: traits[KIND] == kind for kind, name in enumerate(KIND_NAMES)},
    }


def aligned(index: Index, shapes: np.ndarray, rows: np.ndarray, fields: np.ndarray) -> dict[str, np.ndarray]:
    """The cues that need each view's lines, for views and the fields of the readings that they are paired with."""
    lines = taken((index.array(shape, "lines"), row) for shape, row in zip(shapes, rows, strict=True))
    fits = [
        align(fields[i : i + _BATCH], soften(orientation.fields(canvases(lines[i : i + _BATCH]))))
        for i in range(0, len(lines), _BATCH)
    ]
    return dict(zip(ALIGNED, np.concatenate(fits).T - _TYPICAL, strict=True))
