"""Whether two meshes are one part, however each was tessellated, moved or turned by right angles.

A fingerprint spreads the surface over a coarse grid that fills the bounding box, one grid for each direction that the
surface can face. A hole or a step shows as area where the other part has none. Mirror images do not match, since only
proper rotations are tried; a thread's hand is too fine for the grid, so the twist about each axis is measured as well.
"""

import hashlib
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
from numba import njit

from sketchretrieval.parts import Facts, Mesh

CELLS = 10
SAMPLES = 28  # Along a side of the box.
GAIN = 400.0  # A cell is stored as GAIN * sqrt(area), in a byte.
TWIST = 1e-3  # Less twist than this is tessellation noise.


@dataclass(frozen=True)
class Tolerance:
    """Relative differences that two copies of one part may show."""

    size: float
    volume: float
    surface: float


# For two solids or two meshes; for a mesh and a solid; and for files of one name, where a mesh may be coarse.
STRICT = Tolerance(size=2e-4, volume=5e-4, surface=0.10)
MESHED = Tolerance(size=5e-3, volume=0.007, surface=0.12)
NAMESAKE = Tolerance(size=0.03, volume=0.08, surface=0.30)


@dataclass(frozen=True)
class Fingerprint:
    key: str  # Equal for equal tessellations, wherever they lie.
    exact: bool  # Whether sizes and volume come from a solid rather than from a mesh.
    volume: float
    size: np.ndarray  # (3,) millimetres.
    twist: np.ndarray  # (3,)
    grid: np.ndarray  # (3, CELLS, CELLS, CELLS) uint8.

    def arrays(self) -> dict[str, np.ndarray]:
        return {"fingerprint": self.grid, "fingerprint axes": np.stack([self.size, self.twist])}


def fingerprint(facts: Facts, mesh: Mesh) -> Fingerprint:
    vertices = np.asarray(mesh.vertices, dtype=np.float64)
    faces = np.ascontiguousarray(mesh.faces, dtype=np.int64)
    used = vertices[np.bincount(faces.ravel(), minlength=len(vertices)) > 0]
    low, high = used.min(axis=0), used.max(axis=0)
    size = high - low
    unit = (vertices - (low + high) / 2) / np.maximum(size, 1e-3 * size.max()) + 0.5
    area, twist = _spread(np.ascontiguousarray(unit), faces, CELLS, SAMPLES)
    grid = np.minimum(np.rint(GAIN * np.sqrt(area)), 255).astype(np.uint8)
    exact = facts.kind != "mesh"
    scalars = " ".join(f"{value:.6g}" for value in (*size, facts.volume, exact, *np.sign(twist * (abs(twist) > TWIST))))
    key = hashlib.sha256(scalars.encode() + grid.tobytes()).hexdigest()[:24]
    return Fingerprint(key, exact, facts.volume, size, twist, grid)


def tolerance(a: Fingerprint, b: Fingerprint, namesakes: bool) -> Tolerance:
    if a.exact and b.exact:
        return STRICT
    return NAMESAKE if namesakes else STRICT if a.exact == b.exact else MESHED


def same(a: Fingerprint, b: Fingerprint, allowed: Tolerance) -> bool:
    """Whether some right-angled rotation lays `b` on `a`."""
    if a.key == b.key:
        return True
    if a.volume and b.volume and abs(a.volume - b.volume) > allowed.volume * max(a.volume, b.volume):
        return False
    # A solid's box is measured on its tessellation, and so depends a little on where its seams lie.
    slack = max(allowed.size, MESHED.size * (a.exact and b.exact and a.volume > 0)) * np.maximum(
        a.size, a.size.max() / 50
    )
    best = {False: np.inf, True: np.inf}
    for axes, flips, mirrored in _TURNS:
        if (abs(a.size - b.size[axes]) <= slack).all():
            twist = b.twist[axes] * (-1 if mirrored else 1)
            if not ((a.twist * twist < 0) & (np.minimum(abs(a.twist), abs(twist)) > TWIST)).any():
                best[mirrored] = min(best[mirrored], _gap(a.grid, _turned(b.grid, axes, flips)))
    # Where the mirror image fits far better, the difference is a real one, however small.
    return best[False] <= min(allowed.surface, 2 * best[True] + 0.03)


def likeness(a: Fingerprint, b: Fingerprint) -> float:
    """From 0 to 1: how alike two parts are once each is stretched to fill a cube."""
    first, second = _coarse(a.grid), _coarse(b.grid)
    return max(float(np.vdot(first, _turned(second, axes, flips))) for axes, flips, mirrored in _TURNS if not mirrored)


_TURNS = [
    (list(axes), flips, bool(np.linalg.det(np.eye(3)[list(axes)]) * np.prod(flips) < 0))
    for axes in permutations(range(3))
    for flips in product((1, -1), repeat=3)
]


def _turned(grid: np.ndarray, axes: list[int], flips: tuple[int, ...]) -> np.ndarray:
    return grid[axes].transpose(0, *(axis + 1 for axis in axes))[:, :: flips[0], :: flips[1], :: flips[2]]


def _gap(a: np.ndarray, b: np.ndarray) -> float:
    """The largest difference of area in a cell, relative to what the cell holds or to a part of a cell's face."""
    first, second = (np.square(grid * np.float32((CELLS - 1) / GAIN)) for grid in (a, b))
    return float((abs(first - second) / (np.maximum(first, second) + 0.5)).max())


def _coarse(grid: np.ndarray) -> np.ndarray:
    half = CELLS // 2
    pooled = np.sqrt(np.square(grid.astype(np.float32)).reshape(3, half, 2, half, 2, half, 2).sum(axis=(2, 4, 6)))
    return pooled / max(float(np.linalg.norm(pooled)), 1e-9)


@njit(cache=True, nogil=True)
def _spread(points: np.ndarray, faces: np.ndarray, cells: int, samples: int) -> tuple[np.ndarray, np.ndarray]:
    """Projected areas, shared among the grid's nodes, and the mean of n * (r x n) along each axis."""
    grid = np.zeros((3, cells, cells, cells))
    twist = np.zeros(3)
    normal, sides, at = np.zeros(3), np.zeros(3), np.zeros(3)
    total = 1e-30
    for face in faces:
        for i in range(3):
            p, q = face[(i + 1) % 3], face[(i + 2) % 3]
            sides[i] = 0.0
            for axis in range(3):
                sides[i] += (points[p, axis] - points[q, axis]) ** 2
        apex = 0 if sides[0] <= min(sides[1], sides[2]) else 1 if sides[1] <= sides[2] else 2
        a, b, c = points[face[apex]], points[face[(apex + 1) % 3]], points[face[(apex + 2) % 3]]
        for i in range(3):
            j, k = (i + 1) % 3, (i + 2) % 3
            normal[i] = ((b[j] - a[j]) * (c[k] - a[k]) - (b[k] - a[k]) * (c[j] - a[j])) / 2
        area = (normal[0] ** 2 + normal[1] ** 2 + normal[2] ** 2) ** 0.5
        if area == 0:
            continue
        total += area
        for i in range(3):
            j, k = (i + 1) % 3, (i + 2) % 3
            moment = ((a[j] + b[j] + c[j]) / 3 - 0.5) * normal[k] - ((a[k] + b[k] + c[k]) / 3 - 0.5) * normal[j]
            twist[i] += normal[i] * moment / area
        # Strips parallel to the shortest side, so that a sliver costs its length and not its length squared.
        strips = int(max(sides[0], sides[1], sides[2]) ** 0.5 * samples) + 1
        for strip in range(strips):
            u = (strip + 0.5 + 1 / (12 * strip + 6)) / strips
            across = int(u * sides[apex] ** 0.5 * samples) + 1
            share = (2 * strip + 1) / (strips * strips * across)
            for step in range(across):
                v = (step + 0.5) / across
                for i in range(3):
                    place = a[i] + u * (b[i] - a[i] + v * (c[i] - b[i]))
                    at[i] = min(max(place, 0.0), 1 - 1e-9) * (cells - 1)
                x, y, z = int(at[0]), int(at[1]), int(at[2])
                for corner in range(8):
                    i, j, k = x + (corner & 1), y + (corner >> 1 & 1), z + (corner >> 2)
                    weight = share * (1 - abs(at[0] - i)) * (1 - abs(at[1] - j)) * (1 - abs(at[2] - k))
                    for axis in range(3):
                        grid[axis, i, j, k] += weight * abs(normal[axis])
    for i in range(3):
        twist[i] /= total
    return grid, twist
