"""Grooves: rings cut into a face, round a shaft or in a bore."""

import math
from collections.abc import Iterator

import numpy as np

from sketchretrieval.geometry.feature import Feature
from sketchretrieval.geometry.recognition import outlines
from sketchretrieval.geometry.recognition.names import mm
from sketchretrieval.geometry.recognition.survey import Survey
from sketchretrieval.geometry.solid import NEAR, Patch, across, cross, frame, parallel, unit


def grooves(survey: Survey) -> Iterator[Feature]:
    for number in survey.of("cylinder"):
        if number in survey.free and not survey.patches[number].hollow and (found := _in_face(survey, number)):
            yield found
    for number in survey.of("cylinder", "torus") + survey.of("cone"):
        if number in survey.free and number not in survey.rounds and (found := _radial(survey, number)):
            yield found


def _in_face(survey: Survey, number: int) -> Feature | None:
    """A floor between this cylinder and a hollow one round it."""
    inner = survey.patches[number]
    for floor in sorted(survey.inside_corners(number)):
        axis = survey.patches[floor].axis
        if survey.patches[floor].surface != "plane" or not parallel(axis, inner.axis):
            continue
        walls = [survey.patches[wall] for twin in survey.twins(floor) for wall in survey.inside_corners(twin)]
        outer = min(
            (w for w in walls if w.hollow and w.radius > inner.radius and _turned(w, inner)),
            key=lambda wall: wall.radius,
            default=None,
        )
        if outer is None or _in_profile(survey, number):
            continue
        bottom = survey.reach([floor], axis)[0]
        sides = [survey.twins(wall) for wall in (number, survey.patches.index(outer))]
        sides = [[twin for twin in side if survey.reach([twin], axis)[0] > bottom - NEAR] for side in sides]
        radii = {twin: _meridian(survey, [twin], inner)[:, 1] for twin in survey.twins(floor)}
        floors = [n for n, far in radii.items() if far.min() > inner.radius - NEAR and far.max() < outer.radius + NEAR]
        if not all(sides) or not floors:
            continue
        top = min(survey.reach(survey.blended(side), axis)[1] for side in sides)
        sizes = {"diameter": 2 * outer.radius, "inner_diameter": 2 * inner.radius, "depth": top - bottom}
        name = f"Groove Ø{mm(2 * inner.radius)} to Ø{mm(2 * outer.radius)}, {mm(top - bottom)} deep"
        profile = outlines.circle(outer.radius), outlines.circle(inner.radius)
        patches, place = {*sides[0], *sides[1], *floors} & survey.free, across(inner.origin, axis) + top * axis
        return survey.take("groove", name, patches, sizes, place, frame(axis), profile=profile)
    return None


def _radial(survey: Survey, number: int) -> Feature | None:
    """This patch as the floor between two flanks, as one flank of a V, or as a trough by itself."""
    patch = survey.patches[number]
    flanks = [other for other in sorted(survey.inside_corners(number)) if _turned(survey.patches[other], patch, True)]
    leans = [_lean(survey.patches[other], patch.axis) for other in (number, *flanks)]
    trough = patch.surface == "torus" and patch.hollow
    facing = patch.surface != "torus" and max(leans) > 0.3 and min(leans) < -0.3
    if patch.sweep < 1.5 * math.pi or not (trough or facing) or not set(flanks) <= survey.free:
        return None
    members = [number, *flanks]
    rings = {member: _meridian(survey, [member], patch) for member in members}
    whole = np.concatenate(list(rings.values()))
    if trough:
        ends = rings[number][[rings[number][:, 0].argmin(), rings[number][:, 0].argmax()]]
        if ends[0, 0] > -0.1 * patch.tube or ends[1, 0] < 0.1 * patch.tube:
            return None
        rims = [b for b in survey.solid.around[number] if survey.patches[b.right].surface in ("cylinder", "cone")]
        inside = survey.patches[rims[0].right].hollow if rims else ends[:, 1].mean() > patch.radius + NEAR
    else:
        inside = patch.hollow
    way = -1 if inside else 1  # From the floor to the mouth, as a change of radius.
    floor = patch.radius - way * patch.tube if patch.radius else way * (way * whole[:, 1]).min()
    sides = [whole[side * whole[:, 0] >= (side * rings[number][:, 0]).max() - NEAR] for side in (-1, 1)]
    mouth = way * min((way * side[:, 1]).max() for side in sides)
    if patch.surface == "cone":
        mouth = way * min((way * ring[:, 1]).max() for ring in rings.values())
    depth, (left, right) = abs(mouth - floor), (whole[:, 0].min(), whole[:, 0].max())
    # A long neck between two collars is a shaft, and a long chamber between two bores is a cavity.
    if depth < NEAR or right - left > max(8 * depth, 0) or right - left > 2.5 * max(floor, mouth):
        return None
    bed = rings[number][:, 0] if patch.surface == "cylinder" else whole[[(way * whole[:, 1]).argmin()], 0]
    if patch.surface == "cylinder" and min(map(abs, leans[1:])) > 0.999:
        bed = whole[:, 0]
    corners = np.array([[left, 0], *([x, -depth] for x in sorted({bed.min(), bed.max()})), [right, 0]])
    section = outlines.polygon(corners - [(left + right) / 2, 0])
    if trough:
        arc = np.array([[left, 0], [0, -depth], [right, 0]]) - [(left + right) / 2, 0]
        section = [arc, arc[::-2]]
    out = unit(across(survey.solid.points[number][0] - patch.origin, patch.axis))
    place, basis = patch.origin + (left + right) / 2 * patch.axis + mouth * out, [patch.axis, way * out]
    sizes = {"width": right - left, "depth": depth, "diameter": 2 * floor}
    name = f"Groove {mm(right - left, depth)} {'in' if inside else 'round'} Ø{mm(2 * mouth)}"
    axes = np.array([basis[0], cross(basis[1], basis[0]), basis[1]])
    return survey.take("groove", name, members, sizes, place, axes, section=section)


def _in_profile(survey: Survey, number: int) -> bool:
    return any(border.curve == "line" and border.bend <= 0 for border in survey.solid.around[number])


def _turned(patch: Patch, other: Patch, flank: bool = False) -> bool:
    """Whether a patch is a cylinder, or as a `flank` a plane or cone, about the axis of the other."""
    if patch.surface == "plane":
        return flank and parallel(patch.axis, other.axis)
    return patch.surface == ("cone" if flank else "cylinder") and patch.coaxial(other)


def _lean(patch: Patch, axis: np.ndarray) -> float:
    """The share of a turned patch's normal that points along `axis`."""
    share = 1.0 if patch.surface == "plane" else math.sin(patch.slope) * (1 if patch.hollow else -1)
    return share * float(patch.axis @ axis)


def _meridian(survey: Survey, patches: list[int], about: Patch) -> np.ndarray:
    """The points of some patches as heights along an axis and distances from it."""
    points = survey.points(patches) - about.origin
    return np.c_[points @ about.axis, np.linalg.norm(across(points, about.axis), axis=1)]
