"""From each shape's best similarity to each drawing of a query, to a ranking."""

from collections.abc import Callable

import numpy as np

from sketchretrieval.parts import Pose
from sketchretrieval.search.index import Index, Ranked

_BATCH = 32

# Shapes -> two (drawings, shapes) arrays: the similarity of each shape's best view, from 0 to 1, and that view.
Comparison = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def compare_all(compare: Comparison, shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A comparison of any number of shapes but none, a few at a time so that its memory stays small."""
    scores, views = zip(*(compare(shapes[i : i + _BATCH]) for i in range(0, len(shapes), _BATCH)), strict=True)
    return np.hstack(scores), np.hstack(views)


def ranking(compare: Comparison, index: Index, top: int, among: np.ndarray | None) -> list[Ranked]:
    """The best shapes. Several drawings are a 3D model's views, and their ranks are averaged (Liu 2013, V)."""
    shapes = index.shapes if among is None else np.intersect1d(index.shapes, among)
    if not len(shapes):
        return []
    similarity, views = compare_all(compare, shapes)
    scores = similarity[0]
    if len(similarity) > 1:
        better = [np.searchsorted(np.sort(-row), -row) for row in similarity]
        scores = 1 - np.mean(better, axis=0) / len(shapes)
    best = np.lexsort((-similarity.mean(axis=0), -scores))[:top]
    return [Ranked(int(shapes[i]), float(np.clip(scores[i], 0, 1)), Pose(int(views[0, i]))) for i in best]


def nearest_cameras(wanted: np.ndarray, cameras: np.ndarray) -> np.ndarray:
    """The camera that looks most nearly the same way as each wanted one, or failing that the opposite way."""
    cosines = wanted[:, 2] @ cameras[:, 2].T
    return (np.abs(cosines) + 0.01 * cosines).argmax(axis=1)
