"""What the index keeps to recognise a part: its surface for copies, and a coarse picture of it for size families.

The picture spreads the surface over a grid that fills the bounding box, one grid for each direction that the surface
can face. It cannot see a small feature, so it never decides that two parts are one; `sameness` does.
"""

import hashlib
from dataclasses import dataclass

import numpy as np

from sketchretrieval.geometry import triangles
from sketchretrieval.geometry.surface import Surface
from sketchretrieval.parts import Facts, Mesh, Patches
from sketchretrieval.render.symmetry import RIGHT_ANGLES

CELLS = 10
SAMPLES = 28  # Along a side of the box.
GAIN = 400.0  # A cell is stored as GAIN * sqrt(area), in a byte.
TWIST = 1e-3  # Less twist than this is tessellation noise.
ARRAYS = ("fingerprint", "fingerprint axes")
_BATCH = 20_000  # Triangles.


@dataclass(frozen=True)
class Fingerprint:
    """A part, as far as telling copies and families needs it."""

    key: str  # Equal for equal tessellations, wherever they lie. Profiles name parts by it, so it must not change.
    exact: bool  # Whether sizes and volume come from a solid rather than from a mesh.
    volume: float
    size: np.ndarray  # (3,) millimetres.
    twist: np.ndarray  # (3,) The mean of n * (r x n) along each axis, which tells the hand of a thread.
    grid: np.ndarray  # (3, CELLS, CELLS, CELLS) uint8.
    surface: Surface | None = None  # A part without one is the copy of no other.

    @property
    def spread(self) -> list[float]:
        """The radii of gyration, longest first, by which possible copies are looked up."""
        return self.surface.moments.spread.tolist() if self.surface else [0.0] * 3

    def arrays(self) -> dict[str, np.ndarray]:
        """For storing."""
        own = dict(zip(ARRAYS, (self.grid, np.stack([self.size, self.twist])), strict=True))
        return own | (self.surface.arrays() if self.surface else {})


def fingerprint(facts: Facts, mesh: Mesh, patches: Patches | None = None) -> Fingerprint:
    """Of a part as a reader returns it."""
    vertices = np.asarray(mesh.vertices, dtype=np.float64)
    used = vertices[np.bincount(np.ravel(mesh.faces), minlength=len(vertices)) > 0]
    low, high = used.min(axis=0), used.max(axis=0)
    size = high - low
    unit = Mesh((vertices - (low + high) / 2) / np.maximum(size, 1e-3 * size.max()) + 0.5, mesh.faces)
    corners, normals = unit.vertices[unit.faces], triangles.area_vectors(unit)
    areas = np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    twist = (normals * np.cross(corners.mean(axis=1) - 0.5, normals) / areas).sum(axis=0) / areas.sum()
    batches = (slice(start, start + _BATCH) for start in range(0, len(corners), _BATCH))
    area = sum(_spread(corners[batch], abs(normals[batch])) for batch in batches)
    grid = np.minimum(np.rint(GAIN * np.sqrt(area)), 255).astype(np.uint8)
    exact = facts.kind != "mesh"
    scalars = " ".join(f"{value:.6g}" for value in (*size, facts.volume, exact, *np.sign(twist * (abs(twist) > TWIST))))
    key = hashlib.sha256(scalars.encode() + grid.tobytes()).hexdigest()[:24]
    surface = Surface.of(mesh, patches, bool(patches and facts.volume))
    return Fingerprint(key, exact, facts.volume, size, twist, grid, surface)


def likeness(a: Fingerprint, b: Fingerprint) -> float:
    """From 0 to 1: how alike two parts are once each is stretched to fill a cube."""
    first, second = _coarse(a.grid), _coarse(b.grid)
    return max(float(np.vdot(first, second[axes].transpose(0, *axes + 1)[flips])) for axes, flips in _TURNS)


_TURNS = [
    (abs(turn).argmax(axis=1), (..., *(slice(None, None, int(sign)) for sign in turn.sum(axis=1))))
    for turn in RIGHT_ANGLES
]


def _coarse(grid: np.ndarray) -> np.ndarray:
    half = CELLS // 2
    pooled = np.sqrt(np.square(grid.astype(np.float32)).reshape(3, half, 2, half, 2, half, 2).sum(axis=(2, 4, 6)))
    return pooled / max(float(np.linalg.norm(pooled)), 1e-9)


def _spread(corners: np.ndarray, projected: np.ndarray) -> np.ndarray:
    """The triangles' `projected` areas, (m, 3), shared among the grid's nodes."""
    sides = np.square(corners[:, [1, 2, 0]] - corners[:, [2, 0, 1]]).sum(axis=2)
    rows = np.arange(len(sides))
    a, b, c = (corners[rows, (sides.argmin(axis=1) + step) % 3].T for step in range(3))
    # Strips parallel to the shortest side, so that a sliver costs its length and not its length squared.
    strips = (np.sqrt(sides.max(axis=1)) * SAMPLES).astype(int) + 1
    owner, strip = _counted(strips)
    u = (strip + 0.5 + 1 / (12 * strip + 6)) / strips[owner]
    across = (u * np.sqrt(sides.min(axis=1))[owner] * SAMPLES).astype(int) + 1
    shares = projected.T[:, owner] * ((2 * strip + 1) / (strips[owner] ** 2 * across))
    line, step = _counted(across)
    owner, v = owner[line], (step + 0.5) / across[line]
    places = a.take(owner, axis=1) + u[line] * ((b - a).take(owner, axis=1) + v * (c - b).take(owner, axis=1))
    places = np.clip(places, 0, 1 - 1e-9) * (CELLS - 1)
    cells = places.astype(np.intp)
    x, y, z = (np.stack([1 - rest, rest]) for rest in places - cells)
    weights = (x[:, None, None] * y[:, None] * z).reshape(8, -1)
    steps = np.ravel_multi_index(np.indices((2, 2, 2)), (CELLS,) * 3).reshape(8, 1)
    nodes = (np.ravel_multi_index(tuple(cells), (CELLS,) * 3) + steps).ravel()
    grid = [np.bincount(nodes, (weights * share[line]).ravel(), CELLS**3) for share in shares]
    return np.reshape(grid, (3, CELLS, CELLS, CELLS))


def _counted(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each index as often as it is counted, and the number of each repeat."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
