"""Critical points joined into a skeleton by Kruskal's algorithm (Zhang 2019, 2.2.4).

Departures. Three nearest neighbours often leave the graph in pieces, and straight edges can leave the shape. Here the
graph is complete and its edges are the cheapest paths inside the region, cheap along the ridge; only points whose
territories touch can be neighbours in that graph's minimum tree, so only those edges are listed. Branches that barely
leave a larger disc are cut, or every corner would be an end.
"""

from typing import NamedTuple

import numpy as np
import scipy

from sketchretrieval.methods.zhang.strength import stages

SWELL = 1.7  # Above the root of 2, so that a right-angled corner is not an end.
STUB = 3  # Pixels.

Tree = dict[int, list[int]]


class Skeleton(NamedTuple):
    """A tree of n pixels. Lengths are in pixels."""

    points: np.ndarray  # (n, 2) x and y.
    radius: np.ndarray  # (n,) of the largest disc at each point.
    paths: np.ndarray  # (ends, n) lengths along the tree from each end. A disc's only point is its end.
    area: int


def skeletons(regions: np.ndarray) -> list[Skeleton]:
    """The skeleton of each of (n, h, w) regions, which are in one piece and not empty."""
    found = stages(regions)
    costs = np.where(regions, np.where(found.ridge, np.float32(0.1), 0.3 + found.slope**2), np.float32(np.inf))
    result = []
    for cost, critical, radius in zip(costs, found.critical, found.radius, strict=True):
        width, radii = cost.shape[1], radius.ravel()
        tree = _kruskal(cost.ravel(), np.flatnonzero(critical), width)
        _prune(tree, radii, width)
        pixels = np.array(list(tree))
        points = np.column_stack(np.divmod(pixels, width)[::-1])
        result.append(Skeleton(points, radii[pixels], _paths(tree, width), int(np.count_nonzero(radii))))
    return result


def _kruskal(cost: np.ndarray, critical: np.ndarray, width: int) -> Tree:
    """The minimum tree of the critical pixels, as each pixel on its paths and that pixel's neighbours."""
    inside, steps = np.flatnonzero(cost < np.inf), np.array([1, width - 1, width, width + 1])
    here, step = np.nonzero(cost[inside[:, None] + steps] < np.inf)
    here, there = inside[here], inside[here] + steps[step]
    lengths = (cost[here] + cost[there]) * np.where(step % 2, 2**0.5, 1)
    # A critical point's territory is the pixels that have no cheaper path to another.
    grid = scipy.sparse.csr_matrix((lengths, (here, there)), (len(cost), len(cost)))
    total, towards, owner = scipy.sparse.csgraph.dijkstra(
        grid, False, critical, return_predecessors=True, min_only=True
    )
    crossing = np.flatnonzero(owner[here] != owner[there])
    here, there, lengths = here[crossing], there[crossing], lengths[crossing]
    order = np.argsort(total[here] + lengths + total[there], kind="stable")
    borders = np.array([here, there])[:, order]
    pairs = np.sort(np.searchsorted(critical, owner[borders]), axis=0)
    cheapest = np.unique(pairs[0] * len(critical) + pairs[1], return_index=True)[1]
    # Only the order of the weights matters to Kruskal's algorithm, so each edge weighs its row of `borders`, plus 1.
    edges = scipy.sparse.csgraph.minimum_spanning_tree(
        scipy.sparse.csr_matrix((cheapest + 1, tuple(pairs[:, cheapest])), (len(critical),) * 2)
    )

    tree: Tree = {pixel: [] for pixel in critical.tolist()}
    for one, other in borders.T[np.sort(edges.data).astype(int) - 1].tolist():
        for pixel in (one, other):
            way = [pixel]
            while way[-1] not in tree:
                way.append(int(towards[way[-1]]))
            for i in range(len(way) - 1, 0, -1):
                _link(tree, way[i], way[i - 1])
        _link(tree, one, other)
    return tree


def _link(tree: Tree, one: int, other: int) -> None:
    tree[one].append(other)
    tree.setdefault(other, []).append(one)


def _prune(tree: Tree, radius: np.ndarray, width: int) -> None:
    """Shorten each branch while its last disc, grown by SWELL, lies within another grown alike. Then cut stubs."""
    pixels = np.array(list(tree))
    y, x = (values.astype(np.float32) for values in np.divmod(pixels, width))
    grown = SWELL * radius[pixels]
    apart = np.sqrt((x - x[:, None]) ** 2 + (y - y[:, None]) ** 2)
    covered = set(pixels[(apart + grown[:, None] < grown).any(axis=1)].tolist())
    for pixel in _ends(tree):
        while pixel in covered and len(tree.get(pixel, ())) == 1:
            pixel = _cut(tree, pixel)
    for end in _ends(tree):
        way = [end, *tree[end]]
        while len(way) <= STUB and len(tree[way[-1]]) == 2:
            way += set(tree[way[-1]]) - {way[-2]}
        if len(tree[way[-1]]) > 2:
            for pixel in way[:-1]:
                _cut(tree, pixel)


def _ends(tree: Tree) -> list[int]:
    return [pixel for pixel, others in tree.items() if len(others) <= 1]


def _cut(tree: Tree, end: int) -> int:
    (before,) = tree.pop(end)
    tree[before].remove(end)
    return before


def _paths(tree: Tree, width: int) -> np.ndarray:
    place = {pixel: i for i, pixel in enumerate(tree)}
    others = [place[other] for pixel in tree for other in tree[pixel]]
    lengths = [1.0 if abs(pixel - other) in (1, width) else 2**0.5 for pixel in tree for other in tree[pixel]]
    graph = scipy.sparse.csr_matrix((lengths, others, np.cumsum([0, *map(len, tree.values())])), (len(tree), len(tree)))
    return scipy.sparse.csgraph.dijkstra(graph, indices=[place[end] for end in _ends(tree)])
