"""A solid as plain values: the patches of its surface, and the borders between them. Vectors are arrays of three."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import scipy

Surface = Literal["plane", "cylinder", "cone", "sphere", "torus", "extrusion", "revolution", "other"]
Curve = Literal["line", "circle", "other"]

NEAR = 2e-3  # Millimetres within which two places or sizes are the same.
TILT = 1e-3  # Radians within which two directions are the same.
SMOOTH = 0.03  # Radians. Patches that meet at less are tangent.


@dataclass(frozen=True, eq=False)
class Patch:
    """A face, or several adjoining faces on one surface, such as the halves of a bore."""

    faces: tuple[int, ...]  # Indices into the shape's Faces.
    surface: Surface
    origin: np.ndarray  # On a plane or on the axis; a cone's apex; the centre of a sphere or torus.
    axis: np.ndarray  # A plane's outward normal; the way that a cone widens; the direction of an extrusion.
    radius: float = 0.0  # Of a cylinder or sphere, or of the centre line of a torus.
    tube: float = 0.0  # A torus's minor radius.
    slope: float = 0.0  # Radians between a cone's side and its axis.
    hollow: bool = False  # The material is outside the curve, as round a bore or under a concave fillet.
    span: tuple[float, float] = (0.0, 0.0)  # How far a cylinder or cone reaches along `axis`, from `origin`.
    sweep: float = 0.0  # Radians that a cylinder, cone or torus covers round its axis.
    middle: np.ndarray = field(default_factory=lambda: np.zeros(3))  # From the axis to the middle of the sweep; unit.

    @property
    def full(self) -> bool:
        """Whether it goes all the way round."""
        return self.sweep > math.tau - 0.02

    @property
    def ends(self) -> np.ndarray:
        """The two points, (2, 3), on the axis between which a cylinder or cone lies."""
        return self.origin + np.outer(self.span, self.axis)

    def coaxial(self, other: "Patch") -> bool:
        return parallel(self.axis, other.axis) and length(across(other.origin - self.origin, self.axis)) < NEAR

    def same_surface(self, other: "Patch") -> bool:
        """Whether both lie on one analytic surface, with the material on the same side."""
        sizes = abs(self.radius - other.radius) + abs(self.tube - other.tube) + abs(self.slope - other.slope)
        if (self.surface, self.hollow) != (other.surface, other.hollow) or sizes > NEAR:
            return False
        shift = other.origin - self.origin
        match self.surface:
            case "plane":
                return aligned(self.axis, other.axis) and abs(shift @ self.axis) < NEAR
            case "cylinder":
                return self.coaxial(other)
            case "cone":
                return aligned(self.axis, other.axis) and length(shift) < 10 * NEAR
            case "torus":
                return parallel(self.axis, other.axis) and length(shift) < NEAR
        return self.surface == "sphere" and length(shift) < NEAR


@dataclass(frozen=True, eq=False)
class Border:
    """An edge between two patches. Seen from outside the solid, it runs with the patch `left` on its left."""

    edge: int  # Index into the shape's Edges.
    left: int  # Indices into the solid's patches.
    right: int
    curve: Curve
    points: np.ndarray  # (n, 3) from start to end: two for a line, otherwise an odd number, evenly spread.
    corners: tuple[int, int]  # Numbers that name the vertices at its start and end.
    bend: float  # Radians between the patches' normals, halfway along: positive if convex, 0 if tangent.
    length: float
    radius: float = 0.0  # Of a circle.
    centre: np.ndarray = field(default_factory=lambda: np.zeros(3))

    def reversed(self) -> "Border":
        return replace(self, left=self.right, right=self.left, points=self.points[::-1], corners=self.corners[::-1])


@dataclass(frozen=True, eq=False)
class Solid:
    """The boundary of one or more solids. Seams inside a patch, and the free edges of a shell, are no borders."""

    patches: list[Patch]
    borders: list[Border]

    @cached_property
    def around(self) -> list[list[Border]]:
        """The borders of each patch, turned so that it is their `left`."""
        found: list[list[Border]] = [[] for _ in self.patches]
        for border in self.borders:
            found[border.left].append(border)
            found[border.right].append(border.reversed())
        return found

    @cached_property
    def points(self) -> list[np.ndarray]:
        """The points, (n, 3), along the borders of each patch."""
        pairs = zip(self.patches, self.around, strict=True)
        return [np.concatenate([b.points for b in borders] or [patch.origin[None]]) for patch, borders in pairs]

    def loops(self, *patches: int) -> list[list[Border]]:
        """The closed chains that bound some patches together. About a normal, the outer one runs anticlockwise."""
        starts: dict[int, list[Border]] = {}
        for border in (border for patch in patches for border in self.around[patch] if border.right not in patches):
            starts.setdefault(border.corners[0], []).append(border)
        found = []
        for leaving in starts.values():
            while leaving:
                loop = [leaving.pop()]
                while (corner := loop[-1].corners[1]) != loop[0].corners[0] and starts.get(corner):
                    loop.append(starts[corner].pop())
                found.append(loop)
        return found


def length(vector: np.ndarray) -> float:
    return math.sqrt(vector @ vector)


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / (length(vector) or 1.0)


def cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """numpy's own takes twenty times as long on one pair."""
    (a, b, c), (x, y, z) = first.tolist(), second.tolist()
    return np.array([b * z - c * y, c * x - a * z, a * y - b * x])


def across(vectors: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """What is left of a vector, or of rows of them, square to a unit `axis`."""
    return vectors - (vectors @ axis)[..., None] * axis


def aligned(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two unit vectors point the same way."""
    return bool(first @ second > 1 - TILT**2 / 2)


def parallel(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two unit vectors point the same way or opposite ways."""
    return bool(abs(first @ second) > 1 - TILT**2 / 2)


def frame(axis: np.ndarray) -> np.ndarray:
    """Right-handed unit rows x, y and `axis`, with x as near as it can be to one of the world's axes."""
    x = unit(across(np.eye(3)[np.abs(axis).round(6).argmin()], axis))
    return np.array([x, cross(axis, x), axis])


def connected(members: Iterable[int], pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """The groups into which `pairs` join `members`, each in order. Pairs that name others are ignored."""
    groups = scipy.cluster.hierarchy.DisjointSet(members)
    for first, second in pairs:
        if first in groups and second in groups:
            groups.merge(first, second)
    return sorted(sorted(group) for group in groups.subsets())


def covered(arcs: Iterable[tuple[float, float]]) -> tuple[float, float]:
    """The middle and the sweep of the shortest arc that holds all `arcs`, each given by its middle and sweep."""
    spans = sorted(((middle - sweep / 2) % math.tau, sweep) for middle, sweep in arcs)
    reach = max(start + sweep for start, sweep in spans) - math.tau
    gap, first = 0.0, 0.0
    for start, sweep in spans:
        if start - reach > gap:
            gap, first = start - reach, start
        reach = max(reach, start + sweep)
    return first + (math.tau - gap) / 2, math.tau - gap


def merged(patches: list[Patch]) -> Patch:
    """Patches on one surface as one."""
    first = patches[0]
    if len(patches) == 1:
        return first
    heights = np.concatenate([(patch.ends - first.origin) @ first.axis for patch in patches])
    x, y, _ = frame(first.axis)
    angle, sweep = covered((math.atan2(patch.middle @ y, patch.middle @ x), patch.sweep) for patch in patches)
    return replace(
        first,
        faces=tuple(face for patch in patches for face in patch.faces),
        span=(float(heights.min()), float(heights.max())) if first.span != (0, 0) else first.span,
        sweep=sweep if first.sweep else 0.0,
        middle=math.cos(angle) * x + math.sin(angle) * y,
    )
