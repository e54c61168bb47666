"""Choosing the constraints of a sketch: all that hold and say something new, relations before dimensions.

Each candidate is linearised, and is kept if its rows raise the rank. The sketch is so left with no freedom and no
redundancy, without asking the solver. Coordinates are the quantities of `sizes`, so that a relation is only stated
if it still holds after a change of size.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sketchretrieval.cad.rebuild.steps import Loop, Side

START, END, CENTRE = 1, 2, 3  # The Sketcher's names for the points of a curve.
_AXES = (-2, -1)  # Its names for the lines x = 0 and y = 0.
_NEW = 0.02  # The least part of a unit row that must be new. With less, the solver is badly conditioned.

Row = list[tuple[int, float]]  # Unknowns and their coefficients.


class Rule(NamedTuple):
    """The arguments of a `Sketcher.Constraint`."""

    kind: str
    on: tuple[int, ...]
    quantity: np.ndarray | None = None


class _Point(NamedTuple):
    name: tuple[int, int]  # A curve, and which of its points.
    unknown: int  # That of its x. Its y follows, and after a centre the radius.
    place: np.ndarray  # Two quantities.


class _Curve(NamedTuple):
    number: int
    side: Side
    ends: tuple[_Point, ...]  # None for a circle.
    centre: _Point | None


def constrain(
    loops: Sequence[Loop],
    place: Callable[[np.ndarray], np.ndarray],
    radius: Callable[[np.ndarray, float], np.ndarray],
) -> tuple[list[Side], list[Rule]]:
    """The construction circles that follow the sides of `loops` in the sketch, and the constraints of all of them.

    `place` gives the quantities of a point, and `radius` that of a radius about a centre.
    """
    system = _System(loops, place)
    system.join()
    system.mirror()
    system.level()
    system.equalise(radius)
    system.align()
    system.dimension(radius)
    return system.guides, system.rules


class _System:
    def __init__(self, loops: Sequence[Loop], place: Callable[[np.ndarray], np.ndarray]) -> None:
        self.place, self.unknowns = place, 0
        self.curves: list[_Curve] = []
        self.rules: list[Rule] = []
        self.loops = [self._add(loop) for loop in loops]
        regular = [(loop, guide) for loop in self.loops if (guide := circumcircle([curve.side for curve in loop]))]
        self.guides = [guide for _, guide in regular]
        self.polygons = [(loop, self._add((guide,))[0]) for loop, guide in regular]
        self.rounds = [(curve, curve.centre) for curve in self.curves if curve.centre]
        self.lines = [curve for curve in self.curves if not curve.centre]
        self.points = [centre for _, centre in self.rounds] + [curve.ends[0] for curve in self.curves if curve.ends]
        self.basis, self.rank = np.zeros((self.unknowns, self.unknowns)), 0
        for curve, centre in self.rounds:
            for end in curve.ends:
                self._raises([_on_circle(end, centre)], 1e-9)

    def join(self) -> None:
        for loop in self.loops:
            for before, after in pairwise([loop[-1], *loop] if len(loop) > 1 else []):
                names = (*before.ends[1].name, *after.ends[0].name)
                (arriving, turning), (leaving, other) = _heading(before, 1), _heading(after, 0)
                smooth = (before.centre or after.centre) and abs(math.sin(arriving - leaving)) < 1e-6
                if not (smooth and self._state("Tangent", names, turning + _negated(other))):
                    self.rules.append(Rule("Coincident", names))
        for loop, guide in self.polygons:
            for line in loop:
                assert guide.centre
                self._state("PointOnObject", (*line.ends[0].name, guide.number), _on_circle(line.ends[0], guide.centre))
                self._state("Equal", (loop[0].number, line.number), _length(loop[0]) + _negated(_length(line)))
        first_at: dict[bytes, _Point] = {}
        for _, centre in self.rounds:
            if not _round(centre.place).any():
                self._state("Coincident", (*centre.name, -1, START), *([(centre.unknown + k, 1.0)] for k in (0, 1)))
            elif (first := first_at.setdefault(_key(centre.place), centre)) is not centre:
                self._state("Coincident", (*first.name, *centre.name), *(_apart(first, centre, k) for k in (0, 1)))

    def mirror(self) -> None:
        """Pairs of points about the sketch's axes."""
        found = {(point.name[1] == CENTRE, _key(point.place)): point for point in self.points}
        for point in self.points:
            for k, flip in enumerate(([[-1], [1]], [[1], [-1]])):
                twin = found.get((point.name[1] == CENTRE, _key(point.place * flip)))
                if twin and point.place[k, 0] > 1e-5:
                    rows = [(point.unknown + k, 1.0), (twin.unknown + k, 1.0)], _apart(twin, point, 1 - k)
                    self._state("Symmetric", (*twin.name, *point.name, _AXES[k]), *rows)

    def level(self) -> None:
        for line in self.lines:
            for k, kind in enumerate(("Vertical", "Horizontal")):
                if abs(line.side.start[k] - line.side.end[k]) < 1e-6:
                    self._state(kind, (line.number,), _apart(line.ends[0], line.ends[1], k))
        for point in self.points:
            for k in (0, 1):
                if not _round(point.place[k]).any():
                    self._state("PointOnObject", (*point.name, _AXES[k]), [(point.unknown + k, 1.0)])

    def equalise(self, radius: Callable[[np.ndarray, float], np.ndarray]) -> None:
        """Equal radii, and equal lengths of lines that lie alike."""
        groups = defaultdict(list)
        for curve, centre in self.rounds:
            size = _key(radius(centre.place[:, 0], curve.side.radius))
            groups[size].append((curve.number, [(centre.unknown + 2, 1.0)]))
        for line in self.lines:
            run = line.ends[1].place - line.ends[0].place
            # A slanted line that is held by its length may tip over when it is moved far.
            if not _round(run).any(axis=1).all() or not any(end.place[:, 1:].any() for end in line.ends):
                groups[_key(np.abs(run))].append((line.number, _length(line)))
        for (first, row), *others in groups.values():
            for number, other in others:
                self._state("Equal", (first, number), row + _negated(other))

    def align(self) -> None:
        """Points that are level with each other."""
        for k, kind in enumerate(("Vertical", "Horizontal")):
            first_at: dict[tuple[bool, bytes], _Point] = {}
            for point in self.points:
                if (first := first_at.setdefault((point.name[1] == CENTRE, _key(point.place[k])), point)) is not point:
                    self._state(kind, (*first.name, *point.name), _apart(first, point, k))

    def dimension(self, radius: Callable[[np.ndarray, float], np.ndarray]) -> None:
        """Radii, then the runs of lines, then distances from the origin for what is still free."""
        for curve, centre in self.rounds:
            size = radius(centre.place[:, 0], curve.side.radius)
            kind, size = ("Radius", size) if curve.ends else ("Diameter", 2 * size)
            self._state(kind, (curve.number,), [(centre.unknown + 2, 1.0)], quantity=size)
        for line in sorted(self.lines, key=lambda line: np.abs(line.side.end - line.side.start).min() > 1e-6):
            for k in (0, 1):
                low, high = sorted(line.ends, key=lambda end: end.place[k, 0])
                if (run := high.place[k] - low.place[k])[0] > 1e-6:
                    self._state(f"Distance{'XY'[k]}", (*low.name, *high.name), _apart(low, high, k), quantity=run)
        for point in self.points:
            for k, place in enumerate(point.place):
                names = (-1, START, *point.name) if place[0] >= 0 else (*point.name, -1, START)
                size = place if place[0] >= 0 else -place
                self._state(f"Distance{'XY'[k]}", names, [(point.unknown + k, 1.0)], quantity=size)

    def _add(self, loop: Loop) -> list[_Curve]:
        corners = [(self._claim(2), self.place(side.start)) for side in loop] if len(loop) > 1 else []
        for index, side in enumerate(loop):
            number = len(self.curves)
            names = (END, START) if side.clockwise else (START, END)  # A sketch's arcs all run anticlockwise.
            ends = [_Point((number, names[k]), *corners[(index + k) % len(loop)]) for k in (0, 1) if corners]
            centre = None if side.centre is None else _Point((number, CENTRE), self._claim(3), self.place(side.centre))
            self.curves.append(_Curve(number, side, tuple(ends), centre))
        return self.curves[-len(loop) :]

    def _claim(self, count: int) -> int:
        self.unknowns += count
        return self.unknowns - count

    def _state(self, kind: str, on: tuple[int, ...], *rows: Row, quantity: np.ndarray | None = None) -> bool:
        if new := self._raises(rows, _NEW):
            self.rules.append(Rule(kind, on, quantity))
        return new

    def _raises(self, rows: Sequence[Row], least: float) -> bool:
        """Take `rows` into the basis, if every one of them is new."""
        if self.rank + len(rows) > self.unknowns:
            return False
        for rank, row in enumerate(rows, self.rank):
            vector = np.bincount(*zip(*row, strict=True), minlength=self.unknowns)  # type: ignore[call-overload]
            rest = vector - self.basis[:rank] @ vector @ self.basis[:rank]
            if (size := np.linalg.norm(rest)) <= least * np.linalg.norm(vector) + 1e-12:
                return False
            self.basis[rank] = rest / size
        self.rank += len(rows)
        return True


def circumcircle(sides: Sequence[Side]) -> Side | None:
    """Of a regular polygon that is no square."""
    if len(sides) < 5 or any(side.centre is not None for side in sides):
        return None
    corners = np.array([side.start for side in sides])
    centre, lengths = corners.mean(axis=0), [math.dist(side.start, side.end) for side in sides]
    if max(np.ptp(lengths), np.ptp(np.linalg.norm(corners - centre, axis=1))) > 1e-6:
        return None
    return Side(corners[0], corners[0], centre)


def _heading(curve: _Curve, end: int) -> tuple[float, Row]:
    """The direction at one end, up to a half turn, and how it changes."""
    first, second = (curve.centre, curve.ends[end]) if curve.centre else curve.ends
    x, y = second.place[:, 0] - first.place[:, 0]
    return math.atan2(y, x) + bool(curve.centre) * math.pi / 2, _along(first, second, (-y, x) / (x * x + y * y))


def _length(line: _Curve) -> Row:
    run = line.side.end - line.side.start
    return _along(line.ends[0], line.ends[1], run / np.linalg.norm(run))


def _on_circle(point: _Point, centre: _Point) -> Row:
    run = point.place[:, 0] - centre.place[:, 0]
    return [*_along(centre, point, run / np.linalg.norm(run)), (centre.unknown + 2, -1.0)]


def _along(first: _Point, second: _Point, way: np.ndarray) -> Row:
    return [(unknown, sign * way[k]) for k in (0, 1) for unknown, sign in _apart(first, second, k)]


def _apart(first: _Point, second: _Point, k: int) -> Row:
    return [(second.unknown + k, 1.0), (first.unknown + k, -1.0)]


def _negated(row: Row) -> Row:
    return [(unknown, -factor) for unknown, factor in row]


def _round(quantities: np.ndarray) -> np.ndarray:
    """The offset keeps round numbers away from where rounding tips."""
    return np.floor(quantities * 1e6 + 0.4142).astype(np.int64)


def _key(quantities: np.ndarray) -> bytes:
    return _round(quantities).tobytes()
