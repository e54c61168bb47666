"""Rounds and chamfers: narrow patches that stand in for the edge between two others, their supports."""

import math

import numpy as np

from sketchretrieval.geometry.solid import NEAR, Border, Solid, across, cross, length, parallel, unit

Blends = dict[int, tuple[dict[str, float], tuple[int, ...]]]  # By patch: its dimensions and its supports.

WIDEST = 0.25  # Of the solid's diagonal. Anything wider is part of its shape.


def rounds(solid: Solid) -> Blends:
    """Cylinders and tori that are tangent along both sides, and the corner patches where those meet."""
    found: Blends = {}
    widest = WIDEST * _diagonal(solid)
    for number, patch in enumerate(solid.patches):
        radius = patch.tube or patch.radius
        if patch.surface not in ("cylinder", "torus") or radius > widest:
            continue
        sides = [border for border in _sides(solid, number) if not border.bend]
        supports = tuple(sorted({border.right for border in sides}))
        others = [solid.patches[support] for support in supports]
        if patch.surface == "cylinder":
            outward = np.array([unit(across(border.points[0] - patch.origin, patch.axis)) for border in sides])
            both = len(sides) > 1 and (outward @ outward.T).min() < math.cos(patch.sweep / 2)
            # Of two arcs that run into each other, only the tighter can be a round.
            tighter = any(o.surface == "cylinder" and o.radius < radius and o.hollow == patch.hollow for o in others)
            blend = both and patch.sweep < math.pi - 0.1 and not tighter
        else:
            blend = len(supports) > 1 and _width(solid, number) < 1.98 * radius
        if blend:
            found[number] = {"radius": radius}, supports
    for number, patch in enumerate(solid.patches):
        if number not in found and patch.surface in ("sphere", "torus", "other"):
            borders = solid.around[number]
            radii = [found[b.right][0]["radius"] for b in borders if b.right in found and not b.bend]
            if len(radii) > 1 and _width(solid, number, whole=True) < 4 * max(radii):
                found[number] = {"radius": min(radii)}, ()
    return found


def chamfers(solid: Solid) -> Blends:
    """Planes and cones that cut off a square edge, or fill a square corner."""
    found: Blends = {}
    widest = WIDEST * _diagonal(solid)
    for number, patch in enumerate(solid.patches):
        if patch.surface == "cone":
            borders, (low, high) = solid.around[number], patch.span
            supports = tuple(sorted({border.right for border in _sides(solid, number) or borders}))
            legs = high - low, (high - low) * math.tan(patch.slope)
            ends = any(
                solid.patches[s].surface == "plane" and parallel(solid.patches[s].axis, patch.axis) for s in supports
            )
            narrow = min(legs) < (0.6 if patch.hollow else 0.35) * high * math.tan(patch.slope) and low > NEAR
            alike = len({np.sign(border.bend) for border in borders if border.right in supports and border.bend}) == 1
            if ends and alike and (narrow or not patch.full) and 0.2 < patch.slope < 1.37 and max(legs) < widest:
                found[number] = _sized(*legs), supports
        elif patch.surface == "plane" and (bevel := _bevel(solid, number)) and bevel[0]["size"] < widest:
            found[number] = bevel
    return found


def _bevel(solid: Solid, number: int) -> tuple[dict[str, float], tuple[int, ...]] | None:
    patch, best = solid.patches[number], None
    sides = [b for b in solid.around[number] if b.curve == "line" and 0.2 < abs(b.bend) < 1.37]
    for first, second in ((a, b) for index, a in enumerate(sides) for b in sides[:index]):
        along = unit(first.points[1] - first.points[0])
        if (
            abs(abs(first.bend + second.bend) - math.pi / 2) > 0.01
            or along @ unit(second.points[0] - second.points[1]) < 0.9999
        ):
            continue
        width = float(np.ptp(solid.points[number] @ cross(along, patch.axis)))
        strip = abs(length(across(second.points[0] - first.points[0], along)) - width) < 10 * NEAR
        flanks = [length(np.ptp(across(solid.points[side.right], along), axis=0)) for side in (first, second)]
        if strip and width < 0.9 * max(flanks) and (not best or width < best[0]):
            best = width, first, second
    if not best:
        return None
    width, first, second = best
    return _sized(width * abs(math.sin(first.bend)), width * math.cos(first.bend)), (first.right, second.right)


def _sized(*legs: float) -> dict[str, float]:
    return {"size": min(legs), "angle": math.degrees(math.atan2(max(legs), min(legs)))}


def _sides(solid: Solid, number: int) -> list[Border]:
    """The borders that run along a cylinder, or round the axis of a cone or torus."""
    patch, borders = solid.patches[number], solid.around[number]
    if patch.surface == "cylinder":
        return [border for border in borders if border.curve == "line"]
    return [
        b for b in borders if b.curve == "circle" and length(across(b.centre - patch.origin, patch.axis)) < 10 * NEAR
    ]


def _width(solid: Solid, number: int, whole: bool = False) -> float:
    """Of a patch's section through its axis, or of the whole of it."""
    patch = solid.patches[number]
    points = solid.points[number] - patch.origin
    if not whole:
        points = np.c_[points @ patch.axis, np.linalg.norm(across(points, patch.axis), axis=1)]
    return length(np.ptp(points, axis=0))


def _diagonal(solid: Solid) -> float:
    return length(np.ptp(np.concatenate(solid.points), axis=0))
