"""A part's surface as the test of sameness sees it: triangles, and how far the true surface may lie from each.

A solid's triangle stands for its *patch*, the exact surface of its face. A row of the table of patches is a point
(3), an axis (3) and a profile (a, b, c, round) in the distance `r` from the axis and the height `z` along it: the line
a r + b z = c for a plane, cylinder or cone, or if `round` the circle of radius c about (a, 0) for a sphere or torus.
A triangle with no patch, of a mesh or of a freeform face, is known only as well as the angles to its neighbours tell.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
import scipy

from sketchretrieval.geometry import triangles
from sketchretrieval.geometry.boxes import BoxTree
from sketchretrieval.parts import Mesh, Patches

SMOOTH = np.radians(
    40
)  # Triangles that meet at a smaller angle may be facets of one curved face. An octagon's are not.
FACING = 0.6  # The cosine of the angle past which two normals belong to different faces.
FLAT = 1e-3  # Radians.
BULGE = 0.5  # An arc leaves its chord by an eighth of its width times its angle; uneven facets need a margin.
COARSEST = 0.03  # The most that a facet may leave its surface, of the diagonal.
REACH = 1 / 200  # The most that a patch may lie from its triangles, of the diagonal.
ARRAYS = ("surface points", "surface triangles", "surface patches", "surface measures")


class Samples(NamedTuple):
    """Points (n, 3), how far each may be from the true surface, and its normal there, which is zero if unknown."""

    points: np.ndarray
    slack: np.ndarray
    normals: np.ndarray

    @classmethod
    def at(cls, points: np.ndarray) -> "Samples":
        """Exact points, with no normals."""
        return cls(points, np.zeros(len(points)), np.zeros_like(points))


class Moments(NamedTuple):
    """The radii of gyration along the principal axes, longest first, and those axes as the rows of a rotation."""

    spread: np.ndarray
    axes: np.ndarray


@dataclass(frozen=True, eq=False)
class Surface:
    """`mesh` and `patches` are measured from `centre`, the centroid."""

    mesh: Mesh
    patches: Patches
    centre: np.ndarray
    precision: float  # Millimetres by which rounding may have moved a point.
    is_solid: bool
    # What it is compared with. A mesh as fine as this one must lie on the very triangles, and a mesh of this solid may
    # have facets that are as bad as those that the kernel gave the solid.
    versus: Literal["any", "equal mesh", "mesh"] = "any"

    @classmethod
    def of(cls, mesh: Mesh, patches: Patches | None = None, is_solid: bool = False) -> "Surface":
        """Of a mesh, or with `patches` of the shape that it was made from."""
        mesh = Mesh(np.asarray(mesh.vertices, float), np.asarray(mesh.faces))
        diagonal, centre = np.linalg.norm(np.ptp(mesh.vertices, axis=0)), np.array(triangles.centre(mesh))
        if patches is None:
            precision = _rounding(mesh.vertices) + 1e-6 * diagonal + 3e-7 * np.abs(mesh.vertices).max()
            patches = Patches(np.zeros((0, 10)), np.full(len(mesh.faces), -1))
        else:  # The kernel only approximates the edges of freeform faces.
            precision = (5 if (patches.rows < 0).any() else 1) * min(1e-4, 1e-5 * diagonal) + 5e-7 * diagonal
        vertices, faces = triangles.welded(mesh)
        table = patches.table - np.r_[centre, np.zeros(7)]
        return cls(Mesh(vertices - centre, faces), Patches(table, patches.rows), centre, float(precision), is_solid)

    def arrays(self) -> dict[str, np.ndarray]:
        """For storing. Differences, with the bytes of each rank together, compress to about half."""
        points = np.ascontiguousarray(self.mesh.vertices.T, "<f4")
        corners = np.diff(np.vstack([self.mesh.faces.T, self.patches.rows]), prepend=0).astype("<i4", order="C")
        points, corners = (np.moveaxis(array[..., None].view(np.uint8), -1, 0) for array in (points, corners))
        measures = np.r_[self.centre, self.precision, self.is_solid]
        return dict(zip(ARRAYS, (points, corners, self.patches.table, measures), strict=True))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Surface":
        """The reverse of `arrays`."""
        points, corners, table, measures = (arrays[name] for name in ARRAYS)
        points, corners = (np.moveaxis(array, 0, -1).copy() for array in (points, corners))
        columns = corners.view("<i4")[..., 0].cumsum(axis=1)
        mesh = Mesh(points.view("<f4")[..., 0].T.astype(float), columns[:3].T)
        return cls(mesh, Patches(table, columns[3]), measures[:3], float(measures[3]), bool(measures[4]))

    @cached_property
    def diagonal(self) -> float:
        """Of the bounding box."""
        return float(np.linalg.norm(np.ptp(self.mesh.vertices, axis=0)))

    @cached_property
    def corners(self) -> np.ndarray:
        """(m, 3, 3): each triangle's points."""
        return self.mesh.vertices[self.mesh.faces]

    @cached_property
    def areas(self) -> np.ndarray:
        """Of each triangle."""
        return np.linalg.norm(self._area_vectors, axis=1)

    @cached_property
    def normals(self) -> np.ndarray:
        """Of each triangle; zero for one that has no area."""
        return self._area_vectors / np.maximum(self.areas, 1e-300)[:, None]

    @cached_property
    def moments(self) -> Moments:
        """How the area lies about the centre."""
        points = np.concatenate([self.corners, self.corners.sum(axis=1, keepdims=True)], axis=1)
        weighted = (points * np.sqrt(self.areas / (12 * max(self.areas.sum(), 1e-300)))[:, None, None]).reshape(-1, 3)
        values, vectors = np.linalg.eigh(weighted.T @ weighted)
        axes = vectors.T[::-1]
        return Moments(np.sqrt(np.maximum(values[::-1], 0)), axes * np.sign(np.linalg.det(axes)))

    @cached_property
    def heights(self) -> np.ndarray:
        """(m, 3): how far each corner is from the side that faces it."""
        return 2 * self.areas[:, None] / np.maximum(np.linalg.norm(self._sides, axis=2), 1e-300)

    @cached_property
    def planes(self) -> np.ndarray:
        """(m, 4, 4): times (x, y, z, 1), how far a point is inside each side of a triangle, and above it."""
        inward = np.cross(self.normals[:, None], self._sides)
        inward /= np.maximum(np.linalg.norm(inward, axis=2, keepdims=True), 1e-300)
        normals = np.concatenate([inward, self.normals[:, None]], axis=1)
        offsets = -np.einsum("mij,mij->mi", normals, self.corners[:, [1, 2, 0, 0]])
        offsets[self.areas == 0] = -np.inf
        return np.dstack([normals, offsets])

    @cached_property
    def bulges(self) -> np.ndarray:
        """How far the true surface may leave each triangle, going by the angles to its neighbours."""
        sides, angles = self._joints
        owners, widths, bulges = sides // 3, self.heights.ravel()[sides], np.zeros(len(self.areas))
        # A wide face beside a round need not be curved, so the narrower of each pair tells how coarse the mesh is.
        coarsest = min((BULGE * angles * widths.min(axis=0)).max(initial=0), COARSEST * self.diagonal)
        least = (angles > FLAT) * np.minimum(coarsest / 3, widths[0] / 30)  # On a saddle the angles say little.
        np.maximum.at(bulges, owners[0], np.clip(BULGE * angles * widths[0], least, coarsest))
        # An irregular mesh hides the curve at some triangles, so each takes its neighbours', but not far on a flat.
        for ours, theirs in (owners, *[owners[:, angles > FLAT]] * 2):
            np.maximum.at(bulges, ours, bulges[theirs])
        return bulges

    @cached_property
    def rims(self) -> np.ndarray:
        """How far a curved edge may take each triangle's face past it: the greatest bulge that it touches."""
        return self._at_vertices(self.bulges)[self.mesh.faces].max(axis=1)

    @cached_property
    def flaws(self) -> np.ndarray:
        """For each triangle, how far the edges of its face stray from its patch, as those of imported solids do."""
        return self._off_patches(self.corners)

    @cached_property
    def sags(self) -> np.ndarray:
        """For each triangle, how far a mesh's facets may leave its patch, going by the worst of the solid's own."""
        if self.versus != "mesh":
            return np.zeros(len(self.areas))
        middles = (self.corners + np.roll(self.corners, 1, axis=1)) / 2
        return np.minimum(1.5 * self._off_patches(middles), REACH * self.diagonal)

    @cached_property
    def samples(self) -> Samples:
        """Every vertex, and then the middle of every triangle, laid on its patch."""
        vertices, exact = self.mesh.vertices, self.patches.rows >= 0
        middles = self.corners.mean(axis=1)
        # A sliver on a curved face can point anywhere, and then it is creased against its neighbours.
        joints = np.bincount(self._joints[0][0] // 3, minlength=len(exact))
        normals = self.normals * (joints + (self.bulges < self.precision) >= 2)[:, None]
        height, normals[exact] = above(self.patches.table[self.patches.rows[exact]], middles[exact])
        middles[exact] -= height[:, None] * normals[exact]
        normals[abs(np.einsum("ij,ij->i", normals, self.normals)) < FACING] = 0
        between = np.where(exact, self.flaws + self.sags, np.where(normals.any(axis=1), self.bulges, self.rims))
        slack = np.r_[self._at_vertices(self.flaws), between]
        return Samples(np.r_[vertices, middles], slack, np.r_[self._crease_normals(normals * ~exact[:, None]), normals])

    @cached_property
    def sample_tree(self) -> "scipy.spatial.KDTree":
        """Of the points of `samples`."""
        return scipy.spatial.KDTree(self.samples.points, balanced_tree=False, compact_nodes=False)

    @cached_property
    def tree(self) -> BoxTree:
        """Of boxes that hold the true surface of each triangle."""
        margin = np.where(self.patches.rows >= 0, REACH * self.diagonal, self.rims)[:, None]
        return BoxTree(self.corners.min(axis=1) - margin, self.corners.max(axis=1) + margin)

    def _crease_normals(self, normals: np.ndarray) -> np.ndarray:
        """For each vertex on a crease, that of its most curved triangle: the rim of a bore must lie on the bore too."""
        corners, count = self.mesh.faces.ravel(), len(self.mesh.vertices)
        creased = np.ones(len(corners), bool)
        creased[self._joints[0][0]] = False
        ends = np.roll(self.mesh.faces, 1, axis=1).ravel()[creased]
        order = np.argsort(np.repeat(self.bulges * normals.any(axis=1), 3), kind="stable")
        order = order[np.isin(corners[order], ends) & normals.any(axis=1)[order // 3]]
        found = np.zeros((count, 3))
        found[corners[order]] = normals[order // 3]
        return found

    def _off_patches(self, points: np.ndarray) -> np.ndarray:
        """For each triangle, the greatest distance from its patch of the (m, 3, 3) `points` of all that share it."""
        greatest, exact = np.zeros(len(self.patches.table) + 1), self.patches.rows >= 0
        rows = np.repeat(self.patches.rows[exact], 3)
        np.maximum.at(greatest, rows, abs(above(self.patches.table[rows], points[exact].reshape(-1, 3))[0]))
        return greatest[self.patches.rows]

    def _at_vertices(self, values: np.ndarray) -> np.ndarray:
        """The greatest of the triangles' `values` about each vertex."""
        greatest = np.zeros(len(self.mesh.vertices))
        np.maximum.at(greatest, self.mesh.faces.ravel(), np.repeat(values, 3))
        return greatest

    @cached_property
    def _joints(self) -> tuple[np.ndarray, np.ndarray]:
        """The pairs of sides that meet smoothly, each both ways, as (2, n) flat indices; and their angles."""
        ends = np.sort(np.stack([np.roll(self.mesh.faces, shift, axis=1).ravel() for shift in (1, 2)]), axis=0)
        sides = ends[0].astype(np.int64) * len(self.mesh.vertices) + ends[1]
        order = np.argsort(sides)
        shared = np.flatnonzero(np.diff(sides[order]) == 0)
        pairs = order[np.block([[shared, shared + 1], [shared + 1, shared]])]
        angles = np.arccos(np.clip(np.einsum("ij,ij->i", *self.normals[pairs // 3]), -1, 1))
        return pairs[:, angles < SMOOTH], angles[angles < SMOOTH]

    @cached_property
    def _area_vectors(self) -> np.ndarray:
        return triangles.area_vectors(self.mesh)

    @property
    def _sides(self) -> np.ndarray:
        return self.corners[:, [2, 0, 1]] - self.corners[:, [1, 2, 0]]


def _rounding(vertices: np.ndarray) -> float:
    """The last decimal place of a mesh file, where so many of its larger coordinates end there that it was rounded."""
    values = np.unique(abs(vertices[:2000]))
    decade = 10 ** np.floor(np.log10(max(values[-1], 1e-9)))
    for step, least in product(decade * np.array([1e-3, 1e-4, 1e-5, 1e-6]), (decade, decade / 10)):
        large = values[values >= least]
        coarse, fine = (abs(large - np.rint(large / unit) * unit) < 1e-7 * large for unit in (10 * step, step))
        if fine.all() and np.count_nonzero(~coarse) > 4 and step < min(2e-3, 1e-3 * np.ptp(vertices, axis=0).max()):
            return float(step)
    return 0.0


def above(patches: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The signed distance of each of `points` from its row of `patches`, and the direction in which that grows."""
    offsets, axes, (a, b, c, is_round) = points - patches[:, :3], patches[:, 3:6], patches[:, 6:].T
    z = np.einsum("ij,ij->i", offsets, axes)
    outward = offsets - z[:, None] * axes
    r = np.sqrt(np.einsum("ij,ij->i", outward, outward))
    tube = np.maximum(np.hypot(r - a, z), 1e-300)
    distances = np.where(is_round, tube, a * r + b * z) - c
    a, b = np.where(is_round, (r - a) / tube, a), np.where(is_round, z / tube, b)
    return distances, outward * (a / np.maximum(r, 1e-300))[:, None] + b[:, None] * axes


def placed(placements: list[tuple[Patches, np.ndarray]]) -> Patches:
    """The patches of several meshes, each under its 4 x 4 transform. Those that are stretched lose theirs."""
    tables, rows, start = [], [], 0
    for (table, own), matrix in placements:
        scale = abs(np.linalg.det(matrix[:3, :3])) ** (1 / 3)
        turn = matrix[:3, :3] / scale
        lengths = np.c_[np.where(table[:, 9], scale, 1), np.tile([1, scale, 1], (len(table), 1))]
        points = table[:, :3] @ matrix[:3, :3].T + matrix[:3, 3]
        tables.append(np.c_[points, table[:, 3:6] @ turn.T, table[:, 6:] * lengths])
        rows.append(np.where((own >= 0) & (abs(turn @ turn.T - np.eye(3)).max() < 1e-9), own + start, -1))
        start += len(table)
    return Patches(np.concatenate(tables), np.concatenate(rows))
