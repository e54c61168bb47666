"""A drawing as polylines, whatever it was read from."""

from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from itertools import islice
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from sketchretrieval import packages
from sketchretrieval.errors import InputError
from sketchretrieval.sketch import files

MAX_POINTS = 200_000
MAX_COORDINATE = 1e15


class Sketch:
    """Strokes in drawing order, each (n, 2) with x to the right and y down, in any unit.

    `unit` is the millimetres to one unit of the strokes, where the drawing has a real size.
    `shaded` says that they were traced from a picture of a shaded 3D view.
    Empty strokes are dropped. Raises `InputError` for what cannot be searched for: a blank, a dot, too many points.
    """

    def __init__(self, strokes: Iterable[ArrayLike], unit: float | None = None, shaded: bool = False) -> None:
        if unit is not None and not 0 < unit < np.inf:
            raise InputError("the sketch's unit must be a positive number of millimetres")
        self.unit, self.shaded = unit, shaded
        self.strokes = tuple(points for points in map(_points, strokes) if len(points))
        if not self.strokes:
            raise InputError("the sketch is blank")
        points = np.concatenate(self.strokes)
        if len(points) > MAX_POINTS:
            raise InputError(f"the sketch has {len(points):,} points; the limit is {MAX_POINTS:,}")
        if not (np.abs(points) < MAX_COORDINATE).all():
            raise InputError("the sketch has a coordinate that is missing, infinite or out of range")
        if np.ptp(points, axis=0).max() <= 1e-12 * max(1.0, np.abs(points).max()):
            raise InputError("the sketch is a single dot; draw the part's outline")

    @classmethod
    def load(cls, path: str | PathLike[str], page: int | None = None) -> "Sketch":
        """The one drawing in a file. `page`, from 1, chooses among the pages of a PDF or the layouts of a DXF."""
        with files.naming(path):
            first, *others = islice(_sketches(files.read(path), files.format_of(path), page), 2)
            if others:
                raise InputError("holds several drawings where one was expected")
        return first

    @classmethod
    def load_all(cls, path: str | PathLike[str], page: int | None = None) -> list["Sketch"]:
        """Every drawing in a file, in order."""
        with files.naming(path):
            return list(_sketches(files.read(path), files.format_of(path), page))

    @classmethod
    def from_bytes(cls, data: bytes, suffix: str = ".png") -> "Sketch":
        """The first drawing in the bytes of a file. Any picture's suffix serves for every kind of picture."""
        return next(_sketches(data, files.FORMATS[suffix]))

    @classmethod
    def from_json(cls, drawing: object) -> "Sketch":
        """A drawing in Quick, Draw!'s form, `[[xs, ys], ...]`; a third list of times is ignored."""
        if not isinstance(drawing, list) or not all(map(_is_stroke, drawing)):
            raise InputError("a drawing must be a list of strokes, each [xs, ys] with as many xs as ys")
        return cls(_numbers(stroke[:2]).T for stroke in drawing)

    def to_json(self) -> list[list[list[float]]]:
        """The strokes in the form that `from_json` reads."""
        return [stroke.T.tolist() for stroke in self.strokes]


def _sketches(data: bytes, form: files.Format, page: int | None = None) -> Iterator[Sketch]:
    packages.require(*form.packages)
    return import_module(f"sketchretrieval.sketch.{form.reader}").sketches(data, page)


def _is_stroke(stroke: object) -> bool:
    if not isinstance(stroke, list) or len(stroke) < 2:
        return False
    xs, ys = stroke[:2]
    # A longer stroke is a list of [x, y] pairs, which must not be read as xs and ys.
    return isinstance(xs, list) and isinstance(ys, list) and len(xs) == len(ys) and len(stroke) <= 3


def _numbers(values: ArrayLike | Sequence[object]) -> np.ndarray:
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError("a stroke holds something other than numbers") from error


def _points(stroke: ArrayLike) -> np.ndarray:
    points = _numbers(stroke)
    if points.size and (points.ndim != 2 or points.shape[1] != 2):
        raise InputError("a stroke must be a list of (x, y) points")
    return points.reshape(-1, 2)
