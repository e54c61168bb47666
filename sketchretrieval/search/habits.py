"""What a user's choices say about how they draw."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sketchretrieval.describe import encoder
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.network import DIMENSIONS
from sketchretrieval.search import weights
from sketchretrieval.search.index import Choice
from sketchretrieval.search.readings import Readings
from sketchretrieval.sketch.frame import frame
from sketchretrieval.sketch.sketch import Sketch

_FAMILIAR, _SAME = 0.78, 0.86  # Cosines between two sketches' codes.


class Habits(NamedTuple):
    weights: weights.Weights
    codes: np.ndarray
    keys: list[str]

    def recall(self, readings: Readings) -> tuple[str, float]:
        """The part last chosen for a drawing like this one, and from 0 to 1 how sure it is the same drawing."""
        if not self.keys:
            return "", 0.0
        cosines = (self.codes @ readings.codes.T).max(axis=1)
        last = np.flatnonzero(cosines >= cosines.max() - 0.03)[-1]
        return self.keys[last], float(np.clip((cosines[last] - _FAMILIAR) / (_SAME - _FAMILIAR), 0, 1))


_known: tuple[Sequence[Choice], Habits] = (), Habits(weights.DEFAULT, np.zeros((0, DIMENSIONS), np.float32), [])
_NONE = _known[1]


def of(history: Sequence[Choice]) -> Habits:
    """What a history, oldest choice first, teaches. The last answer is kept, since it is asked after every stroke."""
    global _known
    if not history:
        return _NONE
    known = _known
    if known[0] is not history:
        drawn = [(choice.sketch, choice.key) for choice in history if choice.sketch]
        codes = np.array([_code(sketch) for sketch, _ in drawn])
        known = _known = history, Habits(weights.DEFAULT, codes, [key for _, key in drawn])
    return known[1]


def _code(sketch: Sketch) -> np.ndarray:
    return encoder.encode(canvases(frame(sketch.strokes)[None]))[0]
