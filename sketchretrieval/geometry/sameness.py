"""The one test of whether two shapes are the same part: their surfaces agree everywhere.

Every vertex and the middle of every triangle of each must lie on the other. Planes, cylinders, cones, spheres and tori
are compared exactly, and meshes and freeform faces to within their own facets. Where the parts may lie anyhow, likely
rotations are tried in turn, and the points that miss under one choose the next. None of them mirrors.
"""

import hashlib
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from sketchretrieval.geometry import triangles, turning
from sketchretrieval.geometry.gaps import SIGHT, Move, excesses, refined
from sketchretrieval.geometry.surface import Samples, Surface
from sketchretrieval.parts import Mesh

SPREAD = 0.04  # Of the longest radius of gyration: the most by which the coarsest mesh changes any of the three.
FINER = 1.4  # Two meshes are taken for different tessellations only if one's facets bulge this much more.
ATTEMPTS = 10
_PROBES = 60
_SHORTLIST = 8
_BATCH = 1024
_WITNESSES = 12


def same(a: Surface, b: Surface) -> bool:
    """Whether some move lays one surface on the other."""
    return _may_be(a, b) and _Comparison(a, b).finds_move()


def same_in_place(a: Surface, b: Surface, within: float = 0.0) -> bool:
    """Whether two surfaces agree as they lie, to modelling precision and `within` millimetres more."""
    comparison = _Comparison(a, b, within)
    return (within > 0 or _may_be(a, b)) and comparison.misfit(comparison.in_place) is None


def seal(mesh: Mesh) -> str:
    """A digest of where a mesh's points lie, to tell later that a shape is unchanged without keeping its surface."""
    # The cells are a power of two and offset, so that neither the size nor a round coordinate lies on a boundary.
    cell = 2 ** np.floor(np.log2(1e-6 * np.ptp(mesh.vertices, axis=0).max()))
    cells = np.floor(mesh.vertices / cell + 0.382).astype("<i8")
    return hashlib.sha256(triangles.distinct_rows(cells)[0].tobytes()).hexdigest()[:24]


def _may_be(a: Surface, b: Surface) -> bool:
    gap, longest = abs(a.moments.spread - b.moments.spread).max(), a.moments.spread[0]
    if gap > SPREAD * longest or gap > 1e-3 * longest + sum(one.bulges.max() + one.precision for one in (a, b)):
        return False
    return _may_hold(a, b) and _may_hold(b, a)


def _may_hold(a: Surface, b: Surface) -> bool:
    """Whether `a` has a patch for each of `b`'s: as many, with the same radii and as far from the centre."""
    if (a.patches.rows < 0).any():  # Freeform faces may stand for any.
        return True
    precision = 10 * (a.precision + b.precision + a.flaws.max() + b.flaws.max())
    (ours, our_count), (theirs, their_count) = _inventory(a, 0), _inventory(b, precision)
    tolerances = [precision, precision + a.bulges.max() + b.bulges.max()]
    return their_count <= our_count and bool(
        (scipy.spatial.KDTree(ours / tolerances).query(theirs / tolerances, p=np.inf)[0] < 1).all()
    )


def _inventory(surface: Surface, least: float) -> tuple[np.ndarray, int]:
    """The planes and cylinders of the faces wider than `least`: radius and distance, (n, 2), and how many differ."""
    table, rows = surface.patches
    table = table[np.unique(rows[(rows >= 0) & (surface.heights.min(axis=1) > least)])]
    table = table[(table[:, 9] == 0) & (table[:, 6] * table[:, 7] == 0)]
    points, axes = table[:, :3], table[:, 3:6]
    along = axes * (points * axes).sum(axis=1, keepdims=True)
    nearest = np.where(table[:, 7:8], along, points - along)  # To the centre, of the plane or of the axis.
    both_ways = np.concatenate([np.c_[sign * surface.diagonal * axes, nearest, table[:, 8]] for sign in (1, -1)])
    pairs = scipy.spatial.KDTree(both_ways).query_pairs(least + surface.precision / 100, output_type="ndarray")
    repeats = np.unique((pairs % max(len(table), 1)).max(axis=1, initial=0))
    return np.c_[table[:, 8], np.linalg.norm(nearest, axis=1)], len(table) - len(repeats)


class _Misfit(NamedTuple):
    """Where one surface is worst off the other, in the frame of the moving one, and by how much."""

    points: np.ndarray
    size: float
    is_ours: bool  # Whether the points are the moving surface's.


class _Comparison:
    """The surface that is known less exactly is laid on the other."""

    def __init__(self, a: Surface, b: Surface, within: float = 0.0) -> None:
        finer, coarser = sorted(one.bulges.max() for one in (a, b))
        if (
            not (a.is_solid or b.is_solid) and coarser <= FINER * finer
        ):  # Their facets are then no excuse for a difference.
            a, b = replace(a, versus="equal mesh"), replace(b, versus="equal mesh")
        elif bool(len(a.patches.table)) != bool(len(b.patches.table)):
            a, b = (replace(one, versus="mesh") if len(one.patches.table) else one for one in (a, b))
        self.moving, self.fixed = sorted((a, b), key=lambda one: (one.areas @ (one.patches.rows >= 0), len(one.areas)))
        self.precision = a.precision + b.precision + within
        self.in_place = Move(np.eye(3), self.moving.centre - self.fixed.centre)

    def finds_move(self) -> bool:
        """Whether any of the most promising moves leaves no point astray."""
        moving, fixed = self.moving, self.fixed
        if np.linalg.norm(self.in_place.shift) < SIGHT * fixed.diagonal and self.misfit(self.in_place) is None:
            return True
        witnesses = [moving.corners.reshape(-1, 3)[self._probes[::4]]]
        turns = turning.plain(moving, fixed)
        tried = []
        for attempt in range(ATTEMPTS):
            turn = self._likeliest(turns, witnesses)
            if turn is None and attempt:
                return False
            turn = fixed.moments.axes.T @ moving.moments.axes if turn is None else turn
            misfit = self._settle(Move(turn, np.zeros(3)))
            if misfit is None or not misfit.is_ours:  # If all of one lies on the other, no move makes up what it lacks.
                return misfit is None
            witnesses.append(moving.mesh.vertices[np.unique(self._nearest(misfit.points))])
            # Turns that are nearly this one would settle as it did.
            tried.append((turn, SIGHT * (4 if misfit.size < SIGHT * fixed.diagonal else 1)))
            turns = np.r_[turns, turning.swept(moving, fixed, witnesses[-1])]
            for old, angle in tried:
                turns = turning.apart(turns, old, angle)
        return False

    def misfit(self, move: Move) -> _Misfit | None:
        """What keeps `move` from laying one surface on the other, if anything does."""
        moving, fixed = self.moving, self.fixed
        ours, theirs = move.apply(moving.samples), move.inverse().apply(fixed.samples)
        if found := self._worst(ours, fixed):
            return _Misfit(moving.samples.points[found[0]], found[1], True)
        found = self._worst(theirs, moving)
        return _Misfit(theirs.points[found[0]], found[1], False) if found else None

    def _settle(self, move: Move) -> _Misfit | None:
        """Refine `move` for as long as that helps, each time minding the places that fitted worst as well."""
        moving, probes, worst = self.moving, self._probes, np.inf
        while True:
            # A corner lies on the true surface, and its triangle tells which of the faces that meet there is meant.
            owners = probes // 3
            corners = Samples(moving.corners[owners, probes % 3], moving.flaws[owners], moving.normals[owners])
            move = refined(move, corners, self.fixed, self.precision)
            misfit = self.misfit(move)
            if misfit is None or misfit.size >= min(worst / 2, SIGHT * self.fixed.diagonal):
                return misfit
            more = np.flatnonzero(np.isin(moving.mesh.faces.ravel(), self._nearest(misfit.points)))
            probes, worst = np.union1d(probes, _some(more, 3 * _WITNESSES)), misfit.size

    def _likeliest(self, turns: np.ndarray, witnesses: list[np.ndarray]) -> np.ndarray | None:
        """The turn that brings the witnesses nearest to the fixed surface; None if each leaves some out of sight."""
        groups = witnesses[:1] + witnesses[1:][-2:]
        rough = sum(self._vertices.query(group @ turns.transpose(0, 2, 1))[0].mean(axis=1) for group in groups)
        rest, turns = turns[np.argsort(rough, kind="stable")], turns[:0]
        while len(rest) and len(turns) < _SHORTLIST:
            rest, turns = turning.apart(rest, rest[0], SIGHT), np.r_[turns, rest[:1]]
        gaps = self._gaps((np.concatenate(groups) @ turns.transpose(0, 2, 1)).reshape(-1, 3), self.fixed)
        gaps = gaps.reshape(len(turns), sum(map(len, groups))).clip(0).mean(axis=1)
        return turns[gaps.argmin()] if np.isfinite(gaps).any() else None

    @cached_property
    def _probes(self) -> np.ndarray:
        """Corners of the moving surface's triangles, spread by area and by number, as flat indices."""
        areas = self.moving.areas.cumsum()
        spaced = np.searchsorted(areas, np.linspace(0, areas[-1], _PROBES // 3, endpoint=False))
        return np.union1d(3 * spaced + spaced % 3, np.linspace(0, 3 * len(areas) - 1, _PROBES).astype(int))

    @cached_property
    def _vertices(self) -> "scipy.spatial.KDTree":
        return scipy.spatial.KDTree(self.fixed.mesh.vertices)

    def _nearest(self, points: np.ndarray) -> np.ndarray:
        return scipy.spatial.distance.cdist(points, self.moving.mesh.vertices).argmin(axis=1)

    def _gaps(self, points: np.ndarray, surface: Surface) -> np.ndarray:
        return excesses(Samples.at(points), surface, SIGHT * surface.diagonal)

    def _worst(self, samples: Samples, surface: Surface) -> tuple[np.ndarray, float] | None:
        """The samples furthest off `surface`, and how far, from the first batch that has any."""
        # Copies are mostly tessellated alike, and a sample that lies on one of the other's needs no more test.
        doubtful = np.flatnonzero(
            np.isinf(surface.sample_tree.query(samples.points, distance_upper_bound=self.precision)[0])
        )
        count = 1 + len(doubtful) // _BATCH
        for batch in (_some(doubtful, _BATCH // 8), *(doubtful[start::count] for start in range(count))):
            if len(batch):
                excess = excesses(Samples(*(array[batch] for array in samples)), surface, self.precision)
                if len(strays := _some(np.flatnonzero(excess > self.precision), 8 * _WITNESSES)):
                    gaps = self._gaps(samples.points[batch[strays]], surface).clip(self.precision, surface.diagonal)
                    return _some(batch[strays[gaps >= gaps.max() / 2]], _WITNESSES), float(gaps.max())
        return None


def _some(values: np.ndarray, most: int) -> np.ndarray:
    return values[:: 1 + len(values) // most]
