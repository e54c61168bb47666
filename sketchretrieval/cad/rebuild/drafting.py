"""From the tools that peeling found to the steps that a designer would have taken: ordered, grouped and named."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from sketchretrieval.cad.rebuild import repeats
from sketchretrieval.cad.rebuild.peeling import Tool
from sketchretrieval.cad.rebuild.steps import Blend, Holes, Prism, Side, Sketched, Step, Turn, circle, frame_at
from sketchretrieval.cad.rebuild.sweeps import Round, plane_of

_SIDES = (("Left", "Right"), ("Front", "Back"), ("Bottom", "Top"))
# From the mouth, the flats (F), cylinders (C) and cones (K) of a hole: its head, its bore and its bottom.
_HOLE = re.compile("F(CF|CK|K)?C[FK]")


def drafted(tools: list[Tool]) -> list[Sketched]:
    """`tools` are as they were peeled, the last first."""
    steps: list[Sketched] = []
    for run in _runs(tools[::-1]):
        made = {_step(tool): tool for tool in _united(run)}
        together = _together(repeats.patterned(list(made)), made)
        steps += sorted(together, key=lambda step: isinstance(step, Holes))
    return steps


def label(steps: list[Step], based: bool = False) -> None:
    """Names say what a step is and where, but not its size, which may change. `based` ones follow an imported shape."""
    names = [_name(step, first=not (number or based)) for number, step in enumerate(steps)]
    totals, counts = Counter(names), Counter[str]()
    for step, name in zip(steps, names, strict=True):
        counts[name] += 1
        step.label = f"{name} {counts[name]}" if totals[name] > 1 else name


def _runs(history: list[Tool]) -> list[list[Tool]]:
    """Lots of pads and of pockets in turn, the largest first. A pad waits only for the pockets that it refills."""
    ranks: dict[Tool, int] = {}
    for tool in history:
        before = [
            rank
            for other, rank in ranks.items()
            if other.adds != tool.adds and (other.adds or (other.covers & tool.covers).any())
        ]
        ranks[tool] = max(before, default=-tool.adds) + 1
    largest = sorted(history, key=lambda tool: -round(_volume(tool), 6))
    return [[tool for tool in largest if ranks[tool] == rank] for rank in sorted(set(ranks.values()))]


def _united(run: list[Tool]) -> list[Tool]:
    """Tools whose profiles touch, and that are swept alike, as one."""
    found: list[Tool] = []
    for tool in run:
        for number, other in enumerate(found):
            drawing, cells = tool.sweep.drawing, None
            if (other.sweep, other.low, other.high) == (tool.sweep, tool.low, tool.high):
                cells = other.cells | tool.cells
            route = None if cells is None else drawing.outline(cells)
            if cells is not None and route and not (_bore(tool) or _bore(other)):
                capped = other.capped[0] or tool.capped[0], other.capped[1] or tool.capped[1]
                free = other.free[0] and tool.free[0], other.free[1] and tool.free[1]
                corners = frozenset(drawing.start[route].tolist())
                found[number] = replace(
                    other, loop=drawing.loop(route), cells=cells, corners=corners, capped=capped, free=free
                )
                break
        else:
            found.append(tool)
    return found


def _volume(tool: Tool) -> float:
    x, y = np.array([side.at(share) for side in tool.loop for share in np.arange(8) / 8]).T
    area = abs(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
    levels = tool.sweep.levels
    return area * (math.tau * x.mean() if isinstance(tool.sweep, Round) else levels[tool.high] - levels[tool.low])


def swept(tool: Tool) -> Prism | Turn:
    """A tool just as it is."""
    sweep, (start, end) = tool.sweep, tool.sweep.levels[[tool.low, tool.high]]
    if isinstance(sweep, Round):
        return Turn(frame=frame_at(sweep.origin, sweep.axes), loops=(tool.loop,), adds=tool.adds)
    return Prism(
        frame=frame_at(start * sweep.axes[2], sweep.axes), loops=(tool.loop,), adds=tool.adds, length=end - start
    )


def _step(tool: Tool) -> Sketched:
    sweep = tool.sweep
    if isinstance(sweep, Round):
        return _bore(tool) or swept(tool)
    # A pad starts from the end that is buried, and a pocket from the end that is open.
    if tool.adds:
        downwards = tool.capped[0] and not tool.capped[1]
    else:
        downwards = (tool.capped[1], not tool.free[0]) <= (tool.capped[0], not tool.free[1])
    start, end = sweep.levels[[tool.high, tool.low] if downwards else [tool.low, tool.high]]
    through = not tool.adds and tool.free[not downwards]
    origin, side = start * sweep.axes[2], tool.loop[0]
    if len(tool.loop) == 1 and not tool.adds and not all(tool.capped) and side.centre is not None:
        outwards = sweep.axes[2] * (1 if downwards else -1)
        return _holes(
            origin + side.centre @ sweep.axes[:2], outwards, side.radius, depth=abs(end - start), through=through
        )
    return Prism(
        frame=frame_at(origin, sweep.axes), loops=(tool.loop,), adds=tool.adds, length=end - start, through=through
    )


def _bore(tool: Tool) -> Holes | None:
    return (_drilled(tool, 1) or _drilled(tool, -1)) if isinstance(tool.sweep, Round) else None


def _drilled(tool: Tool, way: int) -> Holes | None:
    """A groove as the hole that is drilled against its axis (`way` 1) or along it, if it is one."""
    on_axis = [number for number, side in enumerate(tool.loop) if abs(side.start[0]) + abs(side.end[0]) < 1e-6]
    if tool.adds or not on_axis or any(side.centre is not None for side in tool.loop):
        return None
    sides = tool.loop[on_axis[0] + 1 :] + tool.loop[: on_axis[0]]
    points = np.array([sides[0].start, *(side.end for side in sides)])[::-way] * (1, way)
    runs = np.diff(points, axis=0)
    kinds = "".join("F" if abs(rise) < 1e-6 else "C" if abs(run) < 1e-6 else "K" for run, rise in runs)
    mouth, bottom = (tool.capped[::-1], tool.capped)[way < 0]
    if not (found := _HOLE.fullmatch(kinds)) or mouth or (runs[1:] > 1e-6).any():
        return None
    depths, angles = points[0, 1] - points[:, 1], np.degrees(2 * np.arctan2(-runs[:, 0], -runs[:, 1])).round(6)
    head = found[1] or ""
    return _holes(
        tool.sweep.origin + tool.sweep.axes[1] * way * points[0, 1],
        tool.sweep.axes[1] * way,
        points[-2, 0],
        depth=depths[-2],
        through=tool.free[way < 0] and not bottom,
        head_diameter=2 * points[1, 0] if head else 0.0,
        head_depth=depths[2] if "C" in head else 0.0,
        head_angle=angles[len(head)] if "K" in head else 0.0,
        tip_angle=angles[-1] if kinds[-1] == "K" else 0.0,
    )


def _holes(
    mouth: np.ndarray, outwards: np.ndarray, radius: float, *, through: bool, depth: float, **sizes: float
) -> Holes:
    axes = plane_of(outwards)
    frame = frame_at(outwards * (mouth @ outwards), axes)
    return Holes(frame=frame, loops=(circle(axes[:2] @ mouth, radius),), through=through, depth=depth, **sizes)  # type: ignore[arg-type]


def _together(steps: list[Sketched], tools: dict[Sketched, Tool]) -> list[Sketched]:
    """Steps that differ only in their profiles share one sketch, unless those touch."""
    groups: dict[tuple, list[list[Sketched]]] = defaultdict(list)
    merged = []
    for step in steps:
        lots = groups[repeats.settings(step), step.repeat, *step.frame.round(6).flat]
        lot = next((lot for lot in lots if all(_apart(step, other, tools) for other in lot)), None)
        if lot is None:
            lots.append(lot := [])
            merged.append(lot)
        lot.append(step)
    return [replace(lot[0], loops=tuple(step.loops[0] for step in lot)) for lot in merged]


def _apart(first: Sketched, second: Sketched, tools: dict[Sketched, Tool]) -> bool:
    if isinstance(first, Holes):
        gap = math.dist(first.loops[0][0].start, second.loops[0][0].start)
        return gap > 1.001 * max(first.diameter, first.head_diameter)
    one, other = tools[first], tools[second]
    return one.sweep is other.sweep and one.corners.isdisjoint(other.corners) and not (one.cells & other.cells).any()


def _name(step: Step, first: bool) -> str:
    if isinstance(step, Blend):
        return f"Edge {step.kind.lower()}" + "s" * (len(step.places) > 1)
    if first and step.adds:
        return "Turned base" if isinstance(step, Turn) else "Base"
    several = "s" * (len(step.loops) > 1)
    if isinstance(step, Turn):
        bore = any(abs(side.start[0]) < 1e-6 for side in step.loops[0])
        return ("Turned boss" + "e" * len(several) if step.adds else "Bore" if bore else "Groove") + several
    assert isinstance(step, Prism | Holes)
    way = step.frame[:3, 2] * np.sign(step.span) * (1 if step.adds else -1)
    axis = np.abs(way).argmax()
    where = _SIDES[axis][int(way[axis] > 0)] if abs(way[axis]) > 0.999 else "Angled"
    if isinstance(step, Holes):
        kind = "countersunk" if step.head_angle else "counterbored" if step.head_diameter else "through" * step.through
        return " ".join(filter(None, (where, kind, "hole"))) + several
    forms = {_form(loop) for loop in step.loops}
    form = forms.pop() if len(forms) == 1 else ""
    if step.adds:
        return f"{where} " + {"round": "boss" + "e" * len(several), "hexagon": "hexagon"}.get(form, "pad") + several
    noun = "slot" if form == "slot" else f"{form} {'cutout' if step.through else 'pocket'}".strip()
    return f"{where} {noun}{several}"


def _form(loop: tuple[Side, ...]) -> str:
    if len(loop) == 4 and sum(math.isclose(side.sweep, math.pi, abs_tol=1e-4) for side in loop) == 2:
        return "slot"
    if len(loop) == 6 and np.ptp([math.dist(side.start, side.end) + side.radius for side in loop]) < 1e-3:
        return "hexagon"
    return "round" if len(loop) == 1 else ""
