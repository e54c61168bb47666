"""Looking for the best history of a solid. Every plan is built and compared with the solid before it is given out."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import FreeCAD
import numpy as np
import Part

from sketchretrieval.cad import documents
from sketchretrieval.cad.aliases import Shape
from sketchretrieval.cad.pieces import transformed
from sketchretrieval.cad.rebuild import blends, dimensioning, drafting
from sketchretrieval.cad.rebuild.peeling import Peeling, Style, Tool, needed
from sketchretrieval.cad.rebuild.plan import Plan, baked, build, is_same
from sketchretrieval.cad.rebuild.sizes import Sizes
from sketchretrieval.cad.rebuild.skin import Skin
from sketchretrieval.cad.rebuild.steps import Holes, Sketched, Step
from sketchretrieval.cad.rebuild.write import solid_of
from sketchretrieval.errors import InputError

log = logging.getLogger(__name__)

SECONDS = 7.5  # Of processor time, after which no new attempt is begun.
_POLISH = 0.06  # Seconds for each of its steps, in which a shorter history is looked for.
_RETRY = 0.5  # Seconds in which other styles are tried while none has been found.
_FACES = 1500  # With more, there is no time even to look.
_STEPS = 60  # Nobody would be glad of more.
_STYLES = (Style(1, 3, 4), Style(2, 3, 20), Style(3, 0, 4), Style(0.6, 1, 10))
_KERNEL = (InputError, Part.OCCError, RuntimeError, ValueError)


class _Draft(NamedTuple):
    steps: list[Step]
    peeling: Peeling


def plan_of(solid: Shape) -> Plan | None:
    """Wholly native if that can be had, or else holes and pockets in an imported shape; None if not even that."""
    if solid.countElement("Face") > _FACES:
        return None
    deadline = time.process_time() + SECONDS
    frame = dimensioning.body_frame(solid)
    shape = transformed(solid, np.linalg.inv(frame))
    skin = Skin(shape)
    whole = Peeling(skin)
    for draft in _drafts(skin, whole, deadline):
        drafting.label(draft.steps)
        sizes = dimensioning.dimensioned(shape, skin, draft.steps)
        plan = Plan(frame, draft.steps, sizes, dimensioning.drive(draft.steps, sizes))
        made = _made(plan)
        if made and not _is_near(made, solid) and time.process_time() < deadline:
            made = _made(plan := replace(plan, refined=False))
        if made and is_same(made, solid):
            return plan
        log.debug(
            "%d steps make %s",
            len(plan.steps),
            made and (made.Volume / solid.Volume, made.Area / solid.Area, made.isValid()),
        )
        if made and _is_near(made, solid) and time.process_time() < deadline:
            _learn(draft.peeling, shape, transformed(made, np.linalg.inv(frame)))
    partial = _partial(shape, whole, frame)
    return partial if partial and (made := _made(partial)) and is_same(made, solid) else None


def _drafts(skin: Skin, whole: Peeling, deadline: float) -> Iterator[_Draft]:
    """Histories that agree with all that is known of the solid, the most promising first."""
    ways = []
    for kinds in [*blends.choices(skin), {}]:
        rest = skin.without({number: size for number, (_, size) in kinds.items()})
        unswept = [
            p
            for p, area in zip(skin.solid.patches, rest.areas, strict=True)
            if area and p.surface in ("extrusion", "revolution", "other")
        ]
        if not unswept:
            ways.append((rest, blends.steps(skin, kinds)))
    if ways:  # Curves that all but touch may be told apart only with less play, which a rough file cannot bear.
        ways.append((finer := copy(ways[-1][0]), ways[-1][1]))
        finer.near /= 20
    peelings: dict[int, Peeling] = {}
    tried: set[str] = set()
    for attempt in range(len(_STYLES)):
        for number, (rest, last) in enumerate(ways):
            if time.process_time() > deadline:
                return
            peeling = peelings[number] = peelings.get(number) or (
                Peeling(rest) if last or rest.near < skin.near else whole
            )
            if tools := _shortest(peeling, _STYLES[attempt:] + _STYLES[:attempt], deadline, tried):
                yield _Draft([*drafting.drafted(tools), *last], peeling)
                # A pocket that cuts through a blend must come after it.
                supports = [
                    b.right
                    for blend in np.flatnonzero(rest.ignored)
                    for b in skin.solid.around[blend]
                    if b.curve != "other" and abs(b.bend) < 0.8
                ]
                late = [
                    t
                    for t in tools
                    if not (t.adds or t.shares[supports].any() or peeling.material[t.covers.nonzero()].any())
                ]
                if last and late and time.process_time() < deadline:
                    early = [tool for tool in tools if tool not in late]
                    yield _Draft([*drafting.drafted(early), *last, *drafting.drafted(late)], peeling)


def _shortest(peeling: Peeling, styles: tuple[Style, ...], deadline: float, tried: set[str]) -> list[Tool]:
    """The tools of the simplest history that some styles lead to, and that has not been `tried`."""
    found: dict[str, tuple[float, list[Tool]]] = {}
    start = time.process_time()
    most, fewest, enough = 150, _STEPS, start + _RETRY
    for style in styles:
        cuts: list[Tool] = []
        for _ in range(2):
            tools = peeling.peel(style, deadline, most, cuts)
            log.debug("%s: %d tools, %s", style, len(tools), peeling.done)
            if not peeling.done:
                break
            steps = drafting.drafted(cuts := needed(tools, peeling.material))
            if len(steps) <= _STEPS and (key := repr(steps)) not in tried:
                found[key], most = (_cost(steps), cuts), min(most, len(tools) + 5)
                fewest = min(fewest, len(steps))
                enough = start + _POLISH * min(fewest, 25) * (fewest > 2)
            if found and time.process_time() > enough:
                break
        if time.process_time() > enough:
            break
    if not found:
        return []
    tried.add(best := min(found, key=lambda key: found[key][0]))
    return found[best][1]


def _cost(steps: list[Sketched]) -> float:
    """Features count most, and then the sides of their profiles."""
    return sum(8 + sum(map(len, step.loops)) - 3 * isinstance(step, Holes) for step in steps)


def _made(plan: Plan) -> Shape:
    """None if a feature fails."""
    try:
        with documents.scratch() as document:
            return build(plan, document, {}, lasting=False).Shape
    except _KERNEL as error:
        log.debug("%d steps fail: %s", len(plan.steps), error)
        return None


def _is_near(made: Shape, solid: Shape) -> bool:
    """If it is not, the kernel has gone wrong rather than the plan."""
    return abs(made.Volume / solid.Volume - 1) < 0.02 and made.isValid()


def _learn(peeling: Peeling, shape: Shape, made: Shape) -> None:
    """Give `peeling` points where `made` differs from `shape`, for it had none there."""
    with suppress(*_KERNEL):
        for first, second, material in ((shape, made, True), (made, shape, False)):
            for piece in first.cut(second).Solids[:20]:
                if piece.Volume > peeling.skin.depth * piece.Area / 2:
                    spots = Skin(piece).scattered(10)
                    points = spots.points - spots.normals * peeling.skin.depth
                    points = points[:: 1 + len(points) // 40]
                    points = points[
                        [piece.isInside(FreeCAD.Vector(*point), peeling.skin.depth / 4, False) for point in points]
                    ]
                    points = points[peeling.skin.sharp(points)]
                    peeling.learn(points, np.full(len(points), material))


def _partial(shape: Shape, peeling: Peeling, frame: np.ndarray) -> Plan | None:
    """The holes, pockets and bosses that come off cleanly, and what is left under them."""
    deadline = time.process_time() + 3
    tools = [tool for tool in peeling.peel(_STYLES[0], deadline - 2) if tool.closed and tool.shares.max() > 0.99]
    base, kept = shape, list[Tool]()
    for tool in tools:
        if time.process_time() > deadline:
            break
        with suppress(*_KERNEL):
            solid = solid_of(drafting.swept(tool))
            rest = (base.cut(solid) if tool.adds else base.fuse(solid)).removeSplitter()
            exact = abs(abs(rest.Volume - base.Volume) / solid.Volume - 1) < 1e-3
            if exact and len(rest.Solids) == 1 and len(rest.Faces) < len(base.Faces):
                base, kept = rest.Solids[0], [*kept, tool]
    if not kept:
        return None
    steps: list[Step] = [*drafting.drafted(kept)]
    drafting.label(steps, based=True)
    dimensions = dimensioning.drive(steps, Sizes())
    return Plan(frame, steps, Sizes(), dimensions, baked(base), len(base.Faces) / len(shape.Faces))
