"""Ranking by the skeleton of the outer boundary (Zhang 2019). A part scores as the nearest of its candidate views."""

from collections.abc import Sequence

import numpy as np

from sketchretrieval.methods.ordering import Comparison, compare_all, ranking
from sketchretrieval.methods.zhang import endpoints, lightfield, outline
from sketchretrieval.methods.zhang.skeleton import skeletons
from sketchretrieval.search.index import Index, Ranked
from sketchretrieval.search.query import Query, Scope
from sketchretrieval.sketch.frame import frame

Silhouette = tuple[np.ndarray, np.ndarray]  # A silhouette's signature, and the histograms of its skeleton's ends.


def rank_sketch(index: Index, query: Query, scope: Scope) -> list[Ranked]:
    assert query.sketch
    return ranking(_comparison(index, [_silhouette(frame(query.sketch.strokes))]), index, scope.top, scope.among)


def rank_model(index: Index, query: Query, scope: Scope) -> list[Ranked]:
    """A 3D model's matches are ranked by their mean rank over its views."""
    assert query.model
    views = query.model("skeleton_views")
    ends = np.split(query.model("skeleton_ends"), np.cumsum(views[:-1, 1]))
    return ranking(_comparison(index, list(zip(views[:, 2:], ends, strict=True))), index, scope.top, scope.among)


def scores(index: Index, image: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """The similarity of each of some shapes to a sketch's line image: 1 minus the skeleton distance."""
    return compare_all(_comparison(index, [_silhouette(image)]), shapes)[0][0]


def _silhouette(image: np.ndarray) -> Silhouette:
    region = outline.closed(image)
    return lightfield.signature(region), endpoints.histograms(skeletons(region[None])[0])


def _comparison(index: Index, queries: Sequence[Silhouette]) -> Comparison:
    def compare(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        views = np.array([index.array(int(shape), "skeleton_views") for shape in shapes])
        ends = np.concatenate([index.array(int(shape), "skeleton_ends") for shape in shapes])
        counts, each = views[..., 1], np.arange(len(shapes))
        similarity, shown = [], []
        for signature, histograms in queries:
            wanted = np.zeros(counts.shape, bool)
            wanted[each[:, None], lightfield.candidates(signature, views[..., 2:])] = True
            distances = np.full(counts.shape, np.inf, np.float32)
            their_ends = ends[np.repeat(wanted.ravel(), counts.ravel())]
            distances[wanted] = endpoints.skeleton_distances(histograms, their_ends, counts[wanted])
            similarity.append(1 - distances.min(axis=1))
            shown.append(views[each, distances.argmin(axis=1), 0])
        return np.array(similarity), np.array(shown)

    return compare
