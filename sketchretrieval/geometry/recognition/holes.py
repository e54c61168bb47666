"""Holes: stacks of hollow cylinders and cones on one axis, with their shoulders and floors."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from sketchretrieval.geometry.feature import Feature
from sketchretrieval.geometry.recognition import names
from sketchretrieval.geometry.recognition.survey import Survey
from sketchretrieval.geometry.solid import NEAR, Patch, across, connected, frame, merged, parallel

DRAFT = math.radians(10)  # A cone that is steeper than this is a tapered bore.
SINK = 1.25  # A cone at the mouth is a countersink if it widens the hole so much, and otherwise a chamfer.


class Bore(NamedTuple):
    """One diameter of a hole. Heights are along the axis of the stack."""

    patches: list[int]
    radius: float
    low: float
    high: float


def holes(survey: Survey) -> Iterator[Feature]:
    walls = [number for number in survey.of("cylinder", "cone") if _is_bore(survey, number)]
    pieces = connected(walls, ((a, b) for a in walls for b in survey.twins(a) if a < b and _one_bore(survey, a, b)))
    bores = {piece[0]: piece for piece in pieces if _goes_round(survey, piece)}
    owner = {number: first for first, piece in bores.items() for number in piece}
    links = [(owner[number], owner[other]) for number in owner for other in _next(survey, number) if other in owner]
    for stack in connected(bores, links):
        axis = survey.outwards(survey.patches[stack[0]].axis, stack)
        yield from _stack(survey, [bores[first] for first in stack], axis)


def _is_bore(survey: Survey, number: int) -> bool:
    """A wall that runs on into another, as at the end of a slot or beside a flat, belongs to a profile."""
    patch = survey.patches[number]
    joined = any(border.curve == "line" and border.bend <= 0 for border in survey.solid.around[number])
    return patch.hollow and patch.slope < DRAFT and not joined


def _one_bore(survey: Survey, first: int, second: int) -> bool:
    """Whether two patches of one cylinder were parted by something that crosses the hole, or by a groove in it."""
    a, b = survey.patches[first], survey.patches[second]
    (low, high), (start, end) = survey.reach([first], a.axis), survey.reach([second], a.axis)
    gap = min(high, end), max(low, start)
    if gap[0] > gap[1]:
        return True
    facing = []
    for number, height in zip((first, second) if low < start else (second, first), gap, strict=True):
        ends = [
            border for border in survey.solid.around[number] if np.abs(border.points @ a.axis - height).min() < NEAR
        ]
        facing += [
            survey.patches[border.right].surface != "plane" or border.right not in survey.free for border in ends
        ]
        if any(border.bend < 0 for border in ends):
            return False
    return not (a.full and b.full) or (all(facing) and gap[1] - gap[0] < 4 * a.radius)


def _goes_round(survey: Survey, piece: list[int]) -> bool:
    """Mostly; or partly, where other cuts took the rest: its whole circle lies inside the solid's outline, empty."""
    patch = merged([survey.patches[number] for number in piece])
    if patch.sweep > 1.15 * math.pi and max(survey.patches[number].sweep for number in piece) > 1:
        return True
    if not patch.radius or not all(_is_bore(survey, twin) for twin in survey.twins(piece[0])):
        return False
    points = (survey.cloud - patch.origin) @ frame(patch.axis).T
    beside = (points[:, 2] > patch.span[0] + NEAR) & (points[:, 2] < patch.span[1] - NEAR)
    if (np.hypot(*points[beside, :2].T) < patch.radius - 10 * NEAR).any():
        return False
    sides = survey.stock[np.abs(survey.stock[:, :3] @ patch.axis) < 0.01]
    boxed = len(sides) == 4 and (sides[:, :3] @ patch.origin - sides[:, 3] > patch.radius).all()
    clearance = -scipy.spatial.ConvexHull(points[:, :2], qhull_options="QJ").equations[:, 2].max()
    return clearance > patch.radius + 10 * NEAR or (boxed and patch.sweep > 2)


def _ring(survey: Survey, number: int, bore: Patch) -> bool:
    """Whether a patch is a shoulder, floor or cone that may belong to a hole with this bore."""
    patch = survey.patches[number]
    if patch.surface == "plane":
        return parallel(patch.axis, bore.axis)
    return patch.surface in ("cone", "torus", "sphere") and (patch.coaxial(bore) or patch.surface == "sphere")


def _floors(survey: Survey, number: int) -> set[int]:
    """What closes or narrows a bore, from its inside corner inwards."""
    bore = survey.patches[number]
    widest = _radii(survey, [number], bore).max() + 10 * NEAR
    found = {other for other in survey.inside_corners(number) if _ring(survey, other, bore)}
    found |= {twin for other in found for twin in survey.twins(other)}
    return {other for other in found & survey.free if _radii(survey, [other], bore).max() < widest}


def _next(survey: Survey, number: int) -> set[int]:
    """The bores on the same axis that go on from this one's floor."""
    edges = [border for floor in _floors(survey, number) for border in survey.solid.around[floor]]
    further = [border for edge in edges for border in survey.solid.around[edge.right] if edge.bend > 0]
    near = {b.right for b in edges} | {b.right for b in further if survey.patches[b.left].surface in ("cone", "torus")}
    return {other for other in near if survey.patches[other].coaxial(survey.patches[number])}


def _radii(survey: Survey, patches: list[int], bore: Patch) -> np.ndarray:
    return np.linalg.norm(across(survey.points(patches) - bore.origin, bore.axis), axis=1)


def _stack(survey: Survey, pieces: list[list[int]], axis: np.ndarray) -> Iterator[Feature]:
    """The narrowest bore with the next wider as its counterbore. Any other is a blind hole of its own."""
    patch = survey.patches[pieces[0][0]]
    narrowest, *others = sorted(pieces, key=lambda piece: _radii(survey, piece, patch).max())
    up = _mouth(survey, narrowest, axis) or (_mouth(survey, others[0], axis) if others else 0)
    cones = [_sink(survey, narrowest, way * axis) for way in (1, -1)]
    widths = [_radii(survey, cone, patch).max() if cone else 0 for cone in cones]
    even = not up and abs(widths[0] - widths[1]) < NEAR
    axis = axis * (up or (1 if even or widths[0] > widths[1] else -1))
    bore = _bore(survey, narrowest, axis)
    above = [piece for piece in others if _mouth(survey, piece, axis) > 0 and narrowest[0] in _next(survey, piece[0])]
    yield _hole(survey, bore, _bore(survey, above[0], axis) if above else None, axis, sunk=not even)
    for piece in others:
        if piece not in above[:1]:
            way = axis * (_mouth(survey, piece, axis) or 1)
            yield _hole(survey, _bore(survey, piece, way), None, way, sunk=True)


def _bore(survey: Survey, piece: list[int], axis: np.ndarray) -> Bore:
    patch = merged([survey.patches[number] for number in piece])
    low, high = sorted(patch.ends @ axis)
    return Bore(piece, patch.radius or patch.span[1] * math.tan(patch.slope), low, high)


def _mouth(survey: Survey, piece: list[int], axis: np.ndarray) -> int:
    """1 if a bore has a floor and opens along `axis`, -1 if it opens the other way, and 0 if it has no floor."""
    patch = survey.patches[piece[0]]
    floors = [other for number in piece for other in survey.inside_corners(number) if _ring(survey, other, patch)]
    if not floors:
        return int(np.sign(patch.axis @ axis)) if patch.slope else 0
    return 1 if sum(survey.reach(floors[:1], axis)) < sum(survey.reach(piece, axis)) else -1


def _sink(survey: Survey, piece: list[int], axis: np.ndarray) -> list[int]:
    """The cone that widens a bore towards `axis`."""
    bore = survey.patches[piece[0]]
    near = {border.right for number in piece for border in survey.solid.around[number] if border.bend > 0}
    cones = [(number, survey.patches[number]) for number in sorted(near & survey.free)]
    return [n for n, cone in cones if cone.surface == "cone" and cone.coaxial(bore) and cone.axis @ axis > 0]


def _hole(survey: Survey, bore: Bore, counter: Bore | None, axis: np.ndarray, sunk: bool) -> Feature:
    patch, first = survey.patches[bore.patches[0]], counter or bore
    floors = {floor for number in bore.patches for floor in _floors(survey, number)}
    through = not any(_ring(survey, other, patch) for n in bore.patches for other in survey.inside_corners(n))
    taken = {*bore.patches, *first.patches, *(floor for number in first.patches for floor in _floors(survey, number))}
    cone = _sink(survey, first.patches, axis)
    low, high = survey.reach(survey.blended(bore.patches + first.patches) | set(cone), axis)
    top, bottom = max(high, first.high), min(low, bore.low)
    sizes = {"diameter": 2 * bore.radius, "depth": top - bottom}
    if counter:
        shoulder = survey.reach(survey.blended(counter.patches), axis)[0]
        sizes |= {"counterbore_diameter": 2 * counter.radius, "counterbore_depth": top - shoulder}
    elif cone and sunk and (widest := _radii(survey, cone, patch).max()) > SINK * bore.radius:
        angle = 2 * math.degrees(survey.patches[cone[0]].slope)
        sizes |= {"countersink_diameter": 2 * widest, "countersink_angle": angle}
        taken |= set(cone)
    if tips := [survey.patches[floor].slope for floor in floors if survey.patches[floor].surface == "cone"]:
        sizes["tip_angle"] = 2 * math.degrees(tips[0])
    if patch.slope:
        sizes["taper_angle"] = 2 * math.degrees(patch.slope)
    place = across(patch.origin, axis) + top * axis
    return survey.take("hole", names.hole(sizes, through), taken | floors, sizes, place, frame(axis), through)
