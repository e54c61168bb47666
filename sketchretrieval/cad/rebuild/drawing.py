"""Lines and circles in a box, cut where they meet: the edges and cells from which profiles are picked.

Points are complex numbers. Half-edge `h` has its cell on its left, and `h ^ 1` is the same edge the other way.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_matrix, csr_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from sketchretrieval.cad.rebuild.steps import Loop, Side, circle

LAPS = 4  # A route may have turned from one lap clockwise to two anticlockwise.


class Line(NamedTuple):
    """The points `(along + 1j * offset) * way`, for `along` from `low` to `high`."""

    way: complex
    offset: float
    low: float = -math.inf
    high: float = math.inf


class Circle(NamedTuple):
    centre: complex
    radius: float


class Drawing:
    """`curves` must differ from each other. `self.curve` says which of them a half-edge lies on."""

    def __init__(self, curves: Sequence[Line | Circle], low: complex, high: complex, near: float) -> None:
        self.curves = [*curves, Line(1, low.imag), Line(1, high.imag), Line(1j, -low.real), Line(1j, -high.real)]
        self.low, self.high = low, high
        self._cut(near)
        self._link(near)

    def at(self, halves: np.ndarray, share: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points that are `share` of the way along some half-edges, and the unit headings there."""
        start, sweep = self.corners[self.start[halves]], self.sweep[halves]
        turned = self.heading[halves] * np.exp(0.5j * sweep * share)
        chord = self.length[halves] * share * np.sinc(sweep * share / math.tau)
        return start + turned * chord, turned * np.exp(0.5j * sweep * share)

    def locate(self, points: np.ndarray) -> np.ndarray:
        """The cell of each point."""
        halves = self._to_the_right(points)
        boxed = (halves >= 0) & (points.real > self.low.real)
        return np.where(boxed, self.cell[halves], self.outside)

    def enclosed(self, route: list[int], barred: np.ndarray) -> np.ndarray | None:
        """Which cells a closed route goes round anticlockwise; None if it does not, or if one of them is `barred`."""
        if len(set(self.start[route].tolist())) < len(route) or self._area[route].sum() <= 0:
            return None
        fence, found = set(route), set(self.cell[route].tolist())
        waiting = list(found)
        while waiting:
            if barred[cell := waiting.pop()]:
                return None
            for half, beyond in self._neighbours[cell]:
                if beyond not in found and half not in fence:
                    found.add(beyond)
                    waiting.append(beyond)
        return np.bincount(list(found), minlength=self.cells) > 0

    def outline(self, cells: np.ndarray) -> list[int] | None:
        """The route round some cells; None unless they make one piece without holes."""
        inside = cells[self.cell]
        halves = np.flatnonzero(inside & ~inside[np.arange(len(inside)) ^ 1])
        leaving, route = dict(zip(self.start[halves].tolist(), halves.tolist(), strict=True)), [int(halves[0])]
        while len(leaving) == len(halves) and (half := leaving[self.start[route[-1] ^ 1]]) != route[0]:
            route.append(half)
        return route if len(route) == len(halves) else None

    def loop(self, route: list[int]) -> Loop:
        """A closed route as whole lines and arcs."""
        curves = self.curve[route]
        changes = np.flatnonzero(curves != np.roll(curves, 1))
        if not len(changes):
            whole = self.curves[curves[0]]
            assert isinstance(whole, Circle)
            return circle(_pair(whole.centre), whole.radius)
        sides = []
        for number, group in groupby(route[changes[0] :] + route[: changes[0]], self.curve.__getitem__):
            halves, curve = list(group), self.curves[number]
            ends = (_pair(self.corners[self.start[half]]) for half in (halves[0], halves[-1] ^ 1))
            centre = _pair(curve.centre) if isinstance(curve, Circle) else None
            sides.append(Side(next(ends), next(ends), centre, bool(self.sweep[halves[0]] < 0)))
        return tuple(sides)

    def graph(self, costs: np.ndarray) -> csr_matrix:
        """The moves from `before` to `after` at these costs, between nodes `lap * len(self.start) + half`."""
        moves, columns, rows = self._laps
        return csr_matrix((costs[moves], columns, rows), (len(rows) - 1,) * 2)

    @cached_property
    def _laps(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        angles, count = np.angle(self.heading), len(self.start)
        gained = np.rint((angles[self.before] + self.sweep[self.before] + self.turn - angles[self.after]) / math.tau)
        laps = np.arange(LAPS)[:, None] + gained.astype(int)
        lap, moves = np.nonzero((laps >= 0) & (laps < LAPS))
        rows = np.searchsorted(lap * count + self.before[moves], np.arange(LAPS * count + 1))
        return moves, (laps[lap, moves] * count + self.after[moves]).astype(np.int32), rows.astype(np.int32)

    @cached_property
    def _neighbours(self) -> list[list[tuple[int, int]]]:
        found: list[list[tuple[int, int]]] = [[] for _ in range(self.cells)]
        cells = self.cell.tolist()
        for half, cell in enumerate(cells):
            found[cell].append((half, cells[half ^ 1]))
        return found

    def _cut(self, near: float) -> None:
        is_line = np.array([isinstance(curve, Line) for curve in self.curves])
        table = np.array([(*curve, -math.inf, math.inf)[:4] for curve in self.curves], complex)
        anchor, (size, low, high) = table[:, 0], table[:, 1:].real.T
        points, pairs = _crossings(anchor, size, is_line, near)
        along = (points[:, None] / np.where(is_line, anchor, 1)[pairs]).real
        kept = self.boxed(points, near) & ((along >= low[pairs]) & (along <= high[pairs])).all(axis=1)
        points, pairs = points[kept], pairs[kept]
        close = KDTree(np.c_[points.real, points.imag]).query_pairs(5 * near, output_type="ndarray")
        _, first, corner = np.unique(_groups(close, len(points)), return_index=True, return_inverse=True)
        self.corners = points[first]
        curve, corner = divmod(np.unique(pairs * len(first) + corner[:, None]), len(first))
        places = self.corners[corner]
        along = np.where(is_line[curve], (places * anchor[curve].conj()).real, np.angle(places - anchor[curve]))
        order = np.lexsort((along, curve))
        curve, corner, along = curve[order], corner[order], along[order]
        last = np.r_[curve[1:] != curve[:-1], True]
        following = np.where(last, np.searchsorted(curve, curve), np.arange(len(curve)) + 1)
        straight, run = is_line[curve], along[following] - along
        sweep = np.where(straight, 0, run % math.tau)
        middle = anchor[curve] + size[curve] * np.exp(1j * (along + sweep / 2))
        kept = np.where(straight, ~last, self.boxed(middle, 0) & (sweep > 0) & (sweep < 2))
        heading = np.where(straight, anchor[curve], 1j * np.exp(1j * along))

        def both(forwards: np.ndarray, backwards: np.ndarray) -> np.ndarray:
            return np.c_[forwards[kept], backwards[kept]].ravel()

        self.start, self.curve = both(corner, corner[following]), both(curve, curve)
        self.sweep, self.heading = both(sweep, -sweep), both(heading, -heading * np.exp(1j * sweep))
        self.length = np.repeat(np.where(straight, run, sweep * size[curve])[kept], 2)

    def _link(self, near: float) -> None:
        halves = np.arange(len(self.start))
        start, end = self.corners[self.start], self.corners[self.start[halves ^ 1]]
        bend = self.sweep / self.length
        self._area = (start.conj() * end).imag + (self.sweep - np.sin(self.sweep)) / np.where(bend, bend, 1) ** 2
        shortest = np.full(len(self.corners), np.inf)
        np.minimum.at(shortest, self.start, self.length)
        # Curves that leave a corner together are told apart by where they are a little further on.
        leaving = np.angle(self.heading * np.exp(0.25j * bend * shortest[self.start]))
        order = np.lexsort((leaving, self.start))
        degree = np.bincount(self.start, minlength=len(self.corners))
        first, rank = np.cumsum(degree) - degree, np.argsort(order)
        corner = self.start[halves ^ 1]

        def clockwise(half: np.ndarray, places: np.ndarray | int) -> np.ndarray:
            there = corner[half]
            return order[first[there] + (rank[half ^ 1] - first[there] - places) % degree[there]]

        self.before = np.repeat(halves, degree[corner] - 1)
        self.after = clockwise(self.before, np.arange(len(self.before)) - np.searchsorted(self.before, self.before) + 1)
        rough = math.pi - (leaving[self.before ^ 1] - leaving[self.after]) % math.tau
        exact = np.angle(-self.heading[self.after] / self.heading[self.before ^ 1])
        self.turn = exact + math.tau * np.rint((rough - exact) / math.tau)
        rounds = _groups(np.c_[halves, clockwise(halves, 1)], len(halves))
        # The outside of an island is part of the cell that it lies in.
        islands = np.flatnonzero(np.bincount(rounds, self._area) < -(near**2))
        shores = np.array([max(start[rounds == island], key=lambda point: point.real) for island in islands])
        beyond = self._to_the_right(shores + near * (1 + 0.01j))
        self.cell = _groups(np.c_[islands, rounds[beyond]][beyond >= 0], rounds.max() + 1)[rounds]
        self.cells = int(self.cell.max()) + 1
        self.outside = int(self.cell[rounds == islands[shores.real.argmax()]][0])

    def _to_the_right(self, points: np.ndarray) -> np.ndarray:
        """The first half-edge that a ray from each point meets, taken upwards; -1 for none."""
        order = np.argsort(points.imag)
        x, y = points.real[order], points.imag[order]
        nearest, found = np.full(len(x), np.inf), np.full(len(x), -1)
        start = self.corners[self.start]
        end = start[np.arange(len(start)) ^ 1]
        lows, highs = np.searchsorted(y, start.imag), np.searchsorted(y, end.imag)
        for half in np.flatnonzero(highs > lows).tolist():
            rows, curve = slice(lows[half], highs[half]), self.curves[self.curve[half]]
            if isinstance(curve, Line):
                run = end[half] - start[half]
                meets = start[half].real + (y[rows] - start[half].imag) * (run.real / run.imag)
            else:
                width = np.sqrt(np.maximum(curve.radius**2 - (y[rows] - curve.centre.imag) ** 2, 0))
                meets = curve.centre.real + (width if self.sweep[half] > 0 else -width)
            nearer = (meets > x[rows]) & (meets < nearest[rows])
            np.copyto(nearest[rows], meets, where=nearer)
            np.copyto(found[rows], half, where=nearer)
        halves = np.empty_like(found)
        halves[order] = found
        return halves

    def boxed(self, points: np.ndarray, near: float) -> np.ndarray:
        above, below = points - self.low, self.high - points
        return np.minimum.reduce([above.real, above.imag, below.real, below.imag]) >= -near


def _crossings(anchor: np.ndarray, size: np.ndarray, is_line: np.ndarray, near: float) -> tuple[np.ndarray, np.ndarray]:
    """Where curves meet, the best determined first, and which two. Each circle is also cut into quarters."""
    pairs = np.transpose(np.triu_indices(len(anchor), 1))
    pairs = np.where(is_line[pairs[:, :1]], pairs, pairs[:, ::-1])
    lines = is_line[pairs].sum(axis=1)
    a, b = pairs[(lines == 2) & (np.abs((anchor[pairs[:, 0]] * anchor[pairs[:, 1]].conj()).imag) > 1e-5)].T
    between = anchor[a] / anchor[b]
    found = [(((size[b] - size[a] * between.real) / between.imag + 1j * size[a]) * anchor[a], a, b)]

    def chords(a: np.ndarray, b: np.ndarray, way: np.ndarray, rise: np.ndarray, gap: np.ndarray) -> None:
        """On circle `b`, `rise` to the left of its centre as one goes along `way`."""
        half = np.where(gap < -near, np.sqrt(np.abs(size[b] ** 2 - rise**2)), 0)
        met = gap <= near
        found.extend(((anchor[b] + (side * half + 1j * rise) * way)[met], a[met], b[met]) for side in (1, -1))

    a, b = pairs[lines == 1].T
    rise = size[a] - (anchor[b] / anchor[a]).imag
    chords(a, b, anchor[a], rise, np.abs(rise) - size[b])
    a, b = pairs[(lines == 0) & (np.abs(anchor[pairs[:, 0]] - anchor[pairs[:, 1]]) > near)].T
    apart = np.abs(anchor[a] - anchor[b])
    gap = np.maximum(apart - size[a] - size[b], np.abs(size[a] - size[b]) - apart)
    chords(a, b, (anchor[a] - anchor[b]) / apart / 1j, (apart**2 + size[b] ** 2 - size[a] ** 2) / (2 * apart), gap)
    a = np.flatnonzero(~is_line)
    found += [(anchor[a] + size[a] * way, a, a) for way in (1, 1j, -1, -1j)]
    points, a, b = map(np.concatenate, zip(*found, strict=True))
    return points, np.c_[a, b]


def _groups(pairs: np.ndarray, count: int) -> np.ndarray:
    return connected_components(coo_matrix((np.ones(len(pairs)), tuple(pairs.T)), (count, count)), directed=False)[1]


def _pair(point: complex) -> np.ndarray:
    return np.array([point.real, point.imag])
