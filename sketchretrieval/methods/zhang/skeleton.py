"""Critical points joined into a skeleton by Kruskal's algorithm (Zhang 2019, 2.2.4).

Departures. Three nearest neighbours often leave the graph in pieces, and straight edges can leave the shape. Here the
graph is complete and its edges are the cheapest paths inside the region, cheap along the ridge; only points whose
territories touch can be neighbours in that graph's minimum tree, so only those edges are listed. Branches that barely
leave a larger disc are cut, or every corner would be an end.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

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
    steps = np.array([1, width - 1, width, width + 1])
    towards, owner, borders, lengths = _territories(cost, np.flatnonzero(cost < np.inf), critical, steps)
    group = list(range(len(critical)))
    tree: Tree = {pixel: [] for pixel in critical.tolist()}
    pairs = np.flatnonzero(lengths < np.inf)
    for one, other in borders[pairs[np.argsort(lengths[pairs], kind="stable")]].tolist():
        kept, merged = group[owner[one]], group[owner[other]]
        if kept == merged:
            continue
        group = [kept if member == merged else member for member in group]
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


def _step(one: int, other: int, width: int) -> float:
    return 1.0 if abs(one - other) in (1, width) else 2**0.5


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
    rows = []
    for end in _ends(tree):
        length, queue = {end: 0.0}, [end]
        for pixel in queue:
            for other in tree[pixel]:
                if other not in length:
                    length[other] = length[pixel] + _step(pixel, other, width)
                    queue.append(other)
        rows.append([length[pixel] for pixel in tree])
    return np.array(rows)


@njit(cache=True, nogil=True)
def _territories(
    cost: np.ndarray, inside: np.ndarray, critical: np.ndarray, steps: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each pixel's next step towards its nearest critical point, and that point; then, for each pair of points, the two
    pixels at which the cheapest path between them changes territory, and that path's cost."""
    count = len(critical)
    total, lengths = np.full(len(cost), np.inf), np.full(count * count, np.inf)
    towards, owner = np.zeros(len(cost), np.int64), np.zeros(len(cost), np.int64)
    borders = np.zeros((count * count, 2), np.int64)
    for i in range(count):
        total[critical[i]], owner[critical[i]] = 0, i
    changed = True
    while changed:
        changed = False
        for sign in (-1, 1):
            for i in range(len(inside)):
                here = inside[i if sign < 0 else len(inside) - 1 - i]
                for k in range(4):
                    there = here + sign * steps[k]
                    through = total[there] + (cost[here] + cost[there]) * (1.414 if k % 2 else 1.0)
                    if through < total[here]:
                        total[here], towards[here], owner[here], changed = through, there, owner[there], True
    for here in inside:
        for k in range(4):
            there = here + steps[k]
            pair = min(owner[here], owner[there]) * count + max(owner[here], owner[there])
            through = total[here] + total[there] + (cost[here] + cost[there]) * (1.414 if k % 2 else 1.0)
            if owner[here] != owner[there] and through < lengths[pair]:
                lengths[pair], borders[pair, 0], borders[pair, 1] = through, here, there
    return towards, owner, borders, lengths
