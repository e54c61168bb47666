"""Points of a solid whose side is certain: just inside and outside its faces, and deep in the material and the air."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import FreeCAD
import MeshPart
import numpy as np
import Part
from scipy.spatial import KDTree

from sketchretrieval.cad.aliases import Face, Shape
from sketchretrieval.cad.measure.solids import measure
from sketchretrieval.errors import InputError
from sketchretrieval.geometry.solid import NEAR, Patch, across, cross, length, unit

_ANGLE = 0.6  # Radians between neighbouring facets.
_SPOTS = 4000  # Spread over the faces by area, besides a few on each.
_RAYS = 500


class Spots(NamedTuple):
    """Points on the surface, (n, 3), their outward normals, and the patch that each lies on."""

    points: np.ndarray
    normals: np.ndarray
    patches: np.ndarray

    @staticmethod
    def joined(lots: Sequence["Spots"]) -> "Spots":
        empty = Spots(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0, int))
        return Spots(*(np.concatenate(column) for column in zip(empty, *lots, strict=True)))


class Skin:
    """The patches of a solid, and their triangles. Near a curved edge the triangles are not trusted."""

    def __init__(self, shape: Shape) -> None:
        solid, self.faces = measure(shape), shape.Faces
        self.solid = replace(solid, patches=[_as_torus(p, self.faces[p.faces[0]]) for p in solid.patches])
        self.size = shape.BoundBox.DiagonalLength
        self.sag = self.size / 1000  # Between a triangle and its face.
        self.depth = min(self.size / 30_000, 0.005)  # Of "just inside".
        self.near = self.depth / 20  # Lengths that differ by less are equal.
        self.random = np.random.default_rng(0)
        mesh = MeshPart.meshFromShape(
            Shape=shape.copy(), LinearDeflection=self.sag, AngularDeflection=_ANGLE, Relative=False, Segments=True
        )
        if mesh.countSegments() != len(self.faces):
            raise InputError("some of its faces are damaged")
        points, facets = mesh.Topology
        points, facets = np.array([(p.x, p.y, p.z) for p in points]), np.array(facets)
        lines = [border.points.mean(axis=0) for border in self.solid.borders if border.curve == "line"]
        straight = KDTree(np.array([*lines, [np.finfo("f").max] * 3]))
        self.triangles, self._owners, self._rims = [], [], []
        for patch in self.solid.patches:
            segments = [list(mesh.getSegment(face)) for face in patch.faces]
            own = facets[np.concatenate(segments).astype(int)]
            sides = np.sort(np.c_[own.ravel(), np.roll(own, 1, axis=1).ravel()], axis=1) @ (len(points), 1)
            sides, uses = np.unique(sides, return_counts=True)
            rim = points[np.stack(divmod(sides[uses == 1], len(points)), axis=1)]
            margins = np.minimum(2 * self.sag, np.linalg.norm(rim[:, 1] - rim[:, 0], axis=1) * _ANGLE / 6)
            margins[straight.query(rim.mean(axis=1))[0] < self.depth] = 0
            self.triangles.append(points[own])
            self._owners.append(np.repeat(patch.faces, [len(segment) for segment in segments]))
            self._rims.append((rim, margins + 3 * self.depth))
        self.areas = np.array([_areas(triangles).sum() for triangles in self.triangles])
        self.ignored = np.zeros(len(self.areas))  # Of each patch, the size of the blend that it is taken for.

    @cached_property
    def outer(self) -> np.ndarray:
        """Of each patch, whether it is a plane with all of the solid behind it, square to the Body's axes."""
        corners = np.concatenate(self.triangles).reshape(-1, 3)
        low, high = corners.min(axis=0), corners.max(axis=0)
        flats = [patch.surface == "plane" and np.abs(patch.axis).max() > 0.9999 for patch in self.solid.patches]
        ends = [np.maximum(low * p.axis, high * p.axis).sum() - p.origin @ p.axis for p in self.solid.patches]
        return np.array(flats) & (np.array(ends) < self.depth)

    def without(self, blends: dict[int, float]) -> "Skin":
        """As if the edges under these patches were sharp: nothing is said of any point near them."""
        other = copy(self)
        other.ignored = np.array([blends.get(patch, 0.0) for patch in range(len(self.areas))])
        other.areas = np.where(other.ignored, 0, self.areas)
        return other

    def outline(self, patch: int) -> np.ndarray:
        """Points along the borders of a patch, and of the ignored blends beside it."""
        beside = {b.right for b in self.solid.around[patch] if self.ignored[b.right] and abs(b.bend) < 0.8}
        return np.concatenate([self.solid.points[number] for number in (patch, *beside)])

    def scattered(self, count: int = _SPOTS) -> Spots:
        """Spots all over the surface, and at least a few on every patch."""
        counts = 6 + (count * self.areas / self.areas.sum()).astype(int)
        wide = self.areas > [self.depth * sum(border.length for border in around) for around in self.solid.around]
        return Spots.joined([self._scatter(patch, counts[patch]) for patch in np.flatnonzero(wide).tolist()])

    def middle(self, patch: int) -> tuple[np.ndarray, np.ndarray]:
        """A point on the centre line of a narrow patch, and far from its ends; and the normal there."""
        chosen, points = self._strewn(patch, 100)
        corners = [border.points[0] for border in self.solid.around[patch]]
        inset = np.sqrt(self._from_rim(patch, points).min(axis=1, initial=self.size**2).clip(0))
        best = np.argmax(KDTree(corners).query(points)[0] * (inset >= 0.8 * inset.max()))
        return points[best], _normals(self.triangles[patch])[chosen[best]]

    def holding(self, patch: int, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of `points`, all on the surface of `patch`, surely lie within it, and roughly its normals there."""
        corners = self.triangles[patch]
        if not len(corners):
            return np.zeros(0, int), np.zeros((0, 3))
        normals = _normals(corners)
        # On a narrow curve, the far side of the surface is also near the triangles.
        own = self.solid.patches[patch]
        radius = own.tube or own.radius or own.span[1] * np.tan(own.slope) or np.inf
        within = np.abs(_heights(points, corners[:, 0], normals)) < min(2 * self.sag, radius / 8)
        for k in range(3):
            within &= _heights(points, corners[:, k], np.cross(normals, corners[:, k - 2] - corners[:, k])) > 0
        found = np.flatnonzero(within.any(axis=1))
        found = found[self._clear(patch, points[found])]
        return found, normals[within[found].argmax(axis=1)]

    def deep(self, spots: Spots) -> tuple[np.ndarray, np.ndarray]:
        """Points on rays from some of `spots` to the next face, and whether each is in the material."""
        corners = np.concatenate(self.triangles)
        normals = _normals(corners)
        chosen = self.random.integers(len(spots.points), size=_RAYS)
        starts, ways = spots.points[chosen], self.random.normal(size=(_RAYS, 3)) * 0.3
        ways += spots.normals[chosen] * np.where(np.arange(_RAYS) % 3, -1, 1)[:, None]
        ways /= np.linalg.norm(ways, axis=1, keepdims=True)
        slopes = (ways * spots.normals[chosen]).sum(axis=1)
        rays, turns = np.c_[ways, np.cross(starts, ways)], []
        for k in range(3):  # Plücker's test: a ray that hits a triangle passes its three sides the same way round.
            first, second = corners[:, k - 1], corners[:, k]
            turns.append(rays @ np.c_[np.cross(first, second), second - first].T > 0)
        ray, hit = np.nonzero((turns[0] == turns[1]) & (turns[1] == turns[2]))
        facing = (ways[ray] * normals[hit]).sum(axis=1)
        distances = ((corners[hit, 0] - starts[ray]) * normals[hit]).sum(axis=1) / np.where(facing, facing, np.inf)
        ahead = (distances > 0) & (facing * slopes[ray] < 0)
        reach = np.where(slopes < 0, np.inf, self.size / 4)
        np.minimum.at(reach, ray[ahead], distances[ahead])
        kept = np.repeat(np.flatnonzero(np.isfinite(reach) & (np.abs(slopes) > 0.5)), 3)
        points = starts[kept] + ways[kept] * (reach[kept] * self.random.uniform(0.05, 0.95, len(kept)))[:, None]
        sure = self.sharp(points) & self._away(points, corners, np.full(len(corners), 2 * self.sag))
        return points[sure], slopes[kept][sure] < 0

    def sharp(self, points: np.ndarray) -> np.ndarray:
        """Which of `points` lie where no ignored blend makes a difference."""
        sizes = np.repeat(self.ignored, [len(own) for own in self.triangles])
        return self._away(points, np.concatenate(self.triangles)[sizes > 0], sizes[sizes > 0] + 2 * self.sag)

    @staticmethod
    def _away(points: np.ndarray, corners: np.ndarray, margins: np.ndarray) -> np.ndarray:
        point, close = np.nonzero(np.abs(_heights(points, corners[:, 0], _normals(corners))) < margins)
        low, high = corners.min(axis=1) - margins[:, None], corners.max(axis=1) + margins[:, None]
        boxed = ((points[point] > low[close]) & (points[point] < high[close])).all(axis=1)
        return np.bincount(point[boxed], minlength=len(points)) == 0

    def _strewn(self, patch: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Triangles of a patch, picked at random by area, and a point in each."""
        corners = self.triangles[patch]
        chosen = self.random.choice(len(corners), count, p=_areas(corners) / _areas(corners).sum())
        return chosen, np.einsum("nk,nkd->nd", self.random.dirichlet((1, 1, 1), count), corners[chosen])

    def _scatter(self, patch: int, count: int) -> Spots:
        chosen, points = self._strewn(patch, count + 6)
        clear = self._clear(patch, points)
        if self.solid.patches[patch].surface == "plane" and clear.sum() > 3:
            points = points[clear][:count]
            return Spots(points, np.tile(self.solid.patches[patch].axis, (len(points), 1)), np.full(len(points), patch))
        found = []
        for index in np.flatnonzero(clear)[:count] if clear.sum() > 3 else range(12):
            face = self.faces[self._owners[patch][chosen[index]]]
            with suppress(Part.OCCError, TypeError):
                place = face.Surface.parameter(FreeCAD.Vector(*points[index]))
                if clear[index] or face.isPartOfDomain(*place):
                    found.append((*face.valueAt(*place), *face.normalAt(*place)))
        table = np.reshape(found, (-1, 6))
        return Spots(table[:, :3], table[:, 3:], np.full(len(table), patch))

    def _clear(self, patch: int, points: np.ndarray) -> np.ndarray:
        return (self._from_rim(patch, points) > self._rims[patch][1] ** 2).all(axis=1)

    def _from_rim(self, patch: int, points: np.ndarray) -> np.ndarray:
        """The squared distance from each point to each segment of a patch's rim."""
        rim = self._rims[patch][0]
        runs = rim[:, 1] - rim[:, 0]
        along, squares = _heights(points, rim[:, 0], runs), (runs**2).sum(axis=1)
        shares = (along / np.maximum(squares, 1e-30)).clip(0, 1)
        apart = (points**2).sum(axis=1)[:, None] - 2 * points @ rim[:, 0].T + (rim[:, 0] ** 2).sum(axis=1)
        return apart - 2 * shares * along + shares**2 * squares


def _as_torus(patch: Patch, face: Face) -> Patch:
    """STEP holds a torus that crosses its axis as a revolved circle. Its `radius` is negative if that lies beyond."""
    if patch.surface != "revolution" or not isinstance(arc := face.Surface.BasisCurve, Part.Circle | Part.ArcOfCircle):
        return patch
    left, right, low, high = face.ParameterRange
    middle = (left + right) / 2, (low + high) / 2
    point, normal, centre = (np.array(v) for v in (face.valueAt(*middle), face.normalAt(*middle), arc.Center))
    origin, outwards = (
        centre - across(centre - patch.origin, patch.axis),
        unit(across(point - patch.origin, patch.axis)),
    )
    if length(cross(unit(centre - origin), np.array(arc.Axis))) < length(unit(centre - origin)) - 1e-9:
        return patch
    for radius in (length(centre - origin), -length(centre - origin)):
        if abs(length(spoke := point - origin - radius * outwards) - arc.Radius) < NEAR:
            sizes = {"radius": radius, "tube": arc.Radius, "hollow": bool(spoke @ normal < 0), "sweep": right - left}
            return replace(patch, surface="torus", origin=origin, middle=outwards, **sizes)
    return patch


def _heights(points: np.ndarray, origins: np.ndarray, ways: np.ndarray) -> np.ndarray:
    """How far each point lies along each way from its origin, (points, ways)."""
    return points @ ways.T - (origins * ways).sum(axis=1)


def _doubled_areas(corners: np.ndarray) -> np.ndarray:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _areas(corners: np.ndarray) -> np.ndarray:
    return np.linalg.norm(_doubled_areas(corners), axis=1) / 2


def _normals(corners: np.ndarray) -> np.ndarray:
    vectors = _doubled_areas(corners)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
