"""What a user's choices say about the next one. Designers use the same parts again, and draw them the same way.

A choice holds only a part, a time and the strokes. All that is derived from those lives here, in memory.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import log1p, tanh
from typing import NamedTuple

import numpy as np

from sketchretrieval.describe import encoder
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.search.index import Choice, Index
from sketchretrieval.search.readings import Readings
from sketchretrieval.sketch.frame import SIZE, frame

_ODDS = 5.0  # How much likelier than an unused part one fresh use makes a part.
_MOST = 5.0  # Logits, so that the best loved part still yields to a drawing of another.
_HALF_LIFE = 120 * 86_400
_LASTING = 0.3  # The share of a use that never fades.
_IN_PROJECT = 2.0  # Fresh uses.
_PARTS, _SKETCHES = 500, 200  # The most used, and the latest.
_FAMILIAR, _SAME = 0.78, 0.86  # Cosines between two sketches' codes.


class _Habits(NamedTuple):
    history: Sequence[Choice]
    uses: list[tuple[str, float]]
    drawn: list[tuple[str, bytes]]  # A part, and the line image that led to it.


_latest = _Habits((), [], [])


def favour(index: Index, history: Sequence[Choice], project: Sequence[int] = ()) -> dict[int, float]:
    """The logit that a shape gains for how often and how lately it was chosen, and for being in the open project."""
    uses = defaultdict(float, dict.fromkeys(project, _IN_PROJECT))
    for key, amount in _habits(history).uses:
        for shape in index.shapes_of(key):
            uses[shape] += amount
    return {shape: _MOST * tanh(log1p(_ODDS * amount) / _MOST) for shape, amount in uses.items()}


def recall(index: Index, history: Sequence[Choice], readings: Readings) -> tuple[Sequence[int], float]:
    """The shapes last chosen for a drawing like this one, and from 0 to 1 how sure it is the same drawing."""
    if not (drawn := _habits(history).drawn):
        return (), 0.0
    cosines = (np.array([_code(image) for _, image in drawn]) @ readings.codes.T).max(axis=1)
    last = np.flatnonzero(cosines >= cosines.max() - 0.03)[-1]
    sureness = float(np.clip((cosines[last] - _FAMILIAR) / (_SAME - _FAMILIAR), 0, 1))
    return index.shapes_of(drawn[last][0]) if sureness else (), sureness


def _habits(history: Sequence[Choice]) -> _Habits:
    """For a history, oldest choice first. The last answer is kept, since it is asked after every stroke."""
    global _latest
    if not history:
        return _Habits(history, [], [])
    habits = _latest
    if habits.history is not history:
        now, uses = time.time(), defaultdict[str, float](float)
        for choice in history:
            uses[choice.key] += _LASTING + (1 - _LASTING) * 0.5 ** (max(now - choice.time, 0) / _HALF_LIFE)
        sketches = [(choice.key, choice.sketch) for choice in history if choice.sketch][-_SKETCHES:]
        drawn = [(key, frame(sketch.strokes).tobytes()) for key, sketch in sketches]
        habits = _latest = _Habits(history, sorted(uses.items(), key=lambda use: -use[1])[:_PARTS], drawn)
    return habits


@lru_cache(2 * _SKETCHES)
def _code(image: bytes) -> np.ndarray:
    return encoder.encode(canvases(np.frombuffer(image, bool).reshape(1, SIZE, SIZE)))[0]
