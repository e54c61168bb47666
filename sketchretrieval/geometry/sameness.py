"""The one test of whether two shapes are the same part: their surfaces agree everywhere.

Every vertex and the middle of every triangle of each must lie on the other. Planes, cylinders, cones, spheres and tori
are compared exactly, and meshes and freeform faces to within their own facets. Where the parts may lie anyhow, likely
rotations are tried in turn, and the points that miss under one choose the next. None of them mirrors.
"""

import hashlib
from itertools import permutations, product

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from sketchretrieval.geometry import triangles
from sketchretrieval.geometry.gaps import SIGHT, Move, excesses, refined
from sketchretrieval.geometry.surface import Samples, Surface
from sketchretrieval.parts import Mesh

SPREAD = 0.04  # Of the longest radius of gyration: the most by which the coarsest mesh changes any of the three.
VOLUME = 2e-3  # The kernel integrates one solid, with its faces split otherwise, no better than this.
ATTEMPTS = 10
_PROBES = 96
_WITNESSES = 12

_SIGNED = np.array(
    [np.eye(3)[list(axes)] * flips for axes in permutations(range(3)) for flips in product((1, -1), repeat=3)]
)
RIGHT_ANGLES = _SIGNED[np.linalg.det(_SIGNED) > 0]


def same(a: Surface, b: Surface) -> bool:
    """Whether some move lays one surface on the other."""
    return _may_be(a, b) and _Comparison(a, b).finds_move()


def same_in_place(a: Surface, b: Surface, within: float = 0.0) -> bool:
    """Whether two surfaces agree as they lie, to modelling precision and `within` millimetres more."""
    comparison = _Comparison(a, b, within)
    move = Move(np.eye(3), comparison.moving.centre - comparison.fixed.centre)
    return (within > 0 or _may_be(a, b)) and comparison.strays(move) is None


def seal(mesh: Mesh) -> str:
    """A digest of where a mesh's points lie, to tell later that a shape is unchanged without keeping its surface."""
    # The cells are a power of two and offset, so that neither the size nor a round coordinate lies on a boundary.
    cell = 2 ** np.floor(np.log2(1e-6 * np.ptp(mesh.vertices, axis=0).max()))
    cells = np.floor(mesh.vertices / cell + 0.382).astype("<i8")
    return hashlib.sha256(triangles.distinct_rows(cells)[0].tobytes()).hexdigest()[:24]


def _may_be(a: Surface, b: Surface) -> bool:
    if a.volume and b.volume and abs(a.volume - b.volume) > VOLUME * a.volume:
        return False
    gap, longest = abs(a.moments.spread - b.moments.spread).max(), a.moments.spread[0]
    return bool(
        gap <= SPREAD * longest and gap <= 2 * sum(one.bulges.max() + one.precision for one in (a, b)) + 1e-3 * longest
    )


class _Comparison:
    """The surface that is known less exactly is laid on the other."""

    def __init__(self, a: Surface, b: Surface, within: float = 0.0) -> None:
        self.moving, self.fixed = sorted((a, b), key=lambda one: (one.areas @ (one.patches.rows >= 0), len(one.areas)))
        self.precision = a.precision + b.precision + within

    def finds_move(self) -> bool:
        """Whether any of the most promising moves leaves no point astray."""
        moving, fixed = self.moving, self.fixed
        count = len(moving.areas)
        spaced = np.searchsorted(
            moving.areas.cumsum(), (np.arange(_PROBES // 3) + 0.5) * moving.areas.sum() / (_PROBES // 3)
        )
        probes = np.unique(np.r_[3 * spaced + spaced % 3, np.linspace(0, 3 * count - 1, _PROBES).astype(int)])
        witnesses = [moving.corners.reshape(-1, 3)[probes]]
        vertices, turns = KDTree(fixed.mesh.vertices), _first_turns(moving, fixed)
        for _ in range(ATTEMPTS):
            misses = sum(vertices.query(group @ turns.transpose(0, 2, 1))[0].mean(axis=1) for group in witnesses[-3:])
            best = int(np.argmin(misses))
            move, worst = Move(turns[best], np.zeros(3)), np.inf
            while True:
                move = refined(move, self._corners(probes), fixed, self.precision)
                strays = self.strays(move, moving.mesh.faces.ravel()[probes])
                if strays is None:
                    return True
                corners, excess = strays
                known, probes = len(probes), np.union1d(probes, corners)
                if excess >= worst / 2 or len(probes) == known:
                    break
                worst = excess
            witnesses.append(moving.corners.reshape(-1, 3)[corners])
            turns = np.r_[np.delete(turns, best, axis=0), _swept(moving, fixed, witnesses[-1])]
        return False

    def strays(self, move: Move, first: np.ndarray | None = None) -> tuple[np.ndarray, float] | None:
        """The corners of `moving` about the worst misfit under `move`, and its size; None if there is none.

        The vertices `first` are tried before all the rest.
        """
        moving, fixed = self.moving, self.fixed
        ours, theirs = move.apply(moving.samples), move.inverse().apply(fixed.samples)
        found = None if first is None else self._worst(ours, first, fixed)
        found = found or self._worst(ours, self._unmatched(ours, fixed), fixed)
        if found:
            points = moving.samples.points[found[0]]
        elif found := self._worst(theirs, self._unmatched(theirs, moving), moving):
            points = theirs.points[found[0]]
        else:
            return None
        nearest = KDTree(moving.mesh.vertices).query(points)[1]
        corners = np.flatnonzero(np.isin(moving.mesh.faces.ravel(), nearest))
        return corners[:: 1 + len(corners) // (4 * _WITNESSES)], found[1]

    def _unmatched(self, samples: Samples, surface: Surface) -> np.ndarray:
        """Copies are mostly tessellated alike, and a sample that lies on one of the other's needs no more test."""
        tree = KDTree(surface.samples.points, balanced_tree=False, compact_nodes=False)
        return np.flatnonzero(np.isinf(tree.query(samples.points, distance_upper_bound=self.precision)[0]))

    def _worst(self, samples: Samples, chosen: np.ndarray, surface: Surface) -> tuple[np.ndarray, float] | None:
        excess = excesses(Samples(*(array[chosen] for array in samples)), surface, self.precision)
        if not (excess > self.precision).any():
            return None
        worst = np.flatnonzero(excess >= excess.max() / 2)
        return chosen[worst[:: 1 + len(worst) // _WITNESSES]], float(min(excess.max(), SIGHT * surface.diagonal))

    def _corners(self, corners: np.ndarray) -> Samples:
        """A corner lies on the true surface, and its triangle tells which of the faces that meet there is meant."""
        moving = self.moving
        return Samples(moving.corners.reshape(-1, 3)[corners], moving.flaws[corners // 3], moving.normals[corners // 3])


def _first_turns(moving: Surface, fixed: Surface) -> np.ndarray:
    """Right angles between the files' axes, and between the principal axes."""
    return np.r_[RIGHT_ANGLES, fixed.moments.axes.T @ RIGHT_ANGLES @ moving.moments.axes]


def _swept(moving: Surface, fixed: Surface, anchors: np.ndarray) -> np.ndarray:
    """The rotations that match an axis of each surface, and then take an anchor to a vertex that lies as it does."""
    turns = []
    for ours, theirs in _axes(moving, fixed):
        start, end = _frame(ours), _frame(theirs)
        (x, y, z), (u, v, w) = start @ anchors.T, end @ fixed.mesh.vertices.T
        nearest = KDTree(np.c_[np.hypot(u, v), w]).query(np.c_[np.hypot(x, y), z], min(len(u), 12))[1]
        angles = (np.arctan2(v, u)[nearest] - np.arctan2(y, x)[:, None]).ravel() % (2 * np.pi)
        angles = angles[np.sort(np.unique(np.rint(angles / SIGHT), return_index=True)[1])]
        turns.append(end.T @ Rotation.from_rotvec(np.outer(angles, [0, 0, 1])).as_matrix() @ start)
    return np.concatenate(turns)


def _axes(moving: Surface, fixed: Surface) -> list[tuple[np.ndarray, np.ndarray]]:
    """The principal axis that stands out most; and where none does, as in a cube, the normals of the largest faces."""
    gaps = -np.diff(moving.moments.spread)
    odd = 2 * int(gaps[1] > gaps[0])
    axes = [(moving.moments.axes[odd], sign * fixed.moments.axes[odd]) for sign in (1, -1)]
    if gaps.max() < SPREAD * moving.moments.spread[0]:
        axes += product(_main_normals(moving)[:1], _main_normals(fixed)[:6])
    return axes


def _main_normals(surface: Surface) -> np.ndarray:
    groups = triangles.distinct_rows(np.rint(surface.normals * 200 + 0.1))[1]
    sums = np.stack([np.bincount(groups, surface.areas * column) for column in surface.normals.T], axis=1)
    sizes = np.linalg.norm(sums, axis=1)
    order = np.argsort(-sizes)[: np.count_nonzero(sizes)]
    return sums[order] / sizes[order, None]


def _frame(axis: np.ndarray) -> np.ndarray:
    """A rotation that takes `axis` to Z."""
    across = np.cross(axis, np.eye(3)[abs(axis).argmin()])
    across /= np.linalg.norm(across)
    return np.array([across, np.cross(axis, across), axis])
