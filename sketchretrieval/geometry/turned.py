"""A mesh as a lathe would see it: by radius and height about one axis."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sketchretrieval.geometry import solid, triangles
from sketchretrieval.parts import Mesh

CLOSE = 0.01  # Millimetres within which two radii or heights of a mesh are the same.
_CHORD = 0.9  # An edge that dips below this share of its ends' radius crosses a flat, and is no facet of a curve.


class Wall(NamedTuple):
    """A cylinder about the axis."""

    radius: float
    low: float
    high: float
    hollow: bool  # A bore, not a shaft.
    cover: float  # The share of it that is there.


class Flats(NamedTuple):
    """A regular prism about the axis, as on a nut."""

    sides: int = 0
    across: float = 0.0
    angle: float = 0.0  # Of one side's normal.


def frame_at(origin: np.ndarray, axis: np.ndarray, angle: float = 0.0) -> np.ndarray:
    """The 4 x 4 transform from coordinates whose Z is `axis`, turned about it by `angle`, to the world's."""
    x, y, z = solid.frame(solid.unit(np.asarray(axis, float)))
    cos, sin = math.cos(angle), math.sin(angle)
    return np.vstack([np.column_stack([cos * x + sin * y, cos * y - sin * x, z, origin]), (0, 0, 0, 1)])


def shift(z: float = 0.0, angle: float = 0.0, x: float = 0.0, y: float = 0.0) -> np.ndarray:
    """The transform that turns about Z and then moves."""
    return frame_at(np.array([x, y, z]), np.array([0, 0, 1]), angle)


OVER = np.diag([1.0, -1, -1, 1])  # Half a turn about X.


class Turned:
    """`mesh` in the coordinates of `frame`, whose Z is the axis."""

    def __init__(self, mesh: Mesh, frame: np.ndarray) -> None:
        self.frame = frame
        self.mesh = Mesh((mesh.vertices - frame[:3, 3]) @ frame[:3, :3], mesh.faces)
        x, y, self.heights = self.mesh.vertices.T
        self.places = x + 1j * y
        self.radii = np.abs(self.places)

    def moved(self, transform: np.ndarray) -> "Turned":
        """The same, in another frame that is given in this one's coordinates."""
        turned = Turned(self.mesh, transform)
        turned.frame = self.frame @ transform
        return turned

    @cached_property
    def areas(self) -> np.ndarray:
        return triangles.area_vectors(self.mesh)

    @cached_property
    def crossings(self) -> np.ndarray:
        """The heights at which the axis passes through the surface."""
        return self._pierced[1]

    @cached_property
    def outline(self) -> np.ndarray:
        """All that the surface sweeps as it spins, as segments (n, 2, 2): each two ends of radius and height."""
        starts, ends = self._edges
        share, least = self._dips
        points = np.column_stack([self.radii, self.heights])
        dips = least < _CHORD * np.minimum(self.radii[starts], self.radii[ends])
        lows = np.column_stack([least, self.heights[starts] + share * (self.heights[ends] - self.heights[starts])])
        pierced, heights = self._pierced
        middles = np.column_stack([0 * heights, heights]).repeat(3, axis=0)
        firsts = np.concatenate([points[starts[~dips]], lows[dips], lows[dips], middles])
        seconds = points[np.concatenate([ends[~dips], starts[dips], ends[dips], self.mesh.faces[pierced].ravel()])]
        segments = np.stack([firsts, seconds], axis=1)
        segments = np.where((firsts[:, 0] > seconds[:, 0])[:, None, None], segments[:, ::-1], segments)
        keys = segments.reshape(-1, 4).round(4) @ (1, math.pi, math.e**2, 17**0.5)
        return segments[np.unique(keys, return_index=True)[1]]

    @cached_property
    def walls(self) -> list[Wall]:
        """Those that go at least half way round, the narrowest first."""
        faces = self.mesh.faces
        radii, heights, areas = self.radii[faces.T], self.heights[faces.T], self.areas
        sizes = np.hypot(areas[:, 0], areas[:, 1])
        facing = (self.places[faces[:, 0]] * (areas[:, 0] - 1j * areas[:, 1])).real
        on = (np.ptp(radii, axis=0) < CLOSE) & (np.abs(facing) > _CHORD * radii[0] * sizes)
        on &= np.abs(areas[:, 2]) < 0.3 * sizes
        signed, sizes = np.copysign(radii[0], facing)[on], sizes[on]
        lows, highs = heights.min(axis=0)[on], heights.max(axis=0)[on]
        walls = []
        for ring in _runs(signed, signed):
            for run in (ring[run] for run in _runs(lows[ring], highs[ring])):
                radius, low, high = float(signed[run].mean()), float(lows[run].min()), float(highs[run].max())
                cover = float(sizes[run].sum()) / (math.tau * max(abs(radius), CLOSE) * max(high - low, CLOSE))
                if cover > 0.4 and abs(radius) > CLOSE:
                    walls.append(Wall(abs(radius), low, high, radius < 0, cover))
        return sorted(walls)

    @cached_property
    def flats(self) -> Flats:
        """The widest hexagon, square or octagon on the outside."""
        normals = self.areas[:, 0] + 1j * self.areas[:, 1]
        sizes = np.abs(normals)
        upright = np.flatnonzero((np.abs(self.areas[:, 2]) < 2e-3 * sizes) & (sizes > 0))
        normals, sizes = normals[upright] / sizes[upright], sizes[upright]
        distances = (self.places[self.mesh.faces[upright, 0]] * normals.conj()).real
        for run in reversed(_runs(distances, distances)):
            if distances[run[0]] > 0.4 * self.radii.max() and sizes[run].sum() > 0.15 * sizes.sum():
                waves = sizes[run] @ normals[run, None] ** np.arange(9) / sizes[run].sum()
                for sides in (6, 4, 8):
                    if abs(waves[sides]) > 0.98 and abs(waves[1]) + abs(waves[2]) < 0.3:
                        return Flats(sides, 2 * float(distances[run].mean()), float(np.angle(waves[sides])) / sides)
        return Flats()

    def opening(self) -> float:
        """The radius of the thickest rod that passes along the axis."""
        if len(self.crossings):
            return 0.0
        least, nearest = float(self._dips[1].min()), float(self.radii.min())
        return least if least < _CHORD * nearest else nearest

    def lowest(self, radius: float) -> float:
        """The least height of what is wider than `radius`."""
        wide = self.radii > radius
        starts, ends = self._edges
        crossing = wide[starts] & ~wide[ends]
        starts, ends = starts[crossing], ends[crossing]
        share = (self.radii[starts] - radius) / (self.radii[starts] - self.radii[ends])
        between = self.heights[starts] + share * (self.heights[ends] - self.heights[starts])
        return float(min(self.heights[wide].min(initial=np.inf), between.min(initial=np.inf)))

    def flare(self, radius: float, height: float, way: int = 1) -> tuple[float, float]:
        """The radius and the rise at which a cone ends that widens from a circle, upward or with `way` -1 downward."""
        ends = (self.outline - (radius, height)) * (1, way)
        starts = ends[(np.abs(ends[:, 0]).max(axis=1) < CLOSE) & (ends[:, 1] > CLOSE).all(axis=1), 1]
        if not len(starts):
            return radius, 0.0
        along = solid.unit(starts[starts[:, 0].argmax()])
        out, up = max(ends[(np.abs(ends @ (along[1], -along[0])) < CLOSE).all(axis=1), 1].tolist())
        return radius + out, up

    @cached_property
    def _edges(self) -> tuple[np.ndarray, np.ndarray]:
        return self.mesh.faces.ravel(), self.mesh.faces[:, [1, 2, 0]].ravel()

    @cached_property
    def _dips(self) -> tuple[np.ndarray, np.ndarray]:
        """How far along each edge it comes nearest to the axis, and how near."""
        starts = self.places[self._edges[0]]
        sides = self.places[self._edges[1]] - starts
        share = (-(starts * sides.conj()).real / (np.abs(sides) ** 2).clip(1e-30)).clip(0, 1)
        return share, np.abs(starts + share * sides)

    @cached_property
    def _pierced(self) -> tuple[np.ndarray, np.ndarray]:
        """The triangles that the axis passes through, and at which heights."""
        corners = self.places[self.mesh.faces.T]
        weights = (corners[[1, 2, 0]].conj() * corners[[2, 0, 1]]).imag
        total = weights.sum(axis=0)
        pierced = np.flatnonzero((np.abs(total) > 1e-9) & (weights * np.sign(total) >= -1e-9 * np.abs(total)).all(0))
        return pierced, (weights[:, pierced] * self.heights[self.mesh.faces[pierced].T]).sum(axis=0) / total[pierced]


def tops(outline: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """The greatest height of an outline at each radius; -inf where it has none."""
    (r0, z0), (r1, z1) = outline[outline[:, 1, 0] - outline[:, 0, 0] > 1e-4].transpose(1, 2, 0)[..., None]
    slopes, found = (z1 - z0) / (r1 - r0), []
    for some in np.array_split(radii, 1 + len(radii) * len(r0) // 1_000_000):  # A modelled thread has very many.
        heights = np.where((r0 <= some) & (some <= r1), z0 + slopes * (some - r0), -np.inf)
        found.append(heights.max(axis=0, initial=-np.inf))
    return np.concatenate(found)


def _runs(lows: np.ndarray, highs: np.ndarray) -> list[np.ndarray]:
    """The indices of the intervals that touch each other, from the lowest run to the highest."""
    order = np.argsort(lows)
    gaps = np.flatnonzero(lows[order][1:] > np.maximum.accumulate(highs[order])[:-1] + CLOSE)
    return np.split(order, gaps + 1) if len(order) else []
