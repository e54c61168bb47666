"""Features with upright walls: bosses, cutouts, pockets, slots and steps."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sketchretrieval.geometry.feature import Feature, FeatureKind, Outline
from sketchretrieval.geometry.patterns import pattern_of
from sketchretrieval.geometry.recognition import outlines
from sketchretrieval.geometry.recognition.names import extent, mm
from sketchretrieval.geometry.recognition.survey import Survey
from sketchretrieval.geometry.recognition.voids import PLAY, Void, axes_of, is_floor, is_wall, voids
from sketchretrieval.geometry.solid import TILT, aligned, connected, cross, frame, length, parallel, unit

THIN = 0.2  # Of the solid's size.


def islands(survey: Survey) -> Iterator[Feature]:
    """What a closed loop inside a flat face leads to: a boss if its walls rise, a cutout or pocket if they fall."""
    for base, patch in enumerate(survey.patches):
        loops = survey.solid.loops(base) if patch.surface == "plane" else []
        if len(loops) < 2:
            continue
        axis, level = patch.axis, patch.origin @ patch.axis
        for loop in loops:
            walls = sorted({wall for border in loop for wall in survey.beyond(border)})
            upright = all(wall in survey.free and is_wall(survey.patches[wall], axis) for wall in walls)
            if not walls or not upright or outlines.area(outlines.of_borders(loop, frame(axis))) > 0:
                continue
            lows, highs = np.array([survey.reach([wall], axis) for wall in walls]).T
            if lows.min() > level - PLAY:
                yield _boss(survey, walls, axis, level)
            elif highs.max() < level + PLAY and np.ptp(lows) < PLAY:
                floors = {n for wall in walls for n in survey.inside_corners(wall) if is_floor(survey.patches[n], axis)}
                way = axis if floors else survey.outwards(axis, walls)
                if cut := _cut(survey, "pocket" if floors else "cutout", walls + sorted(floors & survey.free), way):
                    yield cut
    for number in survey.of("cylinder"):  # A round boss on a curved face, or at the edge of a flat one.
        patch = survey.patches[number]
        if number in survey.free and patch.full and not patch.hollow and (feet := survey.inside_corners(number)):
            rims = [b.points for b in survey.solid.around[number] if survey.beyond(b) & feet]
            up = sum(survey.reach([number], patch.axis)) > 2 * (np.concatenate(rims) @ patch.axis).mean()
            axis = patch.axis * (1 if up else -1)
            yield _boss(survey, [number], axis, survey.reach([number], axis)[0])


def cuts(survey: Survey) -> Iterator[Feature]:
    """The cutouts, pockets, slots and steps that inside corners give away."""
    for void in voids(survey):
        axes = axes_of(survey, void.group)
        if axes and (found := _kind(void, axes)) and (cut := _cut(survey, found[0], void.group, found[1])):
            yield cut


def _kind(void: Void, axes: list[np.ndarray]) -> tuple[FeatureKind, np.ndarray] | None:
    """What a void is and the way out of it, which for an open one is the shortest. None if it is no cut."""
    survey, patches = void.survey, [void.survey.patches[number] for number in void.group]
    axes.sort(key=lambda axis: np.ptp(void.points @ axis))
    floored = [any(is_floor(patch, axis) for patch in patches) for axis in axes]
    ways = [axis if floor else survey.outwards(axis, void.group) for axis, floor in zip(axes, floored, strict=True)]
    gap, ring = min((_widest_gap(void, axis), index) for index, axis in enumerate(axes))
    closed: tuple[FeatureKind, np.ndarray] = ("pocket" if floored[ring] else "cutout"), ways[ring]
    if not _outline(survey, _walls(survey, void.group, axes[ring], True), frame(axes[ring]))[1]:
        return closed
    surfaces = {survey.twins(number)[0] for number in void.group if number not in survey.fillers}
    if len(surfaces) == 1 and not patches[0].hollow:
        return None
    # Of the box's three pairs of sides: how many it opens to at all, and how many of those it runs between.
    sides = void.openings() if void.convex and len(void.planes) < 24 else np.ones(6, bool)
    reached, crossed = (sides[:3] | sides[3:]).sum(), (sides[:3] & sides[3:]).sum()
    mouth = any(_one_mouth(void, axis) for axis in axes)
    if gap < math.pi - TILT and reached <= 1 and (void.whole or not mouth):
        return closed
    if mouth or (void.convex and gap < math.pi + TILT) or (void.whole and reached == 2 and crossed < 2):
        return "slot", next((way for way in ways if _widest_gap(void, way) < math.tau - TILT), ways[0])
    cornered = any(survey.inside_corners(number) & set(void.group) for number in void.group)
    ledge = cornered and any(floored) and (void.clear if void.convex else len(surfaces) == 3)
    return ("step", ways[0]) if ledge and not _thin(void) else None


def _thin(void: Void) -> bool:
    """Whether so little is left behind a step's faces that they are the shape of the part, as in an angle bracket."""
    heights = void.survey.cloud @ void.planes[:, :3].T
    return void.convex and bool((void.planes[:, 3] - heights.min(axis=0) < THIN * np.ptp(heights, axis=0)).all())


def _widest_gap(void: Void, axis: np.ndarray) -> float:
    """Between the directions in which its walls face: under half a turn if they close round it."""
    normals = void.planes[np.abs(void.planes[:, :3] @ axis) < 0.5, :3] @ frame(axis)[:2].T
    angles = np.sort(np.arctan2(normals[:, 1], normals[:, 0]))
    return float(np.diff(angles, append=angles[0] + math.tau).max()) if len(angles) else math.tau


def _one_mouth(void: Void, axis: np.ndarray) -> bool:
    """Whether the walls, seen along `axis`, leave one surface and come back to it."""
    survey = void.survey
    walls = _walls(survey, void.group, axis, True)
    lips = [b for wall in walls for b in survey.solid.around[wall] if b.right not in void.group and b.curve == "line"]
    lips = [border for border in lips if parallel(unit(border.points[1] - border.points[0]), axis)]
    rising = [(border.points[1] - border.points[0]) @ axis > 0 for border in lips]
    sides = [
        {
            twin
            for b, up in zip(lips, rising, strict=True)
            if up == way
            for n in survey.beyond(b)
            for twin in survey.twins(n)
        }
        for way in (True, False)
    ]
    return bool(sides[0] & sides[1] - survey.fillers.keys()) and len(lips) == 2


def _walls(survey: Survey, group: list[int], axis: np.ndarray, fillers: bool) -> list[int]:
    patches = [(number, survey.patches[number]) for number in group if fillers or number not in survey.fillers]
    return [n for n, p in patches if is_wall(p, axis) or (p.surface == "plane" and abs(p.axis @ axis) < 0.5)]


def _outline(survey: Survey, walls: list[int], basis: np.ndarray) -> tuple[Outline, int]:
    """Of walls from above, and the number of gaps in it. Pieces of a wall that lie over each other are one."""
    spans = {wall: outlines.of_wall(survey.solid, [wall], basis) for wall in walls}
    boxes = {wall: np.sort(outlines.sampled(runs), axis=0)[[0, -1]] for wall, runs in spans.items()}
    twins = ((a, b) for a in walls for b in boxes.keys() & survey.twins(a) if a != b)
    over = (
        (a, b)
        for a, b in twins
        if (boxes[a][0] < boxes[b][1] + PLAY).all() and (boxes[b][0] < boxes[a][1] + PLAY).all()
    )
    return outlines.chained(
        [run for wall in connected(walls, over) for run in outlines.of_wall(survey.solid, wall, basis)]
    )


def _boss(survey: Survey, walls: list[int], axis: np.ndarray, level: float) -> Feature:
    outline, middle, basis, size = outlines.squared(_outline(survey, walls, frame(axis))[0], frame(axis))
    onward = {b.right for wall in walls for b in survey.solid.around[wall] if not b.bend} & survey.free
    walls = sorted({*walls, *(n for n in onward if survey.patches[n].full and is_wall(survey.patches[n], axis))})
    height = survey.reach(survey.blended(walls), axis)[1] - level
    near = {other for wall in walls for border in survey.solid.around[wall] for other in survey.beyond(border)}
    tops = [
        n for n in near & survey.free if is_floor(survey.patches[n], axis) and survey.reach([n], axis)[0] > level + PLAY
    ]
    words, sizes = _figure(outline, size)
    name = f"Boss {words}, {mm(height)} high"
    return survey.take(
        "boss", name, walls + tops, sizes | {"height": height}, middle + level * axis, basis, False, (outline,)
    )


def _cut(survey: Survey, kind: FeatureKind, group: list[int], axis: np.ndarray) -> Feature | None:
    closed, basis = kind in ("cutout", "pocket"), frame(axis)
    floors = [number for number in group if is_floor(survey.patches[number], axis)]
    walls, key = _walls(survey, group, axis, closed), _keyway(survey, group) if kind in ("slot", "pocket") else None
    low, high = survey.reach(survey.blended(walls) | set(floors), axis)
    outline, gaps = _outline(survey, _walls(survey, group, axis, True), basis)
    if kind == "slot" and not floors and gaps == 1 and len(outline) != 4:
        centre = outline[-1].mean(axis=0)
        y = unit((outline[-1][0] - outline[-1][1]) @ basis[:2])
        axes = np.array([axis, y, cross(axis, y)])
        section = [(run - centre) @ basis[:2] @ axes[1:].T for run in outline]
        width, depth = np.ptp(outlines.sampled(section), axis=0)
        if high - low > max(width, depth):
            sizes = {"width": width, "depth": depth, "length": high - low}
            name, place = (
                f"Slot {mm(width, depth)}, {mm(high - low)} long",
                centre @ basis[:2] + (low + high) / 2 * axis,
            )
            return survey.take(kind, name, walls, sizes, place, axes, True, section=section)
    if kind == "step" or (kind == "slot" and floors and gaps > 1):
        outline = _open_outline(survey, group, floors, outline, axis)
    outline, middle, basis, size = outlines.squared(outline, basis)
    words, sizes = _figure(outline, size)
    if min(*size, high - low) < PLAY:
        return None
    through = not floors and kind != "pocket"
    name = f"{kind.title()} {words}{extent(high - low, through)}"
    sizes["depth"] = high - low
    normals = Void(survey, walls).planes[:, :3] @ basis[:2].T
    sides = tuple((i, way) for i in (0, 1) for way in (-1, 1) if not closed and (way * normals[:, i] > -TILT).all())
    walls = [wall for wall in walls if wall not in survey.chamfers or wall not in survey.fillers]
    feature = survey.take(kind, name, walls + floors, sizes, middle + high * axis, basis, through, (outline,))
    return _as_keyway(feature, *key) if key else replace(feature, open_sides=sides)


def _open_outline(survey: Survey, group: list[int], floors: list[int], walls: Outline, axis: np.ndarray) -> Outline:
    """Of what is open at the side: its floor if that is whole, or else the rectangle that its walls span."""
    if len(floors) == 1 and not survey.fillers.keys() & group:
        return max((outlines.of_borders(loop, frame(axis)) for loop in survey.solid.loops(*floors)), key=outlines.area)
    _, _, basis, _ = outlines.squared(walls[:1], frame(axis))
    points = survey.points(group) @ basis[:2].T
    (left, bottom), (right, top) = points.min(axis=0), points.max(axis=0)
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
    return outlines.polygon(corners @ basis[:2] @ frame(axis)[:2].T)


def _keyway(survey: Survey, group: list[int]) -> tuple[dict[str, float], np.ndarray] | None:
    """The sizes and frame of a flat-bottomed channel that runs along a shaft or bore, square to its radius."""
    lips = [border for number in group for border in survey.solid.around[number] if border.curve == "line"]
    planes = [survey.patches[number] for number in group if survey.patches[number].surface == "plane"]
    for shaft in (survey.patches[b.right] for b in lips if b.right not in group and b.right not in survey.fillers):
        if shaft.surface != "cylinder" or shaft.sweep < math.pi / 2:
            continue
        for floor in (plane for plane in planes if abs(plane.axis @ shaft.axis) < TILT):
            axes = np.array([shaft.axis, cross(floor.axis, shaft.axis), floor.axis])
            points = (survey.points(group) - shaft.origin) @ axes.T
            (start, left, level), (end, right, _) = points.min(axis=0), points.max(axis=0)
            top = -shaft.radius if shaft.hollow else shaft.radius
            width, depth = right - left, top - level
            if abs(left + right) < PLAY and width < 1.01 * shaft.radius and 0.1 * width < depth < 0.7 * width:
                matrix = np.eye(4)
                matrix[:3] = np.c_[axes.T, shaft.origin + np.array([(start + end) / 2, 0, top]) @ axes]
                return {"width": width, "depth": depth, "length": end - start}, matrix
    return None


def _as_keyway(feature: Feature, sizes: dict[str, float], matrix: np.ndarray) -> Feature:
    """Its depth counts from the round surface. One that runs right along has a section, and any other a profile."""
    width, depth, long = (round(float(size), 6) for size in sizes.values())
    name = f"Keyway {mm(width, depth)}" + f", {mm(long)} long" * (feature.kind == "pocket")
    place, profile, section = matrix[None, :3, 3], feature.profile, None
    if feature.through or len(feature.faces) == 3 or not aligned(feature.direction, matrix[:3, 2]):
        corners = np.array([[-1, 0], [-1, -1], [1, -1], [1, 0]]) * (width / 2, depth)
        profile, section = (), outlines.polygon(corners)
    else:
        matrix[:3, :3] = feature.frames[0, :3, :3]
    return replace(
        feature,
        name=name,
        dimensions={"width": width, "depth": depth, "length": long},
        frames=matrix[None],
        pattern=pattern_of(place),
        profile=profile,
        section=section,
    )


def _figure(outline: Outline, size: np.ndarray) -> tuple[str, dict[str, float]]:
    """The words and the dimensions for an outline that `outlines.squared` has laid."""
    arcs = [run for run in outline if len(run) == 3]
    radii = [length(arc[0] - outlines.centre_of(arc)) for arc in arcs]
    sides = [length(run[1] - run[0]) for run in outline if len(run) == 2]
    sizes = {"length": float(size[0]), "width": float(size[1])}
    if len(arcs) == len(outline) and max(length(outlines.centre_of(arc)) for arc in arcs) < PLAY:
        return f"Ø{mm(size[0])}", {"diameter": float(size[0])}
    if len(sides) == len(outline) == 6 and np.ptp(sides) < PLAY and abs(size[0] - 2 * sides[0]) < PLAY:
        return f"hexagon {mm(size[1])} across flats", {"across_flats": float(size[1])}
    if len(arcs) in (2, 4) and len(sides) == len(arcs) and np.ptp(radii) < PLAY:
        words = " with round ends" if abs(2 * radii[0] - size[1]) < PLAY else f" R{mm(radii[0])}"
        return mm(*size) + words, sizes | {"radius": radii[0]}
    return mm(*size), sizes
