"""Gathering the walls and floors that bound one piece of missing material, and telling where it opens.

Where two cuts cross, their faces meet in outside edges. So inside corners join only faces of one cut, and what is left
to do is to reunite the pieces into which other cuts have parted it.
"""

import math
from functools import cached_property
from itertools import combinations

import numpy as np
import scipy

from sketchretrieval.geometry.recognition.survey import Survey
from sketchretrieval.geometry.solid import NEAR, TILT, Patch, across, connected, cross, parallel, unit

PLAY = 10 * NEAR
DRAFT = math.sin(math.radians(5.5))  # The most that a wall may lean.
MOST_PIECES = 120  # Past this many, only pieces of one surface are reunited.


def is_wall(patch: Patch, axis: np.ndarray) -> bool:
    if patch.surface == "plane":
        return bool(abs(patch.axis @ axis) < TILT)
    return patch.surface in ("cylinder", "extrusion", "cone") and patch.slope < DRAFT and parallel(patch.axis, axis)


def is_floor(patch: Patch, axis: np.ndarray) -> bool:
    """Flat, or the point that a drill left."""
    pointed = patch.surface == "cone" and patch.hollow and patch.slope > math.pi / 4 + TILT
    return (patch.surface == "plane" or pointed) and bool(patch.axis @ axis > 1 - TILT**2)


def axes_of(survey: Survey, group: list[int]) -> list[np.ndarray]:
    """The directions from which a group, but for its blends, is upright walls and at most one level of floor."""
    patches = [survey.patches[number] for number in group if number not in survey.fillers]
    normals = [patch.axis for patch in patches if patch.surface == "plane"]
    tried = [patch.axis for patch in patches if patch.surface != "plane"][:1]
    tried += [unit(cross(normals[0], other)) for other in normals if not parallel(normals[0], other)][:1]
    found: list[np.ndarray] = []
    for axis in normals + tried:
        if not any(parallel(axis, other) for other in found):
            floors = [patch for patch in patches if is_floor(patch, axis)]
            rest = [patch for patch in patches if not is_wall(patch, axis) and patch not in floors]
            drafted = floors and all(patch.surface == "plane" and abs(patch.axis @ axis) < DRAFT for patch in rest)
            level = not floors or np.ptp([floor.origin @ axis for floor in floors]) < PLAY
            if (drafted or not rest) and level and len(floors) < len(patches):
                found.append(axis)
    return found


class Void:
    """Patches that face one piece of air, and the half-spaces of theirs that hold them all."""

    def __init__(self, survey: Survey, group: list[int]) -> None:
        self.survey, self.group = survey, sorted(group)
        self.points = survey.points(group)
        planes = np.concatenate([_tangents(survey.patches[number]) for number in group])
        held = (self.points @ planes[:, :3].T - planes[:, 3]).min(axis=0) > -PLAY
        self.planes, self.convex = planes[held], bool(held.all())

    @cached_property
    def intruders(self) -> np.ndarray:
        """Points of the solid that lie inside those half-spaces."""
        points = self.survey.cloud
        for plane in self.planes:
            points = points[points @ plane[:3] > plane[3] + PLAY]
        for patch in (self.survey.patches[number] for number in self.group):
            if patch.surface == "cylinder":  # Some lie between it and its tangents.
                spokes = across(points - patch.origin, patch.axis)
                radii = np.linalg.norm(spokes, axis=1)
                facing = spokes @ patch.middle > radii * math.cos(patch.sweep / 2) - PLAY
                points = points[~facing | (radii < patch.radius - PLAY)]
        return points

    @property
    def whole(self) -> bool:
        """Whether its patches alone keep all material out of it."""
        return not len(self.intruders)

    @property
    def clear(self) -> bool:
        """Whether at least the box round its patches holds no material."""
        ways = self.survey.stock[:, :3]
        return not _within(self.intruders, np.c_[ways, (self.points @ ways.T).min(axis=0)], PLAY).any()

    def sees(self, other: "Void") -> bool:
        return bool(_within(other.points, self.planes, -PLAY).all() and _within(self.points, other.planes, -PLAY).all())

    def joined(self, other: "Void") -> "Void | None":
        """Both as one, if they face each other with no material between them and could be one cut."""
        if not self.sees(other) or not axes_of(self.survey, self.group + other.group):
            return None
        both = Void(self.survey, self.group + other.group)
        return both if both.whole or not both.convex or _clear(both) else None

    def openings(self) -> np.ndarray:
        """Which of the six sides of the solid's box it would reach, if nothing else stood in its way."""
        planes = np.concatenate([np.unique(self.planes.round(7), axis=0), self.survey.stock])
        triples = planes[np.array(list(combinations(range(len(planes)), 3)))]
        triples = triples[np.abs(np.linalg.det(triples[..., :3])) > TILT]
        corners = np.linalg.solve(triples[..., :3], triples[..., 3:])[..., 0]
        return self.sides(corners[_within(corners, planes, -NEAR)])

    def sides(self, points: np.ndarray) -> np.ndarray:
        """Which sides of the solid's box some points touch."""
        return (points @ self.survey.stock[:, :3].T - self.survey.stock[:, 3] < PLAY).any(axis=0)


def voids(survey: Survey) -> list[Void]:
    """Every group of free patches that inside corners join, with its stray pieces."""
    members = survey.of("plane", "cylinder", "extrusion", "cone", "torus", "sphere")
    corners = ((b.left, b.right) for b in survey.solid.borders if survey.is_concave(b))
    groups = [piece for group in connected(members, corners) for piece in _parted(survey, group)]
    found = [Void(survey, group) for group in groups if len(group) > 1 or _may_bound(survey, group[0])]
    found = [void for void in found if len(void.group) > 1 or not void.whole or survey.patches[void.group[0]].hollow]
    owner = {number: void for void in found for number in void.group}

    def join(first: int, second: int) -> None:
        if owner[first] is not owner[second] and (both := owner[first].joined(owner[second])):
            owner.update(dict.fromkeys(both.group, both))

    for number in sorted(owner, key=lambda number: -len(owner[number].group)):
        for twin in survey.twins(number):
            if twin in owner and len(owner[number].group) + len(owner[twin].group) > 2:
                join(number, twin)
    broken = [void for void in dict.fromkeys(owner.values()) if not void.whole and void.convex]
    pairs = list(combinations(broken, 2)) if len(broken) < MOST_PIECES else []
    for first, second in sorted((pair for pair in pairs if pair[0].sees(pair[1])), key=_apart):
        if not (owner[first.group[0]].whole or owner[second.group[0]].whole):
            join(first.group[0], second.group[0])
    return list(dict.fromkeys(owner.values()))


def _parted(survey: Survey, group: list[int]) -> list[list[int]]:
    """A group that no one direction explains loses its one odd patch, or falls into floors with their walls."""
    if len(group) == 1 or axes_of(survey, group):
        return [group]
    for odd in group if 3 < len(group) < 12 else ():
        if axes_of(survey, rest := [number for number in group if number != odd]):
            return [rest]
    found, left = [], set(group)
    corners = {n: survey.inside_corners(n) for n in group if survey.patches[n].surface == "plane"}
    walls = {n: {w for w in near if is_wall(survey.patches[w], survey.patches[n].axis)} for n, near in corners.items()}
    for floor in sorted(walls, key=lambda floor: -len(walls[floor])):
        if floor in left and walls[floor] & left:
            found.append([floor, *walls[floor] & left])
            left -= set(found[-1])
    corners_left = ((b.left, b.right) for n in left for b in survey.solid.around[n] if survey.is_concave(b))
    return found + [rest for rest in connected(left, corners_left) if len(rest) > 1 and axes_of(survey, rest)]


def _may_bound(survey: Survey, number: int) -> bool:
    patch = survey.patches[number]
    return number not in survey.fillers and (patch.surface == "plane" or (patch.surface == "cylinder" and patch.hollow))


def _apart(pair: tuple[Void, Void]) -> float:
    return math.dist(*(void.points.mean(axis=0) for void in pair))


def _clear(void: Void) -> bool:
    """Whether the hull of a void's patches holds no material."""
    sides = scipy.spatial.ConvexHull(void.points, qhull_options="QJ").equations
    return not _within(void.intruders, np.c_[-sides[:, :3], sides[:, 3]], PLAY).any()


def _tangents(patch: Patch) -> np.ndarray:
    """Half-spaces of air, as rows of a normal and its least height: a plane's own, or some inside a hollow cylinder."""
    if patch.surface == "plane":
        return np.array([[*patch.axis, patch.axis @ patch.origin]])
    if patch.surface != "cylinder" or not patch.hollow:
        return np.zeros((0, 4))
    angles = np.linspace(-0.5, 0.5, 2 + int(patch.sweep / 0.4)) * patch.sweep
    normals = -np.outer(np.cos(angles), patch.middle) - np.outer(np.sin(angles), cross(patch.axis, patch.middle))
    return np.c_[normals, normals @ patch.origin - patch.radius]


def _within(points: np.ndarray, planes: np.ndarray, margin: float) -> np.ndarray:
    return (points @ planes[:, :3].T - planes[:, 3] > margin).all(axis=1)
