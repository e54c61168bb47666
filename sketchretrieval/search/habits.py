"""What a user's choices say about how they draw.

Each choice keeps the cues of the chosen part and of its rivals. Refitting the cues' weights to those learns the views,
detail and distortions that this user draws, and the cues that work for them. No cue names a part, so that carries over
to other parts and libraries. A choice also keeps its sketch's code, by which the same drawing is known again.
"""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from sketchretrieval.describe import encoder
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.network import DIMENSIONS
from sketchretrieval.render.views import KIND_NAMES
from sketchretrieval.search import weights
from sketchretrieval.search.cues import ALIGNED
from sketchretrieval.search.index import Choice, Index
from sketchretrieval.search.readings import Readings, read
from sketchretrieval.search.shortlist import CANDIDATES, nearest, shortlist
from sketchretrieval.sketch.frame import frame
from sketchretrieval.sketch.sketch import Sketch

# How far a weight may move. The choice of view is the clearest habit; looser bounds on the rest learn noise.
FREEDOM = dict.fromkeys(weights.DEFAULT, 0.3) | dict.fromkeys((*KIND_NAMES, "broad"), 0.7)
FREEDOM |= dict.fromkeys(("encoder", *ALIGNED), 1.0)
_RIVALS = 20
_LATEST = 200  # Choices that the weights are fitted to.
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


def observe(index: Index, sketch: Sketch, shape: int) -> dict[str, object]:
    """The evidence for a `Choice`, as JSON values."""
    readings = read(sketch.strokes)
    poses = shortlist(index, nearest(index, readings, CANDIDATES, None).shape, readings, np.array([shape]))
    wanted, order = poses.shapes == shape, np.argsort(-weights.weigh(poses.cues, weights.DEFAULT))
    kept = np.union1d(order[:_RIVALS], np.flatnonzero(wanted))
    return {
        "cues": {name: _text(cue[kept]) for name, cue in poses.cues.items()},
        "wanted": np.flatnonzero(wanted[kept]).tolist(),
        "encoder": encoder.VERSION,
        "code": _text(readings.codes[0]),
    }


def of(history: Sequence[Choice]) -> Habits:
    """What a history, oldest choice first, teaches. The last answer is kept, since it is asked after every stroke."""
    global _known
    if not history:
        return _NONE
    known = _known
    if known[0] is not history:
        examples = [example for choice in history[-_LATEST:] if (example := _example(choice.evidence))]
        fitted = weights.fit(examples, weights.DEFAULT, FREEDOM) if examples else weights.DEFAULT
        known = _known = history, Habits(fitted, np.array([*map(_code, history)]), [c.key for c in history])
    return known[1]


def _example(evidence: Any) -> weights.Example | None:
    """None if the evidence is not whole, as in a profile that was edited by hand."""
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        table = np.array([_numbers(text) for text in evidence["cues"].values()])
        wanted = np.isin(np.arange(table.shape[-1]), evidence["wanted"])
        if wanted.any():
            return weights.Example(dict(zip(evidence["cues"], table, strict=True)), wanted)
    return None


def _code(choice: Choice) -> np.ndarray:
    if choice.evidence.get("encoder") == encoder.VERSION:
        with suppress(ValueError):
            return _numbers(str(choice.evidence.get("code"))).reshape(DIMENSIONS)
    return encoder.encode(canvases(frame(choice.sketch.strokes)[None]))[0]


def _text(numbers: np.ndarray) -> str:
    return b64encode(numbers.astype("<f2").tobytes()).decode()


def _numbers(text: str) -> np.ndarray:
    numbers = np.frombuffer(b64decode(text), "<f2").astype(np.float32)
    if not np.isfinite(numbers).all():
        raise ValueError("not a number")
    return numbers
