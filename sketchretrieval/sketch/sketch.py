"""A drawing as polylines, whatever it was read from."""

from collections.abc import Iterable
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike


class Sketch:
    """Strokes in drawing order, each (n, 2) with x to the right and y down, in any unit."""

    def __init__(self, strokes: Iterable[ArrayLike]) -> None:
        self.strokes = tuple(np.asarray(stroke, dtype=np.float64).reshape(-1, 2) for stroke in strokes)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Sketch":
        raise NotImplementedError
