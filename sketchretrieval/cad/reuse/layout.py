"""How a recognised feature lies on a seat: the steps that make it there, in the seat's frame."""

import math
from typing import NamedTuple

import numpy as np

from sketchretrieval.cad.rebuild.steps import Holes, Loop, Prism, Side, Sketched, Turn, circle, frame_at
from sketchretrieval.cad.reuse.seat import Seat
from sketchretrieval.errors import InputError
from sketchretrieval.geometry.feature import Feature, Outline
from sketchretrieval.geometry.patterns import PLAY
from sketchretrieval.geometry.recognition import outlines
from sketchretrieval.geometry.solid import cross, length, parallel, unit

X, Y, Z = np.eye(3)


class Repeat(NamedTuple):
    """A row along the seat's X or Y, or a circle about its Z or about the axis of its cylinder."""

    copies: int
    way: str  # "X", "Y", "Z" or "axis".
    pitch: float  # Millimetres or radians, with a sign.


class Layout(NamedTuple):
    step: Sketched
    repeats: list[Repeat]
    left_out: int  # Members that lie in other planes.


def layout(feature: Feature, seat: Seat) -> Layout:
    members, repeats = _members(feature, seat)
    if feature.section is None:
        step = _raised_or_sunk(feature, members, seat, _extent(repeats))
    else:
        step = _swept(feature, feature.section, members[0], seat)
        members = members[:1]
    return Layout(step, repeats, len(feature.frames) - len(members) * math.prod(repeat.copies for repeat in repeats))


def _members(feature: Feature, seat: Seat) -> tuple[np.ndarray, list[Repeat]]:
    """The frames of those that go into the sketch, about the middle of the whole, and what repeats them."""
    pattern, (x, _, z), middle = feature.pattern, feature.frames[0, :3, :3].T, feature.pattern.centre
    frames, repeats = feature.frames[:1], []
    if len(pattern.steps) and np.abs(pattern.steps @ z).max() < PLAY:
        x = x if feature.section or feature.open_sides else unit(pattern.steps[0])
        for count, step in zip(pattern.counts, pattern.steps @ np.array([x, cross(z, x)]).T, strict=True):
            repeats.append(Repeat(count, "XY"[np.abs(step).argmax()], step[np.abs(step).argmax()]))
            if np.abs(step).min() > PLAY:
                repeats.clear()
                break
    elif pattern.kind == "circle" and parallel(pattern.axis, z):
        x = unit(feature.place - middle)
        repeats = [Repeat(len(feature.frames), "Z", pattern.angle * np.sign(pattern.axis @ z))]
    elif pattern.kind == "circle" and seat.cylinder and abs(pattern.axis @ z) < 1e-3:
        x, middle, repeats = pattern.axis, feature.place, [Repeat(len(feature.frames), "axis", pattern.angle)]
    if not repeats:
        level = (feature.frames[:, :3, 2] @ z > 0.9999) & (
            np.abs((feature.frames[:, :3, 3] - feature.place) @ z) < PLAY
        )
        frames = frames if feature.section else feature.frames[level]
        places = (frames[:, :3, 3] - feature.place) @ frames[0, :3, :3]
        middle = feature.place + frames[0, :3, :3] @ (places.min(axis=0) + places.max(axis=0)) / 2
    return np.linalg.inv(frame_at(middle, np.array([x, cross(z, x), z]))) @ frames, repeats


def _extent(repeats: list[Repeat]) -> np.ndarray:
    """From the first member of rows to the last."""
    rows = [repeat for repeat in repeats if repeat.way in "XY"]
    return sum(((row.copies - 1) * row.pitch * np.eye(2)["XY".index(row.way)] for row in rows), np.zeros(2))


def _raised_or_sunk(feature: Feature, members: np.ndarray, seat: Seat, extent: np.ndarray) -> Sketched:
    sizes = feature.dimensions
    profile = feature.profile or (outlines.circle(sizes["diameter"] / 2),)
    shapes = [[run @ frame[:2, :2].T + frame[:2, 3] for run in outline] for frame in members for outline in profile]
    points = np.concatenate([outlines.sampled(shape) for shape in shapes])
    if feature.open_sides and seat.flat and len(shapes) == 1 and np.abs(members[0, 0, 0]) > 0.9999:
        box = np.array([points.min(axis=0) + extent.clip(max=0), points.max(axis=0) + extent.clip(min=0)])
        sides = [(axis, way * round(members[0, axis, axis])) for axis, way in feature.open_sides]
        shapes = [_opened(shapes[0], sides, box, seat.reach[:, :2])]
    adds, lift = feature.kind == "boss", 0.0
    if seat.cylinder and seat.cylinder.hollow != adds:  # So that it meets the curved face all round.
        lift = _sag(seat, max(np.abs(points[:, 1]).max(), sizes.get("counterbore_diameter", 0) / 2))
    frame, loops = frame_at(Z * (-lift if adds else lift), np.eye(3)), tuple(map(_loop, shapes))
    if feature.kind != "hole":
        span = sizes["height"] + lift if adds else -sizes["depth"] - lift
        return Prism(frame=frame, loops=loops, adds=adds, length=span, through=feature.through)
    return Holes(
        frame=frame,
        loops=loops,
        depth=sizes["depth"] + lift,
        through=feature.through,
        head_diameter=sizes.get("counterbore_diameter", sizes.get("countersink_diameter", 0)),
        head_depth=sizes.get("counterbore_depth", -lift) + lift,
        head_angle=sizes.get("countersink_angle", 0),
        tip_angle=sizes.get("tip_angle", 0),
    )


def _opened(outline: Outline, sides: list[tuple[int, int]], box: np.ndarray, face: np.ndarray) -> Outline:
    """A profile slid to the edge of the face on each side where it is open, and stretched if it is open on both."""
    for axis in (0, 1):
        low, high = ((axis, way) in sides for way in (-1, 1))
        shifts = (face - box)[:, axis] * (low, high)
        if low and high:
            ends = [np.where(run[:, axis] < box[:, axis].mean(), *shifts) for run in outline]
            outline = [run + np.outer(shift, np.eye(2)[axis]) for run, shift in zip(outline, ends, strict=True)]
        else:
            outline = [run + shifts.sum() * np.eye(2)[axis] for run in outline]
    return outline


def _swept(feature: Feature, section: Outline, member: np.ndarray, seat: Seat) -> Sketched:
    """A channel right along the face, or a groove right round it."""
    shaft = seat.cylinder
    if feature.kind == "groove":
        if not shaft:
            raise InputError("this groove goes round a shaft or a bore; pick a cylindrical face")
        out = -1 if shaft.hollow else 1
        if feature.dimensions["depth"] * out >= shaft.radius:
            raise InputError("this groove is deeper than the shaft's radius")
        turned = [np.c_[shaft.radius + out * run[:, 1], run[:, 0] + member[0, 3]] for run in section]
        return Turn(frame=frame_at(-out * shaft.radius * Z, np.array([out * Z, X, out * Y])), loops=(_loop(turned),))
    if shaft and shaft.hollow:  # Its walls go on up to the bore.
        up = np.array([0, _sag(seat, np.abs(outlines.sampled(section)[:, 0]).max())])
        walls = section[:-1]
        start, end = walls[0][0], walls[-1][-1]
        if len(walls) == 3 and abs(start[0] - walls[0][1, 0]) < PLAY:
            section = outlines.polygon(np.array([start + up, *walls[1], end + up]))
        else:
            section = walls + outlines.polygon(np.array([end, end + up, start + up, start]))[:3]
    start, end = seat.reach[:, 0]
    loop = _loop([run + member[1:3, 3] for run in section])
    return Prism(frame=frame_at(end * X, np.array([Y, Z, X])), loops=(loop,), length=start - end)


def _sag(seat: Seat, half_width: float) -> float:
    """How far a cylindrical face has left its tangent plane at this distance to the side."""
    radius = seat.cylinder.radius if seat.cylinder else math.inf
    if half_width >= radius:
        raise InputError(f"it is wider than {seat.name}")
    return radius - math.sqrt(radius**2 - half_width**2)


def _loop(outline: Outline) -> Loop:
    """A spline becomes a chain of arcs."""
    runs = [run[at : at + 3] for run in outline for at in range(0, len(run) - 1, 2)]
    sides = []
    for run in runs:
        (a, b), (c, d) = run[1] - run[0], run[-1] - run[0]
        curved = abs(a * d - b * c) > 1e-4 * length(run[-1] - run[0]) ** 2
        sides.append(Side(run[0], run[-1], outlines.centre_of(run) if curved else None, bool(curved and a * d < b * c)))
    first = sides[0]
    if first.centre is not None and all(s.centre is not None and length(s.centre - first.centre) < PLAY for s in sides):
        return circle(first.centre, first.radius)
    return tuple(sides)
