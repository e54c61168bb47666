"""Finding the pads and pockets that make a solid, from the last to the first.

In a history, the last feature that covers a point decides whether it is material. So a last feature is any swept
profile that holds only material, or only air; once it is peeled off, what it covers no longer matters to the earlier
ones. This is how Rivest learns a decision list (Machine Learning 2, 1987), here on points whose side is known.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from sketchretrieval.cad.rebuild.skin import Skin, Spots
from sketchretrieval.cad.rebuild.steps import Loop
from sketchretrieval.cad.rebuild.sweeps import Round, Sweep, sweeps
from sketchretrieval.geometry.solid import parallel

_CORNERS = 8.0  # The most that a profile may have where no face calls for one.
_NEVER = 1e6
_STRAYS = 2  # Points that may be on the wrong side, at a sharp edge. The kernel has the last word.
_MOST = 150  # Tools.


class Style(NamedTuple):
    """How to weigh one tool against another. The choice is greedy, so no style is best for every solid."""

    cutting: float  # How much more a pocket is worth than a pad.
    splitting: float  # The cost, in sides, of a face that is left half made.
    feature: float  # The cost of a feature, in sides.


@dataclass(eq=False)
class Tool:
    """A profile and the levels between which it is swept."""

    sweep: Sweep
    adds: bool
    loop: Loop
    low: int
    high: int
    closed: bool  # Faces call for all of its sides.
    capped: tuple[bool, bool]  # Whether it makes a face at its low and its high end.
    free: tuple[bool, bool]  # Whether it could go on for ever there.
    covers: np.ndarray  # Of each point, whether the tool holds it.
    shares: np.ndarray  # Of each patch, how much of what was still unexplained it makes.
    cells: np.ndarray  # Of each cell of the drawing, whether the profile holds it.
    corners: frozenset[int]
    score: float


class Peeling:
    """Points 0 to n - 1 lie just inside the n spots, the next n just outside them, and the rest anywhere."""

    def __init__(self, skin: Skin) -> None:
        self.skin, self.sweeps = skin, sweeps(skin)
        scattered = skin.scattered()
        self.spots = Spots.joined([*(sweep.spots for sweep in self.sweeps), scattered])
        offsets = self.spots.normals * skin.depth
        self.points, self.material = np.zeros((0, 3)), np.zeros(0, bool)
        firsts = np.cumsum([0] + [len(sweep.halves) for sweep in self.sweeps]).tolist()
        self.views = [_View(self, sweep, first) for sweep, first in zip(self.sweeps, firsts, strict=False)]
        deep, material = skin.deep(scattered)
        sides = np.r_[np.repeat([True, False], len(offsets)), material]
        self.learn(np.r_[self.spots.points - offsets, self.spots.points + offsets, deep], sides)

    def learn(self, points: np.ndarray, material: np.ndarray) -> None:
        """Take in more points, and whether each is in the material."""
        for view in self.views:
            view.learn(points, len(self.points))
        self.points, self.material = np.r_[self.points, points], np.r_[self.material, material]

    def peel(self, style: Style, deadline: float, most: int = _MOST, cuts: Sequence[Tool] = ()) -> list[Tool]:
        """Tools, the last of the history first. They make all of the solid if that leaves it `done`.

        `cuts` are pockets that an earlier peeling needed: taken first, they may spare pads that were made around them.
        """
        self.style, self.live = style, np.ones(len(self.points), bool)
        for view in self.views:
            view.alive = -1
        tools = [tool for tool in cuts if not tool.adds and not self.material[tool.covers].any()]
        for tool in tools:
            self.live &= ~tool.covers
        while (
            (self.live & self.material).any()
            and len(tools) < most
            and time.process_time() < deadline
            and (chosen := self._choose())
        ):
            for tool in chosen:
                self.live &= ~tool.covers
            tools += chosen
        return tools

    @property
    def done(self) -> bool:
        return int((self.live & self.material).sum()) <= _STRAYS

    @property
    def open(self) -> np.ndarray:
        """Of each spot, whether no tool has made the face there yet."""
        count = len(self.spots.points)
        return self.live[:count] & self.live[count : 2 * count]

    def _choose(self) -> list[Tool]:
        self.unexplained = np.bincount(self.spots.patches[self.open], minlength=len(self.skin.areas))
        wanted = self.live & self.material
        for view in self.views:
            view.count()
        found = [tool for view in self.views for tool in view.tools("closed")]
        if last := [tool for tool in found if tool.adds and tool.covers[wanted].all()]:
            return [min(last, key=lambda tool: len(tool.loop))]
        if sure := [tool for tool in found if not tool.adds and tool.closed and tool.shares.max() > 0.99]:
            return _apart(sure, 0)
        found += [tool for view in self.views for tool in view.tools("bridged")]
        if max((tool.score for tool in found), default=0) < 0.1:
            found += [tool for view in self.views for tool in view.tools("loose")]
        if max((tool.score for tool in found), default=0) < 0.01:
            found += [tool for view in self.views for tool in view.tools("filling")]
        if last := [tool for tool in found if tool.adds and tool.covers[wanted].all()]:
            return [min(last, key=lambda tool: len(tool.loop))]
        return _apart(found, 0.8)


def needed(tools: list[Tool], material: np.ndarray) -> list[Tool]:
    """`tools` without those that the rest make needless."""
    for tool in sorted(tools, key=lambda tool: tool.covers.sum()):
        points = np.flatnonzero(tool.covers)
        made = np.zeros(len(points), bool)
        for other in tools[::-1]:
            if other is not tool:
                made[other.covers[points]] = other.adds
        if (made == material[points]).all():
            tools = [other for other in tools if other is not tool]
    return tools


def _apart(tools: list[Tool], least: float) -> list[Tool]:
    """The best tool, and with it others of its sign that score nearly as well and make other faces."""
    chosen: list[Tool] = []
    for tool in sorted(tools, key=lambda tool: -round(tool.score, 3)):
        alike = not chosen or (tool.adds == chosen[0].adds and tool.score >= least * chosen[0].score)
        new = alike and not any((np.minimum(tool.shares, other.shares) > 0.3).any() for other in chosen)
        if new and not (least and any((tool.covers & other.covers).any() for other in chosen)):
            chosen.append(tool)
    return chosen


class _View:
    """The points as one sweep sees them: each in a cell and a slab."""

    def __init__(self, peeling: Peeling, sweep: Sweep, first: int) -> None:
        self.peeling, self.sweep, self.drawing = peeling, sweep, sweep.drawing
        self.own = slice(first, first + len(sweep.halves))
        self.own_slabs = sweep.slab(sweep.spots.points)
        self.points = self.cells = self.slabs = np.zeros(0, int)
        self.spans = np.zeros((len(peeling.skin.areas), 2), int)
        for wall, spans in sweep.spans.items():
            self.spans[wall] = spans[-1]
        way = sweep.axes[1 if isinstance(sweep, Round) else 2]
        caps = [patch.surface == "plane" and parallel(patch.axis, way) for patch in peeling.skin.solid.patches]
        self.foreign = ~np.array(caps) & ~self.spans.any(axis=1)
        self.alive = -1
        self.found: dict[str, list[Tool]] = {}

    def learn(self, points: np.ndarray, first: int) -> None:
        flat = self.sweep.flat(points)
        boxed = np.flatnonzero(self.drawing.boxed(flat, 0))
        self.points = np.r_[self.points, first + boxed]
        self.cells = np.r_[self.cells, self.drawing.locate(flat[boxed])]
        self.slabs = np.r_[self.slabs, self.sweep.slab(points[boxed])]
        self.alive = -1

    def count(self) -> None:
        """Bring up to date the running totals, slab by slab, of the air and the material in each cell."""
        peeling, live = self.peeling, self.peeling.live[self.points]
        if self.alive == live.sum():
            return
        self.alive, self.found = live.sum(), {}
        shape = (2, len(self.sweep.levels) + 1, self.drawing.cells)
        places = np.ravel_multi_index((peeling.material[self.points], self.slabs, self.cells), shape)
        self.counts = np.bincount(places[live], minlength=np.prod(shape)).reshape(shape)
        self.counts[:, :, self.drawing.outside] = 1
        self.totals = self.counts.cumsum(axis=1)
        self.material = np.zeros(shape, bool)
        self.material.flat[places] = True
        is_open = peeling.open
        self.open = is_open[self.own]
        halves = np.r_[is_open, is_open, np.zeros(len(peeling.points) - 2 * len(is_open), bool)][self.points]
        self.open_points = [np.flatnonzero(halves & (peeling.material[self.points] == side)) for side in (False, True)]

    def tools(self, manner: str) -> list[Tool]:
        """Those whose profiles follow walls all the way round ("closed"), also cross gaps between them ("bridged"),
        or may leave a wall wherever it turns away ("loose"); or that add material where no face is left ("filling").
        """
        if manner not in self.found:
            self.found[manner] = list(self._filling() if manner == "filling" else self._tools(manner))
        return self.found[manner]

    def _tools(self, manner: str) -> Iterator[Tool]:
        sweep, turned = self.sweep, isinstance(self.sweep, Round)
        if turned and manner == "bridged":
            return
        walls = sweep.spots.patches
        groups: dict[tuple[int, int], list[int]] = {}
        for wall in np.unique(walls[self.open]).tolist():
            for span in sweep.spans[wall]:
                groups.setdefault(span, []).append(wall)
        for (low, high), members in groups.items():
            within = self.open & (self.own_slabs > low) & (self.own_slabs <= high)
            if isinstance(sweep, Round):
                whole = np.isin(walls, sweep.whole)
            else:
                whole = (self.spans[walls, 0] >= low) & (self.spans[walls, 1] <= high)
            for adds in (True, False):
                halves = sweep.halves ^ (not adds)
                barred = self.totals[int(not adds), high] > self.totals[int(not adds), low]
                usable = within & ~barred[self.drawing.cell[halves]]
                starts = usable & whole if turned and manner == "closed" and (usable & whole).any() else usable
                seeds = [halves[own][0] for wall in members if (own := starts & (walls == wall)).any()]
                if seeds:
                    firm = halves[usable & whole & (manner != "loose") & (adds | ~self.peeling.skin.outer[walls])]
                    routes = self._routes(
                        seeds, halves[usable], firm, barred, adds, low, high, turned or manner != "closed"
                    )
                    walled = set(halves[usable].tolist())
                    for route, closed in routes:
                        if (turned or closed == (manner == "closed")) and (
                            tool := self._tool(route, walled, barred, adds, low, high)
                        ):
                            yield tool

    def _filling(self) -> Iterator[Tool]:
        drawing, counts = self.drawing, self.counts[1, 1:-1].copy()
        counts[self.counts[0, 1:-1] > 0] = 0
        if not counts.any():
            return
        spans = set()
        for place in np.argsort(-counts, axis=None)[: min(6, np.count_nonzero(counts))]:
            slab, cell = divmod(place, drawing.cells)
            air = np.flatnonzero(self.counts[0, 1:-1, cell])
            low, high = air[air < slab].max(initial=-1) + 1, air[air > slab].min(initial=len(counts))
            for filled in (counts[low:high].any(axis=1), counts[low:high, cell]):
                spans.add((low + np.flatnonzero(filled)[0], low + np.flatnonzero(filled)[-1] + 1))
        for low, high in sorted(spans):
            barred = self.totals[0, high] > self.totals[0, low]
            wanted = counts[low:high].any(axis=0)
            beyond = drawing.cell[np.arange(len(drawing.cell)) ^ 1]
            rim = np.flatnonzero(wanted[drawing.cell] & ~barred[drawing.cell] & (barred | ~wanted)[beyond])
            seeds = sorted(rim.tolist(), key=lambda half: (not barred[beyond[half]], -drawing.length[half]))[:4]
            for route, _ in self._routes(seeds, rim[:0], rim[:0], barred, True, low, high, True):
                if tool := self._tool(route, set(), barred, True, low, high):
                    yield tool

    def _routes(
        self,
        seeds: list[int],
        walls: np.ndarray,
        firm: np.ndarray,
        barred: np.ndarray,
        adds: bool,
        low: int,
        high: int,
        bridge: bool,
    ) -> Iterator[tuple[list[int], bool]]:
        """Round from each seed with nothing `barred` on the left: along `walls`, else by the fewest corners."""
        drawing, count = self.drawing, len(self.drawing.start)
        before, after = drawing.before, drawing.after
        on_wall, is_firm = (np.bincount(halves, minlength=count) > 0 for halves in (walls, firm))
        straight = drawing.curve[before] == drawing.curve[after]
        forced = on_wall[before] & on_wall[after] & (straight | is_firm[after] | (drawing.turn > 1e-3))
        following = dict(zip(before[forced][::-1].tolist(), after[forced][::-1].tolist(), strict=True))
        seen: set[int] = set()
        graph = None
        for seed in map(int, seeds):
            if seed in seen:
                continue
            route = [seed]
            while (half := following.get(route[-1], -1)) not in (-1, seed) and len(route) <= len(following):
                route.append(half)
            if half != seed and bridge:
                if graph is None:
                    inside = (self.totals[1, high] > self.totals[1, low]) & ~barred
                    parts = inside[drawing.cell[np.arange(count) ^ 1]] & adds
                    lengths = (
                        drawing.length / abs(drawing.high - drawing.low) * np.where(parts, 6 if len(walls) else 30, 0.5)
                    )
                    free = on_wall | self.sweep.blended
                    costs = np.where(free[after], 0.3 * ~on_wall[before], 1) * ~straight + (lengths * ~on_wall)[after]
                    bound = np.bincount(before[forced], minlength=count)[before] > 0
                    bound |= np.bincount(after[forced & is_firm[before]], minlength=count)[after] > 0
                    costs[barred[drawing.cell[after]] | (bound & ~forced)] = _NEVER
                    graph = drawing.graph(costs + 1e-9)
                steps = dijkstra(graph, indices=count + seed, return_predecessors=True, limit=_CORNERS)[1]
                node, bridged = steps[2 * count + seed], []
                while node >= 0:
                    bridged.append(int(node % count))
                    node = steps[node]
                if bridged:
                    route, half = bridged[::-1], seed
            seen.update(route)
            if half == seed:
                yield route, bool(on_wall[route].all())

    def _tool(
        self, route: list[int], walls: set[int], barred: np.ndarray, adds: bool, low: int, high: int
    ) -> Tool | None:
        if (inside := self.drawing.enclosed(route, barred)) is None:
            return None
        peeling, last = self.peeling, len(self.sweep.levels)
        blocked = np.flatnonzero(self.counts[int(not adds)][:, inside].any(axis=1))
        floor, ceiling = blocked[blocked <= low].max(initial=-1), blocked[blocked > high].min(initial=last + 1)
        points = self.open_points[adds]
        points = points[inside[self.cells[points]] & (self.slabs[points] > floor) & (self.slabs[points] < ceiling)]
        spots, slabs = self.points[points] % len(peeling.spots.points), self.slabs[points]
        patches = peeling.spots.patches[spots]

        def shares(chosen: np.ndarray) -> np.ndarray:
            return np.bincount(chosen, minlength=len(peeling.unexplained)) / np.maximum(peeling.unexplained, 1)

        # It goes on, where it may, to the faces of which it can make the most.
        further = slabs[(shares(patches) > 0.6)[patches]].clip(1, last - 1)
        low, high = further.min(initial=low + 1) - 1, further.max(initial=high)
        if adds and not self.counts[1][:, ~inside].sum() > last + 1:
            wanted = np.flatnonzero(self.counts[1][:, inside].any(axis=1))
            if len(wanted) and max(floor, 0) < wanted[0] and wanted[-1] < min(ceiling, last):
                low, high = min(low, wanted[0] - 1), max(high, wanted[-1])
        made = (slabs > low) & (slabs <= high)
        covers = np.zeros(len(peeling.points), bool)
        covers[self.points[inside[self.cells] & (self.slabs > low) & (self.slabs <= high)]] = True
        if not (taken := (covers & peeling.live).sum()):
            return None
        loop, part = self.drawing.loop(route), shares(patches[made])
        if part[self.foreign].any():  # It only grazes that face.
            return None
        # A groove that is open only at its ends on the axis is a hole.
        strays = [half for half in route if half not in walls and not self.sweep.blended[half]]
        closed = not strays or (isinstance(self.sweep, Round) and not adds and self._is_bore(strays, loop))
        style, sides = peeling.style, 1 if closed and isinstance(self.sweep, Round) and not adds else len(loop)
        worth = ((part**3)[adds | ~peeling.skin.outer].sum() + taken / len(covers) / 10) * (
            1 if adds else style.cutting
        )
        score = worth / (sides + style.feature + style.splitting * ((part > 0.02) & (part < 0.9)).sum())
        capped, free = self._ends(inside, low, high, loop, spots[made], adds)
        corners = frozenset(self.drawing.start[route].tolist())
        return Tool(self.sweep, adds, loop, low, high, closed, capped, free, covers, part, inside, corners, score)

    def _ends(
        self, inside: np.ndarray, low: int, high: int, loop: Loop, spots: np.ndarray, adds: bool
    ) -> tuple[tuple[bool, bool], tuple[bool, bool]]:
        """Whether a tool is capped, and whether it is free. A groove's ends are those of its narrowest part."""
        peeling, sweep = self.peeling, self.sweep
        normals = peeling.spots.normals[spots] * (1 if adds else -1)
        if isinstance(sweep, Round):
            heights = [side.start[1] for side in loop]
            radius = min((side.start[0] for side in loop if side.start[0] > 1e-6), default=0)
            made, material = sweep.flat(peeling.spots.points[spots]), sweep.flat(peeling.points[peeling.material])
            facing, column = (normals @ sweep.axes[1])[made.real < radius], material.imag[material.real < radius]
            free = not (column < min(heights)).any(), not (column > max(heights)).any()
        else:
            facing, slabs = normals @ sweep.axes[2], np.flatnonzero(self.material[1][:, inside].any(axis=1))
            free = not (slabs <= low).any(), not (slabs > high).any()
        return (bool((facing < -0.99999).any()), bool((facing > 0.99999).any())), free

    def _is_bore(self, strays: list[int], loop: Loop) -> bool:
        middles, headings = self.drawing.at(np.array(strays), 0.5)
        ends = [point[1] for side in loop for point in (side.start, side.end) if abs(point[0]) < 1e-6]
        heights = [side.start[1] for side in loop]
        if len(ends) < 2 or np.ptp(ends) < 0.7 * np.ptp(heights):
            return False
        at_end = (np.abs(headings.imag) < 1e-9) & (np.abs(middles.imag[:, None] - ends).min(axis=1) < 1e-6)
        return bool(((middles.real < 1e-6) | at_end).all())
