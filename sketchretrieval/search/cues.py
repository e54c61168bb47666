"""The evidence that a view, in some orientation, is what a sketch shows: one number a cue."""

from typing import NamedTuple

import numpy as np

from sketchretrieval.describe import network, orientation
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.measures import shared_loops
from sketchretrieval.describe.traits import BREADTH, COPIES, KIND, RICHNESS, UP
from sketchretrieval.describe.views import SCALE
from sketchretrieval.render.views import KIND_NAMES
from sketchretrieval.search.align import align, soften
from sketchretrieval.search.exact import same_lines
from sketchretrieval.search.index import Index
from sketchretrieval.search.readings import Readings
from sketchretrieval.sketch.frame import TURNS, orient, runs, turn_matrix
from sketchretrieval.sketch.stack import taken

Place = tuple[int, int]  # A shape and one of its views.

ALIGNED = ("sketch explained", "view explained")
LOOPS = ("loops in both", "loops only drawn", "loops only seen")
HABITUAL = ("upright", "mirrored", "broad", "rich", "common")  # Whether people draw a view, not whether it fits.
_TYPICAL = 0.8  # Of a match's cosines, which count from here.
_CLOSELY = 0.88  # Lines that align worse than this do not lie on each other.
_KEPT = 3000  # Fields, of 14 kB each.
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
        tables = [index.array(shape, "views") for shape in shapes.tolist()]
        vectors = np.multiply(np.concatenate(tables), 1 / SCALE, dtype=np.float32)
        owners, rows = runs(np.array([len(table) for table in tables]))
        return cls(
            shapes[owners],
            rows,
            vectors[:, : network.DIMENSIONS],
            vectors[:, network.DIMENSIONS :],
            np.concatenate([index.array(shape, "traits") for shape in shapes.tolist()]).astype(np.float32),
        )

    def array(self, index: Index, name: str) -> np.ndarray:
        """A further array of the records that has a row for each view."""
        return np.concatenate([index.array(shape, name) for shape in self.shapes[self.rows == 0].tolist()])


def quick(views: Views, readings: Readings) -> dict[str, np.ndarray]:
    """The cues that cost little, each broadcastable to (readings, views)."""
    traits, turns = np.ascontiguousarray(views.traits.T), np.arange(len(readings.tilts)) % TURNS
    return {
        "constant": np.ones(1, np.float32),
        "encoder": readings.codes @ views.codes.T - _TYPICAL,
        "orientation": readings.maps @ views.maps.T - _TYPICAL,
        "upright": _UPWARDS[turns] @ traits[UP] > 0.8,
        "mirrored": turns[:, None] >= 4,
        "tilted": readings.tilts[:, None] != 0,
        "trimmed": readings.trimmed[:, None],
        "inner lines": np.full(1, readings.inner, np.float32),
        "broad": np.maximum(traits[BREADTH], -2),
        "rich": np.maximum(traits[RICHNESS], -1.5),
        "common": traits[COPIES],
        **{name: traits[KIND] == kind for kind, name in enumerate(KIND_NAMES)},
    }


def close(
    index: Index, shapes: np.ndarray, rows: np.ndarray, readings: Readings, reading: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The cues that need each view's lines, for views paired with readings; and the logit for lines that coincide."""
    places = list(zip(shapes.tolist(), rows.tolist(), strict=True))
    fits, traced = align(readings.fields[reading], _stored_fields(index, places)), np.zeros(len(places))
    if len(alike := np.flatnonzero(fits.min(axis=1) > _CLOSELY)):
        drawn = np.array([orient(readings.images[row // TURNS], row % TURNS) for row in reading[alike]])
        traced[alike] = same_lines(drawn, _lines(index, [places[i] for i in alike]))
    loops = shared_loops(readings.loops[reading], np.array([index.array(shape, "loops")[row] for shape, row in places]))
    return dict(zip(ALIGNED + LOOPS, [*fits.T - _TYPICAL, *np.log1p(loops)], strict=True)), traced


def softened(lines: np.ndarray) -> np.ndarray:
    """The fields of line images, as `align` takes them."""
    return soften(orientation.fields(canvases(lines)))


def _stored_fields(index: Index, places: list[Place]) -> np.ndarray:
    """The latest are kept, since each stroke asks for much the same views as the one before."""
    kept: dict[Place, np.ndarray] = index.once("fields", dict)
    found = {place: field for place in places if (field := kept.get(place)) is not None}
    if missing := [place for place in places if place not in found]:
        found |= zip(missing, softened(_lines(index, missing)), strict=True)
        if len(kept) > _KEPT:
            kept.clear()
        kept.update(found)
    return np.array([found[place] for place in places])


def _lines(index: Index, places: list[Place]) -> np.ndarray:
    return taken((index.array(shape, "lines"), row) for shape, row in places)
