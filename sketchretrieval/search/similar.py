"""The default ranking for a 3D model as the query: how well each of its views is matched, on average."""

import numpy as np

from sketchretrieval.describe.network import DIMENSIONS, TURNED
from sketchretrieval.describe.views import SCALE
from sketchretrieval.render.shade import resting_pose
from sketchretrieval.search.cues import Views
from sketchretrieval.search.index import Index, Ranked, Record

_VIEWS = 16
_PROBES = 3  # Views that the whole library is searched with.
_CANDIDATES = 80
_CLOSE = 0.7


def rank(index: Index, record: Record, top: int, among: np.ndarray | None = None) -> list[Ranked]:
    """The `top` shapes, scored by the mean over the model's views of the best encoder cosine."""
    table = record["views"]
    codes = table[_spread(len(table), _VIEWS), :DIMENSIONS][:, TURNED] / np.float32(SCALE)
    # The first views are straight-on, and a circle or a rectangle is shared by too many parts to be a probe.
    probes = codes[_spread(len(codes), _PROBES + 1)[-_PROBES:]].reshape(-1, DIMENSIONS)
    probes = np.pad(probes, ((0, 0), (0, table.shape[1] - DIMENSIONS)))
    shapes = index.nearest("views", probes, max(top, _CANDIDATES), among).shape
    if not len(shapes):
        return []
    views = Views.of(index, shapes)
    cosines = (views.codes @ codes.reshape(-1, DIMENSIONS).T).reshape(len(views.codes), *codes.shape[:2]).max(axis=2)
    scores = np.maximum.reduceat(cosines, np.flatnonzero(views.rows == 0)).mean(axis=1).clip(0, 1).tolist()
    ranked = sorted(zip(shapes.tolist(), scores, strict=True), key=lambda pair: -pair[1])[:top]
    return [Ranked(shape, score, resting_pose(index.arrays_of(shape)), score >= _CLOSE) for shape, score in ranked]


def _spread(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).astype(int)
