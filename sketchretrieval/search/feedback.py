"""What "more like this" and "not this" do to a ranking."""

from collections.abc import Sequence

import numpy as np

from sketchretrieval.describe.network import TURNED
from sketchretrieval.search.cues import Views
from sketchretrieval.search.index import Index
from sketchretrieval.search.readings import Readings
from sketchretrieval.search.shortlist import nearest
from sketchretrieval.sketch.frame import TURNS

_LIKE, _UNLIKE = 24.0, 12.0  # Logits for a unit of encoder cosine with the marked view.
_ALIKE = 0.7  # "Not this" leaves views alone that are less like the marked one.
_NEIGHBOURS = 12


def marked(index: Index, shapes: Sequence[int], readings: Readings) -> list[np.ndarray]:
    """The code of each shape's view that is most like the sketch, turned to lie as the sketch does."""
    tables = (Views.of(index, np.array([shape])).codes[:, TURNED].reshape(-1, TURNED.shape[1]) for shape in shapes)
    return [codes[(codes @ readings.codes[::TURNS].T).max(axis=1).argmax()] for codes in tables]


def neighbours(index: Index, readings: Readings, code: np.ndarray, among: np.ndarray | None) -> np.ndarray:
    """The shapes with a view like a marked one."""
    turned = readings._replace(codes=code[TURNED], maps=readings.maps[:TURNS])
    return nearest(index, turned, _NEIGHBOURS, among, 1.0).shape


def logits(codes: np.ndarray, liked: list[np.ndarray], disliked: list[np.ndarray]) -> np.ndarray:
    """What the marked views add to the logit of each view with these codes."""
    added = np.zeros(len(codes))
    for code in liked:
        added += _LIKE * ((codes @ code[TURNED].T).max(axis=1) - _ALIKE) / len(liked)
    for code in disliked:
        added -= _UNLIKE * np.maximum((codes @ code[TURNED].T).max(axis=1) - _ALIKE, 0)
    return added
